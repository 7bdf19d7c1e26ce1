#include "bytecode/strings.h"

#include <fmt/format.h>

#include <algorithm>

#include "bytecode/arrays.h"
#include "bytecode/exceptions.h"
#include "bytecode/fields.h"
#include "bytecode/formats.h"
#include "bytecode/names.h"
#include "bytecode/operand_classes.h"

namespace tornado::bytecode {
namespace {

using ir::Opcode;
using Kind = Object::Kind;
using Slots = std::vector<Slot>;

constexpr std::string_view kStringBuilder = "java/lang/StringBuilder";

// The whole text, if it holds no values.
std::optional<std::string> constantText(const ir::Message& message) {
  std::string text;
  std::string format;
  for (const auto& argument : message.arguments) {
    if (argument.kind != 'T') return std::nullopt;
    text += argument.text;
    format += "%s";
  }
  return format == message.format ? std::optional(text) : std::nullopt;
}

class Text {
 public:
  explicit Text(Context& context) : context_(context) {}

  Text& append(std::string utf8) {
    context_.flow.effort.spend(utf8.size() / Effort::kBytesPerStep);
    message.format += "%s";
    message.arguments.push_back({'T', std::move(utf8)});
    return *this;
  }

  Text& append(char descriptor, Slot part) {
    if (part.isPrimitive()) {
      message.format += "%s";
      message.arguments.push_back({descriptor, {}});
      values.push_back(part);
      return *this;
    }
    Object& object = *part.object;
    if (&object == context_.null) return append("null");
    Class& type = context_.classOf(object);
    if (const char primitive = boxedPrimitive(type.name)) return append(primitive, unbox(context_, object));
    if (object.kind != Kind::Text) {
      context_.refuse(fmt::format("A kernel cannot turn a {} into a string", javaName(type.name)),
                      "Use its primitive values in the text");
    }
    // A string that is added to itself doubles.
    for (const auto& argument : object.text.arguments)
      context_.flow.effort.spend(1 + argument.text.size() / Effort::kBytesPerStep);
    context_.flow.effort.spend(object.text.format.size() / Effort::kBytesPerStep);
    message.format += object.text.format;
    std::ranges::copy(object.text.arguments, std::back_inserter(message.arguments));
    std::ranges::copy(context_.flow.contents(object), std::back_inserter(values));
    return *this;
  }

  Object* toObject() {
    return context_.flow.create(
        {.kind = Kind::Text, .type = &context_.classes.named("java/lang/String"), .text = message}, values);
  }

  void print(const Object& stream) {
    ir::Op* op = context_.builder.append(Opcode::Print);
    std::ranges::transform(values, std::back_inserter(op->operands), &Slot::value);
    std::vector<ir::PrintSite>& sites = context_.builder.module.printSites;
    op->get<attr::Print>().site = static_cast<int32_t>(sites.size());
    sites.push_back({stream.isStandardError, message});
  }

  ir::Message message;
  Slots values;

 private:
  Context& context_;
};

// Calls `use` on each combination of what the references may be.
void forEachCombination(Context& context, const Slots& slots, const std::function<void(const Slots&)>& use) {
  const auto choice = std::ranges::find_if(slots, [](const Slot& slot) { return slot.alternatives().size() > 1; });
  if (choice == slots.end()) {
    use(slots);
    return;
  }
  context.flow.forEachAlternative(*choice, [&](Object& object) {
    Slots narrowed = slots;
    narrowed[choice - slots.begin()] = &object;
    forEachCombination(context, narrowed, use);
  });
}

[[noreturn]] void throwFormatError(Context& context, const FormatError& error) {
  Object* exception = exceptionFor(context, {error.exceptionClass});
  writeField(context, *exception, exception->type->resolveField("s", "Ljava/lang/String;"),
             Text(context).append(error.s).toObject());
  context.flow.push(exception);
  throwException(context);
  Flow::abandon();
}

void withFormatted(Context& context, Slot format, Slot arguments, const std::function<void(Text&)>& use) {
  const auto constant = format.object->kind == Kind::Text ? constantText(format.object->text) : std::nullopt;
  if (!constant || arguments.object->kind != Kind::Elements) {
    context.refuse("In a kernel a format must be a constant, and its arguments must be listed in the call",
                   "Write it as printf(\"x = %f%n\", x)");
  }
  const auto parsed = withoutIndices(*constant, context.flow.contents(*arguments.object).size());
  const auto* plain = std::get_if<PlainFormat>(&parsed);
  if (plain == nullptr) throwFormatError(context, std::get<FormatError>(parsed));
  Slots used;
  for (const size_t index : plain->arguments) used.push_back(context.flow.contents(*arguments.object)[index]);
  forEachCombination(context, used, [&](const Slots& parts) {
    Text text(context);
    for (const Slot& part : parts) {
      Text piece(context);
      piece.append('L', part);
      if (const auto whole = constantText(piece.message)) {
        text.append(*whole);
      } else if (piece.message.format == "%s") {
        text.append('L', part);
      } else {
        context.refuse("In a kernel a string that is formatted with %s must be a constant",
                       "Give its values their own conversions in the format");
      }
    }
    text.message.format = plain->text;
    use(text);
  });
}

bool callPrintStream(Context& context, std::string_view name, const std::vector<std::string_view>& parameters) {
  const bool formats = (name == "printf" || name == "format") && parameters.size() == 2;
  if (!formats && ((name != "print" && name != "println") || (!parameters.empty() && parameters[0] == "[C")))
    return false;
  forEachCombination(context, context.flow.pop(parameters.size() + 1), [&](const Slots& arguments) {
    const Object& stream = *arguments[0].object;
    if (stream.kind != Kind::Stream)
      context.refuse("A kernel cannot do I/O", "It can print to System.out and System.err only");
    if (formats) {
      withFormatted(context, arguments[1], arguments[2], [&](Text& text) { text.print(stream); });
      context.flow.push(arguments[0]);
      return;
    }
    Text text(context);
    if (!parameters.empty()) text.append(parameters[0][0], arguments[1]);
    if (name == "println") text.message.format += "%n";
    text.print(stream);
  });
  return true;
}

// A builder keeps its text in its first field.
bool callStringBuilder(Context& context, std::string_view name, const std::vector<std::string_view>& parameters) {
  if (parameters.size() > 1 || (name != "<init>" && name != "append" && name != "toString")) return false;
  Slots operands = context.flow.pop(parameters.size() + 1);
  if (operands[0].object->kind != Kind::Instance)
    context.refuse("A kernel cannot work on strings", "Build the text outside the kernel");
  operands.push_back(context.flow.contents(*operands[0].object)[0]);
  forEachCombination(context, operands, [&](const Slots& arguments) {
    Text text(context);
    if (name != "<init>") text.append('L', arguments.back());
    if (!parameters.empty() && (name == "append" || isReference(parameters[0])))
      text.append(parameters[0][0], arguments[1]);
    Object* built = text.toObject();
    context.flow.contents(*arguments[0].object)[0] = built;
    if (name != "<init>") context.flow.push(name == "append" ? arguments[0] : built);
  });
  return true;
}

}  // namespace

Object* literal(Context& context, std::string_view modifiedUtf8) {
  return Text(context).append(toUtf8(modifiedUtf8)).toObject();
}

void concatenate(Context& context, const Bootstrap& bootstrap, std::string_view descriptor) {
  constexpr char kArgument = 1;
  constexpr char kConstant = 2;
  const ClassFile& file = context.currentClass().file();
  const auto parameters = parameterDescriptors(descriptor);
  forEachCombination(context, context.flow.pop(parameters.size()), [&](const Slots& arguments) {
    Text text(context);
    size_t argument = 0;
    size_t constant = 0;
    for (std::string_view recipe = file.textOf(bootstrap.arguments.at(0)); !recipe.empty();) {
      const size_t length = recipe.substr(0, recipe.find_first_of("\1\2")).size();
      if (recipe[0] == kArgument) {
        text.append(parameters.at(argument)[0], arguments[argument]);
        argument++;
      } else {
        text.append(toUtf8(recipe[0] == kConstant ? file.textOf(bootstrap.arguments.at(++constant))
                                                  : recipe.substr(0, length)));
      }
      recipe.remove_prefix(std::max<size_t>(length, 1));
    }
    context.flow.push(text.toObject());
  });
}

bool callTextIntrinsic(Context& context, Method& method) {
  const std::string& owner = method.owner.name;
  const std::string_view name = method.member.name;
  const auto parameters = parameterDescriptors(method.member.descriptor);
  if (owner == "java/io/PrintStream") return callPrintStream(context, name, parameters);
  if (owner == kStringBuilder) return callStringBuilder(context, name, parameters);
  if (owner != "java/lang/String") return callThrowableIntrinsic(context, method);
  if (name == "toString") return true;
  if (name == "valueOf" && parameters.size() == 1) {
    forEachCombination(context, context.flow.pop(1), [&](const Slots& arguments) {
      context.flow.push(Text(context).append(parameters[0][0], arguments[0]).toObject());
    });
    return true;
  }
  if (name != "formatted" && (name != "format" || parameters.size() != 2)) return false;
  forEachCombination(context, context.flow.pop(2), [&](const Slots& arguments) {
    withFormatted(context, arguments[0], arguments[1], [&](Text& text) { context.flow.push(text.toObject()); });
  });
  return true;
}

}  // namespace tornado::bytecode
