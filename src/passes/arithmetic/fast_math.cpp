#include "passes/arithmetic/fast_math.h"

#include <fmt/format.h>

#include <algorithm>

#include "passes/rewriting/uses.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

constexpr std::string_view kAdvice = "fast math: ";

bool isSum(const Op& op) { return (op.code == Add || op.code == Sub) && op.result()->type.isFloat(); }

}  // namespace

void allowFastMath(ir::Module& module) {
  for (const ir::Function& kernel : module.kernels) {
    ir::walk(kernel.body, [](Op& op) {
      if (auto* own = op.find<attr::Arithmetic>())
        own->isFast = isSum(op) || (op.code == Mul && op.result()->type.isFloat());
    });
  }
}

void allowFusingInto(const ir::Memory& accumulator, Op& loop) {
  if (!accumulator.element.isFloat()) return;
  const UseCounts uses = countUses(loop.body().ops);
  ValueSet running;
  ir::walk(loop.body(), [&](Op& op) {
    const auto isRunning = [&](const Value* value) { return running.contains(value); };
    const bool passesOn = isSum(op) || op.code == Convert || op.code == Select || op.code == Fma;
    const bool isTotal =
        op.code == Load ? op.memory == &accumulator : passesOn && std::ranges::any_of(op.operands, isRunning);
    if (!isTotal) return;
    running.insert(op.result());
    if (!isSum(op)) return;
    for (const Value* term : op.operands) {
      Op* product = term->producer(Mul);
      if (product != nullptr && uses.at(term) == 1)
        op.get<attr::Arithmetic>().isFast = product->get<attr::Arithmetic>().isFast = true;
    }
  });
}

void adviseFastMath(std::string_view gain, const ir::Location* location) {
  const ir::Location* place = ir::userLocation(location);
  const bool isKnown = place != nullptr && !place->file.empty() && place->line != 0;
  remark(fmt::format("{}{}{}", kAdvice, gain, isKnown ? fmt::format(" at {}:{}", place->file, place->line) : ""));
}

std::string takeFastMathAdvice(std::set<std::string>& remarks) {
  std::string list;
  for (auto next = remarks.lower_bound(std::string(kAdvice)); next != remarks.end() && next->starts_with(kAdvice);) {
    list += (list.empty() ? "" : ", ") + next->substr(kAdvice.size());
    next = remarks.erase(next);
  }
  return list;
}

}  // namespace tornado::passes
