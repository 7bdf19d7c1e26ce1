#include "simulator/ptx/parser.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "simulator/isa/decoder.h"
#include "simulator/machine/builtins.h"
#include "simulator/ptx/analysis.h"
#include "simulator/ptx/builder.h"

namespace tornado::sim {
namespace {

// PTX 8.1 raised the limit, from sm_70 on.
uint32_t maxParameterBytes(int ptxVersion, int target) { return ptxVersion >= 81 && target >= 70 ? 32764 : 4096; }

struct Declaration {
  std::string_view name;
  Type type;
  uint32_t alignment = 0;
  uint32_t bytes = 0;
};

// The number that the text starts with.
int leadingNumber(std::string_view digits) {
  int number = 0;
  for (const char c : digits.substr(0, 6)) {
    if (c < '0' || c > '9') break;
    number = number * 10 + (c - '0');
  }
  return number;
}

// File names hold octal escapes for whatever is not ASCII.
std::string unquote(std::string_view quoted) {
  std::string result;
  for (size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] == '\\' && i + 4 < quoted.size() && quoted[i + 1] >= '0' && quoted[i + 1] <= '3') {
      result += static_cast<char>((quoted[i + 1] & 7) << 6 | (quoted[i + 2] & 7) << 3 | (quoted[i + 3] & 7));
      i += 3;
    } else {
      result += quoted[quoted[i] == '\\' ? ++i : i];
    }
  }
  return result;
}

class Parser {
 public:
  Parser(std::string_view ptx, const Target& target, Memory& memory, Module& module)
      : lexer_(ptx), target_(target), memory_(memory), module_(module), scope_{module} {}

  void parse() {
    try {
      parseHeader();
      while (!lexer_.peek().empty()) parseTopLevel();
    } catch (const Error& error) {
      fail(error.code(), "PTX line {}: {}", position_.ptxLine, error.what());
    }
    for (Function& function : module_.functions) {
      if (function.isKernel && !function.blocks.empty()) assignResources(module_, function);
    }
  }

 private:
  void parseHeader() {
    position_.ptxLine = lexer_.line();
    lexer_.expect(".version");
    const std::string_view version = lexer_.word();
    ptxVersion_ = leadingNumber(version) * 10 + leadingNumber(version.substr(version.find('.') + 1));
    if (ptxVersion_ > target_.ptxVersion) {
      fail(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, "unsupported .version {}; the current version is {}.{}", version,
           target_.ptxVersion / 10, target_.ptxVersion % 10);
    }
    position_.ptxLine = lexer_.line();
    lexer_.expect(".target");
    if (!lexer_.peek().starts_with("sm_")) lexer_.unexpected("an architecture");
    const std::string_view name = lexer_.word();
    module_.target = leadingNumber(name.substr(3));
    const int device = target_.architecture;
    if (module_.target > device || (name.ends_with('a') && module_.target != device) ||
        (name.ends_with('f') && module_.target / 10 != device / 10)) {
      invalidPtx("code for .target {} cannot run on sm_{}", name, device);
    }
    while (lexer_.accept(",")) lexer_.word();
    lexer_.expect(".address_size");
    lexer_.expect("64");
  }

  void parseTopLevel() {
    position_ = {lexer_.line()};
    const bool external = lexer_.accept(".extern");
    while (lexer_.accept(".visible") || lexer_.accept(".weak") || lexer_.accept(".common")) continue;
    const std::string_view directive = lexer_.word();
    if (directive == ".entry" || directive == ".func") {
      parseFunction(directive == ".entry", external);
    } else if (directive == ".global" || directive == ".const" || directive == ".shared") {
      const Declaration declaration = parseDeclaration();
      scope_.symbols[declaration.name] =
          directive == ".shared" ? defineShared(declaration, external) : defineGlobal(declaration);
      lexer_.expect(";");
    } else if (directive == ".file") {
      const uint32_t number = lexer_.count();
      module_.files[number] = unquote(lexer_.next());
      while (lexer_.accept(",")) lexer_.integer();
    } else if (directive == ".section") {
      lexer_.skipPast("}");
    } else if (directive == ".pragma") {
      lexer_.skipPast(";");
    } else {
      invalidPtx("unknown directive {}", directive);
    }
  }

  // What follows the state space: attributes, type, name and dimensions.
  Declaration parseDeclaration() {
    Declaration declaration;
    uint64_t bytes = 0;
    uint32_t elements = 1;
    bool pointer = false;
    while (lexer_.peek().starts_with('.')) {
      const std::string_view attribute = lexer_.next().substr(1);
      if (const auto type = typeNamed(attribute)) {
        declaration.type = *type;
        bytes = type->bytes;
      } else if (attribute == "align") {
        const uint32_t alignment = lexer_.count();
        if (!std::has_single_bit(alignment)) invalidPtx("the alignment {} is not a power of two", alignment);
        if (!pointer) declaration.alignment = alignment;
      } else if (attribute == "v2" || attribute == "v4") {
        elements = attribute[1] - '0';
      } else if (attribute == "ptr") {
        pointer = true;
      } else if (!pointer) {
        invalidPtx("unknown attribute .{}", attribute);
      }
    }
    if (bytes == 0) lexer_.unexpected("a type");
    bytes *= elements;
    declaration.alignment = std::max<uint32_t>(declaration.alignment, bytes);
    declaration.name = lexer_.word();
    while (lexer_.accept("[")) {
      bytes *= lexer_.peek() == "]" ? 0 : lexer_.count();
      if (bytes > INT32_MAX) invalidPtx("{} is too large", declaration.name);
      lexer_.expect("]");
    }
    declaration.bytes = bytes;
    return declaration;
  }

  Symbol defineShared(const Declaration& declaration, bool external) {
    if (external) return {Symbol::Kind::kShared, kDynamicShared};
    if (module_.shared.size() == size_t{1} << (32 - kSharedShift)) invalidPtx("too many shared variables");
    module_.shared.push_back({std::string(declaration.name), declaration.bytes, declaration.alignment});
    return {Symbol::Kind::kShared, module_.shared.size() - 1};
  }

  Symbol defineGlobal(const Declaration& declaration) {
    std::string name(declaration.name);
    if (module_.globals.contains(name)) invalidPtx("{} is defined twice", name);
    const Region& region = memory_.allocate(Region::Kind::kVariable, target_.device, declaration.bytes);
    module_.globals[name] = {region.base, region.bytes};
    std::memset(region.data, 0, region.bytes);
    const Symbol symbol{Symbol::Kind::kGlobal, region.base};
    if (!lexer_.accept("=")) return symbol;

    scope_.symbols.try_emplace(declaration.name, symbol);
    const uint32_t step = declaration.type.bytes;
    int depth = 0;
    for (uint64_t offset = 0;; offset += step) {
      while (lexer_.accept("{")) ++depth;
      const uint64_t value = parseInitialValue(declaration.type);
      if (offset + step > region.bytes) invalidPtx("{} has too many initial values", name);
      std::memcpy(region.data + offset, &value, step);
      while (depth > 0 && lexer_.accept("}")) --depth;
      if (depth == 0) return symbol;
      lexer_.expect(",");
    }
  }

  // A number, an address, or one byte of an address, as in 0xFF00(generic(table)+4).
  uint64_t parseInitialValue(Type type) {
    if (!lexer_.atNumber()) return parseInitialAddress();
    const uint64_t value = bitsOf(lexer_.literal(), type);
    if (value == 0 || !lexer_.accept("(")) return value;
    const uint64_t address = parseInitialAddress();
    lexer_.expect(")");
    return (address & value) >> std::countr_zero(value);
  }

  uint64_t parseInitialAddress() {
    const bool generic = lexer_.accept("generic");
    if (generic) lexer_.expect("(");
    const std::string_view name = lexer_.word();
    if (generic) lexer_.expect(")");
    const auto found = scope_.symbols.find(name);
    if (found == scope_.symbols.end() || found->second.kind == Symbol::Kind::kShared) {
      invalidPtx("{} is not a global variable or a function", name);
    }
    const Symbol& symbol = found->second;
    const uint64_t base = symbol.kind == Symbol::Kind::kFunction ? kFirstFunctionAddress : 0;
    return base + symbol.value + (lexer_.accept("+") ? lexer_.integer() : 0);
  }

  std::vector<Declaration> parseParameters() {
    std::vector<Declaration> parameters;
    if (!lexer_.accept("(")) return parameters;
    while (!lexer_.accept(")")) {
      if (!parameters.empty()) lexer_.expect(",");
      lexer_.expect(".param");
      parameters.push_back(parseDeclaration());
    }
    return parameters;
  }

  void parseFunction(bool isKernel, bool external) {
    const std::vector<Declaration> results = parseParameters();
    const std::string_view name = lexer_.word();
    const auto [entry, added] =
        scope_.symbols.try_emplace(name, Symbol{Symbol::Kind::kFunction, module_.functions.size()});
    if (added) module_.functions.emplace_back();
    if (entry->second.kind != Symbol::Kind::kFunction) invalidPtx("{} is defined twice", name);
    Function& known = module_.functions[entry->second.value];

    Function function{.name = std::string(name), .isKernel = isKernel};
    FunctionBuilder builder(scope_, function);
    for (const Declaration& result : results) {
      function.results.push_back(builder.declareFrameVariable(result.name, result.bytes, result.alignment, true));
    }
    for (const Declaration& parameter : parseParameters()) declareParameter(builder, parameter);
    parseTuning(function);
    if (lexer_.accept(";")) {
      function.blocks.clear();
      if (external) defineBuiltin(function);
      if (added) known = std::move(function);
      return;
    }
    if (!known.blocks.empty()) invalidPtx("{} is defined twice", name);
    parseBody(builder);
    builder.finish();
    known = std::move(function);
  }

  void declareParameter(FunctionBuilder& builder, const Declaration& parameter) const {
    Function& function = builder.function();
    if (!function.isKernel) {
      function.parameters.push_back(
          builder.declareFrameVariable(parameter.name, parameter.bytes, parameter.alignment, true));
      return;
    }
    const Extent extent{alignUp(function.parameterBytes, parameter.alignment), parameter.bytes};
    function.parameters.push_back(extent);
    function.parameterBytes = extent.offset + extent.bytes;
    if (const uint32_t most = maxParameterBytes(ptxVersion_, module_.target); function.parameterBytes > most) {
      invalidPtx("{} has more than {} bytes of parameters", function.name, most);
    }
    builder.declare(parameter.name, {Symbol::Kind::kKernelParameter, extent.offset, extent.bytes});
  }

  void parseTuning(Function& function) {
    while (lexer_.peek().starts_with('.')) {
      const std::string_view directive = lexer_.next();
      if (directive == ".maxntid" || directive == ".reqntid") {
        Dim3 size{lexer_.count()};
        if (lexer_.accept(",")) size.y = lexer_.count();
        if (lexer_.accept(",")) size.z = lexer_.count();
        function.maxThreads = std::min<uint64_t>(size.volume(), 1024);
        if (directive == ".reqntid") function.requiredBlock = size;
      } else if (directive == ".minnctapersm") {
        function.minBlocks = std::max(lexer_.count(), 1U);
      } else if (directive == ".maxnreg") {
        function.maxRegisters = std::clamp(lexer_.count(), 16U, 255U);
      } else if (directive == ".pragma") {
        lexer_.skipPast(";");
      } else if (directive != ".noreturn") {
        invalidPtx("unknown directive {}", directive);
      }
    }
  }

  void parseBody(FunctionBuilder& builder) {
    lexer_.expect("{");
    for (int depth = 0;;) {
      position_.ptxLine = lexer_.line();
      if (lexer_.accept("{")) {
        ++depth;
        builder.openScope();
      } else if (lexer_.accept("}")) {
        if (depth-- == 0) return;
        builder.closeScope();
      } else if (lexer_.peek().starts_with('.')) {
        parseBodyDirective(builder);
      } else {
        parseStatement(builder);
      }
    }
  }

  void parseBodyDirective(FunctionBuilder& builder) {
    const std::string_view directive = lexer_.next();
    if (directive == ".loc") return parseLocation();
    if (directive == ".pragma") return parsePragma();
    if (directive == ".reg" || directive.starts_with(".reg.")) {
      parseRegisters(builder, directive == ".reg" ? lexer_.word() : directive.substr(4));
    } else if (directive == ".local" || directive == ".param") {
      const Declaration variable = parseDeclaration();
      builder.declareFrameVariable(variable.name, variable.bytes, variable.alignment, directive == ".local");
    } else if (directive == ".shared") {
      const Declaration variable = parseDeclaration();
      builder.declare(variable.name, defineShared(variable, false));
    } else {
      invalidPtx("unknown directive {}", directive);
    }
    lexer_.expect(";");
  }

  void parsePragma() {
    constexpr std::string_view kUsedBytes = "\"used_bytes_mask ";
    if (lexer_.peek().starts_with(kUsedBytes))
      instruction_.usedBytes =
          Lexer(lexer_.peek().substr(kUsedBytes.size(), lexer_.peek().size() - kUsedBytes.size() - 1)).integer();
    lexer_.skipPast(";");
  }

  void parseRegisters(FunctionBuilder& builder, std::string_view typeName) {
    const auto type = typeNamed(typeName.substr(1));
    if (!type) invalidPtx("unknown register type {}", typeName);
    do {
      const std::string_view name = lexer_.word();
      uint32_t count = 0;
      if (lexer_.accept("<")) {
        count = lexer_.count();
        lexer_.expect(">");
      }
      builder.declareRegisters(name, *type, count);
    } while (lexer_.accept(","));
  }

  SourceLine parseSourceLine() {
    const SourceLine line{lexer_.count(), lexer_.count()};
    lexer_.count();
    return line;
  }

  void parseLocation() {
    const SourceLine source = parseSourceLine();
    SourceLine inlinedAt;
    while (lexer_.accept(",")) {
      if (lexer_.word() == "inlined_at") {
        inlinedAt = parseSourceLine();
      } else {
        parseOperand(lexer_);
      }
    }
    // Line 0 marks code that the compiler made up; the line before it is the best guess.
    if (source.line != 0) position_ = {position_.ptxLine, source, inlinedAt};
  }

  void parseStatement(FunctionBuilder& builder) {
    instruction_.guard = lexer_.accept("@") ? std::optional(parseOperand(lexer_)) : std::nullopt;
    instruction_.spelling = lexer_.word();
    if (lexer_.accept(":")) return parseLabelled(builder, instruction_.spelling);
    module_.positions.push_back(position_);
    try {
      instruction_.operands.clear();
      while (!lexer_.accept(";")) {
        if (!instruction_.operands.empty()) lexer_.expect(",");
        instruction_.operands.push_back(parseOperand(lexer_));
      }
      decode(instruction_, builder);
      instruction_.usedBytes = ~0U;
    } catch (const Error& error) {
      invalidPtx("{}: {}", instruction_.spelling, error.what());
    }
  }

  void parseLabelled(FunctionBuilder& builder, std::string_view label) {
    if (lexer_.accept(".callprototype") || lexer_.accept(".calltargets")) return lexer_.skipPast(";");
    if (!lexer_.accept(".branchtargets")) return builder.defineLabel(label);
    std::vector<std::string_view> targets{lexer_.word()};
    while (lexer_.accept(",")) targets.push_back(lexer_.word());
    lexer_.expect(";");
    builder.defineTargetList(label, std::move(targets));
  }

  Lexer lexer_;
  const Target& target_;
  Memory& memory_;
  Module& module_;
  ModuleScope scope_;
  int ptxVersion_ = 0;
  Position position_;
  Instruction instruction_;
};

}  // namespace

void parseModule(std::string_view ptx, const Target& target, Memory& memory, Module& module) {
  Parser(ptx, target, memory, module).parse();
}

}  // namespace tornado::sim
