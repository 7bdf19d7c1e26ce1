// Usage: compile_kernels NVRTC_LIBRARY FOLDER ARCHITECTURE...
// Compiles every .cu file under FOLDER to a cubin. The simulator takes PTX, so only this puts the kernels through
// NVIDIA's assembler, which has limits of its own.
#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <syncstream>
#include <thread>
#include <vector>

#include "backends/cuda/nvrtc.h"
#include "support/error.h"

namespace {

using tornado::cuda::Nvrtc;
using tornado::cuda::Target;

struct Job {
  std::string file;
  std::string source;
  Target target;
};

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

int countFailures(const Nvrtc& nvrtc, const std::vector<Job>& jobs) {
  std::atomic<size_t> next = 0;
  std::atomic<int> failures = 0;
  const auto work = [&] {
    for (size_t i = next++; i < jobs.size(); i = next++) {
      try {
        if (!nvrtc.compile(jobs[i].source, jobs[i].target, {}).starts_with("\177ELF")) {
          tornado::fail(tornado::ErrorKind::Device, "what came out for {} is no cubin", jobs[i].target.name());
        }
      } catch (const tornado::Error& error) {
        std::osyncstream(std::cerr) << jobs[i].file << ": " << error.what() << "\n";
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
  if (argc < 4) throw std::runtime_error("usage: compile_kernels NVRTC_LIBRARY FOLDER ARCHITECTURE...");
  const auto kernels = readKernels(argv[2]);
  if (kernels.empty()) throw std::runtime_error(std::string("there is no .cu file under ") + argv[2]);

  std::vector<Job> jobs;
  for (const auto& [source, file] : kernels) {
    for (int i = 3; i < argc; ++i) jobs.push_back({file, source, Target::parse(argv[i])});
  }
  const int failures = countFailures(Nvrtc(argv[1]), jobs);
  std::cout << kernels.size() << " kernels, " << jobs.size() - failures << " cubins, " << failures << " failures\n";
  return failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 2;
}
