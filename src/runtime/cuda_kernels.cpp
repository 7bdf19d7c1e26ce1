#include "runtime/cuda_kernels.h"

#include <cxxabi.h>
#include <elf.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "support/error.h"
#include "support/options.h"

namespace tornado::runtime {
namespace {

// Words, and each of ( ) [ ] , alone. Comments and strings are left out.
class PtxTokens {
 public:
  explicit PtxTokens(std::string_view text) : rest_(text) {}

  // Empty at the end.
  std::string_view next() {
    while (!rest_.empty()) {
      if (rest_.starts_with("//")) {
        skipPast("\n");
      } else if (rest_.starts_with("/*")) {
        skipPast("*/");
      } else if (rest_.front() == '"') {
        skipPast("\"");
      } else if (std::isspace(static_cast<unsigned char>(rest_.front())) != 0) {
        rest_.remove_prefix(1);
      } else {
        const std::string_view token = rest_.substr(0, std::max<size_t>(rest_.find_first_of(" \t\r\n()[],{};/"), 1));
        rest_.remove_prefix(token.size());
        return token;
      }
    }
    return {};
  }

 private:
  void skipPast(std::string_view end) {
    const size_t at = rest_.find(end, 1);
    rest_.remove_prefix(at == std::string_view::npos ? rest_.size() : at + end.size());
  }

  std::string_view rest_;
};

size_t numberIn(std::string_view digits) { return std::strtoul(std::string(digits).c_str(), nullptr, 0); }

// As in "(.param .u64 a, .param .align 4 .b8 b[12])", after the opening parenthesis.
std::vector<CudaParameter> readPtxParameters(PtxTokens& tokens) {
  std::vector<CudaParameter> parameters;
  for (std::string_view token = tokens.next(); !token.empty() && token != ")"; token = tokens.next()) {
    if (token == ".param") parameters.emplace_back();
    if (parameters.empty()) continue;
    CudaParameter& parameter = parameters.back();
    if (token == "[") {
      parameter.bytes *= numberIn(tokens.next());
    } else if (token.size() > 2 && token[0] == '.' && std::isdigit(static_cast<unsigned char>(token[2])) != 0) {
      parameter.bytes = numberIn(token.substr(2)) / 8;
      if (token[1] != 'b') parameter.kind = token[1] == 'f' ? CudaKind::Float : CudaKind::IntegerOrPointer;
    }
  }
  return parameters;
}

std::vector<CudaKernel> kernelsInPtx(std::string_view text) {
  std::vector<CudaKernel> kernels;
  PtxTokens tokens(text);
  for (std::string_view token = tokens.next(); !token.empty(); token = tokens.next()) {
    if (token != ".entry") continue;
    CudaKernel kernel{.symbol = std::string(tokens.next())};
    if (tokens.next() == "(") kernel.parameters = readPtxParameters(tokens);
    if (std::ranges::count(kernels, kernel.symbol, &CudaKernel::symbol) == 0) kernels.push_back(std::move(kernel));
  }
  return kernels;
}

std::string_view slice(std::string_view bytes, size_t offset, size_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) fail(ErrorKind::InvalidArgument, "The cubin is damaged");
  return bytes.substr(offset, size);
}

template <typename T>
T readAt(std::string_view bytes, size_t offset) {
  T value{};
  slice(bytes, offset, sizeof(T)).copy(reinterpret_cast<char*>(&value), sizeof(T));
  return value;
}

std::string stringAt(std::string_view table, size_t offset) {
  const std::string_view rest = slice(table, offset, table.size() - offset);
  return std::string(rest.substr(0, rest.find('\0')));
}

// A kernel's .nv.info section is a list of attributes: a format, a code, and two bytes that are a value or a size.
std::vector<CudaParameter> readCubinParameters(std::string_view attributes) {
  constexpr uint8_t kSizedFormat = 4;
  constexpr uint8_t kParameter = 0x17;
  constexpr uint8_t kLargeParameter = 0x45;
  std::vector<CudaParameter> parameters;
  for (size_t at = 0; at < attributes.size(); at += 4) {
    if (readAt<uint8_t>(attributes, at) != kSizedFormat) continue;
    const auto code = readAt<uint8_t>(attributes, at + 1);
    const std::string_view value = slice(attributes, at + 4, readAt<uint16_t>(attributes, at + 2));
    at += value.size();
    if (code != kParameter && code != kLargeParameter) continue;
    const size_t ordinal = readAt<uint16_t>(value, 4);
    parameters.resize(std::max(parameters.size(), ordinal + 1));
    parameters[ordinal].bytes = code == kParameter ? readAt<uint32_t>(value, 8) >> 18 : readAt<uint16_t>(value, 8);
  }
  return parameters;
}

std::vector<CudaKernel> kernelsInCubin(std::string_view image) {
  constexpr uint8_t kEntryFlag = 0x10;
  const auto header = readAt<Elf64_Ehdr>(image, 0);
  if (header.e_machine != EM_CUDA) fail(ErrorKind::InvalidArgument, "It is an ELF file, but not a cubin");
  const auto section = [&](size_t i) { return readAt<Elf64_Shdr>(image, header.e_shoff + i * sizeof(Elf64_Shdr)); };
  const auto contents = [&](size_t i) { return slice(image, section(i).sh_offset, section(i).sh_size); };
  // The driver is not told the size, so it must not find anything missing.
  slice(image, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));

  std::vector<CudaKernel> kernels;
  for (size_t i = 0; i < header.e_shnum; ++i) {
    if (section(i).sh_type != SHT_SYMTAB) continue;
    for (size_t at = 0; at < section(i).sh_size; at += sizeof(Elf64_Sym)) {
      const auto symbol = readAt<Elf64_Sym>(contents(i), at);
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || (symbol.st_other & kEntryFlag) == 0) continue;
      kernels.push_back({.symbol = stringAt(contents(section(i).sh_link), symbol.st_name)});
    }
  }
  for (size_t i = 0; i < header.e_shnum; ++i) {
    const std::string name = stringAt(contents(header.e_shstrndx), section(i).sh_name);
    for (CudaKernel& kernel : kernels) {
      if (name == ".nv.info." + kernel.symbol) kernel.parameters = readCubinParameters(contents(i));
    }
  }
  return kernels;
}

// The types between the last pair of parentheses, and where that pair starts.
std::pair<Words, size_t> splitParameters(const std::string& signature) {
  Words types;
  int depth = 0;
  size_t end = signature.size() - 1;
  for (size_t at = end; at-- > 0;) {
    const char letter = signature[at];
    if (depth == 0 && (letter == ',' || letter == '(')) {
      const size_t start = at + (letter == ',' ? 2 : 1);
      if (start < end) types.insert(types.begin(), signature.substr(start, end - start));
      if (letter == '(') return {types, at};
      end = at;
    }
    if (letter == ')' || letter == '>') ++depth;
    if (letter == '(' || letter == '<') --depth;
  }
  return {{}, signature.size()};
}

CudaKind kindOf(const CudaParameter& parameter) {
  if (parameter.type.ends_with('*')) return CudaKind::Pointer;
  if (parameter.type == "float" || parameter.type == "double") return CudaKind::Float;
  static const Words integers = splitWords("bool char signed unsigned short int long");
  const auto isInteger = [](const std::string& word) { return std::ranges::count(integers, word) != 0; };
  return std::ranges::all_of(splitWords(parameter.type), isInteger) ? CudaKind::Integer : parameter.kind;
}

// The symbol itself if it is not mangled.
std::string demangled(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                    std::free);
  return text ? text.get() : symbol;
}

void demangle(CudaKernel& kernel) {
  kernel.name = kernel.signature = demangled(kernel.symbol);
  if (kernel.signature == kernel.symbol) return;
  if (kernel.signature.starts_with("void ")) kernel.signature.erase(0, std::strlen("void "));  // of a template
  const auto [types, open] = splitParameters(kernel.signature);
  kernel.name = kernel.signature.substr(0, open);
  for (size_t i = 0; types.size() == kernel.parameters.size() && i < types.size(); ++i) {
    kernel.parameters[i].type = types[i];
    kernel.parameters[i].kind = kindOf(kernel.parameters[i]);
  }
}

}  // namespace

bool isCubin(std::string_view image) { return image.starts_with(ELFMAG); }

bool isPtx(std::string_view image) { return PtxTokens(image).next() == ".version"; }

bool isBarePtx(std::string_view text) { return PtxTokens(text).next().starts_with('.') && !isPtx(text); }

std::vector<CudaKernel> kernelsIn(std::string_view image) {
  std::vector<CudaKernel> kernels = isCubin(image) ? kernelsInCubin(image) : kernelsInPtx(image);
  for (CudaKernel& kernel : kernels) demangle(kernel);
  std::ranges::sort(kernels, {}, &CudaKernel::signature);
  return kernels;
}

void takeTypes(CudaKernel& kernel, const std::string& symbol) {
  // "void f<void (float*, int)>()"
  const std::string text = demangled(symbol);
  const size_t end = text.rfind(")>()");
  if (end == std::string::npos) return;
  const Words types = splitParameters(text.substr(0, end + 1)).first;
  for (size_t i = 0; types.size() == kernel.parameters.size() && i < types.size(); ++i) {
    kernel.parameters[i].type = types[i];
  }
}

}  // namespace tornado::runtime
