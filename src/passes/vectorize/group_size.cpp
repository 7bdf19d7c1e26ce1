#include "passes/vectorize/group_size.h"

#include <algorithm>
#include <array>

#include "passes/specialize/version.h"
#include "passes/vectorize/vectorize.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using namespace ir;
using enum Opcode;

bool fixGroupSize(Version& version) {
  std::array<Bits, 3> size{};
  for (int d = 0; d < 3; ++d) size[d] = version.assumeConstant(version.grid(GroupSize, d)).value_or(0);
  if (std::ranges::min(size) < 1) return false;
  version.kernel.groupWidth = static_cast<int>(size[0]);
  if (size[1] == 1 && size[2] == 1) version.kernel.groupSize = version.kernel.groupWidth;
  ValueMap constants;
  walk(version.kernel.body, [&](const Op& op) {
    if (op.code == GroupSize) constants[op.result()] = version.i32(size[op.get<attr::Axis>().axis]);
  });
  substitute(version.kernel.body.ops, constants);
  remark("fixed group size");
  return true;
}

}  // namespace

void fixGroupSizes(Module& module, const Expectation& expectation) {
  const auto hasPhases = [](const Function& kernel) {
    return kernel.mapping == Mapping::UserGrid && synchronizes(kernel);
  };
  addVersions(module, expectation, hasPhases, {fixGroupSize});
}

}  // namespace tornado::passes
