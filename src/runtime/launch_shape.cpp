#include "runtime/launch_shape.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "support/error.h"

namespace tornado::runtime {
namespace {

constexpr int64_t kWarp = 32;
// Beyond this, a grid-stride loop's unsigned counter could wrap.
constexpr int64_t kMostThreadsAlongAxis = int64_t{1} << 31;

int64_t ceilDiv(int64_t a, int64_t b) { return a / b + (a % b != 0 ? 1 : 0); }

// Smaller blocks spread a small launch over more multiprocessors.
int64_t blockThreadsFor(const Extent& threads, int preferred, const Limits& limits) {
  const double total =
      static_cast<double>(threads[0]) * static_cast<double>(threads[1]) * static_cast<double>(threads[2]);
  const double warpsEach = total / limits.multiprocessors / kWarp;
  if (warpsEach * kWarp >= preferred) return preferred;
  return std::min<int64_t>(preferred, std::max<int64_t>(2, static_cast<int64_t>(warpsEach)) * kWarp);
}

// A warp runs along x, where neighbours touch neighbouring memory. The block then grows along y and z, so that its
// threads share rows and columns in the cache, and what those leave goes back to x.
Extent arrangeBlock(const Extent& threads, int64_t budget, int64_t width, const Limits& limits) {
  const int64_t run = std::min({threads[0], width, budget});
  const int64_t y = std::min({threads[1], budget / run, limits.blockSize[1]});
  const int64_t z = std::min({threads[2], budget / (run * y), limits.blockSize[2]});
  return {run * std::min(ceilDiv(threads[0], run), budget / (run * y * z)), y, z};
}

// The extent along x is a multiple of the kernel's group size.
LaunchShape rowsWithoutSurplus(const KernelTraits& kernel, const Extent& extent, const Limits& limits) {
  const int64_t most = std::min(blockThreadsFor(extent, kernel.preferredThreads, limits), limits.blockSize[0]);
  const int64_t width = std::gcd(extent[0], static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(most))));
  LaunchShape shape{.groups = {extent[0] / width, 1, 1}, .groupSize = {width, 1, 1}};
  for (int axis = 1; axis < kernel.dimensions; ++axis) shape.groups[axis] = extent[axis];
  return shape;
}

LaunchShape loopShape(const KernelTraits& kernel, const Extent& extent, const Grid* grid, const Limits& limits) {
  if (kernel.groupSize != 0) return rowsWithoutSurplus(kernel, extent, limits);
  Extent threads{1, 1, 1};
  for (int axis = 0; axis < kernel.dimensions; ++axis) {
    // A grid of fewer dimensions than the loops has no wish for the others.
    const bool wished = grid != nullptr && grid->global[axis] > (axis == 0 ? 0 : 1);
    threads[axis] = wished ? grid->global[axis] : extent[axis];
  }

  LaunchShape shape;
  if (grid != nullptr && grid->local && !objectionToBlock(*grid->local, limits)) {
    std::copy_n(grid->local->begin(), kernel.dimensions, shape.groupSize.begin());
  } else {
    shape.groupSize = arrangeBlock(threads, blockThreadsFor(threads, kernel.preferredThreads, limits),
                                   kernel.groupWidth != 0 ? kernel.groupWidth : kWarp, limits);
  }
  for (int axis = 0; axis < kernel.dimensions; ++axis) {
    const int64_t size = shape.groupSize[axis];
    shape.groups[axis] = std::min({ceilDiv(threads[axis], size), limits.gridSize[axis], kMostThreadsAlongAxis / size});
  }
  return shape;
}

LaunchShape exactShape(const KernelTraits& kernel, const Extent& extent, const Grid* grid, const Limits& limits) {
  const bool isUsers = kernel.mapping == ir::Mapping::UserGrid;
  LaunchShape shape{extent, isUsers ? *grid->local : Extent{kernel.groupSize, 1, 1}};
  if (const auto objection = objectionToBlock(shape.groupSize, limits)) {
    fail(ErrorKind::InvalidArgument, "Kernel {} cannot be launched: {}", kernel.name, *objection);
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (isUsers) shape.groups[axis] = ceilDiv(grid->global[axis], shape.groupSize[axis]);
    if (shape.groups[axis] > limits.gridSize[axis]) {
      fail(ErrorKind::InvalidArgument,
           "Kernel {} cannot be launched: it has {} groups along {}, and the device allows {}. Use a larger local size",
           kernel.name, shape.groups[axis], "xyz"[axis], limits.gridSize[axis]);
    }
  }
  return shape;
}

}  // namespace

std::optional<std::string> objectionToBlock(const Extent& size, const Limits& limits) {
  bool fits = true;
  for (int axis = 0; axis < 3; ++axis) fits = fits && size[axis] >= 1 && size[axis] <= limits.blockSize[axis];
  if (fits && volume(size) <= limits.blockThreads) return std::nullopt;
  return fmt::format("its local size is {}, and the device allows from 1 to {} threads, within {}",
                     fmt::join(size, " x "), limits.blockThreads, fmt::join(limits.blockSize, " x "));
}

LaunchShape chooseShape(const KernelTraits& kernel, const Extent& extent, const Grid* grid, const Limits& limits) {
  return kernel.mapping == ir::Mapping::Loops ? loopShape(kernel, extent, grid, limits)
                                              : exactShape(kernel, extent, grid, limits);
}

}  // namespace tornado::runtime
