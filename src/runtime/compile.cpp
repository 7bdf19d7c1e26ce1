#include "runtime/compile.h"

#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cctype>
#include <filesystem>
#include <fstream>
#include <utility>

#include "ir/text.h"
#include "ir/verifier.h"
#include "passes/pipeline.h"
#include "support/large_stack.h"
#include "support/log.h"

namespace tornado::runtime {
namespace {

// The hash keeps apart the tasks of different plans that have one name.
void saveSource(const std::filesystem::path& folder, std::string_view task, std::string_view source,
                std::string_view extension) {
  constexpr size_t kMaxNameLength = 100;
  std::string name;
  for (const unsigned char letter : task.substr(0, kMaxNameLength)) {
    name += std::isalnum(letter) != 0 || (letter == '.' && !name.empty()) ? static_cast<char>(letter) : '_';
  }
  const auto path = folder / fmt::format("{}-{:016x}.{}", name, XXH3_64bits(source.data(), source.size()), extension);
  std::error_code reportedBelow;
  std::filesystem::create_directories(folder, reportedBelow);
  std::ofstream file(path, std::ios::binary);
  if (!(file << source << std::flush)) warn("Cannot write {}, for tornado.print.kernel.dir", path.string());
}

void lower(ir::Module& module, std::string_view task, const DeviceInfo& device, const Options& options,
           const passes::Expectation& expectation) {
  passes::PipelineOptions pipeline{.checks = options.checks,
                                   .verifyEachPass = options.verifyIr,
                                   .specialize = options.specialize,
                                   .tiling = options.tiling,
                                   .reassociate = options.reassociate,
                                   .gpuMultiprocessors = device.kind == DeviceKind::Gpu ? device.computeUnits : 0,
                                   .expectation = expectation};
  if (options.printIr) {
    pipeline.afterPass = [task](std::string_view pass, const ir::Module& result) {
      writeLog(Stream::Output, fmt::format("// {} after {}\n{}\n", task, pass, ir::print(result)));
    };
    pipeline.afterPass("the front end", module);
  }
  if (options.verifyIr) ir::verify(module, "the front end");
  if (module.kernels.empty()) {
    for (const std::string& warning : passes::lower(module, pipeline)) warn("{}", warning);
  }
  if (module.cudaSource.empty()) passes::tune(module, pipeline);
}

}  // namespace

Compilation compile(ir::Module& module, std::string_view task, Device& device, const Options& options,
                    const Words& compilerFlags, const passes::Expectation& expectation) {
  Compilation result;
  auto lap = [last = nowInNanos()]() mutable {
    const int64_t now = nowInNanos();
    return now - std::exchange(last, now);
  };
  CompileOptions compileOptions{.fuseMultiplyAdd = options.enableFma, .compilerFlags = compilerFlags};
  compileOptions.onSource = [&options, task = std::string(task)](std::string_view source, std::string_view extension) {
    if (!options.printKernelDir.empty()) saveSource(options.printKernelDir, task, source, extension);
    if (options.printKernel) writeLog(Stream::Output, fmt::format("{}\n", source));
  };

  CompileOptions timed = compileOptions;
  timed.onSource = [&](std::string_view source, std::string_view extension) {
    result.times.generation = lap();
    compileOptions.onSource(source, extension);
  };

  runOnLargeStack([&] {
    lower(module, task, device.info(), options, expectation);
    result.access = passes::analyzeAccess(module);
    result.host = std::make_unique<HostProgram>(module);
    result.times.passes = lap();
    result.kernels = std::make_unique<KernelSet>(module, device, compileOptions);
    result.kernels->compile(passes::likelyKernels(module, expectation), timed);
    result.times.driver = lap();
  });
  return result;
}

}  // namespace tornado::runtime
