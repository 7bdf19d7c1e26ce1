#include "backends/cpu/c_compiler.h"

#include <cpuid.h>
#include <elf.h>
#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <map>
#include <mutex>
#include <system_error>

#include "runtime/kernel_cache.h"
#include "support/error.h"
#include "support/exit_delay.h"
#include "support/file.h"
#include "support/private_folder.h"
#include "support/process.h"

namespace tornado::cpu {
namespace {

// The vectoriser has done what -O3 would add.
const Words kFlags = {"-std=gnu11",
                      "-O2",
                      "-march=native",

                      "-fno-strict-aliasing",
                      "-fno-math-errno",
                      "-fno-trapping-math",
                      "-fno-stack-protector",
                      "-fPIC",
                      "-pipe",
                      "-w"};

constexpr std::string_view kScratchPrefix = "tornado-cpu";

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

bool isProgram(const std::string& path) {
  std::error_code ignored;
  return access(path.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(path, ignored);
}

// Replaces the command's first word by the program's path, if there is such a program.
bool resolve(Words& command) {
  if (command.front().find('/') != std::string::npos) return isProgram(command.front());
  for (const std::string& folder : splitWords(environment("PATH"), ":")) {
    if (const std::string path = folder + "/" + command.front(); isProgram(path)) {
      command.front() = path;
      return true;
    }
  }
  return false;
}

Words locate(const std::string& chosen) {
  if (!chosen.empty()) {
    Words command{chosen};
    if (resolve(command)) return command;
    fail(ErrorKind::Unavailable, "tornado.cpu.compiler is '{}', but there is no such program.", chosen);
  }
  std::vector<Words> candidates{{"cc"}, {"gcc"}, {"clang"}};
  if (Words command = splitWords(environment("CC")); !command.empty()) candidates.insert(candidates.begin(), command);
  if (const std::string prefix = environment("CONDA_PREFIX"); !prefix.empty()) {
    for (const char* name : {"x86_64-conda-linux-gnu-gcc", "gcc", "clang"})
      candidates.push_back({prefix + "/bin/" + name});
  }
  Words tried;
  for (Words& command : candidates) {
    if (resolve(command)) return command;
    tried.push_back(command.front());
  }
  fail(ErrorKind::Unavailable,
       "The CPU device needs a C compiler, and there is none among {} (PATH is '{}'). Install GCC or Clang, or set "
       "tornado.cpu.compiler.",
       fmt::join(tried, ", "), environment("PATH"));
}

// The compiler's own temporary files go into `folder` too, where they are private and are removed if it is killed.
ProgramOutcome runCompiler(const Words& command, const ScratchFolder& folder) {
  const int seconds = Options::current().cpuCompilerTimeout;
  ProgramOutcome outcome = runProgram(command, std::chrono::seconds(seconds), {"TMPDIR=" + folder.path()});
  if (outcome.end == ProgramOutcome::End::TimedOut) {
    fail(ErrorKind::Device, "The C compiler was killed after {} s, the limit in tornado.cpu.compiler.timeout:\n{}\n{}",
         seconds, fmt::join(command, " "), outcome.output);
  }
  return outcome;
}

// The loader maps a library without looking at its size, and touching what is missing ends the process.
bool isWholeLibrary(std::string_view file) {
  Elf64_Ehdr header{};
  if (!file.starts_with(ELFMAG) || file.size() < sizeof(header)) return false;
  std::memcpy(&header, file.data(), sizeof(header));
  const auto holds = [&](size_t offset, size_t bytes) {
    return offset <= file.size() && bytes <= file.size() - offset;
  };
  if (header.e_type != ET_DYN || !holds(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr))) return false;
  for (size_t i = 0; i < header.e_phnum; ++i) {
    Elf64_Phdr segment{};
    std::memcpy(&segment, &file[header.e_phoff + i * sizeof(segment)], sizeof(segment));
    if (!holds(segment.p_offset, segment.p_filesz)) return false;
  }
  return true;
}

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// All that -march=native looks at. Machines that share a home folder may differ in it.
std::string processorIdentity() {
  const auto ask = [](unsigned leaf, unsigned subleaf) {
    std::array<unsigned, 4> answer{};
    __get_cpuid_count(leaf, subleaf, &answer[0], &answer[1], &answer[2], &answer[3]);
    if (leaf == 1) answer[1] = 0;  // the number of the core that answered
    return answer;
  };
  return fmt::format("{}", std::array{ask(0, 0), ask(1, 0), ask(7, 0), ask(7, 1), ask(0xd, 0), ask(0xd, 1),
                                      ask(0x24, 0), ask(0x80000001, 0), ask(0x80000008, 0)});
}

// Changes when a program that the command names is replaced. A wrapper such as ccache finds its compiler on the PATH.
std::string programIdentity(const Words& command) {
  std::string identity = environment("PATH");
  for (const std::string& word : command) {
    identity += "\n" + word;
    struct stat file{};
    if (Words program{word}; !word.starts_with('-') && resolve(program) && stat(program[0].c_str(), &file) == 0) {
      identity += fmt::format(" {} {} {}.{}", file.st_ino, file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
    }
  }
  return identity;
}

bool defines(const std::string& macros, const char* macro) {
  return macros.find(fmt::format("#define {} ", macro)) != std::string::npos;
}

// Starting the compiler takes longer than all the rest of a first execution, so its answer is cached like a kernel.
std::string predefinedMacros(const Words& command) {
  const std::string key = runtime::KernelCache::key({"macros", programIdentity(command), processorIdentity()});
  return runtime::KernelCache::standard().obtain(key, [&] {
    const ProgramOutcome outcome =
        runCompiler(command + Words{"-dM", "-E", "-x", "c", "/dev/null"}, ScratchFolder(kScratchPrefix));
    if (outcome.end != ProgramOutcome::End::Succeeded || !defines(outcome.output, "__GNUC__")) {
      fail(ErrorKind::Device, "The CPU device needs GCC or Clang, and this command does not work as either:\n{}\n{}",
           fmt::join(command, " "), outcome.output);
    }
    return outcome.output;
  });
}

}  // namespace

const CCompiler& CCompiler::find(const Words& flags) {
  static std::mutex mutex;
  static auto* known = new std::map<Words, CCompiler>;
  const Options options = Options::current();
  const Words command = locate(options.cpuCompiler) + kFlags + options.cpuCompilerFlags + flags;
  const std::lock_guard lock(mutex);
  auto found = known->find(command);
  if (found == known->end()) found = known->emplace(command, CCompiler(command)).first;
  return found->second;
}

CCompiler::CCompiler(Words command) : command_(std::move(command)), identity_(predefinedMacros(command_)) {
  const bool avx2 = defines(identity_, "__AVX2__") && defines(identity_, "__FMA__") && defines(identity_, "__F16C__");
  // The processors before those with VBMI2 slow their clocks for long vectors.
  const bool avx512 =
      avx2 && std::ranges::all_of(std::array{"__AVX512DQ__", "__AVX512VL__", "__AVX512VBMI__", "__AVX512VBMI2__"},
                                  [&](const char* macro) { return defines(identity_, macro); });
  using enum codegen::c::Target;
  target_ = avx512 ? Avx512 : avx2 ? Avx2 : Portable;
}

std::string CCompiler::version() const {
  constexpr std::string_view kMacro = "#define __VERSION__ \"";
  const size_t macro = identity_.find(kMacro);
  if (macro == std::string::npos) return "unknown";
  const size_t start = macro + kMacro.size();
  return identity_.substr(start, identity_.find('"', start) - start);
}

SharedLibrary CCompiler::build(const std::string& source) const {
  const Words command = command_ + Words{"-ffp-contract=off", "-shared", "-nostdlib"};
  const std::string key = runtime::KernelCache::key({source, fmt::format("{}", fmt::join(command, "\n")), identity_});
  const ExitDelay delay;  // or the folder would be left behind
  const ScratchFolder folder(kScratchPrefix);
  const std::string code = runtime::KernelCache::standard().obtain(key, [&] {
    const std::string output = folder.path("built.so");
    const ProgramOutcome outcome = runCompiler(command + Words{"-o", output, folder.write("kernel.c", source)}, folder);
    std::optional<std::string> built = File(open(output.c_str(), O_RDONLY | O_CLOEXEC)).readAll();
    if (outcome.end != ProgramOutcome::End::Succeeded) {
      fail(ErrorKind::Device, "The C compiler failed on a kernel:\n{}\n{}", fmt::join(command, " "), outcome.output);
    }
    if (!built || !isWholeLibrary(*built)) {
      fail(ErrorKind::Device,
           "The C compiler failed on a kernel: it reported success, but left no whole library.\n{}\n{}",
           fmt::join(command, " "), outcome.output);
    }
    return std::move(*built);
  });
  const std::string library = folder.write("kernel.so", code);
  try {
    return SharedLibrary(library);
  } catch (const Error& error) {
    fail(ErrorKind::Device, "{}\nIf programs may not run from {}, set TMPDIR to another folder.", error.what(),
         std::filesystem::path(folder.path()).parent_path().string());
  }
}

}  // namespace tornado::cpu
