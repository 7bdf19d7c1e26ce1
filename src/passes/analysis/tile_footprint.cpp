#include "passes/analysis/tile_footprint.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using Side = TileFootprint::Side;
using Variable = Polynomial::Variable;

constexpr int64_t kWidestHalo = 64;
// A smaller stride is that of a record, whose fields are no neighbours of the next record's.
constexpr int64_t kShortestRow = 17;
constexpr int64_t kLargestStep = 1 << 20;

int64_t signedOf(uint32_t coefficient) { return static_cast<int32_t>(coefficient); }

// The polynomial as a multiple of one whose coefficients have no common factor, and whose last is above zero.
std::pair<Polynomial, int64_t> primitiveOf(const Polynomial& polynomial) {
  int64_t factor = 0;
  for (const auto& [variables, coefficient] : polynomial.terms()) factor = std::gcd(factor, signedOf(coefficient));
  if (signedOf(polynomial.terms().rbegin()->second) < 0) factor = -factor;
  Polynomial primitive;
  for (const auto& [variables, coefficient] : polynomial.terms()) {
    Polynomial term = Polynomial::constant(signedOf(coefficient) / factor);
    for (const Variable variable : variables) term = term * Polynomial::variable(variable);
    primitive = primitive + term;
  }
  return {primitive, factor};
}

// The sides whose units are multiples of one polynomial.
struct Direction {
  struct Part {
    int64_t scale;
    Side side;
  };
  Polynomial unit;
  std::vector<Part> parts;  // by rising scale; the first has a scale of 1
};

class BoxMaker {
 public:
  BoxMaker(const TileCounters& counters, Subscripts& subscripts) : counters_(counters), subscripts_(subscripts) {}

  bool start(Op& load) {
    index_ = subscripts_.of(load.operands[0]);
    directionOf(Polynomial::constant(1));
    for (const auto& [counter, stride] : takeStrides(box_.base = index_)) {
      const auto [unit, factor] = primitiveOf(stride);
      std::vector<Direction::Part>& parts = directionOf(unit).parts;
      parts.insert(std::ranges::upper_bound(parts, std::abs(factor), {}, &Direction::Part::scale),
                   {std::abs(factor), {.steps = {{counter, factor < 0 ? -1 : 1}}}});
    }
    std::ranges::stable_sort(directions_, std::greater(), [](const Direction& each) { return each.unit.size(); });
    for (const auto& [variables, coefficient] : box_.base.terms()) {
      if (!std::ranges::all_of(variables, [&](Variable each) { return findInputs(subscripts_.valueOf(each)); }))
        return false;
    }
    return join(load);
  }

  bool join(Op& load) {
    Polynomial distance = subscripts_.of(load.operands[0]) - index_;
    std::vector<std::pair<Side*, int64_t>> offsets;
    for (Direction& direction : directions_) {
      const auto& [variables, coefficient] = *direction.unit.terms().rbegin();
      const auto found = distance.terms().find(variables);
      int64_t units = found != distance.terms().end() ? signedOf(found->second) / signedOf(coefficient) : 0;
      distance = distance - (direction.unit * Polynomial::constant(units));
      for (size_t i = direction.parts.size(); i-- > 0;) {
        auto& [scale, side] = direction.parts[i];
        const double share = static_cast<double>(units) / static_cast<double>(scale);
        const int64_t offset = i == 0 || scale >= kShortestRow ? std::llround(share) : 0;
        if (std::abs(offset) > kWidestHalo) return false;
        units -= offset * scale;
        offsets.emplace_back(&side, offset);
      }
    }
    if (!distance.isZero()) return false;
    for (const auto& [side, offset] : offsets) side->offsets.push_back(offset);
    box_.loads.push_back(&load);
    return true;
  }

  TileFootprint finish() {
    for (Side& side : box_.sides) side.offsets.assign(box_.loads.size(), 0);
    for (Direction& direction : directions_) mergeOverlaps(direction);
    std::set<Variable> seen;
    double corners = 1;
    std::vector<std::vector<int64_t>> places(box_.loads.size());
    for (Side& side : box_.sides) {
      box_.isFull &= measure(side);
      for (const auto& [counter, step] : side.steps) box_.isFull &= seen.insert(counter).second;
      corners *= static_cast<double>(std::ranges::max(side.offsets) - std::ranges::min(side.offsets) + 1);
      for (size_t i = 0; i < places.size(); i++) places[i].push_back(side.offsets[i]);
    }
    box_.isFull &= static_cast<double>(std::set(places.begin(), places.end()).size()) == corners;
    return std::move(box_);
  }

 private:
  bool varies(Variable variable) const { return counters_.variance.of(subscripts_.valueOf(variable)) != 0; }
  TileCounters::Range rangeOf(Variable counter) const {
    return counters_.rangeOf(subscripts_.valueOf(counter)).value_or(TileCounters::Range{0, 1});
  }

  Direction& directionOf(const Polynomial& unit) {
    const auto found = std::ranges::find(directions_, unit, &Direction::unit);
    return found != directions_.end() ? *found : directions_.emplace_back(Direction{unit, {{1, {}}}});
  }

  // Takes out the terms in which only one counter varies.
  std::map<Variable, Polynomial> takeStrides(Polynomial& sum) const {
    std::map<Variable, Polynomial> strides;
    for (const auto& [variables, coefficient] : sum.terms()) {
      const auto doesVary = [&](Variable variable) { return varies(variable); };
      if (std::ranges::count_if(variables, doesVary) != 1) continue;
      const Variable counter = *std::ranges::find_if(variables, doesVary);
      if (!counters_.rangeOf(subscripts_.valueOf(counter))) continue;
      Polynomial term = Polynomial::constant(coefficient);
      for (const Variable variable : variables)
        term = variable == counter ? term : term * Polynomial::variable(variable);
      strides[counter] = strides[counter] + term;
    }
    for (const auto& [counter, stride] : strides) sum = sum - (stride * Polynomial::variable(counter));
    return strides;
  }

  bool findInputs(Value* value) {
    if (counters_.variance.of(value) == 0 || !visited_.insert(value).second || addInput(value)) return true;
    if (value->kind != Value::Kind::Result || (!value->op->isPure() && value->op->code != ir::Opcode::Load))
      return false;
    return std::ranges::all_of(value->op->operands, [&](Value* operand) { return findInputs(operand); });
  }

  bool addInput(Value* value) {
    if (value->type != ir::kI32) return false;
    Polynomial rest = subscripts_.of(value);
    const std::map<Variable, Polynomial> strides = takeStrides(rest);
    for (const auto& [variables, coefficient] : rest.terms()) {
      if (std::ranges::any_of(variables, [&](Variable variable) { return varies(variable); })) return false;
    }
    int64_t factor = 0;
    for (const auto& [counter, stride] : strides) {
      if (!stride.isConstant() || std::abs(int64_t{stride.offset()}) > kLargestStep) return false;
      factor = std::gcd(factor, stride.offset());
    }
    std::map<Variable, int64_t> steps;
    for (const auto& [counter, stride] : strides) steps[counter] = stride.offset() / factor;
    auto side = std::ranges::find(box_.sides, steps, &Side::steps);
    if (side == box_.sides.end()) side = box_.sides.insert(side, Side{.steps = steps});
    side->inputs.push_back({value, rest, factor});
    return true;
  }

  // Tells whether the side has no gaps.
  bool measure(Side& side) const {
    side.low = std::ranges::min(side.offsets);
    side.extent = std::ranges::max(side.offsets) - side.low + 1;
    std::vector<std::pair<Variable, int64_t>> steps(side.steps.begin(), side.steps.end());
    std::ranges::stable_sort(steps, {}, [](const auto& step) { return std::abs(step.second); });
    bool isDense = true;
    for (const auto& [counter, step] : steps) {
      const auto [begin, count] = rangeOf(counter);
      isDense &= count == 1 || std::abs(step) <= side.extent;
      side.low += step * (step < 0 ? begin + count - 1 : begin);
      side.extent += std::abs(step) * (count - 1);
    }
    return isDense;
  }

  // Sides that overlap, as a thread's and a halo's do, become one.
  void mergeOverlaps(Direction& direction) {
    for (size_t next = 0; next < direction.parts.size();) {
      auto [scale, side] = direction.parts[next++];
      for (measure(side); next < direction.parts.size(); measure(side), next++) {
        const Direction::Part& part = direction.parts[next];
        const int64_t ratio = part.scale / scale;
        if (part.scale % scale != 0 || (ratio > 1 && ratio >= side.extent)) break;
        for (const auto& [counter, step] : part.side.steps) side.steps[counter] = step * ratio;
        for (size_t i = 0; i < side.offsets.size(); i++) side.offsets[i] += part.side.offsets[i] * ratio;
      }
      side.unit = direction.unit * Polynomial::constant(scale);
      if (side.extent > 1) {
        box_.sides.push_back(std::move(side));
      } else {
        box_.base = box_.base + (side.unit * Polynomial::constant(side.low));
      }
    }
  }

  const TileCounters& counters_;
  Subscripts& subscripts_;
  TileFootprint box_;
  Polynomial index_;  // of the first load
  std::vector<Direction> directions_;
  ValueSet visited_;
};

}  // namespace

std::vector<TileFootprint> footprintsOf(const std::vector<Op*>& loads, const TileCounters& counters,
                                        Subscripts& subscripts) {
  std::vector<BoxMaker> makers;
  for (Op* load : loads) {
    if (std::ranges::any_of(makers, [&](BoxMaker& maker) { return maker.join(*load); })) continue;
    if (!makers.emplace_back(counters, subscripts).start(*load)) makers.pop_back();
  }
  std::vector<TileFootprint> footprints;
  footprints.reserve(makers.size());
  for (BoxMaker& maker : makers) footprints.push_back(maker.finish());
  return footprints;
}

}  // namespace tornado::passes
