#include "passes/fusion/fuse.h"

#include <algorithm>
#include <deque>
#include <map>

#include "passes/fusion/forward_stores.h"
#include "passes/fusion/importer.h"
#include "passes/outline/outline.h"
#include "passes/simplify/cleanup.h"
#include "passes/simplify/simplify.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Opcode;
using ir::Region;
using ir::Value;

// Each array that is written, and whether a later part reads what the last one to write it left.
std::map<size_t, bool> writtenArrays(std::span<const FusionPart> parts) {
  std::map<size_t, bool> isHandedOn;
  for (const FusionPart& part : parts) {
    for (const Op* op : part.kernel->accesses) {
      if (const auto found = isHandedOn.find(part.arrays[op->memory->id]); found != isHandedOn.end()) {
        found->second = true;
      }
    }
    for (const Op* op : part.kernel->accesses) {
      if (op->code != Opcode::Load) isHandedOn[part.arrays[op->memory->id]] = false;
    }
  }
  return isHandedOn;
}

void removeStores(Region& region, const std::set<size_t>& arrays) {
  std::erase_if(region.ops,
                [&](const Op* op) { return op->effect() == ir::Effect::Write && arrays.contains(op->memory->id); });
  for (Op* op : region.ops) {
    for (Region& nested : op->regions) removeStores(nested, arrays);
  }
}

class Fuser {
 public:
  Fuser(std::span<const FusionPart> parts, const FusedLayout& layout) : parts_(parts) {
    for (const FusionPart& part : parts) {
      importers_.emplace_back(module_, addMemories(part)).addParameters(*part.kernel->function, module_.entry);
      addToName(part.kernel->function->name);
    }
    for (size_t i = 0; i < parts.size(); ++i) {
      if (parts[i].start == nullptr) continue;
      importers_[i].copy(parts[i].start->body, start_);
      start_.ops.pop_back();
    }
    Region& body = addNest();
    for (size_t i = 0; i < parts.size(); ++i) addBody(*parts[i].kernel->nest.back(), importers_[i], body);
    Builder(module_, body, nest_.back()->location).continueTo(nest_.back());
    onlyWritten_ = forwardStores(module_, body, ownAccesses(layout));
  }

  bool onlyWrites(size_t array) const { return onlyWritten_.contains(array); }

  ir::Module finish(const std::set<size_t>& unstored) && {
    removeStores(kernel_, unstored);
    Builder host(module_, module_.entry.body, nest_.front()->location);
    std::array<Value*, 3> extent{host.i32(1), host.i32(1), host.i32(1)};
    removeStores(start_, unstored);
    if (!start_.ops.empty()) {
      Builder(module_, start_).append(Opcode::Return);
      outlineKernel(host, start_.ops, extent);
    }
    const ValueSet inside = definedIn(kernel_.ops);
    ValueMap computed;
    for (const Op* loop : nest_)
      extent.at(loop->get<attr::Parallel>().axis) = recompute(host, loop->operands[0], inside, computed);
    outlineKernel(host, kernel_.ops, extent).dimensions = static_cast<int>(nest_.size());
    host.append(Opcode::Return);
    simplify(module_);
    removeUnused(module_);
    return std::move(module_);
  }

 private:
  // "Demo.scale" and "Demo.add" give "Demo.scale+add".
  void addToName(std::string_view name) {
    std::string& whole = module_.entry.name;
    whole += whole.empty() ? std::string(name) : "+" + std::string(name.substr(name.rfind('.') + 1));
  }

  std::vector<ir::Memory*> addMemories(const FusionPart& part) {
    std::vector<ir::Memory*> memories(part.arrays.size());
    for (const Op* op : part.kernel->accesses) {
      const size_t array = part.arrays[op->memory->id];
      while (module_.memories.size() <= array) module_.newMemory({}, ir::kI32, ir::Space::Argument);
      ir::Memory& memory = module_.memories[array];
      if (memory.name.empty()) memory.name = op->memory->name;
      memory.element = op->memory->element;
      memories[op->memory->id] = &memory;
    }
    return memories;
  }

  // The loops, with what each part computes around them. Returns the innermost region, empty.
  Region& addNest() {
    Region* region = &kernel_;
    for (size_t depth = 0; depth < parts_[0].kernel->nest.size(); ++depth) {
      for (size_t i = 0; i < parts_.size(); ++i) {
        const ElementwiseKernel& kernel = *parts_[i].kernel;
        for (const Op* op : (depth == 0 ? kernel.function->body : kernel.nest[depth - 1]->body()).ops) {
          if (op == kernel.nest[depth]) break;
          region->ops.push_back(importers_[i].copy(*op));
        }
      }
      const Op& model = *parts_[0].kernel->nest[depth];
      Builder builder(module_, *region, importers_[0].copyOf(model.location));
      Op* loop = builder.append(Opcode::Parallel, {importers_[0].copyOf(model.operands[0])});
      loop->get<attr::Parallel>().axis = model.get<attr::Parallel>().axis;
      Value* counter = module_.addArgument(*loop, ir::kI32, model.body().arguments[0]->name);
      for (size_t i = 0; i < parts_.size(); ++i) {
        importers_[i].map(parts_[i].kernel->nest[depth]->body().arguments[0], counter);
      }
      builder.append(depth == 0 ? Opcode::Return : Opcode::Continue)->target = depth == 0 ? nullptr : nest_.back();
      nest_.push_back(loop);
      region = &loop->body();
    }
    return *region;
  }

  // Ending the part's iteration becomes leaving a block, if it can happen early.
  void addBody(const Op& loop, Importer& importer, Region& body) {
    Op* block = module_.newOp(Opcode::Block, {}, importer.copyOf(loop.location));
    importer.map(&loop, block);
    importer.copy(loop.body(), block->body());
    const std::vector<Op*> ends = jumpsTo(*block, Opcode::Continue);
    const std::vector<Op*>& ops = block->body().ops;
    if (ends == std::vector{ops.back()}) {
      body.ops.insert(body.ops.end(), ops.begin(), ops.end() - 1);
      return;
    }
    for (Op* end : ends) end->become(Opcode::Break);
    body.ops.push_back(block);
  }

  OwnAccesses ownAccesses(const FusedLayout& layout) const {
    OwnAccesses accesses;
    for (const SharedArray& shared : layout.shared) {
      auto lane = shared.lanes.begin();
      for (size_t i = 0; i < parts_.size(); ++i) {
        for (const Op* op : parts_[i].kernel->accesses) {
          if (parts_[i].arrays[op->memory->id] != shared.array) continue;
          accesses[importers_[i].copyOf(op)] = {static_cast<uint32_t>(shared.array), *lane++};
        }
      }
    }
    return accesses;
  }

  std::span<const FusionPart> parts_;
  ir::Module module_;
  std::deque<Importer> importers_;  // for each part
  Region start_;
  Region kernel_;
  std::vector<Op*> nest_;
  std::set<uint32_t> onlyWritten_;
};

}  // namespace

ir::Module fuse(std::span<const FusionPart> parts, const FusedLayout& layout, const std::set<size_t>& unstored) {
  return Fuser(parts, layout).finish(unstored);
}

std::vector<Intermediate> findIntermediates(std::span<const FusionPart> parts, const FusedLayout& layout) {
  const std::map<size_t, bool> written = writtenArrays(parts);
  std::vector<Intermediate> intermediates;
  for (const SharedArray& shared : layout.shared) {
    if (!written.at(shared.array)) continue;
    Fuser fuser(parts, layout);
    if (!fuser.onlyWrites(shared.array)) continue;
    std::set<size_t> others;
    for (const auto& entry : written) {
      if (entry.first != shared.array) others.insert(entry.first);
    }
    const ir::Module alone = std::move(fuser).finish(others);

    Intermediate intermediate{shared.array};
    ir::walk(alone.kernels[0].body, [&](const Op& op) {
      if (op.code == Opcode::Load) intermediate.sources.insert(op.memory->id);
    });
    if (std::ranges::none_of(intermediate.sources, [&](size_t source) { return written.contains(source); })) {
      intermediates.push_back(std::move(intermediate));
    }
  }
  return intermediates;
}

}  // namespace tornado::passes
