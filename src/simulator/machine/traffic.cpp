#include "simulator/machine/traffic.h"

#include <algorithm>

#include "simulator/machine/warp.h"

namespace tornado::sim {
namespace {

constexpr int kSectorShift = 5;
constexpr int kBankRowBytes = 128;

// Whether the offsets lie within the 128 bytes from the first, where different words are in different banks.
bool withinOneBankRow(const Addresses& offsets) {
  uint64_t distances = 0;
#pragma omp simd reduction(| : distances)
  for (int lane = 0; lane < kWarpSize; ++lane) distances |= offsets[lane] - (offsets[0] & ~uint64_t{3});
  return distances < kBankRowBytes;
}

// How many more addresses than one the busiest bank has to serve.
int conflictsInGroup(const Addresses& offsets, LaneMask lanes, int shift) {
  std::array<uint32_t, kWarpSize> firstInBank;
  std::array<uint32_t, kWarpSize> others;
  std::array<uint8_t, kWarpSize> conflicts{};
  uint32_t usedBanks = 0;
  int count = 0;
  uint8_t worst = 0;
  for (const int lane : LanesOf(lanes)) {
    const auto unit = static_cast<uint32_t>(offsets[lane] >> shift);
    const uint32_t bank = offsets[lane] % kBankRowBytes >> shift;
    if ((usedBanks >> bank & 1) == 0) {
      usedBanks |= 1U << bank;
      firstInBank[bank] = unit;
    } else if (firstInBank[bank] != unit && std::count(others.begin(), others.begin() + count, unit) == 0) {
      others[count++] = unit;
      worst = std::max(worst, ++conflicts[bank]);
    }
  }
  return worst;
}

}  // namespace

int countSectors(const Addresses& addresses, LaneMask lanes) {
  if (lanes == kAllLanes) {
    // If the sectors ascend, as they mostly do, each step up is a new one.
    uint64_t descents = 0;
    uint64_t steps = 0;
#pragma omp simd reduction(| : descents) reduction(+ : steps)
    for (int lane = 1; lane < kWarpSize; ++lane) {
      const uint64_t step = (addresses[lane] >> kSectorShift) - (addresses[lane - 1] >> kSectorShift);
      descents |= step;
      steps += -step >> 63;
    }
    if (descents >> 63 == 0) return static_cast<int>(steps) + 1;
  }
  Addresses sectors;
  int count = 0;
  uint64_t highest = 0;
  for (const int lane : LanesOf(lanes)) {
    const uint64_t sector = addresses[lane] >> kSectorShift;
    if (sector == highest) continue;
    if (sector > highest || std::find(sectors.begin(), sectors.begin() + count, sector) == sectors.begin() + count) {
      sectors[count++] = sector;
      highest = std::max(highest, sector);
    }
  }
  return count;
}

// The 32 four-byte banks serve 128 bytes at a time: a warp of words, half a warp of 8-byte accesses, and so on.
int countBankConflicts(const Addresses& offsets, LaneMask lanes, uint32_t bytes) {
  if (lanes == kAllLanes && withinOneBankRow(offsets)) return 0;
  const int shift = std::max(2, std::countr_zero(bytes));
  const int width = kBankRowBytes >> shift;
  int conflicts = 0;
  for (int first = 0; first < kWarpSize; first += width) {
    conflicts += conflictsInGroup(offsets, lanes & (kAllLanes >> (kWarpSize - width) << first), shift);
  }
  return conflicts;
}

}  // namespace tornado::sim
