#include "passes/schedule/loop_nest.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "ir/syntax.h"
#include "passes/analysis/bounds.h"
#include "passes/schedule/refusal.h"
#include "passes/simplify/simplify.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

constexpr int64_t kUnknownCount = 1024;

bool findPath(const ir::Region& region, const Op& wanted, std::vector<Op*>& path) {
  for (Op* op : region.ops) {
    if (op == &wanted) return true;
    path.push_back(op);
    if (std::ranges::any_of(op->regions, [&](const ir::Region& nested) { return findPath(nested, wanted, path); }))
      return true;
    path.pop_back();
  }
  return false;
}

bool showsOrder(const ir::Module& module, const Op& op) {
  if (op.effect() == ir::Effect::Fault || op.code == Scan) return true;
  if (op.code == Reduce) return op.get<attr::Combine>().with >= Lt && op.get<attr::Combine>().with <= Ge;
  return op.memory != nullptr && op.memory == module.printLog;
}

std::string firstUnused(std::string_view base, const std::set<std::string>& taken) {
  std::string name(base);
  for (int number = 2; taken.contains(name); number++) name = fmt::format("{}{}", base, number);
  return name;
}

}  // namespace

std::vector<Op*> LoopNest::loops() const { return loopsIn(body()); }

Op* LoopNest::find(std::string_view name) const {
  const std::vector<Op*> all = loops();
  const auto found = std::ranges::find_if(all, [&](const Op* loop) { return nameOf(*loop) == name; });
  return found != all.end() ? *found : nullptr;
}

Op& LoopNest::loop(std::string_view name) const {
  Op* found = find(name);
  if (found == nullptr) refuse(fmt::format("there is no loop {}", name));
  return *found;
}

std::vector<Op*> LoopNest::band() const {
  std::vector<Op*> band;
  for (Op* loop = soleLoopIn(body()); loop != nullptr && isParallel(*loop); loop = soleLoopIn(loop->body()))
    band.push_back(loop);
  return band;
}

std::vector<Op*> LoopNest::around(const Op& op) const {
  std::vector<Op*> path;
  findPath(body(), op, path);
  return path;
}

ir::Region& LoopNest::regionOf(const Op& op) const {
  const std::vector<Op*> path = around(op);
  if (path.empty()) return body();
  ir::Region& first = path.back()->body();
  return std::ranges::count(first.ops, &op) != 0 ? first : path.back()->regions.back();
}

Value* LoopNest::countOnHost(const Op& loop) const {
  Value* begin = version.onHost(ir::beginOf(loop));
  Value* end = version.onHost(ir::endOf(loop));
  if (begin == nullptr || end == nullptr) return nullptr;
  if (begin->is(0)) return version.host(Max, {end, begin});
  Value* count = version.host(Sub, {version.convert(end, ir::kI64), version.convert(begin, ir::kI64)});
  if (!version.assume(version.host(Le, {count, version.i64(INT32_MAX)}))) return nullptr;
  return version.convert(version.host(Max, {count, version.i64(0)}), ir::kI32);
}

int64_t LoopNest::expectedCount(const Op& loop) const {
  BoundsAnalysis bounds(version);
  const Value* first = bounds.of(ir::beginOf(loop)).low;
  const Value* last = bounds.of(ir::endOf(loop)).high;
  const std::optional<ir::Bits> begin = first != nullptr ? version.expected(first) : std::nullopt;
  const std::optional<ir::Bits> end = last != nullptr ? version.expected(last) : std::nullopt;
  return begin && end ? std::max<int64_t>(*end - *begin, 0) : kUnknownCount;
}

bool LoopNest::assumeItRuns(const Op& loop) const {
  Value* begin = version.onHost(ir::beginOf(loop));
  Value* end = version.onHost(ir::endOf(loop));
  return begin != nullptr && end != nullptr && version.assume(version.host(Lt, {begin, end}));
}

bool LoopNest::hasFreeOrder() const {
  return !isPinned && std::ranges::none_of(body().ops, [&](const Op* outer) {
    return ir::contains(*outer, [&](const Op& op) { return showsOrder(module, op); });
  });
}

void LoopNest::requireFreeOrder() const {
  require(!isPinned, "the @Parallel loops are not perfectly nested");
  require(hasFreeOrder(), "a check, a print or an ordered reduction is left, which shows the order of the iterations");
}

void LoopNest::replace(Op& op, const std::vector<Op*>& ops, const std::vector<Value*>& results) const {
  std::vector<Op*>& siblings = regionOf(op).ops;
  const auto first = siblings.insert(siblings.erase(std::ranges::find(siblings, &op)), ops.begin(), ops.end());
  ValueMap replaced;
  for (size_t i = 0; i < results.size(); i++) replaced[op.results[i]] = results[i];
  substitute({first + std::ssize(ops), siblings.end()}, replaced);
}

void LoopNest::simplify() const { passes::simplify(module, version.kernel); }

void LoopNest::nameLoops() const {
  std::set<std::string> taken;
  for (const Op* loop : loops()) {
    std::string& name = ir::counterOf(*loop)->name;
    std::erase_if(name, [](char c) { return !ir::syntax::isNameCharacter(c); });
    name = firstUnused(name.empty() ? "k" : name, taken);
    taken.insert(name);
  }
}

std::string LoopNest::unusedName(std::string_view base) const {
  std::set<std::string> taken;
  for (const Op* loop : loops()) taken.insert(nameOf(*loop));
  return firstUnused(base, taken);
}

void LoopNest::note(std::string_view optimization) const {
  version.kernel.provenance.optimizations.emplace(optimization);
}

std::string LoopNest::outline() const {
  std::string text;
  const auto visit = [&](const auto& self, const ir::Region& region, size_t depth) -> void {
    for (const Op* op : region.ops) {
      if (op->code == For) {
        const char* kind = isParallel(*op) ? "parallel" : op->results.empty() ? "in order" : "carries values";
        text +=
            fmt::format("{}for {}: {}, about {}\n", std::string(2 * depth, ' '), nameOf(*op), kind, expectedCount(*op));
      }
      for (const ir::Region& nested : op->regions) self(self, nested, depth + (op->code == For ? 1 : 0));
    }
  };
  visit(visit, body(), 0);
  return text;
}

}  // namespace tornado::passes
