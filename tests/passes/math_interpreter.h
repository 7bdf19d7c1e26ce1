// Runs the expanded code of one math function on scalars, with a GPU's estimates as bad as its manual allows.
#pragma once

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "ir/evaluate.h"
#include "ir/text.h"
#include "ir/verifier.h"
#include "passes/math/expand_math.h"
#include "passes/math_reference.h"

namespace tornado::passes::testing {

template <typename T>
class ExpandedFunction {
 public:
  ExpandedFunction(const MathFunction& function, const ir::Target& target)
      : module_(ir::parse(fmt::format(R"(tornado-ir 2
        memory @out argument {0}
        entry "t" () {{
          return
        }}
        kernel "k" (%x: {0}, %y: {0}) buffers (@out) loops 0 {{
          %r: {0} = {1} %x{2}
          store @out i32 0, %r
          return
        }})",
                                      typeName<T>(), function.name, function.isBinary ? ", %y" : ""))) {
    expandMath(module_, target);
    ir::verify(module_, "expanding");
    values_.resize(module_.valueCount());
  }

  std::vector<T> operator()(const Arguments<T>& at) {
    const ir::Function& kernel = module_.kernels[0];
    std::vector<T> results;
    for (size_t i = 0; i < at.x.size(); i++) {
      values_[kernel.parameters[0]->id] = ir::bitsOf(at.x[i]);
      values_[kernel.parameters[1]->id] = ir::bitsOf(at.y[i]);
      run(kernel.body);
      results.push_back(std::is_same_v<T, float> ? ir::asFloat(stored_) : ir::asDouble(stored_));
    }
    return results;
  }

 private:
  ir::Bits bitsOf(const ir::Value* value) const { return value->isConstant() ? value->bits : values_[value->id]; }

  void assign(const std::vector<ir::Value*>& to, const std::vector<ir::Value*>& from) {
    for (size_t i = 0; i < to.size(); i++) values_[to[i]->id] = bitsOf(from[i]);
  }

  static float flush(float x) { return std::fpclassify(x) == FP_SUBNORMAL ? x * 0 : x; }

  // So many ULPs beside the nearest float, on either side by turns.
  ir::Bits estimate(double exact, int ulps) {
    const float nearest = flush(static_cast<float>(exact));
    if (!std::isnormal(nearest)) return ir::bitsOf(nearest);
    errsUp_ = !errsUp_;
    return ir::bitsOf(flush(ir::asFloat(ir::bitsOf(nearest) + (errsUp_ ? ulps : -ulps))));
  }

  // Gives the terminator that left the region.
  const ir::Op* run(const ir::Region& region) {
    for (const ir::Op* op : region.ops) {
      if (const ir::Op* exit = run(*op)) return exit;
    }
    return nullptr;
  }

  const ir::Op* run(const ir::Op& op) {
    if (op.isTerminator()) return &op;
    if (op.effect() == ir::Effect::Control) return control(op);
    if (op.code == ir::Opcode::Call) {
      const ir::Function& routine = module_.routines[op.get<attr::Call>().routine];
      assign(routine.parameters, op.operands);
      assign(op.results, run(routine.body)->operands);
    } else if (op.code == ir::Opcode::Store) {
      stored_ = bitsOf(op.operands[1]);
    } else {
      values_[op.result()->id] = compute(op);
    }
    return nullptr;
  }

  ir::Bits compute(const ir::Op& op) {
    std::array<ir::Bits, 3> in{};
    for (size_t i = 0; i < op.operands.size(); i++) in[i] = bitsOf(op.operands[i]);
    const double x = flush(ir::asFloat(in[0]));
    if (op.code == ir::Opcode::EstimateReciprocal) return estimate(1 / x, 1);
    if (op.code == ir::Opcode::EstimateReciprocalRoot) return estimate(1 / std::sqrt(x), 2);
    return ir::evaluate(op.code, op.result()->type, op.operands[0]->type, in);
  }

  const ir::Op* control(const ir::Op& op) {
    assign(op.body().arguments, op.operands);
    for (;;) {
      const ir::Op* exit = run(op.regions[op.code == ir::Opcode::If && bitsOf(op.operands[0]) == 0 ? 1 : 0]);
      if (exit->target != &op) return exit;
      assign(exit->code == ir::Opcode::Break ? op.results : op.body().arguments, exit->operands);
      if (exit->code == ir::Opcode::Break) return nullptr;
    }
  }

  ir::Module module_;
  std::vector<ir::Bits> values_;
  ir::Bits stored_ = 0;
  bool errsUp_ = false;
};

}  // namespace tornado::passes::testing
