#include "api/process.h"

#include <mutex>

#include "api/boundary.h"

#ifdef TORNADO_HAS_CUDA
#include "backends/cuda/backend.h"
#endif
#ifdef TORNADO_HAS_CPU
#include "backends/cpu/backend.h"
#endif
#ifdef TORNADO_HAS_OPENCL
#include "backends/opencl/backend.h"
#endif

namespace tornado::api {
namespace {

constexpr runtime::BackendEntry kBackends[] = {
#ifdef TORNADO_HAS_CUDA
    {"cuda", cuda::openBackend},
    {"ptx", cuda::openPtxBackend},
#endif
#ifdef TORNADO_HAS_CPU
    {"cpu", cpu::openBackend},
#endif
#ifdef TORNADO_HAS_OPENCL
    {"opencl", opencl::openBackend, opencl::mayHaveGpu},
#endif
};

constexpr std::string_view kOptionNames[] = {
#define OPTION(type, field, name, initial) "tornado." name,
#include "support/options.def"
#undef OPTION
};

struct SharedSettings {
  std::mutex mutex;
  Settings values;
};

SharedSettings& sharedSettings() {
  static auto* settings = new SharedSettings;  // outlives threads that still run at exit
  return *settings;
}

int32_t deviceCount() { return indexOf({static_cast<int>(backends().all().size()), 0}); }

}  // namespace

// Never destroyed: plans may be running when the process exits, and drivers shut down in their own order.
const runtime::Backends& backends() {
  static const auto* instance = new runtime::Backends(kBackends, Options::current());
  return *instance;
}

runtime::DeviceId deviceAt(int32_t index) {
  if (index == TORNADO_DEFAULT || backends().find(0) == nullptr) {
    const runtime::DeviceId id = runtime::defaultDevice(Options::current(), &backends());
    backends().device(id);
    return id;
  }
  runtime::DeviceId id{0, index};
  while (const runtime::Backend* backend = index >= 0 ? backends().find(id.backend) : nullptr) {
    if (id.device < std::ssize(backend->devices)) return id;
    id = {id.backend + 1, id.device - static_cast<int>(backend->devices.size())};
  }
  fail(ErrorKind::InvalidArgument, "There is no device {}: they count from 0 to {}", index, deviceCount() - 1);
}

int32_t indexOf(runtime::DeviceId device) {
  int32_t index = device.device;
  for (int i = 0; i < device.backend; ++i) index += static_cast<int32_t>(backends().find(i)->devices.size());
  return index;
}

Settings processSettings() {
  const std::scoped_lock lock(sharedSettings().mutex);
  return sharedSettings().values;
}

void checkOption(const std::string& name, const std::string& value) {
  const auto matches = [&](std::string_view known) { return toLowerCase(known) == toLowerCase(name); };
  if (std::ranges::none_of(kOptionNames, matches)) {
    fail(ErrorKind::InvalidArgument, "There is no option '{}'. Their names are like 'tornado.checks'", name);
  }
  Options::from({{name, value}});
}

}  // namespace tornado::api

using namespace tornado;
using namespace tornado::api;

tornado_status tornado_set_option(const char* name, const char* value) {
  return guarded([&] {
    checkOption(requiredText(name, "option's name"), requiredText(value, "option's value"));
    const std::scoped_lock lock(sharedSettings().mutex);
    setOption(name, value);
    sharedSettings().values[toLowerCase(name)] = value;
  });
}

tornado_status tornado_device_count(int32_t* count) {
  return guarded([&] { required(count, "place for the count") = deviceCount(); });
}

tornado_status tornado_device_describe(int32_t device, tornado_device_info* info) {
  return guarded([&] {
    const runtime::DeviceId id = deviceAt(device);
    const runtime::DeviceInfo& known = backends().device(id).info();
    output(info,
           {.index = indexOf(id),
            .is_gpu = known.kind == runtime::DeviceKind::Gpu ? 1 : 0,
            .name = known.name.c_str(),
            .backend = backends().find(id.backend)->name.c_str(),
            .description = known.description.c_str(),
            .compute_units = known.computeUnits,
            .max_group_threads = known.maxGroupThreads,
            .memory_bytes = known.memoryBytes,
            .local_memory_bytes = known.sharedMemoryBytes},
           "device info");
  });
}
