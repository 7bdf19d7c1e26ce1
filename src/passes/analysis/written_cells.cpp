#include "passes/analysis/written_cells.h"

#include <algorithm>
#include <utility>

#include "passes/analysis/integer_model.h"
#include "passes/simplify/dead_code.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

constexpr int64_t kEffort = 1'000'000;
constexpr size_t kMostSpans = 24;

// The cells from `first` up to, but not including, `end`. Those outside the array mean nothing, so the ends need not
// wrap.
struct Span {
  Linear first;
  Linear end;
  bool operator==(const Span&) const = default;
};
using Spans = std::vector<Span>;

bool isAtMost(const Linear& a, const Linear& b) { return (b - a).isConstant() && (b - a).constant >= 0; }

void add(Spans& spans, Span span) {
  for (auto other = spans.begin(); other != spans.end();) {
    if (isAtMost(other->first, span.first) && isAtMost(span.end, other->end)) return;
    if (!isAtMost(other->first, span.end) || !isAtMost(span.first, other->end) ||
        !(span.first - other->first).isConstant()) {
      ++other;
      continue;
    }
    if (isAtMost(other->first, span.first)) span.first = other->first;
    if (isAtMost(span.end, other->end)) span.end = other->end;
    spans.erase(other);
    other = spans.begin();
  }
  if (spans.size() < kMostSpans) spans.push_back(std::move(span));
}

class WrittenCells {
 public:
  WrittenCells(const Op& loop, const ir::Memory& memory, Paths& paths, Unwritten unwritten)
      : loop_(loop),
        memory_(memory),
        paths_(paths),
        unwritten_(unwritten),
        uniformity_(loop.body()),
        model_(paths, uniformity_) {}

  bool coverAllReads() {
    bool isPlain = true;
    ir::walk(loop_.body(), [&](const Op& op) {
      if (op.memory != &memory_) return;
      isPlain &= op.code == Load || op.code == Store;
      if (op.code == Store) stores_.push_back(&op);
    });
    if (!isPlain) return false;
    if (attempt()) return true;
    for (const Op* store : stores_) findTops(store->operands[0]);
    const ValueSet candidates = tops_;
    // As in stack[top++] = x, and as in stack[++top] = x.
    return attemptWithTops(candidates, 0) || attemptWithTops(candidates, 1);
  }

 private:
  struct Arrival {
    const Op* jump;
    Spans spans;
  };

  bool attempt() {
    readsAreCovered_ = true;
    visit(loop_.body(), {});
    return readsAreCovered_;
  }

  // Each attempt drops the tops that it finds to be none.
  bool attemptWithTops(const ValueSet& candidates, int cellsFromTop) {
    tops_ = candidates;
    cellsFromTop_ = cellsFromTop;
    while (!tops_.empty()) {
      const size_t hoped = tops_.size();
      const bool areCovered = attempt();
      if (tops_.size() == hoped) return areCovered;
    }
    return false;
  }

  Span spanUnder(const Value* top) { return {0, model_.of(top, 0) + cellsFromTop_}; }

  // The merged values that a store's index is made of.
  void findTops(const Value* value) {
    if (uniformity_.isFixed(value) || value->op == &loop_ || value->type != ir::kI32 || !searched_.insert(value).second)
      return;
    Op& op = *value->op;
    if (op.isPure()) {
      for (const Value* operand : op.operands) findTops(operand);
    }
    if (op.regions.empty()) return;
    tops_.insert(value);
    const bool isArgument = value->kind == Value::Kind::Argument;
    const std::vector<Value*>& receivers = isArgument ? op.body().arguments : op.results;
    const size_t place = std::ranges::find(receivers, value) - receivers.begin();
    if (isArgument) findTops(op.operands[place]);
    for (const Op* jump : jumpsTo(op, isArgument ? Continue : Break)) findTops(jump->operands[place]);
    for (const Op* jump : isArgument ? jumpsTo(op, Break) : std::vector<Op*>{}) {
      for (const Value* result : jump->target->results) findTops(result);
    }
  }

  Formula isUnwritten(const Linear& cell, const Spans& spans, const Op& at) {
    std::vector<Formula> parts{between(0, cell, memory_.length - 1)};
    for (const Span& span : spans) parts.push_back(anyOf({below(cell, span.first), atMost(span.end, cell)}));
    parts.push_back(model_.takes(paths_.to(at), 0));
    return allOf(std::move(parts));
  }

  bool isImpossible(const Formula& formula) { return effort_ > 0 && model_.isPossible(formula, effort_) == Answer::No; }

  bool covers(const Spans& spans, const Span& span, const Op& at, const Formula& given = allOf({})) {
    const auto holdsIt = [&](const Span& own) {
      return isAtMost(own.first, span.first) && isAtMost(span.end, own.end);
    };
    if (std::ranges::any_of(spans, holdsIt)) return true;
    const Linear cell = model_.anyInt();
    return isImpossible(allOf({between(span.first, cell, span.end - 1), isUnwritten(cell, spans, at), given}));
  }

  bool isSafeRead(const Op& load, const Spans& spans) {
    const Linear cell = model_.of(load.operands[0], 0);
    const auto isWhole = [&](const Span& span) {
      return isAtMost(span.first, 0) && isAtMost(memory_.length, span.end);
    };
    if (std::ranges::any_of(spans, isWhole) || covers(spans, {cell, cell + 1}, load)) return true;
    return unwritten_ == Unwritten::AllowIfConstant && std::ranges::all_of(stores_, [&](const Op* store) {
             return isImpossible(allOf({equal(cell, model_.of(store->operands[0], 1)), isUnwritten(cell, spans, load),
                                        model_.takes(paths_.to(*store), 1)}));
           });
  }

  // The access has not faulted, which shows that taking one from a top did not wrap.
  Formula isInArray(const Op* access) {
    return access != nullptr ? between(0, model_.of(access->operands[0], 0), memory_.length - 1) : allOf({});
  }

  void checkTops(const Op& op, const Spans& spans) {
    const std::vector<Value*>* destinations = destinationsOf(op);
    for (size_t i = 0; isChecking_ && destinations != nullptr && i < op.operands.size(); i++) {
      if (tops_.contains((*destinations)[i]) && !covers(spans, spanUnder(op.operands[i]), op, isInArray(lastLoad_)))
        tops_.erase((*destinations)[i]);
    }
  }

  void addTops(const std::vector<Value*>& values, Spans& spans) {
    for (const Value* value : values) {
      if (isChecking_ && tops_.contains(value)) add(spans, spanUnder(value));
    }
  }

  void visit(const ir::Region& region, Spans spans) {
    const Op* const loadBefore = lastLoad_;
    for (Op* op : region.ops) {
      checkTops(*op, spans);
      if (op->memory == &memory_ && op->code == Load) lastLoad_ = op;
      if (op->code == Break || op->code == Continue) {
        (op->code == Break ? breaks_ : continues_)[op->target].push_back({op, spans});
      } else if (!op->regions.empty()) {
        visitControl(*op, spans);
      } else if (op->memory == &memory_ && op->code == Store) {
        const Linear cell = model_.unwrapped(op->operands[0], 0);
        add(spans, {cell, cell + 1});
      } else if (op->memory == &memory_ && isChecking_ && readsAreCovered_) {
        readsAreCovered_ = isSafeRead(*op, spans);
      }
    }
    lastLoad_ = loadBefore;
  }

  void visitControl(Op& op, Spans& spans) {
    const bool stores = ir::contains(op, [&](const Op& part) { return part.memory == &memory_ && part.code == Store; });
    const bool isCounted = stores && op.code == Loop && model_.iterationCount(op, 0);
    Spans inside = spans;
    if (isCounted) addIterations(op, model_.iterationOf(op, 0), inside);
    addTops(op.body().arguments, inside);
    breaks_[&op].clear();
    for (const ir::Region& region : op.regions) visit(region, inside);
    if (stores) {
      const ValueSet own = definedIn({{&op}});
      for (const Span& span : commonTo(breaks_[&op])) {
        if (isOutside(span.first, own) && isOutside(span.end, own)) add(spans, span);
      }
    }
    if (isCounted && !paths_.into(op).mayEndEarly) addIterations(op, *model_.iterationCount(op, 0), spans);
    addTops(op.results, spans);
  }

  Spans commonTo(const std::vector<Arrival>& arrivals) {
    Spans common;
    for (const Arrival& arrival : arrivals) {
      for (const Span& span : arrival.spans) {
        const auto has = [&](const Arrival& other) { return covers(other.spans, span, *other.jump); };
        if (std::ranges::count(common, span) == 0 && std::ranges::all_of(arrivals, has)) common.push_back(span);
      }
    }
    return common;
  }

  bool isOutside(const Linear& value, const ValueSet& inside) const {
    return std::ranges::none_of(value.terms,
                                [&](const auto& term) { return inside.contains(model_.originOf(term.first)); });
  }

  // What every iteration writes, by itself.
  const Spans& writesOfIteration(const Op& loop) {
    if (const auto found = iterationWrites_.find(&loop); found != iterationWrites_.end()) return found->second;
    const bool wasChecking = std::exchange(isChecking_, false);
    auto outerBreaks = std::exchange(breaks_, {});
    auto outerContinues = std::exchange(continues_, {});
    visit(loop.body(), {});
    const Spans& common = iterationWrites_[&loop] = commonTo(continues_[&loop]);
    breaks_ = std::move(outerBreaks);
    continues_ = std::move(outerContinues);
    isChecking_ = wasChecking;
    return common;
  }

  // Adds what the first `count` iterations write.
  void addIterations(Op& loop, const Linear& count, Spans& spans) {
    const Linear number = model_.iterationOf(loop, 0);
    const ValueSet own = definedIn({{&loop}});
    const auto isAlways = [&](const Linear& less, const Linear& greater) {
      return isAtMost(less, greater) || isImpossible(allOf({below(greater, less), model_.takes(paths_.to(loop), 0)}));
    };
    for (const Span& each : writesOfIteration(loop)) {
      const auto term = each.first.terms.find(number.terms.begin()->first);
      const Wide stride = term != each.first.terms.end() ? term->second : 0;
      const Span start{each.first - (number * stride), each.end - (number * stride)};
      if (!isOutside(start.first, own) || !isOutside(start.end, own)) continue;
      if (stride == 0) {
        if (isAlways(1, count)) add(spans, start);
      } else if (isAlways(std::max(stride, -stride), start.end - start.first)) {
        add(spans, stride > 0 ? Span{start.first, start.first + (count * stride)}
                              : Span{start.end + (count * stride), start.end});
      }
    }
  }

  const Op& loop_;
  const ir::Memory& memory_;
  Paths& paths_;
  Unwritten unwritten_;
  Uniformity uniformity_;
  IntegerModel model_;
  int64_t effort_ = kEffort;
  std::vector<const Op*> stores_;
  ValueSet searched_;
  ValueSet tops_;                 // hoped to have all cells below them written
  int cellsFromTop_ = 0;          // 1 if the cell at a top is written too
  const Op* lastLoad_ = nullptr;  // of those on every way to the op that is visited
  bool isChecking_ = true;
  bool readsAreCovered_ = true;
  std::unordered_map<const Op*, std::vector<Arrival>> breaks_;
  std::unordered_map<const Op*, std::vector<Arrival>> continues_;
  std::unordered_map<const Op*, Spans> iterationWrites_;
};

}  // namespace

bool readsOnlyOwnWrites(const Op& loop, const ir::Memory& memory, Paths& paths, Unwritten unwritten) {
  return WrittenCells(loop, memory, paths, unwritten).coverAllReads();
}

}  // namespace tornado::passes
