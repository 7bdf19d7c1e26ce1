// Copies ops from one module into another.
#pragma once

#include <unordered_map>
#include <vector>

#include "passes/rewriting/rewrite.h"

namespace tornado::passes {

class Importer {
 public:
  // `memories` says, by Memory::id, what the source's memories become.
  Importer(ir::Module& into, std::vector<ir::Memory*> memories) : module_(into), memories_(std::move(memories)) {}

  // Adds parameters to `into` that stand for those of `from`.
  void addParameters(const ir::Function& from, ir::Function& into);
  void map(const ir::Value* from, ir::Value* to) { values_[from] = to; }
  void map(const ir::Op* from, ir::Op* to) { ops_[from] = to; }

  // Precondition: all that the op uses or jumps to has been copied or mapped.
  ir::Op* copy(const ir::Op& op);
  void copy(const ir::Region& from, ir::Region& into);
  ir::Value* copyOf(const ir::Value* value);
  ir::Op* copyOf(const ir::Op* op) const { return ops_.at(op); }
  const ir::Location* copyOf(const ir::Location* location);

 private:
  ir::Module& module_;
  std::vector<ir::Memory*> memories_;
  ValueMap values_;
  std::unordered_map<const ir::Op*, ir::Op*> ops_;
  std::unordered_map<const ir::Location*, const ir::Location*> locations_;
};

}  // namespace tornado::passes
