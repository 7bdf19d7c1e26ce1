#include "codegen/llvm/writer.h"

#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <iterator>
#include <ranges>

namespace tornado::codegen::llvm {
namespace {

using ir::Type;

// LLVM reads a float as the double of the same value, and a decimal only if it has a point.
std::string realLiteral(Type type, ir::Bits bits) {
  const double value = type.isWide() ? ir::asDouble(bits) : ir::asFloat(bits);
  if (std::isfinite(value)) {
    std::string digits = fmt::format("{}", value);
    if (digits.find('.') == std::string::npos) digits.insert(std::min(digits.find('e'), digits.size()), ".0");
    return digits;
  }
  // Converting a NaN could change its bits.
  const auto word = static_cast<uint64_t>(bits);
  return fmt::format("0x{:016X}", type.isWide() ? word : word >> 31 << 63 | 0x7ffULL << 52 | (word & 0x7fffff) << 29);
}

// A buffer may be the host's own memory, at any address.
int alignmentOf(const ir::Memory& memory) { return memory.isGlobal() ? 1 : memory.element.bytes(); }

}  // namespace

std::string vectorOf(std::string_view element, int lanes) {
  return lanes == 1 ? std::string(element) : fmt::format("<{} x {}>", lanes, element);
}

std::string typeName(Type type) {
  static constexpr std::array kNames = {"i1", "i8", "i16", "i16", "i32", "i64", "float", "double"};
  return vectorOf(kNames[static_cast<size_t>(type.scalar)], type.lanes);
}

std::string suffix(Type type) {
  const std::string lane = type.isFloat() ? toString(Type{type.scalar}) : typeName({type.scalar});
  return type.isVector() ? fmt::format("v{}{}", type.lanes, lane) : lane;
}

Operand constant(Type type, ir::Bits bits) {
  if (type.isVector())
    return {typeName(type), bits == 0 ? "zeroinitializer" : fmt::format("splat ({})", constant({type.scalar}, bits))};
  if (type.isBool()) return {"i1", bits != 0 ? "true" : "false"};
  return {typeName(type), type.isFloat() ? realLiteral(type, bits) : std::to_string(bits)};
}

Operand integers(std::span<const int> lanes) {
  return {fmt::format("<{} x i32>", lanes.size()), fmt::format("<i32 {}>", fmt::join(lanes, ", i32 "))};
}

std::string Names::fresh(std::string_view hint) {
  constexpr size_t kLongest = 200;  // LLVM refuses local names above 1,024 characters
  std::string name;
  for (const char c : hint.substr(0, kLongest)) {
    const bool isLetter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    if (isLetter || (c >= '0' && c <= '9' && !name.empty())) {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.empty()) name = "t";
  const int count = ++taken_[name];
  return count == 1 ? name : fmt::format("{}.{}", name, count);
}

std::string Globals::node(const std::string& operands) {
  const auto [found, isNew] = numbers_.emplace(operands, nodes_.size());
  if (isNew) nodes_.push_back(fmt::format("!{{{}}}", operands));
  return fmt::format("!{}", found->second);
}

std::string Globals::loopNode(const std::string& property) {
  const std::string inner = node(property);
  std::string self = fmt::format("!{}", nodes_.size());
  nodes_.push_back(fmt::format("distinct !{{{}, {}}}", self, inner));
  return self;
}

// To LLVM each memory has a type of its own. Unlike `noalias`, that leaves a call free to change any of them.
std::string Globals::aliasTag(std::string_view name) {
  const std::string type = node(fmt::format(R"(!"{}", {}, i64 0)", name, node(R"(!"memories")")));
  return node(fmt::format("{0}, {0}, i64 0", type));
}

std::string Globals::text() const {
  std::string text;
  for (const std::string& declaration : declarations_) text += declaration + '\n';
  if (!text.empty()) text += '\n';
  for (size_t i = 0; i < nodes_.size(); i++) fmt::format_to(std::back_inserter(text), "!{} = {}\n", i, nodes_[i]);
  return text;
}

Writer::Writer(Globals& globals) : globals_(globals) { enter(newBlock("entry")); }

Operand Writer::operand(const ir::Value* value) const {
  return value->isConstant() ? constant(value->type, value->bits) : values_.at(value);
}

std::vector<Operand> Writer::operands(const ir::Op& op) const {
  std::vector<Operand> all;
  all.reserve(op.operands.size());
  for (const ir::Value* value : op.operands) all.push_back(operand(value));
  return all;
}

Operand Writer::fresh(std::string type, std::string_view hint) { return {std::move(type), '%' + names_.fresh(hint)}; }

Operand Writer::addResult(std::string type, std::string_view instruction) {
  Operand result = fresh(std::move(type), hint_);
  line("{} = {}", result.name, instruction);
  return result;
}

void Writer::addLine(std::string_view instruction) {
  entered_.back()->instructions.append("  ").append(instruction) += '\n';
}

Operand Writer::cast(std::string_view instruction, const Operand& value, const std::string& type) {
  return value.type == type ? value : compute(type, "{} {} to {}", instruction, value, type);
}

Operand Writer::intrinsic(const std::string& type, std::string_view name, const std::vector<Operand>& arguments,
                          const ir::Memory* memory) {
  const auto types = arguments | std::views::transform(&Operand::type);
  globals_.declare(fmt::format("declare {} @llvm.{}({})", type, name, fmt::join(types, ", ")));
  const std::string call = fmt::format("call {} @llvm.{}({}){}", type, name, fmt::join(arguments, ", "),
                                       memory != nullptr ? aliasInfo(memory) : "");
  if (type != "void") return addResult(type, call);
  addLine(call);
  return {};
}

Operand Writer::splat(const Operand& value, int lanes) {
  if (lanes == 1) return value;
  const std::string type = vectorOf(value.type, lanes);
  const Operand first = compute(type, "insertelement {} poison, {}, i32 0", type, value);
  return compute(type, "shufflevector {}, {} poison, <{} x i32> zeroinitializer", first, type, lanes);
}

Operand Writer::shuffle(ir::Scalar element, const Operand& first, const Operand& second, std::span<const int> lanes) {
  return compute(fmt::format("<{} x {}>", lanes.size(), typeName({element})), "shufflevector {}, {}, {}", first, second,
                 integers(lanes));
}

void Writer::bind(const ir::Memory* memory, Operand start, std::string aliasTag) {
  memories_[memory] = {std::move(start), std::move(aliasTag)};
}

Operand Writer::address(const ir::Memory* memory, const ir::Value* index, int64_t offset) {
  const std::string element = typeName(memory->element);
  Operand place = start(memory);
  const auto advance = [&](const Operand& count) {
    const Operand next = fresh(vectorOf("ptr", index->type.lanes), "at");
    line("{} = getelementptr {}, {}, {}", next.name, element, place, count);
    place = next;
  };
  if (!index->is(0) || index->type.isVector()) advance(operand(index));
  if (offset != 0) advance(constant(ir::kI64, offset));
  return place;
}

std::string Writer::aliasInfo(const ir::Memory* memory) const {
  const std::string& tag = memories_.at(memory).aliasTag;
  return tag.empty() ? tag : ", !tbaa " + tag;
}

Operand Writer::load(const ir::Memory* memory, const std::string& type, const Operand& address) {
  const Operand value =
      compute(type, "load {}, {}, align {}{}", type, address, alignmentOf(*memory), aliasInfo(memory));
  // LLVM can see which elements of a private array were never written.
  return memory->space == ir::Space::Private ? compute(type, "freeze {}", value) : value;
}

void Writer::store(const ir::Memory* memory, const Operand& value, const Operand& address) {
  line("store {}, {}, align {}{}", value, address, alignmentOf(*memory), aliasInfo(memory));
}

Operand Writer::widen(const Operand& elements, Type type) {
  return cast(type.scalar == ir::Scalar::U16 ? "zext" : "sext", elements, typeName(type.widened()));
}

Operand Writer::narrow(const Operand& values, Type type) { return cast("trunc", values, typeName(type)); }

Block& Writer::newBlock(std::string_view hint, const std::vector<ir::Value*>& phis) {
  Block& block = blocks_.emplace_back(Block{.label = names_.fresh(hint)});
  for (const ir::Value* value : phis) {
    block.phis.push_back({fresh(typeName(value->type), value->name)});
    bind(value, block.phis.back().result);
  }
  return block;
}

void Writer::enter(Block& block) { entered_.push_back(&block); }

void Writer::jump(Block& to, const std::vector<Operand>& values, std::string_view metadata) {
  for (size_t i = 0; i < values.size(); i++) {
    fmt::format_to(std::back_inserter(to.phis[i].sources), "{} [ {}, %{} ]", to.isReached ? "," : "", values[i].name,
                   entered_.back()->label);
  }
  to.isReached = true;
  line("br label %{}{}", to.label, metadata);
}

void Writer::branch(const Operand& condition, Block& then, Block& otherwise, bool isRare) {
  then.isReached = otherwise.isReached = true;
  line("br {}, label %{}, label %{}{}", condition, then.label, otherwise.label,
       isRare ? ", !prof " + globals_.node(R"(!"branch_weights", i32 1, i32 2000)") : "");
}

std::string Writer::text() const {
  std::string text;
  for (const Block* block : entered_) {
    text += block->label + ":\n";
    for (const Block::Phi& phi : block->phis)
      fmt::format_to(std::back_inserter(text), "  {} = phi {}{}\n", phi.result.name, phi.result.type, phi.sources);
    text += block->instructions;
  }
  return text;
}

}  // namespace tornado::codegen::llvm
