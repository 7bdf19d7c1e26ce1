#include "bytecode/exceptions.h"

#include <algorithm>

#include "bytecode/fields.h"
#include "bytecode/handlers.h"
#include "bytecode/names.h"
#include "bytecode/operand_classes.h"

namespace tornado::bytecode {
namespace {

using ir::Opcode;
using ir::Value;

constexpr std::string_view kString = "Ljava/lang/String;";
constexpr std::string_view kThrowable = "Ljava/lang/Throwable;";

// A fault carries two 32-bit words.
bool fitInFault(const std::vector<Value*>& values) {
  return std::ssize(values) + std::ranges::count_if(values, [](const Value* value) { return value->type.isWide(); }) <=
         2;
}

void addArguments(ir::Message& message, const std::vector<Value*>& values) {
  for (const Value* value : values)
    message.arguments.push_back({"IJFD"[2 * int{value->type.isFloat()} + int{value->type.isWide()}]});
}

[[noreturn]] void fault(Context& context, const Object& exception, ir::Message message,
                        const std::vector<Value*>& values) {
  ir::Builder& b = context.builder;
  std::vector<Value*> words;
  for (Value* value : values) {
    if (value->type.isFloat()) value = b.apply(Opcode::Bitcast, {value});
    words.push_back(b.convert(value, ir::kI32));
    if (value->type.isWide()) words.push_back(b.convert(b.apply(Opcode::Shr, {value, b.i32(32)}), ir::kI32));
  }
  words.resize(2);
  b.check(b.boolean(false), {ir::FaultSite::Kind::Throw, javaName(exception.type->name), std::move(message)}, words[0],
          words[1]);
  context.flow.deadEnd();
}

// The message as far as a fault can carry its values, which this adds to `values`. One that does not fit is shown as
// "?".
ir::Message summarize(Context& context, const Object& text, std::vector<Value*>& values) {
  if (text.kind != Object::Kind::Text) return {};
  ir::Message message = text.text;
  auto slot = context.flow.contents(text).begin();
  for (ir::Message::Argument& argument : message.arguments) {
    if (argument.kind == 'T') continue;
    values.push_back((slot++)->value);
    if (fitInFault(values)) continue;
    values.pop_back();
    argument = {'T', "?"};
    if (message.format.find_first_not_of("%s") == std::string::npos) continue;
    values.clear();
    return {"%s", {{'T', message.format}}};
  }
  return message;
}

// For a host that has no objects.
void throwAsText(Context& context, Object& exception) {
  context.flow.forEachAlternative(readField(context, exception, messageField(context)), [&](const Object& text) {
    std::vector<Value*> values;
    ir::Message message = summarize(context, text, values);
    fault(context, exception, std::move(message), values);
  });
}

[[noreturn]] void throwAsObject(Context& context, Object& exception) {
  std::vector<Value*> carried;
  Thrown thrown = describeThrown(context, exception, carried);
  const ir::Message::Argument tag = tagOfThrown(context.translation.thrown.size());
  thrown.isLogged = !fitInFault(carried);
  if (thrown.isLogged) {
    std::vector<ir::PrintSite>& sites = context.builder.module.printSites;
    context.builder.append(Opcode::Print, carried)->get<attr::Print>().site = static_cast<int32_t>(sites.size());
    addArguments(sites.emplace_back().message, std::exchange(carried, {}));
    sites.back().message.arguments.push_back(tag);
  }
  context.translation.thrown.push_back(std::move(thrown));

  // The message's text is for those who read the IR.
  std::vector<Value*> shown;
  ir::Message message;
  if (exception.hasContents())
    message = summarize(context, *readField(context, exception, messageField(context)).object, shown);
  if (shown != carried) {
    message = {};
    addArguments(message, carried);
  }
  message.arguments.push_back(tag);
  fault(context, exception, std::move(message), carried);
}

// A stack trace starts below the exception's constructors.
const ir::Location* originOf(Context& context, Class& type) {
  const ir::Location* origin = context.builder.location;
  const std::vector<Frame>& frames = context.flow.state.frames;
  for (size_t i = frames.size() - 1;
       i > 0 && frames[i].method->member.name == "<init>" && type.isSubtypeOf(frames[i].method->owner); i--)
    origin = frames[i].callSite;
  return origin;
}

bool constantOf(Context& context, Slot flag) {
  if (!flag.value->isConstant())
    context.refuse("In a kernel the flags of an exception's constructor must be constants", "Pass true or false");
  return !flag.value->is(0);
}

}  // namespace

Field messageField(Context& context) {
  return context.classes.named(classIn(kThrowable)).resolveField("detailMessage", kString);
}

Field causeField(Context& context) {
  return context.classes.named(classIn(kThrowable)).resolveField("cause", kThrowable);
}

Object* exceptionFor(Context& context, const Failure& failure) {
  Class& type = context.classes.named(failure.exceptionClass);
  const Field message = messageField(context);
  if (!type.isSubtypeOf(*message.owner)) failMalformed(javaName(type.name) + " is not a Throwable");
  Object* exception = newInstance(context, type);
  exception->construction = {context.builder.location, "(Ljava/lang/String;)V"};
  if (failure.message.format.empty()) return exception;
  std::vector<Slot> values{failure.first, failure.second};
  values.resize(std::ranges::count(failure.message.arguments, 'I', &ir::Message::Argument::kind));
  const Object text{
      .kind = Object::Kind::Text, .type = &context.classes.named(classIn(kString)), .text = failure.message};
  writeField(context, *exception, message, context.flow.create(text, std::move(values)));
  return exception;
}

bool callThrowableIntrinsic(Context& context, Method& method) {
  // Error's constructors are Throwable's, but for telling the flight recorder in later JDKs.
  const std::string& owner = method.owner.name;
  if ((owner != "java/lang/Throwable" && owner != "java/lang/Error") || method.member.name != "<init>") return false;
  const auto parameters = parameterDescriptors(method.member.descriptor);
  const std::vector<Slot> arguments = context.flow.pop(parameters.size() + 1);
  Object& exception = *arguments[0].object;
  if (exception.kind != Object::Kind::Instance) failMalformed("an exception is constructed twice");
  exception.construction = {originOf(context, *exception.type), method.member.descriptor};
  for (size_t i = 0; i < parameters.size(); i++) {
    if (parameters[i] == kString) writeField(context, exception, messageField(context), arguments[i + 1]);
    if (parameters[i] == kThrowable) writeField(context, exception, causeField(context), arguments[i + 1]);
  }
  if (method.member.descriptor.ends_with("ZZ)V")) {
    exception.construction.enablesSuppression = constantOf(context, arguments.end()[-2]);
    exception.construction.hasStackTrace = constantOf(context, arguments.back());
  }
  return true;
}

void throwException(Context& context) {
  Flow& flow = context.flow;
  requireInstance(context, flow.frame().stack.back(), context.classes.named(classIn(kThrowable)));
  flow.forEachAlternative(context.nonNull(flow.pop()), [&](Object& exception) {
    if (const auto catcher = findCatcher(context, [&]() -> Class& { return *exception.type; })) {
      enterCatcher(context, *catcher, &exception);
      Flow::abandon();
    }
    if (exception.construction.origin != nullptr) context.builder.location = exception.construction.origin;
    if (context.classes.host.canMakeObjects()) throwAsObject(context, exception);
    throwAsText(context, exception);
  });
}

}  // namespace tornado::bytecode
