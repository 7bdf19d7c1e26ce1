// Polynomials wrap as ints do, so a window could come round to an earlier one. That cannot happen to a subscript that
// every iteration uses: it would leave the array first, and fault.
#include "passes/analysis/windows.h"

#include <algorithm>
#include <optional>

namespace tornado::passes {
namespace {

using ir::Op;
using enum ir::Opcode;

constexpr size_t kMostWindows = 32;
constexpr size_t kLargestPolynomial = 60;

// The values of a loop's counter.
struct Counter {
  Polynomial::Variable variable;
  Polynomial least;
  Polynomial most;

  Polynomial count() const { return most - least + Polynomial::constant(1); }
};

// From stride * iteration + low to stride * iteration + high.
struct Window {
  Polynomial stride;
  Polynomial low;
  Polynomial high;
  std::vector<Polynomial> counts;  // of the loops around the access: positive, as it is made
  bool stores = false;
};

bool isNeverNegative(const Polynomial& value, const std::vector<Polynomial>& counts) {
  if (value.isConstant()) return value.offset() >= 0;
  // With each variable measured from the least that it can be, it is enough that no coefficient is negative.
  std::map<Polynomial::Variable, Polynomial> shifted;
  for (const Polynomial& count : counts) {
    if ((value - count).isConstant() && (value - count).offset() >= -1) return true;
    const Polynomial variable = count.withoutOffset();
    if (variable.size() == 2 && variable.terms().begin()->second == 1)
      shifted.emplace(variable.terms().begin()->first[0], variable + Polynomial::constant(int64_t{1} - count.offset()));
  }
  const Polynomial measured = value.substitute(shifted);
  return std::ranges::all_of(measured.terms(), [&](const auto& term) {
    return static_cast<int32_t>(term.second) > 0 &&
           std::ranges::all_of(term.first, [&](Polynomial::Variable variable) { return shifted.contains(variable); });
  });
}

class Windows {
 public:
  Windows(LoopAccesses& loop, const std::vector<LoopAccess>& accesses, size_t dimension)
      : loop_(loop), accesses_(accesses), dimension_(dimension) {}

  bool areApart() {
    if (areApartModulo({})) return true;
    // In t[j * n + i] the iterations differ in the remainder.
    const std::optional<Counter> own = counterOf(loop_.loop);
    if (!own || !std::ranges::all_of(accesses_, [&](const LoopAccess& access) { return isCertain(access); }))
      return false;
    count_ = own->count();
    const LoopAccess& first = accesses_.front();
    return std::ranges::any_of(countersAround(first), [&](const Counter& counter) {
      const Polynomial modulus = first.dimensions[dimension_].start.splitAt(counter.variable).second;
      return modulus.terms().size() == 1 && loop_.isFixed(modulus) && areApartModulo(modulus);
    });
  }

 private:
  std::optional<Counter> counterOf(const Op& loop) {
    const Polynomial one = Polynomial::constant(1);
    if (loop.code == Parallel) {
      loop_.subscripts.of(loop.body().arguments[0]);
      return Counter{loop.body().arguments[0]->id, {}, loop_.polynomialOf(loop.operands[0]) - one};
    }
    const std::optional<ir::CountedLoop>& counted = loop_.paths.shapeOf(loop).counted;
    if (!counted || counted->variable->type != ir::kI32 || counted->comparison < Lt) return std::nullopt;
    const ir::Value* step = ir::LoopInfo::step(*counted->increment, counted->variable);
    const bool rises = counted->comparison <= Le;
    if (!step->isConstant() || ((step->bits > 0) == (counted->increment->code == Add)) != rises) return std::nullopt;
    loop_.subscripts.of(counted->variable);
    const Polynomial start = loop_.polynomialOf(counted->start);
    const Polynomial bound = loop_.polynomialOf(counted->bound);
    if (rises) return Counter{counted->variable->id, start, counted->comparison == Lt ? bound - one : bound};
    return Counter{counted->variable->id, counted->comparison == Gt ? bound + one : bound, start};
  }

  // Innermost first, and on past the parallel loop.
  std::vector<Counter> countersAround(const LoopAccess& access) {
    std::vector<Counter> counters;
    for (const Path* step = access.path; step != nullptr; step = step->before) {
      if (step->kind != Path::Kind::Loop) continue;
      if (const std::optional<Counter> counter = counterOf(*step->op)) counters.push_back(*counter);
    }
    return counters;
  }

  // Whether it is made in all iterations or in none.
  bool isCertain(const LoopAccess& access) {
    return loop_.allSteps(access, [&](const Path& step) {
      if (step.kind == Path::Kind::Test) return loop_.uniformity.isFixed(step.condition);
      if (step.kind != Path::Kind::Loop) return step.kind != Path::Kind::Unknown;
      const std::optional<Counter> counter = counterOf(*step.op);
      return !step.mayEndEarly && counter && loop_.isFixed(counter->count());
    });
  }

  bool cannotWrap(const Polynomial& stride) {
    if (stride.isConstant() && (stride.offset() == 1 || stride.offset() == -1)) return true;
    const auto showsIt = [&](const LoopAccess& access) {
      return std::ranges::any_of(access.dimensions, [&](const Dimension& dimension) {
        return dimension.stride == stride && loop_.isFixed(windowStart(access, dimension)) && isCertain(access);
      });
    };
    return std::ranges::any_of(accesses_, showsIt) || std::ranges::any_of(loop_.memories(), [&](const auto* memory) {
             return std::ranges::any_of(loop_.to(*memory), showsIt);
           });
  }

  // With the inner counters at zero.
  Polynomial windowStart(const LoopAccess& access, const Progression& subscript) {
    Polynomial start = subscript.start;
    for (const Counter& counter : countersAround(access)) start = start.splitAt(counter.variable).first;
    return start;
  }

  std::optional<Window> windowOf(const LoopAccess& access, const Polynomial& modulus) {
    const Progression& subscript = access.dimensions[dimension_];
    const auto& [start, stride] = subscript;
    Polynomial low = start + (stride * Polynomial::variable(LoopAccesses::kIteration));
    const std::vector<Counter> counters = countersAround(access);
    if (!modulus.isZero()) {
      if (!loop_.isFixed(windowStart(access, subscript))) return std::nullopt;
      low = low.withoutMultiplesOf(modulus);
    }
    Polynomial high = low;
    Window window{.stores = access.stores()};
    for (const Counter& counter : counters) window.counts.push_back(counter.count());
    for (const Counter& counter : counters) {
      if (loop_.isFixed(counter.variable)) break;
      for (Polynomial* end : {&low, &high}) {
        const auto [rest, factor] = end->splitAt(counter.variable);
        const bool rises = isNeverNegative(factor, window.counts);
        if (!loop_.isFixed(factor) || (!rises && !isNeverNegative(Polynomial() - factor, window.counts)))
          return std::nullopt;
        *end = rest + (factor * (rises == (end == &high) ? counter.most : counter.least));
        if (end->size() > kLargestPolynomial) return std::nullopt;
      }
    }
    std::tie(window.low, window.stride) = low.splitAt(LoopAccesses::kIteration);
    window.high = high - (window.stride * Polynomial::variable(LoopAccesses::kIteration));
    const bool isRegular = loop_.isFixed(window.stride) && loop_.isFixed(window.low) && loop_.isFixed(window.high);
    return isRegular ? std::optional(window) : std::nullopt;
  }

  // Windows that differ only by constants become one, as an unrolled loop has very many.
  static void add(std::vector<Window>& windows, const Window& window) {
    for (Window& other : windows) {
      const Polynomial lower = window.low - other.low;
      const Polynomial higher = window.high - other.high;
      if (other.stores != window.stores || other.counts != window.counts || !lower.isConstant() || !higher.isConstant())
        continue;
      if (lower.offset() < 0) other.low = window.low;
      if (higher.offset() > 0) other.high = window.high;
      return;
    }
    windows.push_back(window);
  }

  // Zero is no modulus.
  bool areApartModulo(const Polynomial& modulus) {
    std::vector<Window> windows;
    for (const LoopAccess& access : accesses_) {
      const std::optional<Window> window = windowOf(access, modulus);
      if (!window || (!windows.empty() && window->stride != windows[0].stride)) return false;
      add(windows, *window);
      if (windows.size() > kMostWindows) return false;
    }
    const Polynomial& stride = windows[0].stride;
    const bool ascends = fitInto(stride, windows, modulus);
    return (ascends || fitInto(Polynomial() - stride, windows, modulus)) && (!modulus.isZero() || cannotWrap(stride));
  }

  bool fitInto(const Polynomial& step, const std::vector<Window>& windows, const Polynomial& modulus) const {
    for (const Window& a : windows) {
      for (const Window& b : windows) {
        if (!a.stores && !b.stores) continue;
        std::vector<Polynomial> counts = a.counts;
        counts.insert(counts.end(), b.counts.begin(), b.counts.end());
        if (!isNeverNegative(step - (a.high - b.low) - Polynomial::constant(1), counts)) return false;
        if (!modulus.isZero() && !spansAtMost(step, modulus, counts)) return false;
      }
    }
    return true;
  }

  // Constants are multiplied out in full, as a product that wraps would seem to fit.
  bool spansAtMost(const Polynomial& step, const Polynomial& modulus, const std::vector<Polynomial>& counts) const {
    if (int64_t{step.offset()} * count_.offset() > INT32_MAX) return false;
    return isNeverNegative(modulus - (step * count_), counts);
  }

  LoopAccesses& loop_;
  const std::vector<LoopAccess>& accesses_;
  size_t dimension_;
  Polynomial count_;  // at least the parallel loop's
};

}  // namespace

bool keepsToOwnWindow(LoopAccesses& loop, const ir::Memory& memory) {
  const std::vector<LoopAccess>& accesses = loop.to(memory);
  for (size_t dimension = 0; dimension < accesses.front().dimensions.size(); dimension++) {
    if (Windows(loop, accesses, dimension).areApart()) return true;
  }
  return false;
}

}  // namespace tornado::passes
