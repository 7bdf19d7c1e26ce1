#include "backends/cuda/jit_options.h"

#include <fmt/ranges.h>

#include <charconv>
#include <ranges>

#include "support/error.h"

namespace tornado::cuda {
namespace {

CUjit_option optionNamed(std::string_view name) {
  static const std::map<std::string_view, CUjit_option> kKnown{
      {"CU_JIT_CACHE_MODE", CU_JIT_CACHE_MODE},
      {"CU_JIT_GENERATE_DEBUG_INFO", CU_JIT_GENERATE_DEBUG_INFO},
      {"CU_JIT_GENERATE_LINE_INFO", CU_JIT_GENERATE_LINE_INFO},
      {"CU_JIT_LOG_VERBOSE", CU_JIT_LOG_VERBOSE},
      {"CU_JIT_MAX_REGISTERS", CU_JIT_MAX_REGISTERS},
      {"CU_JIT_OPTIMIZATION_LEVEL", CU_JIT_OPTIMIZATION_LEVEL},
      {"CU_JIT_TARGET", CU_JIT_TARGET},
  };
  if (const auto found = kKnown.find(name); found != kKnown.end()) return found->second;
  fail(ErrorKind::InvalidArgument, "'{}' is not a compiler flag for PTX. These are, each followed by a number: {}",
       name, fmt::join(std::views::keys(kKnown), ", "));
}

}  // namespace

void addJitOptions(JitOptions& options, std::span<const std::string> flags) {
  for (size_t i = 0; i < flags.size(); i += 2) {
    const CUjit_option option = optionNamed(flags[i]);
    const std::string number = i + 1 < flags.size() ? flags[i + 1] : "";
    const char* last = number.data() + number.size();
    const auto [end, error] = std::from_chars(number.data(), last, options[option]);
    if (error != std::errc() || end != last) {
      fail(ErrorKind::InvalidArgument, "The compiler flag {} takes a number, not '{}'", flags[i], number);
    }
  }
}

}  // namespace tornado::cuda
