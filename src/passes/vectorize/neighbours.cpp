#include "passes/vectorize/neighbours.h"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_set>

#include "passes/analysis/subscripts.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using namespace ir;

constexpr size_t kFarthestNeighbour = 96;

bool isSingleLoad(const Op& op) { return op.code == Opcode::Load && op.results.size() == 1; }
bool isSingleStore(const Op& op) { return op.code == Opcode::Store && op.operands.size() == 2; }

// Whether no access to the memory may be moved past the op, whatever its index.
bool isObstacle(Op& op, const Memory* memory) {
  if (op.code == Opcode::Require || op.isTerminator() || !escapesFrom(op).empty()) return true;
  return contains(op, [&](const Op& nested) {
    if (nested.effect() == Effect::Fault || nested.effect() == Effect::Sync || nested.code == Opcode::Loop) return true;
    return nested.memory == memory && (&nested != &op || (op.code != Opcode::Load && op.code != Opcode::Store));
  });
}

// Accesses by their distance from the first of them.
struct Record {
  std::map<int, Op*> fields;

  int lowest() const { return fields.begin()->first; }
  int length() const { return fields.rbegin()->first - lowest() + 1; }
  bool hasRoomFor(int64_t distance, int most) const {
    return distance > lowest() + length() - 1 - most && distance < lowest() + most && !fields.contains(distance);
  }
};

class Joiner {
 public:
  Joiner(Module& module, const Divergence& divergence) : module_(module), divergence_(divergence) {}

  bool visit(Region& region) {
    bool found = false;
    for (Op* op : region.ops) {
      // A `parallel` op has lanes of its own.
      if (op->code == Opcode::Parallel) continue;
      for (Region& nested : op->regions) found |= visit(nested);
    }
    for (size_t i = 0; i < region.ops.size();) {
      const bool joined = joinWithLater(region.ops, i);
      found |= joined;
      if (!joined) ++i;
    }
    return found;
  }

 private:
  bool joinWithLater(std::vector<Op*>& ops, size_t position) {
    const Op& op = *ops[position];
    if ((!isSingleLoad(op) && !isSingleStore(op)) || divergence_.isVarying(op.memory)) return false;
    const std::optional<int32_t> stride = divergence_.shape(op.operands[0]).stride;
    if (stride) {
      if (*stride < 2 || *stride > kLargestStride) return false;
      return isSingleLoad(op) ? joinLoads(ops, position, stride, std::min(*stride, kMostFields))
                              : joinStores(ops, position, *stride);
    }
    if (!isSingleLoad(op)) return false;
    return joinLoads(ops, position, {}, kMostFields) ||
           (op.memory->element.bytes() == 4 && joinLoads(ops, position, {}, 2));
  }

  std::optional<int64_t> distance(const Op& from, const Op& to) {
    const Polynomial difference = subscripts_.of(to.operands[0]) - subscripts_.of(from.operands[0]);
    return difference.isConstant() ? std::optional(difference.offset()) : std::nullopt;
  }

  // The loads meet behind the last bounds check among them. Those that move down take along what is computed from them.
  bool joinLoads(std::vector<Op*>& ops, size_t position, std::optional<int32_t> stride, int most) {
    Op& first = *ops[position];
    Record record{{{0, &first}}};
    std::unordered_set<const Op*> delayed{&first};
    std::vector<int64_t> stored;
    bool canMoveDown = true;
    size_t checked = position + 1;
    size_t place = checked;
    for (size_t i = position + 1; i < std::min(ops.size(), position + kFarthestNeighbour); ++i) {
      Op& op = *ops[i];
      const bool depends =
          std::ranges::any_of(op.operands, [&](const Value* value) { return delayed.contains(value->op); });
      if (op.code == Opcode::Require && canMoveDown && !depends) {
        checked = i + 1;
        continue;
      }
      if (isObstacle(op, first.memory)) break;
      const bool isNear = op.memory == first.memory && distance(first, op);
      const int64_t field = isNear ? *distance(first, op) : 0;
      if (op.memory == first.memory && op.code == Opcode::Store) {
        if (!isNear || !stride || !isSingleStore(op)) break;
        stored.push_back(field);
      }
      const auto overwrites = [&](int64_t other) { return (other - field) % *stride == 0; };
      if (isSingleLoad(op) && isNear && record.hasRoomFor(field, most) && std::ranges::none_of(stored, overwrites)) {
        record.fields[static_cast<int>(field)] = &op;
        delayed.insert(&op);
        place = checked;
      } else if (op.isPure()) {
        if (depends) delayed.insert(&op);
      } else if (depends || op.code != Opcode::Load) {
        canMoveDown = false;
      }
    }
    // At varying indices only pairs and runs of four can be loaded, and such a run costs more than two gathers.
    if (record.fields.size() < 2 || (!stride && (record.length() != most || 2 * std::ssize(record.fields) <= most))) {
      return false;
    }

    Region joint;
    Builder b(module_, joint, first.location);
    Op& load = *b.access(Opcode::Load, first.memory, {b.add(first.operands[0], b.i32(record.lowest()))});
    for (int field = record.lowest(); field < record.lowest() + record.length(); ++field) {
      const auto found = record.fields.find(field);
      if (found == record.fields.end()) {
        module_.addResult(load, first.result()->type);
      } else {
        load.results.emplace_back(found->second->result())->op = &load;
      }
    }
    const auto staysAhead = [&](const Op* op) { return !delayed.contains(op); };
    replace(ops, record, std::stable_partition(ops.begin() + position, ops.begin() + place, staysAhead), joint);
    return true;
  }

  // The stores meet at the last of them, and leave no gap.
  bool joinStores(std::vector<Op*>& ops, size_t position, int32_t stride) {
    Op& first = *ops[position];
    const int length = std::min(stride, kMostFields);
    Record record{{{0, &first}}};
    size_t last = position;
    while (std::ssize(record.fields) < length) {
      if (++last == std::min(ops.size(), position + kFarthestNeighbour)) return false;
      Op& op = *ops[last];
      if (isObstacle(op, first.memory)) return false;
      if (op.memory != first.memory) continue;
      const std::optional<int64_t> field = distance(first, op);
      if (!field) return false;
      const auto elements = static_cast<int64_t>(std::max(op.results.size(), op.operands.size() - 1));
      for (int64_t touched = *field; touched < *field + elements; ++touched) {
        const auto meets = [&](const auto& earlier) { return (earlier.first - touched) % stride == 0; };
        if (std::ranges::any_of(record.fields, meets)) return false;
      }
      if (isSingleStore(op) && record.hasRoomFor(*field, length)) record.fields[static_cast<int>(*field)] = &op;
    }

    Region joint;
    Builder b(module_, joint, first.location);
    Op& store = *b.access(Opcode::Store, first.memory, {record.fields.begin()->second->operands[0]});
    for (const auto& [field, op] : record.fields) store.operands.push_back(op->operands[1]);
    replace(ops, record, ops.begin() + last, joint);
    return true;
  }

  static void replace(std::vector<Op*>& ops, const Record& record, std::vector<Op*>::iterator at, const Region& joint) {
    ops.insert(at, joint.ops.begin(), joint.ops.end());
    for (const auto& [field, op] : record.fields) std::erase(ops, op);
    remark("joined neighbours");
  }

  Module& module_;
  const Divergence& divergence_;
  Subscripts subscripts_;
};

}  // namespace

bool joinNeighbours(Module& module, Region& code, const Divergence& divergence) {
  return Joiner(module, divergence).visit(code);
}

}  // namespace tornado::passes
