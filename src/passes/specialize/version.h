// A second version of a launch, which may assume anything that the host can test. The entry function then chooses:
//   if (assumptions) launch the new kernel, else launch the old one.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <tuple>

#include "passes/rewriting/rewrite.h"
#include "passes/specialize/expectation.h"

namespace tornado::passes {

class Version {
 public:
  Version(ir::Module& module, const ir::Op& launch, Forecast& forecast);
  Version(const Version&) = delete;
  Version& operator=(const Version&) = delete;
  ~Version() = default;

  ir::Module& module;
  const ir::Function& original;
  ir::Function kernel;               // starts as a copy
  std::array<ir::Value*, 3> extent;  // on the host

  // A pure op on the host, made only once.
  ir::Value* host(ir::Opcode code, std::vector<ir::Value*> operands);
  ir::Value* convert(ir::Value* value, ir::Type type);
  ir::Value* i32(int64_t value) { return module.constant(ir::kI32, value); }
  ir::Value* i64(int64_t value) { return module.constant(ir::kI64, value); }
  // The quotient of a positive i32, rounded up.
  ir::Value* divideUp(ir::Value* value, int divisor);
  ir::Value* grid(ir::Opcode code, int dimension = 0);

  // A value of the kernel as the host computes it. Null if threads may differ in it, or if it takes a load.
  ir::Value* onHost(ir::Value* value);
  // The same with some of the kernel's values replaced by the host's. Adds to the map.
  ir::Value* onHost(ir::Value* value, ValueMap& map);
  // A value of the host as a parameter.
  ir::Value* inKernel(ir::Value* value, std::string name = {});
  // In a loop of the host, that of an iteration in the middle.
  std::optional<ir::Bits> expected(const ir::Value* onHost) { return forecast_.of(onHost); }
  // Whether assume() would refuse the condition.
  bool doubts(const ir::Value* onHost) { return forecast_.doubts(onHost); }

  // Whether it is expected, and is the same in all of an execution's launches, unlike the counter of a time loop.
  bool isSteady(const ir::Value* onHost);
  // Makes a condition on the host a requirement of this version, unless it is expected to fail.
  bool assume(ir::Value* condition);
  bool assumeNoGrid() { return assume(host(ir::Opcode::Eq, {grid(ir::Opcode::HasGrid), i32(0)})); }
  // These two take a value on the host, and assume only what is known to be likely.
  std::optional<ir::Bits> assumeConstant(ir::Value* value);
  bool assumeMultiple(ir::Value* value, int powerOfTwo);

  // The elements of a buffer, on the host.
  ir::Value* lengthOf(ir::Memory* buffer);

  // All that a rewrite can change. Going back to it leaves the kernel with other ops and values than it had.
  struct Checkpoint {
    ir::Function kernel;
    std::array<ir::Value*, 3> extent;
    ValueSet assumed;
    ir::Value* guard;
  };
  Checkpoint save();
  void restore(Checkpoint checkpoint);

  // Has this version launch another kernel before its own. It takes the parameters that `kernel` has now.
  void launchFirst(ir::Function other, const std::array<ir::Value*, 3>& itsExtent);
  // What replaces the launch.
  std::vector<ir::Op*> install(ir::Op& launch);

 private:
  using Key = std::tuple<ir::Opcode, ir::Scalar, int, std::vector<ir::Value*>>;

  Forecast& forecast_;
  ir::Region computed_;
  ir::Builder builder_;
  std::map<Key, ir::Value*> made_;
  ValueMap onHost_;
  std::vector<ir::Value*> arguments_;
  std::unordered_map<const ir::Memory*, ir::Value*> lengths_;
  std::vector<std::pair<ir::Function, std::vector<ir::Value*>>> earlier_;  // with their launches' operands
  ValueSet assumed_;
  ir::Value* guard_;
};

// Offers each launch that is likely to run, if its kernel `suits`, to the rewrites in turn, each with a fresh version.
// That of the first to return true is installed.
void addVersions(ir::Module& module, const Expectation& expectation,
                 const std::function<bool(const ir::Function&)>& suits,
                 const std::vector<std::function<bool(Version&)>>& rewrites);

}  // namespace tornado::passes
