#include "ir/verifier.h"

#include <algorithm>

#include "ir/fault_flag.h"
#include "ir/legal_rules.h"
#include "ir/tensor.h"
#include "support/error.h"

namespace tornado::ir {
namespace {

using Types = std::vector<Type>;

Types typesOf(const std::vector<Value*>& values) {
  Types types(values.size());
  std::ranges::transform(values, types.begin(), &Value::type);
  return types;
}

Types join(Types head, const Types& tail) {
  head.insert(head.end(), tail.begin(), tail.end());
  return head;
}

bool rounds(const Op& op) {
  const Opcode combine = op.get<attr::Combine>().with;
  return combine == Opcode::Add || combine == Opcode::Mul;
}

// A narrow element that cuts a minimum short would depend on the order.
bool suitsElements(const Op& op) {
  const Opcode combine = op.get<attr::Combine>().with;
  const Type element = op.memory->element;
  if (combine == Opcode::Min || combine == Opcode::Max) return !element.isNarrow();
  if (combine >= Opcode::Lt && combine <= Opcode::Ge) return element.isFloat();
  return rounds(op) || (info(combine).signature == Signature::Bitwise && !element.isFloat());
}

bool accessIsTyped(const Op& op, const Types& in, const Types& out) {
  const bool isOnWords = op.is(&attr::Atomic::isOnWords);
  const Type element = !isOnWords ? op.memory->element.widened() : out == Types{kI64} ? kI64 : kI32;
  const auto isRun = [](size_t count) { return count == 1 || count == 2 || count == 4; };
  switch (info(op.code).signature) {
    case Signature::Load: return in == Types{kI32} && isRun(out.size()) && out == Types(out.size(), element);
    case Signature::Store:
      return isRun(in.size() - 1) && in == join({kI32}, Types(in.size() - 1, element)) && out.empty();
    case Signature::Clear: return (in.empty() || (in == Types{kI32} && !op.memory->isGlobal())) && out.empty();
    case Signature::Length: return in.empty() && out == Types{kI32} && op.memory->isGlobal();
    case Signature::Reduce:
      return suitsElements(op) && out.empty() &&
             (in == Types{kI32, element} || (in == Types{kI32, kF64} && element == kF32 && rounds(op)));
    case Signature::Scan: return suitsElements(op) && in == Types{kI32, element} && out == Types{element};
    case Signature::Atomic:
      return in == Types{kI32, element} && out == Types{element} &&
             (op.code == Opcode::AtomicAdd || !op.memory->element.isNarrow());
    default: return in == Types{kI32, element, element} && out == Types{element} && element.isInteger();
  }
}

bool computationIsTyped(const Op& op, const Types& in, Type result) {
  const Type t = in.front();
  const bool numeric = !t.isBool();
  switch (info(op.code).signature) {
    case Signature::Unary: return numeric && in.size() == 1 && result == t;
    case Signature::Binary: return numeric && in == Types{t, t} && result == t;
    case Signature::Bitwise: return !t.isFloat() && in == Types{t, t} && result == t;
    case Signature::Negation: return !t.isFloat() && in.size() == 1 && result == t;
    case Signature::Shift: return t.isInteger() && in == Types{t, kI32} && result == t;
    case Signature::BitCount: return t.isInteger() && in.size() == 1 && result == kI32;
    case Signature::Dot: return in == Types(3, kI32) && result == kI32;
    case Signature::Compare:
      return (op.code == Opcode::ULt ? t.isInteger() : numeric) && in == Types{t, t} && result == kBool;
    case Signature::Select: return in == Types{kBool, result, result};
    case Signature::Convert: return numeric && in.size() == 1 && !result.isBool();
    case Signature::Bitcast: return in.size() == 1 && t.bytes() == result.bytes() && t.isFloat() != result.isFloat();
    case Signature::Narrow: return in == Types{kI32} && result == kI32;
    case Signature::FromHalf: return in == Types{kI32} && result == kF32;
    case Signature::ToHalf: return in == Types{kF32} && result == kI32;
    case Signature::Math1: return t.isFloat() && in.size() == 1 && result == t;
    case Signature::Math2: return t.isFloat() && in == Types(2, t) && result == t;
    case Signature::Math3: return t.isFloat() && in == Types(3, t) && result == t;
    default: return numeric && in == Types{t, kI32} && result == t;
  }
}

// On vectors, an op is the same op in each lane.
bool isTypedInEachLane(const Op& op, Types in, Type result) {
  const auto isLike = [&](Type type) { return type.lanes == result.lanes; };
  if (!std::ranges::all_of(in, isLike)) return false;
  for (Type& type : in) type = {type.scalar};
  const Type lane{result.scalar};
  if (!lane.isNarrow() && std::ranges::none_of(in, &Type::isNarrow)) return computationIsTyped(op, in, lane);
  return op.code == Opcode::Convert && in.size() == 1 && in[0].widened() == lane.widened();
}

// The elements that lanes load and store may be shuffled before they are widened.
bool mayGiveElements(const Op* op) {
  if (op == nullptr) return false;
  if (op->code != Opcode::Convert) return op->code == Opcode::LoadLanes || op->code == Opcode::Permute;
  const Value* from = op->operands[0];
  return from->type.isVector() || from->producer(Opcode::Extract) != nullptr;
}

bool isAccess(const Op& op) {
  return info(op.code).signature >= Signature::Load && info(op.code).signature <= Signature::AtomicCas;
}

class Verifier {
 public:
  explicit Verifier(const Module& module) : module_(module), defined_(module.valueCount(), State::Unseen) {}

  std::optional<Violation> run() {
    function(module_.entry);
    for (const Function& kernel : module_.kernels) function(kernel);
    for (const Function& test : module_.tests) function(test);
    for (const Function& routine : module_.routines) function(routine);
    return violation_;
  }

 private:
  enum class State : uint8_t { Unseen, Visible, Gone };

  bool require(bool condition, const Op* op, std::string_view problem) {
    if (!condition && !violation_) {
      violation_ = {op, fmt::format("{} {}", op != nullptr ? info(op->code).mnemonic : function_->name, problem)};
    }
    return condition;
  }

  void define(const std::vector<Value*>& values, const Op* op) {
    for (const Value* value : values) {
      require(defined_[value->id] == State::Unseen && value->op == op, op, "defines a value that belongs elsewhere");
      require(!value->type.isNarrow() || (!violation_ && mayGiveElements(op)), op,
              "defines a value of a type that only memory has");
      defined_[value->id] = State::Visible;
    }
  }

  void forget(const std::vector<Value*>& values) {
    for (const Value* value : values) defined_[value->id] = State::Gone;
  }

  void function(const Function& function) {
    function_ = &function;
    hasLoweredFaults_ = false;
    define(function.parameters, nullptr);
    region(function.body, nullptr);
    forget(function.parameters);
  }

  void region(const Region& region, const Op* owner) {
    if (!require(!region.ops.empty() && region.terminator()->isTerminator(), owner, "has a region with no terminator"))
      return;
    define(region.arguments, owner);
    for (const Op* op : region.ops) {
      require(!op->isTerminator() || op == region.terminator(), op, "is not the last op of its region");
      verifyOp(*op);
      if (violation_) return;
    }
    for (const Op* op : region.ops) forget(op->results);
    forget(region.arguments);
  }

  void verifyOp(const Op& op) {
    for (const Value* operand : op.operands) {
      const bool visible = operand != nullptr && (operand->isConstant() || defined_[operand->id] == State::Visible);
      if (!require(visible, &op, "uses a value that is not visible there")) return;
    }
    hasLoweredFaults_ |= op.code == Opcode::LaunchNumber;
    if (!verifyReferences(op)) return;
    require(isTyped(op), &op, "has operands or results of the wrong number or type");
    enclosing_.push_back(&op);
    for (const Region& nested : op.regions) region(nested, &op);
    enclosing_.pop_back();
    define(op.results, &op);
  }

  bool verifyReferences(const Op& op) {
    const auto names = [](int32_t number, size_t count) { return number >= 0 && std::cmp_less(number, count); };
    if (!require(op.attributes.index() == defaultAttributes(op.code).index(), &op, "has another op's attributes"))
      return false;
    const bool inKernel = function_ != &module_.entry;
    if (isAccess(op) || isLegalizedAccess(op.code) || (isTensorOp(op.code) && op.memory != nullptr)) {
      if (!require(op.memory != nullptr, &op, "names no memory")) return false;
      const bool passed = !inKernel || !op.memory->isGlobal() || isFaultRecord(op.memory) ||
                          (hasLoweredFaults_ && isFaultFlag(op.memory)) ||
                          std::ranges::count(function_->buffers, op.memory) == 1;
      return require(passed, &op, "uses a buffer that its kernel is not passed");
    }
    switch (op.code) {
      case Opcode::Check:
      case Opcode::CheckWarp:
        return require(names(op.get<attr::Fault>().site, module_.faultSites.size()), &op, "names no fault site");
      case Opcode::Print:
        return require(names(op.get<attr::Print>().site, module_.printSites.size()), &op, "names no print site");
      case Opcode::Launch:
        return require(!inKernel, &op, "is in a kernel") &&
               require(names(op.get<attr::Launch>().kernel, module_.kernels.size()), &op, "names no kernel");
      case Opcode::Call:
        return require(names(op.get<attr::Call>().routine, module_.routines.size()), &op, "names no routine");
      case Opcode::Independent:
        return require(!inKernel, &op, "is in a kernel") &&
               require(names(op.get<attr::Test>().test, module_.tests.size()), &op, "names no test");
      case Opcode::Break:
      case Opcode::Continue:
      case Opcode::Return: return verifyJump(op);
      case Opcode::Parallel: return require(names(op.get<attr::Parallel>().axis, 3), &op, "names no dimension");
      case Opcode::For: return require(names(op.get<attr::For>().axis, 3), &op, "names no dimension");
      default:
        return require(info(op.code).signature != Signature::ThreadIndex || names(op.get<attr::Axis>().axis, 3), &op,
                       "names no dimension");
    }
  }

  bool verifyJump(const Op& op) {
    const auto target = std::find(enclosing_.rbegin(), enclosing_.rend(), op.target);
    const bool endsAtFault = op.code == Opcode::Return && hasLoweredFaults_;
    const bool leavesParallel = !endsAtFault && std::any_of(enclosing_.rbegin(), target, [](const Op* outer) {
      return outer->code == Opcode::Parallel;
    });
    const bool leavesFor =
        std::any_of(enclosing_.rbegin(), target, [](const Op* outer) { return outer->code == Opcode::For; });
    if (!require(op.code == Opcode::Return || target != enclosing_.rend(), &op,
                 "has a target that does not enclose it") ||
        !require(!leavesParallel, &op, "leaves a parallel op") || !require(!leavesFor, &op, "leaves a for op")) {
      return false;
    }
    if (op.code == Opcode::Return) return true;
    const Opcode kind = op.target->code;
    const bool isCounted = kind == Opcode::Parallel || kind == Opcode::For;
    return require(op.code == Opcode::Break ? !isCounted : isCounted || kind == Opcode::Loop, &op,
                   "has the wrong kind of target");
  }

  bool isTyped(const Op& op) const {
    const Types in = typesOf(op.operands);
    const Types out = typesOf(op.results);
    const Types arguments = op.regions.empty() ? Types{} : typesOf(op.body().arguments);
    if (isAccess(op)) return accessIsTyped(op, in, out);
    if (op.code == Opcode::Independent)
      return in == typesOf(module_.tests[op.get<attr::Test>().test].parameters) && out == Types{kI32};
    switch (info(op.code).signature) {
      case Signature::Check: return in == Types{kBool, kI32, kI32} && out.empty();
      case Signature::ThreadIndex: return in.empty() && out == Types{kI32};
      case Signature::Barrier:
      case Signature::Nothing: return in.empty() && out.empty();
      case Signature::Block: return in.empty() && arguments.empty();
      case Signature::If: return in == Types{kBool} && arguments.empty();
      case Signature::Loop: return in == arguments;
      case Signature::For: return in == join({kI32, kI32}, out) && arguments == join({kI32}, out);
      case Signature::Parallel: return in == Types{kI32} && arguments == in && out.empty();
      case Signature::Launch:
        return in == join(Types(3, kI32), typesOf(module_.kernels[op.get<attr::Launch>().kernel].parameters)) &&
               out.empty();
      case Signature::Jump:
        if (op.target->code == Opcode::Parallel) return in.empty() && out.empty();
        if (op.target->code == Opcode::For) return in == typesOf(op.target->results) && out.empty();
        return in == typesOf(op.code == Opcode::Break ? op.target->results : op.target->body().arguments) &&
               out.empty();
      case Signature::Call: {
        const Function& routine = module_.routines[op.get<attr::Call>().routine];
        return in == typesOf(routine.parameters) && out == routine.results &&
               (op.memory == nullptr) == routine.buffers.empty();
      }
      case Signature::Return: return in == function_->results && out.empty();
      case Signature::Tensor: return isWellFormedTensorOp(op);
      case Signature::Any: return op.code == Opcode::Print || isWellFormedLegalizedOp(op);
      default: {
        // A second result of `sin` is the cosine.
        const bool isPair = op.code == Opcode::Sin && out.size() == 2 && out[0] == out[1];
        return !in.empty() && (out.size() == 1 || isPair) && isTypedInEachLane(op, in, out.front());
      }
    }
  }

  const Module& module_;
  const Function* function_ = nullptr;
  bool hasLoweredFaults_ = false;  // of that function
  std::vector<State> defined_;
  std::vector<const Op*> enclosing_;
  std::optional<Violation> violation_;
};

}  // namespace

std::optional<Violation> findViolation(const Module& module) { return Verifier(module).run(); }

void verify(const Module& module, std::string_view culprit) {
  if (const auto violation = findViolation(module)) {
    fail(ErrorKind::Internal, "{} left invalid IR: {}{}", culprit, violation->description,
         callChain(violation->op != nullptr ? violation->op->location : nullptr));
  }
}

}  // namespace tornado::ir
