#include "passes/wide_access.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Opcode;
using ir::Value;

constexpr int kWidestAccess = 16;
constexpr int kSearchDepth = 8;

// A lower bound on the number of trailing zero bits.
int knownZeros(const Value* value, int depth = kSearchDepth) {
  if (value->isConstant()) return std::countr_zero(static_cast<uint32_t>(value->bits));
  if (value->kind != Value::Kind::Result || depth == 0 || !value->op->isPure() || value->op->operands.size() != 2)
    return 0;
  const int left = knownZeros(value->op->operands[0], depth - 1);
  const Value* right = value->op->operands[1];
  switch (value->op->code) {
    case Opcode::Add:
    case Opcode::Sub: return std::min(left, knownZeros(right, depth - 1));
    case Opcode::Mul: return left + knownZeros(right, depth - 1);
    case Opcode::And: return std::max(left, knownZeros(right, depth - 1));
    case Opcode::Shl: return left + (right->isConstant() ? static_cast<int>(right->bits & 31) : 0);
    default: return 0;
  }
}

struct Index {
  Value* base;
  int64_t offset;
};

Index split(Value* index) {
  const Op* sum = index->producer(Opcode::Add);
  if (sum == nullptr || !sum->operands[1]->isConstant()) return {index, 0};
  const Index inner = split(sum->operands[0]);
  return {inner.base, inner.offset + sum->operands[1]->bits};
}

bool isCandidate(const Op& op) {
  const bool single =
      (op.code == Opcode::Load && op.results.size() == 1) || (op.code == Opcode::Store && op.operands.size() == 2);
  return single && op.memory->space != ir::Space::Private;
}

// The accesses to `width` elements in a row, of which ops[first] is the lowest, if they can all wait for the last one:
// by then every index has been checked. Outputs are unspecified after a fault, so a store may wait too.
std::vector<size_t> findRun(const std::vector<Op*>& ops, size_t first, int width) {
  const Op& lead = *ops[first];
  const auto [base, offset] = split(lead.operands[0]);
  if (offset % width != 0 || knownZeros(base) < std::countr_zero(static_cast<unsigned>(width))) return {};
  std::vector<size_t> run{first};
  for (size_t i = first + 1; i < ops.size() && std::ssize(run) < width; i++) {
    if (ops[i] == nullptr) continue;
    const Op& op = *ops[i];
    if (op.effect() == ir::Effect::Sync || op.effect() == ir::Effect::Control) return {};
    const auto needsEarlier = [&](size_t member) {
      return std::ranges::count(op.operands, ops[member]->result()) != 0;
    };
    if (lead.code == Opcode::Load && std::ranges::any_of(run, needsEarlier)) return {};
    if (op.memory != lead.memory) continue;
    if (op.code != lead.code || !isCandidate(op)) return {};
    const Index index = split(op.operands[0]);
    if (index.base == base && index.offset == offset + std::ssize(run)) {
      run.push_back(i);
    } else if (op.code == Opcode::Store) {
      return {};
    }
  }
  return std::ssize(run) == width ? run : std::vector<size_t>{};
}

void joinRun(std::vector<Op*>& ops, const std::vector<size_t>& run) {
  Op* wide = std::exchange(ops[run.front()], nullptr);
  for (size_t i = 1; i < run.size(); i++) {
    const Op* member = std::exchange(ops[run[i]], nullptr);
    if (wide->code == Opcode::Store) {
      wide->operands.push_back(member->operands[1]);
    } else {
      wide->results.emplace_back(member->result())->op = wide;
    }
  }
  ops[run.back()] = wide;
}

void widen(ir::Region& region) {
  for (size_t i = 0; i < region.ops.size(); i++) {
    Op* op = region.ops[i];
    if (op == nullptr) continue;
    for (ir::Region& nested : op->regions) widen(nested);
    for (int width = 4; width > 1 && isCandidate(*op); width /= 2) {
      if (width * op->memory->element.bytes() > kWidestAccess) continue;
      if (const auto run = findRun(region.ops, i, width); !run.empty()) joinRun(region.ops, run);
    }
  }
  std::erase(region.ops, nullptr);
}

}  // namespace

void widenAccesses(ir::Module& module) {
  for (ir::Function& kernel : module.kernels) widen(kernel.body);
}

}  // namespace tornado::passes
