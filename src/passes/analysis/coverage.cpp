#include "passes/analysis/coverage.h"

#include <algorithm>
#include <optional>
#include <set>

#include "ir/evaluate.h"
#include "ir/loops.h"
#include "passes/analysis/known_values.h"
#include "passes/analysis/subscripts.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

// The result is evaluated as a tree, at each execution.
constexpr int kDeepestCount = 4;

class Coverage {
 public:
  Coverage(const ir::Module& module, const Op& launch, ir::Module& expressions) : host_(expressions, unplaced_) {
    const ir::Function& kernel = module.kernels[launch.get<attr::Launch>().kernel];
    for (size_t i = 0; i < kernel.parameters.size(); i++) arguments_[kernel.parameters[i]] = launch.operands[i + 3];
    if (kernel.mapping == ir::Mapping::Loops) visit(kernel.body, nullptr, true);
  }

  std::unordered_map<const ir::Memory*, Value*> filled;

 private:
  // A loop whose counter takes every value from 0 up to the count.
  struct Level {
    const Op* loop;
    const Value* counter;
    Value* count;
  };
  // Stores whose indices differ only by constants.
  struct Stores {
    const ir::Memory* memory;
    const Op* loop;
    Polynomial index;
    std::set<int32_t> offsets;
  };

  Value* onHost(Value* value, int depth = 0) {
    value = lookUp(arguments_, value);
    if (value->op == nullptr) return value->type == ir::kI32 ? value : nullptr;
    if (value->kind != Value::Kind::Result || !ir::canEvaluate(value->op->code) || value->type != ir::kI32 ||
        depth == kDeepestCount) {
      return nullptr;
    }
    std::vector<Value*> operands = value->op->operands;
    for (Value*& operand : operands) {
      operand = onHost(operand, depth + 1);
      if (operand == nullptr) return nullptr;
    }
    return host_.apply(value->op->code, value->type, std::move(operands));
  }

  Value* onHost(const Polynomial& polynomial) {
    Value* sum = host_.i32(0);
    for (const auto& [variables, coefficient] : polynomial.terms()) {
      Value* term = host_.i32(static_cast<int32_t>(coefficient));
      for (const Polynomial::Variable variable : variables) {
        Value* factor = onHost(subscripts_.valueOf(variable));
        if (factor == nullptr) return nullptr;
        term = host_.mul(term, factor);
      }
      sum = host_.add(sum, term);
    }
    return sum;
  }

  // The counters must be the digits of the index: each stride is the product of the counts below it.
  Value* extentOf(Polynomial index, int32_t run) {
    std::vector<std::pair<Polynomial, Value*>> digits;
    for (const Level& level : levels_) {
      auto [rest, stride] = index.splitAt(level.counter->id);
      index = rest;
      digits.emplace_back(stride, level.count);
    }
    if (!index.isZero()) return nullptr;
    std::ranges::stable_sort(digits, {},
                             [](const auto& digit) { return std::pair(digit.first.size(), digit.first.offset()); });
    Value* holds = host_.boolean(true);
    Value* extent = host_.i32(run);
    for (const auto& [polynomial, count] : digits) {
      Value* stride = onHost(polynomial);
      if (stride == nullptr) return nullptr;
      holds = host_.apply(And, {holds, host_.apply(Eq, {stride, extent})});
      if (extent->is(1)) {
        extent = count;
        continue;
      }
      const auto size = [&](Value* value) { return host_.convert(host_.apply(Max, {value, host_.i32(0)}), ir::kI64); };
      extent = host_.convert(host_.apply(Min, {host_.mul(size(extent), size(count)), host_.i64(INT32_MAX)}), ir::kI32);
    }
    return holds->is(0) ? nullptr : host_.select(holds, extent, host_.i32(0));
  }

  void noteStore(const Op& store) {
    if (readEarly_.contains(store.memory) || filled.contains(store.memory) || levels_.empty()) return;
    const Polynomial& index = subscripts_.of(store.operands[0]);
    const Stores key{store.memory, levels_.back().loop, index.withoutOffset(), {}};
    auto same = std::ranges::find_if(stores_, [&](const Stores& other) {
      return other.memory == key.memory && other.loop == key.loop && other.index == key.index;
    });
    if (same == stores_.end()) same = stores_.insert(same, key);
    same->offsets.insert(index.offset());
    const auto run = static_cast<int32_t>(same->offsets.size());
    Value* extent =
        *same->offsets.begin() == 0 && *same->offsets.rbegin() == run - 1 ? extentOf(key.index, run) : nullptr;
    if (extent == nullptr) return;
    filled[store.memory] = extent;
    const auto inOrder = std::ranges::find(levels_, Loop, [](const Level& level) { return level.loop->code; });
    if (inOrder != levels_.end()) filling_[store.memory] = {inOrder->loop, store.operands[0]};
  }

  // An iteration of a parallel loop reads nothing that another writes, so once it has stored its share, what it reads
  // is new. Until then only the element that it has just stored is.
  void noteRead(const Op& read) {
    const auto partly = filling_.find(read.memory);
    if (partly != filling_.end() ? read.operands[0] != partly->second.second : !filled.contains(read.memory)) {
      readEarly_.insert(read.memory);
      filled.erase(read.memory);
    }
  }

  void visitLoop(const Op& op, bool isCertain) {
    const Op* exitTest = nullptr;
    Level level{&op, nullptr, nullptr};
    if (op.code == Parallel) {
      level = {&op, op.body().arguments[0], onHost(op.operands[0])};
    } else if (const ir::LoopInfo info(op); const auto counted = ir::matchCountedLoop(op, info)) {
      const bool countsUp = counted->variable->type == ir::kI32 && counted->start->is(0) && counted->comparison == Lt &&
                            counted->increment->code == Add &&
                            ir::LoopInfo::step(*counted->increment, counted->variable)->is(1);
      if (countsUp && info.exits().size() == 1) level = {&op, counted->variable, onHost(counted->bound)};
      exitTest = counted->exitTest;
    }
    levels_.push_back(level);
    visit(op.body(), exitTest, isCertain && level.count != nullptr);
    levels_.pop_back();
    std::erase_if(filling_, [&](const auto& entry) { return entry.second.first == &op; });
  }

  void visit(const ir::Region& region, const Op* exitTest, bool isCertain) {
    for (Op* op : region.ops) {
      if (op->memory != nullptr && !op->results.empty()) noteRead(*op);
      if (op->code == Store && isCertain && op->memory->isGlobal()) noteStore(*op);
      if (op->code == Loop || op->code == Parallel) {
        visitLoop(*op, isCertain);
      } else {
        for (const ir::Region& nested : op->regions) visit(nested, nullptr, false);
      }
      isCertain = isCertain && (op == exitTest || op->regions.empty() || escapesFrom(*op).empty());
    }
  }

  ir::Region unplaced_;
  ir::Builder host_;
  ValueMap arguments_;
  Subscripts subscripts_;
  std::vector<Level> levels_;
  std::vector<Stores> stores_;
  MemorySet readEarly_;
  // While the sequential loop that fills a memory lasts: that loop, and the index of its store.
  std::unordered_map<const ir::Memory*, std::pair<const Op*, const Value*>> filling_;
};

}  // namespace

std::unordered_map<const ir::Memory*, Value*> filledBy(const ir::Module& module, const Op& launch,
                                                       ir::Module& expressions) {
  return Coverage(module, launch, expressions).filled;
}

ir::Bits valueOn(const Value& value, const ir::Function& entry, std::span<const ir::Bits> parameters) {
  return smallValueOn(value, entry, parameters).value_or(0);
}

}  // namespace tornado::passes
