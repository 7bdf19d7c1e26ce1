// The last stage as a whole, for each emitter.
#include "passes/pipeline/legalize.h"

#include <gtest/gtest.h>

#include <array>

#include "ir/text.h"
#include "support/error.h"

namespace tornado::passes {
namespace {

using ir::Target;

// The host launches a kernel that is not among those in hand, as when one version is compiled alone.
ir::Module oneOfTwoKernels() {
  ir::Module module = ir::parse(R"(tornado-ir 2
      memory @a argument f32
      fault index "X" "" ()
      entry "t" (%n: i32, %x: f32, %ok: bool) {
        check %ok, %n, %n
        launch [kernel=1] %n, i32 1, i32 1
        return
      }
      kernel "sum" (%n: i32, %m: i32, %x: f32) buffers (@a) loops 1 {
        parallel ^p %n (%i: i32) {
          %0: bool = ult %i, %m
          check %0, %i, %m
          %1: f32 = atomic_add @a %i, %x
          continue ^p
        }
        return
      }
      kernel "other" () buffers () loops 0 {
        return
      })");
  module.kernels.pop_back();
  return module;
}

std::string hostOf(const ir::Module& module) {
  const std::string text = ir::print(module);
  const size_t start = text.find("\nentry ");
  return text.substr(start, text.find("\nkernel ") - start);
}

bool has(const ir::Function& kernel, ir::Opcode code) {
  bool found = false;
  ir::walk(kernel.body, [&](const ir::Op& op) { found |= op.code == code; });
  return found;
}

Target ptx() {
  Target target = Target::cuda(1);
  target.emitsPtx = true;
  target.architecture = 90;
  return target;
}

class LegalizeFor : public testing::TestWithParam<Target> {};

TEST_P(LegalizeFor, LeavesNoCheckAndNoParallelLoop) {
  ir::Module module = oneOfTwoKernels();
  legalize(module, GetParam());
  EXPECT_FALSE(has(module.kernels[0], ir::Opcode::Check));
  EXPECT_FALSE(has(module.kernels[0], ir::Opcode::Parallel));
}

TEST_P(LegalizeFor, ChangesNeitherTheHostsProgramNorAKernelThatSharesItsOps) {
  ir::Module module = oneOfTwoKernels();
  const std::string host = hostOf(module);
  const ir::Function original = module.kernels[0];
  legalize(module, GetParam());
  EXPECT_EQ(hostOf(module), host);
  EXPECT_TRUE(has(original, ir::Opcode::Check));
}

TEST_P(LegalizeFor, ChangesTheKernelsOnlyInPassesThatAreObserved) {
  ir::Module module = oneOfTwoKernels();
  std::string observed;
  const auto kernelsOf = [](const ir::Module& whole) {
    const std::string text = ir::print(whole);
    return text.substr(text.find("\nkernel "));
  };
  const Observer observer{.verifiesEachPass = true,
                          .afterPass = [&](std::string_view, const ir::Module& now) { observed = kernelsOf(now); }};
  legalize(module, GetParam(), {.observer = observer});
  EXPECT_EQ(observed, kernelsOf(module));
}

TEST_P(LegalizeFor, NamesThePassThatLeftInvalidIr) {
  ir::Module module = oneOfTwoKernels();
  std::string culprit;
  const auto damage = [&](std::string_view pass, const ir::Module&) {
    culprit = pass;
    module.kernels[0].body.ops.pop_back();
  };
  try {
    legalize(module, GetParam(), {.observer = {.verifiesEachPass = true, .afterPass = damage}});
    FAIL() << "the damage went unnoticed";
  } catch (const Error& error) {
    EXPECT_NE(std::string(error.what()).find(culprit + " left invalid IR"), std::string::npos) << error.what();
  }
}

constexpr std::array kEmitters = {"Llvm", "CudaC", "Ptx", "OpenClC"};
INSTANTIATE_TEST_SUITE_P(EachEmitter, LegalizeFor,
                         testing::Values(Target{}, Target::cuda(1), ptx(),
                                         Target{Target::Backend::OpenCl, Target::Threads::Plain}),
                         [](const auto& info) { return kEmitters.at(info.index); });

}  // namespace
}  // namespace tornado::passes
