#include "passes/simplify/dead_code.h"

#include <algorithm>

#include "ir/loops.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Opcode;
using ir::Value;

class Sweeper {
 public:
  Sweeper(const ir::Module& module, ir::Function& function) : live_(module.valueCount()) {
    ir::walk(function.body, [&](const Op& op) {
      if (op.memory != nullptr && !op.results.empty()) read_.insert(op.memory);
      if (op.code == Opcode::For) {
        // A carried value and its result stay or go together.
        for (size_t i = 0; i < op.results.size(); i++) {
          sources_[op.results[i]].insert(sources_[op.results[i]].end(),
                                         {ir::carriedBy(op)[i], ir::initialValuesOf(op)[i]});
          sources_[ir::carriedBy(op)[i]].push_back(op.results[i]);
        }
      } else if (const auto* destinations = destinationsOf(op)) {
        for (size_t i = 0; i < op.operands.size(); i++) sources_[(*destinations)[i]].push_back(op.operands[i]);
      }
    });
    ir::walk(function.body, [&](const Op& op) {
      if (op.code == Opcode::For) {
        mark({ir::beginOf(op), ir::endOf(op)});
      } else if (!isOptional(op) && destinationsOf(op) == nullptr) {
        mark(op.operands);
      }
    });
  }

  bool sweep(ir::Region& region) {
    bool changed = std::erase_if(region.ops, [&](const Op* op) {
                     return isOptional(*op) &&
                            std::ranges::none_of(op->results, [&](const Value* result) { return live_[result->id]; });
                   }) > 0;
    for (Op* op : region.ops) {
      if (const auto* destinations = destinationsOf(*op)) {
        size_t kept = 0;
        for (size_t i = 0; i < op->operands.size(); i++) {
          if (live_[(*destinations)[i]->id]) op->operands[kept++] = op->operands[i];
        }
        op->operands.resize(kept);
      }
      for (ir::Region& nested : op->regions) changed |= sweep(nested);
      if (op->code == Opcode::For) dropDeadCarried(*op);
      const auto isDead = [&](const Value* value) { return !live_[value->id]; };
      if (op->code == Opcode::Loop) changed |= std::erase_if(op->body().arguments, isDead) > 0;
      if (!op->regions.empty()) changed |= std::erase_if(op->results, isDead) > 0;
    }
    const auto isIdle = [](const Op* op) {
      return op->code == Opcode::For && op->results.empty() && op->body().ops.size() == 1;
    };
    return std::erase_if(region.ops, isIdle) > 0 || changed;
  }

 private:
  void dropDeadCarried(Op& loop) const {
    for (size_t i = loop.results.size(); i-- > 0;) {
      if (live_[loop.results[i]->id]) continue;
      loop.operands.erase(loop.operands.begin() + 2 + i);
      loop.body().arguments.erase(loop.body().arguments.begin() + 1 + i);
    }
  }

  bool isOptional(const Op& op) const {
    if (op.isPure() || op.effect() == ir::Effect::Read) return true;
    return op.memory != nullptr && !op.memory->isGlobal() && !read_.contains(op.memory);
  }

  void mark(std::vector<Value*> pending) {
    while (!pending.empty()) {
      const Value* value = pending.back();
      pending.pop_back();
      if (value->op == nullptr || live_[value->id]) continue;
      live_[value->id] = true;
      const std::vector<Value*>& inputs = value->op->regions.empty() ? value->op->operands : sources_[value];
      pending.insert(pending.end(), inputs.begin(), inputs.end());
    }
  }

  std::vector<bool> live_;
  MemorySet read_;
  std::unordered_map<const Value*, std::vector<Value*>> sources_;
};

}  // namespace

const std::vector<Value*>* destinationsOf(const Op& op) {
  if (op.code == Opcode::Break || (op.code == Opcode::Continue && op.target->code == Opcode::For))
    return &op.target->results;
  if (op.code == Opcode::Continue) return &op.target->body().arguments;
  return op.code == Opcode::Loop ? &op.body().arguments : nullptr;
}

bool removeDeadCode(ir::Module& module, ir::Function& function) {
  return Sweeper(module, function).sweep(function.body);
}

}  // namespace tornado::passes
