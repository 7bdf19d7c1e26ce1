#include "codegen/ptx/ptx.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "codegen/ptx/assembler.h"
#include "ir/tensor.h"
#include "support/error.h"

namespace tornado::codegen::ptx {
namespace {

using ir::Op;

// An architecture, and the first PTX that has it. Code for one runs on all later ones.
struct Level {
  int architecture;
  int version;
};
constexpr auto kLevels = std::to_array<Level>({{75, 63},
                                               {80, 70},
                                               {86, 71},
                                               {87, 74},
                                               {89, 78},
                                               {90, 78},
                                               {100, 86},
                                               {103, 88},
                                               {110, 90},
                                               {120, 87},
                                               {121, 88}});
constexpr int kFirstVersionWithFp8 = 84;

Level levelFor(const Options& options) {
  if (options.architecture < kOldestArchitecture) {
    fail(ErrorKind::Unsupported, "PTX is generated for sm_{} and later, and this GPU is sm_{}", kOldestArchitecture,
         options.architecture);
  }
  Level newest = kLevels.front();
  for (const Level level : kLevels) {
    const bool isRead = options.newestVersion == 0 || level.version <= options.newestVersion;
    if (level.architecture <= options.architecture && isRead) newest = level;
  }
  return newest;
}

// The words of PTX that have an underscore, as every kernel's symbol has. All our other names start with $ or %.
bool isKeyword(std::string_view name) { return name == "function_name" || name == "inlined_at"; }

// The name comes from a class file, and PTX is ASCII.
std::string asFileLiteral(std::string name) {
  std::ranges::replace_if(name, [](char c) { return c < ' ' || c > '~' || c == '"' || c == '\\' || c == '?'; }, '_');
  return '"' + name + '"';
}

class Generator {
 public:
  Generator(const ir::Module& module, const Options& options)
      : module_(module), options_(options), level_(levelFor(options)), isSpelled_(module.routines.size()) {}

  Source run() {
    Source source;
    for (const ir::Function& kernel : module_.kernels) {
      const bool hasUnderscore = Namer(fileScope_).fresh(kernel.name).find('_') != std::string::npos;
      source.symbols.push_back(fileScope_.fresh(hasUnderscore ? kernel.name : kernel.name + "_kernel"));
    }
    for (const ir::Function& routine : module_.routines) routines_.push_back('$' + fileScope_.fresh(routine.name));
    for (size_t i = 0; i < module_.kernels.size(); i++) function(module_.kernels[i], source.symbols[i], true);

    source.text = fmt::format(".version {}.{}\n.target sm_{}\n.address_size 64\n", level_.version / 10,
                              level_.version % 10, level_.architecture);
    for (size_t i = 0; i < files_.size(); i++)
      source.text += fmt::format(".file {} {}\n", i + 1, asFileLiteral(files_[i]));
    source.text += functions_;
    return source;
  }

 private:
  // A routine stands before its first caller.
  void provideFor(const Op& op) {
    if (op.code == ir::Opcode::MatrixMultiply && formatOf(op) >= ir::MatrixFormat::E4M3)
      level_.version = std::max(level_.version, kFirstVersionWithFp8);
    const auto* call = op.find<attr::Call>();
    if (call == nullptr || isSpelled_[call->routine]) return;
    isSpelled_[call->routine] = true;
    function(module_.routines[call->routine], routines_[call->routine], false);
  }

  void function(const ir::Function& function, const std::string& symbol, bool isKernel) {
    ir::walk(function.body, [&](const Op& op) { provideFor(op); });
    Assembler assembler(function, isKernel, fileScope_);
    spellBody(assembler, function, routines_);
    Code& code = assembler.code();
    removeUnreachable(code);
    removeUnused(code);
    coalesce(code);
    layOut(code);

    functions_ += isKernel ? "\n.visible .entry " : "\n.func ";
    if (!function.results.empty()) {
      functions_ +=
          fmt::format("(.param .align {} .b8 $_results[{}]) ", kResultBytes, function.results.size() * kResultBytes);
    }
    const std::vector<std::string>& parameters = assembler.parameterDeclarations();
    functions_ +=
        fmt::format("{}({}{})\n", symbol, parameters.empty() ? "" : "\n    ", fmt::join(parameters, ",\n    "));
    if (isKernel && function.groupSize != 0) {
      functions_ += fmt::format(".maxntid {}, 1, 1\n", function.groupSize);
      if (function.residentGroups != 0) functions_ += fmt::format(".minnctapersm {}\n", function.residentGroups);
    }
    functions_ += "{\n" + assembler.arrayDeclarations();
    functions_ += print(code, options_.hasLineInfo ? &files_ : nullptr);
    functions_ += "}\n";
  }

  const ir::Module& module_;
  const Options& options_;
  Level level_;
  Namer fileScope_{isKeyword};
  std::vector<std::string> routines_;
  std::vector<bool> isSpelled_;
  std::vector<std::string> files_;
  std::string functions_;
};

}  // namespace

Source generate(const ir::Module& module, const Options& options) { return Generator(module, options).run(); }

}  // namespace tornado::codegen::ptx
