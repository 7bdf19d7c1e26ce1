#include "backends/cuda/nvrtc_search.h"

#include "backends/cuda/toolkit_search.h"
#include "support/error.h"
#include "support/options.h"

namespace tornado::cuda {

bool refusesNvrtc(const std::string& chosen) { return toLowerCase(chosen) == "none"; }

std::shared_ptr<const Nvrtc> findNvrtc(const std::string& chosen, const std::function<void(const Nvrtc&)>& accept) {
  if (refusesNvrtc(chosen)) {
    fail(ErrorKind::Unavailable, "NVRTC (libnvrtc.so, CUDA's run-time compiler) is off, as tornado.cuda.nvrtc is {}.",
         chosen);
  }
  SoughtLibrary sought{.files = "libnvrtc.so.{[1-9][0-9],11.2}",
                       .sonames = {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"},
                       .wheel = "cuda_nvrtc",
                       .option = "tornado.cuda.nvrtc"};
  if (!chosen.empty()) sought.chosen = {chosen};
  std::shared_ptr<const Nvrtc> nvrtc;
  const SearchResult result = searchToolkits(sought, [&](const std::string& file) {
    nvrtc = nullptr;
    nvrtc = std::make_shared<Nvrtc>(file);
    try {
      accept(*nvrtc);
    } catch (const Error& refusal) {
      if (refusal.kind() != ErrorKind::Unavailable) throw;
      fail(ErrorKind::Unavailable, "{}: {}", nvrtc->path(), refusal.what());
    }
  });
  if (result.found) return nvrtc;
  fail(ErrorKind::Unavailable,
       "No usable NVRTC (libnvrtc.so, CUDA's run-time compiler) was found. Install the CUDA toolkit, conda's "
       "cuda-nvrtc or pip's nvidia-cuda-nvrtc, or name its file or folder in tornado.cuda.nvrtc. Looked in:{}",
       result.report);
}

}  // namespace tornado::cuda
