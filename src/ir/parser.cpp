#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "ir/attribute_text.h"
#include "ir/groups.h"
#include "ir/limits.h"
#include "ir/placement.h"
#include "ir/scanner.h"
#include "ir/syntax.h"
#include "ir/text.h"
#include "ir/verifier.h"

namespace tornado::ir {
namespace {

// What legalisation makes is trusted more than a user's text can be.
constexpr Opcode kFirstLegalizedOp = Opcode::RangeBegin;

// "%i.2" was made from the hint "i", and "%7" from none.
std::string hintOf(std::string_view name) {
  if (std::isdigit(static_cast<unsigned char>(name[1])) != 0) return "";
  return std::string(name.substr(1, name.find('.') - 1));
}

std::optional<Type> typeNamed(std::string_view name, bool mayBeVector) {
  constexpr int kMostLanes = 128;
  for (Type type : {kBool, kI8, kI16, kU16, kI32, kI64, kF32, kF64}) {
    for (int lanes = 1; lanes <= (mayBeVector ? kMostLanes : 1); lanes *= 2) {
      type.lanes = static_cast<uint8_t>(lanes);
      if (name == toString(type)) return type;
    }
  }
  return std::nullopt;
}

class Parser {
 public:
  Parser(std::string_view text, bool isLegalized) : in_(text), isLegalized_(isLegalized) {}

  Module run() {
    in_.accept("\n");
    in_.expect("tornado-ir");
    isVersion1_ = in_.peek() == "1";
    if (!isVersion1_ && in_.peek() != std::to_string(kTextVersion))
      in_.expected(fmt::format("version 1 or {}", kTextVersion));
    in_.take();
    for (in_.endLine(); !in_.peek().empty(); in_.endLine()) declaration();
    if (module_.entry.body.ops.empty()) in_.expected("an entry function");
    std::optional<Violation> violation = findViolation(module_);
    if (!violation && !isLegalized_) violation = findMisplacedOp(module_);
    if (violation) {
      Scanner::failAt(violation->op != nullptr ? lines_[violation->op] : in_.line(), violation->description);
    }
    return std::move(module_);
  }

 private:
  template <typename T>
  using Table = std::unordered_map<std::string_view, T*>;

  template <typename T>
  T* lookUp(const Table<T>& table, char sigil) {
    const int line = in_.line();
    const std::string_view name = in_.name(sigil);
    const auto found = table.find(name);
    if (found == table.end()) Scanner::failAt(line, fmt::format("{} is not defined", name));
    return found->second;
  }

  template <typename T>
  T* enter(Table<T>& table, std::string_view name, T* thing) {
    if (!table.emplace(name, thing).second) Scanner::failAt(in_.line(), fmt::format("{} is defined twice", name));
    return thing;
  }

  template <typename Enum, size_t Count>
  Enum keyword(const std::array<std::string_view, Count>& words, std::string_view what) {
    const auto found = std::ranges::find(words, in_.peek());
    if (found == words.end()) in_.expected(what);
    in_.take();
    return static_cast<Enum>(found - words.begin());
  }

  template <typename Item>
  void list(const Item& item) {
    in_.expect("(");
    if (in_.accept(")")) return;
    for (item(); in_.accept(",");) item();
    in_.expect(")");
  }

  Type type() {
    const auto named = typeNamed(in_.peek(), isLegalized_);
    if (!named) in_.expected("a type");
    in_.take();
    return *named;
  }

  int numberFrom(int least, int most) {
    const int line = in_.line();
    const int number = in_.number<int>();
    if (number < least || number > most) {
      Scanner::failAt(line, fmt::format("expected a number from {} to {}, found '{}'", least, most, number));
    }
    return number;
  }

  const Location* at() { return in_.accept("at") ? lookUp(locations_, '!') : nullptr; }

  Message message() {
    Message result{in_.string(), {}};
    list([&] {
      if (in_.startsWith('"')) {
        result.arguments.push_back({'T', in_.string()});
        return;
      }
      if (in_.peek().size() != 1 || in_.peek().find_first_of("ZBCSIJFD") != 0)
        in_.expected("a descriptor letter or a string");
      result.arguments.push_back({in_.take()[0], {}});
    });
    return result;
  }

  void declaration() {
    if (in_.accept("location")) {
      const std::string_view name = in_.name('!');
      Location location{in_.string(), in_.string(), in_.string(), in_.number<int>()};
      location.inLibrary = in_.accept("library");
      location.caller = at();
      enter(locations_, name, module_.newLocation(std::move(location)));
    } else if (in_.accept("memory")) {
      memory();
    } else if (in_.accept("fault")) {
      module_.faultSites.push_back(
          {keyword<FaultSite::Kind>(syntax::kFaultKinds, "a kind of fault"), in_.string(), message(), at()});
    } else if (in_.accept("message")) {
      const bool toStandardError = in_.accept("err");
      if (!toStandardError) in_.expect("out");
      module_.printSites.push_back({toStandardError, message()});
    } else if (module_.entry.body.ops.empty() && in_.accept("entry")) {
      function(module_.entry, false);
    } else if (in_.accept("kernel")) {
      function(module_.kernels.emplace_back(), true);
    } else if (in_.accept("test")) {
      function(module_.tests.emplace_back(), true);
    } else if (isLegalized_ && in_.accept("routine")) {
      routine(module_.routines.emplace_back());
    } else {
      in_.expected("a declaration");
    }
  }

  void memory() {
    const std::string_view name = in_.name('@');
    const auto space = keyword<Space>(syntax::kSpaces, "a memory space");
    Memory* memory = enter(memories_, name, module_.newMemory(hintOf(name), type(), space));
    if (in_.accept("length")) {
      if (in_.startsWith('-')) in_.expected("a length of 0 or more");
      memory->length = in_.number<int32_t>();
    }
    if (in_.accept("as_long_as")) {
      memory->asLongAs = lookUp(memories_, '@');
      if (space != Space::Temporary || memory->asLongAs->space != Space::Argument)
        in_.expected("'as_long_as' to give a temporary the length of an argument");
    }
    if (in_.accept("distinct_rows")) memory->rowTable = RowTable::Distinct;
    if (in_.accept("shared_rows")) memory->rowTable = RowTable::Shared;
    memory->reduction = in_.accept("reduction");
    if (in_.accept("print_log")) module_.printLog = memory;
  }

  Value* definition(Value::Kind kind, Op* op) {
    const std::string_view name = in_.name('%');
    in_.expect(":");
    return enter(values_, name, module_.newValue(type(), kind, op, hintOf(name)));
  }

  void head(Function& function, bool hasBuffers) {
    values_.clear();
    labels_.clear();
    function.name = in_.string();
    list([&] { function.parameters.push_back(definition(Value::Kind::Parameter, nullptr)); });
    if (!hasBuffers) return;
    in_.expect("buffers");
    list([&] { function.buffers.push_back(lookUp(memories_, '@')); });
  }

  void routine(Function& routine) {
    head(routine, true);
    in_.expect("gives");
    list([&] { routine.results.push_back(type()); });
    routine.isRare = in_.accept("rare");
    region(routine.body, 0);
  }

  void function(Function& function, bool isKernel) {
    head(function, isKernel);
    if (isKernel) {
      function.mapping = keyword<Mapping>(syntax::kMappings, "a mapping");
      if (function.mapping == Mapping::Loops) function.dimensions = numberFrom(0, 3);
      if (function.mapping == Mapping::FixedGroups || in_.accept("size"))
        function.groupSize = numberFrom(1, kMostGroupThreads);
      if (in_.accept("width")) function.groupWidth = numberFrom(0, kMostGroupThreads);
      if (in_.accept("resident")) function.residentGroups = numberFrom(0, kMostGroupThreads);
      function.keepsIterationsApart = in_.accept("apart");
    }
    region(function.body, 0);
  }

  void region(Region& region, int depth) {
    if (depth > kMaxNesting) Scanner::failAt(in_.line(), fmt::format("regions nest more than {} deep", kMaxNesting));
    in_.expect("{");
    in_.accept("\n");
    while (!in_.accept("}")) {
      if (module_.opCount() == kMaxOperations)
        Scanner::failAt(in_.line(), fmt::format("there are over {} operations", kMaxOperations));
      region.ops.push_back(operation(depth));
      if (in_.peek() != "}") in_.expect("\n");
    }
  }

  bool atOperand() const {
    return in_.startsWith('%') || in_.peek() == "true" || in_.peek() == "false" || typeNamed(in_.peek(), isLegalized_);
  }

  Value* operand() {
    if (in_.startsWith('%')) return lookUp(values_, '%');
    if (in_.accept("true")) return module_.constant(kBool, 1);
    if (in_.accept("false")) return module_.constant(kBool, 0);
    const Type t = type();
    if (in_.peek().starts_with("0x")) return module_.constant(t, static_cast<Bits>(in_.hexadecimal()));
    if (t.isFloat())
      return module_.constant(t, t.isWide() ? bitsOf(in_.number<double>()) : bitsOf(in_.number<float>()));
    return module_.constant(t, t.isWide() ? in_.number<int64_t>() : in_.number<int32_t>());
  }

  Op* operation(int depth) {
    const int line = in_.line();
    std::vector<Value*> results;
    if (in_.startsWith('%')) {
      results.push_back(definition(Value::Kind::Result, nullptr));
      while (in_.accept(",")) results.push_back(definition(Value::Kind::Result, nullptr));
      in_.expect("=");
    }
    const auto code = opcodeNamed(in_.peek());
    if (!code || (*code >= kFirstLegalizedOp && !isLegalized_)) in_.expected("an op");
    in_.take();
    Op* op = module_.newOp(*code, {}, nullptr);
    lines_[op] = line;
    op->results = std::move(results);
    for (Value* result : op->results) result->op = op;

    if (!op->regions.empty() && in_.startsWith('^')) enter(labels_, in_.name('^'), op);
    if (info(*code).signature == Signature::Jump) op->target = lookUp(labels_, '^');
    isVersion1_ ? parseVersion1Attributes(in_, *op) : parseAttributes(in_, *op);
    const bool isTrusted =
        op->is(&attr::Arithmetic::isInRange) || op->is(&attr::Atomic::isOnWords) || op->is(&attr::Atomic::mayFlush);
    if (isTrusted && !isLegalized_) Scanner::failAt(line, "only legalisation may set that attribute");
    if (in_.startsWith('@')) op->memory = lookUp(memories_, '@');
    if (atOperand()) op->operands.push_back(operand());
    while (in_.accept(",")) op->operands.push_back(operand());
    op->location = at();
    if (!op->regions.empty() && in_.peek() == "(") {
      list([&] { op->body().arguments.push_back(definition(Value::Kind::Argument, op)); });
    }
    for (Region& nested : op->regions) {
      if (&nested != &op->body()) in_.expect("else");
      region(nested, depth + 1);
    }
    return op;
  }

  Scanner in_;
  bool isLegalized_;
  bool isVersion1_ = false;
  Module module_;
  Table<const Location> locations_;
  Table<Memory> memories_;
  Table<Value> values_;
  Table<Op> labels_;
  std::unordered_map<const Op*, int> lines_;
};

}  // namespace

Module parse(std::string_view text) { return Parser(text, false).run(); }

Module parseLegalized(std::string_view text) { return Parser(text, true).run(); }

}  // namespace tornado::ir
