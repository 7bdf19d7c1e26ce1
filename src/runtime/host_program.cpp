#include "runtime/host_program.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "ir/evaluate.h"
#include "support/error.h"
#include "support/log.h"

namespace tornado::runtime {

using ir::Opcode;

class HostProgram::Flattener {
 public:
  explicit Flattener(HostProgram& program) : program_(program) {}

  void flatten(const ir::Function& function) {
    slotsOf(function.parameters);
    fixed_.insert(function.parameters.begin(), function.parameters.end());
    flatten(function.body);
    shortenJumps();
    std::vector<bool> isFixed(slots_.size());
    for (const auto& [value, slot] : slots_) isFixed[slot] = value->isConstant() || fixed_.contains(value);
    for (HostArithmetic& stretch : program_.arithmetic_) stretch.finish(isFixed, reads_);
  }

 private:
  struct Labels {
    size_t start = 0;
    size_t end = 0;
  };

  void flatten(const ir::Region& region) {
    for (const ir::Op* op : region.ops) flatten(*op);
  }

  void flatten(const ir::Op& op) {
    switch (op.code) {
      case Opcode::Block:
      case Opcode::Loop:
      case Opcode::If: flattenControl(op); break;
      case Opcode::Break: jump(labels_.at(op.target).end, op.operands, op.target->results); break;
      case Opcode::Continue: jump(labels_.at(op.target).start, op.operands, op.target->body().arguments); break;
      case Opcode::Return: add({.kind = Step::Kind::Return}); break;
      default:
        if (!runsOnHost(op)) fail(ErrorKind::Internal, "The host cannot run '{}'", ir::info(op.code).mnemonic);
        flattenPlain(op);
    }
  }

  // For an `if`, the start label is that of its else region.
  void flattenControl(const ir::Op& op) {
    const Labels labels = labels_[&op] = {newLabel(), newLabel()};
    if (op.code == Opcode::If) {
      add({.kind = Step::Kind::JumpUnless, .inputs = slotsOf(op.operands), .place = labels.start});
      flatten(op.regions.front());
    } else if (op.code == Opcode::Loop) {
      jump(labels.start, op.operands, op.body().arguments);
    }
    place(labels.start);
    flatten(op.regions.back());
    place(labels.end);
  }

  // Nested regions end in chains of jumps that carry nothing.
  void shortenJumps() {
    const std::vector<Step>& steps = program_.steps_;
    const auto onlyJumpsOn = [&](size_t place) {
      return place < steps.size() && steps[place].kind == Step::Kind::Jump && steps[place].inputs.empty() &&
             program_.labels_[steps[place].place] > place;
    };
    for (size_t& place : program_.labels_) {
      while (onlyJumpsOn(place)) place = program_.labels_[steps[place].place];
    }
  }

  void flattenPlain(const ir::Op& op) {
    const auto isFixed = [&](const ir::Value* value) { return value->isConstant() || fixed_.contains(value); };
    const bool isSetup = op.isPure() && std::ranges::all_of(op.operands, isFixed);
    if (isSetup) fixed_.insert(op.result());
    std::vector<Step>& steps = isSetup ? program_.setup_ : program_.steps_;
    Step step{.op = &op, .inputs = slotsOf(op.operands), .outputs = slotsOf(op.results)};
    countReads(step);
    if (isSetup || !ir::canEvaluate(op.code)) return steps.push_back(std::move(step));
    // A label always follows a jump, so none leads into a stretch.
    if (steps.empty() || steps.back().kind != Step::Kind::Compute) {
      steps.push_back({.kind = Step::Kind::Compute, .place = program_.arithmetic_.size()});
      program_.arithmetic_.emplace_back();
    }
    program_.arithmetic_.back().add(op, step.inputs, step.outputs[0]);
  }

  static bool runsOnHost(const ir::Op& op) {
    if (op.code == Opcode::GroupSize || op.code == Opcode::GroupCount || op.code == Opcode::HasGrid) return true;
    if (op.memory != nullptr && !op.memory->isGlobal()) return false;
    return ir::canEvaluate(op.code) || op.code == Opcode::Load || op.code == Opcode::Clear ||
           op.code == Opcode::Check || op.code == Opcode::Print || op.code == Opcode::Launch ||
           op.code == Opcode::Length || op.code == Opcode::Independent || op.code == Opcode::Unreachable;
  }

  void jump(size_t label, const std::vector<ir::Value*>& from, const std::vector<ir::Value*>& to) {
    add({.kind = Step::Kind::Jump, .inputs = slotsOf(from), .outputs = slotsOf(to), .place = label});
  }

  void countReads(const Step& step) {
    program_.inputs_.resize(std::max(program_.inputs_.size(), step.inputs.size()));
    reads_.resize(program_.slots_.size());
    for (const uint32_t slot : step.inputs) reads_[slot]++;
  }

  void add(Step step) {
    countReads(step);
    program_.steps_.push_back(std::move(step));
  }

  size_t newLabel() {
    program_.labels_.push_back(0);
    return program_.labels_.size() - 1;
  }

  void place(size_t label) { program_.labels_[label] = program_.steps_.size(); }

  std::vector<uint32_t> slotsOf(const std::vector<ir::Value*>& values) {
    std::vector<uint32_t> slots;
    for (const ir::Value* value : values) {
      const auto [entry, isNew] = slots_.try_emplace(value, program_.slots_.size());
      if (isNew) program_.slots_.push_back(value->bits);
      slots.push_back(entry->second);
    }
    return slots;
  }

  HostProgram& program_;
  std::unordered_map<const ir::Value*, uint32_t> slots_;
  std::unordered_map<const ir::Op*, Labels> labels_;
  std::unordered_set<const ir::Value*> fixed_;
  std::vector<int> reads_;  // by slot
};

HostProgram::HostProgram(const ir::Module& module)
    : lengths_(module.memories.size()),
      tests_(module.tests.begin(), module.tests.end()),
      hasWarned_(module.tests.size()),
      parameterCount_(module.entry.parameters.size()) {
  Flattener(*this).flatten(module.entry);
}

void HostProgram::setGrid(const passes::GridFacts& grid) {
  if (grid != grid_) setUpFor_.reset();
  grid_ = grid;
}

void HostProgram::setLength(const ir::Memory& buffer, int32_t elements) {
  if (std::exchange(lengths_[buffer.id], elements) != elements) setUpFor_.reset();
}

std::span<ir::Bits> HostProgram::gather(const Step& step) {
  const std::span<ir::Bits> inputs(inputs_.data(), step.inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = slots_[step.inputs[i]];
  return inputs;
}

void HostProgram::run(Effects& effects) {
  if (!setUpFor_ || !std::ranges::equal(*setUpFor_, parameters())) {
    for (const Step& step : setup_) perform(step, gather(step), effects);
    for (HostArithmetic& stretch : arithmetic_) stretch.forget();
    if (!setUpFor_) setUpFor_.emplace();
    setUpFor_->assign(parameters().begin(), parameters().end());
  }
  for (size_t next = 0;;) {
    const Step& step = steps_[next++];
    switch (step.kind) {
      case Step::Kind::Op: perform(step, gather(step), effects); break;
      case Step::Kind::Compute: arithmetic_[step.place].run(slots_); break;
      case Step::Kind::Jump: {
        if (!step.inputs.empty()) {
          const std::span<ir::Bits> inputs = gather(step);
          for (size_t i = 0; i < inputs.size(); ++i) slots_[step.outputs[i]] = inputs[i];
        }
        next = labels_[step.place];
        break;
      }
      case Step::Kind::JumpUnless:
        if (slots_[step.inputs[0]] == 0) next = labels_[step.place];
        break;
      case Step::Kind::Return: return;
    }
  }
}

void HostProgram::perform(const Step& step, std::span<const ir::Bits> inputs, Effects& effects) {
  const ir::Op& op = *step.op;
  switch (op.code) {
    case Opcode::Launch: effects.launch(op.get<attr::Launch>().kernel, inputs.first<3>(), inputs.subspan(3)); break;
    case Opcode::Independent: {
      const passes::LaunchTest::Verdict& verdict = tests_[op.get<attr::Test>().test].on(inputs);
      slots_[step.outputs[0]] = verdict.independentLoops;
      if (verdict.warning.empty() || hasWarned_[op.get<attr::Test>().test]) break;
      hasWarned_[op.get<attr::Test>().test] = true;
      warn("{}", verdict.warning);
      break;
    }
    case Opcode::Length: slots_[step.outputs[0]] = lengths_[op.memory->id]; break;
    case Opcode::Clear: effects.clear(*op.memory); break;
    case Opcode::Load:
      for (size_t i = 0; i < step.outputs.size(); ++i) {
        slots_[step.outputs[i]] = effects.load(*op.memory, static_cast<int32_t>(inputs[0] + i));
      }
      break;
    case Opcode::Check:
      if (inputs[0] == 0)
        effects.fault(op.get<attr::Fault>().site, static_cast<int32_t>(inputs[1]), static_cast<int32_t>(inputs[2]));
      break;
    case Opcode::GroupSize:
    case Opcode::GroupCount:
    case Opcode::HasGrid: slots_[step.outputs[0]] = grid_.valueOf(op); break;
    case Opcode::Print: effects.print(op.get<attr::Print>().site, inputs); break;
    case Opcode::Unreachable:
      fail(ErrorKind::Internal, "A task reached code that was taken to be unreachable{}", ir::callChain(op.location));
    default: slots_[step.outputs[0]] = ir::evaluate(op.code, op.result()->type, op.operands[0]->type, inputs);
  }
}

}  // namespace tornado::runtime
