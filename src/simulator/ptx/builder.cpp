#include "simulator/ptx/builder.h"

#include <algorithm>
#include <ranges>

#include "simulator/ptx/analysis.h"

namespace tornado::sim {
namespace {

constexpr uint64_t kMaxRows = 1 << 22;
constexpr uint64_t kMaxFrameBytes = 512 << 10;

// The n of "%r<n>" in a name such as "%r12", or UINT32_MAX.
uint32_t registerNumber(std::string_view digits) {
  if (digits.empty() || digits.size() > 8 || (digits.size() > 1 && digits[0] == '0')) return UINT32_MAX;
  uint32_t number = 0;
  for (const char c : digits) {
    if (c < '0' || c > '9') return UINT32_MAX;
    number = number * 10 + (c - '0');
  }
  return number;
}

}  // namespace

Slot ModuleScope::constant(uint64_t bits, bool wide) {
  const auto low = static_cast<uint32_t>(bits);
  const auto [entry, added] = constantRows[wide ? 1 : 0].try_emplace(wide ? bits : low, module.constants.size());
  if (added) {
    Row row;
    for (int i = 0; i < kWarpSize; ++i) row.lanes[i] = wide && i % 2 == 1 ? static_cast<uint32_t>(bits >> 32) : low;
    module.constants.insert(module.constants.end(), wide ? 2 : 1, row);
  }
  return {entry->second, Bank::kConstant, wide};
}

FunctionBuilder::FunctionBuilder(ModuleScope& scope, Function& function) : scope_(scope), function_(function) {
  function.blocks.emplace_back();
}

void FunctionBuilder::openScope() {
  scopeParents_.push_back(scopes_.back().id);
  scopes_.push_back({static_cast<uint32_t>(scopeParents_.size() - 1), names_.size(), frameTop_});
}

void FunctionBuilder::closeScope() {
  names_.resize(scopes_.back().names);
  frameTop_ = std::max(scopes_.back().frameTop, function_.addressableBytes);
  scopes_.pop_back();
}

void FunctionBuilder::declare(std::string_view name, Symbol symbol) { names_.push_back({name, 0, symbol}); }

void FunctionBuilder::declareRegisters(std::string_view name, Type type, uint32_t count) {
  const uint64_t rows = function_.rows + uint64_t{std::max(count, 1U)} * (type.wide() ? 2 : 1);
  if (rows > kMaxRows) invalidPtx("{} declares too many registers", function_.name);
  names_.push_back({name, count, {.slot = {function_.rows, Bank::kFrame, type.wide(), type == kPred}}});
  function_.rows = rows;
}

Extent FunctionBuilder::declareFrameVariable(std::string_view name, uint32_t bytes, uint32_t alignment,
                                             bool addressable) {
  const Extent extent{alignUp(frameTop_, alignment), bytes};
  if (uint64_t{extent.offset} + bytes > kMaxFrameBytes) {
    invalidPtx("{} needs more than the {} bytes of local memory that a thread has", function_.name, kMaxFrameBytes);
  }
  frameTop_ = extent.offset + bytes;
  function_.frameBytes = std::max(function_.frameBytes, frameTop_);
  if (addressable) function_.addressableBytes = frameTop_;
  declare(name, {Symbol::Kind::kFrameVariable, extent.offset, bytes});
  return extent;
}

std::optional<Symbol> FunctionBuilder::find(std::string_view name) const {
  for (const Name& entry : std::views::reverse(names_)) {
    if (entry.count == 0) {
      if (entry.text == name) return entry.symbol;
    } else if (name.starts_with(entry.text)) {
      const uint32_t number = registerNumber(name.substr(entry.text.size()));
      if (number >= entry.count) continue;
      Symbol symbol = entry.symbol;
      symbol.slot.row += number * (symbol.slot.wide ? 2 : 1);
      return symbol;
    }
  }
  const auto found = scope_.symbols.find(name);
  return found != scope_.symbols.end() ? std::optional(found->second) : std::nullopt;
}

void FunctionBuilder::defineLabel(std::string_view name) {
  if (block().instructions != 0 || block().firstOp != function_.ops.size()) endBlock(Exit::kJump, {}, true);
  if (!labels_.try_emplace({scopes_.back().id, name}, blockIndex()).second) invalidPtx("{} is defined twice", name);
}

void FunctionBuilder::defineTargetList(std::string_view name, std::vector<std::string_view> labels) {
  targetLists_[name] = std::move(labels);
}

Block& FunctionBuilder::endBlock(Exit exit, const Op& control, bool continues) {
  const uint32_t ended = blockIndex();
  block().endOp = function_.ops.size();
  block().exit = exit;
  block().control = control;
  if (continues) block().successors.push_back(ended + 1);
  function_.blocks.push_back({.firstOp = static_cast<uint32_t>(function_.ops.size())});
  return function_.blocks[ended];
}

void FunctionBuilder::addTarget(std::string_view label) { jumps_.push_back({blockIndex(), scopes_.back().id, label}); }

void FunctionBuilder::addTargetList(std::string_view name) {
  const auto found = targetLists_.find(name);
  if (found == targetLists_.end()) invalidPtx("{} is not a list of branch targets", name);
  for (const std::string_view label : found->second) addTarget(label);
}

void FunctionBuilder::finish() {
  block().endOp = function_.ops.size();
  block().exit = Exit::kReturn;
  for (const Jump& jump : jumps_) {
    auto found = labels_.find({jump.scope, jump.label});
    for (uint32_t scope = jump.scope; found == labels_.end(); found = labels_.find({scope, jump.label})) {
      if (scope == 0) invalidPtx("{} branches to the unknown label {}", function_.name, jump.label);
      scope = scopeParents_[scope];
    }
    function_.blocks[jump.block].successors.push_back(found->second);
  }
  orderBlocks(function_);
}

}  // namespace tornado::sim
