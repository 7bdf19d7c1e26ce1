#include "passes/specialize/unroll.h"

#include <utility>

#include "passes/rewriting/clone.h"
#include "passes/specialize/simple_loop.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;

constexpr int kMaxIterations = 16;
constexpr int kMaxWeight = 1500;

class Unroller {
 public:
  explicit Unroller(Version& version) : version_(version) {}

  void visit(ir::Region& region) {
    const std::vector<Op*> ops = std::exchange(region.ops, {});
    for (size_t i = 0; i < ops.size(); i++) {
      for (ir::Region& nested : ops[i]->regions) visit(nested);
      ValueMap results;
      if (!unroll(region, *ops[i], results)) region.ops.push_back(ops[i]);
      substitute(std::span(ops).subspan(i + 1), results);
    }
  }

  bool changed = false;

 private:
  bool unroll(ir::Region& region, Op& op, ValueMap& results) {
    const std::optional<SimpleLoop> loop = matchSimpleLoop(version_, op);
    if (!loop) return false;
    const std::optional<ir::Bits> count = version_.expected(loop->count);
    const std::optional<ir::Bits> start = version_.expected(loop->start);
    if (!count || !start || *count > kMaxIterations || *count * weightOf(loop->body) > kMaxWeight ||
        loop->assumeItRuns(version_) == nullptr) {
      return false;
    }
    version_.assumeConstant(loop->start);
    version_.assumeConstant(loop->count);

    std::vector<Value*> carried;
    for (const SimpleLoop::Carried& value : loop->carried) carried.push_back(value.initial);
    for (int64_t i = 0; i < *count; i++) {
      Cloner cloner{version_.module, {{loop->counter, version_.i32(*start + (i * loop->step))}}};
      for (size_t k = 0; k < carried.size(); k++) cloner.values[loop->carried[k].argument] = carried[k];
      cloner.append(region, loop->body);
      for (size_t k = 0; k < carried.size(); k++) carried[k] = lookUp(cloner.values, loop->carried[k].next);
    }
    for (size_t i = 0; i < op.results.size(); i++) results[op.results[i]] = carried[loop->resultSources[i]];
    return changed = true;
  }

  Version& version_;
};

}  // namespace

bool unrollShortLoops(Version& version, const Nest& nest) {
  Unroller unroller(version);
  unroller.visit(nest.loops[0]->body());
  if (unroller.changed) remark("unrolling");
  return unroller.changed;
}

}  // namespace tornado::passes
