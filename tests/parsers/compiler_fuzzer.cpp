// IR text that the parser accepts goes through every pass and printer, for each kind of device. It may be refused on
// the way, but nothing crashes or hangs.
#include <fmt/ranges.h>

#include <algorithm>
#include <random>
#include <utility>
#include <vector>

#include "codegen/cuda.h"
#include "codegen/llvm/source.h"
#include "codegen/opencl.h"
#include "ir/groups.h"
#include "ir/limits.h"
#include "ir/text.h"
#include "passes/analysis/access.h"
#include "passes/fusion/elementwise.h"
#include "passes/pipeline/legalize.h"
#include "passes/pipeline/pipeline.h"
#include "property.h"
#include "runtime/host_program.h"
#include "support/error.h"

using namespace tornado;

namespace {

enum class Target : uint8_t { Cuda, Cpu, OpenCl };

void emit(const ir::Module& module, Target target) {
  if (target == Target::Cuda) codegen::generateCuda(module);
  if (target == Target::Cpu) codegen::llvm::generate(module);
  if (target == Target::OpenCl) codegen::generateOpenCl(module, {});
}

void compile(std::string_view text, Target target) {
  constexpr ir::Bits kExpectedSize = 256;
  ir::Module module = ir::parse(text);
  ir::checkLimits(module);
  passes::PipelineOptions options;
  if (target == Target::Cuda) options.target = ir::Target::cuda(100);
  if (target == Target::OpenCl) options.target = {ir::Target::Backend::OpenCl, ir::Target::Threads::Plain};
  for (const ir::Value* parameter : module.entry.parameters) {
    options.expectation.parameters.push_back(parameter->type.isInteger() ? kExpectedSize : 0);
  }
  if (module.kernels.empty()) {
    if (ir::usesGroups(module)) module.entry.mapping = ir::Mapping::UserGrid;
    passes::lower(module, options);
  }
  passes::copyIfElementwise(module);
  passes::tune(module, options);
  passes::analyzeAccess(module);
  const runtime::HostProgram host(module);
  passes::likelyKernels(module, options.expectation);
  passes::legalize(module, options.target);
  emit(module, target);
}

using Pieces = std::vector<std::string>;

// Each piece keeps the separator that ends it.
Pieces split(std::string_view text, std::string_view separators) {
  Pieces pieces(1);
  for (const char letter : text) {
    pieces.back() += letter;
    if (separators.find(letter) != std::string_view::npos) pieces.emplace_back();
  }
  return pieces;
}

std::string withLineMoved(std::string_view text, std::minstd_rand& random) {
  Pieces lines = split(text, "\n");
  std::string& from = lines[random() % lines.size()];
  std::string& to = lines[random() % lines.size()];
  const bool keepsIt = random() % 3 == 0;
  const std::string line = keepsIt ? from : std::exchange(from, "");
  if (keepsIt || random() % 2 == 0) to += line;
  return fmt::format("{}", fmt::join(lines, ""));
}

// A name becomes another of its kind, a word a mnemonic, and a number one that is often an edge.
std::string withWordReplaced(std::string_view text, std::minstd_rand& random) {
  constexpr int32_t kNumbers[] = {0, 1, 2, 3, 4, 5, 32, 33, 256, 1025, 65536, -1, INT32_MAX, INT32_MIN};
  Pieces words = split(text, " ,()#\n");
  std::string& word = words[random() % words.size()];
  if (word.size() < 2) return std::string(text);
  std::string other = words[random() % words.size()];
  for (int tries = 0; tries < 50 && other[0] != word[0]; ++tries) other = words[random() % words.size()];
  if (!other.empty()) other.pop_back();
  if (std::isdigit(static_cast<unsigned char>(word[0])) != 0) {
    other = std::to_string(kNumbers[random() % std::size(kNumbers)]);
  } else if (ir::opcodeNamed(word.substr(0, word.size() - 1))) {
    other = ir::kOpInfo[random() % std::size(ir::kOpInfo)].mnemonic;
  }
  word = other + word.back();
  return fmt::format("{}", fmt::join(words, ""));
}

bool parses(std::string_view text) {
  try {
    ir::parse(text);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  for (const Target target : {Target::Cuda, Target::Cpu, Target::OpenCl}) {
    try {
      compile(fuzz::textOf(data, size), target);
    } catch (const Error& error) {
      if (std::string_view(error.what()).starts_with("IR text, line ")) return -1;
    }
  }
  return 0;
}

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t maxSize);

// Few changes of bytes leave valid IR, so most are of words and lines, and are tried until the parser accepts one.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t maxSize, unsigned seed) {
  std::minstd_rand random(seed);
  const std::string_view text = fuzz::textOf(data, size);
  for (int tries = random() % 4 == 0 ? 0 : 20; tries > 0; --tries) {
    const std::string changed = random() % 3 == 0 ? withLineMoved(text, random) : withWordReplaced(text, random);
    if (changed != text && changed.size() <= maxSize && parses(changed))
      return std::ranges::copy(changed, data).out - data;
  }
  return LLVMFuzzerMutate(data, size, maxSize);
}
// NOLINTEND(readability-identifier-naming)
