#include "simulator/machine/access.h"

#include <algorithm>

namespace tornado::sim {
namespace {

using Addresses = std::array<uint64_t, kWarpSize>;

// One memory instruction of one warp.
class Resolver {
 public:
  Resolver(Warp& warp, const Op& op, uint32_t detail)
      : warp_(warp), block_(warp.block()), op_(op), bytes_(detail >> 2), access_(static_cast<Access>(detail & 3)) {}

  void resolve(Space space, const Addresses& addresses, LaneMask lanes) {
    checkAlignment(addresses, lanes);
    warp_.sharedLanes = 0;
    if (space != Space::kGeneric) return resolveIn(space, addresses, lanes);
    for (const Space window : {Space::kShared, Space::kLocal, Space::kParam}) {
      Addresses offsets;
      LaneMask inside = 0;
      for (const int lane : LanesOf(lanes)) {
        // An address just below a window is a bad access to that window.
        offsets[lane] = addresses[lane] - windowOf(window);
        if (offsets[lane] + kWindowBytes < 2 * kWindowBytes) inside |= laneBit(lane);
      }
      if (inside != 0) resolveIn(window, offsets, inside);
      lanes &= ~inside;
    }
    if (lanes != 0) resolveIn(Space::kGlobal, addresses, lanes);
  }

 private:
  void resolveIn(Space space, const Addresses& addresses, LaneMask lanes) {
    switch (space) {
      case Space::kShared: return resolveShared(addresses, lanes);
      case Space::kLocal: return resolveLocal(addresses, lanes);
      case Space::kParam: return resolveParam(addresses, lanes);
      default: return resolveGlobal(addresses, lanes);
    }
  }

  [[noreturn]] void fault(CUresult code, int lane, const char* problem, const std::string& place) const {
    constexpr std::array kNames{"load", "store", "atomic"};
    warp_.fault(code, op_, lane,
                text("{} {}-byte {} at {}", problem, bytes_, kNames[static_cast<int>(access_)], place));
  }

  [[noreturn]] void outOfBounds(int lane, const std::string& place) const {
    fault(CUDA_ERROR_ILLEGAL_ADDRESS, lane, "out-of-bounds", place);
  }

  void checkAlignment(const Addresses& addresses, LaneMask lanes) const {
    uint64_t bits = 0;
    for (const uint64_t address : addresses) bits |= address;
    if ((bits & (bytes_ - 1)) == 0) return;
    for (const int lane : LanesOf(lanes)) {
      if ((addresses[lane] & (bytes_ - 1)) != 0) {
        fault(CUDA_ERROR_MISALIGNED_ADDRESS, lane, "misaligned", text("address {:#x}", addresses[lane]));
      }
    }
  }

  const Region& regionAt(int lane, uint64_t address) const {
    const Region* region = block_.memory.find(address);
    if (region == nullptr || !region->holds(address, bytes_)) outOfBounds(lane, block_.memory.describe(address));
    if (!region->mapped || (!region->onHost() && region->device != block_.launch.device)) {
      fault(CUDA_ERROR_ILLEGAL_ADDRESS, lane, "unreachable", block_.memory.describe(address));
    }
    return *region;
  }

  void resolveGlobal(const Addresses& addresses, LaneMask lanes) {
    constexpr int kSectorShift = 5;
    uint64_t base = 0;
    uint64_t limit = 0;  // offsets below it are in the region at `base`
    std::byte* data = nullptr;
    Addresses sectors;
    int count = 0;
    uint64_t highest = 0;
    for (const int lane : LanesOf(lanes)) {
      const uint64_t address = addresses[lane];
      if (address - base >= limit) [[unlikely]] {
        const Region& region = regionAt(lane, address);
        base = region.base;
        limit = region.bytes - bytes_ + 1;
        data = region.data;
      }
      warp_.pointers[lane] = data + (address - base);

      const uint64_t sector = address >> kSectorShift;
      if (sector == highest) continue;
      if (sector > highest || std::find(sectors.begin(), sectors.begin() + count, sector) == sectors.begin() + count) {
        sectors[count++] = sector;
        highest = std::max(highest, sector);
      }
    }
    block_.counters.globalSectors += count;
  }

  void resolveShared(const Addresses& addresses, LaneMask lanes) {
    const std::span<const Extent> layout = block_.sharedLayout;
    std::byte* const data = block_.shared.data();
    const uint64_t bytes = bytes_;
    std::array<uint32_t, kWarpSize> offsets;
    for (const int lane : LanesOf(lanes)) {
      const uint64_t variable = addresses[lane] >> kSharedShift;
      const uint64_t offset = addresses[lane] - (variable << kSharedShift);
      if (variable >= layout.size() || offset + bytes > layout[variable].bytes) [[unlikely]] {
        outOfBounds(lane, describeShared(addresses[lane]));
      }
      offsets[lane] = layout[variable].offset + offset;
      warp_.pointers[lane] = data + offsets[lane];
    }
    warp_.sharedLanes = lanes;
    countConflicts(offsets, lanes);
  }

  std::string describeShared(uint64_t address) const {
    const uint64_t nearest = (address + (uint64_t{1} << (kSharedShift - 1))) >> kSharedShift;
    if (nearest == 0 || nearest >= block_.sharedLayout.size()) return text("shared address {:#x}", address);
    return text("offset {} of the {} shared bytes of {}", static_cast<int64_t>(address - (nearest << kSharedShift)),
                block_.sharedLayout[nearest].bytes, block_.launch.module->shared[nearest].name);
  }

  // The 32 four-byte banks serve 128 bytes at a time: a warp of words, half a warp of 8-byte accesses, and so on.
  // Within such a group, each further address in the busiest bank is one conflict.
  void countConflicts(const std::array<uint32_t, kWarpSize>& offsets, LaneMask lanes) {
    const int shift = std::max(2, std::countr_zero(bytes_));
    const int width = 128 >> shift;
    for (int first = 0; first < kWarpSize; first += width) {
      std::array<uint32_t, kWarpSize> firstInBank;
      std::array<uint32_t, kWarpSize> others;
      std::array<uint8_t, kWarpSize> conflicts{};
      uint32_t usedBanks = 0;
      int count = 0;
      uint8_t worst = 0;
      for (const int lane : LanesOf(lanes & (kAllLanes >> (kWarpSize - width) << first))) {
        const uint32_t unit = offsets[lane] >> shift;
        const uint32_t bank = unit & (width - 1);
        if ((usedBanks >> bank & 1) == 0) {
          usedBanks |= 1U << bank;
          firstInBank[bank] = unit;
        } else if (firstInBank[bank] != unit &&
                   std::find(others.begin(), others.begin() + count, unit) == others.begin() + count) {
          others[count++] = unit;
          worst = std::max(worst, ++conflicts[bank]);
        }
      }
      block_.counters.bankConflicts += worst;
    }
  }

  void resolveLocal(const Addresses& addresses, LaneMask lanes) {
    for (const int lane : LanesOf(lanes)) {
      const uint64_t address = addresses[lane];
      const Frame* frame = &warp_.frame();
      while (address < frame->localBase) frame = frame->caller;
      const uint64_t offset = address - frame->localBase;
      const uint64_t size = frame->function->addressableBytes;
      if (offset >= size || offset + bytes_ > size) [[unlikely]] {
        outOfBounds(lane, text("offset {} of the {} local bytes of {}", static_cast<int64_t>(offset), size,
                               frame->function->name));
      }
      warp_.pointers[lane] = warp_.local(lane) + address;
    }
  }

  void resolveParam(const Addresses& addresses, LaneMask lanes) {
    std::vector<std::byte>& parameters = block_.launch.parameters;
    for (const int lane : LanesOf(lanes)) {
      const uint64_t offset = addresses[lane];
      if (access_ != Access::kLoad || offset >= parameters.size() || offset + bytes_ > parameters.size()) {
        outOfBounds(lane, text("offset {} of the {} read-only parameter bytes", static_cast<int64_t>(offset),
                               parameters.size()));
      }
      warp_.pointers[lane] = parameters.data() + offset;
    }
  }

  Warp& warp_;
  BlockState& block_;
  const Op& op_;
  const uint32_t bytes_;
  const Access access_;
};

template <Space kSpace>
void resolveAddresses(Warp& warp, const Op& op) {
  Addresses addresses;
  if (op.in[0].wide) {
    const auto* bases = warp.read<uint64_t>(op.in[0]);
    for (int lane = 0; lane < kWarpSize; ++lane) addresses[lane] = bases[lane] + op.offset;
  } else {
    const auto* bases = warp.read<uint32_t>(op.in[0]);
    for (int lane = 0; lane < kWarpSize; ++lane) addresses[lane] = bases[lane] + static_cast<uint32_t>(op.offset);
  }
  Resolver(warp, op, op.detail).resolve(kSpace, addresses, warp.active());
}

}  // namespace

Handler addressResolver(Space space) {
  switch (space) {
    case Space::kGlobal: return resolveAddresses<Space::kGlobal>;
    case Space::kShared: return resolveAddresses<Space::kShared>;
    case Space::kLocal: return resolveAddresses<Space::kLocal>;
    case Space::kParam: return resolveAddresses<Space::kParam>;
    default: return resolveAddresses<Space::kGeneric>;
  }
}

void resolveFrameOffset(Warp& warp, const Op& op) {
  const uint64_t address = warp.frame().localBase + op.offset;
  for (const int lane : LanesOf(warp.active())) warp.pointers[lane] = warp.local(lane) + address;
}

const std::byte* resolveLoad(Warp& warp, const Op& op, int lane, uint64_t address, uint32_t bytes) {
  Addresses addresses;
  addresses.fill(address);
  Resolver(warp, op, accessDetail(Access::kLoad, bytes)).resolve(Space::kGeneric, addresses, laneBit(lane));
  return warp.pointers[lane];
}

}  // namespace tornado::sim
