#include "passes/vectorize/width.h"

#include <algorithm>
#include <unordered_set>

#include "passes/analysis/subscripts.h"
#include "passes/vectorize/neighbours.h"
#include "passes/vectorize/whole_loop.h"

namespace tornado::passes {
namespace {

using namespace ir;

// Beyond this, a copy of the private arrays for each lane no longer fits in the cache.
constexpr int64_t kMostPrivateBytes = 512 << 10;
// Beyond this, the processor finds enough independent work in one register's lanes, and compiling gets slow.
constexpr int kMostVectorOps = 256;
// Of the sixteen registers, a loop needs a few for its operands.
constexpr int kMostCarried = 12;
// Private arrays of at most this size can live in registers.
constexpr int kRegisterBytes = 32;
// Each level keeps a mask alive throughout, and LLVM's time grows much faster than their number.
constexpr int kDeepestMasks = 100;
// An access that goes lane by lane is some fifty instructions, and LLVM would take seconds over more than this.
constexpr int kMostScatteredAccesses = 400;
// Longer registers than this do not pay in every loop.
constexpr int kShortBytes = 32;

struct Survey {
  bool mayLock = false;
  bool synchronizes = false;
  int gain = 0;  // of vectors over scalars, in the loops that the lanes leave one by one
  int64_t privateBytes = 0;
  int vectorOps = 0;
  int scatteredAccesses = 0;
  bool callsMath = false;
  int carried = 0;  // the most vectors that go around a loop
  bool stagesRows = false;
  bool foldsRows = false;
  bool loopsDiverge = false;
  bool loopsScatter = false;
};

// In scalar instructions for each lane. A gather costs more than its loads, and some lanes are idle.
int gainOf(const Op& op, const Divergence& divergence) {
  constexpr int kGather = -4;
  constexpr int kDivision = 4;
  constexpr int kFunction = 20;
  if (op.memory && op.memory->isGlobal() && !op.operands.empty()) {
    return divergence.shape(op.operands[0]).isVarying() ? kGather : 1;
  }
  if (!op.isPure() || divergence.shape(op.result()).isUniform()) return 0;
  if (op.code == Opcode::Div || op.code == Opcode::Sqrt) return kDivision;
  return isInexactFunction(op.code) ? kFunction : 1;
}

int lanesIn(int bytes, bool isWide) { return std::max(bytes / (isWide ? 8 : 4), kFewestLanes); }

// The accesses that go along a row, and so will be staged.
std::unordered_set<const Op*> rowWalksIn(Op& outer) {
  std::unordered_set<const Op*> walks;
  walkFrom(outer, [&](Op& op) {
    const std::optional<WholeLoop> loop = matchWholeLoop(op);
    if (!loop) return;
    for (const Op* access : op.body().ops) {
      const bool isPlain = access->code == Opcode::Load || access->code == Opcode::Store;
      if (isPlain && strideIn(access->operands[0], loop->counter, loop->inside) == 1) walks.insert(access);
    }
  });
  return walks;
}

Survey survey(const Region& code, const Divergence& divergence) {
  Survey facts;
  std::unordered_set<const Memory*> arrays;
  const auto isVarying = [&](const Value* value) { return divergence.shape(value).isVarying(); };
  const auto scatters = [&](const Op& op) {
    const Shape index = op.memory && !op.operands.empty() ? divergence.shape(op.operands[0]) : Shape{};
    return isAtomic(op.code) || (!index.isUniform() && index.stride != 1);
  };
  const auto updatesOwn = [&](const Op& op) { return op.code == Opcode::Store && divergence.isVarying(op.memory); };
  walk(code, [&](Op& op) {
    facts.synchronizes |= op.effect() == Effect::Sync;
    if (op.code == Opcode::Loop && divergence.isDivergent({&op, Opcode::Break})) {
      const std::unordered_set<const Op*> walks = rowWalksIn(op);
      walk(op.body(),
           [&](const Op& nested) { facts.gain += walks.contains(&nested) ? 0 : gainOf(nested, divergence); });
    }
    facts.stagesRows |= op.code == Opcode::LoadRun || op.code == Opcode::StoreRun;
    facts.mayLock |= op.code == Opcode::AtomicCas || op.code == Opcode::AtomicExchange;
    if (op.memory && op.memory->space == Space::Private && arrays.insert(op.memory).second) {
      facts.privateBytes += int64_t{op.memory->length} * op.memory->element.bytes();
    }
    if (std::ranges::any_of(op.operands, isVarying) || std::ranges::any_of(op.results, isVarying)) ++facts.vectorOps;
    facts.scatteredAccesses += scatters(op);
    facts.callsMath |= isInexactFunction(op.code) && isVarying(op.result());
    if (op.code == Opcode::Loop && (std::ranges::any_of(op.body().arguments, isVarying) || contains(op, updatesOwn))) {
      facts.carried =
          std::max<int>({facts.carried, 1, static_cast<int>(std::ranges::count_if(op.body().arguments, isVarying))});
      facts.loopsDiverge |= divergence.isDivergent({&op, Opcode::Break});
      facts.foldsRows |= containsOp(op, Opcode::LoadRun) && std::ranges::any_of(op.body().arguments, isVarying);
      facts.loopsScatter |= contains(op, scatters);
    }
  });
  return facts;
}

// A loop that carries a value, or a chain of math functions, waits for its own results unless it has other registers.
int registersFor(const Function& kernel, const Survey& facts) {
  const Mapping mapping = kernel.mapping;
  // More rows at once than a cache set holds evict each other.
  if (facts.foldsRows) return 1;
  // A transposed strip has whole cache lines both ways with two.
  if (!(facts.carried > 0 || facts.callsMath || facts.stagesRows) || (facts.loopsScatter && !facts.stagesRows))
    return 1;
  // Users' groups are often only 16 wide, and lanes that have left a loop wait for the rest.
  const bool wastesLanes =
      mapping == Mapping::Loops
          ? facts.loopsDiverge
          : mapping == Mapping::UserGrid && (kernel.groupWidth == 0 || kernel.groupWidth % kWarpSize != 0);
  const bool takesRoom = facts.stagesRows || facts.privateBytes > kRegisterBytes;
  int registers = wastesLanes || takesRoom || (facts.carried == 0 && mapping != Mapping::Loops) ? 2 : 4;
  while (registers > 1 && (registers * facts.vectorOps > kMostVectorOps || registers * facts.carried > kMostCarried)) {
    registers /= 2;
  }
  return registers;
}

// The ops on vectors, where those in loops count for more.
struct Mix {
  double all = 0;
  double wide = 0;       // on 64-bit values
  double scattered = 0;  // what goes lane by lane
};

Mix mixOf(const Region& code, const Divergence& divergence) {
  constexpr int kIterations = 16;
  constexpr int kOpsOfScattered = 4;
  Mix mix;
  const auto isVarying = [&](const Value* value) { return divergence.shape(value).isVarying(); };
  const auto isWide = [&](const Value* value) { return value->type.isWide() && isVarying(value); };
  const auto visit = [&](const auto& self, const Region& region, double weight) -> void {
    for (const Op* op : region.ops) {
      for (const Region& nested : op->regions)
        self(self, nested, op->code == Opcode::Loop ? weight * kIterations : weight);
      if (!op->regions.empty() || op->isTerminator()) continue;
      if (std::ranges::none_of(op->operands, isVarying) && std::ranges::none_of(op->results, isVarying)) continue;
      const bool scatters = op->memory && !op->operands.empty() && isVarying(op->operands[0]);
      const double share = weight * (scatters ? kOpsOfScattered : 1);
      mix.all += share;
      if (scatters) mix.scattered += share;
      if (std::ranges::any_of(op->operands, isWide) || std::ranges::any_of(op->results, isWide)) mix.wide += share;
    }
  };
  visit(visit, code, 1);
  return mix;
}

bool nestsDeeperThan(const Region& code, int depth) {
  return depth < 0 || std::ranges::any_of(
                          code.ops,
                          [&](const Op* op) {
                            return std::ranges::any_of(
                                op->regions, [&](const Region& arm) { return nestsDeeperThan(arm, depth - 1); });
                          });
}

}  // namespace

bool mayUseLanes(const Region& code, const VectorOptions& options) {
  if (nestsDeeperThan(code, kDeepestMasks)) return false;
  const Divergence divergence(code);
  const Survey facts = survey(code, divergence);
  // A lane that spins on a lock, or waits at a barrier, would keep the others from running.
  if (facts.mayLock || divergence.hasDivergentBarrier()) return false;
  if (facts.scatteredAccesses > kMostScatteredAccesses) return false;
  if (options.registers == 0 && !facts.synchronizes && facts.gain < 0) return false;
  return facts.privateBytes * lanesIn(std::min(options.registerBytes, kShortBytes), divergence.hasVaryingWideValue()) <=
         kMostPrivateBytes;
}

bool gathersAcrossRows(const Region& code, const Divergence& divergence) {
  constexpr int32_t kShortestRow = 16;
  Subscripts subscripts;
  const auto changesRow = [&](const auto& term) {
    const bool isScaled = term.first.size() > 1 || std::abs(int64_t{static_cast<int32_t>(term.second)}) >= kShortestRow;
    return std::ranges::any_of(term.first, [&](Polynomial::Variable variable) {
      const Value* factor = subscripts.valueOf(variable);
      return !divergence.shape(factor).isUniform() && (isScaled || factor->producer(Opcode::Load) != nullptr);
    });
  };
  bool found = false;
  walk(code, [&](const Op& op) {
    found |= op.code == Opcode::Load && op.memory->isGlobal() && divergence.shape(op.operands[0]).isVarying() &&
             std::ranges::any_of(subscripts.of(op.operands[0]).terms(), changesRow);
  });
  return found;
}

bool masksAreSlow(const Region& code, const Divergence& divergence, const VectorOptions& options) {
  bool found = false;
  walk(code, [&](const Op& op) {
    if (op.code != Opcode::Load && op.code != Opcode::Store) return;
    const int32_t stride = divergence.shape(op.operands[0]).stride.value_or(0);
    if (options.registerBytes > kShortBytes) {
      found |= std::abs(int64_t{stride}) > kMostFields;
    } else {
      found |= stride == 1 ? op.memory->element.isNarrow() : stride != 0;
    }
  });
  return found;
}

Width chooseWidth(const Region& code, const Function& kernel, const Divergence& divergence,
                  const VectorOptions& options) {
  const Survey facts = survey(code, divergence);
  const Mix mix = mixOf(code, divergence);
  const bool isWide = 4 * mix.wide > mix.all;
  const int shortBytes = std::min(options.registerBytes, kShortBytes);
  Width width{lanesIn(shortBytes, isWide), options.registers > 0 ? options.registers : registersFor(kernel, facts),
              shortBytes};
  const bool fits = facts.privateBytes * width.registerLanes <= kMostPrivateBytes;
  const bool isAllowed = kernel.mapping == Mapping::FixedGroups || kernel.groupWidth == 0 ||
                         kernel.groupWidth > lanesIn(shortBytes, false);
  const bool pays = facts.foldsRows ? isWide : 3 * mix.scattered < mix.all;
  if (options.registerBytes > shortBytes && isAllowed && fits && pays) {
    width.registerLanes *= 2;
    width.registerBytes *= 2;
    if (facts.stagesRows && !isWide && options.registers == 0) width.registers = 1;
    // The threads of a user's group are few.
    const bool hasWholeWarps = kernel.groupWidth > 0 && kernel.groupWidth % kWarpSize == 0;
    if (kernel.mapping == Mapping::UserGrid && options.registers == 0 && !hasWholeWarps) {
      width.registers = std::max(width.registers / 2, 1);
    }
  }
  // A mask's bits fit an int.
  width.limitTo(kWarpSize);
  return width;
}

}  // namespace tornado::passes
