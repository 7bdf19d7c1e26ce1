#include "passes/schedule/steps/buffer.h"

#include <algorithm>
#include <map>

#include "passes/analysis/read_windows.h"
#include "passes/analysis/variance.h"
#include "passes/rewriting/clone.h"
#include "passes/rewriting/emit.h"
#include "passes/schedule/steps/loop_parts.h"

namespace tornado::passes::steps {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

enum class Whose : uint8_t { Common, Own };

class Bufferer {
 public:
  Bufferer(LoopNest& nest, Op& loop, std::string name, const Op& row, Whose whose)
      : nest_(nest),
        loop_(loop),
        name_(std::move(name)),
        whose_(whose),
        most_(requireShort(loop)),
        byRow_(row.body().ops, {ir::counterOf(row)}),
        writtenInLoop_(writtenIn(loop.body())),
        written_(writtenIn(nest.body())),
        // A copy that all rows share cannot stop where one of them does.
        speculates_(whose == Whose::Common && byRow_.of(ir::endOf(loop)) != 0),
        b_(nest.module, before_, loop.location) {}

  void run(bool isPadded) {
    std::vector<Op*> loads;
    ir::walk(loop_.body(), [&](Op& op) {
      if (isWanted(op)) loads.push_back(&op);
    });
    for (const Window& window : windowsOf(nest_.version, loop_, most_, loads)) {
      // Another thread may be writing in the gaps, or nothing may have written them.
      if (!window.hasGaps || isHarmless(*window.memory)) copyWindow(window, isPadded);
    }
    if (whose_ == Whose::Common) copyElements();
    require(!before_.ops.empty() && !loopsIn(before_).empty(), "it has no such loads that could be made ahead");
    before_.ops.push_back(&loop_);
    nest_.replace(loop_, before_.ops);
  }

 private:
  // To read elements of it that the program does not.
  bool isHarmless(const ir::Memory& memory) const { return !written_.contains(&memory) && !nest_.target.isSanitized; }

  bool isWanted(const Op& op) const {
    return op.code == Load && op.results.size() == 1 && op.memory->isGlobal() && !writtenInLoop_.contains(op.memory) &&
           (byRow_.of(op.result()) == 0) == (whose_ == Whose::Common) && (!speculates_ || isHarmless(*op.memory));
  }

  Value* appendLoad(Builder& b, ir::Memory* memory, Value* index) const {
    Value* isInside = b.boolean(true);
    if (speculates_) isInside = b.apply(ULt, {index, nest_.version.inKernel(nest_.version.lengthOf(memory), "length")});
    return appendOrZeros(b, isInside, [&](Builder& guarded) { return std::vector{guarded.load(memory, index)}; })[0];
  }

  void redirectLoad(Op& load, ir::Memory* array, const std::function<Value*(Builder&)>& index) const {
    ir::Region made;
    Builder b(nest_.module, made, load.location);
    load.operands[0] = index(b);
    load.memory = array;
    made.ops.push_back(&load);
    nest_.replace(load, made.ops);
  }

  void copyWindow(const Window& window, bool isPadded) {
    const int part = window.stride;
    const int word = std::max(1, ir::kI32.bytes() / window.memory->element.bytes());
    const int gap = isPadded && part >= window.reach && part % (2 * word) == 0 ? word : 0;
    const int size = (part * (most_ - 1)) + window.reach;
    ir::Memory* array = b_.module.newMemory("window", window.memory->element, ir::Space::Private, size + (gap * most_));
    Value* end = ir::endOf(loop_);
    Value* count = b_.i32(size);
    if (!speculates_) {
      count = plus(b_, times(b_, b_.apply(Max, {end, b_.i32(0)}), part), window.reach - part);
      if (window.reach > part) count = b_.select(b_.apply(Gt, {end, b_.i32(0)}), count, b_.i32(0));
      count = b_.apply(Min, {count, b_.i32(size)});
    }
    Value* first = startOf(b_, loop_, window);
    ForLoop copy(b_, name_, b_.i32(0), count, {}, kParallel);
    Builder& each = copy.body;
    Value* place = copy.counter;
    if (gap > 0) place = plus(each, place, times(each, each.apply(Div, {place, each.i32(part)}), gap));
    Value* index = speculates_ ? each.add(first, copy.counter) : plus(each, first, copy.counter);
    each.store(array, place, appendLoad(each, window.memory, index));
    copy.end();
    for (const Window::Read& read : window.reads) {
      redirectLoad(*read.load, array, [&](Builder& b) {
        Value* within = times(b, ir::counterOf(loop_), part + gap);
        for (const auto& [counter, stride] : read.strides) within = plus(b, within, times(b, counter, stride));
        return plus(b, within, read.offset);
      });
    }
  }

  // The values of one type are interleaved, so that one access reads several.
  void copyElements() {
    const ValueSet indices = indicesIn(loop_);
    std::vector<Op*> loads;
    std::map<ir::Scalar, int> counts;
    for (Op* op : workOf(loop_)) {
      if (!isWanted(*op) || !indices.contains(op->operands[0])) continue;
      loads.push_back(op);
      counts[op->result()->type.scalar]++;
    }
    if (loads.empty()) return;
    ForLoop copy(b_, name_, b_.i32(0), speculates_ ? b_.i32(most_) : ir::endOf(loop_), {}, kParallel);
    ValueMap at{{ir::counterOf(loop_), copy.counter}};
    std::vector<Value*> values;
    for (const Op* load : loads) {
      Value* index = (speculates_ ? recompute : reload)(copy.body, load->operands[0], indices, at);
      require(index != nullptr, "an index cannot be computed ahead");
      values.push_back(appendLoad(copy.body, load->memory, index));
    }
    std::map<ir::Scalar, std::pair<ir::Memory*, int>> arrays;  // each with how many of the loads it has so far
    for (size_t i = 0; i < loads.size(); i++) {
      const ir::Type type = values[i]->type;
      const int all = counts[type.scalar];
      auto& [array, placed] = arrays[type.scalar];
      if (array == nullptr) array = b_.module.newMemory("common", type, ir::Space::Private, all * most_);
      const int number = placed++;
      copy.body.store(array, plus(copy.body, times(copy.body, copy.counter, all), number), values[i]);
      redirectLoad(*loads[i], array, [&](Builder& b) { return plus(b, times(b, ir::counterOf(loop_), all), number); });
    }
    copy.end();
  }

  LoopNest& nest_;
  Op& loop_;
  std::string name_;
  Whose whose_;
  int most_;
  const Variance byRow_;
  const MemorySet writtenInLoop_;
  const MemorySet written_;
  const bool speculates_;
  ir::Region before_;
  Builder b_;
};

}  // namespace

void buffer(LoopNest& nest, const Arguments& arguments) {
  Op& loop = arguments.loop(0);
  const Op& row = arguments.loop(2);
  const bool isPadded = arguments.size() > 4 && arguments.keyword<int>(4, {"padded"}) == 0;
  requireSequential(nest, loop);
  require(std::ranges::count(nest.around(loop), &row) == 1, "the second loop is not around the first");
  Bufferer(nest, loop, arguments.newName(1), row, arguments.keyword<Whose>(3, {"common", "own"})).run(isPadded);
}

}  // namespace tornado::passes::steps
