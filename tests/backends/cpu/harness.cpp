#include "backends/cpu/harness.h"

#include <numeric>
#include <regex>

#include "backends/cpu/backend.h"
#include "backends/cpu/program.h"
#include "ir/text.h"

namespace tornado::cpu::testing {

runtime::Device& device() {
  static const auto devices = openBackend();
  return *devices.front();
}

ir::Module parseKernels(const std::string& text) {
  return ir::parse(R"(tornado-ir 1
fault index "java.lang.IndexOutOfBoundsException" "Index %d out of bounds for length %d" (I, I)
fault divisor "java.lang.ArithmeticException" "/ by zero" ()
fault throw "java.lang.IllegalStateException" "%d %d" (I, I)
entry "test" () { return }
)" + text + "\n");
}

Compiled::Compiled(ir::Module module, const runtime::CompileOptions& options)
    : program_(device().compile(module, options)) {}

Compiled::Compiled(ir::Module module, const Target& target) {
  // A processor without AVX2 has no longer vectors to leave out.
  const Processor processor =
      Processor::current().hasFma ? Processor::named(target.architecture) : Processor::current();
  runtime::CompileOptions options{.fuseMultiplyAdd = false};
  options.observer.afterPass = [&](std::string_view pass, const ir::Module& result) {
    if (pass == "legalising: vectorize") vectorized_ = ir::print(result);
  };
  const int vectorBytes = target.vectorBytes > 0 ? target.vectorBytes : processor.vectorBytes;
  program_ = std::make_shared<Program>(
      module, options, ir::Target{.vectorBytes = vectorBytes, .hasFma = processor.hasFma}, processor, target.registers);
}

std::optional<runtime::Fault> Compiled::run(const Call& call) const {
  std::vector<std::unique_ptr<runtime::Buffer>> owned;
  std::vector<runtime::Buffer*> buffers;
  buffers.reserve(call.buffers.size());
  for (const Array& array : call.buffers) buffers.push_back(owned.emplace_back(device().alias(array)).get());
  const runtime::Grid grid{call.extent, call.local};
  const auto queue = device().createQueue();
  queue->launch({program_.get(), call.kernel, call.extent, &grid, buffers, call.scalars});
  return queue->finish();
}

::testing::AssertionResult Compiled::isVectorizedWith(const std::string& pattern) const {
  return ::testing::AssertionResult(std::regex_search(vectorized_, std::regex(pattern))) << vectorized_;
}

int Compiled::lanes(size_t kernel) const { return static_cast<const Program&>(*program_).kernel(kernel).lanes; }

std::vector<int> countFrom(int first, int count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

}  // namespace tornado::cpu::testing
