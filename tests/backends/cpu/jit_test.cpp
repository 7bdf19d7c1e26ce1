// From LLVM IR to a function: the compiler's library, the loader and the processor's description.
#include "backends/cpu/jit.h"

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <future>
#include <sstream>
#include <vector>

#include "backends/cpu/llvm_library.h"
#include "backends/cpu/loader/debugger.h"
#include "backends/cpu/loader/elf_object.h"
#include "backends/cpu/loader/perf_map.h"
#include "support/error.h"
#include "support/options.h"

namespace tornado::cpu {
namespace {

const Processor& oldest() {
  static const Processor processor = Processor::named("x86-64");
  return processor;
}

std::string adding(int constant) {
  return fmt::format("define i32 @add(i32 %x) {{\n  %y = add i32 %x, {}\n  ret i32 %y\n}}\n", constant);
}

// Past the kernel cache, so that LLVM runs whatever ran before.
std::string objectOf(std::string_view text) { return LlvmLibrary::instance().compile(text, "x86-64", false); }

template <typename Work>
void expectError(ErrorKind kind, std::string_view part, const Work& work) {
  try {
    work();
    ADD_FAILURE() << "no error says " << part;
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), kind);
    EXPECT_NE(std::string_view(error.what()).find(part), std::string_view::npos) << error.what();
  }
}

// As in /proc/self/maps, or empty if nothing is mapped there.
std::string permissionsAt(const void* pointer) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    uintptr_t start = 0;
    uintptr_t end = 0;
    char dash = 0;
    std::string permissions;
    std::istringstream(line) >> std::hex >> start >> dash >> end >> permissions;
    if (start <= address && address < end) return permissions;
  }
  return {};
}

constexpr std::string_view kWithData = R"(
@table = internal constant [4 x i32] [i32 2, i32 3, i32 5, i32 7]
@cursor = global ptr @table
@calls = global i32 0
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define internal i32 @count() noinline cold {
  %old = load i32, ptr @calls
  %new = add i32 %old, 1
  store i32 %new, ptr @calls
  ret i32 %new
}

define i32 @next(ptr %bytes, i64 %length) {
  call void @llvm.memset.p0.i64(ptr %bytes, i8 9, i64 %length, i1 false)
  %at = load ptr, ptr @cursor
  %after = getelementptr i32, ptr %at, i64 1
  store ptr %after, ptr @cursor
  %value = load i32, ptr %at
  %times = call i32 @count()
  %result = mul i32 %value, %times
  ret i32 %result
}
)";

TEST(Jit, LinksConstantsVariablesAndCalls) {
  const MachineCode code(objectOf(kWithData));
  auto* next = code.find<int(char*, size_t)>("next");
  std::array<char, 4> bytes{};
  EXPECT_EQ(next(bytes.data(), 3), 2);
  EXPECT_EQ(next(bytes.data(), 0), 6);
  EXPECT_EQ(bytes, (std::array<char, 4>{9, 9, 9, 0}));
  EXPECT_EQ(*code.find<int>("calls"), 2);
  EXPECT_EQ(code.find("count"), nullptr);
  EXPECT_EQ(permissionsAt(code.find("next")), "r-xp");
  EXPECT_EQ(permissionsAt(code.find("calls")), "rw-p");
}

TEST(Jit, SuppliesWhatAnOldProcessorLacks) {
  const auto code = compile(R"(
declare float @llvm.floor.f32(float)
declare double @llvm.fma.f64(double, double, double)

define float @floor_of_half(float %x) {
  %half = fptrunc float %x to half
  %wide = fpext half %half to float
  %result = call float @llvm.floor.f32(float %wide)
  ret float %result
}

define double @fused(double %a, double %b, double %c) {
  %result = call double @llvm.fma.f64(double %a, double %b, double %c)
  ret double %result
}
)",
                            oldest());
  EXPECT_EQ(code->find<float(float)>("floor_of_half")(2049.5F), 2050);
  EXPECT_EQ(code->find<float(float)>("floor_of_half")(-1.5F), -2);
  EXPECT_EQ(code->find<double(double, double, double)>("fused")(0.1, 10, -1), 0x1p-54);
}

TEST(Jit, NeverFusesWhatTheTextKeepsApart) {
  const auto code = compile(R"(
define double @apart(double %a, double %b, double %c) {
  %product = fmul double %a, %b
  %sum = fadd double %product, %c
  ret double %sum
}
)",
                            Processor::named("native"));
  EXPECT_EQ(code->find<double(double, double, double)>("apart")(0.1, 10, -1), 0);
}

TEST(Jit, EqualTextsShareCodeThatGoesWithItsLastUser) {
  auto first = compile(adding(1), oldest());
  auto second = compile(adding(1), oldest());
  EXPECT_EQ(first, second);
  EXPECT_NE(first, compile(adding(2), oldest()));
  EXPECT_NE(first, compile(adding(1), Processor::named("native")));
  const void* address = first->find("add");
  first.reset();
  EXPECT_EQ(second->find<int(int)>("add")(41), 42);
  second.reset();
  EXPECT_NE(permissionsAt(address), "r-xp");
}

TEST(Jit, CompilesOnManyThreads) {
  std::vector<std::future<int>> sums;
  sums.reserve(8);
  for (int i = 0; i < 8; ++i) {
    sums.push_back(
        std::async(std::launch::async, [i] { return MachineCode(objectOf(adding(i))).find<int(int)>("add")(100); }));
  }
  for (int i = 0; i < 8; ++i) EXPECT_EQ(sums[i].get(), 100 + i);
}

TEST(Jit, UsesTheRegistersOfTheProcessor) {
  constexpr std::string_view kText = R"(
define void @twice(ptr %p) {
  %x = load <16 x float>, ptr %p, align 4
  %y = fadd <16 x float> %x, %x
  store <16 x float> %y, ptr %p, align 4
  ret void
}
)";
  const std::pair<const char*, const char*> registers[] = {
      {"x86-64", "%xmm"}, {"x86-64-v3", "%ymm"}, {"x86-64-v4", "%zmm"}};
  for (const auto& [architecture, name] : registers) {
    EXPECT_NE(assemblyOf(kText, {.architecture = architecture}).find(name), std::string::npos) << architecture;
  }
}

TEST(Jit, ReportsWhatLlvmRefusesAndGoesOn) {
  expectError(ErrorKind::Device, "kernels:2:", [] { objectOf("\nnot a module"); });
  expectError(ErrorKind::Device, "does not dominate",
              [] { objectOf("define i32 @f() {\n %a = add i32 %b, 1\n %b = add i32 1, 1\n ret i32 %a\n}"); });
  EXPECT_EQ(MachineCode(objectOf(adding(3))).find<int(int)>("add")(4), 7);
}

constexpr int kSurvived = 42;

void compileAfterAFatalError() {
  expectError(ErrorKind::Device, "LLVM failed on a kernel", [] {
    objectOf(R"(
declare <4 x float> @llvm.x86.sse41.round.ps(<4 x float>, i32)
define <4 x float> @f(<4 x float> %x) {
  %y = call <4 x float> @llvm.x86.sse41.round.ps(<4 x float> %x, i32 1)
  ret <4 x float> %y
})");
  });
  EXPECT_EQ(MachineCode(objectOf(adding(3))).find<int(int)>("add")(4), 7);
  std::_Exit(::testing::Test::HasFailure() ? 1 : kSurvived);
}

// In a process of its own, as what LLVM had allocated is abandoned, and LeakSanitizer would say so.
TEST(Jit, GoesOnAfterWhatLlvmTakesForFatal) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(compileAfterAFatalError(), ::testing::ExitedWithCode(kSurvived), "");
}

TEST(Jit, KernelsCannotLinkToTheProcess) {
  expectError(ErrorKind::Device, "it needs 'getpid'", [] {
    compile("declare i32 @getpid()\ndefine i32 @f() {\n %id = call i32 @getpid()\n ret i32 %id\n}", oldest());
  });
}

// The JVM depends on its own handlers.
TEST(Jit, LeavesSignalsAlone) {
  objectOf(adding(4));
  for (int number = 1; number < SIGRTMIN; ++number) {
    struct sigaction action{};
    Dl_info owner{};
    if (sigaction(number, nullptr, &action) != 0 || dladdr(reinterpret_cast<void*>(action.sa_handler), &owner) == 0)
      continue;
    EXPECT_FALSE(std::string_view(owner.dli_fname).ends_with("libtornado-llvm.so")) << number;
  }
}

TEST(MachineCode, RefusesOrLoadsADamagedObject) {
  const std::string whole = objectOf(kWithData);
  for (size_t length = 0; length < whole.size(); length += 37) {
    expectError(ErrorKind::Device, "cut short", [&] { MachineCode{whole.substr(0, length)}; });
  }
  int refused = 0;
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string damaged = whole;
    damaged[at] = static_cast<char>(~damaged[at]);
    try {
      const MachineCode code(damaged);
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

struct DebuggersView {
  uint32_t version;
  uint32_t action;
  const DebuggerLink* changed;
  const DebuggerLink* first;
};
extern "C" const DebuggersView theDebuggersView asm("__jit_debug_descriptor");

TEST(MachineCode, IsShownToDebuggersWhileItLives) {
  const DebuggerLink* before = theDebuggersView.first;
  {
    const MachineCode code(objectOf(adding(5)));
    const ElfObject shown({theDebuggersView.first->file, theDebuggersView.first->fileBytes});
    const auto symbol =
        std::ranges::find(shown.symbols(), "add", [&](const Elf64_Sym& each) { return shown.nameOf(each); });
    ASSERT_NE(symbol, shown.symbols().end());
    EXPECT_EQ(shown.sections()[symbol->st_shndx].sh_addr + symbol->st_value,
              reinterpret_cast<uintptr_t>(code.find("add")));
  }
  EXPECT_EQ(theDebuggersView.first, before);
}

TEST(MachineCode, IsNamedForPerfOnlyOnRequest) {
  if (wantsPerfMap()) GTEST_SKIP() << "this process is being profiled";
  // In a child, as the file is written again at the exit.
  const std::string object = objectOf(adding(6));
  const auto check = [&] {
    const std::string path = fmt::format("/tmp/perf-{}.map", getpid());
    std::filesystem::remove(path);
    const MachineCode unnamed(object);
    const bool wasQuiet = !std::filesystem::exists(path);
    setOption("tornado.cpu.perf.map", "true");
    const MachineCode named(object);
    std::string line;
    std::getline(std::ifstream(path), line);
    std::filesystem::remove(path);
    const std::string start = fmt::format("{:x} ", reinterpret_cast<uintptr_t>(named.find("add")));
    _exit(wasQuiet && line.starts_with(start) && line.ends_with(" add") ? 0 : 1);
  };
  EXPECT_EXIT(check(), testing::ExitedWithCode(0), "");
}

TEST(Processor, AgreesWithTheCompilersOwnDetection) {
  const Processor native = Processor::named("native");
  const bool isWide = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi2");
  EXPECT_EQ(native.vectorBytes, isWide ? 64 : __builtin_cpu_supports("avx2") ? 32 : 16);
  EXPECT_EQ(native.hasFma, native.vectorBytes > 16);
  EXPECT_EQ(oldest().vectorBytes, 16);
  EXPECT_FALSE(oldest().hasFma);
  EXPECT_NE(oldest().identity, native.identity);
}

TEST(Processor, RefusesALevelThatIsUnknownOrTooHigh) {
  expectError(ErrorKind::InvalidArgument, "native or one of x86-64, x86-64-v2", [] { Processor::named("znver4"); });
  if (__builtin_cpu_supports("avx512vl")) {
    EXPECT_EQ(Processor::named("x86-64-v4").vectorBytes, 64);
  } else {
    expectError(ErrorKind::InvalidArgument, "runs only up to", [] { Processor::named("x86-64-v4"); });
  }
}

}  // namespace
}  // namespace tornado::cpu
