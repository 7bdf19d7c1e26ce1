#include "passes/specialize/version.h"

#include <algorithm>
#include <utility>

#include "ir/evaluate.h"
#include "passes/outline/outline.h"
#include "passes/rewriting/clone.h"
#include "passes/simplify/cleanup.h"
#include "passes/simplify/dead_code.h"
#include "passes/simplify/simplify.h"
#include "support/remarks.h"

namespace tornado::passes {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

Version::Version(ir::Module& module, const Op& launch, Forecast& forecast)
    : module(module),
      original(module.kernels[launch.get<attr::Launch>().kernel]),
      kernel(cloneKernel(module, original)),
      extent{launch.operands[0], launch.operands[1], launch.operands[2]},
      forecast_(forecast),
      builder_(module, computed_, launch.location),
      arguments_(launch.operands.begin() + 3, launch.operands.end()),
      guard_(builder_.boolean(true)) {
  for (size_t i = 0; i < arguments_.size(); i++) onHost_[kernel.parameters[i]] = arguments_[i];
}

Value* Version::host(ir::Opcode code, std::vector<Value*> operands) {
  Value*& made = made_[{code, ir::Scalar::Bool, 0, operands}];
  if (made == nullptr) made = builder_.apply(code, std::move(operands));
  return made;
}

Value* Version::convert(Value* value, ir::Type type) {
  Value*& made = made_[{Convert, type.scalar, 0, {value}}];
  if (made == nullptr) made = builder_.convert(value, type);
  return made;
}

Value* Version::divideUp(Value* value, int divisor) {
  return host(Add, {host(Div, {host(Sub, {value, i32(1)}), i32(divisor)}), i32(1)});
}

Value* Version::grid(ir::Opcode code, int dimension) {
  Value*& made = made_[{code, ir::Scalar::I32, dimension, {}}];
  if (made == nullptr) made = builder_.threadIndex(code, dimension);
  return made;
}

Value* Version::onHost(Value* value) { return onHost(value, onHost_); }

Value* Version::onHost(Value* value, ValueMap& map) {
  if (value->isConstant()) return value;
  if (const auto found = map.find(value); found != map.end()) return found->second;
  if (value->kind == Value::Kind::Parameter) return onHost_.at(value);
  if (value->kind != Value::Kind::Result) return nullptr;
  const Op& op = *value->op;
  if ((op.code == GroupSize || op.code == GroupCount) && kernel.mapping == ir::Mapping::UserGrid)
    return grid(op.code, op.get<attr::Axis>().axis);
  // A device may round floats differently, by fusing.
  if (!ir::canEvaluate(op.code) || value->type.isFloat()) return nullptr;
  std::vector<Value*> operands;
  for (Value* operand : op.operands) {
    if (operands.emplace_back(onHost(operand, map)) == nullptr) return map[value] = nullptr;
  }
  Value* result = op.code == Convert ? convert(operands[0], value->type) : host(op.code, std::move(operands));
  return map[value] = result;
}

Value* Version::inKernel(Value* value, std::string name) {
  if (value->isConstant()) return value;
  const auto known = std::ranges::find(arguments_, value);
  if (known != arguments_.end()) return kernel.parameters[known - arguments_.begin()];
  Value* parameter = module.newValue(value->type, Value::Kind::Parameter, nullptr, std::move(name));
  kernel.parameters.push_back(parameter);
  arguments_.push_back(value);
  onHost_[parameter] = value;
  return parameter;
}

bool Version::isSteady(const Value* onHost) {
  ValueSet seen;
  const auto follows = [&](const auto& self, const Value* value) -> bool {
    if (value->kind == Value::Kind::Argument) return false;
    if (value->kind != Value::Kind::Result || !seen.insert(value).second) return true;
    return value->op->isPure() &&
           std::ranges::all_of(value->op->operands, [&](const Value* operand) { return self(self, operand); });
  };
  return expected(onHost) && follows(follows, onHost);
}

bool Version::assume(Value* condition) {
  if (doubts(condition)) return false;
  if (assumed_.insert(condition).second) guard_ = builder_.apply(And, {guard_, condition});
  return true;
}

std::optional<ir::Bits> Version::assumeConstant(Value* value) {
  const std::optional<ir::Bits> likely = expected(value);
  return likely && assume(host(Eq, {value, module.constant(value->type, *likely)})) ? likely : std::nullopt;
}

bool Version::assumeMultiple(Value* value, int powerOfTwo) {
  return expected(value) && assume(host(Eq, {host(And, {value, i32(powerOfTwo - 1)}), i32(0)}));
}

Value* Version::lengthOf(ir::Memory* buffer) {
  Value*& length = lengths_[buffer];
  if (length == nullptr) length = module.addResult(*builder_.access(Length, buffer, {}), ir::kI32);
  return length;
}

Version::Checkpoint Version::save() {
  std::vector<Op*> ops = std::exchange(kernel.body.ops, {});
  Checkpoint checkpoint{kernel, extent, assumed_, guard_};
  Cloner{module}.append(checkpoint.kernel.body, ops);
  kernel.body.ops = std::move(ops);
  return checkpoint;
}

// The parameters that have been added since stay, as the host's values for them do.
void Version::restore(Checkpoint checkpoint) {
  checkpoint.kernel.parameters = std::move(kernel.parameters);
  kernel = std::move(checkpoint.kernel);
  extent = checkpoint.extent;
  assumed_ = std::move(checkpoint.assumed);
  guard_ = checkpoint.guard;
}

void Version::launchFirst(ir::Function other, const std::array<Value*, 3>& itsExtent) {
  std::vector<Value*> operands(itsExtent.begin(), itsExtent.end());
  operands.insert(operands.end(), arguments_.begin(), arguments_.end());
  earlier_.emplace_back(std::move(other), std::move(operands));
}

std::vector<Op*> Version::install(Op& launch) {
  Op* choice = builder_.append(If, {guard_});
  choice->get<attr::If>().choosesVersion = true;
  ir::Builder special = builder_.inside(choice);
  launchFirst(std::move(kernel), extent);
  for (auto& [function, operands] : earlier_) {
    Op* twin = special.append(Launch, std::move(operands));
    twin->get<attr::Launch>().kernel = static_cast<int32_t>(module.kernels.size());
    simplify(module, function);
    removeUnusedParameters(function, *twin);
    listBuffers(module.kernels.emplace_back(std::move(function)));
  }
  special.breakTo(choice);
  choice->regions[1].ops.push_back(&launch);
  builder_.inside(choice, 1).breakTo(choice);
  return computed_.ops;
}

void addVersions(ir::Module& module, const Expectation& expectation,
                 const std::function<bool(const ir::Function&)>& suits,
                 const std::vector<std::function<bool(Version&)>>& rewrites) {
  Forecast forecast(module, expectation);
  const auto visit = [&](const auto& self, ir::Region& region) -> void {
    for (Op* op : std::exchange(region.ops, {})) {
      for (ir::Region& nested : op->regions) {
        if (forecast.isLikely(*op, nested)) self(self, nested);
      }
      std::vector<Op*> replacement{op};
      for (const auto& rewrite : rewrites) {
        if (op->code != Launch || !suits(module.kernels[op->get<attr::Launch>().kernel])) break;
        if (module.kernels[op->get<attr::Launch>().kernel].keepsIterationsApart) break;
        Version version(module, *op, forecast);
        const Remarks remarks;
        if (!rewrite(version)) continue;
        version.kernel.provenance.optimizations.insert(remarks.all().begin(), remarks.all().end());
        replacement = version.install(*op);
        break;
      }
      region.ops.insert(region.ops.end(), replacement.begin(), replacement.end());
    }
  };
  visit(visit, module.entry.body);
  removeDeadCode(module, module.entry);
}

}  // namespace tornado::passes
