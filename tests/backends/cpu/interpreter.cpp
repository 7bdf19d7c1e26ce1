#include "backends/cpu/interpreter.h"

#include <algorithm>
#include <unordered_map>

#include "ir/evaluate.h"

namespace tornado::cpu::testing {
namespace {

using namespace ir;

class Interpreter {
 public:
  explicit Interpreter(std::vector<std::vector<int>>& memories) : memories_(memories) {}

  // Gives the op that left the region: a terminator, or a check that failed.
  const Op* run(const Region& region) {
    for (const Op* op : region.ops) {
      if (const Op* exit = run(*op)) return exit;
    }
    return nullptr;
  }

  std::optional<runtime::Fault> fault;

 private:
  void assign(const std::vector<Value*>& values, const std::vector<Bits>& bits) {
    for (size_t i = 0; i < values.size(); ++i) values_[values[i]] = bits[i];
  }

  const Op* run(const Op& op) {
    std::vector<Bits> in;
    in.reserve(op.operands.size());
    for (const Value* operand : op.operands) in.push_back(operand->isConstant() ? operand->bits : values_.at(operand));
    if (op.effect() == Effect::Control) return control(op, in);
    if (op.isTerminator()) {
      if (op.target)
        assign(op.code == Opcode::Break ? op.target->results
               : in.empty()             ? op.results
                                        : op.target->body().arguments,
               in);
      return &op;
    }
    switch (op.code) {
      case Opcode::Check:
        if (in[0] != 0) break;
        fault = {0, op.get<attr::Fault>().site, static_cast<int32_t>(in[1]), static_cast<int32_t>(in[2])};
        return &op;
      case Opcode::Load: values_[op.result()] = memories_[op.memory->id].at(in[0]); break;
      case Opcode::Store: memories_[op.memory->id].at(in[0]) = static_cast<int>(in[1]); break;
      case Opcode::Clear: memories_[op.memory->id].assign(op.memory->length, 0); break;
      default: values_[op.result()] = evaluate(op.code, op.result()->type, op.operands[0]->type, in);
    }
    return nullptr;
  }

  const Op* control(const Op& op, const std::vector<Bits>& in) {
    if (op.code == Opcode::Parallel) {
      for (Bits i = 0; i < in[0]; ++i) {
        assign(op.body().arguments, {i});
        if (const Op* exit = run(op.body()); exit->target != &op) return exit;
      }
      return nullptr;
    }
    assign(op.body().arguments, in);
    for (;;) {
      const Op* exit = run(op.regions[op.code == Opcode::If && in[0] == 0 ? 1 : 0]);
      if (exit->target != &op) return exit;
      if (exit->code == Opcode::Break) return nullptr;
    }
  }

  std::vector<std::vector<int>>& memories_;
  std::unordered_map<const Value*, Bits> values_;
};

}  // namespace

std::optional<runtime::Fault> interpret(const Function& kernel, std::vector<std::vector<int>>& memories) {
  Interpreter interpreter(memories);
  interpreter.run(kernel.body);
  return interpreter.fault;
}

}  // namespace tornado::cpu::testing
