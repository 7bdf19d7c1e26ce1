#include "passes/math/expand_math.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "passes/math/control.h"
#include "passes/math/functions.h"
#include "passes/rewriting/expand.h"
#include "support/error.h"

namespace tornado::passes {
namespace {

using enum ir::Opcode;
using ir::Op;
using math::Real;
using math::Reals;

// The most ops that the copies of one function may add to a kernel.
constexpr size_t kInlineBudget = 1200;

bool needsExpanding(const Op& op) {
  return ir::isInexactFunction(op.code) || op.code == Remainder || (op.code == Rem && op.result()->type.isFloat());
}

Real compute(ir::Opcode code, Real x, Real y) {
  switch (code) {
    case Rem: return rem(x, y);
    case Remainder: return remainder(x, y);
    case Sin: return sin(x);
    case Cos: return cos(x);
    case Tan: return tan(x);
    case SinPi: return sinpi(x);
    case CosPi: return cospi(x);
    case Asin: return asin(x);
    case Acos: return acos(x);
    case Atan: return atan(x);
    case Sinh: return sinh(x);
    case Cosh: return cosh(x);
    case Tanh: return tanh(x);
    case Asinh: return asinh(x);
    case Acosh: return acosh(x);
    case Exp: return exp(x);
    case Expm1: return expm1(x);
    case Log: return log(x);
    case Log2: return log2(x);
    case Log10: return log10(x);
    case Log1p: return log1p(x);
    case Cbrt: return cbrt(x);
    case Atan2: return atan2(x, y);
    case Pow: return pow(x, y);
    case Hypot: return hypot(x, y);
    default: fail(ErrorKind::Internal, "{} is no math function", info(code).mnemonic);
  }
}

bool isPair(const Op& op) { return op.results.size() == 2; }
std::string_view nameOf(const Op& op) { return isPair(op) ? "sincos" : info(op.code).mnemonic; }

Reals compute(const Op& op, const Reals& arguments) {
  return isPair(op) ? sinAndCos(arguments[0]) : Reals{compute(op.code, arguments.front(), arguments.back())};
}

class KernelExpander {
 public:
  KernelExpander(ir::Module& module, const ir::Target& target) : module_(module), target_(target) {}

  void run(ir::Function& kernel) {
    ir::walk(kernel.body, [&](const Op& op) {
      if (needsExpanding(op)) usageOf(op).count++;
    });
    if (usages_.empty()) return;
    expandOps(module_, kernel, [&](ir::Builder& builder, const Op& op) {
      return needsExpanding(op) ? expand(builder, op) : Expansion{};
    });
  }

 private:
  struct Usage {
    size_t count = 0;
    size_t size = 0;  // of its code, once that is known
  };

  Usage& usageOf(const Op& op) {
    const ir::Type type = op.result()->type;
    return usages_[{nameOf(op), type.scalar, type.lanes}];
  }

  // The first use is always inlined, which tells what the others would cost.
  Expansion expand(const ir::Builder& builder, const Op& op) {
    math::Code code{builder, target_, op.result()->type};
    const Reals arguments = realsOf(code, op.operands);
    Usage& usage = usageOf(op);
    if (usage.count * usage.size > kInlineBudget)
      return valuesOf(call(nameOf(op), arguments, [&](const Reals& parameters) { return compute(op, parameters); }));
    const size_t before = builder.region->ops.size();
    const Reals results = compute(op, arguments);
    usage.size = std::max(usage.size, builder.region->ops.size() - before);
    return valuesOf(results);
  }

  ir::Module& module_;
  const ir::Target& target_;
  std::map<std::tuple<std::string_view, ir::Scalar, int>, Usage> usages_;
};

}  // namespace

void expandMath(ir::Module& module, const ir::Target& target) {
  for (ir::Function& kernel : module.kernels) KernelExpander(module, target).run(kernel);
}

}  // namespace tornado::passes
