#include "passes/vectorize/interleaved.h"

#include <algorithm>
#include <unordered_set>

#include "ir/evaluate.h"
#include "passes/rewriting/clone.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using namespace ir;
using enum Opcode;

// One vector for each field.
using Bundle = std::vector<Value*>;

// A guess at how often a loop repeats.
constexpr double kIterations = 8;

// Of a `load_fields` or `store_fields`: that it has all fields, and no mask.
bool isWhole(const Op& op) {
  if (op.code != LoadFields && op.code != StoreFields) return false;
  const size_t fields = op.code == LoadFields ? op.results.size() : op.operands.size() - 2;
  return !op.operands.back()->type.isBool() && op.operands[1]->is(static_cast<Bits>(fields));
}

Bundle storedBy(const Op& op) { return {op.operands.begin() + 2, op.operands.end()}; }

bool isOneScalar(const Bundle& bundle) {
  const auto scalarOf = [](const Value* value) {
    return value->producer(Splat) ? value->op->operands[0] : value->isConstant() ? value : nullptr;
  };
  return scalarOf(bundle[0]) && std::ranges::count(bundle, scalarOf(bundle[0]), scalarOf) == std::ssize(bundle);
}

// Where an op passes its operands on to, if it is a jump or a loop.
std::vector<Value*>* receiversOf(Op& op) {
  if (op.code == Break) return &op.target->results;
  return op.code == Continue ? &op.target->body().arguments : op.code == Loop ? &op.body().arguments : nullptr;
}

size_t placeIn(const std::vector<Value*>& values, const Value* value) {
  return std::ranges::find(values, value) - values.begin();
}

class Interleaver {
 public:
  Interleaver(Module& module, Region& code) : module_(module), code_(code) { survey(code, 1); }

  // Takes all that is connected to the load, if that saves shuffles. Adds the loads that it came across to `seen`.
  void run(const Op& load, std::unordered_set<const Op*>& seen) {
    join(load.results);
    for (size_t i = 0; i < bundles_.size(); ++i) grow(Bundle(bundles_[i]));
    for (const Bundle& bundle : bundles_) seen.insert(bundle[0]->op);
    double saved = 0;
    for (const Bundle& bundle : bundles_) {
      const Op& op = *bundle[0]->op;
      if (op.code == LoadFields) saved += places_.at(&op).frequency;
      for (const Use& use : uses_[bundle[0]]) saved += stores(*use.op, bundle) ? places_.at(use.op).frequency : 0;
      if (!isNeededSorted(bundle)) continue;
      if (bundle[0]->type.isBool()) return;
      saved -= places_.at(bundle[0]->kind == Value::Kind::Argument ? op.body().ops[0] : &op).frequency;
    }
    if (saved > 0) rewrite();
  }

 private:
  struct Use {
    Op* op;
    size_t operand;
  };
  struct Place {
    Region* region;
    double frequency;
  };

  // Where the parts of a bundle are ready.
  struct Position {
    Region* region;
    size_t index;
  };

  void survey(Region& region, double frequency) {
    for (Op* op : region.ops) {
      places_[op] = {&region, frequency};
      for (size_t i = 0; i < op->operands.size(); ++i) uses_[op->operands[i]].push_back({op, i});
      for (Region& nested : op->regions) survey(nested, op->code == Loop ? frequency * kIterations : frequency);
    }
  }

  static bool stores(const Op& op, const Bundle& bundle) {
    return op.code == StoreFields && isWhole(op) && storedBy(op) == bundle;
  }

  // The jumps, and the loop, that give a bundle of results or arguments its values.
  static std::vector<Op*> sendersOf(const Bundle& bundle) {
    const bool isArgument = bundle[0]->kind == Value::Kind::Argument;
    std::vector<Op*> senders = jumpsTo(*bundle[0]->op, isArgument ? Continue : Break);
    if (isArgument) senders.push_back(bundle[0]->op);
    return senders;
  }

  // Adds the bundle and those that it is made from. If that fails, some of them may have been added.
  bool join(const Bundle& bundle) {
    if (isOneScalar(bundle)) return true;
    if (const auto found = numbers_.find(bundle[0]); found != numbers_.end()) return bundles_[found->second] == bundle;
    bundles_.push_back(bundle);
    const Value& first = *bundle[0];
    for (const Value* value : bundle) {
      if (!places_.contains(value->op) || value->kind != first.kind || value->type != first.type ||
          !value->type.isVector())
        return false;
      if (value->op->code != first.op->code || places_.at(value->op).region != places_.at(first.op).region)
        return false;
      if (!numbers_.emplace(value, bundles_.size() - 1).second) return false;
    }
    Op& op = *first.op;
    if (op.code == LoadFields) return isWhole(op) && op.results == bundle;
    const auto joinEach = [&](const auto& sourceOf) {
      Bundle sources(bundle.size());
      std::ranges::transform(bundle, sources.begin(), sourceOf);
      return join(sources);
    };
    if (!op.regions.empty()) {
      return std::ranges::count(bundle, &op, &Value::op) == std::ssize(bundle) &&
             std::ranges::all_of(sendersOf(bundle), [&](Op* sender) {
               return joinEach([&](Value* value) { return sender->operands[placeIn(*receiversOf(*sender), value)]; });
             });
    }
    if (!canEvaluate(op.code)) return false;
    if (std::ranges::any_of(bundle, [](const Value* value) { return value->op->results.size() > 1; })) return false;
    for (size_t i = 0; i < op.operands.size(); ++i) {
      if (!joinEach([&](Value* value) { return value->op->operands[i]; })) return false;
    }
    return true;
  }

  // What the use gives its value to, or makes from it.
  static Value* outcomeOf(const Use& use) {
    if (const std::vector<Value*>* receivers = receiversOf(*use.op)) return (*receivers)[use.operand];
    return use.op->isPure() ? use.op->result() : nullptr;
  }

  void grow(const Bundle& bundle) {
    for (const Use& use : uses_[bundle[0]]) {
      Bundle outcomes;
      for (const Value* field : bundle) {
        const auto alike = std::ranges::find_if(uses_[field], [&](const Use& other) {
          const bool matches =
              use.op->isPure() ? other.op->code == use.op->code && other.operand == use.operand : other.op == use.op;
          return matches && outcomeOf(other) && !numbers_.contains(outcomeOf(other));
        });
        if (alike != uses_[field].end()) outcomes.push_back(outcomeOf(*alike));
      }
      const size_t known = bundles_.size();
      if (outcomes.size() < bundle.size() || join(outcomes)) continue;
      bundles_.resize(known);
      std::erase_if(numbers_, [&](const auto& entry) { return entry.second >= known; });
    }
  }

  bool isNeededSorted(const Bundle& bundle) {
    return std::ranges::any_of(bundle, [&](const Value* field) {
      return std::ranges::any_of(
          uses_[field], [&](const Use& use) { return !numbers_.contains(outcomeOf(use)) && !stores(*use.op, bundle); });
    });
  }

  void rewrite() {
    ValueMap parts;  // for the vector of field f, the f-th vector of elements
    for (const Bundle& bundle : bundles_) {
      for (const Value* field : bundle)
        parts[field] = module_.newValue(field->type, field->kind, field->op, field->name);
    }
    std::vector<bool> sorts;
    sorts.reserve(bundles_.size());
    for (const Bundle& bundle : bundles_) sorts.push_back(isNeededSorted(bundle));
    ValueMap fields;
    for (size_t i = 0; i < bundles_.size(); ++i) {
      const Bundle& bundle = bundles_[i];
      for (const Use& use : uses_[bundle[0]]) {
        if (stores(*use.op, bundle)) replaceAccess(*use.op, bundle, parts);
      }
      Op& op = *bundle[0]->op;
      const Position ready = op.code == LoadFields ? replaceAccess(op, bundle, parts)
                             : op.regions.empty()  ? replaceComputation(bundle, parts)
                                                   : replacePassing(bundle, parts);
      if (sorts[i]) sort(bundle, parts, ready, fields);
    }
    // Only now, since the places of the old values were needed above.
    walk(code_, [&](Op& op) {
      if (op.regions.empty()) return;
      for (Value*& value : op.results) value = lookUp(parts, value);
      for (Value*& value : op.body().arguments) value = lookUp(parts, value);
    });
    substitute(code_.ops, fields);
    remark("interleaved fields");
  }

  // Puts the ops that `fill` makes in the place of `old`.
  Position replace(const Op& old, const auto& fill) {
    Region made;
    Builder b(module_, made, old.location);
    fill(b);
    Region& region = *places_.at(&old).region;
    const auto at =
        region.ops.insert(region.ops.erase(std::ranges::find(region.ops, &old)), made.ops.begin(), made.ops.end());
    return {&region, (at - region.ops.begin()) + made.ops.size()};
  }

  static void accessParts(Builder& b, Opcode code, Memory* memory, Value* index, const Bundle& bundle,
                          const ValueMap& parts) {
    for (size_t i = 0; i < bundle.size(); ++i) {
      Value* part = parts.at(bundle[i]);
      Op* access = b.access(code, memory, {index});
      access->get<attr::Lanes>().offset = static_cast<int32_t>(i) * part->type.lanes;
      if (code == StoreLanes) {
        access->operands.push_back(part);
      } else {
        access->results.emplace_back(part)->op = access;
      }
    }
  }

  Position replaceAccess(const Op& old, const Bundle& bundle, const ValueMap& parts) {
    return replace(old, [&](Builder& b) {
      accessParts(b, old.code == LoadFields ? LoadLanes : StoreLanes, old.memory, old.operands[0], bundle, parts);
    });
  }

  // All parts are made where the first field was, since anything after that may need them sorted.
  Position replaceComputation(const Bundle& bundle, const ValueMap& parts) {
    std::vector<Op*>& ops = places_.at(bundle[0]->op).region->ops;
    const auto isMember = [&](const Op* op) { return std::ranges::find(bundle, op, &Value::op) != bundle.end(); };
    const Op* first = *std::ranges::find_if(ops, isMember);
    std::erase_if(ops, [&](const Op* op) { return op != first && isMember(op); });
    return replace(*first, [&](Builder& b) {
      for (const Value* field : bundle) {
        Op* op = b.region->ops.emplace_back(copyHead(module_, *field->op));
        for (size_t i = 0; i < op->operands.size(); ++i)
          op->operands[i] = parts.contains(op->operands[i]) ? parts.at(op->operands[i]) : first->operands[i];
        op->results.emplace_back(parts.at(field))->op = op;
      }
    });
  }

  Position replacePassing(const Bundle& bundle, const ValueMap& parts) {
    for (Op* sender : sendersOf(bundle)) {
      for (const Value* field : bundle) {
        Value*& sent = sender->operands[placeIn(*receiversOf(*sender), field)];
        sent = lookUp(parts, sent);
      }
    }
    Op& op = *bundle[0]->op;
    if (bundle[0]->kind == Value::Kind::Argument) return {&op.body(), 0};
    Region& region = *places_.at(&op).region;
    return {&region, static_cast<size_t>(std::ranges::find(region.ops, &op) - region.ops.begin()) + 1};
  }

  // Through an array, which LLVM keeps in registers.
  void sort(const Bundle& bundle, const ValueMap& parts, Position at, ValueMap& fields) {
    const Type type = bundle[0]->type;
    const auto count = static_cast<int32_t>(bundle.size());
    Memory* records = module_.newMemory("records", {type.scalar}, Space::Private, count * type.lanes);
    Region made;
    Builder b(module_, made, bundle[0]->op->location);
    accessParts(b, StoreLanes, records, b.i32(0), bundle, parts);
    Op* load = b.access(LoadFields, records, {b.i32(0), b.i32(count)});
    for (const Value* field : bundle) fields[field] = module_.addResult(*load, type, field->name);
    at.region->ops.insert(at.region->ops.begin() + static_cast<ptrdiff_t>(at.index), made.ops.begin(), made.ops.end());
  }

  Module& module_;
  Region& code_;
  std::unordered_map<const Op*, Place> places_;
  std::unordered_map<const Value*, std::vector<Use>> uses_;
  std::vector<Bundle> bundles_;
  std::unordered_map<const Value*, size_t> numbers_;  // of the bundles that they are in
};

}  // namespace

void keepFieldsInterleaved(Module& module, Region& code) {
  std::vector<const Op*> loads;
  walk(code, [&](const Op& op) {
    if (op.code == LoadFields && isWhole(op)) loads.push_back(&op);
  });
  std::unordered_set<const Op*> seen;
  for (const Op* load : loads) {
    if (!seen.contains(load)) Interleaver(module, code).run(*load, seen);
  }
}

}  // namespace tornado::passes
