#include "passes/schedule/steps/team_arrays.h"

#include <algorithm>
#include <map>
#include <set>

#include "passes/analysis/subscripts.h"
#include "passes/rewriting/emit.h"
#include "passes/rewriting/replace.h"
#include "passes/schedule/refusal.h"

namespace tornado::passes::steps {
namespace {

using ir::Op;
using enum ir::Opcode;

struct Use {
  Op* access;
  const Op* loop;  // the shared one that it is in, or null for the owner
  size_t time;     // the place in the row's body of the op that it is in

  bool writes() const { return access->effect() == ir::Effect::Write; }
};

using Uses = std::vector<Use>;

// By Memory::id.
std::map<uint32_t, Uses> usesOfArrays(const TeamPlan& plan) {
  std::map<uint32_t, Uses> uses;
  const auto visit = [&](const auto& self, Op& op, Use use) -> void {
    if (plan.shared.contains(&op)) use.loop = &op;
    use.access = &op;
    if (op.memory != nullptr && op.memory->space == ir::Space::Private) uses[op.memory->id].push_back(use);
    for (const ir::Region& region : op.regions) {
      for (Op* nested : region.ops) self(self, *nested, use);
    }
  };
  const std::span<Op* const> work = workOf(plan.row);
  for (size_t time = 0; time < work.size(); time++) visit(visit, *work[time], {.time = time});
  return uses;
}

class Planner {
 public:
  explicit Planner(const TeamPlan& plan) : plan_(plan) {}

  bool isFilledOnce(const Uses& uses) const {
    const auto isOnce = [&](const Use& use) {
      return use.loop != nullptr && plan_.shared.at(use.loop) == Sharing::Once;
    };
    if (std::ranges::none_of(uses, isOnce)) return false;
    require(
        std::ranges::all_of(uses, [&](const Use& use) { return use.writes() == isOnce(use); }) && isOnce(uses.front()),
        "an array that is filled once for all rows is used in another way too");
    return true;
  }

  bool staysWithItsThread(const Uses& uses) {
    std::set<const Op*> loops;
    std::set<const Op*> clearing;
    for (const Use& use : uses) {
      loops.insert(use.loop);
      if (use.access->code == Clear) clearing.insert(use.loop);
    }
    if (std::ranges::none_of(loops, [&](const Op* loop) { return loop != nullptr && isScratch(uses, *loop); }))
      return loops == std::set<const Op*>{nullptr};
    require(loops.size() == 1 || clearing == loops,
            "a private array seems to be scratch for one loop, and to pass values to another");
    return true;
  }

  // Member m has the `width` elements from m * width in every stretch of members * width.
  bool divideAmongMembers(ir::Module& module, const Uses& uses) {
    const Op* first = uses.front().loop;
    const auto isAlike = [&](const Use& use) {
      return use.loop != nullptr && plan_.shared.at(use.loop) == plan_.shared.at(first) &&
             ir::endOf(*use.loop) == ir::endOf(*first) && plan_.passesOf(*use.loop) == 1;
    };
    if (!std::ranges::all_of(uses, isAlike)) return false;
    const Polynomial stride = partsOf(uses.front()).second;
    const int width = stride.offset();
    const int64_t stretch = int64_t{width} * TeamPlan::membersOf(*first);
    const auto isOwn = [&](const Use& use) {
      const auto [rest, factor] = partsOf(use);
      return factor == stride && rest.isConstant() && rest.offset() >= 0 && rest.offset() % stretch < width;
    };
    if (!stride.isConstant() || width < 1 || !std::ranges::all_of(uses, isOwn)) return false;
    const ir::Memory& whole = *uses.front().access->memory;
    ir::Memory* part = module.newMemory(whole.name, whole.element, ir::Space::Private, 0);
    for (const Use& use : uses) {
      const int offset = partsOf(use).first.offset();
      const auto place = static_cast<int>((offset / stretch * width) + (offset % stretch));
      part->length = std::max(part->length, place + 1);
      use.access->memory = part;
      use.access->operands[0] = module.constant(ir::kI32, place);
    }
    return true;
  }

  // An odd number of the widest accesses that neighbouring rows make together, which spreads those over the banks.
  int pitchOf(const Uses& uses) {
    constexpr int kWidestBytes = 16;
    const ir::Memory& array = *uses.front().access->memory;
    const int widest = std::min(kRun, kWidestBytes / array.element.bytes());
    const auto isInRun = [&](const Use& use) {
      if (use.access->code == Clear) return false;
      const Polynomial& index = subscripts_.of(use.access->operands[0]);
      return index.offset() % widest != 0 && subscripts_.isMultiple(index.withoutOffset(), widest) &&
             (use.loop == nullptr || plan_.shared.at(use.loop) == Sharing::Across);
    };
    const int word = std::max(1, ir::kI32.bytes() / array.element.bytes());
    const int unit = std::ranges::any_of(uses, isInRun) ? widest : word;
    return ((array.length + unit - 1) / unit | 1) * unit;
  }

 private:
  std::pair<Polynomial, Polynomial> partsOf(const Use& use) {
    return subscripts_.of(use.access->operands[0]).splitAt(ir::counterOf(*use.loop)->id);
  }

  // The loop is parallel, so if its iterations seem to meet in the array, each must start it afresh.
  bool isScratch(const Uses& uses, const Op& loop) {
    std::vector<Polynomial> stored;
    for (const Use& use : uses) {
      if (use.loop != &loop || !use.writes()) continue;
      if (use.access->code != Store || !dependsOnMember(use)) return true;
      stored.push_back(subscripts_.of(use.access->operands[0]));
    }
    return !stored.empty() && std::ranges::any_of(uses, [&](const Use& use) {
      return use.loop == &loop && !use.writes() &&
             std::ranges::count(stored, subscripts_.of(use.access->operands[0])) == 0;
    });
  }

  bool dependsOnMember(const Use& use) {
    const std::vector<ir::Value*> member{ir::counterOf(*use.loop)};
    return byMember_.try_emplace(use.loop, use.loop->body().ops, member).first->second.of(use.access->operands[0]) != 0;
  }

  const TeamPlan& plan_;
  Subscripts subscripts_;
  std::unordered_map<const Op*, Variance> byMember_;
};

}  // namespace

TeamArrays::TeamArrays(ir::Module& module, const TeamPlan& plan) : module_(module) {
  Planner planner(plan);
  struct Tenancy {
    Place place;
    size_t first;
    size_t last;
  };
  std::vector<Tenancy> tenancies;
  for (const auto& [id, uses] : usesOfArrays(plan)) {
    const ir::Memory& array = *uses.front().access->memory;
    const bool isCommon = planner.isFilledOnce(uses);
    if (!isCommon && (planner.staysWithItsThread(uses) || planner.divideAmongMembers(module, uses))) continue;
    const int pitch = isCommon ? 0 : planner.pitchOf(uses);
    const int64_t length = isCommon ? array.length : int64_t{pitch} * plan.rows;
    require(length <= INT32_MAX, "a private array is too long for shared memory");
    // An array takes over the room of a like one whose time is past.
    auto room = std::ranges::find_if(tenancies, [&](const Tenancy& other) {
      return other.place.pitch == pitch && other.place.memory->element == array.element &&
             other.place.memory->length == length && (other.last < uses.front().time || other.first > uses.back().time);
    });
    if (room == tenancies.end()) {
      ir::Memory* memory = module.newMemory(array.name, array.element, ir::Space::Shared, static_cast<int>(length));
      firstTenants_.push_back(&array);
      room = tenancies.insert(room, {{memory, pitch}, uses.front().time, uses.back().time});
    }
    room->first = std::min(room->first, uses.front().time);
    room->last = std::max(room->last, uses.back().time);
    places_.emplace(&array, room->place);
  }
}

void TeamArrays::clearTogether(ir::Builder& builder, const ir::Memory* array, ir::Value* thread, int threads) const {
  ir::Memory* memory = places_.at(array).memory;
  ForLoop each(builder, "round", builder.i32(0), builder.i32((memory->length + threads - 1) / threads));
  ir::Value* element = plus(each.body, times(each.body, each.counter, threads), thread);
  Guarded inside(each.body, each.body.apply(Lt, {element, builder.i32(memory->length)}));
  inside.body.store(memory, element, builder.zero(memory->element.widened()));
  inside.end();
  each.end();
}

void TeamArrays::redirect(ir::Region& region, ir::Value* slot) const {
  replaceOps(module_, region, [&](ir::Builder& b, Op& op) {
    const auto found = places_.find(op.memory);
    if (found == places_.end()) return false;
    const auto [memory, pitch] = found->second;
    ir::Value* start = times(b, slot, pitch);
    if (op.code == Clear) {
      ForLoop each(b, "element", b.i32(0), b.i32(op.memory->length));
      each.body.store(memory, plus(each.body, start, each.counter), b.zero(memory->element.widened()));
      each.end();
      return true;
    }

    // Neighbouring accesses then share an address.
    const Op* sum = op.operands[0]->producer(Add);
    const bool hasOffset =
        sum != nullptr && sum->operands[1]->isConstant() && std::abs(sum->operands[1]->bits) < op.memory->length;
    op.operands[0] =
        hasOffset ? plus(b, plus(b, start, sum->operands[0]), sum->operands[1]) : plus(b, start, op.operands[0]);
    op.memory = memory;
    return false;
  });
}

}  // namespace tornado::passes::steps
