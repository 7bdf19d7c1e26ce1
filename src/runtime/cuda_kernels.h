// The kernels that PTX or a cubin holds, and what they take.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tornado::runtime {

enum class CudaKind : uint8_t {
  Unknown,
  IntegerOrPointer,  // all that PTX says of an extern "C" kernel's
  Integer,
  Float,
  Pointer,
};

struct CudaParameter {
  size_t bytes = 0;
  CudaKind kind = CudaKind::Unknown;
  std::string type;  // "float const*"; empty for an extern "C" kernel, unless its source is known

  bool pointsToConst() const { return kind == CudaKind::Pointer && type.ends_with("const*"); }
};

struct CudaKernel {
  std::string name;       // "blas::scale<float>"
  std::string signature;  // "blas::scale<float>(float*, int)"; only the name for an extern "C" kernel
  std::string symbol;     // mangled
  std::vector<CudaParameter> parameters;
};

bool isCubin(std::string_view image);
bool isPtx(std::string_view image);
// PTX without its .version and .target, as TornadoVM's prebuilt files are.
bool isBarePtx(std::string_view text);
// Sorted by signature. Throws Error(InvalidArgument) for an image that is damaged.
std::vector<CudaKernel> kernelsIn(std::string_view image);
// Gives an extern "C" kernel's parameters their types, from the symbol of some `template <class> void f()` whose
// argument is the kernel's type.
void takeTypes(CudaKernel& kernel, const std::string& symbol);

}  // namespace tornado::runtime
