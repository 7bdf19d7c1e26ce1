#include "passes/vectorize/width.h"

#include <algorithm>
#include <unordered_set>

namespace tornado::passes {
namespace {

using namespace ir;

// Beyond this, a copy of the private arrays for each lane no longer fits in the cache.
constexpr int64_t kMostPrivateBytes = 512 << 10;
// Beyond this, the processor finds enough independent work in one register's lanes, and compiling gets slow.
constexpr int kMostVectorOps = 200;
// Private arrays of at most this size can live in registers.
constexpr int kRegisterBytes = 32;

struct Survey {
  bool hasLanes = false;
  bool mayLock = false;
  int64_t privateBytes = 0;
  int vectorOps = 0;
  bool callsMath = false;
  bool carriesVectors = false;  // around a loop
  bool loopsDiverge = false;
  bool loopsScatter = false;
};

Survey survey(const Function& kernel, const Divergence& divergence) {
  Survey facts;
  std::unordered_set<const Memory*> arrays;
  const auto isVarying = [&](const Value* value) { return divergence.shape(value).isVarying(); };
  const auto scatters = [&](const Op& op) {
    const Shape index = op.memory && !op.operands.empty() ? divergence.shape(op.operands[0]) : Shape{};
    return isAtomic(op.code) || (!index.isUniform() && index.stride != 1);
  };
  const auto updatesOwn = [&](const Op& op) { return op.code == Opcode::Store && divergence.isVarying(op.memory); };
  walk(kernel.body, [&](const Op& op) {
    facts.hasLanes |= op.code == Opcode::LaneId;
    facts.mayLock |= op.code == Opcode::AtomicCas || op.code == Opcode::AtomicExchange;
    if (op.memory && op.memory->space == Space::Private && arrays.insert(op.memory).second) {
      facts.privateBytes += int64_t{op.memory->length} * op.memory->element.bytes();
    }
    if (std::ranges::any_of(op.operands, isVarying) || std::ranges::any_of(op.results, isVarying)) ++facts.vectorOps;
    facts.callsMath |= isInexactFunction(op.code) && isVarying(op.result());
    const bool isInnerLoop =
        op.code == Opcode::Loop && !(op.operands.size() == 1 && op.operands[0]->producer(Opcode::RangeBegin));
    if (isInnerLoop && (std::ranges::any_of(op.body().arguments, isVarying) || contains(op, updatesOwn))) {
      facts.carriesVectors = true;
      facts.loopsDiverge |= divergence.isDivergent({&op, Opcode::Break});
      facts.loopsScatter |= contains(op, scatters);
    }
  });
  return facts;
}

// A loop that carries a value, or a chain of math functions, waits for its own results unless it has other registers.
int registersFor(const Function& kernel, const Survey& facts) {
  if (!(facts.carriesVectors || facts.callsMath) || facts.loopsScatter || facts.privateBytes > kRegisterBytes) return 1;
  // Users' groups are often only 16 wide, and lanes that have left a loop wait for the rest.
  const bool wastesLanes =
      kernel.schedule == Schedule::Loops ? facts.loopsDiverge : kernel.schedule == Schedule::UserGrid;
  int registers = wastesLanes || !facts.carriesVectors ? 2 : 4;
  while (registers > 1 && registers * facts.vectorOps > kMostVectorOps) registers /= 2;
  return registers;
}

}  // namespace

Width chooseWidth(const Function& kernel, const Divergence& divergence, const VectorOptions& options) {
  const Survey facts = survey(kernel, divergence);
  const int lanes = divergence.hasVaryingWideValue() ? options.wideLanes : options.narrowLanes;
  // A lane that spins on a lock, or waits at a barrier, would keep the others from running.
  const bool blocks = facts.mayLock || divergence.hasDivergentBarrier();
  if (!facts.hasLanes || blocks || facts.privateBytes * lanes > kMostPrivateBytes) return {};
  return {lanes, options.registers > 0 ? options.registers : registersFor(kernel, facts)};
}

}  // namespace tornado::passes
