// Turns a kernel's addresses into checked host pointers, and counts what the accesses would cost.
#pragma once

#include "simulator/machine/warp.h"

namespace tornado::sim {

enum class Access : uint8_t { kLoad, kStore, kAtomic };

constexpr uint32_t accessDetail(Access access, uint32_t bytes) { return bytes << 2 | static_cast<uint32_t>(access); }

// The handler that sets Warp::pointers from in[0] + offset. The op's detail is an accessDetail.
Handler addressResolver(Space space);

// The same for a parameter that is named, and so was checked when it was decoded: `offset` into the frame.
void resolveFrameOffset(Warp& warp, const Op& op);

// One lane's load from a generic address, for the built-in functions.
const std::byte* resolveLoad(Warp& warp, const Op& op, int lane, uint64_t address, uint32_t bytes);

}  // namespace tornado::sim
