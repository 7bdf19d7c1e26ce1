#include "backends/opencl/target.h"

#include <algorithm>
#include <array>

#include "backends/opencl/drivers.h"
#include "codegen/parameters.h"
#include "ir/groups.h"
#include "support/error.h"

namespace tornado::opencl {
namespace {

runtime::DeviceKind kindOf(cl_device_type type) {
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return runtime::DeviceKind::Gpu;
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? runtime::DeviceKind::Cpu : runtime::DeviceKind::Accelerator;
}

bool involves(const ir::Op& op, ir::Type type) {
  const auto hasType = [&](const ir::Value* value) { return value->type == type; };
  return std::ranges::any_of(op.operands, hasType) || std::ranges::any_of(op.results, hasType);
}

}  // namespace

Target::Target(const Api& api, cl_platform_id platform, cl_device_id device)
    : api(api), platform(platform), device(device) {
  const auto text = [&](cl_device_info what) { return queryText(api.clGetDeviceInfo, device, what); };
  const auto small = [&](cl_device_info what) { return query<cl_uint>(api.clGetDeviceInfo, device, what); };
  const auto large = [&](cl_device_info what) { return query<cl_long>(api.clGetDeviceInfo, device, what); };
  const Words extensions = splitWords(text(CL_DEVICE_EXTENSIONS));
  const auto has = [&](std::string_view extension) { return std::ranges::count(extensions, extension) != 0; };
  const auto require = [&](bool holds, std::string_view otherwise) {
    if (!holds) fail(ErrorKind::Unavailable, "{} {}", info.name, otherwise);
  };

  info.name = text(CL_DEVICE_NAME);
  const std::string version = text(CL_DEVICE_VERSION);
  require(version >= "OpenCL 1.2", fmt::format("has {}, and 1.2 is needed", version));
  require(small(CL_DEVICE_AVAILABLE) != 0, "is not available");
  require(small(CL_DEVICE_COMPILER_AVAILABLE) != 0, "has no compiler");
  require(small(CL_DEVICE_ENDIAN_LITTLE) != 0, "is big-endian");
  require(text(CL_DEVICE_PROFILE) == "FULL_PROFILE" || has("cles_khr_int64"), "has no 64-bit integers");
  info.openClVersion = text(CL_DEVICE_OPENCL_C_VERSION);
  require(info.openClVersion >= "OpenCL C 1.2", fmt::format("has {}, and 1.2 is needed", info.openClVersion));

  const cl_long floats = large(CL_DEVICE_SINGLE_FP_CONFIG);
  features = {
      .doubles = has("cl_khr_fp64"),
      .longAtomics = has("cl_khr_int64_base_atomics"),
      .exactDivision = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
      .subnormals = (floats & CL_FP_DENORM) != 0,
      .mostParameters = query<size_t>(api.clGetDeviceInfo, device, CL_DEVICE_MAX_PARAMETER_SIZE) / codegen::kWordBytes};

  info.platform = queryText(api.clGetPlatformInfo, platform, CL_PLATFORM_NAME);
  info.description =
      fmt::format("{}, driver {}{}{}{}{}", version, text(CL_DRIVER_VERSION), features.doubles ? "" : ", no doubles",
                  features.longAtomics ? "" : ", no 64-bit atomics", features.exactDivision ? "" : ", inexact division",
                  features.subnormals ? "" : ", no subnormal floats");
  info.kind = kindOf(large(CL_DEVICE_TYPE));
  info.computeUnits = std::max(1, static_cast<int>(small(CL_DEVICE_MAX_COMPUTE_UNITS)));
  info.clockMegahertz = static_cast<int>(small(CL_DEVICE_MAX_CLOCK_FREQUENCY));
  info.memoryBytes = large(CL_DEVICE_GLOBAL_MEM_SIZE);
  info.maxAllocationBytes = large(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.sharedMemoryBytes = large(CL_DEVICE_LOCAL_MEM_SIZE);
  info.constantMemoryBytes = large(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
  info.bufferAlignment = std::max<size_t>(info.bufferAlignment, small(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8);
  info.hasFma = (floats & CL_FP_FMA) != 0;
  info.hasSubnormals = features.subnormals;
  info.hasDoubles = features.doubles;
  info.hasWideAtomics = features.longAtomics;
  // As on the other devices. The limit also bounds the local memory that a shuffle takes.
  const size_t threads = std::min<size_t>(query<size_t>(api.clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
                                          ir::kMostGroupThreads);
  info.maxGroupThreads = static_cast<int>(threads);
  constexpr size_t kMostDimensions = 16;
  const auto sizes =
      query<std::array<size_t, kMostDimensions>>(api.clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  for (size_t axis = 0; axis < 3; ++axis)
    info.maxGroupSize[axis] = static_cast<int64_t>(std::min(sizes[axis], threads));
  require(std::ranges::min(info.maxGroupSize) > 0, "has no three-dimensional groups");
}

cl_context Target::context() {
  const std::scoped_lock lock(mutex_);
  if (!context_) {
    const SignalKeeper signals;
    const std::array<cl_context_properties, 3> properties{CL_CONTEXT_PLATFORM,
                                                          reinterpret_cast<cl_context_properties>(platform), 0};
    context_ = create(api.clReleaseContext, "open " + info.name, api.clCreateContext, properties.data(), 1, &device,
                      nullptr, nullptr);
  }
  return context_.get();
}

void Target::checkAbilities(const ir::Module& module, const ir::Function& kernel) {
  const auto refuse = [&](std::string_view what, std::string_view lack, std::string_view advice,
                          const ir::Location* at) {
    fail(ErrorKind::Unsupported, "It {}, and {} has no {}. {}{}", what, info.name, lack, advice, ir::callChain(at));
  };
  const auto checkDoubles = [&](bool usesThem, const ir::Location* at) {
    if (usesThem && !features.doubles)
      refuse("uses double", "cl_khr_fp64", "Use float and TornadoMath, or another device.", at);
  };
  ir::walk(kernel.body, [&](const ir::Op& op) {
    checkDoubles(involves(op, ir::kF64), op.location);
    // A routine with a buffer stands for an atomic. Those for the print log and the fault record make do with ints.
    const bool isAtomic = ir::isAtomic(op.code) || (op.code == ir::Opcode::Call && op.memory != nullptr);
    if (isAtomic && op.memory->element.isWide() && op.memory != module.printLog && !ir::isFaultRecord(op.memory) &&
        !features.longAtomics) {
      refuse("has an atomic operation on 64 bits", "cl_khr_int64_base_atomics", "Use int or float, or another device.",
             op.location);
    }
  });
  for (const ir::Value* parameter : kernel.parameters) checkDoubles(parameter->type == ir::kF64, nullptr);
  for (const ir::Memory* buffer : kernel.buffers) checkDoubles(buffer->element == ir::kF64, nullptr);
  if (const int64_t bytes = codegen::bytesIn(ir::Space::Shared, kernel); bytes > info.sharedMemoryBytes) {
    fail(ErrorKind::Unsupported,
         "Kernel {} needs {} bytes of local memory, and a group on {} may have {}. Use smaller tiles", kernel.name,
         bytes, info.name, info.sharedMemoryBytes);
  }
}

}  // namespace tornado::opencl
