// Turns a kernel's addresses into checked host pointers, and counts what the accesses would cost.
#pragma once

#include "simulator/machine/traffic.h"
#include "simulator/machine/warp.h"

namespace tornado::sim {

// A pending store is the start of an asynchronous copy, which is resolved again as a store when its bytes land.
enum class Access : uint8_t { kLoad, kStore, kAtomic, kPendingStore };

// What the sanitizer needs to know of an access besides.
constexpr uint32_t kStrong = 1 << 8;            // atomic, volatile or with a memory order
constexpr uint32_t kReleases = 1 << 9;          // it has a fence of its own
constexpr uint32_t kBlockScope = 1 << 10;       // strong only among the threads of a block
constexpr uint32_t kShowsValue = 1 << 11;       // a store whose bytes are in KernelSanitizer::valueOf()
constexpr uint32_t kIgnoresOldValue = 1 << 12;  // an exchange, which may well be the first write
constexpr uint32_t vectorOf(uint32_t elements) { return (elements - 1) << 13; }
// A bit for each of a load's first 16 bytes, which then need not have been written.
constexpr uint32_t unusedBytes(uint32_t mask) { return mask << 16; }

constexpr uint32_t accessDetail(Access access, uint32_t bytes, uint32_t traits = 0) {
  return traits | bytes << 2 | static_cast<uint32_t>(access);
}
constexpr Access accessOf(uint32_t detail) { return static_cast<Access>(detail & 3); }
constexpr uint32_t bytesOf(uint32_t detail) { return detail >> 2 & 63; }
constexpr uint32_t elementBytesOf(uint32_t detail) { return bytesOf(detail) / ((detail >> 13 & 7) + 1); }
constexpr bool isUnused(uint32_t detail, uint64_t byte) { return byte < 16 && (detail >> (16 + byte) & 1) != 0; }

// in[0] + offset, in every lane.
Addresses addressesOf(const Warp& warp, const Op& op);

// The handler that sets Warp::pointers from in[0] + offset. The op's detail is an accessDetail.
Handler addressResolver(Space space);

// The same for given addresses and lanes, of which there is at least one.
void resolveLanes(Warp& warp, const Op& op, Space space, const Addresses& addresses, LaneMask lanes, uint32_t detail);

// The same for a parameter that is named, and so was checked when it was decoded: `offset` into the frame.
void resolveFrameOffset(Warp& warp, const Op& op);

// One lane's load from a generic address, for the built-in functions.
const std::byte* resolveLoad(Warp& warp, const Op& op, int lane, uint64_t address, uint32_t bytes);

}  // namespace tornado::sim
