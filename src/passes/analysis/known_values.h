// The values of a function that follow from its arguments alone.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <unordered_map>

#include "ir/ir.h"

namespace tornado::passes {

// Gives the bits of those values that are known. An empty one knows only constants.
using Knowledge = std::function<std::optional<ir::Bits>(const ir::Value*)>;

class KnownValues {
 public:
  KnownValues(const ir::Function& function, std::span<const ir::Bits> arguments)
      : function_(function), arguments_(arguments) {}

  std::optional<ir::Bits> of(const ir::Value* value);
  // The places of the parameters that the answers so far rest on.
  const std::set<size_t>& consulted() const { return consulted_; }

 private:
  bool followsFromArguments(const ir::Value* value);

  const ir::Function& function_;
  std::span<const ir::Bits> arguments_;
  std::set<size_t> consulted_;
  std::unordered_map<const ir::Value*, bool> follows_;
  std::unordered_map<const ir::Value*, ir::Bits> values_;
};

// The same for a small expression, without allocating. Empty also if the expression is large.
std::optional<ir::Bits> smallValueOn(const ir::Value& value, const ir::Function& function,
                                     std::span<const ir::Bits> arguments);
// Likewise, from whatever values are `known`.
std::optional<ir::Bits> smallValueGiven(const ir::Value& value, const Knowledge& known);

}  // namespace tornado::passes
