#include "backends/cpu/harness.h"

#include <numeric>

#include "backends/cpu/backend.h"
#include "backends/cpu/program.h"
#include "ir/text.h"
#include "ir/verifier.h"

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

Compiled::Compiled(ir::Module module, const runtime::CompileOptions& options, int registers)
    : program_(registers == 0 ? device().compile(module, options)
                              : std::make_shared<Program>(module, options, registers)) {
  ir::verify(module, "the vectoriser");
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

int Compiled::lanes(size_t kernel) const { return static_cast<const Program&>(*program_).kernel(kernel).lanes; }

std::vector<int> countFrom(int first, int count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

}  // namespace tornado::cpu::testing
