#include "backends/cuda/tensor_support.h"

#include "ir/tensor.h"
#include "runtime/tensor_cores_missing.h"

namespace tornado::cuda {
namespace {

struct Requirement {
  std::string_view feature;
  int architecture = 0;
  std::string_view generation;
  Version release;
};

Requirement requirementOf(const ir::Op& op) {
  if (op.code == ir::Opcode::MatrixMultiply && formatOf(op) >= ir::MatrixFormat::E4M3)
    return {"FP8 MMA operations", 89, "Ada", {12, 4}};
  if (op.code == ir::Opcode::MatrixMultiply || op.code == ir::Opcode::LoadMatrix)
    return {"MMA operations", 80, "Ampere", {11, 0}};
  if (op.code >= ir::Opcode::AsyncCopy && op.code <= ir::Opcode::AsyncWait)
    return {"asynchronous copies", 80, "Ampere", {11, 0}};
  return {};
}

void check(const ir::Function& kernel, const Target& target, std::optional<CompilerRelease> compiler) {
  Requirement most;
  const ir::Location* location = nullptr;
  ir::walk(kernel.body, [&](const ir::Op& op) {
    if (const Requirement own = requirementOf(op); own.architecture > most.architecture) {
      most = own;
      location = op.location;
    }
  });
  if (target.architecture < most.architecture) {
    throw runtime::TensorCoresMissing(fmt::format(
        "Kernel {} uses {}, which need sm_{} ({}) or later, and it is being compiled for sm_{}{}", kernel.name,
        most.feature, most.architecture, most.generation, target.architecture, ir::callChain(location)));
  }
  if (compiler && most.release > compiler->version) {
    throw runtime::TensorCoresMissing(fmt::format("Kernel {} uses {}, which need {} {} or later, and this is {}{}",
                                                  kernel.name, most.feature, compiler->name, most.release.text(),
                                                  compiler->version.text(), ir::callChain(location)));
  }
}

}  // namespace

void checkTensorSupport(const ir::Module& module, const Target& target, std::optional<CompilerRelease> compiler) {
  for (const ir::Function& kernel : module.kernels) check(kernel, target, compiler);
}

}  // namespace tornado::cuda
