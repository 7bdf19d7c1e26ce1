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

struct Target {
  const char* name;
  const char* architecture;
  int registers;
  int vectorBytes = 0;  // LLVM splits those that the processor lacks; 0 for its own
};

class Compiled {
 public:
  explicit Compiled(ir::Module module, const runtime::CompileOptions& options = {.fuseMultiplyAdd = false});
  Compiled(ir::Module module, const Target& target);

  std::optional<runtime::Fault> run(const Call& call) const;
  const runtime::Program& program() const { return *program_; }
  // Whether the IR that the vectoriser left matches this pattern somewhere. Only for a Target.
  ::testing::AssertionResult isVectorizedWith(const std::string& pattern) const;
  int lanes(size_t kernel = 0) const;

 private:
  std::shared_ptr<runtime::Program> program_;
  std::string vectorized_;
};

inline constexpr Target kTargets[] = {{"Native", "native", 1},
                                      {"Split", "native", 4},
                                      {"Portable", "x86-64", 0},
                                      {"NoAvx512", "x86-64-v3", 0},
                                      {"Longest", "native", 0, 64}};

// Tests that run for this processor, with vectors of one register and of several, for the first x86-64, without
// the longest vectors, and with them whatever the processor.
class OnEachTarget : public ::testing::TestWithParam<int> {
 public:
  static Compiled compile(ir::Module module) { return {std::move(module), kTargets[GetParam()]}; }
  static Compiled compile(const std::string& kernels) { return compile(parseKernels(kernels)); }
};

#define TORNADO_TEST_ON_TARGETS(suite, ...)                            \
  using suite = OnEachTarget;                                          \
  INSTANTIATE_TEST_SUITE_P(Cpu, suite, ::testing::Values(__VA_ARGS__), \
                           [](const auto& test) { return kTargets[test.param].name; })
#define TORNADO_TEST_ON_EACH_TARGET(suite) TORNADO_TEST_ON_TARGETS(suite, 0, 1, 2, 4)

std::vector<int> countFrom(int first, int count);

}  // namespace tornado::cpu::testing
