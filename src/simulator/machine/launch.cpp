#include "simulator/machine/launch.h"

#include <algorithm>
#include <cfenv>

#include "simulator/machine/warp.h"

namespace tornado::sim {
namespace {

// The caller's rounding and flush-to-zero settings must neither reach a kernel nor be changed by one.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;

 private:
  std::fenv_t saved_{};
};

// Each warp runs as far as it can before the next one starts, which is the order that best exposes a missing barrier.
// A finished warp is used again, so a kernel without barriers keeps a single register file in the cache.
class BlockRunner {
 public:
  explicit BlockRunner(BlockState& state) : state_(state) {}

  void run(Dim3 index) {
    state_.index = index;
    poison(state_.shared.data(), state_.shared.size());
    const uint64_t warps = (state_.launch.block.volume() + kWarpSize - 1) / kWarpSize;
    for (uint32_t id = 0; id < warps; ++id) {
      if (unfinished_ == warps_.size()) warps_.push_back(std::make_unique<Warp>(state_));
      Warp& warp = *warps_[unfinished_];
      warp.start(id);
      warp.run();
      if (!warp.finished()) ++unfinished_;
    }
    while (unfinished_ != 0) resume();
  }

 private:
  void resume() {
    const std::span waiting(warps_.data(), unfinished_);
    if (std::ranges::none_of(waiting, &Warp::canRun)) {
      Barrier barrier;
      for (auto& warp : waiting) warp->arriveAt(barrier);
      for (auto& warp : waiting) warp->pass(barrier);
    }
    unfinished_ = 0;
    for (auto& warp : waiting) {
      warp->run();
      if (!warp->finished()) std::swap(warp, warps_[unfinished_++]);
    }
  }

  BlockState& state_;
  std::vector<std::unique_ptr<Warp>> warps_;  // the unfinished ones first
  size_t unfinished_ = 0;
};

}  // namespace

void execute(Launch& launch, const Memory& memory, Counters& counters) {
  const DefaultFloatEnvironment environment;
  BlockState state{.launch = launch, .memory = memory, .counters = counters};
  state.sharedLayout = launch.kernel->sharedLayout;
  const uint32_t dynamicOffset = (launch.kernel->sharedBytes + 15) / 16 * 16;
  state.sharedLayout[kDynamicShared] = {dynamicOffset, launch.dynamicSharedBytes};
  state.shared.resize(dynamicOffset + launch.dynamicSharedBytes);

  BlockRunner runner(state);
  for (uint32_t z = 0; z < launch.grid.z; ++z) {
    for (uint32_t y = 0; y < launch.grid.y; ++y) {
      for (uint32_t x = 0; x < launch.grid.x; ++x) runner.run({x, y, z});
    }
  }
}

}  // namespace tornado::sim
