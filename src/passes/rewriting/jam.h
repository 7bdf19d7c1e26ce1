// Unroll-and-jam: runs several independent iterations side by side, an op at a time, in up to two dimensions. What they
// have in common is computed once, loops that they run alike are shared, and neighbouring accesses end up together.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "passes/analysis/variance.h"

namespace tornado::passes {

class Jam {
 public:
  struct Lane {
    int x = 0;
    int y = 0;
  };
  static constexpr Variance::Mask kAlongX = 1;
  static constexpr Variance::Mask kAlongY = 2;

  // The first two roots of `variance` differ between lanes, along x and y. The ops use no private array.
  Jam(const Variance& variance, int width, int height) : variance_(variance), width_(width), height_(height) {}

  // The lanes in which the value may differ, x counting fastest.
  std::vector<Lane> lanesOf(const ir::Value* original) const { return lanesOf(variance_.of(original)); }
  std::vector<Lane> lanesOf(Variance::Mask mask) const;
  // Says what a value is in those lanes. Ops that would compute it are then left out.
  void set(const ir::Value* original, const std::function<ir::Value*(Lane)>& make);
  ir::Value* at(ir::Value* original, Lane lane) const;

  // The ops jump nowhere outside themselves.
  void append(ir::Builder& builder, std::span<ir::Op* const> ops);
  // Runs `ops`, which are the end of the parallel op's body, for one lane alone.
  void appendRest(ir::Builder& builder, const ir::Op& parallel, std::span<ir::Op* const> ops, Lane lane) const;

 private:
  void appendShared(ir::Builder& builder, const ir::Op& op);
  void appendCopies(ir::Builder& builder, ir::Op& op);
  std::vector<ir::Value*> spread(const std::vector<ir::Value*>& values, const std::vector<ir::Value*>& like) const;
  ValueMap inputsOf(std::span<ir::Op* const> ops, Lane lane) const;
  size_t placeOf(Variance::Mask mask, Lane lane) const;

  const Variance& variance_;
  int width_;
  int height_;
  std::unordered_map<const ir::Value*, std::vector<ir::Value*>> copies_;
  std::unordered_map<const ir::Op*, ir::Op*> targets_;
};

}  // namespace tornado::passes
