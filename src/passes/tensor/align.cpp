#include "passes/tensor/align.h"

#include <algorithm>
#include <utility>

#include "ir/tensor.h"
#include "passes/analysis/multiples.h"
#include "passes/analysis/subscripts.h"
#include "passes/simplify/simplify.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using ir::Op;
using enum ir::Opcode;

// Each is `(x & mask) == 0`, in a check or as the choice between two kinds of copy.
bool removeAlignmentTests(Version& version) {
  Multiples multiples(version);
  bool changed = false;
  ir::walk(version.kernel.body, [&](Op& op) {
    if (op.code != Check && (op.code != If || std::ranges::count(op.body().ops, AsyncCopy, &Op::code) == 0)) return;
    const Op* test = op.operands[0]->producer(Eq);
    const Op* rest = test != nullptr && test->operands[1]->is(0) ? test->operands[0]->producer(And) : nullptr;
    if (rest == nullptr || !rest->operands[1]->isConstant()) return;
    const uint64_t unit = static_cast<uint64_t>(rest->operands[1]->bits) + 1;
    if (!std::has_single_bit(unit) || unit > ir::kMatrixRowBytes ||
        !multiples.prove(rest->operands[0], static_cast<int>(unit))) {
      return;
    }
    op.operands[0] = version.module.constant(ir::kBool, 1);
    changed = true;
  });
  return changed;
}

const Op& sourceOf(const Op& copy) { return *copy.operands[1]->op; }

class Joiner {
 public:
  explicit Joiner(Version& version) : module_(version.module), multiples_(version) {}

  void visit(ir::Region& region) {
    std::vector<Op*>& ops = region.ops;
    for (size_t i = 0; i < ops.size(); i++) {
      for (ir::Region& nested : ops[i]->regions) visit(nested);
      while (ops[i]->code == AsyncCopy && (joinCopies(ops, i, 4) || joinCopies(ops, i, 2))) changed = true;
      if (ops[i]->code == Store) i += showPair(ops, i);
    }
  }

  bool changed = false;

 private:
  bool isAfter(const Op& access, const Op& first, int distance) {
    return access.memory == first.memory &&
           subscripts_.of(access.operands[0]) == subscripts_.of(first.operands[0]) + Polynomial::constant(distance);
  }

  // The joined copy takes the place of the last, by when every index has been checked.
  bool joinCopies(std::vector<Op*>& ops, size_t first, int words) {
    Op& lead = *ops[first];
    const Op& source = sourceOf(lead);
    const int perWord = ir::kWordBytes / source.memory->element.bytes();
    std::vector<size_t> run{first};
    for (size_t i = first + 1; i < ops.size() && std::ssize(run) < words; i++) {
      const Op& op = *ops[i];
      const int count = static_cast<int>(run.size());
      if (op.code == AsyncCopy && op.get<attr::Copy>().bytes == ir::kWordBytes && isAfter(op, lead, count) &&
          isAfter(sourceOf(op), source, count * perWord)) {
        run.push_back(i);
      } else if (!op.isPure() && op.code != Check && op.code != AsyncSource && op.code != AsyncCopy) {
        // Copies of one group have no order among themselves.
        return false;
      }
    }
    if (lead.get<attr::Copy>().bytes != ir::kWordBytes || std::ssize(run) < words ||
        !multiples_.prove(lead.operands[0], words) || !multiples_.prove(source.operands[0], words * perWord)) {
      return false;
    }
    lead.get<attr::Copy>().bytes = words * ir::kWordBytes;
    ops[run.back()] = &lead;
    for (size_t i = run.size() - 1; i-- > 0;) ops.erase(ops.begin() + run[i]);
    remark("wide copies");
    return true;
  }

  // A lane holds two neighbouring results. Masking their index changes no value, but lets a later pass join the
  // stores. Returns the number of ops added in front of the first.
  size_t showPair(std::vector<Op*>& ops, size_t first) {
    Op& lead = *ops[first];
    const auto next = std::find_if(ops.begin() + first + 1, ops.end(), [](const Op* op) { return !op->isPure(); });
    Op& second = **next;
    if (!lead.memory->isGlobal() || second.code != Store || !isAfter(second, lead, 1) ||
        subscripts_.isMultiple(subscripts_.of(lead.operands[0]), 2) || !multiples_.prove(lead.operands[0], 2)) {
      return 0;
    }
    ir::Region code;
    ir::Builder b(module_, code, lead.location);
    lead.operands[0] = b.apply(And, {lead.operands[0], b.i32(-2)});
    second.operands[0] = b.add(lead.operands[0], b.i32(1));
    ops.insert(ops.begin() + first, code.ops.begin(), code.ops.end());
    changed = true;
    return code.ops.size();
  }

  ir::Module& module_;
  Multiples multiples_;
  Subscripts subscripts_;
};

}  // namespace

bool alignTensorAccesses(Version& version) {
  const bool removedTests = removeAlignmentTests(version);
  simplify(version.module, version.kernel);
  Joiner joiner(version);
  joiner.visit(version.kernel.body);
  return removedTests || joiner.changed;
}

}  // namespace tornado::passes
