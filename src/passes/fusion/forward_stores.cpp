#include "passes/fusion/forward_stores.h"

#include <algorithm>

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Opcode;
using ir::Region;
using ir::Value;

using Contents = std::map<OwnElement, Value*>;

// What a load would give after a store of `value`.
Value* asLoaded(ir::Builder builder, ir::Type element, Value* value) {
  switch (element.scalar) {
    case ir::Scalar::I8: return builder.apply(Opcode::ToByte, {value});
    case ir::Scalar::I16: return builder.apply(Opcode::ToShort, {value});
    case ir::Scalar::U16: return builder.apply(Opcode::And, {value, builder.i32(0xffff)});
    default: return value;
  }
}

class Forwarder {
 public:
  Forwarder(ir::Module& module, const OwnAccesses& accesses) : module_(module), accesses_(accesses) {}

  // Returns the contents at the region's end.
  Contents visit(Region& region, Contents contents) {
    for (Op* op : std::exchange(region.ops, {})) {
      for (Value*& operand : op->operands) operand = lookUp(replaced_, operand);
      if (const auto own = accesses_.find(op); own != accesses_.end()) {
        visitAccess(region, *op, contents[own->second]);
        continue;
      }
      region.ops.push_back(op);
      if (op->code == Opcode::Break) exits_[op->target].push_back({op, contents});
      for (Region& nested : op->regions) visit(nested, contents);
      if (!op->regions.empty()) contents = join(*op, contents);
    }
    return contents;
  }

 private:
  struct Exit {
    Op* jump;
    Contents contents;
  };

  void visitAccess(Region& region, Op& op, Value*& known) {
    if (op.code == Opcode::Load && known != nullptr) {
      replaced_[op.result()] = known;
      return;
    }
    region.ops.push_back(&op);
    known = op.code == Opcode::Load ? op.result()
                                    : asLoaded({module_, region, op.location}, op.memory->element, op.operands[1]);
  }

  // What is known on every way out of the op, and changed on one, becomes one of its results.
  Contents join(Op& op, const Contents& before) {
    const std::vector<Exit>& exits = exits_[&op];
    Contents after;
    if (exits.empty()) return after;
    for (const auto& entry : exits.front().contents) {
      const OwnElement& element = entry.first;
      if (!std::ranges::all_of(exits, [&](const Exit& exit) { return exit.contents.contains(element); })) continue;
      const auto old = before.find(element);
      const auto keepsOld = [&](const Exit& exit) { return exit.contents.at(element) == old->second; };
      if (old != before.end() && std::ranges::all_of(exits, keepsOld)) {
        after.insert(*old);
        continue;
      }
      after[element] = module_.addResult(op, entry.second->type, module_.memories[element.first].name + "_element");
      for (const Exit& exit : exits) exit.jump->operands.push_back(exit.contents.at(element));
    }
    return after;
  }

  ir::Module& module_;
  const OwnAccesses& accesses_;
  ValueMap replaced_;
  std::unordered_map<const Op*, std::vector<Exit>> exits_;
};

// Goes backwards. Every way through the body passes each op of its outermost region.
void removeOverwrittenStores(Region& region, const OwnAccesses& accesses, std::set<OwnElement>& overwritten,
                             bool isOutermost) {
  for (size_t i = region.ops.size(); i-- > 0;) {
    Op& op = *region.ops[i];
    for (Region& nested : op.regions) removeOverwrittenStores(nested, accesses, overwritten, false);
    const auto own = accesses.find(&op);
    if (own == accesses.end()) continue;
    if (op.code == Opcode::Load) {
      overwritten.erase(own->second);
    } else if (overwritten.contains(own->second)) {
      region.ops.erase(region.ops.begin() + i);
    } else if (isOutermost) {
      overwritten.insert(own->second);
    }
  }
}

}  // namespace

std::set<uint32_t> forwardStores(ir::Module& module, Region& body, const OwnAccesses& accesses) {
  const Contents atEnd = Forwarder(module, accesses).visit(body, {});
  std::set<OwnElement> overwritten;
  removeOverwrittenStores(body, accesses, overwritten, true);

  std::set<uint32_t> onlyWritten;
  for (const auto& [op, element] : accesses) onlyWritten.insert(element.first);
  ir::walk(body, [&](const Op& op) {
    const auto own = accesses.find(&op);
    if (own != accesses.end() && (op.code == Opcode::Load || !atEnd.contains(own->second))) {
      onlyWritten.erase(op.memory->id);
    }
  });
  return onlyWritten;
}

}  // namespace tornado::passes
