#include "passes/legalize/gather_loads.h"

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "passes/analysis/subscripts.h"
#include "passes/rewriting/emit.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

// Keeps the sum of an index and a distance from overflowing.
constexpr int kMaxOffset = 1 << 20;

// Loads that could all be made at the place of the first.
struct Group {
  Polynomial base;
  Value* index = nullptr;          // of the first
  int offset = 0;                  // of that from the base
  std::map<int, Value*> elements;  // by offset; null until loaded
};

class Gatherer {
 public:
  explicit Gatherer(ir::Module& module) : module_(module) {}

  void visit(ir::Region& region) {
    std::deque<Group> groups;
    const std::unordered_map<const Op*, Group*> membership = formGroups(region, groups);
    for (Op* op : std::exchange(region.ops, {})) {
      for (ir::Region& nested : op->regions) visit(nested);
      const auto member = membership.find(op);
      if (member == membership.end()) {
        region.ops.push_back(op);
        continue;
      }
      ir::Builder b(module_, region, op->location);
      Value* element = load(b, *op->memory, *member->second, subscripts_.of(op->operands[0]).offset());
      if (element->name.empty()) element->name = op->result()->name;
      replaced[op->result()] = element;
    }
  }

  ValueMap replaced;

 private:
  std::unordered_map<const Op*, Group*> formGroups(const ir::Region& region, std::deque<Group>& groups) {
    std::unordered_map<const Op*, Group*> membership;
    std::unordered_map<const ir::Memory*, std::map<Polynomial::Terms, Group*>> open;
    for (Op* op : region.ops) {
      // What comes after a check or a jump may be out of bounds before it.
      if (!escapesFrom(*op).empty()) open.clear();
      walkFrom(*op, [&](const Op& part) {
        if (part.code == Check || part.effect() == ir::Effect::Sync || ir::isAtomic(part.code)) open.clear();
        if (part.effect() == ir::Effect::Write) open.erase(part.memory);
      });
      if (op->code != Load || op->results.size() != 1 || op->memory->space == ir::Space::Private) continue;
      const Polynomial& index = subscripts_.of(op->operands[0]);
      if (std::abs(int64_t{index.offset()}) > kMaxOffset) continue;
      const Polynomial base = index.withoutOffset();
      Group*& group = open[op->memory][base.terms()];
      if (group == nullptr) group = &groups.emplace_back(Group{base, op->operands[0], index.offset()});
      group->elements[index.offset()] = nullptr;
      membership[op] = group;
    }
    return membership;
  }

  Value* load(ir::Builder& b, ir::Memory& memory, Group& group, int offset) {
    if (Value* loaded = group.elements[offset]) return loaded;
    int width = widestRun(memory);
    const auto isWanted = [&](int first) {
      for (int i = 0; i < width; i++) {
        const auto element = group.elements.find(first + i);
        if (element == group.elements.end() || element->second != nullptr) return false;
      }
      return true;
    };
    while (width > 1 && !(subscripts_.isMultiple(group.base, width) && isWanted(offset & -width))) width /= 2;
    const int first = offset & -width;
    Op* run = b.access(Load, &memory, {plus(b, group.index, first - group.offset)});
    for (int i = 0; i < width; i++) group.elements[first + i] = module_.addResult(*run, memory.element.widened());
    if (width > 1) remark("wide accesses");
    return group.elements[offset];
  }

  ir::Module& module_;
  Subscripts subscripts_;
};

}  // namespace

int widestRun(const ir::Memory& memory) { return memory.element.isWide() ? kRun / 2 : kRun; }

void gatherLoads(ir::Module& module, ir::Function& kernel) {
  Gatherer gatherer(module);
  gatherer.visit(kernel.body);
  substitute(kernel.body.ops, gatherer.replaced);
}

}  // namespace tornado::passes
