#include "passes/reductions/raise_atomics.h"

#include <algorithm>
#include <utility>

#include "passes/reductions/workload.h"
#include "passes/rewriting/replace.h"
#include "passes/rewriting/uses.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

// With fewer, the atomics take less time than a second launch.
constexpr int64_t kLeastThreads = 4096;

bool hasLoneThreads(const ir::Function& kernel) {
  bool adds = false;
  bool cooperates = false;
  ir::walk(kernel.body, [&](const Op& op) {
    adds |= op.code == AtomicAdd || op.code == Reduce;
    // With the last two, one thread may wait for another.
    cooperates |= op.effect() == ir::Effect::Sync || (op.memory != nullptr && op.memory->space == ir::Space::Shared) ||
                  op.code == AtomicCas || op.code == AtomicExchange;
  });
  return kernel.mapping == ir::Mapping::UserGrid && adds && !cooperates;
}

// group_id * group_size + local_id, along that axis.
bool isGlobalId(const Op& op, int axis) {
  const auto is = [&](const Value* value, ir::Opcode code) {
    return value->producer(code) != nullptr && value->op->get<attr::Axis>().axis == axis;
  };
  const Op* product = op.code == Add ? op.operands[0]->producer(Mul) : nullptr;
  return product != nullptr && is(op.operands[1], LocalId) && is(product->operands[0], GroupId) &&
         is(product->operands[1], GroupSize);
}

class GridToLoops {
 public:
  explicit GridToLoops(Version& version) : version_(version) {}

  bool run() {
    if (!measure()) return false;
    ir::Function& kernel = version_.kernel;
    const std::vector<Op*> code = std::exchange(kernel.body.ops, {});
    Builder b(version_.module, kernel.body, code[0]->location);
    ids_.fill(b.i32(0));
    Op* loop = nullptr;
    for (int axis = kernel.dimensions - 1; axis >= 0; axis--) {
      Op* inner = b.append(Parallel, {version_.inKernel(version_.extent[axis], "threads")});
      b.append(loop == nullptr ? Return : Continue)->target = loop;
      loop = inner;
      loop->get<attr::Parallel>().axis = axis;
      ids_[axis] = b.module.addArgument(*loop, ir::kI32, std::string("global_") + "xyz"[axis]);
      b.region = &loop->body();
    }
    b.region->ops = code;
    replaceOps(b.module, *b.region, [&](Builder& at, const Op& op) {
      if (op.code == Return) at.continueTo(loop);
      Value* value = translate(at, op);
      if (value != nullptr) translated_[op.result()] = value;
      return value != nullptr || op.code == Return;
    });
    substitute(kernel.body.ops, translated_);
    kernel.mapping = ir::Mapping::Loops;
    kernel.groupSize = kernel.groupWidth = 0;
    return true;
  }

 private:
  bool measure() {
    Version& v = version_;
    v.kernel.dimensions = 1;
    double threads = 1;
    for (int axis = 0; axis < 3; axis++) {
      Value* count =
          v.host(Mul, {v.convert(v.grid(GroupSize, axis), ir::kI64), v.convert(v.grid(GroupCount, axis), ir::kI64)});
      const ir::Bits expected = v.expected(count).value_or(0);
      threads *= static_cast<double>(expected);
      if (expected > 1) v.kernel.dimensions = axis + 1;
      const bool isFlat = expected == 1;
      if (!v.assume(v.host(isFlat ? Eq : Le, {count, v.i64(isFlat ? 1 : INT32_MAX)}))) return false;
      v.extent[axis] = isFlat ? v.i32(1) : v.convert(count, ir::kI32);
    }
    return threads >= kLeastThreads;
  }

  Value* translate(Builder& b, const Op& op) {
    for (int axis = 0; axis < 3; axis++) {
      if (isGlobalId(op, axis)) return ids_[axis];
    }
    if (op.code < LocalId || op.code > GroupCount) return nullptr;
    const int axis = op.get<attr::Axis>().axis;
    Value* size = version_.inKernel(version_.grid(op.code == GroupCount ? GroupCount : GroupSize, axis), "size");
    return op.code == LocalId || op.code == GroupId ? b.apply(op.code == LocalId ? Rem : Div, {ids_[axis], size})
                                                    : size;
  }

  Version& version_;
  std::array<Value*, 3> ids_{};
  ValueMap translated_;
};

}  // namespace

bool raiseAtomics(std::span<Op* const> ops) {
  UseCounts uses = countUses(ops);
  std::vector<Op*> additions;
  MemorySet observed;
  for (Op* outer : ops) {
    walkFrom(*outer, [&](Op& op) {
      if (op.code == AtomicAdd && op.memory->isGlobal() && uses[op.result()] == 0) {
        additions.push_back(&op);
      } else {
        observed.insert(op.memory);
      }
    });
  }
  std::erase_if(additions, [&](const Op* op) { return observed.contains(op->memory); });
  for (Op* op : additions) {
    op->become(Reduce);
    op->results.clear();
  }
  return !additions.empty();
}

void raiseAtomicsOfGrids(ir::Module& module, const Expectation& expectation, const ReductionTarget& target) {
  const auto raise = [&](Version& version) {
    raiseAtomics(version.kernel.body.ops);
    const auto isAtomic = [](const Op* outer) {
      return ir::contains(*outer, [](const Op& op) { return ir::isAtomic(op.code); });
    };
    if (std::ranges::any_of(version.kernel.body.ops, isAtomic) || !GridToLoops(version).run()) return false;
    const Workload workload = surveyWorkload(version, target);
    return workload.hasTotals || !workload.windows.empty();
  };
  addVersions(module, expectation, hasLoneThreads, {raise});
}

}  // namespace tornado::passes
