#include "backends/cuda/nvrtc.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <type_traits>

#include "backends/cuda/toolkit_headers.h"
#include "runtime/kernel_cache.h"
#include "runtime/user_source.h"
#include "support/error.h"
#include "support/exit_delay.h"
#include "support/large_stack.h"
#include "support/options.h"

namespace tornado::cuda {
namespace {

namespace fs = std::filesystem;

// NVRTC opens this by its bare name, and so misses the one beside itself unless that is loaded already.
void preloadBuiltins(const fs::path& nvrtc, Version version) {
  const std::string name = "libnvrtc-builtins.so." + version.text();
  std::error_code ignored;
  const std::string places[] = {nvrtc.parent_path() / name, fs::canonical(nvrtc, ignored).parent_path() / name, name};
  SharedLibrary::openFirst("NVRTC's " + name, places, SharedLibrary::Lifetime::Process);
}

}  // namespace

Nvrtc::Nvrtc(const std::string& place) : library_(place, SharedLibrary::Lifetime::Process) {
  int count = 0;
  if (getVersion_(&version_.major, &version_.minor) != NVRTC_SUCCESS ||
      getNumSupportedArchs_(&count) != NVRTC_SUCCESS || count <= 0) {
    fail(ErrorKind::Unavailable, "{}: it is only a stub", path());
  }
  architectures_.resize(count);
  check(getSupportedArchs_(architectures_.data()));
  preloadBuiltins(path(), version_);
  std::error_code ignored;
  build_ = fmt::format("NVRTC {} of {} bytes", version_.text(), fs::file_size(path(), ignored));
}

int Nvrtc::buildNumber() const {
  const Target target{architectures_.back(), Target::Format::Ptx};
  const std::string ptx =
      compileUserCode("empty.cu", "__global__ void empty() {}", target, commandLine(target, {}), {}).ptx;
  const std::string label = fmt::format(", V{}.", version_.text());
  const size_t at = ptx.find(label);
  return at == std::string::npos ? 0 : static_cast<int>(std::strtol(&ptx[at + label.size()], nullptr, 10));
}

std::string Nvrtc::compile(const std::string& source, const Target& target, const std::vector<std::string>& flags,
                           Language language) const {
  const std::vector<std::string> arguments = commandLine(target, flags, language);
  const Headers headers = language == Language::Full ? standardHeaders(arguments) : Headers();
  std::vector<std::string_view> inputs = {build_, source};
  inputs.insert(inputs.end(), arguments.begin(), arguments.end());
  for (const auto& [name, text] : headers) inputs.push_back(text);
  return runtime::KernelCache::standard().obtain(runtime::KernelCache::key(inputs), [&] {
    std::string image;
    runOnLargeStack([&] { image = run(nullptr, source, target, arguments, {}, headers).image; });
    return image;
  });
}

Nvrtc::Output Nvrtc::compileUserCode(const std::string& file, const std::string& source, const Target& target,
                                     const std::vector<std::string>& arguments,
                                     const std::vector<std::string>& names) const {
  Output output;
  runOnLargeStack([&] { output = run(file.c_str(), source, target, arguments, names, standardHeaders(arguments)); });
  return output;
}

std::vector<std::string> Nvrtc::commandLine(const Target& target, const std::vector<std::string>& flags,
                                            Language language) const {
  // The stack limit belongs to the whole process, and our thread has stack enough.
  std::vector<std::string> arguments = {"--gpu-architecture=" + target.name(), "--modify-stack-limit=false"};
  // Leaves out declarations that no kernel uses, and which take most of a small compilation to parse.
  if (language == Language::Minimal && version_ >= Version{12, 4}) arguments.emplace_back("--minimal");
  // NVRTC's own cache would repeat ours, and would load and start the driver.
  if (version_ >= Version{12, 9}) arguments.emplace_back("--no-cache");
  // From 12.0 on this is the default. Generated code needs it for its lambdas.
  const auto namesStandard = [](const std::string& flag) {
    return flag.starts_with("-std") || flag.starts_with("--std");
  };
  if (version_ < Version{12, 0} && std::ranges::none_of(flags, namesStandard)) {
    arguments.emplace_back("--std=c++17");
  }
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  return arguments;
}

Nvrtc::Output Nvrtc::run(const char* file, const std::string& source, const Target& target,
                         const std::vector<std::string>& arguments, const std::vector<std::string>& names,
                         const Headers& headers) const {
  std::vector<const char*> headerNames;
  std::vector<const char*> headerTexts;
  for (const auto& [name, text] : headers) {
    headerNames.push_back(name.c_str());
    headerTexts.push_back(text.c_str());
  }
  const ExitDelay delay;
  nvrtcProgram program = nullptr;
  check(createProgram_(&program, source.c_str(),
                       runtime::harmlessFileName(file != nullptr ? file : "kernel.cu").c_str(),
                       static_cast<int>(headers.size()), headerTexts.data(), headerNames.data()));
  const auto destroy = [this](nvrtcProgram finished) { destroyProgram_(&finished); };
  const std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, decltype(destroy)> owner(program, destroy);
  const auto output = [&](auto getSize, auto get) {
    size_t size = 0;
    check(getSize(program, &size));
    std::string bytes(size, '\0');
    if (size > 0) check(get(program, bytes.data()));
    return bytes;
  };

  for (const std::string& name : names) check(addNameExpression_(program, name.c_str()));
  std::vector<const char*> pointers;
  pointers.reserve(arguments.size());
  for (const std::string& argument : arguments) pointers.push_back(argument.c_str());
  const nvrtcResult result = compileProgram_(program, static_cast<int>(pointers.size()), pointers.data());
  if (result != NVRTC_SUCCESS) {
    const std::string log = output(getProgramLogSize_, getProgramLog_);
    Headers more = headers;
    if (Words longer = arguments; addMarkedHeaders(log, more, longer)) {
      return run(file, source, target, longer, names, more);
    }
    fail(result == NVRTC_ERROR_INVALID_OPTION || file != nullptr ? ErrorKind::InvalidArgument : ErrorKind::Device,
         "NVRTC {} could not compile {} for {} ({}):\n{}", version_.text(), file != nullptr ? file : "the kernel",
         target.name(), getErrorString_(result), log.c_str());
  }
  // The size of PTX counts its final NUL, which the driver needs.
  std::string image =
      target.format == Target::Format::Cubin ? output(getCUBINSize_, getCUBIN_) : output(getPTXSize_, getPTX_);
  if (image.size() <= 1) {
    fail(ErrorKind::InvalidArgument,
         "NVRTC gave no code for {}: check the compiler flags, and set the architecture only in tornado.cuda.arch",
         target.name());
  }
  if (file == nullptr) return {std::move(image)};

  Output all{std::move(image), output(getPTXSize_, getPTX_), output(getProgramLogSize_, getProgramLog_)};
  std::erase(all.log, '\0');
  for (const std::string& name : names) {
    const char* symbol = nullptr;
    check(getLoweredName_(program, name.c_str(), &symbol));
    all.symbols.emplace_back(symbol);
  }
  return all;
}

void Nvrtc::check(nvrtcResult result) const {
  if (result != NVRTC_SUCCESS) fail(ErrorKind::Device, "NVRTC failed: {}", getErrorString_(result));
}

}  // namespace tornado::cuda
