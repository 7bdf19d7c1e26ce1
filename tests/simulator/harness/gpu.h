// Runs CUDA C on the driver that TORNADO_TEST_DRIVER names, compiled by the NVRTC that TORNADO_TEST_NVRTC names.
// They default to the simulator and the toolchain's NVRTC. Failures are thrown.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "simulator/simulator.h"

// The driver's function of that name, under the symbol that cuda.h maps it to.
#define DRIVER(name) reinterpret_cast<decltype(&(name))>(::gpu::driverSymbol(DRIVER_SPELLING(name)))
#define DRIVER_SPELLING(name) #name

namespace gpu {

void* driverSymbol(const char* name);
bool isSimulator();
void check(CUresult result);

// Makes device 0's primary context current on this thread.
CUcontext bind();
// What the simulator starts as: TORNADO_SIMULATE, or else sm_90.
const char* defaultArchitecture();
// Simulator only: starts again without a fault, on the architecture, and leaves the driver uninitialised.
void restart(const char* architecture = "sm_90");
int architecture();

// For the device's architecture unless an option says otherwise.
std::string compileToPtx(const std::string& source, std::vector<std::string> options = {});
std::string compileToCubin(const std::string& source);

template <typename T>
class Buffer {
 public:
  // The contents are whatever the driver gives.
  explicit Buffer(size_t size) : size_(size) { check(DRIVER(cuMemAlloc)(&address_, size * sizeof(T))); }
  explicit Buffer(const std::vector<T>& values) : Buffer(values.size()) {
    check(DRIVER(cuMemcpyHtoD)(address_, values.data(), size_ * sizeof(T)));
    check(DRIVER(cuStreamSynchronize)(nullptr));
  }
  Buffer(size_t size, T value) : Buffer(std::vector<T>(size, value)) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { free_(address_); }

  const CUdeviceptr& address() const { return address_; }

  std::vector<T> read() const {
    std::vector<T> values(size_);
    check(DRIVER(cuMemcpyDtoH)(values.data(), address_, size_ * sizeof(T)));
    return values;
  }

 private:
  decltype(&cuMemFree) free_ = DRIVER(cuMemFree);
  CUdeviceptr address_ = 0;
  size_t size_;
};

struct Shape {
  std::array<unsigned, 3> grid{1, 1, 1};
  std::array<unsigned, 3> block{1, 1, 1};
  unsigned sharedBytes = 0;
  CUstream stream = nullptr;
};

inline Shape threads(unsigned block, unsigned grid = 1) { return {{grid, 1, 1}, {block, 1, 1}}; }

class Program {
 public:
  // In the source, KERNEL stands for `extern "C" __global__ void`. Text that has a .version is taken as PTX.
  explicit Program(const std::string& source, const std::vector<std::string>& options = {});
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() { unload_(module_); }

  CUmodule module() const { return module_; }
  CUfunction kernel(const std::string& name) const;

  template <typename... Args>
  CUresult launch(const std::string& name, const Shape& shape, const Args&... args) const {
    std::array<const void*, sizeof...(Args)> values{valueOf(args)...};
    return DRIVER(cuLaunchKernel)(kernel(name), shape.grid[0], shape.grid[1], shape.grid[2], shape.block[0],
                                  shape.block[1], shape.block[2], shape.sharedBytes, shape.stream,
                                  const_cast<void**>(values.data()), nullptr);
  }

  template <typename... Args>
  void run(const std::string& name, const Shape& shape, const Args&... args) const {
    check(launch(name, shape, args...));
    check(DRIVER(cuStreamSynchronize)(shape.stream));
  }

 private:
  template <typename T>
  static const void* valueOf(const T& value) {
    return &value;
  }
  template <typename T>
  static const void* valueOf(const Buffer<T>& buffer) {
    return &buffer.address();
  }

  decltype(&cuModuleUnload) unload_ = DRIVER(cuModuleUnload);
  CUmodule module_ = nullptr;
};

}  // namespace gpu
