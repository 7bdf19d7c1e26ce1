// A version of a kernel while it is normalised and scheduled. Its counted loops are `for` ops, each named by its
// counter and with one `continue`, at its end.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ir/target.h"
#include "passes/rewriting/for_loops.h"
#include "passes/specialize/version.h"

namespace tornado::passes {

class LoopNest {
 public:
  struct Permissions {
    bool tiling = true;        // rules may cut the nest into tiles
    bool reassociate = false;  // any floating-point sum may be reordered
  };

  LoopNest(Version& version, const ir::Target& target, Permissions allows)
      : version(version), module(version.module), target(target), allows(allows) {}

  Version& version;
  ir::Module& module;
  const ir::Target& target;
  Permissions allows;
  bool isPinned = false;  // its parallel loops are not perfectly nested, and stay on the grid as they were written

  ir::Region& body() const { return version.kernel.body; }

  // Each before those inside it.
  std::vector<ir::Op*> loops() const;
  ir::Op* find(std::string_view name) const;
  // Refuses if there is none.
  ir::Op& loop(std::string_view name) const;
  // The outermost independent loops that carry nothing and are perfectly nested, from the outside in.
  std::vector<ir::Op*> band() const;
  // The ops with regions around this one, from the outside in.
  std::vector<ir::Op*> around(const ir::Op& op) const;
  ir::Region& regionOf(const ir::Op& op) const;

  // The iterations as an i32 on the host, not below zero. Null if they differ within a launch.
  ir::Value* countOnHost(const ir::Op& loop) const;
  // For cost models: about how many iterations there are at most.
  int64_t expectedCount(const ir::Op& loop) const;
  // Requires of the version that a count on the host is above zero. False if there is none, or if that is unlikely.
  bool assumeItRuns(const ir::Op& loop) const;

  // Whether iterations may be renumbered and interleaved: nothing shows their order, as a fault or a print would.
  bool hasFreeOrder() const;
  void requireFreeOrder() const;

  // Puts `ops` in the place of `op`, and `results` in the place of its results.
  void replace(ir::Op& op, const std::vector<ir::Op*>& ops, const std::vector<ir::Value*>& results = {}) const;
  void simplify() const;
  // Makes the loops' names distinct words, by changing the later of two.
  void nameLoops() const;
  std::string unusedName(std::string_view base) const;
  // Names an optimisation for the report.
  void note(std::string_view optimization) const;

  // One line for each loop, indented.
  std::string outline() const;
};

}  // namespace tornado::passes
