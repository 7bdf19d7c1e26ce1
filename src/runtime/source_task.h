// A task from hand-written CUDA C++, PTX or OpenCL C: launches of its kernels, in order, on the plan's own buffers.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "runtime/graph.h"

namespace tornado::runtime {

class SourceTask final : public TaskCode {
 public:
  // The arguments of a launch. Compiling the source checks each against the kernel's parameter.
  struct Pointer {
    ir::Memory* memory = nullptr;  // may be null
    bool read = false;
    bool written = false;
  };
  struct Scalar {
    ir::Type type;  // an integer also fits a wider parameter
    ir::Bits bits = 0;
  };
  // The grid's global size along an axis, as a 64-bit integer.
  struct GlobalSize {
    int axis = 0;
  };
  using Argument = std::variant<Pointer, Scalar, GlobalSize>;

  enum class Language : uint8_t { Cuda, Ptx, OpenCl };
  // In OpenCL C, what Function::signature has for a null pointer. There the device compares arguments and parameters.
  static constexpr int kNull = -1;

  explicit SourceTask(std::string_view source, Language language = Language::Cuda);

  // Appends C source that the compiler's messages place in `file`.
  void include(std::string_view file, std::string_view source);
  // The buffer of an array, which moves as the graph says.
  ir::Memory* bind(std::string name, std::shared_ptr<Array> array);
  // A buffer of the task's own, whose contents start undefined.
  ir::Memory* temporary(std::string name, size_t bytes);

  // Launches an extern "C" kernel as the task's grid says, or else as one thread.
  void launch(const std::string& kernel, std::span<const Argument> arguments);
  // Launches it as a row of groups, whatever the grid says.
  void launch(const std::string& kernel, int32_t groups, int groupSize, std::span<const Argument> arguments);

  void setGrid(const std::optional<Grid>& grid) override { globalSize_ = grid.value_or(Grid{}).global; }
  void readScalars(std::span<ir::Bits> scalars) override;
  void print(const ir::PrintSite& site, std::span<const ir::Bits> values) override;

 private:
  void addLaunch(ir::Function kernel, int32_t groups, std::span<const Argument> arguments);

  Language language_;
  Extent globalSize_{1, 1, 1};
};

}  // namespace tornado::runtime
