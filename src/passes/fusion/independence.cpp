#include "passes/fusion/independence.h"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "passes/analysis/known_values.h"
#include "passes/analysis/subscripts.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Opcode;

std::optional<ir::Bits> valueIn(const FusionPart& part, const ir::Value& value) {
  return smallValueOn(value, *part.kernel->function, part.scalars);
}

// Whether different iterations reach different elements, if each reaches `width` neighbouring ones. They do if each
// stride steps over all that the smaller ones cover, and nothing wraps around.
bool isOneToOne(const Subscript& subscript, const std::array<int32_t, 3>& counts, int64_t width) {
  std::array<std::pair<int64_t, int32_t>, 3> loops;
  for (size_t depth = 0; depth < loops.size(); ++depth) {
    loops[depth] = {std::abs(int64_t{subscript.strides[depth]}), counts[depth]};
  }
  std::ranges::sort(loops);
  int64_t covered = width;
  for (const auto& [stride, count] : loops) {
    if (count == 1) continue;
    if (stride < covered) return false;
    covered += stride * (count - 1);
  }
  return covered <= int64_t{1} << 32;
}

// No other part then uses those arrays, so all start values can be set first.
bool startsOnlyItsReductions(const FusionPart& part) {
  return part.start == nullptr || std::ranges::all_of(part.start->body.ops, [&](const Op* store) {
           return store->isTerminator() || std::ranges::any_of(part.kernel->accesses, [&](const Op* op) {
                    return op->code == Opcode::Reduce && op->memory == store->memory;
                  });
         });
}

}  // namespace

Independence::Independence(std::span<const FusionPart> parts) : parts_(parts) {
  std::map<size_t, std::vector<Access>> byArray;
  for (const FusionPart& part : parts) {
    const auto axisOf = [](const Op* loop) { return loop->get<attr::Parallel>().axis; };
    isPossible_ &= std::ranges::equal(part.kernel->nest, parts[0].kernel->nest, {}, axisOf, axisOf);
    isPossible_ &= startsOnlyItsReductions(part);
    for (const Op* op : part.kernel->accesses)
      byArray[part.arrays[op->memory->id]].push_back({&part, op, termsOf(part, *op)});
  }
  for (auto& [array, accesses] : byArray) {
    bool isWritten = false;
    bool isReadEarly = false;
    for (const auto& [part, op, terms] : accesses) {
      const auto outer = std::span(part->kernel->accesses).first(part->kernel->outerAccesses);
      isReadEarly |= std::ranges::find(outer, op) != outer.end();
      isWritten |= op->code == Opcode::Store;
      // A reduction is complete only when its launch is.
      isPossible_ &= op->code != Opcode::Reduce || accesses.front().part == accesses.back().part;
      isPossible_ &= op->memory->element == accesses[0].op->memory->element;
    }
    if (!isWritten || accesses.front().part == accesses.back().part) continue;
    isPossible_ &= !isReadEarly;
    layout_.shared.push_back({.array = array, .lanes = std::vector<int32_t>(accesses.size())});
    accesses_.push_back(std::move(accesses));
  }
}

std::vector<Independence::Term> Independence::termsOf(const FusionPart& part, const Op& access) {
  const std::vector<const Op*>& nest = part.kernel->nest;
  Subscripts subscripts;
  std::vector<Term> terms;
  for (const auto& [variables, coefficient] : subscripts.of(access.operands[0]).terms()) {
    Term& term = terms.emplace_back(Term{coefficient});
    for (const Polynomial::Variable variable : variables) {
      const ir::Value* factor = subscripts.valueOf(variable);
      const auto loop = std::ranges::find(nest, factor->op);
      if (loop != nest.end() && !term.depth) {
        term.depth = loop - nest.begin();
      } else {
        term.factors.push_back(factor);
      }
    }
  }
  return terms;
}

std::optional<Subscript> Independence::subscriptOf(const Access& access) {
  Subscript subscript;
  for (const Term& term : access.terms) {
    uint32_t product = term.coefficient;
    for (const ir::Value* factor : term.factors) {
      const std::optional<ir::Bits> bits = valueIn(*access.part, *factor);
      if (!bits) return std::nullopt;
      product *= static_cast<uint32_t>(*bits);
    }
    int32_t& sum = term.depth ? subscript.strides.at(*term.depth) : subscript.offset;
    sum = static_cast<int32_t>(sum + product);
  }
  return subscript;
}

bool Independence::prove() {
  if (!isPossible_ || !proveCounts()) return false;
  for (size_t i = 0; i < accesses_.size(); ++i) {
    if (!prove(layout_.shared[i], accesses_[i])) return false;
  }
  return true;
}

bool Independence::proveCounts() {
  layout_.counts.fill(1);
  for (const FusionPart& part : parts_) {
    for (size_t depth = 0; depth < part.kernel->nest.size(); ++depth) {
      const ir::Bits count = valueIn(part, *part.kernel->nest[depth]->operands[0]).value_or(0);
      if (&part == parts_.data()) layout_.counts.at(depth) = static_cast<int32_t>(count);
      if (count <= 0 || count != layout_.counts.at(depth)) return false;
    }
  }
  return true;
}

bool Independence::prove(SharedArray& array, std::span<const Access> accesses) const {
  for (size_t i = 0; i < accesses.size(); ++i) {
    const std::optional<Subscript> subscript = subscriptOf(accesses[i]);
    if (!subscript) return false;
    if (i == 0) array.first = *subscript;
    if (subscript->strides != array.first.strides) return false;
    array.lanes[i] = static_cast<int32_t>(int64_t{subscript->offset} - array.first.offset);
  }
  const auto [lowest, highest] = std::ranges::minmax(array.lanes);
  return isOneToOne(array.first, layout_.counts, int64_t{highest} - lowest + 1);
}

}  // namespace tornado::passes
