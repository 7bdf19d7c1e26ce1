// Random control flow over uniform, linear and varying values, against an interpreter.
// --gtest_repeat with --gtest_shuffle tries other kernels each time.
#include <algorithm>
#include <random>

#include "backends/cpu/harness.h"
#include "backends/cpu/interpreter.h"
#include "ir/builder.h"

namespace tornado::cpu::testing {
namespace {

using namespace ir;

TORNADO_TEST_ON_EACH_TARGET(RandomKernels);

constexpr int kDeepest = 3;
constexpr int kRows = 3;
constexpr int kColumns = 45;
constexpr int kInputLength = 128;
constexpr int kScratchLength = 4;

class Generator {
 public:
  Generator(Module& module, unsigned seed) : random_(seed), out_(module, module.kernels.emplace_back().body) {
    Function& kernel = module.kernels.back();
    kernel.name = "random";
    kernel.dimensions = 2;
    kernel.buffers = {input_, output_};
    faults_ = oneIn(3);
    wide_ = oneIn(4);
    parallel(1, kRows, [&](Value* row) {
      parallel(0, kColumns, [&](Value* column) {
        own_ = out_.add(out_.mul(row, out_.i32(kColumns)), column);
        values_ = {out_.i32(1), row, column, own_};
        out_.access(Opcode::Clear, scratch_, {});
        for (int i = 0; i < 6; ++i) statement(0);
        for (Value* value : values_) observe(value);
      });
    });
    out_.append(Opcode::Return);
  }

 private:
  int below(size_t bound) { return static_cast<int>(random_() % bound); }
  bool oneIn(int odds) { return below(odds) == 0; }
  Value* pick() { return oneIn(2) ? values_[below(values_.size())] : values_[values_.size() - 1 - below(3)]; }
  Value* small(Value* value, int mask) { return out_.apply(Opcode::And, {value, out_.i32(mask)}); }
  Value* condition() {
    if (oneIn(3))
      return out_.apply(static_cast<Opcode>(static_cast<int>(Opcode::Eq) + below(7)),
                        {pick(), out_.i32(below(kColumns))});
    return out_.apply(oneIn(2) ? Opcode::Lt : Opcode::Ne,
                      {small(pick(), 3), oneIn(2) ? small(pick(), 3) : out_.i32(below(4))});
  }

  template <typename Fill>
  void fill(Op* op, int index, const Fill& body) {
    Region* outer = std::exchange(out_.region, &op->regions[index]);
    const size_t visible = values_.size();
    targets_.push_back(op);
    body();
    targets_.pop_back();
    values_.resize(visible);
    out_.region = outer;
  }

  template <typename Body>
  void parallel(int dimension, int count, const Body& body) {
    Op* op = out_.append(Opcode::Parallel, {out_.i32(count)});
    op->get<attr::Parallel>().axis = dimension;
    fill(op, 0, [&] {
      body(out_.module.addArgument(*op, kI32));
      out_.continueTo(op);
    });
  }

  void observe(Value* value) {
    out_.store(output_, own_, out_.add(out_.mul(out_.load(output_, own_), out_.i32(31)), value));
  }

  void statement(int depth) {
    switch (below(depth < kDeepest ? 12 : 7)) {
      case 0: return observe(pick());
      case 1: return oneIn(3) ? loadNeighbours() : oneIn(3) ? loadRecord() : values_.push_back(loadInput());
      case 2: return out_.store(scratch_, small(pick(), kScratchLength - 1), pick());
      case 3: return values_.push_back(out_.load(scratch_, small(pick(), kScratchLength - 1)));
      case 4:
      case 5:
      case 6: return values_.push_back(compute());
      case 7: return nest(out_.append(Opcode::Block), depth);
      case 8:
      case 9: return nest(out_.append(Opcode::If, {condition()}), depth);
      default: return nest(out_.append(Opcode::Loop, {oneIn(2) ? out_.i32(0) : small(pick(), 1), pick()}), depth);
    }
  }

  Value* compute() {
    if (oneIn(6)) return out_.select(condition(), pick(), pick());
    if (wide_ && oneIn(3)) return out_.convert(out_.mul(out_.convert(pick(), kF64), out_.convert(pick(), kF64)), kI32);
    constexpr std::array kCodes{Opcode::Add, Opcode::Add, Opcode::Sub, Opcode::Mul,
                                Opcode::Xor, Opcode::Shl, Opcode::Min};
    return out_.apply(kCodes[below(kCodes.size())],
                      {pick(), oneIn(2) ? pick() : out_.i32(oneIn(8) ? INT32_MAX - 20 : below(5))});
  }

  void loadNeighbours() {
    Value* index = small(pick(), faults_ ? kInputLength - 1 : kInputLength / 2 - 1);
    values_.push_back(out_.load(input_, index));
    if (oneIn(2)) statement(kDeepest);
    Value* next = out_.add(index, out_.i32(1));
    out_.check(out_.apply(Opcode::ULt, {next, out_.i32(kInputLength)}), {}, next, own_);
    values_.push_back(out_.load(input_, next));
  }

  // Its place rises with the column within a block, and the same is done to each field.
  void loadRecord() {
    const int fields = 2 + below(3);
    Value* column = out_.add(values_[2], out_.i32(below(3) * 4));
    Value* start =
        out_.mul(oneIn(2) ? small(column, 15) : out_.apply(Opcode::Rem, {column, out_.i32(24)}), out_.i32(fields));
    Value* factor = oneIn(2) ? out_.i32(3) : pick();
    for (int field = oneIn(4) ? 1 : 0; field < fields; ++field) {
      Value* first = out_.load(input_, out_.add(start, out_.i32(field)));
      Value* second = out_.load(input_, out_.add(start, out_.i32(field + (2 * fields))));
      values_.push_back(out_.mul(out_.sub(first, second), factor));
    }
  }

  Value* loadInput() {
    Value* index = pick();
    Value* length = out_.i32(kInputLength);
    Value* inBounds = out_.apply(Opcode::ULt, {index, length});
    if (faults_) {
      out_.check(inBounds, {}, index, own_);
      return out_.load(input_, index);
    }
    Op* branch = out_.append(Opcode::If, {inBounds});
    fill(branch, 0, [&] { out_.breakTo(branch, {out_.load(input_, index)}); });
    fill(branch, 1, [&] { out_.breakTo(branch, {pick()}); });
    return out_.module.addResult(*branch, kI32);
  }

  void nest(Op* op, int depth) {
    for (size_t region = 0; region < op->regions.size(); ++region) {
      fill(op, static_cast<int>(region), [&] {
        if (op->code == Opcode::Loop) startIteration(op);
        for (int i = below(4); i > 0; --i) statement(depth + 1);
        jump(oneIn(3) ? targets_[1 + below(targets_.size() - 1)] : op);
      });
    }
    values_.push_back(out_.module.addResult(*op, kI32));
  }

  void startIteration(Op* loop) {
    Value* bound = oneIn(2) ? out_.i32(3) : small(pick(), 3);
    Value* counter = values_.emplace_back(out_.module.addArgument(*loop, kI32));
    values_.push_back(out_.module.addArgument(*loop, kI32));
    next_[loop] = out_.add(counter, out_.i32(1));
    out_.inside(out_.guard(out_.apply(Opcode::Ge, {counter, bound}))).breakTo(loop, {pick()});
  }

  void jump(Op* target) {
    if (target->code == Opcode::Parallel) return out_.continueTo(target);
    if (target->code == Opcode::Loop && !oneIn(4)) return out_.continueTo(target, {next_.at(target), pick()});
    out_.breakTo(target, {pick()});
  }

  std::mt19937 random_;
  Builder out_;
  Memory* input_ = &out_.module.memories[0];
  Memory* output_ = &out_.module.memories[1];
  Memory* scratch_ = &out_.module.memories[2];
  bool faults_ = false;
  bool wide_ = false;
  Value* own_ = nullptr;  // this iteration's place in the output
  std::vector<Value*> values_;
  std::vector<Op*> targets_;
  std::map<const Op*, Value*> next_;
};

TEST_P(RandomKernels, MatchTheInterpreter) {
  constexpr size_t kKernels = 30;
  const unsigned seed = GTEST_FLAG_GET(shuffle) ? ::testing::UnitTest::GetInstance()->random_seed() : 0;
  Module module =
      parseKernels("memory @in argument i32\nmemory @out argument i32\nmemory @scratch private i32 length 4");
  std::vector<int> input(kInputLength);
  std::ranges::generate(input, [random = std::mt19937(seed)]() mutable { return random() % kInputLength; });
  std::vector<std::vector<int>> outputs;
  std::vector<std::optional<runtime::Fault>> faults;
  for (size_t i = 0; i < kKernels; ++i) {
    const Generator generator(module, seed * kKernels + i);
    std::vector<std::vector<int>> memories{input, std::vector<int>(kRows * kColumns), {}};
    faults.push_back(interpret(module.kernels.back(), memories));
    outputs.push_back(memories[1]);
  }

  const Compiled compiled = compile(std::move(module));
  for (size_t i = 0; i < kKernels; ++i) {
    SCOPED_TRACE(i);
    std::vector<int> output(kRows * kColumns);
    const auto fault = compiled.run({.extent = {kColumns, kRows, 1}, .buffers = {input, output}, .kernel = i});
    ASSERT_EQ(fault.has_value(), faults[i].has_value());
    if (fault) {
      EXPECT_EQ(std::tie(fault->site, fault->first, fault->second),
                std::tie(faults[i]->site, faults[i]->first, faults[i]->second));
    } else {
      EXPECT_EQ(output, outputs[i]);
    }
  }
}

}  // namespace
}  // namespace tornado::cpu::testing
