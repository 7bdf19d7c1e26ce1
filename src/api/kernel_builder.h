// Builds a kernel one operation at a time, into the IR that the Java front end makes of the same code. It checks
// everything that it is given, and turns variables into SSA values. docs/c-api.md lists the operations.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "api/boundary.h"
#include "api/kernel.h"
#include "ir/builder.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::api {

class KernelBuilder {
 public:
  using Operands = std::span<const tornado_value>;

  explicit KernelBuilder(std::string name);

  void locate(std::string file, int line);
  tornado_value parameter(tornado_type type);
  tornado_value constant(tornado_type type, const void* value);
  tornado_value array(tornado_space space, tornado_type element, int32_t length);
  // 0 if the operation gives nothing.
  tornado_value apply(std::string_view operation, Operands operands);
  IrDefinition finish();

 private:
  struct Array {
    ir::Memory* memory;
    tornado_type element;
    ir::Value* length;
  };
  struct Variable {
    size_t slot;  // in variables_
  };
  // What a handle stands for.
  struct Entity {
    std::variant<ir::Value*, Array, Variable> what;
    size_t depth;
    uint32_t region;
    const ir::Location* location;
  };
  // Of the variables that a scope uses and did not declare, by slot.
  using Values = std::map<size_t, ir::Value*>;
  struct Jump {
    ir::Op* op;
    Values values;
  };
  // A region that is open.
  struct Scope {
    uint32_t id = 0;
    ir::Op* op = nullptr;  // an `if`, a `loop`, or null for the whole kernel
    ir::Region* region = nullptr;
    size_t outerVariables = 0;
    Values before;     // on entry
    Values then;       // after an `if`'s first region
    Values arguments;  // at the start of each of a loop's iterations
    ir::Value* counter = nullptr;
    ir::Value* step = nullptr;
    std::vector<Jump> jumps;  // to a loop
  };

  template <typename... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    throw LocatedError(location_, fmt::format(format, std::forward<Args>(args)...));
  }

  // Handles, types and computations, in kernel_builder.cpp.
  ir::Builder here();
  tornado_value add(std::variant<ir::Value*, Array, Variable> what, bool isEverywhere = false);
  template <typename T>
  T get(tornado_value handle, std::string_view kind) const;
  ir::Value* valueOf(tornado_value handle) const;
  ir::Value* valueOf(tornado_value handle, ir::Type type) const;
  ir::Type valueType(tornado_type type) const;
  void expect(size_t count, Operands operands) const;
  ir::Value* compute(ir::Opcode code, Operands operands);
  ir::Value* convert(ir::Value* value, ir::Type type);
  ir::Value* threadIndex(std::string_view operation, tornado_value axis);
  tornado_value access(ir::Opcode code, Operands operands);
  tornado_value useVariable(std::string_view operation, Operands operands);

  // Control flow, in kernel_builder_flow.cpp.
  std::optional<tornado_value> control(std::string_view operation, Operands operands);
  void open(ir::Op* op);
  ir::Value*& variable(size_t slot);
  ir::Value* lasting(ir::Value* value) const;
  Values presentValues(const Scope& scope) const;
  tornado_value beginCountedLoop(Operands operands, bool isParallel);
  void beginElse();
  void endIf();
  void endLoop();
  void jump(ir::Builder builder, ir::Opcode code, Scope& loop);
  void jumpIf(ir::Value* condition, ir::Opcode code);

  const uint64_t serial_;  // in the upper half of each handle
  ir::Module module_;
  std::vector<IrDefinition::Place> places_;
  std::vector<Entity> entities_;
  std::vector<Scope> scopes_;  // empty once finished
  uint32_t regionCount_ = 0;
  std::vector<ir::Value*> variables_;  // the present values of those in scope
  passes::ValueMap unchanged_;         // for the arguments that loops have dropped, what they were on entry
  const ir::Location* location_ = nullptr;
  std::string operation_;  // for messages
};

}  // namespace tornado::api
