// Random kernels of groups, free of races, run as phases and again with each vector of threads on a stack of its own.
// --gtest_repeat with --gtest_shuffle tries other kernels each time.
#include <array>
#include <random>
#include <utility>

#include "backends/cpu/harness.h"
#include "backends/cpu/program.h"
#include "ir/builder.h"

namespace tornado::cpu::testing {
namespace {

using namespace ir;
using enum Opcode;

constexpr int kWidth = 64;
constexpr int kGroups = 3;
constexpr int kScratchLength = 4;
constexpr int kDeepest = 2;

class Generator {
 public:
  // With `waits`, the kernel is not for one size of group, and so cannot shuffle without waiting.
  Generator(Module& module, unsigned seed, bool waits)
      : random_(seed), out_(module, module.kernels.emplace_back().body) {
    Function& kernel = module.kernels.back();
    kernel.name = "random";
    kernel.mapping = Mapping::UserGrid;
    kernel.groupSize = kernel.groupWidth = waits ? 0 : kWidth;
    kernel.buffers = {output_};
    faults_ = oneIn(3);
    thread_ = out_.threadIndex(LocalId, 0);
    own_ = out_.globalId(0);
    common_ = {out_.i32(5), out_.threadIndex(GroupId, 0)};
    values_ = {thread_, own_};
    if (waits) out_.store(output_, own_, shuffle(Shuffle, out_.i32(0), out_.i32(0)));
    for (Memory* array : scratch_) out_.access(Clear, array, {});
    publish(own_);
    for (int i = 0; i < 10; ++i) statement(0);
    for (const auto& pool : {values_, common_}) {
      for (Value* value : pool) observe(value);
    }
    out_.append(Return);
  }

 private:
  int below(size_t bound) { return static_cast<int>(random_() % bound); }
  bool oneIn(int odds) { return below(odds) == 0; }
  Value* pickCommon() { return common_[oneIn(2) ? below(common_.size()) : common_.size() - 1]; }
  Value* pickOwn() { return values_[oneIn(2) ? below(values_.size()) : values_.size() - 1]; }
  Value* pick() { return oneIn(3) ? pickCommon() : pickOwn(); }
  Value* small(Value* value, int count) { return out_.apply(And, {value, out_.i32(count - 1)}); }
  Value* shuffle(Opcode code, Value* value, Value* lane) {
    return out_.module.addResult(*out_.append(code, {value, lane}), kI32);
  }

  Value* mix(Value* a, Value* b) {
    constexpr std::array kCodes{Add, Sub, Mul, Xor};
    return out_.apply(kCodes[below(kCodes.size())], {a, b});
  }

  void observe(Value* value) {
    out_.store(output_, own_, out_.add(out_.mul(out_.load(output_, own_), out_.i32(31)), value));
  }

  void publish(Value* value) {
    out_.append(Barrier);
    out_.store(tile_, thread_, value);
    out_.append(Barrier);
  }

  // What the body computes is forgotten after it.
  void fill(Op* op, int index, const auto& body) {
    Region* outer = std::exchange(out_.region, &op->regions[index]);
    const auto visible = std::pair(values_, common_);
    body();
    std::tie(values_, common_) = visible;
    out_.region = outer;
  }

  // For only some threads.
  void guarded(Value* condition, const auto& body) {
    Op* guard = out_.guard(condition);
    fill(guard, 0, [&] {
      body();
      out_.breakTo(guard);
    });
  }

  Value* guardOfThreads() {
    Value* bound = oneIn(2) ? out_.i32(below(kWidth)) : out_.sub(small(pickCommon(), kWidth), out_.i32(3));
    return out_.apply(static_cast<Opcode>(static_cast<int>(Eq) + below(6)),
                      {oneIn(4) ? small(pick(), kWidth) : thread_, bound});
  }

  void statement(int depth) {
    switch (below(depth < kDeepest ? 15 : 12)) {
      case 0: return observe(pick());
      case 1: return values_.push_back(mix(pickOwn(), pick()));
      case 2: return common_.push_back(mix(pickCommon(), pickCommon()));
      case 3: return values_.push_back(out_.load(tile_, small(pick(), kWidth)));
      case 4: return common_.push_back(out_.load(tile_, small(pickCommon(), kWidth)));
      case 5: return publish(pick());
      case 6: return out_.store(scratch_[0], small(pickCommon(), kScratchLength), pickCommon());
      case 7: return common_.push_back(out_.load(scratch_[0], small(pickCommon(), kScratchLength)));
      case 8: return useOwnArray();
      case 9: return writeUnderGuards();
      case 10:
      case 11: return faults_ && oneIn(2) ? check() : values_.push_back(shuffleAny());
      case 12: return branch(depth);
      default: return loop(depth);
    }
  }

  void useOwnArray() {
    Value* index = small(pick(), kScratchLength);
    guarded(oneIn(2) ? out_.boolean(true) : guardOfThreads(), [&] { out_.store(scratch_[1], index, pick()); });
    values_.push_back(out_.load(scratch_[below(2)], small(pick(), kScratchLength)));
  }

  void writeUnderGuards() {
    out_.append(Barrier);
    for (int i = below(2); i < 2; ++i)
      guarded(guardOfThreads(), [&] { out_.store(tile_, thread_, mix(out_.load(tile_, thread_), pick())); });
    out_.append(Barrier);
  }

  void check() {
    Value* value = pick();
    Value* rare = out_.i32(below(kWidth));
    out_.check(out_.apply(Ne, {small(value, 4 * kWidth), rare}), {}, value, oneIn(2) ? own_ : pickCommon());
  }

  Value* shuffleAny() {
    constexpr std::array kCodes{Shuffle, ShuffleDown, ShuffleXor};
    Value* value = pick();
    Value* lane = oneIn(2) ? out_.i32(below(32)) : pick();
    return shuffle(kCodes[below(kCodes.size())], value, lane);
  }

  void branch(int depth) {
    Op* op = out_.append(If, {out_.apply(Ne, {small(pickCommon(), 2), out_.i32(0)})});
    for (const int arm : {0, 1}) {
      fill(op, arm, [&] {
        for (int i = below(4); i > 0; --i) statement(depth + 1);
        out_.breakTo(op, {pickCommon(), pick()});
      });
    }
    common_.push_back(out_.module.addResult(*op, kI32));
    values_.push_back(out_.module.addResult(*op, kI32));
  }

  // It counts down, or halves its counter as a tree does.
  void loop(int depth) {
    Op* op = out_.append(Loop, {oneIn(2) ? out_.i32(2) : small(pickCommon(), 4), pick()});
    fill(op, 0, [&] {
      Value* counter = common_.emplace_back(out_.module.addArgument(*op, kI32));
      values_.push_back(out_.module.addArgument(*op, kI32));
      out_.inside(out_.guard(out_.apply(Le, {counter, out_.i32(0)}))).breakTo(op, {pick()});
      for (int i = below(4); i >= 0; --i) statement(depth + 1);
      out_.continueTo(op, {out_.apply(oneIn(2) ? Sub : Shr, {counter, out_.i32(1)}), pick()});
    });
    values_.push_back(out_.module.addResult(*op, kI32));
  }

  std::mt19937 random_;
  Builder out_;
  Memory* output_ = &out_.module.memories[0];
  Memory* tile_ = out_.module.newMemory("tile", kI32, Space::Shared, kWidth);
  // All threads write the same to the first.
  std::array<Memory*, 2> scratch_{out_.module.newMemory("same", kI32, Space::Private, kScratchLength),
                                  out_.module.newMemory("own", kI32, Space::Private, kScratchLength)};
  bool faults_ = false;
  Value* thread_ = nullptr;
  Value* own_ = nullptr;  // this thread's place in the output
  std::vector<Value*> values_;
  std::vector<Value*> common_;  // to all threads of a group
};

TEST(RandomGroups, PhasesMatchThreadsThatWait) {
  constexpr size_t kKernels = 12;
  const unsigned seed = GTEST_FLAG_GET(shuffle) ? ::testing::UnitTest::GetInstance()->random_seed() : 0;
  Module module = parseKernels("memory @out argument i32");
  for (size_t i = 0; i < 2 * kKernels; ++i) const Generator generator(module, (seed * kKernels) + (i / 2), i % 2 == 1);
  const Compiled compiled(std::move(module));
  const auto waits = [&](size_t kernel) {
    return static_cast<const Program&>(compiled.program()).kernel(kernel).synchronizes;
  };
  const auto run = [&](size_t kernel) {
    std::vector<int> output(size_t{kGroups} * kWidth);
    const auto fault = compiled.run({{kGroups * kWidth, 1, 1}, runtime::Extent{kWidth, 1, 1}, {output}, {}, kernel});
    return fault ? std::vector{fault->first, fault->second} : output;
  };
  size_t inPhases = 0;
  for (size_t i = 0; i < 2 * kKernels; i += 2) {
    ASSERT_TRUE(waits(i + 1));
    inPhases += waits(i) ? 0 : 1;
    EXPECT_EQ(run(i), run(i + 1)) << i / 2;
  }
  EXPECT_GT(inPhases, kKernels / 2);
}

}  // namespace
}  // namespace tornado::cpu::testing
