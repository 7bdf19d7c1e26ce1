#include "backends/cuda/kernel_notes.h"

#include "codegen/gpu_dialect.h"
#include "passes/legalize/local_memory.h"
#include "simulator/simulator.h"
#include "support/error.h"

namespace tornado::cuda {

KernelNotes::KernelNotes(const ir::Function& kernel, const codegen::ParameterLayout& layout) : isGenerated_(true) {
  for (const size_t index : layout.passed) {
    if (index >= kernel.buffers.size()) break;
    const ir::Memory* buffer = kernel.buffers[index];
    arrays_.push_back({buffer->name, static_cast<unsigned>(buffer->element.bytes())});
  }
  if (codegen::canFault(kernel)) faultParameter_ = static_cast<int>(layout.passed.size() + (layout.spills() ? 1 : 0));
  if (passes::zeroesSharedArrays(kernel)) setupBarriers_ = 1;
}

void KernelNotes::attachTo(CUfunction function, const Driver& driver) const {
  if (!driver.sanitizes()) return;
  std::vector<TornadoSimParameter> parameters;
  parameters.reserve(arrays_.size());
  for (const Array& array : arrays_) parameters.push_back({array.name.c_str(), array.elementBytes});
  // Generated code zeroes each private array, but may read one that was not made and then choose another's value.
  const std::string checks = Options::current().sanitizeChecks + (isGenerated_ ? ",no-unwritten-local" : "");
  const TornadoSimKernel description{checks.c_str(), parameters.data(), static_cast<unsigned>(parameters.size()),
                                     faultParameter_, setupBarriers_};
  if (driver.describeKernel(function, &description) != CUDA_SUCCESS) {
    fail(ErrorKind::InvalidArgument, "{}", driver.lastError());
  }
}

}  // namespace tornado::cuda
