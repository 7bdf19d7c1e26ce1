// One attempt at translating a task. Some choices are made hopefully; an attempt that finds one wrong records the
// better choice in Decisions, and translation starts again.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string_view>
#include <tuple>

#include "bytecode/flow.h"
#include "bytecode/host_objects.h"
#include "bytecode/initializer_effects.h"
#include "bytecode/matrices.h"
#include "bytecode/translate.h"
#include "bytecode/waiting_loops.h"

namespace tornado::bytecode {

struct Decisions {
  std::map<std::vector<std::pair<const Method*, int>>, Site> sites;
  std::set<std::pair<ObjectId, FieldId>> writtenFields;  // these live in device memory
  std::set<std::pair<ObjectId, FieldId>>
      fixedScalars;                   // these size an array, so are compiled in; no field for a length
  std::map<ObjectId, Planes> planes;  // of a matrix with over two dimensions
  std::map<const Class*, Initialization> initializations;
};

// Thrown when the attempt cannot even go on to learn more.
struct Restart {};

// What an exception says, and the values for its message.
struct Failure {
  std::string_view exceptionClass;  // with slashes
  ir::Message message;
  ir::Value* first = nullptr;
  ir::Value* second = nullptr;
  ir::FaultSite::Kind kind = ir::FaultSite::Kind::Throw;
};

// A message whose arguments are all ints.
ir::Message messageWithInts(std::string format, size_t count);

class Context {
 public:
  Context(Classes& classes, Decisions& decisions, Effort& effort)
      : classes(classes),
        decisions(decisions),
        flow(translation.module, effort),
        builder(flow.builder),
        hostObjects(*this),
        matrices(*this),
        null(flow.objects.add({})) {}

  // Of the current instruction.
  Site& site();
  void moveTo(int pc);
  Class& currentClass() { return flow.frame().method->owner; }

  [[noreturn]] void refuse(std::string_view problem, std::string_view advice) const;

  // These end the path if they are sure to fail.
  void check(ir::Value* condition, const Failure& failure);
  void checkIndex(ir::Value* index, ir::Value* length, std::string_view exceptionClass);
  Slot nonNull(Slot reference);
  void checkAccess(const Class& user, const Class& owner, const Member& member);

  Class& classOf(const Object& object);
  // Gives a value or array the user's name, if it has none yet.
  void name(Slot slot, std::string_view name);

  Classes& classes;
  Decisions& decisions;
  Translation translation;
  Flow flow;
  ir::Builder& builder;
  HostObjects hostObjects;
  Matrices matrices;
  Object* const null;
  bool mustRetry = false;
  int tensorCalls = 0;
  const ir::Location* loopWithoutAnnotations = nullptr;
  // A class at whose uses this attempt ends the path, to learn what the kernel can do before its initialiser runs.
  struct Postponed {
    Class* type = nullptr;
    InitializerEffects effects;
    const ir::Location* use = nullptr;
  };
  std::vector<Postponed> postponed;
  VolatileReads volatileReads;
  // For each frame but the bottom one: ends the path by a jump to the exception handler at that pc.
  std::vector<std::function<void(int)>> handlerEntries;
  // The @Parallel loops around the current instruction: the place of each one's frame, and the pc of its start.
  std::vector<std::pair<size_t, int>> parallelLoops;

 private:
  std::map<std::tuple<const ir::Location*, const Method*, int>, const ir::Location*> locations_;
};

}  // namespace tornado::bytecode
