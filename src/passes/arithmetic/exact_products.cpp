#include "passes/arithmetic/exact_products.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

// A finite value is a multiple of 2^lowest, no larger in size than 2^highest, with at most `count` significant bits.
// NaN and the infinities need no care: a product with one is the same whether it is rounded or not.
struct Digits {
  int count;
  int lowest;
  int highest;
};

constexpr Digits kHalf{11, -24, 16};
constexpr Digits kFloat{24, -149, 128};
constexpr Digits kDouble{53, -1074, 1024};

constexpr Digits wholeUpTo(int highest) { return {highest, 0, highest}; }

Digits anyOf(ir::Type type) {
  if (type.isFloat()) return type.isWide() ? kDouble : kFloat;
  return wholeUpTo((8 * type.bytes()) - (type == ir::kU16 ? 0 : 1));
}

// 2^highest itself has to be finite.
bool fits(Digits digits, ir::Type type) {
  const Digits room = anyOf(type);
  return digits.count <= room.count && digits.lowest >= room.lowest && digits.highest < room.highest;
}

Digits ofConstant(const Value& constant) {
  if (!constant.type.isFloat()) {
    return wholeUpTo(std::bit_width(static_cast<uint64_t>(constant.bits < 0 ? ~constant.bits : constant.bits)));
  }
  const double value = constant.type.isWide() ? ir::asDouble(constant.bits) : ir::asFloat(constant.bits);
  if (value == 0 || !std::isfinite(value)) return wholeUpTo(0);
  int highest = 0;
  const auto bits = static_cast<uint64_t>(std::ldexp(std::frexp(std::abs(value), &highest), kDouble.count));
  const int count = kDouble.count - std::countr_zero(bits);
  return {count, highest - count, highest};
}

Digits either(Digits a, Digits b) {
  return {std::max(a.count, b.count), std::min(a.lowest, b.lowest), std::max(a.highest, b.highest)};
}

class Windows {
 public:
  void visit(Op& op) {
    if (op.results.size() != 1 || op.operands.empty() || !op.regions.empty() || op.result()->type.isBool()) return;
    const ir::Type type = op.result()->type;
    const Digits digits = beforeRounding(op);
    const bool isExact = fits(digits, type);
    if (isExact) known_.emplace(op.result(), digits);
    if (op.code == Mul && type.isFloat()) op.get<attr::Arithmetic>().neverRounds = isExact;
  }

 private:
  Digits of(const Value* value) const {
    if (value->isConstant()) return ofConstant(*value);
    const auto found = known_.find(value);
    return found != known_.end() ? found->second : anyOf(value->type);
  }

  Digits beforeRounding(const Op& op) const {
    const Value* first = op.operands.front();
    const Value* last = op.operands.back();
    const ir::Type type = op.result()->type;
    switch (op.code) {
      case Load: return anyOf(op.memory->element);
      case HalfToFloat: return kHalf;
      case ToByte: return anyOf(ir::kI8);
      case ToShort: return anyOf(ir::kI16);
      case And: return last->isConstant() && last->bits >= 0 ? of(last) : anyOf(type);
      case Shr:
      case Neg:
      case Abs: return of(first);
      case Convert: return type.isFloat() || !first->type.isFloat() ? of(first) : anyOf(type);
      case Select: return either(of(op.operands[1]), of(last));
      case Add:
      case Sub: {
        const Digits terms = either(of(first), of(last));
        return {terms.highest + 1 - terms.lowest, terms.lowest, terms.highest + 1};
      }
      case Mul: {
        const Digits a = of(first);
        const Digits b = of(last);
        return {a.count + b.count, a.lowest + b.lowest, a.highest + b.highest};
      }
      default: return anyOf(type);
    }
  }

  std::unordered_map<const Value*, Digits> known_;
};

}  // namespace

void markExactProducts(ir::Module& module) {
  for (const ir::Function& kernel : module.kernels) {
    Windows windows;
    ir::walk(kernel.body, [&](Op& op) { windows.visit(op); });
  }
}

}  // namespace tornado::passes
