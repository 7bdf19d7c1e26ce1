// Regions as blocks and jumps, in the plainest way: layOut() and coalesce() then remove what is not needed.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "codegen/ptx/assembler.h"

namespace tornado::codegen::ptx {
namespace {

using ir::Op;
using Kind = Assembler::Kind;
using enum ir::Opcode;

std::string_view passedName(ir::Type type) { return type.isWide() ? "b64" : "b32"; }

class Control {
 public:
  Control(Assembler& a, const std::vector<std::string>& routines) : a_(a), routines_(routines) {}

  void function(const ir::Function& function) {
    exit_.label = a_.newLabel();
    for (const ir::Type type : function.results) exit_.registers.push_back(a_.code().newRegister(type));
    // The entry block is for the parameters' loads.
    const Label start = a_.newLabel();
    a_.jump(start);
    a_.place(start, 0);
    region(function.body);
    a_.place(exit_.label, 0);
    std::vector<Operand> results;
    for (size_t i = 0; i < function.results.size(); i++) {
      const Register result = exit_.registers[i];
      results.emplace_back(
          function.results[i].isBool() ? a_.compute(ir::kI32, "selp.b32", {literal(1), literal(0), result}) : result);
    }
    for (size_t i = 0; i < results.size(); i++) {
      a_.emit(Kind::Pinned,
              fmt::format("st.param.{} [$_results+{}], #", passedName(function.results[i]), i * kResultBytes), {},
              {results[i]});
    }
  }

 private:
  // Where a jump goes, and where it puts its values.
  struct Destination {
    Label label = kNone;
    std::vector<Register> registers;
  };
  struct Exits {
    Destination after;
    Destination again;  // of a loop
    int heat = 0;       // around the op
  };

  void region(const ir::Region& region) {
    a_.scope([&] {
      for (const Op* op : region.ops) statement(*op);
    });
  }

  void statement(const Op& op) {
    a_.locate(op.location);
    switch (op.code) {
      case ir::Opcode::Block:
      case If:
      case Loop: return structure(op);
      case Break: return jump(exits_.at(op.target).after, op.operands);
      case Continue: return jump(exits_.at(op.target).again, op.operands);
      case Return: return jump(exit_, op.operands);
      case Unreachable: return a_.branch({}, kNone, kNone);
      case Call: return call(op);
      default:
        if (!spellArithmetic(a_, op) && !spellAccess(a_, op) && !spellCooperation(a_, op)) cannotSpell(op);
    }
  }

  void jump(const Destination& destination, const std::vector<ir::Value*>& values) {
    std::vector<Operand> inputs(values.size());
    std::ranges::transform(values, inputs.begin(), [&](const ir::Value* value) { return a_.operand(value); });
    if (!inputs.empty()) a_.emit(Kind::Moves, {}, destination.registers, std::move(inputs));
    a_.jump(destination.label);
  }

  void structure(const Op& op) {
    const int heat = a_.block().heat;
    Exits& exits = exits_[&op] = {{a_.newLabel(), a_.define(op.results)}, {}, heat};
    if (op.code == If) {
      branch(op, heat);
    } else if (op.code == Loop) {
      loop(op, exits);
    } else {
      region(op.body());
    }
    a_.place(exits.after.label, heat);
    exits_.erase(&op);
  }

  // Whether the arm does nothing but leave the innermost loop.
  bool leavesLoop(const ir::Region& arm) const {
    const Op& first = *arm.ops.front();
    if (loops_.empty() || !first.isTerminator()) return false;
    const Op* loop = loops_.back();
    if (first.target == loop) return first.code == Break;
    return first.target == nullptr || exits_.at(first.target).heat <= exits_.at(loop).heat;
  }

  void branch(const Op& op, int heat) {
    const std::array arms{a_.newLabel(), a_.newLabel()};
    a_.branch(a_.condition(op.operands[0]), arms[0], arms[1]);
    for (size_t i = 0; i < arms.size(); i++) {
      const bool isRare = heat < 0 || (i == 0 && op.is(&attr::If::isRare));
      a_.place(arms[i], isRare ? -1 : leavesLoop(op.regions[i]) ? heat - 1 : heat);
      region(op.regions[i]);
    }
  }

  void loop(const Op& op, Exits& exits) {
    const int heat = exits.heat < 0 ? -1 : exits.heat + 1;
    const Label head = a_.newLabel();
    exits.again = {a_.newLabel(), a_.define(op.body().arguments)};
    jump({head, exits.again.registers}, op.operands);
    a_.place(head, heat);
    a_.block().staysRolled = op.get<attr::Loop>().unroll == 1;
    loops_.push_back(&op);
    region(op.body());
    loops_.pop_back();
    a_.place(exits.again.label, heat);
    a_.jump(head);
    const std::vector<ptx::Block>& blocks = a_.code().blocks;
    const auto leaves = [&](Label arm) { return blocks[arm].heat == exits.heat; };
    a_.block().isLatch =
        heat > 0 && blocks[head].taken != kNone && leaves(blocks[head].taken) != leaves(blocks[head].next);
  }

  // Arguments and results go through parameters that the call declares in a scope of its own.
  void call(const Op& op) {
    std::vector<std::pair<ir::Type, Operand>> arguments;
    if (op.memory != nullptr) arguments.emplace_back(addressType(*op.memory), a_.base(op.memory));
    for (const ir::Value* operand : op.operands) arguments.emplace_back(operand->type, a_.toStored(operand));
    std::string text = "{";
    std::vector<std::string> names;
    std::vector<Operand> inputs;
    for (const auto& [type, argument] : arguments) {
      names.push_back(fmt::format("$_{}", names.size()));
      text += fmt::format("\n    .param .{0} {1};\n    st.param.{0} [{1}], #;", passedName(type), names.back());
      inputs.push_back(argument);
    }
    if (!op.results.empty())
      text += fmt::format("\n    .param .align {} .b8 $_returned[{}];", kResultBytes, op.results.size() * kResultBytes);
    text += fmt::format("\n    call.uni {}{}, ({});", op.results.empty() ? "" : "($_returned), ",
                        routines_[op.get<attr::Call>().routine], fmt::join(names, ", "));
    std::vector<Register> returned;
    for (const ir::Value* result : op.results) {
      text += fmt::format("\n    ld.param.{} =, [$_returned+{}];", passedName(result->type),
                          returned.size() * kResultBytes);
      returned.push_back(a_.code().newRegister(result->type.isBool() ? ir::kI32 : result->type));
    }
    a_.emit(Kind::Pinned, text + "\n  }", returned, std::move(inputs));
    for (size_t i = 0; i < returned.size(); i++)
      a_.alias(op.results[i], a_.fromStored(op.results[i]->type, returned[i]));
  }

  Assembler& a_;
  const std::vector<std::string>& routines_;
  Destination exit_;
  std::unordered_map<const Op*, Exits> exits_;
  std::vector<const Op*> loops_;
};

}  // namespace

void spellBody(Assembler& a, const ir::Function& function, const std::vector<std::string>& routines) {
  Control(a, routines).function(function);
}

}  // namespace tornado::codegen::ptx
