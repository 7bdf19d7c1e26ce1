// Devices and contexts.
#include <cstdio>
#include <cstring>

#include "simulator/driver/driver.h"

using namespace tornado::sim;

namespace {

CUcontext handleOf(Context* context) { return reinterpret_cast<CUcontext>(context); }

Context& liveContext(Driver& driver, CUcontext handle) {
  if (handle == nullptr) return driver.current();
  Context& context = driver.contextOf(handle);
  if (context.retained == 0) fail(CUDA_ERROR_CONTEXT_IS_DESTROYED, "the context has been released");
  return context;
}

void push(Driver& driver, Context& context) {
  ContextStack& stack = driver.stack();
  if (stack.depth == stack.contexts.size()) {
    fail(CUDA_ERROR_OUT_OF_MEMORY, "{} contexts have been pushed and not popped", stack.depth);
  }
  stack.contexts[stack.depth++] = &context;
}

}  // namespace

CUresult cuDeviceGetCount(int* count) {
  return entry(__func__, [&](Driver& driver) { required(count) = driver.initialised().devices; });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return entry(__func__, [&](Driver& driver) { required(device) = driver.primary(ordinal).device; });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  return entry(__func__, [&](Driver& driver) {
    driver.primary(device);
    if (length <= 0) fail(CUDA_ERROR_INVALID_VALUE, "there is no room for the name");
    std::snprintf(&required(name), length, "CUDA simulator (NVIDIA sm_%d)", driver.hardware->architecture);
  });
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  return entry(__func__, [&](Driver& driver) {
    driver.primary(device);
    std::snprintf(required(uuid).bytes, sizeof uuid->bytes, "tornado-sim-%03d", device);
  });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  return entry(__func__, [&](Driver& driver) {
    driver.primary(device);
    required(bytes) = driver.hardware->memoryBytes;
  });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return entry(__func__, [&](Driver& driver) {
    driver.primary(device);
    required(value) = attribute == CU_DEVICE_ATTRIBUTE_PCI_BUS_ID ? device + 1 : driver.hardware->attribute(attribute);
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* handle, CUdevice device) {
  return entry(__func__, [&](Driver& driver) {
    Context& context = driver.primary(device);
    context.checkFault();
    required(handle) = handleOf(&context);
    if (context.queues.empty()) driver.reset(context);
    ++context.retained;
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return entry(__func__, [&](Driver& driver) {
    Context& context = driver.primary(device);
    if (context.retained == 0) fail(CUDA_ERROR_INVALID_CONTEXT, "the context is not retained");
    if (--context.retained == 0) driver.reset(context);
  });
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  return entry(__func__, [&](Driver& driver) { driver.reset(driver.primary(device)); });
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
  return entry(__func__, [&](Driver& driver) {
    checkFlags(flags, CU_CTX_FLAGS_MASK);
    Context& context = driver.primary(device);
    if (context.queues.empty()) driver.reset(context);
    context.flags = flags;
  });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  return entry(__func__, [&](Driver& driver) {
    required(flags) = driver.primary(device).flags;
    required(active) = driver.primary(device).retained != 0 ? 1 : 0;
  });
}

CUresult cuCtxPushCurrent(CUcontext handle) {
  return entry(__func__, [&](Driver& driver) { push(driver, driver.contextOf(handle)); });
}

CUresult cuCtxPopCurrent(CUcontext* handle) {
  return entry(__func__, [&](Driver& driver) {
    driver.initialised();
    ContextStack& stack = driver.stack();
    if (stack.depth == 0) fail(CUDA_ERROR_INVALID_CONTEXT, "this thread has no current context");
    if (handle != nullptr) *handle = handleOf(stack.top());
    --stack.depth;
  });
}

CUresult cuCtxSetCurrent(CUcontext handle) {
  return entry(__func__, [&](Driver& driver) {
    driver.initialised();
    Context* context = handle != nullptr ? &driver.contextOf(handle) : nullptr;
    if (driver.stack().depth != 0) --driver.stack().depth;
    if (context != nullptr) push(driver, *context);
  });
}

CUresult cuCtxGetCurrent(CUcontext* handle) {
  return entry(__func__, [&](Driver& driver) {
    driver.initialised();
    required(handle) = handleOf(driver.stack().top());
  });
}

CUresult cuCtxGetDevice_v2(CUdevice* device, CUcontext handle) {
  return entry(__func__, [&](Driver& driver) { required(device) = liveContext(driver, handle).device; });
}

CUresult cuCtxGetDevice(CUdevice* device) { return cuCtxGetDevice_v2(device, nullptr); }

CUresult cuCtxSynchronize_v2(CUcontext handle) {
  return entry(__func__, [&](Driver& driver) { liveContext(driver, handle).synchronize(); });
}

CUresult cuCtxSynchronize() { return cuCtxSynchronize_v2(nullptr); }
