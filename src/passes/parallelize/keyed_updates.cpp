#include "passes/parallelize/keyed_updates.h"

#include <algorithm>
#include <utility>

#include "passes/reductions/reduction.h"
#include "passes/rewriting/clone.h"
#include "passes/rewriting/narrow_values.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

Value* haveSameBits(Builder& b, Value* x, Value* y) {
  if (!x->type.isFloat()) return b.apply(Eq, {x, y});
  const ir::Type bits = x->type.isWide() ? ir::kI64 : ir::kI32;
  return b.apply(Eq, {b.apply(Bitcast, bits, {x}), b.apply(Bitcast, bits, {y})});
}

class Rewriter {
 public:
  Rewriter(ir::Module& module, ir::Memory& memory, Updates updates)
      : module_(module), memory_(memory), updates_(std::move(updates)) {
    for (const Update& site : updates_.sites) sites_[site.guard != nullptr ? site.guard : site.store] = &site;
  }

  void rewrite(ir::Region& region) {
    for (Op* op : std::exchange(region.ops, {})) {
      if (const auto site = sites_.find(op); site != sites_.end()) {
        Builder b(module_, region, site->second->store->location);
        append(b, *site->second);
      } else if (op->results.empty() || !updates_.running.contains(op->result())) {
        for (ir::Region& nested : op->regions) rewrite(nested);
        region.ops.push_back(op);
      }
    }
  }

 private:
  // What the site would store if it had loaded `old`.
  Value* updated(Builder& b, const Update& site, Value* old) const {
    ValueMap map{{site.load->result(), old}};
    if (site.guard == nullptr) return reload(b, site.store->operands[1], updates_.running, map);
    const std::vector<Value*>& compared = site.guard->operands[0]->op->operands;
    const size_t running = updates_.running.contains(compared[0]) ? 0 : 1;
    Value* current = reload(b, compared[running], updates_.running, map);
    return b.convert(b.apply(updates_.combine, {current, compared[1 - running]}), old->type);
  }

  // Whether the value is the loaded one, rounded at most `times` more.
  bool roundsAtMost(const Value* value, int times) const {
    const Op& op = *value->op;
    const int own = op.code == Load || op.code == Select ? 0 : 1;
    return own <= times && op.code != Convert && op.code != Fma &&
           std::ranges::all_of(op.operands, [&](const Value* operand) {
             return !updates_.running.contains(operand) || roundsAtMost(operand, times - own);
           });
  }

  void append(Builder& b, const Update& site) {
    Value* index = site.store->operands[0];
    Value* zero = identityOf(b, Add, memory_.element.widened());
    const ir::Opcode combine = updates_.combine;
    if (combine == Add && (!memory_.element.isFloat() || roundsAtMost(site.store->operands[1], 1))) {
      b.access(AtomicAdd, &memory_, {index, updated(b, site, zero)});
    } else if (memory_.element.isNarrow()) {
      appendSwaps(b, site);
    } else if (combine == Add || combine == Mul || combine == Xor) {
      appendExchanges(b, site);
    } else {
      // Most values change no minimum, and need only look.
      Value* seen = b.access(AtomicAdd, &memory_, {index, zero})->result();
      Op* changes = b.guard(b.negate(haveSameBits(b, updated(b, site, seen), seen)));
      Builder inside = b.inside(changes);
      appendExchanges(inside, site);
      inside.breakTo(changes);
    }
  }

  // Takes the element, leaving the identity, and puts it back updated. Whatever another thread has put there since is
  // taken along in turn. Unlike compare-and-swap, an exchange exists for every type.
  void appendExchanges(Builder& b, const Update& site) {
    Value* identity = identityOf(b, updates_.combine, memory_.element);
    const auto exchange = [&](Builder& at, Value* value) {
      return at.access(AtomicExchange, &memory_, {site.store->operands[0], value})->result();
    };
    Op* loop = b.append(Loop, {updated(b, site, exchange(b, identity))});
    Builder body = b.inside(loop);
    Value* displaced = exchange(body, module_.addArgument(*loop, memory_.element, "held"));
    body.inside(body.guard(haveSameBits(body, displaced, identity))).breakTo(loop);
    body.continueTo(loop, {body.apply(updates_.combine, {displaced, exchange(body, identity)})});
  }

  // Tries until no other thread has come between. This repeats the update as it is written, with all its casts.
  void appendSwaps(Builder& b, const Update& site) {
    Value* index = site.store->operands[0];
    Op* loop = b.append(Loop, {b.access(AtomicAdd, &memory_, {index, b.i32(0)})->result()});
    Builder body = b.inside(loop);
    Value* expected = module_.addArgument(*loop, ir::kI32, "expected");
    Value* wanted = updated(body, site, expected);
    body.inside(body.guard(body.apply(Eq, {wanted, expected}))).breakTo(loop);
    Value* found = body.access(AtomicCas, &memory_, {index, expected, wanted})->result();
    body.inside(body.guard(body.apply(Eq, {found, expected}))).breakTo(loop);
    body.continueTo(loop, {found});
  }

  ir::Module& module_;
  ir::Memory& memory_;
  Updates updates_;
  std::unordered_map<const Op*, const Update*> sites_;
};

}  // namespace

bool updatesInAnyOrder(const Op& loop, const ir::Memory& memory) {
  const std::optional<Updates> updates = matchUpdates(loop, memory);
  if (!updates || !memory.element.isNarrow()) return updates.has_value();
  const auto comparesElements = [&](bool isSigned) {
    const auto fits = [&](const Value* value) { return fitsInBytes(value, memory.element.bytes(), isSigned); };
    return std::ranges::all_of(updates->running, [&](const Value* value) {
      const Op& op = *value->op;
      return (op.code != Min && op.code != Max && !isComparison(op.code)) || std::ranges::all_of(op.operands, fits);
    });
  };
  return comparesElements(true) || comparesElements(false);
}

void updateAtomically(ir::Module& module, Op& loop, ir::Memory& memory) {
  Rewriter(module, memory, *matchUpdates(loop, memory)).rewrite(loop.body());
}

}  // namespace tornado::passes
