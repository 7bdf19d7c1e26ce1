#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "ir/attribute_text.h"
#include "ir/syntax.h"
#include "ir/text.h"

namespace tornado::ir {
namespace {

std::string quote(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    result += byte < ' ' || c == '"' || c == '\\' ? fmt::format("\\{:02x}", byte) : std::string(1, c);
  }
  return result + '"';
}

std::string constantText(const Value& value) {
  if (value.type == kBool) return value.is(0) ? "false" : "true";
  const std::string type = toString(value.type);
  if (!value.type.isFloat()) return fmt::format("{} {}", type, value.bits);
  if (value.type.isWide() && std::isfinite(asDouble(value.bits)))
    return fmt::format("{} {}", type, asDouble(value.bits));
  if (!value.type.isWide() && std::isfinite(asFloat(value.bits)))
    return fmt::format("{} {}", type, asFloat(value.bits));
  return fmt::format("{} {:#x}", type, static_cast<uint64_t>(value.bits));
}

std::string messageText(const Message& message) {
  std::vector<std::string> arguments;
  arguments.reserve(message.arguments.size());
  for (const auto& [kind, text] : message.arguments)
    arguments.push_back(kind == 'T' ? quote(text) : std::string(1, kind));
  return fmt::format("{} ({})", quote(message.format), fmt::join(arguments, ", "));
}

// Turns hints into unique names: "i", "i.1", and "0", "1" for no hint.
class Names {
 public:
  const std::string& of(const void* thing, char sigil, std::string hint) {
    std::string& name = names_[thing];
    if (!name.empty()) return name;
    for (char& c : hint) c = syntax::isNameCharacter(c) ? c : '_';
    if (!hint.empty() && std::isdigit(static_cast<unsigned char>(hint[0])) != 0) hint.insert(0, "_");
    const int earlier = counts_[sigil + hint]++;
    name = sigil + hint;
    if (hint.empty() || earlier > 0) name += fmt::format("{}{}", hint.empty() ? "" : ".", earlier);
    return name;
  }

 private:
  std::unordered_map<const void*, std::string> names_;
  std::unordered_map<std::string, int> counts_;
};

class TextPrinter {
 public:
  std::string run(const Module& module) {
    for (const Memory& memory : module.memories) {
      text_ += fmt::format("memory {} {} {}", nameOf(&memory), syntax::kSpaces[static_cast<size_t>(memory.space)],
                           toString(memory.element));
      if (memory.length != 0) text_ += fmt::format(" length {}", memory.length);
      if (memory.asLongAs != nullptr) text_ += " as_long_as " + nameOf(memory.asLongAs);
      if (memory.rowTable != RowTable::None)
        text_ += memory.rowTable == RowTable::Distinct ? " distinct_rows" : " shared_rows";
      text_ +=
          fmt::format("{}{}\n", memory.reduction ? " reduction" : "", &memory == module.printLog ? " print_log" : "");
    }
    for (const FaultSite& site : module.faultSites) {
      text_ += fmt::format("fault {} {} {}{}\n", syntax::kFaultKinds[static_cast<size_t>(site.kind)],
                           quote(site.exceptionClass), messageText(site.message), at(site.location));
    }
    for (const PrintSite& site : module.printSites) {
      text_ += fmt::format("message {} {}\n", site.toStandardError ? "err" : "out", messageText(site.message));
    }
    function(module.entry, "entry");
    for (const Function& kernel : module.kernels) function(kernel, "kernel");
    for (const Function& test : module.tests) function(test, "test");
    for (const Function& routine : module.routines) function(routine, "routine");
    return fmt::format("tornado-ir {}\n{}{}", kTextVersion, locations_, text_);
  }

 private:
  const std::string& nameOf(const Memory* memory) { return moduleNames_.of(memory, '@', memory->name); }

  std::string use(const Value* value) {
    if (value == nullptr) return "null";
    return value->isConstant() ? constantText(*value) : localNames_.of(value, '%', value->name);
  }

  std::string definitions(const std::vector<Value*>& values) {
    std::string list;
    for (const Value* value : values)
      list += fmt::format("{}{}: {}", list.empty() ? "" : ", ", use(value), toString(value->type));
    return list;
  }

  std::string at(const Location* location) {
    if (location == nullptr) return "";
    std::string& reference = references_[location];
    if (reference.empty()) {
      const std::string caller = at(location->caller);
      const std::string& name = moduleNames_.of(location, '!', "");
      locations_ +=
          fmt::format("location {} {} {} {} {}{}{}\n", name, quote(location->className), quote(location->method),
                      quote(location->file), location->line, location->inLibrary ? " library" : "", caller);
      reference = " at " + name;
    }
    return reference;
  }

  void function(const Function& function, std::string_view kind) {
    localNames_ = {};
    text_ += fmt::format("\n{} {} ({})", kind, quote(function.name), definitions(function.parameters));
    if (kind != "entry") {
      std::vector<std::string> buffers;
      buffers.reserve(function.buffers.size());
      for (const Memory* buffer : function.buffers) buffers.push_back(nameOf(buffer));
      text_ += fmt::format(" buffers ({})", fmt::join(buffers, ", "));
    }
    if (kind == "routine") {
      std::vector<std::string> results(function.results.size());
      std::ranges::transform(function.results, results.begin(), [](Type type) { return toString(type); });
      text_ += fmt::format(" gives ({}){}", fmt::join(results, ", "), function.isRare ? " rare" : "");
    } else if (kind != "entry") {
      text_ += fmt::format(" {}", syntax::kMappings[static_cast<size_t>(function.mapping)]);
      if (function.mapping == Mapping::Loops) text_ += fmt::format(" {}", function.dimensions);
      if (function.mapping == Mapping::FixedGroups) text_ += fmt::format(" {}", function.groupSize);
      if (function.mapping != Mapping::FixedGroups && function.groupSize != 0)
        text_ += fmt::format(" size {}", function.groupSize);
      if (function.groupWidth != 0) text_ += fmt::format(" width {}", function.groupWidth);
      if (function.residentGroups != 0) text_ += fmt::format(" resident {}", function.residentGroups);
      if (function.keepsIterationsApart) text_ += " apart";
    }
    region(function.body, 0);
    text_ += '\n';
  }

  void region(const Region& region, size_t indent) {
    if (!region.arguments.empty()) text_ += fmt::format(" ({})", definitions(region.arguments));
    text_ += " {\n";
    for (const Op* op : region.ops) printOp(*op, indent + 2);
    text_ += std::string(indent, ' ') + '}';
  }

  void printOp(const Op& op, size_t indent) {
    text_.append(indent, ' ');
    if (!op.results.empty()) text_ += definitions(op.results) + " = ";
    text_ += info(op.code).mnemonic;
    if (!op.regions.empty()) text_ += ' ' + localNames_.of(&op, '^', "");
    if (op.target != nullptr) text_ += ' ' + localNames_.of(op.target, '^', "");
    text_ += printAttributes(op);
    if (op.memory != nullptr) text_ += ' ' + nameOf(op.memory);
    for (size_t i = 0; i < op.operands.size(); i++) text_ += (i == 0 ? " " : ", ") + use(op.operands[i]);
    text_ += at(op.location);
    for (const Region& nested : op.regions) {
      if (&nested != &op.body()) text_ += " else";
      region(nested, indent);
    }
    text_ += '\n';
  }

  Names moduleNames_;
  Names localNames_;
  std::unordered_map<const Location*, std::string> references_;
  std::string locations_;
  std::string text_;
};

}  // namespace

std::string print(const Module& module) { return TextPrinter().run(module); }

}  // namespace tornado::ir
