#include "simulator/sanitizer/kernel_sanitizer.h"

#include <algorithm>
#include <utility>

namespace tornado::sim {
namespace {

TouchKind kindOf(uint32_t detail) {
  const bool strong = (detail & kStrong) != 0;
  if (accessOf(detail) == Access::kLoad) return strong ? TouchKind::kStrongRead : TouchKind::kRead;
  return strong ? TouchKind::kStrongWrite : TouchKind::kWrite;
}

bool isPoison(const std::byte* data, uint32_t bytes) {
  for (uint32_t at = 0; at < bytes; at += sizeof kPoison) {
    if (std::memcmp(data + at, &kPoison, sizeof kPoison) != 0) return false;
  }
  return true;
}

}  // namespace

KernelSanitizer::KernelSanitizer(Sanitizer& owner, const Launch& launch, const KernelNotes& notes, const Memory& memory)
    : owner_(owner),
      launch_(launch),
      notes_(notes),
      memory_(memory),
      names_(launch, notes, memory),
      threads_(launch.block.volume()),
      order_(threads_),
      sharedWritten_(launch.sharedBytes()),
      shared_{nullptr, sharedWritten_, History(launch.sharedBytes(), true)},
      ended_((threads_ + kWarpSize - 1) / kWarpSize),
      lastWrite_(threads_) {
  if (notes.faultParameter >= 0) faultRecord_ = launch.addressIn(notes.faultParameter);
}

void KernelSanitizer::startBlock(BlockState& block) {
  block_ = &block;
  blockNumber_ = (block.index.z * launch_.grid.y + block.index.y) * launch_.grid.x + block.index.x;
  order_.startBlock(blockNumber_);
  setupBarriersLeft_ = notes_.setupBarriers;
  sharedWritten_.setAll(false);
  std::ranges::fill(ended_, 0);
  std::ranges::fill(lastWrite_, 0);
}

Touch KernelSanitizer::touchBy(uint32_t thread, const Op& op) const {
  return {order_.now(), blockNumber_, thread, 0, op.position < Touch::kPositions ? op.position : 0};
}

KernelSanitizer::Tracked& KernelSanitizer::track(uint64_t address) {
  if (latest_ != nullptr && latest_->region->holds(address, 1)) return *latest_;
  const Region& region = *memory_.find(address);
  auto found = buffers_.find(region.base);
  if (found == buffers_.end()) {
    Tracked tracked{&region, BufferState::of(region).written, History(region.bytes, false)};
    found = buffers_.emplace(region.base, std::move(tracked)).first;
  }
  return *(latest_ = &found->second);
}

void KernelSanitizer::access(Warp& warp, const Op& op, uint32_t detail, Space space, const Addresses& addresses,
                             LaneMask lanes) {
  if (silent_ || space == Space::kParam) return;
  if (space == Space::kLocal) return checkLocal(warp, op, detail, lanes);
  if (setupBarriersLeft_ != 0 && space == Space::kShared && kindOf(detail) == TouchKind::kWrite) return;
  const bool blockScope = (detail & kBlockScope) != 0;
  LaneAccess access{{.kind = kindOf(detail), .bytes = bytesOf(detail)}, detail};
  for (const int lane : LanesOf(lanes)) {
    if (space == Space::kGlobal && addresses[lane] == faultRecord_) return giveUp();
    const uint32_t thread = warp.id() * kWarpSize + lane;
    Tracked& memory = space == Space::kShared ? shared_ : track(addresses[lane]);
    access.lane = lane;
    access.pointer = warp.pointers[lane];
    access.entry.offset = access.pointer - (space == Space::kShared ? block_->shared.data() : memory.region->data);
    if (space == Space::kShared) {
      // A vector load may reach beyond its array.
      const Extent array = block_->sharedLayout[addresses[lane] >> kSharedShift];
      access.entry.bytes = std::min<uint64_t>(bytesOf(detail), array.offset + array.bytes - access.entry.offset);
    }
    access.entry.touch = touchBy(thread, op);
    access.entry.touch.blockScope = blockScope ? 1 : 0;
    check(memory, access);
  }
}

void KernelSanitizer::check(Tracked& memory, LaneAccess& access) {
  History::Entry& entry = access.entry;
  const uint32_t thread = entry.touch.thread;
  const Access what = accessOf(access.detail);
  const bool isShared = memory.region == nullptr;
  if (isStrong(entry.kind) && what != Access::kStore) order_.acquire(thread, access.pointer);
  entry.repeated = (access.detail & kShowsValue) != 0 ? storeEarly(access) : 0;

  if (const auto race = memory.history.add(entry, order_)) {
    const Check check = isShared ? Check::kSharedRace : Check::kGlobalRace;
    if (isNews(check, race->earlier.position, entry.touch.position)) {
      owner_.report(check,
                    text("threads of kernel {} race on {}\n  {}\n  {}", names_.kernel(),
                         describe(memory, race->offset, access.detail), describe(verbFor(race->kind), race->earlier),
                         describe(verbFor(entry.kind), entry.touch)));
    }
  }
  checkWritten(memory, access);

  if (entry.kind == TouchKind::kWrite || what == Access::kAtomic) lastWrite_[thread] = entry.touch.position;
  if (entry.kind != TouchKind::kStrongWrite) return;
  if ((access.detail & kReleases) != 0) order_.fence(thread, entry.touch.blockScope != 0);
  order_.release(thread, access.pointer, isShared);
}

// Writes the value now, so that the next lane is compared with this one. Gives the bytes that had it already.
uint32_t KernelSanitizer::storeEarly(const LaneAccess& access) {
  if (notes_.checks.has(Check::kSameValue) || isStrong(access.entry.kind)) return 0;
  uint32_t repeated = 0;
  for (uint32_t i = 0; i < access.entry.bytes; ++i) {
    const std::byte value = values_[access.lane][i];
    repeated |= static_cast<uint32_t>(std::exchange(access.pointer[i], value) == value) << i;
  }
  return repeated;
}

void KernelSanitizer::checkWritten(Tracked& memory, const LaneAccess& access) {
  const History::Entry& entry = access.entry;
  const Access what = accessOf(access.detail);
  const uint64_t end = entry.offset + entry.bytes;
  // Counting up from the zeros of a shared array is what they are for.
  const bool isZeroed = memory.region == nullptr && notes_.setupBarriers != 0;
  if (what == Access::kLoad || (what == Access::kAtomic && (access.detail & kIgnoresOldValue) == 0 && !isZeroed)) {
    uint64_t hole = memory.written.find(entry.offset, end, false);
    while (hole != end && isUnused(access.detail, hole - entry.offset))
      hole = memory.written.find(hole + 1, end, false);
    // NVRTC widens a load of an array's last three elements over the padding after them, and does not always say so.
    const uint64_t lastElement = end - elementBytesOf(access.detail);
    const bool isFour = entry.bytes == 4 * elementBytesOf(access.detail);
    if (isFour && hole == lastElement && memory.region != nullptr && end == memory.region->bytes) hole = end;
    const Check check = memory.region == nullptr ? Check::kUnwrittenShared : Check::kUnwrittenGlobal;
    if (hole != end && isNews(check, entry.touch.position)) {
      owner_.report(check, text("kernel {} reads {}, which was never written\n  {}", names_.kernel(),
                                describe(memory, hole, access.detail), describe("read", entry.touch)));
    }
  }
  if (what != Access::kLoad) memory.written.set(entry.offset, end, what != Access::kPendingStore);
}

// Local memory is poisoned at each call, which saves keeping bits for it.
void KernelSanitizer::checkLocal(const Warp& warp, const Op& op, uint32_t detail, LaneMask lanes) {
  if (accessOf(detail) != Access::kLoad || bytesOf(detail) < sizeof kPoison) return;
  for (const int lane : LanesOf(lanes)) {
    if (!isPoison(warp.pointers[lane], bytesOf(detail)) || !isNews(Check::kUnwrittenLocal, op.position)) continue;
    owner_.report(Check::kUnwrittenLocal,
                  text("kernel {} reads a local variable that was never written\n  {}", names_.kernel(),
                       describe("read", touchBy(warp.id() * kWarpSize + lane, op))));
  }
}

void KernelSanitizer::fence(const Warp& warp, bool blockScope) {
  for (const int lane : LanesOf(warp.active())) order_.fence(warp.id() * kWarpSize + lane, blockScope);
}

// A thread that returns before it has written anything is one of those that a grid has to spare.
std::optional<uint32_t> KernelSanitizer::deserter(uint32_t warp, LaneMask lanes) const {
  for (const int lane : LanesOf(lanes & ended_[warp])) {
    const uint32_t thread = warp * kWarpSize + lane;
    if (lastWrite_[thread] != 0 || notes_.checks.has(Check::kEarlyReturn)) return thread;
  }
  return std::nullopt;
}

std::string KernelSanitizer::describeEnded(uint32_t thread) const {
  return text("{} has ended{}", names_.thread(thread, blockNumber_),
              lastWrite_[thread] != 0 ? ", and last wrote at " + names_.line(lastWrite_[thread]) : "");
}

void KernelSanitizer::passBarrier(const Op& barrier) {
  order_.passBarrier();
  if (setupBarriersLeft_ != 0) --setupBarriersLeft_;
  for (uint32_t warp = 0; warp < ended_.size(); ++warp) {
    const std::optional<uint32_t> missing = deserter(warp, kAllLanes);
    if (!missing || !isNews(Check::kBarrier, barrier.position)) continue;
    uint32_t waiting = 0;
    while ((ended_[waiting / kWarpSize] & laneBit(static_cast<int>(waiting % kWarpSize))) != 0) ++waiting;
    owner_.report(Check::kBarrier, text("not all threads of kernel {} reach a barrier\n  {}\n  {}", names_.kernel(),
                                        describe("reached", touchBy(waiting, barrier)), describeEnded(*missing)));
  }
}

void KernelSanitizer::meet(const Warp& warp, const Op& op, LaneMask members, LaneMask lanes) {
  order_.meet(warp.id(), lanes, members == kAllLanes, op.run == nullptr);
  const std::optional<uint32_t> missing = deserter(warp.id(), members);
  if (!missing || !isNews(Check::kWarp, op.position)) return;
  owner_.report(Check::kWarp,
                text("not all lanes of the mask {:#010x} reach a warp operation in kernel {}\n  {}\n  {}", members,
                     names_.kernel(), describe("reached", touchBy(warp.id() * kWarpSize + std::countr_zero(lanes), op)),
                     describeEnded(*missing)));
}

// A lane that the mask leaves out, or that the block does not have, is absent on purpose.
void KernelSanitizer::shuffleFromAbsentLane(const Warp& warp, const Op& op, int lane, int source) {
  const LaneMask members = warp.read<uint32_t>({kMembers, Bank::kWarp})[lane];
  if ((members & ended_[warp.id()] & laneBit(source)) == 0 || !isNews(Check::kWarp, op.position)) return;
  const uint32_t first = warp.id() * kWarpSize;
  owner_.report(Check::kWarp,
                text("a shuffle in kernel {} reads a lane that does not reach it\n  {}\n  {}", names_.kernel(),
                     describe("reached", touchBy(first + lane, op)), describeEnded(first + source)));
}

// After a fault the kernel's results mean nothing, and findings that follow from them would only mislead.
void KernelSanitizer::giveUp() {
  silent_ = true;
  for (size_t parameter = 0; parameter < launch_.kernel->parameters.size(); ++parameter) {
    if (const Region* region = memory_.find(launch_.addressIn(parameter)))
      BufferState::of(*region).written.setAll(true);
  }
}

void KernelSanitizer::abort(const std::string& fault) {
  if (!silent_) owner_.report("[fault] " + fault);
  giveUp();
}

void KernelSanitizer::finish() {
  for (const auto& [base, tracked] : buffers_) {
    for (const TouchKind kind : kTouchKinds) {
      Use use{kind};
      std::map<SourceLine, uint32_t> actors;
      std::optional<uint32_t> position;
      uint32_t actor = 0;
      tracked.history.forEach(kind, [&](uint64_t offset, uint32_t bytes, const Touch& touch) {
        if (position != touch.position) {
          position = touch.position;
          actor = actors.try_emplace(names_.sourceOf(touch.position), actors.size()).first->second;
          if (actor == use.actors.size()) {
            use.actors.push_back(text("kernel {} at {}", names_.kernel(), names_.line(touch.position)));
          }
        }
        if (use.spans.empty() || use.spans.back().end != offset || use.spans.back().actor != actor) {
          use.spans.push_back({offset, offset, actor});
        }
        use.spans.back().end += bytes;
      });
      if (!use.spans.empty()) owner_.add(BufferState::of(*tracked.region), std::move(use));
    }
  }
}

bool KernelSanitizer::isNews(Check check, uint32_t position, uint32_t other) {
  if (silent_ || !notes_.checks.has(check)) return false;
  const SourceLine a = names_.sourceOf(position);
  const SourceLine b = names_.sourceOf(other);
  return reported_.insert({check, std::min(a, b), std::max(a, b)}).second;
}

std::string KernelSanitizer::describe(const Tracked& memory, uint64_t offset, uint32_t detail) const {
  if (memory.region != nullptr) return names_.global(*memory.region, offset, elementBytesOf(detail));
  return names_.shared(block_->sharedLayout, offset, elementBytesOf(detail));
}

std::string KernelSanitizer::describe(const char* verb, const Touch& touch) const {
  return text("{} at {} by {}", verb, names_.line(touch.position), names_.thread(touch.thread, touch.block));
}

}  // namespace tornado::sim
