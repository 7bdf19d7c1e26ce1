#include "passes/normalize/delinearize.h"

#include <algorithm>
#include <bit>

#include "passes/analysis/subscripts.h"
#include "passes/rewriting/emit.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

// A shorter inner loop fills neither a vector nor much of a warp, and is better left folded into the long one.
constexpr int64_t kLeastWidth = 16;

struct Division {
  Value* divisor = nullptr;  // on the host
  bool isRemainder = false;
};

// Precondition: the first operand is not negative.
Division divisionIn(Version& version, const Op& op) {
  if (op.operands.size() != 2 || !op.isPure() || op.result()->type != ir::kI32) return {};
  Value* second = op.operands[1];
  if (op.code == Div || op.code == Rem) return {version.onHost(second), op.code == Rem};
  if (!second->isConstant() || second->bits <= 0) return {};
  if ((op.code == Shr || op.code == UShr) && second->bits < 31) return {version.i32(int64_t{1} << second->bits)};
  const bool masks = op.code == And && second->bits < INT32_MAX && std::has_single_bit<uint64_t>(second->bits + 1);
  return {masks ? version.i32(second->bits + 1) : nullptr, true};
}

bool assumeDivides(Version& version, Value* width, Value* whole) {
  return whole == width || (version.isSteady(whole) &&
                            version.assume(version.host(Eq, {version.host(Rem, {whole, width}), version.i32(0)})));
}

// The least of the numbers that the counter is divided by.
Value* findWidth(Version& version, const Op& loop) {
  Value* width = nullptr;
  ir::walk(loop.body(), [&](const Op& op) {
    if (op.operands.empty() || op.operands[0] != ir::counterOf(loop)) return;
    Value* divisor = divisionIn(version, op).divisor;
    if (divisor == nullptr || !version.isSteady(divisor) || version.expected(divisor) < kLeastWidth) return;
    if (width == nullptr || version.expected(divisor) < version.expected(width)) width = divisor;
  });
  return width;
}

class Rewriter {
 public:
  Rewriter(Version& version, Value* width, Value* row, Value* column)
      : version_(version), width_(width), row_(row), column_(column) {}

  // The value is `rows * width + column`.
  void learn(const Value* value, Value* rows) { rowsOf_[value] = rows; }

  void visit(ir::Region& region) {
    for (Op* op : std::exchange(region.ops, {})) {
      for (Value*& operand : op->operands) operand = lookUp(replaced_, operand);
      Builder b(version_.module, region, op->location);
      if (Value* simpler = simplify(b, *op)) {
        if (!op->result()->name.empty() && (simpler == row_ || simpler == column_)) simpler->name = op->result()->name;
        replaced_[op->result()] = simpler;
        continue;
      }
      region.ops.push_back(op);
      for (ir::Region& nested : op->regions) visit(nested);
    }
  }

 private:
  Value* simplify(Builder& b, const Op& op) {
    if (op.code == Sub && op.result()->type == ir::kI32 && subscripts_.of(op.result()) == subscripts_.of(column_))
      return column_;
    if (op.operands.empty() || !rowsOf_.contains(op.operands[0])) return nullptr;
    const auto [divisor, isRemainder] = divisionIn(version_, op);
    if (divisor == nullptr || version_.expected(divisor) <= 0 || !assumeDivides(version_, width_, divisor))
      return nullptr;
    version_.assume(version_.host(Gt, {divisor, version_.i32(0)}));
    Value* rows = rowsOf_.at(op.operands[0]);
    Value* ratio = version_.host(Div, {divisor, width_});
    if (version_.expected(ratio) == 1 && version_.assume(version_.host(Eq, {divisor, width_})))
      return isRemainder ? column_ : rows;
    Value* part = b.apply(isRemainder ? Rem : Div, {rows, version_.inKernel(ratio, "rows")});
    if (part != rows && part->op != nullptr) part->op->markSafe();
    if (!isRemainder) return part;
    Value* remainder = plus(b, times(b, part, version_.inKernel(width_, "width")), column_);
    learn(remainder, part);
    return remainder;
  }

  Version& version_;
  Value* width_;
  Value* row_;
  Value* column_;
  ValueMap rowsOf_;
  ValueMap replaced_;
  Subscripts subscripts_;
};

bool delinearize(LoopNest& nest, Op& loop) {
  Version& version = nest.version;
  Value* width = ir::beginOf(loop)->is(0) ? findWidth(version, loop) : nullptr;
  Value* count = width != nullptr ? nest.countOnHost(loop) : nullptr;
  if (count == nullptr || version.expected(count) <= version.expected(width) || !assumeDivides(version, width, count))
    return false;
  version.assume(version.host(Gt, {width, version.i32(0)}));

  ir::Region made;
  Builder b(nest.module, made, loop.location);
  const attr::For kind{.isIndependent = loop.is(&attr::For::isIndependent)};
  Value* columns = version.inKernel(width, "width");
  ForLoop outer(b, nameOf(loop) + "_row", b.i32(0), version.inKernel(version.host(Div, {count, width}), "rows"),
                ir::initialValuesOf(loop), kind);
  ForLoop inner(outer.body, nameOf(loop) + "_column", b.i32(0), columns, outer.carried, kind);
  Value* whole = named(plus(inner.body, times(inner.body, outer.counter, columns), inner.counter), nameOf(loop));
  const std::vector<Value*> results = outer.end(inner.end(appendIteration(inner.body, loop, whole, inner.carried)));
  Rewriter rewriter(version, width, outer.counter, inner.counter);
  rewriter.learn(whole, outer.counter);
  rewriter.visit(inner.op->body());
  nest.replace(loop, made.ops, results);
  return true;
}

}  // namespace

bool delinearize(LoopNest& nest) {
  constexpr int kMostNewLoops = 6;
  int made = 0;
  while (made < kMostNewLoops && std::ranges::any_of(nest.loops(), [&](Op* loop) { return delinearize(nest, *loop); }))
    made++;
  return made > 0;
}

}  // namespace tornado::passes
