#include "ir/placement.h"

#include <fmt/format.h>

namespace tornado::ir {
namespace {

constexpr int kAnyDimension = 3;

bool namesMemory(Opcode code) {
  const Signature signature = info(code).signature;
  return (signature >= Signature::Load && signature <= Signature::AtomicCas) || code == Opcode::LoadMatrix ||
         code == Opcode::AsyncCopy || code == Opcode::AsyncSource;
}

bool choosesLaunch(Opcode code) {
  return code == Opcode::HasGrid || code == Opcode::Independent || code == Opcode::Length;
}

bool needsOrder(const Op& op) {
  const auto* combine = op.find<attr::Combine>();
  return op.code == Opcode::Scan || (combine != nullptr && combine->with >= Opcode::Lt && combine->with <= Opcode::Ge);
}

class Inspector {
 public:
  explicit Inspector(const Module& module) : isLowered_(!module.kernels.empty()) {
    inGroups_ = module.entry.mapping != Mapping::Loops;
    inspect(module.entry.body, kAnyDimension);
    inKernel_ = true;
    for (const Function& kernel : module.kernels) {
      inGroups_ = kernel.mapping != Mapping::Loops;
      inspect(kernel.body, kernel.mapping == Mapping::Loops ? kernel.dimensions : 0);
    }
    for (const Function& test : module.tests) inspect(test.body, test.dimensions);
  }

  std::optional<Violation> violation;

 private:
  void require(bool condition, const Op& op, std::string_view problem) {
    if (!condition && !violation) violation = {&op, fmt::format("{} {}", info(op.code).mnemonic, problem)};
  }

  // Parallel ops here may use the dimensions below `freeDimensions`.
  void inspect(const Region& region, int freeDimensions) {
    for (const Op* op : region.ops) {
      const bool isParallel = op->code == Opcode::Parallel;
      require(op->memory == nullptr || namesMemory(op->code), *op, "takes no memory");
      require(!choosesLaunch(op->code) || (isLowered_ && !inKernel_), *op, "belongs in an entry that launches kernels");
      require(op->code != Opcode::Sin || op->results.size() == 1, *op, "has one result until it is legalised");
      require(op->code != Opcode::Print || !inKernel_, *op, "belongs in the entry");
      require(op->find<attr::Combine>() == nullptr || inKernel_ || !isLowered_, *op, "belongs in a kernel");
      require(!inGroups_ || !needsOrder(*op), *op, "needs an order of iterations, which a kernel of groups lacks");
      require(!isParallel || op->get<attr::Parallel>().axis < freeDimensions, *op,
              "has a dimension that its kernel lacks, or that is not below that of the parallel op around it");
      for (const Region& nested : op->regions)
        inspect(nested, isParallel ? op->get<attr::Parallel>().axis : freeDimensions);
    }
  }

  bool isLowered_;
  bool inKernel_ = false;
  bool inGroups_ = false;
};

}  // namespace

std::optional<Violation> findMisplacedOp(const Module& module) { return Inspector(module).violation; }

}  // namespace tornado::ir
