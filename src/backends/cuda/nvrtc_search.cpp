#include "backends/cuda/nvrtc_search.h"

#include <glob.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <set>
#include <vector>

#include "support/error.h"

namespace tornado::cuda {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSonames[] = {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"};

struct Place {
  std::string description;
  std::vector<std::string> files;
};

// Higher version numbers first.
std::vector<std::string> matches(const std::string& pattern) {
  glob_t found{};
  std::vector<std::string> paths;
  if (glob(pattern.c_str(), GLOB_BRACE | GLOB_NOSORT, nullptr, &found) == 0) {
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  globfree(&found);
  std::ranges::sort(paths, [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) > 0; });
  return paths;
}

std::string escaped(std::string_view folder) {
  std::string pattern;
  for (const char c : folder) {
    if (std::string_view("*?[]{},\\").find(c) != std::string_view::npos) pattern += '\\';
    pattern += c;
  }
  return pattern;
}

// The libraries in the folders that match `pattern`, each a toolkit's root or the folder of its libraries.
Place toolkit(std::string description, const std::string& pattern) {
  return {std::move(description),
          matches(pattern + "{,/lib64,/lib,/targets/x86_64-linux/lib}/libnvrtc.so.{[1-9][0-9],11.2}")};
}

// NVIDIA's wheels are nvidia/cuda_nvrtc up to CUDA 12, and nvidia/cu13 from then on.
Place wheels(const std::string& prefix) {
  return toolkit("pip's NVIDIA wheels under " + prefix,
                 escaped(prefix) + "/lib{,64}/python3*/{site,dist}-packages/nvidia/{cuda_nvrtc,cu[1-9]*}");
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::vector<Place> usualPlaces() {
  std::vector<Place> places;
  for (const char* name : {"CUDA_PATH", "CUDA_HOME", "CUDA_ROOT", "CONDA_PREFIX"}) {
    const std::string root = variable(name);
    places.push_back(root.empty() ? Place{fmt::format("{} (not set)", name)}
                                  : toolkit(fmt::format("{} ({})", name, root), escaped(root)));
  }
  for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (const std::string prefix = variable(name); !prefix.empty()) places.push_back(wheels(prefix));
  }
  places.push_back({"the loader's path", {std::begin(kSonames), std::end(kSonames)}});
  for (const char* pattern : {"/usr/local/cuda", "/usr/local/cuda-*", "/opt/cuda", "/opt/nvidia/hpc_sdk/*/*/cuda"}) {
    places.push_back(toolkit(pattern, pattern));
  }
  if (const std::string home = variable("HOME"); !home.empty()) places.push_back(wheels(home + "/.local"));
  for (const char* prefix : {"/usr/local", "/usr"}) places.push_back(wheels(prefix));
  return places;
}

Place chosenPlace(const std::string& chosen) {
  std::string description = fmt::format("tornado.cuda.nvrtc ({})", chosen);
  std::error_code ignored;
  if (fs::is_directory(chosen, ignored)) return toolkit(std::move(description), escaped(chosen));
  return {std::move(description), {chosen}};
}

}  // namespace

std::shared_ptr<const Nvrtc> findNvrtc(const std::string& chosen, const std::function<void(const Nvrtc&)>& accept) {
  std::string report;
  std::set<fs::path> tried;
  for (const Place& place : chosen.empty() ? usualPlaces() : std::vector{chosenPlace(chosen)}) {
    report += "\n  " + place.description;
    for (const std::string& file : place.files) {
      std::error_code error;
      const fs::path real = fs::canonical(file, error);
      if (!error && !tried.insert(real).second) continue;
      std::shared_ptr<const Nvrtc> nvrtc;
      try {
        nvrtc = std::make_shared<Nvrtc>(file);
        accept(*nvrtc);
        return nvrtc;
      } catch (const Error& refusal) {
        if (refusal.kind() != ErrorKind::Unavailable) throw;
        report += fmt::format("\n    {}{}", nvrtc ? nvrtc->path() + ": " : "", refusal.what());
      }
    }
  }
  fail(ErrorKind::Unavailable,
       "No usable NVRTC (libnvrtc.so, CUDA's run-time compiler) was found. Install the CUDA toolkit, conda's "
       "cuda-nvrtc or pip's nvidia-cuda-nvrtc, or name its file or folder in tornado.cuda.nvrtc. Looked in:{}",
       report);
}

}  // namespace tornado::cuda
