#include "backends/cpu/processor.h"

#include <cpuid.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "support/error.h"
#include "support/options.h"

namespace tornado::cpu {
namespace {

// The psABI's levels. Each has all that the one before it has.
constexpr std::array<std::string_view, 4> kLevels{"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"};
constexpr size_t kAvx2Level = 2;
constexpr size_t kAvx512Level = 3;

struct Leaf {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
};

Leaf ask(unsigned leaf, unsigned subleaf = 0) {
  Leaf answer;
  __get_cpuid_count(leaf, subleaf, &answer.eax, &answer.ebx, &answer.ecx, &answer.edx);
  return answer;
}

bool hasAll(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

// A bit for each set of registers that the operating system keeps when it switches threads.
unsigned savedRegisters() {
  unsigned low = 0;
  unsigned high = 0;
  asm volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

struct Host {
  size_t level = 0;
  bool slowsForLongVectors = false;
  std::string identity;
};

Host readHost() {
  constexpr unsigned kYmmRegisters = 0x06;
  constexpr unsigned kZmmRegisters = 0xe0;
  Leaf basic = ask(1);
  basic.ebx = 0;  // the number of the core that answered
  const Leaf structured = ask(7);
  const Leaf extended = ask(0x80000001);
  const unsigned saved = hasAll(basic.ecx, bit_OSXSAVE) ? savedRegisters() : 0;

  const bool v2 = hasAll(basic.ecx, bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_CMPXCHG16B) &&
                  hasAll(extended.ecx, bit_LAHF_LM);
  const bool v3 = v2 && hasAll(basic.ecx, bit_AVX | bit_FMA | bit_F16C | bit_MOVBE) &&
                  hasAll(structured.ebx, bit_AVX2 | bit_BMI | bit_BMI2) && hasAll(extended.ecx, bit_LZCNT) &&
                  hasAll(saved, kYmmRegisters);
  const bool v4 = v3 &&
                  hasAll(structured.ebx, bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL) &&
                  hasAll(saved, kZmmRegisters);

  Host host{.level = static_cast<size_t>(v2) + v3 + v4};
  // The processors before those with VBMI2 lower their clocks for 64-byte vectors.
  host.slowsForLongVectors = !hasAll(structured.ecx, bit_AVX512VBMI | bit_AVX512VBMI2);
  // All that LLVM's own detection looks at. Machines that share a home folder may differ in it.
  host.identity = fmt::format("{:x}", saved);
  for (const Leaf& leaf : {ask(0), basic, structured, ask(7, 1), ask(0xd, 1), ask(0x24), extended}) {
    host.identity += fmt::format(" {:x}.{:x}.{:x}.{:x}", leaf.eax, leaf.ebx, leaf.ecx, leaf.edx);
  }
  return host;
}

Processor describe(std::string_view architecture, size_t level, std::string_view identity) {
  const int vectorBytes = level >= kAvx512Level ? 64 : level >= kAvx2Level ? 32 : 16;
  return {std::string(architecture), vectorBytes, level >= kAvx2Level, std::string(identity)};
}

}  // namespace

Processor Processor::current() { return named(Options::current().cpuArch); }

Processor Processor::named(std::string_view architecture) {
  static const Host host = readHost();  // in a virtual machine, each question takes many microseconds
  if (architecture.empty() || architecture == "native") {
    return describe("native", std::min(host.level, host.slowsForLongVectors ? kAvx2Level : kAvx512Level),
                    host.identity);
  }
  const size_t level = std::ranges::find(kLevels, architecture) - kLevels.begin();
  if (level == kLevels.size()) {
    fail(ErrorKind::InvalidArgument, "tornado.cpu.arch is '{}', but it must be native or one of {}.", architecture,
         fmt::join(kLevels, ", "));
  }
  if (level > host.level) {
    fail(ErrorKind::InvalidArgument, "tornado.cpu.arch is '{}', but this machine runs only up to {}.", architecture,
         kLevels[host.level]);
  }
  return describe(architecture, level, architecture);
}

}  // namespace tornado::cpu
