#include "api/kernel.h"

#include "api/boundary.h"
#include "ir/groups.h"
#include "ir/text.h"
#include "passes/rewriting/rewrite.h"
#include "support/large_stack.h"
#include "support/log.h"

namespace tornado::api {
namespace {

bool accepts(const Parameter& parameter, const Argument& argument) {
  if (!parameter.isArray) return argument.convertsTo(parameter.type);
  if (!argument.isArray()) return false;
  return parameter.wanted ? parameter.wanted == argument.type().code : parameter.type == argument.type().stored;
}

std::string describe(const Parameter& parameter) {
  return fmt::format("{} of {}", parameter.isArray ? "an array" : "a value",
                     parameter.wanted ? typeInfo(*parameter.wanted).name : ir::toString(parameter.type));
}

ir::Module parse(const std::string& text) {
  ir::Module module;
  runOnLargeStack([&] { module = ir::parse(text); });
  return module;
}

class IrKernel final : public Kernel {
 public:
  explicit IrKernel(IrDefinition definition) : definition_(std::move(definition)) {
    ir::Module module;
    passes::MemorySet written;
    runOnLargeStack([&] {
      module = ir::parse(definition_.text);
      needsGrid_ = ir::usesGroups(module);
      passes::forEachFunction(module,
                              [&](const ir::Function& function) { written.merge(passes::writtenIn(function.body)); });
    });
    name_ = module.entry.name;
    for (const IrDefinition::Place& place : definition_.places) {
      Parameter& parameter = parameters_.emplace_back(place.parameter);
      parameter.written = parameter.isArray && written.contains(&module.memories[place.index]);
    }
  }

  const std::string& name() const override { return name_; }
  bool needsGrid() const override { return needsGrid_; }
  const std::string* irText() const override { return &definition_.text; }
  void check(std::span<const Argument> arguments) const override { checkArguments(name_, parameters_, arguments); }

  std::shared_ptr<runtime::TaskCode> bind(std::span<const Argument> arguments, ArrayTable& arrays,
                                          size_t /*sharedBytes*/) const override {
    auto code = std::make_shared<GeneratedCode>();
    code->module = parse(definition_.text);
    if (needsGrid_ && code->module.kernels.empty()) code->module.entry.mapping = ir::Mapping::UserGrid;
    code->bindings.resize(code->module.memories.size());
    code->scalars.resize(code->module.entry.parameters.size());
    for (size_t i = 0; i < arguments.size(); ++i) {
      const auto& [parameter, index, length] = definition_.places[i];
      if (parameter.isArray) {
        bindArray(*code, code->module.memories[index], arrays.arrayOf(arguments[i]));
        if (length) code->scalars[*length] = [count = static_cast<ir::Bits>(arguments[i].length())] { return count; };
      } else {
        code->scalars[index] = [value = arguments[i], type = parameter.type] { return value.valueAs(type); };
      }
    }
    return code;
  }

 private:
  // Different memories never overlap, so an array that is passed twice becomes one.
  void bindArray(GeneratedCode& code, ir::Memory& memory, std::shared_ptr<runtime::Array> array) const {
    const auto earlier = std::ranges::find(code.bindings, array, &runtime::Binding::array);
    if (earlier == code.bindings.end()) {
      code.bindings[memory.id].array = std::move(array);
      return;
    }
    ir::Memory& same = code.module.memories[earlier - code.bindings.begin()];
    if (same.element != memory.element || !code.module.kernels.empty()) {
      fail(ErrorKind::InvalidArgument, "{} cannot be given one array as both '{}' and '{}'", name_, same.name,
           memory.name);
    }
    same.reduction |= std::exchange(memory.reduction, false);
    runOnLargeStack([&] {
      for (ir::Op* op : code.module.entry.body.ops) passes::redirect(*op, &memory, &same);
    });
  }

  IrDefinition definition_;
  std::string name_;
  bool needsGrid_ = false;
  std::vector<Parameter> parameters_;
};

IrDefinition definitionOf(std::string text) {
  const ir::Module module = parse(text);
  IrDefinition definition{std::move(text)};
  const std::vector<ir::Value*>& values = module.entry.parameters;
  std::vector<bool> isLength(values.size());
  for (const ir::Memory& memory : module.memories) {
    if (memory.space != ir::Space::Argument) continue;
    IrDefinition::Place& place = definition.places.emplace_back(Parameter{true, memory.element}, memory.id);
    for (size_t i = 0; i < values.size() && !place.length; ++i) {
      if (isLength[i] || values[i]->name != memory.name + "_length" || values[i]->type != ir::kI32) continue;
      isLength[i] = true;
      place.length = i;
    }
  }
  for (size_t i = 0; i < values.size(); ++i) {
    if (!isLength[i]) definition.places.emplace_back(Parameter{false, values[i]->type}, i);
  }
  return definition;
}

}  // namespace

void GeneratedCode::readScalars(std::span<ir::Bits> values) {
  for (size_t i = 0; i < values.size(); ++i) values[i] = scalars[i]();
}

void GeneratedCode::print(const ir::PrintSite& site, std::span<const ir::Bits> values) {
  writeLog(site.toStandardError ? Stream::Error : Stream::Output, formatMessage(site.message, values));
}

void checkArguments(const std::string& kernel, std::span<const Parameter> parameters,
                    std::span<const Argument> arguments) {
  if (parameters.size() != arguments.size()) {
    fail(ErrorKind::InvalidArgument, "{} takes {} arguments, and is given {}", kernel, parameters.size(),
         arguments.size());
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto refuse = [&](const std::string& what, const std::string& given) {
      fail(ErrorKind::InvalidArgument, "Parameter {} of {} is {}, and is given {}", i + 1, kernel, what, given);
    };
    const Argument& argument = arguments[i];
    if (!accepts(parameters[i], argument)) refuse(describe(parameters[i]), argument.description());
    if (parameters[i].written && argument.isReadOnly()) refuse("written", "a read-only array");
    if (argument.length() > INT32_MAX) refuse("indexed by an i32", fmt::format("{} elements", argument.length()));
  }
}

std::shared_ptr<const Kernel> irKernel(IrDefinition definition) {
  return std::make_shared<IrKernel>(std::move(definition));
}

}  // namespace tornado::api

using namespace tornado;
using namespace tornado::api;

tornado_status tornado_kernel_from_ir(const char* text, tornado_kernel** kernel) {
  return guarded([&] {
    tornado_kernel*& result = required(kernel, "place for the kernel");
    result = new tornado_kernel{irKernel(definitionOf(requiredText(text, "IR text")))};
  });
}

void tornado_kernel_release(tornado_kernel* kernel) { delete kernel; }

tornado_status tornado_kernel_ir(const tornado_kernel* kernel, const char** text) {
  return guarded([&] {
    const Kernel& known = *required(kernel, "kernel").kernel;
    if (known.irText() == nullptr) fail(ErrorKind::Unsupported, "{} was neither built nor read from IR", known.name());
    required(text, "place for the text") = known.irText()->c_str();
  });
}
