#include "passes/specialize/swapped_arrays.h"

#include <algorithm>
#include <set>
#include <utility>

#include "passes/outline/outline.h"
#include "passes/parallelize/twin_launches.h"
#include "passes/rewriting/rewrite.h"
#include "passes/simplify/cleanup.h"
#include "passes/simplify/simplify.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

constexpr size_t kExtents = 3;

// What the kernel compares with a constant.
ValueSet switchesOf(const ir::Function& kernel) {
  ValueSet switches;
  ir::walk(kernel.body, [&](const Op& op) {
    if ((op.code == Eq || op.code == Ne) && op.operands[1]->isConstant()) switches.insert(op.operands[0]);
  });
  return switches;
}

class Separator {
 public:
  Separator(ir::Module& module, const Expectation& expectation) : module_(module), forecast_(module, expectation) {}

  void visit(ir::Region& region, bool repeats) {
    for (Op* op : std::exchange(region.ops, {})) {
      for (ir::Region& nested : op->regions) {
        if (forecast_.isLikely(*op, nested)) visit(nested, repeats || op->code == Loop);
      }
      ir::Builder host(module_, region, op->location);
      if (!repeats || op->code != Launch || !separate(host, *op)) region.ops.push_back(op);
    }
  }

 private:
  using Turn = std::vector<ir::Bits>;  // a value for each of the places

  // Whether it keeps coming back to a few small numbers, as a counter does not.
  bool takesTurns(const Value* argument) {
    std::set<std::optional<ir::Bits>> seen;
    for (size_t later = 0; later < Forecast::kHorizon; later++) seen.insert(forecast_.of(argument, later));
    const auto isSmall = [](std::optional<ir::Bits> bits) {
      return bits && std::cmp_less(*bits, Forecast::kHorizon) && *bits >= 0;
    };
    return seen.size() > 1 && std::ranges::all_of(seen, isSmall);
  }

  bool separate(ir::Builder& host, Op& launch) {
    const ir::Function& kernel = module_.kernels[launch.get<attr::Launch>().kernel];
    const ValueSet switches = switchesOf(kernel);
    std::vector<size_t> places;
    for (size_t i = 0; i < kernel.parameters.size(); i++) {
      if (switches.contains(kernel.parameters[i]) && takesTurns(launch.operands[kExtents + i])) places.push_back(i);
    }
    if (places.empty()) return false;
    std::set<Turn> turns;
    for (size_t later = 0; later < Forecast::kHorizon; later++) {
      Turn turn;
      for (const size_t place : places) turn.push_back(*forecast_.of(launch.operands[kExtents + place], later));
      turns.insert(std::move(turn));
    }

    std::vector<std::pair<Value*, Op*>> cases;
    Value* isAny = host.boolean(false);
    for (const Turn& turn : turns) {
      Value* isIt = host.boolean(true);
      for (size_t i = 0; i < places.size(); i++) {
        Value* argument = launch.operands[kExtents + places[i]];
        isIt = host.apply(And, {isIt, host.apply(Eq, {argument, module_.constant(argument->type, turn[i])})});
      }
      cases.emplace_back(isIt, twinFor(launch, places, turn));
      isAny = host.apply(Or, {isAny, isIt});
    }
    Op* choice = host.append(If, {isAny});
    choice->get<attr::If>().choosesVersion = true;
    ir::Builder known = host.inside(choice);
    for (const auto& [isIt, twin] : std::span(cases).first(cases.size() - 1)) {
      ir::Builder taken = known.inside(known.guard(isIt));
      taken.region->ops.push_back(twin);
      taken.breakTo(choice);
    }
    known.region->ops.push_back(cases.back().second);
    known.breakTo(choice);
    choice->regions[1].ops.push_back(&launch);
    host.inside(choice, 1).breakTo(choice);
    return true;
  }

  Op* twinFor(const Op& launch, const std::vector<size_t>& places, const Turn& turn) {
    Op* twin = twinOf(module_, launch);
    ir::Function& kernel = module_.kernels.back();
    kernel.provenance.optimizations.emplace("a kernel for each turn of swapped arrays");
    ValueMap constants;
    for (size_t i = 0; i < places.size(); i++)
      constants[kernel.parameters[places[i]]] = module_.constant(kernel.parameters[places[i]]->type, turn[i]);
    substitute(kernel.body.ops, constants);
    simplify(module_, kernel);
    removeUnusedParameters(kernel, *twin);
    listBuffers(kernel);
    return twin;
  }

  ir::Module& module_;
  Forecast forecast_;
};

}  // namespace

void separateSwappedArrays(ir::Module& module, const Expectation& expectation) {
  Separator(module, expectation).visit(module.entry.body, false);
}

}  // namespace tornado::passes
