#include "backends/cuda/toolkit_headers.h"

#include <filesystem>

#include "backends/cuda/harness.h"
#include "support/scratch.h"
#include "support/words.h"

namespace tornado::cuda::test {
namespace {

namespace fs = std::filesystem;

void compileWith(const std::string& source, const Words& flags) {
  const Target target{75};
  const Words arguments = nvrtc().commandLine(target, flags, Nvrtc::Language::Full);
  EXPECT_EQ(nvrtc().compileUserCode("k.cu", source, target, arguments, {}).log, "");
}

TEST(ToolkitHeaders, ThoseOfCWorkWithAndWithoutAToolkit) {
  std::string source;
  for (const char* name :
       {"stdint", "inttypes", "stddef", "limits", "float", "math", "stdlib", "string", "stdio", "assert", "stdbool"}) {
    source += fmt::format("#include <c{0}>\n#include <{0}.h>\n", name);
  }
  source += R"(
static_assert(sizeof(std::uint64_t) == 8 && sizeof(int_least16_t) == 2 && sizeof(uintptr_t) == sizeof(void*), "");
static_assert(int8_t(-1) < 0 && INT32_MIN == ~INT32_MAX && UINT64_MAX + 1 == 0 && INT64_C(1) << 40 > UINT_MAX, "");
static_assert(1 + FLT_EPSILON > 1 && 1 + FLT_EPSILON / 2 == 1 && 1 + DBL_EPSILON / 2 == 1 && DBL_MAX > FLT_MAX, "");
struct Pair { char a; double b; };
__global__ void k(float* x, std::size_t n) {
  assert(x != NULL);
  std::memset(x, 0, offsetof(Pair, b));
  x[n] = std::isnan(x[2]) ? -INFINITY : std::sqrt(std::abs(x[3])) * M_PI + NAN;
  std::printf("%f", x[n]);
})";
  compileWith(source, {});
  compileWith(source, toolkitIncludeFlags(nvrtc().path()));
}

TEST(ToolkitHeaders, CubHasItsAlgorithmsForABlock) {
  compileWith(R"(
#include <cooperative_groups.h>
#include <cub/cub.cuh>
#include <cuda/std/cstdint>
#include <cfloat>
__global__ void k(float* x) {
  using Scan = cub::BlockScan<float, 64>;
  __shared__ Scan::TempStorage room;
  float& own = x[cooperative_groups::this_thread_block().thread_rank()];
  Scan(room).InclusiveSum(own + FLT_MIN, own);
#if CUB_MAJOR_VERSION >= 3
  static_assert(sizeof(cub::BlockRadixSort<cuda::std::int32_t, 64, 2>::TempStorage) > 0);
#endif
})",
              toolkitIncludeFlags(nvrtc().path()));
}

TEST(ToolkitHeaders, AUsersOwnStandardHeaderComesFirst) {
  const tornado::test::Scratch folder("headers");
  folder.write("stdint.h", "typedef long int64_t;\n#define MINE 1\n");
  compileWith("#include <stdint.h>\n__global__ void k(int64_t* x) { *x = MINE; }", {"-I" + folder.path().string()});
}

TEST(ToolkitHeaders, AreFoundInEachKindOfInstallation) {
  const tornado::test::Scratch folder("headers");
  const fs::path& root = folder.path();
  const auto expectFolders = [&](const char* library, const Words& includes) {
    fs::create_directories((root / library).parent_path());
    Words flags;
    for (const std::string& include : includes) {
      fs::create_directories(root / include);
      flags.push_back("-I" + (root / include).string());
    }
    EXPECT_EQ(toolkitIncludeFlags(root / library), flags);
  };
  expectFolders("12/lib64/libnvrtc.so.12", {"12/include"});
  expectFolders("nvidia/cu13/lib/libnvrtc.so.13", {"nvidia/cu13/include", "nvidia/cu13/include/cccl"});
  expectFolders("nvidia/cuda_nvrtc/lib/libnvrtc.so.12",
                {"nvidia/cuda_nvrtc/include", "nvidia/cuda_runtime/include", "nvidia/cuda_cccl/include"});
}

}  // namespace
}  // namespace tornado::cuda::test
