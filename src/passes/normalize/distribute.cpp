#include "passes/normalize/distribute.h"

#include <algorithm>

#include "passes/analysis/subscripts.h"
#include "passes/legalize/bindings.h"
#include "passes/legalize/for_ops.h"
#include "passes/normalize/fission.h"
#include "passes/outline/outline.h"
#include "passes/rewriting/clone.h"
#include "passes/rewriting/emit.h"
#include "passes/schedule/refusal.h"
#include "passes/simplify/cleanup.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using Ops = std::vector<Op*>;
using enum ir::Opcode;

// In innermost iterations. Less does not pay for another launch.
constexpr double kLeastWork = 1 << 17;
constexpr int64_t kLeastTileSide = 16;
constexpr int64_t kLargestTemporary = 1 << 24;
constexpr size_t kMostBandLoops = 3;

enum class Wants : uint8_t {
  Nothing,
  Tiles,    // a parallel loop that would join the band, with operands that its rows share
  Rows,     // it walks memory with its own counter
  Columns,  // neighbouring iterations of the band touch neighbouring elements
};

class Planner {
 public:
  Planner(LoopNest& nest, const Ops& band) : nest_(nest), band_(band), written_(writtenIn(nest.body())) {}

  // The places in the body at which a new part starts.
  std::vector<size_t> cuts() {
    const std::span<Op* const> ops = workOf(*band_.back());
    std::vector<size_t> cuts;
    std::optional<Wants> current;
    for (size_t i = 0; i < ops.size(); i++) {
      if (isRepeatable(*ops[i])) continue;
      // What is computed from a statement's results can stay with it.
      if (ops[i]->isPure()) {
        own.insert(ops[i]->result());
        continue;
      }
      const Wants wants = wantsOf(*ops[i]);
      const bool differs = current && (wants == Wants::Tiles || current == Wants::Tiles ||
                                       (wants != Wants::Nothing && current != Wants::Nothing && wants != current));
      if (differs && !sharePrivateArrays(ops.first(i), ops.subspan(i))) {
        cuts.push_back(i);
        current.reset();
      }
      if (!current || wants != Wants::Nothing) current = wants;
      own.insert(ops[i]->results.begin(), ops[i]->results.end());
    }
    return cuts;
  }

  // Whether a loop wanted tiles but for a chain, which is now a loop of its own.
  bool splitOffAChain() {
    return std::ranges::any_of(band_.back()->body().ops, [&](Op* op) {
      return !op->results.empty() && wantsOf(*op, true) == Wants::Tiles && splitOffChain(nest_, *op);
    });
  }

  ValueSet own;  // the values that only one part can compute

 private:
  bool isRepeatable(const Op& op) const {
    return (op.isPure() || (op.code == Load && !written_.contains(op.memory))) &&
           std::ranges::none_of(op.operands, [&](const Value* value) { return own.contains(value); });
  }

  static bool sharePrivateArrays(std::span<Op* const> first, std::span<Op* const> second) {
    return std::ranges::any_of(first, [&](const Op* outer) {
      return ir::contains(*outer, [&](const Op& op) {
        if (op.memory == nullptr || op.memory->isGlobal()) return false;
        return std::ranges::any_of(second, [&](const Op* later) {
          return ir::contains(*later, [&](const Op& other) { return other.memory == op.memory; });
        });
      });
    });
  }

  double iterationsIn(const Op& op) const {
    double inner = op.code == For ? 1 : 0;
    for (const ir::Region& region : op.regions) {
      for (const Op* nested : region.ops) inner = std::max(inner, iterationsIn(*nested));
    }
    return op.code == For ? inner * static_cast<double>(nest_.expectedCount(op)) : inner;
  }

  Wants wantsOf(const Op& op, bool ignoresChain = false) {
    if (op.code != For) return Wants::Nothing;
    double work = iterationsIn(op);
    for (const Op* loop : band_) work *= static_cast<double>(nest_.expectedCount(*loop));
    if (work < kLeastWork) return Wants::Nothing;

    const Value* row = ir::counterOf(*band_.back());
    const Variance variance(workOf(*band_.back()), {ir::counterOf(*band_.back()), ir::counterOf(op)});
    bool isShared = false;
    int along = 0;
    int across = 0;
    ir::walk(op.body(), [&](const Op& access) {
      if (access.memory == nullptr || !access.memory->isGlobal() || access.operands.empty()) return;
      const Polynomial& index = subscripts_.of(access.operands[0]);
      const Polynomial byRow = index.splitAt(row->id).second;
      if ((variance.of(access.operands[0]) & 2U) == 0) return;
      isShared |= byRow.isZero() && std::ranges::count(op.body().ops, &access) == 0;
      if (!byRow.isZero()) (byRow.isConstant() ? across : along)++;
    });
    if ((isParallel(op) || ignoresChain) && isShared && !loopsIn(op.body()).empty() &&
        nest_.expectedCount(op) >= kLeastTileSide && nest_.expectedCount(*band_.back()) >= kLeastTileSide) {
      return Wants::Tiles;
    }
    return along == across ? Wants::Nothing : along > across ? Wants::Rows : Wants::Columns;
  }

  LoopNest& nest_;
  const Ops& band_;
  MemorySet written_;
  Subscripts subscripts_;
};

// Numbers the band's iterations for the temporaries, which have room for as many as are expected. Null if that fails.
Value* numberIterations(LoopNest& nest, const Ops& band, Builder& b, int64_t& capacity) {
  Version& version = nest.version;
  Value* number = b.i32(0);
  for (const Op* loop : band) {
    Value* count = nest.countOnHost(*loop);
    const int64_t room = count != nullptr && version.isSteady(count) ? version.expected(count).value_or(0) : 0;
    capacity *= room;
    if (room == 0 || capacity > kLargestTemporary) return nullptr;
    version.assume(version.host(Le, {count, version.i32(room)}));
    number = plus(b, times(b, number, static_cast<int>(room)), b.sub(ir::counterOf(*loop), ir::beginOf(*loop)));
  }
  return number;
}

}  // namespace

bool distribute(LoopNest& nest) {
  const Ops band = nest.band();
  if (band.empty() || band.size() > kMostBandLoops || !nest.hasFreeOrder()) return false;
  if (Planner(nest, band).splitOffAChain()) {
    nest.nameLoops();
    return distribute(nest);
  }
  Planner planner(nest, band);
  std::vector<size_t> cuts = planner.cuts();
  if (cuts.empty()) return false;
  const Ops ops(workOf(*band.back()).begin(), workOf(*band.back()).end());
  cuts.push_back(ops.size());

  ir::Region common;
  Builder b(nest.module, common, band.back()->location);
  int64_t capacity = 1;
  Value* number = nullptr;
  std::vector<ir::Region> parts(cuts.size());
  std::unordered_map<const Value*, size_t> partOf;
  std::unordered_map<const Value*, ir::Memory*> temporaries;
  std::vector<ValueMap> fetched(cuts.size());
  for (size_t part = 0, i = 0; part < cuts.size(); part++) {
    for (; i < cuts[part]; i++) {
      Op* op = ops[i];
      const bool isOwn = op->results.empty() || planner.own.contains(op->result());
      for (Value* input : isOwn ? freeValues({{op}}) : std::vector<Value*>()) {
        if (!planner.own.contains(input) || partOf.at(input) == part || fetched[part].contains(input)) continue;
        if (number == nullptr) number = numberIterations(nest, band, b, capacity);
        if (number == nullptr || input->type.isBool()) return false;
        ir::Memory*& temporary = temporaries[input];
        if (temporary == nullptr) {
          temporary =
              nest.module.newMemory(input->name, input->type, ir::Space::Temporary, static_cast<int32_t>(capacity));
          Builder(nest.module, parts[partOf.at(input)], op->location).store(temporary, number, input);
        }
        fetched[part][input] = Builder(nest.module, parts[part], op->location).load(temporary, number);
      }
      (isOwn ? parts[part] : common).ops.push_back(op);
      for (const Value* result : op->results) partOf[result] = part;
    }
  }

  Version::Checkpoint before = nest.version.save();
  ir::Region& body = band.back()->body();
  Op* end = body.terminator();
  body.ops = common.ops;
  for (size_t part = 0; part < parts.size(); part++) {
    substitute(parts[part].ops, fetched[part]);
    body.ops.insert(body.ops.end(), parts[part].ops.begin(), parts[part].ops.end());
  }
  body.ops.push_back(end);
  try {
    lowerBindings(nest);
  } catch (const Refusal&) {
    nest.version.restore(std::move(before));
    return false;
  }
  lowerForOps(nest.module, nest.version.kernel);

  Ops shared = body.ops;
  std::erase_if(shared, [&](const Op* op) {
    return op == end ||
           std::ranges::any_of(parts, [&](const ir::Region& part) { return std::ranges::count(part.ops, op) != 0; });
  });
  Ops nests;
  for (const ir::Region& part : parts) {
    body.ops = shared;
    body.ops.insert(body.ops.end(), part.ops.begin(), part.ops.end());
    body.ops.push_back(end);
    nests.push_back(Cloner{nest.module}.copy(*band.front()));
  }
  nest.replace(*band.front(), nests);
  nest.note("loop distribution");
  return true;
}

void separateNests(ir::Module& module, const std::vector<int>& kernels) {
  const auto visit = [&](const auto& self, ir::Region& region) -> void {
    for (Op* op : std::exchange(region.ops, {})) {
      for (ir::Region& nested : op->regions) self(self, nested);
      const ir::Function* whole = op->code == Launch ? &module.kernels[op->get<attr::Launch>().kernel] : nullptr;
      if (whole == nullptr || std::ranges::count(kernels, op->get<attr::Launch>().kernel) == 0) {
        region.ops.push_back(op);
        continue;
      }
      for (size_t i = 0; i + 1 < whole->body.ops.size(); i++) {
        Op* launch = region.ops.emplace_back(copyHead(module, *op));
        launch->get<attr::Launch>().kernel = static_cast<int32_t>(module.kernels.size());
        ir::Function& part = module.kernels.emplace_back(cloneKernel(module, *whole));
        part.body.ops = {part.body.ops[i], part.body.terminator()};
        removeUnusedParameters(part, *launch);
        listBuffers(part);
      }
    }
  };
  visit(visit, module.entry.body);
}

}  // namespace tornado::passes
