#include "passes/schedule/steps/surplus_iterations.h"

#include <algorithm>

#include "passes/analysis/variance.h"
#include "passes/rewriting/emit.h"
#include "passes/schedule/refusal.h"

namespace tornado::passes::steps {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

class Muter {
 public:
  Muter(ir::Module& module, MemorySet shared, Value* exists)
      : module_(module), shared_(std::move(shared)), exists_(exists) {}

  // `stranger` stands for whatever a surplus iteration gets in place of a load.
  void guard(ir::Region& region, Value* stranger) {
    for (Op* op : std::exchange(region.ops, {})) {
      if (!shared_.contains(op->memory)) {
        region.ops.push_back(op);
        for (ir::Region& nested : op->regions) guard(nested, stranger);
        continue;
      }
      ir::Builder b(module_, region, op->location);
      Guarded guarded(b, exists_);
      guarded.body.region->ops.push_back(op);
      // The `if` takes over the results, which keeps their uses as they are.
      std::vector<Value*> results = std::exchange(op->results, {});
      for (Value* result : results) {
        module_.addResult(*op, result->type);
        result->op = guarded.branch;
      }
      guarded.body.breakTo(guarded.branch, op->results);
      guarded.branch->regions[1].terminator()->operands.assign(results.size(), stranger);
      guarded.branch->results = std::move(results);
      guards_.push_back(guarded.branch);
    }
  }

  void requireNoneAstray(const ir::Region& region, const Variance& variance) const {
    const auto isRisky = [](const Op& op) { return op.memory != nullptr || op.code == Loop || op.code == Barrier; };
    for (const Op* op : region.ops) {
      if (std::ranges::count(guards_, op) != 0) continue;
      const bool divides = op->is(&attr::Arithmetic::hasPositiveDivisor) && variance.of(op->operands[1]) != 0;
      const bool indexes = op->memory != nullptr && !op->operands.empty() && variance.of(op->operands[0]) != 0;
      const bool steers = variance.ofControl(*op) != 0 && (op->code == For || ir::contains(*op, [&](const Op& part) {
                                                             return isRisky(part) && !shared_.contains(part.memory);
                                                           }));
      require(!divides && !indexes && !steers, "what it loads from an array that it writes decides what else it does");
      for (const ir::Region& nested : op->regions) requireNoneAstray(nested, variance);
    }
  }

  void giveZeros() const {
    for (Op* branch : guards_) {
      for (size_t i = 0; i < branch->results.size(); i++)
        branch->regions[1].terminator()->operands[i] = module_.constant(branch->results[i]->type, 0);
    }
  }

 private:
  ir::Module& module_;
  MemorySet shared_;  // written, and seen by other iterations
  Value* exists_;
  std::vector<Op*> guards_;
};

}  // namespace

void muteSurplusIterations(const LoopNest& nest, ir::Region& body, Value* exists, const Op& original) {
  MemorySet shared = writtenIn(body);
  for (const ir::Memory* memory : scratchOf(nest, original)) shared.erase(memory);
  require(std::ranges::none_of(shared, [](const ir::Memory* memory) { return memory->space == ir::Space::Shared; }),
          "its threads share work through shared memory");
  Muter muter(nest.module, std::move(shared), exists);
  Value* stranger = nest.module.newValue(ir::kI32, Value::Kind::Parameter);
  muter.guard(body, stranger);
  muter.requireNoneAstray(body, Variance(body.ops, {stranger}));
  muter.giveZeros();
}

MemorySet scratchOf(const LoopNest& nest, const Op& op) {
  MemorySet scratch = writtenIn(op.body());
  std::erase_if(scratch, [](const ir::Memory* memory) { return memory->space != ir::Space::Private; });
  const auto visit = [&](const auto& self, const ir::Region& region) -> void {
    for (const Op* other : region.ops) {
      if (other == &op) continue;
      scratch.erase(other->memory);
      for (const ir::Region& nested : other->regions) self(self, nested);
    }
  };
  if (!scratch.empty()) visit(visit, nest.body());
  return scratch;
}

}  // namespace tornado::passes::steps
