// cuDNN's parts find each other by their sonames, so one copy that is loaded stands in the way of all others.
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "libraries/nvidia/nvidia.h"
#include "support/scratch.h"
#include "support/shared_library.h"

namespace tornado::libraries::nvidia {
namespace {

constexpr const char* kPart = "libcudnn_graph.so.9";

// Why a new copy of a cuDNN for CUDA 14 is refused.
std::string refusalOfACopy() {
  const test::Scratch folder("cudnn");
  std::filesystem::copy_file(DOUBLES, folder.path() / "libcudnn.so.9");
  std::filesystem::copy_file(CUDNN_PART, folder.path() / kPart);
  for (const char* part : {"ops", "cnn", "heuristic", "engines_precompiled", "engines_runtime_compiled"}) {
    folder.write(std::string("libcudnn_") + part + ".so.9", "");
  }
  const auto all = survey({folder.path().string()});
  return std::ranges::find(all, "cuDNN", &Installation::name)->description;
}

// One test, as the part that is loaded at the end stays.
TEST(CudnnParts, ARefusedCopyIsNotInTheWayOfTheNextButALoadedOneIs) {
  for (int copy = 0; copy < 2; ++copy) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "is for CUDA 14", refusalOfACopy());
    EXPECT_EQ(loadedLibraryPath(kPart), "");
  }

  const SharedLibrary someoneElses(CUDNN_PART);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "cannot be used beside", refusalOfACopy());
}

}  // namespace
}  // namespace tornado::libraries::nvidia
