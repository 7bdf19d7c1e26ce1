#include "runtime/prebuilt_task.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "runtime/cuda_kernels.h"
#include "runtime/user_source.h"
#include "support/error.h"
#include "support/options.h"

namespace tornado::runtime {
namespace {

using Argument = SourceTask::Argument;
using ArrayArgument = PrebuiltKernel::ArrayArgument;
using Pointer = SourceTask::Pointer;

// The plan's buffers have no header, so the kernel works on copies that do.
constexpr std::string_view kCudaHelpers = R"(
extern "C" __global__ void tornado_context(long long* sizes, long long x, long long y, long long z) {
  sizes[0] = x;
  sizes[1] = y;
  sizes[2] = z;
}

static __device__ void tornado_copy(char* to, const char* from, long long bytes) {
  const long long thread = blockIdx.x * blockDim.x + threadIdx.x;
  for (long long i = thread; i < bytes / 8; i += gridDim.x * blockDim.x) {
    ((long long*)to)[i] = ((const long long*)from)[i];
  }
  if (thread < bytes % 8) to[bytes - 1 - thread] = from[bytes - 1 - thread];
}

extern "C" __global__ void tornado_add_header(char* copy, const char* array, long long bytes, int header, int length,
                                              int lengthOffset) {
  for (int at = threadIdx.x * 4; blockIdx.x == 0 && at < header; at += blockDim.x * 4) {
    *(int*)(copy + at) = at == lengthOffset ? length : 0;
  }
  tornado_copy(copy + header, array, bytes);
}

extern "C" __global__ void tornado_drop_header(char* array, const char* copy, long long bytes, int header) {
  tornado_copy(array, copy + header, bytes);
}
)";

constexpr std::string_view kOpenClHelpers = R"(
__kernel void tornado_context(__global long* sizes, long x, long y, long z) { vstore3((long3)(x, y, z), 0, sizes); }

static void tornado_copy(__global char* to, const __global char* from, long bytes) {
  const long thread = get_global_id(0);
  for (long i = thread; i < bytes / 8; i += get_global_size(0)) ((__global long*)to)[i] = ((const __global long*)from)[i];
  if (thread < bytes % 8) to[bytes - 1 - thread] = from[bytes - 1 - thread];
}

__kernel void tornado_add_header(__global char* copy, const __global char* array, long bytes, int header, int length,
                                 int lengthOffset) {
  const size_t word = get_global_id(0);
  if (word < header / 4) ((__global int*)copy)[word] = word == lengthOffset / 4 ? length : 0;
  tornado_copy(copy + header, array, bytes);
}

__kernel void tornado_drop_header(__global char* array, const __global char* copy, long bytes, int header) {
  tornado_copy(array, copy + header, bytes);
}
)";

// Any version of PTX has these instructions.
constexpr std::string_view kPtxContext = R"(
.visible .entry tornado_context(.param .u64 sizes, .param .u64 x, .param .u64 y, .param .u64 z) {
  .reg .b64 %to, %size;
  ld.param.u64 %to, [sizes];
  ld.param.u64 %size, [x];
  st.u64 [%to], %size;
  ld.param.u64 %size, [y];
  st.u64 [%to+8], %size;
  ld.param.u64 %size, [z];
  st.u64 [%to+16], %size;
  ret;
}
)";

// The body of both copies, with a place for what they do about the header.
constexpr std::string_view kPtxCopy = R"( {{
  .reg .pred %skip;
  .reg .b32 %group, %width, %thread, %word, %length;
  .reg .b64 %to, %from, %bytes, %header, %first, %step, %whole, %at, %address, %value;
  ld.param.u64 %to, [to];
  ld.param.u64 %from, [from];
  ld.param.u64 %bytes, [bytes];
  ld.param.u64 %header, [header];
  mov.u32 %group, %ctaid.x;
  mov.u32 %width, %ntid.x;
  mov.u32 %thread, %tid.x;
  mad.lo.u32 %thread, %group, %width, %thread;
  cvt.u64.u32 %first, %thread;
  mov.u32 %group, %nctaid.x;
  mul.wide.u32 %step, %group, %width;
  shl.b64 %step, %step, 3;{}
  and.b64 %whole, %bytes, -8;
  shl.b64 %at, %first, 3;
WORD:
  setp.ge.u64 %skip, %at, %whole;
  @%skip bra TAIL;
  add.u64 %address, %from, %at;
  ld.u64 %value, [%address];
  add.u64 %address, %to, %at;
  st.u64 [%address], %value;
  add.u64 %at, %at, %step;
  bra WORD;
TAIL:
  add.u64 %at, %whole, %first;
  setp.ge.u64 %skip, %at, %bytes;
  @%skip bra END;
  add.u64 %address, %from, %at;
  ld.u8 %word, [%address];
  add.u64 %address, %to, %at;
  st.u8 [%address], %word;
END:
  ret;
}}
)";

std::string ptxHelpers() {
  constexpr std::string_view kParameters = ".param .u64 to, .param .u64 from, .param .u64 bytes, .param .u64 header";
  constexpr std::string_view kWriteHeader = R"(
  shl.b64 %at, %first, 2;
  ld.param.u32 %length, [length];
  ld.param.u64 %value, [length_offset];
  setp.ne.u64 %skip, %at, %value;
  selp.b32 %word, 0, %length, %skip;
  add.u64 %address, %to, %at;
  setp.ge.u64 %skip, %at, %header;
  @!%skip st.u32 [%address], %word;
  add.u64 %to, %to, %header;)";
  return fmt::format(
      "{0}.visible .entry tornado_add_header({1}, .param .u32 length, .param .u64 length_offset){2}"
      ".visible .entry tornado_drop_header({1}){3}",
      kPtxContext, kParameters, fmt::format(kPtxCopy, kWriteHeader),
      fmt::format(kPtxCopy, "\n  add.u64 %from, %from, %header;"));
}

constexpr int kCopyThreads = 128;

bool isOpenCl(const PrebuiltKernel& kernel) {
  const auto has = [&](std::string_view word) { return kernel.source.find(word) != std::string::npos; };
  return kernel.file.ends_with(".cl") || (has("__kernel") && !has("__global__"));
}

class Convention {
 public:
  explicit Convention(SourceTask& task) : task_(task) {}

  Pointer context() {
    using Size = SourceTask::GlobalSize;
    const Pointer sizes{task_.temporary("context", sizeof(Extent)), true, true};
    task_.launch("tornado_context", 1, 1, std::vector<Argument>{sizes, Size{0}, Size{1}, Size{2}});
    return sizes;
  }

  // An array that is passed twice has one copy.
  Pointer withHeader(const ArrayArgument& argument, const std::string& name) {
    ir::Memory* array = task_.bind(name, argument.array);
    auto copy = std::ranges::find(copies_, array, &Copy::array);
    if (copy == copies_.end()) {
      ir::Memory* memory = task_.temporary(name, argument.headerBytes + argument.array->bytes());
      copy = copies_.insert(copy, {argument, array, memory});
      launchCopy("tornado_add_header", argument,
                 {Pointer{.memory = memory, .written = true}, Pointer{.memory = array, .read = true}, bytesOf(argument),
                  integer(argument.headerBytes), integer(argument.length), integer(argument.lengthOffset)});
    }
    copy->argument.written |= argument.written;
    return {copy->memory, true, true};
  }

  void writeBack() {
    for (const Copy& copy : copies_) {
      if (!copy.argument.written) continue;
      launchCopy("tornado_drop_header", copy.argument,
                 {Pointer{.memory = copy.array, .written = true}, Pointer{.memory = copy.memory, .read = true},
                  bytesOf(copy.argument), integer(copy.argument.headerBytes)});
    }
  }

 private:
  struct Copy {
    ArrayArgument argument;
    ir::Memory* array = nullptr;
    ir::Memory* memory = nullptr;
  };

  static SourceTask::Scalar integer(int32_t value) { return {ir::kI32, value}; }
  static SourceTask::Scalar bytesOf(const ArrayArgument& argument) {
    return {ir::kI64, static_cast<ir::Bits>(argument.array->bytes())};
  }

  void launchCopy(const std::string& kernel, const ArrayArgument& of, const std::vector<Argument>& arguments) {
    constexpr size_t kBytesPerGroup = size_t{kCopyThreads} * 32;
    const auto groups = static_cast<int32_t>(of.array->bytes() / kBytesPerGroup + 1);
    task_.launch(kernel, groups, kCopyThreads, arguments);
  }

  SourceTask& task_;
  std::vector<Copy> copies_;
};

// TornadoVM's PTX backend names a kernel graph_task_method_types, in lower case.
CudaKernel ptxKernelOf(const PrebuiltKernel& kernel, std::string_view ptx) {
  const std::string part = fmt::format("_{}_", toLowerCase(kernel.entry));
  std::vector<CudaKernel> matches;
  Words symbols;
  for (CudaKernel& each : kernelsIn(ptx)) {
    if (each.symbol == kernel.entry) return each;
    symbols.push_back(each.symbol);
    if ((each.symbol + '_').find(part) != std::string::npos) matches.push_back(std::move(each));
  }
  if (matches.size() == 1) return matches.front();
  fail(ErrorKind::InvalidArgument, "{} has {} '{}'. It has: {}", kernel.file,
       matches.empty() ? "no kernel" : "several kernels for", kernel.entry, fmt::join(symbols, ", "));
}

}  // namespace

std::shared_ptr<TaskCode> prebuiltTask(const PrebuiltKernel& kernel) {
  using enum SourceTask::Language;
  std::shared_ptr<SourceTask> task;
  std::string entry = kernel.entry;
  // The PTX backend's convention has one leading parameter and not four, but one for each KernelContext.
  bool hasRegions = true;
  if (const std::string text = cleanSource(kernel.file, kernel.source); isPtx(text) || isBarePtx(text)) {
    const CudaKernel found = ptxKernelOf(kernel, text);
    entry = found.symbol;
    hasRegions = found.parameters.size() > kernel.arguments.size() + 1;
    task = std::make_shared<SourceTask>(asciiOnly(text) + ptxHelpers(), Ptx);
  } else {
    task = isOpenCl(kernel) ? std::make_shared<SourceTask>(kOpenClHelpers, OpenCl)
                            : std::make_shared<SourceTask>(kCudaHelpers);
    task->include(kernel.file, kernel.source);
  }
  Convention convention(*task);

  const Pointer context = convention.context();
  // The constant and local regions hold nothing.
  std::vector<Argument> arguments{context, Pointer{}, Pointer{}};
  if (hasRegions) {
    arguments.emplace_back(kernel.atomics ? convention.withHeader({kernel.atomics}, "atomics") : Pointer{});
  } else {
    arguments.erase(arguments.begin() + 1, arguments.end());
  }
  for (const auto& argument : kernel.arguments) {
    if (const auto* array = std::get_if<ArrayArgument>(&argument)) {
      arguments.emplace_back(convention.withHeader(*array, fmt::format("parameter {}", arguments.size() + 1)));
    } else if (const auto* scalar = std::get_if<SourceTask::Scalar>(&argument)) {
      arguments.emplace_back(*scalar);
    } else if (!hasRegions) {
      arguments.emplace_back(context);
    }
  }
  task->launch(entry, arguments);
  convention.writeBack();
  return task;
}

}  // namespace tornado::runtime
