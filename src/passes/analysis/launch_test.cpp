#include "passes/analysis/launch_test.h"

#include <fmt/format.h>

#include <algorithm>

#include "passes/analysis/inspection.h"
#include "passes/parallelize/iteration_space.h"
#include "support/large_stack.h"

namespace tornado::passes {
namespace {

// A loop on the host, as over the stages of a sort or the pivots of an elimination, comes back to each at the next
// execution.
constexpr size_t kMostRemembered = 4096;

Dependence findDependence(const ir::Function& test, const ir::Op& loop, Paths& paths, const Knowledge& knowledge) {
  Dependences dependences(loop, paths, knowledge);
  for (const ir::Memory* memory : dependences.accesses.memories()) {
    if (!memory->isGlobal()) continue;
    Dependence found = dependences.in(*memory);
    if (found.kind == Dependence::Kind::Undecided) found = inspect(test, knowledge, dependences, found);
    if (found.kind != Dependence::Kind::None) return found;
  }
  return {};
}

}  // namespace

const LaunchTest::Verdict& LaunchTest::on(std::span<const ir::Bits> arguments) {
  const auto isSame = [&](const auto& known) { return arguments[known.first] == known.second; };
  for (size_t tried = 0; tried < remembered_.size(); tried++, latest_ = (latest_ + 1) % remembered_.size()) {
    if (std::ranges::all_of(remembered_[latest_].arguments, isSame)) return remembered_[latest_].verdict;
  }
  if (remembered_.size() < kMostRemembered) {
    latest_ = remembered_.size();
    return remembered_.emplace_back(analyze(arguments)).verdict;
  }
  latest_ = std::exchange(oldest_, (oldest_ + 1) % kMostRemembered);
  return (remembered_[latest_] = analyze(arguments)).verdict;
}

LaunchTest::Remembered LaunchTest::analyze(std::span<const ir::Bits> arguments) const {
  Remembered result;
  runOnLargeStack([&] {
    KnownValues known(test_, arguments);
    const Knowledge knowledge = [&](const ir::Value* value) { return known.of(value); };
    Paths paths(test_.body.ops);
    std::vector<const ir::Op*> loops;
    ir::walk(test_.body, [&](const ir::Op& op) {
      if (op.code == ir::Opcode::Parallel) loops.push_back(&op);
    });
    for (const ir::Op* loop : loops) {
      const Dependence found = findDependence(test_, *loop, paths, knowledge);
      if (found.kind != Dependence::Kind::None) {
        if (test_.name.empty()) break;
        result.verdict.warning = fmt::format("the @Parallel loop at {} {}, because with these arguments {}.",
                                             placeOf(*loop), test_.name, found.describe());
        break;
      }
      result.verdict.independentLoops++;
    }
    for (const size_t place : known.consulted()) result.arguments.emplace_back(place, arguments[place]);
  });
  return result;
}

}  // namespace tornado::passes
