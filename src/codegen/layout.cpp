#include "codegen/layout.h"

#include <algorithm>
#include <ranges>

namespace tornado::codegen {
namespace {

using ir::Op;
using ir::Opcode;

// Keeps lines readable, and far from the nesting at which NVRTC's parser overflows its stack.
constexpr int kMaxOpsInExpression = 10;

bool isBuiltInVariable(const Op& op) {
  return info(op.code).signature == ir::Signature::ThreadIndex || op.code == Opcode::LaunchNumber;
}

bool changesNothing(const Op& op) {
  const bool isPureCall = op.code == Opcode::Call && op.memory == nullptr && !op.results.empty();
  return op.isPure() || op.effect() == ir::Effect::Read || op.code == Opcode::LoadVolatile || isPureCall;
}

// What a failed check has become, for one. The ops that follow cannot see what it does.
bool endsThreadOrDoesNothing(const Op& op) {
  return op.code == Opcode::If && ir::isEmptyArm(op.regions[1], op) && op.body().terminator()->code == Opcode::Return &&
         op.is(&attr::If::isRare) &&
         std::ranges::all_of(op.body().ops, [](const Op* inner) { return inner->regions.empty(); });
}

bool mayChangeMemory(const Op& op) { return !changesNothing(op) && !op.isTerminator() && !endsThreadOrDoesNothing(op); }

// `for (unsigned i = start; i < bound; i += step)`, as a grid-stride loop is.
std::optional<ForLoop> matchUnsignedLoop(const Op& loop, const ir::LoopInfo& info) {
  const std::vector<Op*>& ops = loop.body().ops;
  if (loop.operands.size() != 1 || !loop.results.empty() || ops.size() < 3 || ops[2] != info.exitTest()) return {};
  const bool testsCounter = ops[0]->code == Opcode::ULt && ops[0]->operands[0] == loop.body().arguments[0] &&
                            info.isInvariant(ops[0]->operands[1]) && ops[1]->code == Opcode::Not &&
                            ops[1]->operands[0]->op == ops[0] && ops[2]->operands[0]->op == ops[1];
  const Op* increment = info.increment(0);
  if (!testsCounter || ir::guardedJump(*ops[2])->target != &loop || increment == nullptr) return {};
  if (loop.operands[0]->type != ir::kI32) return {};
  return ForLoop{0, increment, ops[2], true};
}

// The test has to be one expression, and its jump a plain `break` that needs no assignments of its own.
std::optional<ForLoop> matchForLoop(const Op& loop) {
  const ir::LoopInfo info(loop);
  const auto counted = ir::matchCountedLoop(loop, info);
  if (!counted) return matchUnsignedLoop(loop, info);
  if (loop.body().ops[1] != counted->exitTest) return std::nullopt;
  const Op& exit = *ir::guardedJump(*counted->exitTest);
  if (exit.code != Opcode::Break || exit.target != &loop) return std::nullopt;
  for (const ir::Value* value : exit.operands) {
    if (value->op != &loop || std::ranges::count(exit.operands, value) > 1) return std::nullopt;
  }
  return ForLoop{counted->argument, counted->increment, counted->exitTest};
}

}  // namespace

Layout::Layout(const ir::Function& function) {
  ir::walk(function.body, [&](const Op& op) {
    if (op.code != Opcode::Loop) return;
    const auto loop = matchForLoop(op);
    if (!loop) return;
    forLoops_.emplace(&op, *loop);
    if (!loop->isUnsigned) return;
    const ir::Value* step = ir::LoopInfo::step(*loop->increment, op.body().arguments[0]);
    for (const ir::Value* part : {step, static_cast<const ir::Value*>(op.body().ops[0]->operands[1])}) {
      if (part->kind == ir::Value::Kind::Result && part->op->isPure()) headParts_.insert(part->op);
    }
  });
  countUses(function.body);
  chooseInlined(function.body);
}

const ForLoop* Layout::forLoop(const Op& loop) const {
  const auto found = forLoops_.find(&loop);
  return found != forLoops_.end() ? &found->second : nullptr;
}

bool Layout::isDead(const Op& op) const {
  return op.isPure() && std::ranges::none_of(op.results, [&](const ir::Value* result) { return isUsed(result); });
}

bool Layout::isStatement(const Op& op) const { return !isDead(op) && (op.results.empty() || !isInlined(op.result())); }

void Layout::countUses(const ir::Region& region) {
  for (const Op* op : region.ops | std::views::reverse) {
    if (isDead(*op)) continue;
    for (const ir::Region& nested : op->regions) countUses(nested);
    const auto use = [&](const ir::Value* value, const Op* user) { uses_[value] = {uses_[value].count + 1, user}; };
    const ForLoop* repeated = op->code == Opcode::Continue ? forLoop(*op->target) : nullptr;
    const ForLoop* own = forLoop(*op);
    for (size_t i = 0; i < op->operands.size(); i++) {
      if (repeated == nullptr || i != repeated->argument) use(op->operands[i], headParts_.contains(op) ? nullptr : op);
    }
    if (own != nullptr) {
      for (const ir::Value* operand : own->increment->operands) use(operand, nullptr);
    }
  }
}

void Layout::chooseInlined(const ir::Region& region) {
  std::unordered_map<const Op*, size_t> position;
  std::vector<int> changesBefore{0};
  for (const Op* op : region.ops) {
    position.emplace(op, position.size());
    changesBefore.push_back(changesBefore.back() + (mayChangeMemory(*op) ? 1 : 0));
    for (const ir::Region& nested : op->regions) chooseInlined(nested);
  }

  std::unordered_map<const ir::Value*, int> size;
  for (const Op* op : region.ops) {
    if (!changesNothing(*op) || op->results.size() != 1 || !isUsed(op->result())) continue;
    const ir::Value* value = op->result();
    const auto [count, user] = uses_.at(value);
    // A named value keeps its variable, unless a jump is about to give it another.
    const bool isPassedOn = count == 1 && user != nullptr && user->isTerminator() && op->isPure();
    if (!value->name.empty() && !isPassedOn) continue;
    // Moving a vector's computation down to a jump would keep its operands in registers until then.
    if (isPassedOn && value->type.isVector()) continue;
    if (isBuiltInVariable(*op) || (count == 1 && headParts_.contains(op))) inlined_.insert(value);
    if (count != 1 || !position.contains(user)) continue;
    int total = 1;
    for (const ir::Value* operand : op->operands) total += size.contains(operand) ? size.at(operand) : 0;
    if (total <= kMaxOpsInExpression) size.emplace(value, total);
  }

  // A load moves down to the statement that it ends up in, so no store may lie between.
  std::vector<size_t> statement(region.ops.size());
  for (size_t i = region.ops.size(); i-- > 0;) {
    const Op& op = *region.ops[i];
    statement[i] = i;
    if (op.results.empty() || !size.contains(op.result())) continue;
    const size_t destination = statement[position.at(uses_.at(op.result()).user)];
    if (!op.isPure() && changesBefore[destination] != changesBefore[i]) continue;
    statement[i] = destination;
    inlined_.insert(op.result());
  }
}

}  // namespace tornado::codegen
