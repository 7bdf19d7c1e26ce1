// Compiles IR for the CPU device and runs it on vectors.
#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/device.h"

namespace tornado::cpu::testing {

runtime::Device& device();

// The bytes of a kernel's buffer.
struct Array : std::span<std::byte> {
  template <typename T>
  Array(std::vector<T>& elements) : span(std::as_writable_bytes(std::span(elements))) {}
  Array(std::span<std::byte> bytes) : span(bytes) {}
};

struct Call {
  runtime::Extent extent{1, 1, 1};  // the global size, for a user's grid
  std::optional<runtime::Extent> local;
  std::vector<Array> buffers;
  std::vector<ir::Bits> scalars;
  size_t kernel = 0;
};

// Takes declarations and kernels. Fault sites 0 to 2 and an entry function are added.
ir::Module parseKernels(const std::string& text);

class Compiled {
 public:
  explicit Compiled(ir::Module module, const runtime::CompileOptions& options = {.fuseMultiplyAdd = false},
                    int registers = 0);

  std::optional<runtime::Fault> run(const Call& call) const;
  const runtime::Program& program() const { return *program_; }
  int lanes(size_t kernel = 0) const;

 private:
  std::shared_ptr<runtime::Program> program_;
};

struct Target {
  const char* name;
  const char* flag;
  int registers;
};

inline constexpr Target kTargets[] = {{"Native", "-march=native", 1},
                                      {"Split", "-march=native", 4},
                                      {"Portable", "-march=x86-64", 0},
                                      {"NoAvx512", "-mno-avx512f", 0}};

// Tests that run for this processor, with vectors of one register and of several, for the first x86-64, and without
// the longest vectors.
class OnEachTarget : public ::testing::TestWithParam<int> {
 public:
  static Compiled compile(ir::Module module) {
    const Target& target = kTargets[GetParam()];
    return Compiled(std::move(module), {.fuseMultiplyAdd = false, .compilerFlags = {target.flag}}, target.registers);
  }
  static Compiled compile(const std::string& kernels) { return compile(parseKernels(kernels)); }
};

#define TORNADO_TEST_ON_TARGETS(suite, ...)                            \
  using suite = OnEachTarget;                                          \
  INSTANTIATE_TEST_SUITE_P(Cpu, suite, ::testing::Values(__VA_ARGS__), \
                           [](const auto& test) { return kTargets[test.param].name; })
#define TORNADO_TEST_ON_EACH_TARGET(suite) TORNADO_TEST_ON_TARGETS(suite, 0, 1, 2)

std::vector<int> countFrom(int first, int count);

}  // namespace tornado::cpu::testing
