#include "backends/cpu/c_compiler.h"

#include <cpuid.h>
#include <fcntl.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <mutex>
#include <system_error>

#include "runtime/kernel_cache.h"
#include "support/error.h"
#include "support/file.h"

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

std::string describe(int error) { return std::generic_category().message(error); }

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

struct Outcome {
  bool succeeded;
  std::string output;
};

Outcome runProgram(Words command) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) fail(ErrorKind::Device, "Cannot start {}: {}.", command.front(), describe(errno));
  const File reading(ends[0]);
  File writing(ends[1]);
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, writing.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, writing.descriptor(), STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments.front(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail(ErrorKind::Device, "Cannot start {}: {}.", command.front(), describe(error));

  writing = File();
  std::string output = reading.readAll().value_or("");
  // A process that ignores SIGCHLD gets no status. Callers also look at what the program made.
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFSIGNALED(status)) output += fmt::format("It was ended by signal {}.", WTERMSIG(status));
  return {status == 0, output};
}

// Only this user can see into it. Its name is never used again in this process, or the loader would take a new
// library for one that it already has.
class ScratchFolder {
 public:
  ScratchFolder() {
    static std::atomic<uint64_t> count = 0;
    path_ = fmt::format("{}/tornado-cpu-{}-XXXXXX", temporaryFolder(), count++);
    if (!mkdtemp(path_.data())) failToWrite();
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string path(std::string_view name) const { return fmt::format("{}/{}", path_, name); }

  static void write(const std::string& path, std::string_view contents) {
    if (!File(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRWXU)).writeAll(contents)) failToWrite();
  }

 private:
  [[noreturn]] static void failToWrite() {
    const std::string reason = describe(errno);
    fail(ErrorKind::Device, "The CPU device cannot write to {}: {}. Set TMPDIR to choose another folder.",
         temporaryFolder(), reason);
  }

  std::string path_;
};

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
    const Outcome outcome = runProgram(command + Words{"-dM", "-E", "-x", "c", "/dev/null"});
    if (!outcome.succeeded || !defines(outcome.output, "__GNUC__")) {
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
  target_ = avx2 ? codegen::c::Target::Avx2 : codegen::c::Target::Portable;
}

std::string CCompiler::version() const {
  constexpr std::string_view kMacro = "#define __VERSION__ \"";
  const size_t macro = identity_.find(kMacro);
  if (macro == std::string::npos) return "unknown";
  const size_t start = macro + kMacro.size();
  return identity_.substr(start, identity_.find('"', start) - start);
}

SharedLibrary CCompiler::build(const std::string& source, bool fuseMultiplyAdd) const {
  const Words command =
      command_ + Words{fuseMultiplyAdd ? "-ffp-contract=fast" : "-ffp-contract=off", "-shared", "-nostdlib"};
  const std::string key = runtime::KernelCache::key({source, fmt::format("{}", fmt::join(command, "\n")), identity_});
  const ScratchFolder folder;
  const std::string code = runtime::KernelCache::standard().obtain(key, [&] {
    const std::string input = folder.path("kernel.c");
    const std::string output = folder.path("built.so");
    ScratchFolder::write(input, source);
    const Outcome outcome = runProgram(command + Words{"-o", output, input});
    std::optional<std::string> built = File(open(output.c_str(), O_RDONLY | O_CLOEXEC)).readAll();
    if (!outcome.succeeded || !built) {
      fail(ErrorKind::Device, "The C compiler failed on a kernel:\n{}\n{}", fmt::join(command, " "), outcome.output);
    }
    return std::move(*built);
  });
  const std::string library = folder.path("kernel.so");
  ScratchFolder::write(library, code);
  try {
    return SharedLibrary(library);
  } catch (const Error& error) {
    fail(ErrorKind::Device, "{}\nIf programs may not run from {}, set TMPDIR to another folder.", error.what(),
         temporaryFolder());
  }
}

}  // namespace tornado::cpu
