#include "passes/optimize/promote_arrays.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "passes/normalize/elements.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

// Each access by a variable costs a comparison and a select for every element.
constexpr int kMostSelected = 8;
// More would be spilled anyway.
constexpr size_t kMostElements = 256;

// The elements that something reads, each with its number among those of all arrays.
using Elements = std::map<int64_t, int>;
using Arrays = std::unordered_map<const ir::Memory*, Elements>;

bool isInside(const ir::Memory& array, int64_t index) { return index >= 0 && index < array.length; }

bool allowsPromotion(const Op& op, bool isSanitized) {
  if (op.code == Clear) return true;
  if (!isPlainAccess(op)) return false;
  if (op.operands[0]->isConstant()) return !isSanitized || isInside(*op.memory, op.operands[0]->bits);
  return !isSanitized && op.memory->length <= kMostSelected;
}

Arrays findArrays(const ir::Function& kernel, bool isSanitized) {
  Arrays arrays;
  MemorySet kept;
  ir::walk(kernel.body, [&](const Op& op) {
    if (op.memory == nullptr || op.memory->space != ir::Space::Private) return;
    Elements& elements = arrays[op.memory];
    if (!allowsPromotion(op, isSanitized)) {
      kept.insert(op.memory);
    } else if (op.code == Load && op.operands[0]->isConstant()) {
      elements.emplace(op.operands[0]->bits, 0);
    } else if (op.code == Load) {
      for (int i = 0; i < op.memory->length; i++) elements.emplace(i, 0);
    }
  });
  std::erase_if(arrays,
                [&](const auto& array) { return kept.contains(array.first) || array.second.size() > kMostElements; });
  return arrays;
}

// Every control op gets a result for each element that it writes, and a loop an argument too.
class Promoter {
 public:
  Promoter(ir::Module& module, Arrays arrays) : module_(module), arrays_(std::move(arrays)) {
    for (const ir::Memory& memory : module.memories) {
      const auto array = arrays_.find(&memory);
      if (array == arrays_.end()) continue;
      for (auto& [index, number] : array->second) {
        number = static_cast<int>(current_.size());
        current_.push_back(module.constant(memory.element.widened(), 0));
      }
    }
  }

  void run(ir::Function& kernel) {
    std::set<int> written;
    collectWrites(kernel.body, written);
    visit(kernel.body);
  }

 private:
  // The elements that the access may touch.
  std::vector<Elements::value_type> reachOf(const Op& access) const {
    const Elements& elements = arrays_.at(access.memory);
    if (access.code == Clear || !access.operands[0]->isConstant()) return {elements.begin(), elements.end()};
    const auto [first, last] = elements.equal_range(access.operands[0]->bits);
    return {first, last};
  }

  void collectWrites(const ir::Region& region, std::set<int>& written) {
    for (const Op* op : region.ops) {
      if (op->code != Load && arrays_.contains(op->memory)) {
        for (const auto& [index, number] : reachOf(*op)) written.insert(number);
      }
      if (op->regions.empty()) continue;
      std::set<int>& own = writtenBy_[op];
      for (const ir::Region& nested : op->regions) collectWrites(nested, own);
      written.insert(own.begin(), own.end());
    }
  }

  void visit(ir::Region& region) {
    for (Op* op : std::exchange(region.ops, {})) {
      for (Value*& operand : op->operands) operand = lookUp(loaded_, operand);
      if (arrays_.contains(op->memory)) {
        Builder b(module_, region, op->location);
        replace(b, *op);
        continue;
      }
      if (op->code == Break || op->code == Continue) {
        for (const int number : writtenBy_.at(op->target)) op->operands.push_back(current_[number]);
      }
      if (!op->regions.empty()) visitControl(*op);
      region.ops.push_back(op);
    }
  }

  void visitControl(Op& op) {
    const std::set<int>& written = writtenBy_.at(&op);
    std::vector<Value*> entering;
    entering.reserve(written.size());
    for (const int number : written) {
      if (op.code == Loop) op.operands.push_back(current_[number]);
      entering.push_back(op.code == Loop ? module_.addArgument(op, current_[number]->type) : current_[number]);
    }
    for (ir::Region& nested : op.regions) {
      auto value = entering.begin();
      for (const int number : written) current_[number] = *value++;
      visit(nested);
    }
    for (const int number : written) current_[number] = module_.addResult(op, current_[number]->type);
  }

  void replace(Builder& b, const Op& access) {
    const ir::Type element = access.memory->element;
    const auto isAt = [&](int64_t index) {
      return access.code == Clear ? b.boolean(true)
                                  : b.apply(Eq, {access.operands[0], b.i32(static_cast<int32_t>(index))});
    };
    if (access.code == Load) {
      Value* value = nullptr;
      for (const auto& [index, number] : reachOf(access))
        value = value == nullptr ? current_[number] : b.select(isAt(index), current_[number], value);
      loaded_[access.result()] = value != nullptr ? value : b.zero(element.widened());
      return;
    }
    Value* value = access.code == Clear ? b.zero(element.widened()) : asStored(b, access.operands[1], element);
    for (const auto& [index, number] : reachOf(access))
      current_[number] = b.select(isAt(index), value, current_[number]);
  }

  ir::Module& module_;
  Arrays arrays_;
  std::vector<Value*> current_;  // by an element's number
  std::unordered_map<const Op*, std::set<int>> writtenBy_;
  ValueMap loaded_;
};

}  // namespace

bool promotePrivateArrays(ir::Module& module, ir::Function& kernel, bool isSanitized) {
  Arrays arrays = findArrays(kernel, isSanitized);
  if (arrays.empty()) return false;
  Promoter(module, std::move(arrays)).run(kernel);
  return true;
}

}  // namespace tornado::passes
