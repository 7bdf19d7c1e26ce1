// Which values differ between lanes, and where lanes part ways.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "ir/ir.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::passes {

// How a value differs between the active lanes.
struct Shape {
  // If set, each lane has that much more than the one before, wrapping. Only an i32 has a stride other than 0.
  std::optional<int32_t> stride = 0;

  bool operator==(const Shape&) const = default;
  bool isUniform() const { return stride == 0; }
  bool isVarying() const { return !stride; }
};

inline constexpr Shape kVarying{std::nullopt};

// Where jumps lead: the end of an op (Break), or a loop's next iteration (Continue).
using Join = std::pair<const ir::Op*, ir::Opcode>;

class Divergence {
 public:
  // All lanes are alike.
  Divergence() = default;
  // Between the lanes that run these ops together, where `lane_id` tells them apart. What comes from outside is
  // uniform.
  explicit Divergence(const ir::Region& region) : Divergence(region, {}) {}
  // Between all threads of a group, which `local_id` tells apart, and which do not run in step.
  static Divergence withinGroup(const ir::Function& kernel) { return {kernel.body, writtenIn(kernel.body)}; }
  // The same, where the `steady` loads see no thread's writes, and only the `varying` memories are known to differ.
  static Divergence withinGroup(const ir::Function& kernel, MemorySet varying, ValueSet steady) {
    return {kernel.body, std::move(varying), {}, std::move(steady)};
  }
  // Between the lanes of a warp that runs in step. `alike` is what is known to be uniform, whatever it is made from.
  static Divergence withinWarp(const ir::Function& kernel, ValueSet alike) {
    return {kernel.body, {}, std::move(alike)};
  }

  Shape shape(const ir::Value* value) const;
  // Whether each lane needs its own copy of this private memory.
  bool isVarying(const ir::Memory* memory) const { return varyingMemories_.contains(memory); }
  // Whether lanes can get there at different times, and so have to wait for each other.
  bool isDivergent(Join join) const;
  // Whether lanes can bring different values there, as the jumps' operand `index`.
  bool needsBlend(Join join, size_t index) const;
  // The arm of a varying `if` that runs first, while the other lanes wait. If all its lanes leave the `if`, the second
  // arm runs as if there had been no branch.
  int firstArm(const ir::Op& branch) const { return firstArms_.at(&branch); }

  // Whether all lanes that enter a control op get to its end, unless none does.
  bool keepsLanes(const ir::Op& op) const;

  bool hasVaryingWideValue() const { return varyingWideValue_; }
  // Whether some lanes can reach a barrier while others wait elsewhere.
  bool hasDivergentBarrier() const { return divergentBarrier_; }

 private:
  struct JoinFacts {
    bool divergent = false;
    const ir::Op* firstJump = nullptr;
    std::vector<bool> blended;
  };
  // What encloses the op being visited. With no join, the first arm of a varying `if`.
  using Scope = std::optional<Join>;

  Divergence(const ir::Region& region, MemorySet varyingMemories, ValueSet alike = {}, ValueSet steady = {});

  void visit(const ir::Region& region);
  void visitControl(const ir::Op& op);
  void visitJump(const ir::Op& jump);
  void visitWrite(const ir::Op& op);
  Shape resultShape(const ir::Op& op) const;
  Shape arithmeticShape(const ir::Op& op) const;
  bool hasUniformOperands(const ir::Op& op) const;
  bool lanesWaitAt(const Scope& scope) const { return !scope || isDivergent(*scope); }
  bool lanesWait() const;
  void merge(const ir::Value* value, Shape shape);

  std::unordered_map<const ir::Value*, Shape> shapes_;
  std::map<Join, JoinFacts> joins_;
  std::unordered_map<const ir::Op*, int> firstArms_;
  MemorySet varyingMemories_;
  ValueSet alike_;
  ValueSet steady_;
  std::vector<Scope> scopes_;
  bool varyingWideValue_ = false;
  bool divergentBarrier_ = false;
  bool changed_ = false;
};

}  // namespace tornado::passes
