#include "passes/reductions/scan.h"

#include <algorithm>
#include <utility>

#include "passes/analysis/variance.h"
#include "passes/outline/outline.h"
#include "passes/parallelize/twin_launches.h"
#include "passes/reductions/combine.h"
#include "passes/reductions/totals.h"
#include "passes/rewriting/emit.h"
#include "passes/rewriting/replace.h"
#include "passes/simplify/simplify.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Memory;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

constexpr int kLeastChunk = 8;
// One thread scans so many totals by itself.
constexpr int kMostSerialTotals = 256;

bool isScan(const Op& op) { return op.code == Scan && op.memory->isGlobal(); }

bool scansInParallel(const ir::Function& kernel) {
  return kernel.dimensions > 0 &&
         std::ranges::any_of(kernel.body.ops, [](const Op* op) { return ir::contains(*op, isScan); });
}

// Cuts a kernel of one parallel loop down to what computes the terms of its scans.
class TermSlice {
 public:
  TermSlice(ir::Module& module, ir::Function& kernel) : module_(module), kernel_(kernel), unknown_(newUnknown()) {}

  // Fails if they take a result of a scan, or something that the iteration may have stored.
  bool run() {
    removeEffects(kernel_.body, false);
    substitute(kernel_.body.ops, standIns_);
    removeChecks(kernel_.body, Variance(kernel_.body.ops, {unknown_}), nullptr, false);
    simplify(module_, kernel_);
    return std::ranges::all_of(freeValues(kernel_.body.ops),
                               [&](const Value* input) { return std::ranges::count(kernel_.parameters, input) != 0; });
  }

 private:
  Value* newUnknown() { return module_.newValue(ir::kI32, Value::Kind::Parameter); }

  void removeEffects(ir::Region& region, bool isRepeated) {
    for (Op* op : std::exchange(region.ops, {})) {
      if (op->code == Loop && !isRepeated) written_.merge(writtenIn(op->body()));
      for (ir::Region& nested : op->regions) removeEffects(nested, isRepeated || op->code == Loop);
      const bool isGlobal = op->memory != nullptr && op->memory->isGlobal();
      if (isGlobal && op->effect() == ir::Effect::Write) written_.insert(op->memory);
      const bool isKnown = !isGlobal || !written_.contains(op->memory);
      if (isKnown || isScan(*op)) region.ops.push_back(op);
      if (isKnown) continue;
      Builder b(module_, region, op->location);
      for (const Value* result : op->results)
        standIns_[result] = b.convert(b.mul(unknown_, newUnknown()), result->type);
    }
  }

  // The last step meets the same faults, and reports them. Here they only end the iteration.
  void removeChecks(ir::Region& region, const Variance& variance, Op* loop, bool isUnsure) {
    for (Op* op : std::exchange(region.ops, {})) {
      for (ir::Region& nested : op->regions)
        removeChecks(nested, variance, op->code == Parallel ? op : loop, isUnsure || variance.ofControl(*op) != 0);
      Builder b(module_, region, op->location);
      const auto leave = [&](Builder at) { at.append(loop != nullptr ? Continue : Return)->target = loop; };
      if (op->code == Unreachable) {
        leave(b);
      } else if (op->code != Check) {
        region.ops.push_back(op);
      } else if (!isUnsure && variance.of(op->operands[0]) == 0) {
        leave(b.inside(b.guard(b.negate(op->operands[0]))));
      }
    }
  }

  ir::Module& module_;
  ir::Function& kernel_;
  Value* unknown_;     // a factor of every stand-in
  MemorySet written_;  // so far
  ValueMap standIns_;
};

class ScanSplitter {
 public:
  ScanSplitter(Builder& host, int mostChunks) : host_(host), module_(host.module), mostChunks_(mostChunks) {}

  void append(const Op& launch) {
    Op* totals = mostChunks_ > 1 && findElements(launch) ? orderedTwinOf(module_, launch, 1) : nullptr;
    if (totals == nullptr || !TermSlice(module_, kernelOf(*totals)).run()) {
      host_.region->ops.push_back(orderedTwinOf(module_, launch, 0));
      return;
    }
    Value* wanted = host_.apply(Div, {totals->operands[0], host_.i32(kLeastChunk)});
    chunks_ = named(host_.apply(Min, {host_.apply(Max, {wanted, host_.i32(1)}), host_.i32(mostChunks_)}), "chunks");
    for (Element& element : elements_) {
      const std::string& name = element.memory->name;
      element.partials =
          module_.newMemory(name + "_partials", element.memory->element, ir::Space::Temporary, mostChunks_);
      element.reached = module_.newMemory(name + "_reached", ir::kI32, ir::Space::Temporary, mostChunks_);
    }
    launchChunks(*totals, Step::Totals);
    scanTotals();
    launchChunks(*orderedTwinOf(module_, launch, 1), Step::Results);
    remark("parallel scan");
  }

 private:
  enum class Step : uint8_t { Totals, Results };

  struct Element {
    Memory* memory;
    Value* index;  // on the host
    ir::Opcode combine;
    // For each chunk. If none comes to the element, none has checked its index.
    Memory* partials = nullptr;
    Memory* reached = nullptr;
  };

  ir::Function& kernelOf(const Op& launch) { return module_.kernels[launch.get<attr::Launch>().kernel]; }

  // Elements of one memory are told apart by their constant indices.
  size_t elementOf(const Op& scan) const {
    const auto isIt = [&](const Element& element) {
      return element.memory == scan.memory && (!element.index->isConstant() || element.index == scan.operands[0]);
    };
    return std::ranges::find_if(elements_, isIt) - elements_.begin();
  }

  bool findElements(const Op& launch) {
    HostIndices indices(host_, launch);
    std::unordered_map<const Memory*, const Value*> firstIndex;
    bool isRegular = true;
    ir::walk(kernelOf(launch).body, [&](const Op& op) {
      if (!isScan(op) || !isRegular) return;
      const Value* first = firstIndex.emplace(op.memory, op.operands[0]).first->second;
      Value* index = indices.of(op);
      isRegular = index != nullptr && index->isConstant() == op.operands[0]->isConstant() &&
                  (first == op.operands[0] || (first->isConstant() && index->isConstant()));
      if (isRegular && elementOf(op) == elements_.size()) elements_.push_back({op.memory, index, combineOf(op)});
      isRegular = isRegular && elements_[elementOf(op)].combine == combineOf(op);
    });
    return isRegular;
  }

  // Makes an iteration of the parallel loop a whole chunk, which scans into private cells.
  void launchChunks(Op& launch, Step step) {
    ir::Function& kernel = kernelOf(launch);
    Op& loop = *nestOf(kernel).front();
    Value* chunks =
        kernel.parameters.emplace_back(module_.newValue(ir::kI32, Value::Kind::Parameter, nullptr, "chunks"));
    launch.operands.push_back(launch.operands[0] = chunks_);

    Op* iteration = module_.newOp(Block, {}, loop.location);
    for (Op* jump : jumpsTo(loop, Continue)) {
      jump->become(Break);
      jump->target = iteration;
    }
    iteration->body().ops = std::exchange(loop.body().ops, {});
    const Value* number = std::exchange(loop.body().arguments, {})[0];
    Value* chunk = module_.addArgument(loop, ir::kI32, "chunk");
    Builder b(module_, loop.body(), loop.location);
    Value* zero = b.i32(0);

    std::vector<std::pair<Memory*, Memory*>> cells;  // the running value, and whether it was reached
    for (const Element& element : elements_) {
      const ir::Type type = element.memory->element;
      const auto& [own, reached] =
          cells.emplace_back(module_.newMemory(element.memory->name + "_own", type, ir::Space::Private, 1),
                             module_.newMemory("reached", ir::kI32, ir::Space::Private, 1));
      b.store(own, zero,
              step == Step::Totals ? identityOf(b, element.combine, type.widened()) : b.load(element.partials, chunk));
      b.store(reached, zero, zero);
    }
    replaceOps(module_, iteration->body(), [&](Builder& at, Op& op) {
      if (!isScan(op)) return false;
      const auto& [own, reached] = cells[elementOf(op)];
      at.store(reached, zero, b.i32(1));
      op.memory = own;
      op.operands[0] = zero;
      return false;
    });

    Value* count = b.apply(Max, {std::exchange(loop.operands[0], chunks), zero});
    Value* size = b.add(b.apply(Div, {b.sub(count, b.i32(1)), chunks}), b.i32(1));
    Value* first = b.mul(chunk, size);
    LoopBody each = beginCountedLoop(b, zero, b.apply(Min, {size, b.sub(count, first)}));
    substitute(iteration->body().ops, {{number, named(plus(each.builder, first, each.counter), number->name)}});
    each.builder.region->ops.push_back(iteration);
    endCountedLoop(each, b.i32(1));
    for (size_t i = 0; step == Step::Totals && i < cells.size(); i++) {
      b.store(elements_[i].partials, chunk, b.load(cells[i].first, zero));
      b.store(elements_[i].reached, chunk, b.load(cells[i].second, zero));
    }
    b.continueTo(&loop);
    listBuffers(kernel);
    host_.region->ops.push_back(&launch);
  }

  void scanTotals() {
    ir::Region code;
    Builder b(module_, code, host_.location);
    Op* loop = b.append(Parallel, {chunks_});
    b.append(Return);
    Value* chunk = module_.addArgument(*loop, ir::kI32, "chunk");
    Builder each = b.inside(loop);
    for (const Element& element : elements_) {
      Guarded reached(each, each.apply(Ne, {each.load(element.reached, chunk), b.i32(0)}));
      Builder& at = reached.body;
      Op* scan = at.access(Scan, element.memory, {element.index, at.load(element.partials, chunk)});
      scan->get<attr::Combine>().with = element.combine;
      at.store(element.partials, chunk, scan->result());
      reached.end();
    }
    each.continueTo(loop);

    ir::Region unplaced;
    Builder aside(module_, unplaced, host_.location);
    outlineKernel(aside, code.ops, {chunks_, b.i32(1), b.i32(1)}).dimensions = 1;
    ScanSplitter(host_, mostChunks_ / kMostSerialTotals).append(*unplaced.ops.back());
  }

  Builder& host_;
  ir::Module& module_;
  int mostChunks_;
  std::vector<Element> elements_;
  Value* chunks_ = nullptr;
};

}  // namespace

void splitScans(ir::Module& module, const ReductionTarget& target) {
  replaceOps(module, module.entry.body, [&](Builder& host, const Op& op) {
    if (op.code != Launch || !scansInParallel(module.kernels[op.get<attr::Launch>().kernel])) return false;
    ScanSplitter(host, target.scanChunks).append(op);
    return true;
  });
}

}  // namespace tornado::passes
