// Usage: compile_kernels FOLDER ARCHITECTURE...
// Compiles every .cu file under FOLDER to a cubin. The simulator takes PTX, so only this puts the kernels through
// NVIDIA's assembler, which has limits of its own.
#include <nvrtc.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <syncstream>
#include <thread>
#include <vector>

namespace {

struct Job {
  std::string file;
  std::string source;
  std::string architecture;
};

// The reason, if no cubin comes out.
std::optional<std::string> compile(const Job& job) {
  nvrtcProgram program = nullptr;
  nvrtcResult result = nvrtcCreateProgram(&program, job.source.c_str(), job.file.c_str(), 0, nullptr, nullptr);
  if (result != NVRTC_SUCCESS) return nvrtcGetErrorString(result);

  const std::string target = "--gpu-architecture=" + job.architecture;
  const char* options[] = {target.c_str()};
  result = nvrtcCompileProgram(program, std::size(options), options);
  size_t cubinSize = 0;
  size_t logSize = 0;
  nvrtcGetCUBINSize(program, &cubinSize);
  nvrtcGetProgramLogSize(program, &logSize);
  std::vector<char> log(logSize + 1);
  nvrtcGetProgramLog(program, log.data());
  nvrtcDestroyProgram(&program);

  if (result == NVRTC_SUCCESS && cubinSize > 0) return std::nullopt;
  return std::string(result == NVRTC_SUCCESS ? "no cubin" : nvrtcGetErrorString(result)) + "\n" + log.data();
}

// One file name for each distinct source.
std::map<std::string, std::string> readKernels(const std::filesystem::path& folder) {
  std::map<std::string, std::string> fileOfSource;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().extension() != ".cu") continue;
    std::ostringstream source;
    source << std::ifstream(entry.path()).rdbuf();
    fileOfSource.emplace(source.str(), entry.path());
  }
  return fileOfSource;
}

int countFailures(const std::vector<Job>& jobs) {
  std::atomic<size_t> next = 0;
  std::atomic<int> failures = 0;
  const auto work = [&] {
    for (size_t i = next++; i < jobs.size(); i = next++) {
      if (const auto reason = compile(jobs[i])) {
        std::osyncstream(std::cerr) << jobs[i].file << " for " << jobs[i].architecture << ": " << *reason << "\n";
        ++failures;
      }
    }
  };
  std::vector<std::thread> workers(std::max(1U, std::thread::hardware_concurrency()));
  for (std::thread& worker : workers) worker = std::thread(work);
  for (std::thread& worker : workers) worker.join();
  return failures;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw std::runtime_error("usage: compile_kernels FOLDER ARCHITECTURE...");
  const auto kernels = readKernels(argv[1]);
  if (kernels.empty()) throw std::runtime_error(std::string("there is no .cu file under ") + argv[1]);

  std::vector<Job> jobs;
  for (const auto& [source, file] : kernels) {
    for (int i = 2; i < argc; ++i) jobs.push_back({file, source, argv[i]});
  }
  const int failures = countFailures(jobs);
  std::cout << kernels.size() << " kernels, " << jobs.size() - failures << " cubins, " << failures << " failures\n";
  return failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 2;
}
