// Hand-written CUDA C++, PTX and cubins.
#pragma once

#include <string_view>
#include <tornado/kernel.hpp>

namespace tornado::inline v1 {

struct CudaOptions {
  std::vector<std::string> includePaths{};
  std::vector<std::string> options{};    ///< for NVRTC, such as "-DTILE=16"
  std::vector<std::string> instances{};  ///< of kernel templates, such as "scale<float>"
  std::string fileName{};                ///< of a string, in messages
};

/// Compiled and loaded when it is made. Copies share it, and its kernels keep it alive.
class CudaProgram {
 public:
  struct KernelName {
    std::string name;       ///< "scale<float>"
    std::string signature;  ///< "scale<float>(float*, int)"
    std::string symbol;     ///< mangled
  };

  /// From CUDA C++, PTX or the bytes of a cubin. A compile error is thrown with NVRTC's log.
  explicit CudaProgram(std::string_view source, const CudaOptions& options = {})
      : CudaProgram(options.fileName.empty() ? nullptr : options.fileName.c_str(), source.empty() ? "" : source.data(),
                    source.size(), options) {}

  /// The file's folder is searched for headers too.
  static CudaProgram fromFile(const std::string& path, const CudaOptions& options = {}) {
    return {path.c_str(), nullptr, 0, options};
  }

  /// By name, signature or symbol.
  Kernel kernel(const std::string& name) const {
    return Kernel(
        detail::create<tornado_kernel, tornado_kernel_release>(tornado_program_kernel, handle(), name.c_str()));
  }

  std::vector<KernelName> kernels() const {
    const tornado_program_info all = info();
    std::vector<KernelName> names;
    names.reserve(all.kernel_count);
    for (size_t i = 0; i < all.kernel_count; ++i) names.push_back({all.names[i], all.signatures[i], all.symbols[i]});
    return names;
  }

  /// All that NVRTC was given.
  std::vector<std::string> options() const {
    std::vector<std::string> all;
    for (const char* const* option = info().options; *option != nullptr; ++option) all.emplace_back(*option);
    return all;
  }

  /// NVRTC's warnings.
  std::string log() const { return info().log; }
  tornado_program* handle() const { return handle_.get(); }

 private:
  CudaProgram(const char* file, const char* contents, size_t bytes, const CudaOptions& options) {
    const auto paths = listOf(options.includePaths);
    const auto flags = listOf(options.options);
    const auto instances = listOf(options.instances);
    const tornado_program_source source{sizeof(source), file,         contents,        bytes,
                                        paths.data(),   flags.data(), instances.data()};
    handle_ = detail::create<tornado_program, tornado_program_release>(tornado_program_create, &source);
  }

  static std::vector<const char*> listOf(const std::vector<std::string>& texts) {
    std::vector<const char*> list(texts.size() + 1);
    for (size_t i = 0; i < texts.size(); ++i) list[i] = texts[i].c_str();
    return list;
  }

  tornado_program_info info() const {
    auto result = detail::sized<tornado_program_info>();
    detail::check(tornado_program_describe(handle(), &result));
    return result;
  }

  std::shared_ptr<tornado_program> handle_;
};

}  // namespace tornado::inline v1
