// The epilogues that cuBLASLt lacks. It leaves the product in the workspace as F32, so the result is rounded only once.
#include <array>

#include "backends/cuda/gpu.h"
#include "backends/cuda/program.h"
#include "libraries/nvidia/calls.h"
#include "libraries/nvidia/common/workspace.h"
#include "libraries/portable/operations.h"
#include "support/error.h"

namespace tornado::libraries::nvidia {
namespace {

constexpr unsigned kBlockThreads = 256;

// c[i / rows * leading + i % rows] = function(product[i] + bias[i % rows]), for i below count.
ir::Module epilogueModule(Nonlinearity function) {
  using portable::Value;
  ir::Module module;
  ir::Builder(module, module.entry.body).append(ir::Opcode::Return);
  ir::Function& kernel = module.kernels.emplace_back();
  kernel.name = "epilogue";
  kernel.dimensions = 1;

  ir::Builder b(module, kernel.body);
  const auto array = [&](const char* name, Element element) {
    ir::Memory* memory = module.newMemory(name, element == Element::F16 ? ir::kI16 : ir::kF32, ir::Space::Argument);
    return portable::Array(b, kernel.buffers.emplace_back(memory), element);
  };
  const auto parameter = [&](const char* name) {
    return kernel.parameters.emplace_back(module.newValue(ir::kI32, ir::Value::Kind::Parameter, nullptr, name));
  };
  const portable::Array product = array("product", Element::F32);
  const portable::Array bias = array("bias", Element::F16);
  const portable::Array c = array("c", Element::F16);
  const Value rows(b, parameter("rows"));
  const Value leading(b, parameter("leading"));
  ir::Op* loop = b.append(ir::Opcode::Parallel, {parameter("count")});
  b.append(ir::Opcode::Return);

  b.region = &loop->body();
  const Value i(b, module.addArgument(*loop, ir::kI32, "i"));
  const Value row = i % rows;
  const Value biasOfRow = bias[row];
  const Value result = portable::activate(function, product[i] + biasOfRow);
  c.store(i / rows * leading + row, result);
  b.continueTo(loop);
  return module;
}

struct EpilogueKernel {
  EpilogueKernel(runtime::Device& device, Nonlinearity nonlinearity) : context(cuda::gpuOf(device).context) {
    ir::Module module = epilogueModule(nonlinearity);
    program = device.compile(module, {});
    function = dynamic_cast<const cuda::CudaProgram&>(*program).kernel(0).function;
  }

  std::shared_ptr<cuda::Context> context;
  std::shared_ptr<runtime::Program> program;
  CUfunction function = nullptr;
};

Gemm bareProductOf(Gemm gemm) {
  gemm.output = Element::F32;
  gemm.c = {.leading = gemm.m};
  gemm.bias = false;
  gemm.epilogue = Nonlinearity::None;
  return gemm;
}

class ProductThenKernel final : public ForeignCall {
 public:
  ProductThenKernel(const Gemm& gemm, const runtime::TaskSite& site)
      : rows_(gemm.m), leading_(gemm.c.leading), count_(gemm.m * gemm.n) {
    product_ = cublasLtCall(bareProductOf(gemm), site);
    kernel_ = site.shared.get<EpilogueKernel>(fmt::format("epilogue {}", static_cast<int>(gemm.epilogue)), [&] {
      return std::make_shared<EpilogueKernel>(site.device, gemm.epilogue);
    });
  }

  std::string implementation() const override { return "cuBLASLt and a kernel"; }
  size_t workspaceBytes() const override { return withRoomToAlign(productBytes() + product_->workspaceBytes()); }

  void enqueue(std::span<void* const> operands, void* workspace, void* stream) override {
    std::byte* product = aligned(workspace);
    const std::array<void*, 4> withoutBias{operands[0], operands[1], product, nullptr};
    product_->enqueue(withoutBias, product + productBytes(), stream);
    void* c = operands[2];
    void* bias = operands[3];
    std::array<void*, 6> arguments{
        static_cast<void*>(&product), static_cast<void*>(&bias), static_cast<void*>(&c), &rows_, &leading_, &count_};
    const cuda::Driver& driver = kernel_->context->driver();
    driver.check(driver.launchKernel(kernel_->function, (count_ + kBlockThreads - 1) / kBlockThreads, 1, 1,
                                     kBlockThreads, 1, 1, 0, static_cast<CUstream>(stream), arguments.data(), nullptr),
                 "launch a product's epilogue");
  }

 private:
  size_t productBytes() const { return roundedUp(count_ * sizeof(float)); }

  unsigned rows_, leading_, count_;
  Call product_;
  std::shared_ptr<EpilogueKernel> kernel_;
};

}  // namespace

Call cublasLtWithKernel(const Gemm& gemm, const runtime::TaskSite& site) {
  if (gemm.output != Element::F16 || !gemm.bias || gemm.beta != 0 || gemm.batch != 1) {
    fail(ErrorKind::Unsupported, "cuBLASLt lacks this epilogue, and ours serves one FP16 product with a bias.");
  }
  return std::make_unique<ProductThenKernel>(gemm, site);
}

}  // namespace tornado::libraries::nvidia
