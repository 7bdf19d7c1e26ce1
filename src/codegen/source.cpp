#include "codegen/source.h"

#include <cctype>
#include <ranges>
#include <unordered_set>

#include "codegen/printer.h"
#include "ir/fault_flag.h"

namespace tornado::codegen {
namespace {

void addIdentifiers(std::string_view text, std::unordered_set<std::string_view>& identifiers) {
  size_t start = 0;
  for (size_t i = 0; i <= text.size(); i++) {
    if (i < text.size() && (std::isalnum(static_cast<unsigned char>(text[i])) != 0 || text[i] == '_')) continue;
    const std::string_view word = text.substr(start, i - start);
    if (word.starts_with("java_") || word.starts_with("tornado_")) identifiers.insert(word);
    start = i + 1;
  }
}

std::string preludeFor(std::string_view kernels, const std::vector<Helper>& helpers) {
  std::unordered_set<std::string_view> needed;
  addIdentifiers(kernels, needed);
  std::string prelude;
  for (const Helper& helper : helpers | std::views::reverse) {
    if (!needed.contains(helper.name)) continue;
    addIdentifiers(helper.source, needed);
    prelude.insert(0, helper.source + '\n');
  }
  return prelude;
}

std::string symbolFor(const ir::Function& kernel, const Dialect& dialect, Namer& namer) {
  Namer trial = namer;
  return namer.fresh(dialect.isSafeSymbol(trial.fresh(kernel.name)) ? kernel.name : kernel.name + "_kernel");
}

// Prints the routines that the function needs and `printed` lacks, each after those that it calls.
std::string routinesFor(const ir::Function& function, const ir::Module& module, const Dialect& dialect,
                        std::unordered_set<int>& printed) {
  std::string text;
  ir::walk(function.body, [&](const ir::Op& op) {
    if (op.code != ir::Opcode::Call || !printed.insert(op.get<attr::Call>().routine).second) return;
    const ir::Function& routine = module.routines[op.get<attr::Call>().routine];
    text += routinesFor(routine, module, dialect, printed);
    if (ir::isInnerRoutine(routine)) return;
    Printer printer(module, routine, dialect, symbolOf(routine), dialect.namer());
    dialect.routine(routine, printer);
    text += printer.text() + '\n';
  });
  return text;
}

}  // namespace

Source generate(const ir::Module& module, const Dialect& dialect) {
  Source source;
  Namer fileScope = dialect.namer();
  for (const ir::Function& kernel : module.kernels) source.symbols.push_back(symbolFor(kernel, dialect, fileScope));
  // They come first, so that no kernel's #line claims them.
  std::unordered_set<int> printed;
  for (const ir::Function& kernel : module.kernels) source.text += routinesFor(kernel, module, dialect, printed);
  for (size_t i = 0; i < module.kernels.size(); i++) {
    Printer printer(module, module.kernels[i], dialect, source.symbols[i], fileScope);
    dialect.function(module.kernels[i], printer);
    source.text += (i == 0 ? "" : "\n") + printer.text();
  }
  source.text.insert(0, preludeFor(source.text, dialect.helpers()));
  return source;
}

}  // namespace tornado::codegen
