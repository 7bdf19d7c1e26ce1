#include "simulator/machine/access.h"

#include "simulator/sanitizer/kernel_sanitizer.h"

namespace tornado::sim {
namespace {

// One memory instruction of one warp.
class Resolver {
 public:
  Resolver(Warp& warp, const Op& op, uint32_t detail)
      : warp_(warp),
        block_(warp.block()),
        op_(op),
        detail_(detail),
        bytes_(bytesOf(detail)),
        access_(accessOf(detail)) {}

  void resolve(Space space, const Addresses& addresses, LaneMask lanes) {
    checkAlignment(addresses, lanes);
    warp_.sharedLanes = 0;
    if (space != Space::kGeneric) return resolveIn(space, addresses, lanes);
    for (const Space window : {Space::kShared, Space::kLocal, Space::kParam}) {
      Addresses offsets{};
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
      case Space::kShared: resolveShared(addresses, lanes); break;
      case Space::kLocal: resolveLocal(addresses, lanes); break;
      case Space::kParam: resolveParam(addresses, lanes); break;
      default: resolveGlobal(addresses, lanes);
    }
    if (block_.sanitizer != nullptr) [[unlikely]] {
      block_.sanitizer->access(warp_, op_, detail_, space, addresses, lanes);
    }
  }

  [[noreturn]] void fault(CUresult code, int lane, const char* problem, const std::string& place) const {
    constexpr std::array kNames{"load", "store", "atomic", "store"};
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

  // Points the lanes of a whole warp into one piece of memory, and says whether they all lie inside it.
  bool resolveTogether(const Addresses& addresses, LaneMask lanes, uint64_t base, uint64_t size, std::byte* data) {
    if (lanes != kAllLanes) return false;
    const uint64_t last = size - bytes_;
    const auto start = reinterpret_cast<uintptr_t>(data);
    std::byte** const pointers = warp_.pointers.data();
    uint64_t signs = 0;
#pragma omp simd reduction(| : signs)
    for (int lane = 0; lane < kWarpSize; ++lane) {
      const uint64_t offset = addresses[lane] - base;
      signs |= offset | (last - offset);
      pointers[lane] = reinterpret_cast<std::byte*>(start + offset);
    }
    return signs >> 63 == 0;
  }

  void resolveGlobal(const Addresses& addresses, LaneMask lanes) {
    const int first = std::countr_zero(lanes);
    const Region* region = &regionAt(first, addresses[first]);
    if (!resolveTogether(addresses, lanes, region->base, region->bytes, region->data)) {
      for (const int lane : LanesOf(lanes)) {
        if (!region->holds(addresses[lane], bytes_)) region = &regionAt(lane, addresses[lane]);
        warp_.pointers[lane] = region->data + (addresses[lane] - region->base);
      }
    }
    block_.counters.globalSectors += countSectors(addresses, lanes);
  }

  void resolveShared(const Addresses& addresses, LaneMask lanes) {
    const std::span<const Extent> layout = block_.sharedLayout;
    std::byte* const data = block_.shared.data();
    warp_.sharedLanes = lanes;
    // Within one variable, moving all addresses by the same number of words only renames the banks.
    if (const uint64_t first = addresses[0] >> kSharedShift;
        first < layout.size() && layout[first].offset % 4 == 0 &&
        resolveTogether(addresses, lanes, first << kSharedShift, layout[first].bytes, data + layout[first].offset)) {
      block_.counters.bankConflicts += countBankConflicts(addresses, lanes, bytes_);
      return;
    }
    Addresses offsets;
    for (const int lane : LanesOf(lanes)) {
      const uint64_t variable = addresses[lane] >> kSharedShift;
      const uint64_t offset = addresses[lane] - (variable << kSharedShift);
      if (variable >= layout.size() || offset + bytesThatMustExist(variable) > layout[variable].bytes) [[unlikely]] {
        outOfBounds(lane, describeShared(addresses[lane]));
      }
      offsets[lane] = layout[variable].offset + offset;
      warp_.pointers[lane] = data + offsets[lane];
    }
    block_.counters.bankConflicts += countBankConflicts(offsets, lanes, bytes_);
  }

  // NVRTC reads the three ints at the end of an aligned array with a load of four, and drops the last.
  uint32_t bytesThatMustExist(uint64_t variable) const {
    return access_ == Access::kLoad && variable != kDynamicShared ? elementBytesOf(detail_) : bytes_;
  }

  std::string describeShared(uint64_t address) const {
    const uint64_t nearest = (address + (uint64_t{1} << (kSharedShift - 1))) >> kSharedShift;
    if (nearest == 0 || nearest >= block_.sharedLayout.size()) return text("shared address {:#x}", address);
    return text("offset {} of the {} shared bytes of {}", static_cast<int64_t>(address - (nearest << kSharedShift)),
                block_.sharedLayout[nearest].bytes, block_.launch.module->shared[nearest].name);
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
  const uint32_t detail_;
  const uint32_t bytes_;
  const Access access_;
};

template <Space kSpace>
void resolveAddresses(Warp& warp, const Op& op) {
  Resolver(warp, op, op.detail).resolve(kSpace, addressesOf(warp, op), warp.active());
}

}  // namespace

Addresses addressesOf(const Warp& warp, const Op& op) {
  Addresses addresses;
  if (op.in[0].wide) {
    const auto* bases = warp.read<uint64_t>(op.in[0]);
#pragma omp simd
    for (int lane = 0; lane < kWarpSize; ++lane) addresses[lane] = bases[lane] + op.offset;
  } else {
    const auto* bases = warp.read<uint32_t>(op.in[0]);
#pragma omp simd
    for (int lane = 0; lane < kWarpSize; ++lane) addresses[lane] = bases[lane] + static_cast<uint32_t>(op.offset);
  }
  return addresses;
}

Handler addressResolver(Space space) {
  switch (space) {
    case Space::kGlobal: return resolveAddresses<Space::kGlobal>;
    case Space::kShared: return resolveAddresses<Space::kShared>;
    case Space::kLocal: return resolveAddresses<Space::kLocal>;
    case Space::kParam: return resolveAddresses<Space::kParam>;
    default: return resolveAddresses<Space::kGeneric>;
  }
}

void resolveLanes(Warp& warp, const Op& op, Space space, const Addresses& addresses, LaneMask lanes, uint32_t detail) {
  Resolver(warp, op, detail).resolve(space, addresses, lanes);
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
