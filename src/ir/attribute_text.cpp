#include "ir/attribute_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <type_traits>

namespace tornado::ir {
namespace {

void forEachField(Attributes& attributes, auto visit) {
  std::visit([&](auto& own) { own.fields(visit); }, attributes);
}

template <typename Field>
std::string spell(std::string_view name, Field value) {
  if constexpr (std::is_same_v<Field, bool>) {
    return std::string(name);
  } else if constexpr (std::is_same_v<Field, Opcode>) {
    return fmt::format("{}={}", name, info(value).mnemonic);
  } else if constexpr (std::is_enum_v<Field>) {
    return fmt::format("{}={}", name, namesOf(value).at(static_cast<size_t>(value)));
  } else {
    return fmt::format("{}={}", name, value);
  }
}

template <typename Field>
Field read(Scanner& in) {
  if constexpr (std::is_same_v<Field, bool>) {
    return true;
  } else if constexpr (std::is_same_v<Field, Opcode>) {
    in.expect("=");
    const std::optional<Opcode> code = opcodeNamed(in.peek());
    if (!code) in.expected("an op");
    in.take();
    return *code;
  } else if constexpr (std::is_enum_v<Field>) {
    in.expect("=");
    const auto names = namesOf(Field{});
    const auto found = std::ranges::find(names, in.peek());
    if (found == names.end()) in.expected(fmt::format("one of {}", fmt::join(names, ", ")));
    in.take();
    return static_cast<Field>(found - names.begin());
  } else {
    in.expect("=");
    return in.number<Field>();
  }
}

void setFirstField(Scanner& in, Op& op) {
  const int line = in.line();
  const auto number = in.number<int32_t>();
  bool isFirst = true;
  forEachField(op.attributes, [&]<typename Field>(std::string_view name, Field& value) {
    if (!std::exchange(isFirst, false)) return;
    if constexpr (requires { namesOf(value); }) {
      if (number < 0 || std::cmp_greater_equal(number, namesOf(value).size()))
        Scanner::failAt(line, fmt::format("{} has no {} {}", info(op.code).mnemonic, name, number));
    }
    if constexpr (!std::is_same_v<Field, Opcode>) value = static_cast<Field>(number);
  });
}

}  // namespace

std::string printAttributes(const Op& op) {
  std::vector<std::string> parts;
  Attributes attributes = op.attributes;
  forEachField(attributes, [&]<typename Field>(std::string_view name, const Field& value) {
    if (value != Field{} || std::is_same_v<Field, Opcode>) parts.push_back(spell(name, value));
  });
  return parts.empty() ? "" : fmt::format(" [{}]", fmt::join(parts, ", "));
}

void parseAttributes(Scanner& in, Op& op) {
  if (!in.accept("[")) return;
  for (bool hasMore = true; hasMore; hasMore = in.accept(",")) {
    bool isKnown = false;
    forEachField(op.attributes, [&]<typename Field>(std::string_view name, Field& value) {
      if (isKnown || !in.accept(name)) return;
      isKnown = true;
      value = read<Field>(in);
    });
    if (!isKnown) in.expected(fmt::format("an attribute that {} has", info(op.code).mnemonic));
  }
  in.expect("]");
}

void parseVersion1Attributes(Scanner& in, Op& op) {
  if (in.accept("exact")) {
    auto* arithmetic = op.results.empty() ? nullptr : op.find<attr::Arithmetic>();
    if (arithmetic != nullptr && op.result()->type.isFloat()) {
      arithmetic->neverRounds = op.code == Opcode::Mul;
    } else if (arithmetic != nullptr) {
      arithmetic->hasPositiveDivisor = op.code == Opcode::Div || op.code == Opcode::Rem;
      arithmetic->neverOverflows = !arithmetic->hasPositiveDivisor;
    } else if (auto* fault = op.find<attr::Fault>()) {
      fault->onlyReports = true;
    }
  }
  if (auto* arithmetic = op.find<attr::Arithmetic>(); in.accept("fast") && arithmetic != nullptr)
    arithmetic->isFast = true;
  if (auto* loop = op.find<attr::Loop>(); in.accept("marked") && loop != nullptr) loop->isMarked = true;
  if (auto* parallel = op.find<attr::Parallel>(); in.accept("ragged") && parallel != nullptr) parallel->isRagged = true;
  if (in.accept("#")) setFirstField(in, op);
}

}  // namespace tornado::ir
