#include "runtime/kernel_set.h"

#include <fmt/ranges.h>
#include <cctype>
#include <deque>
#include <filesystem>
#include <fstream>

#include "passes/arithmetic/fast_math.h"
#include "runtime/pass_settings.h"
#include "support/large_stack.h"
#include "support/log.h"
#include "support/remarks.h"
#include "support/xxhash.h"

namespace tornado::runtime {
namespace {

// Shows a device only some of a module's kernels.
class Selection {
 public:
  Selection(ir::Module& module, const std::vector<bool>& wanted) : module_(module) {
    for (size_t i = 0; i < wanted.size(); i++) {
      if (wanted[i]) others_.push_back(module.kernels[i]);
    }
    module.kernels.swap(others_);
  }
  Selection(const Selection&) = delete;
  Selection& operator=(const Selection&) = delete;
  ~Selection() { module_.kernels.swap(others_); }

 private:
  ir::Module& module_;
  std::deque<ir::Function> others_;
};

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

}  // namespace

KernelSet::KernelSet(std::string task, ir::Module& module, std::vector<bool> likely, Device& device,
                     const Options& options, Words compilerFlags)
    : task_(std::move(task)),
      module_(module),
      likely_(std::move(likely)),
      device_(device),
      options_(options),
      compilerFlags_(std::move(compilerFlags)),
      entries_(module.kernels.size()) {}

bool KernelSet::hasLikelyKernels() const {
  for (size_t i = 0; i < entries_.size(); i++) {
    if (likely_[i] && !entries_[i].program) return false;
  }
  return true;
}

const KernelSet::Entry& KernelSet::at(size_t kernel) {
  if (!entries_[kernel].program) {
    std::vector<bool> alone(entries_.size());
    alone[kernel] = true;
    runOnLargeStack([&] { compile(likely_[kernel] ? likely_ : alone); });
  }
  return entries_[kernel];
}

void KernelSet::compile(const std::vector<bool>& wanted) {
  const Selection selection(module_, wanted);
  if (module_.kernels.empty()) return;
  const Remarks remarks;
  int64_t start = nowInNanos();
  CompileOptions options{.fuseMultiplyAdd = options_.enableFma.value_or(true),
                         .compilerFlags = compilerFlags_,
                         .observer = observerFor(task_, options_)};
  options.onSource = [&](std::string_view source, std::string_view extension) {
    times.generation += nowInNanos() - start;
    show(source, extension);
    start = nowInNanos();
  };
  const std::shared_ptr<Program> program = device_.compile(module_, options);
  times.driver += nowInNanos() - start;
  for (size_t i = 0, index = 0; i < wanted.size(); i++) {
    if (wanted[i]) entries_[i] = {program, index++};
  }
  std::set<std::string> applied = remarks.all();
  applied.insert(optimizations.begin(), optimizations.end());
  for (const ir::Function& kernel : module_.kernels)
    applied.insert(kernel.provenance.optimizations.begin(), kernel.provenance.optimizations.end());
  report(wanted == likely_, std::move(applied));
}

void KernelSet::show(std::string_view source, std::string_view extension) const {
  if (!options_.printKernelDir.empty()) saveSource(options_.printKernelDir, task_, source, extension);
  if (options_.printKernel) writeLog(Stream::Output, fmt::format("{}\n", source));
}

void KernelSet::report(bool isLikely, std::set<std::string> applied) {
  if (!isLikely && (options_.printOptimizations || options_.printSchedule)) {
    note("{} runs a general version of a kernel, as its arguments are not what the first version assumes.", task_);
  }
  const std::string advice = passes::takeFastMathAdvice(applied);
  if (options_.printOptimizations && !applied.empty())
    note("{} is optimised with: {}", task_, fmt::join(applied, ", "));
  if (options_.printOptimizations && !advice.empty()) note("{} would gain from fast math: {}", task_, advice);
  if (isLikely) optimizations.clear();
  if (isLikely && options_.printSchedule && options_.scheduleSeed == 0) {
    for (const passes::NestReport& nest : nests) note("{}: {}", task_, describe(nest));
  }
  if (options_.printCompileTimes) {
    const auto millis = [](int64_t nanos) { return static_cast<double>(nanos) / 1e6; };
    note("{}: translate {:.3f} ms, lower {:.3f} ms, generate {:.3f} ms, compile {:.3f} ms", task_,
         millis(times.translation), millis(times.passes), millis(times.generation), millis(times.driver));
  }
}

}  // namespace tornado::runtime
