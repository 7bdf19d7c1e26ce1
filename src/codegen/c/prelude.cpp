#include "codegen/c/prelude.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>

namespace tornado::codegen::c {
namespace {

using ir::Scalar;
using ir::Type;

constexpr unsigned only(Scalar scalar) { return 1U << static_cast<int>(scalar); }
constexpr unsigned kBool = only(Scalar::Bool), kI32 = only(Scalar::I32), kI64 = only(Scalar::I64);
constexpr unsigned kF32 = only(Scalar::F32), kF64 = only(Scalar::F64);
constexpr unsigned kShorts = only(Scalar::I16) | only(Scalar::U16), kNarrow = only(Scalar::I8) | kShorts;
constexpr unsigned kInts = kI32 | kI64, kFloats = kF32 | kF64, kNumbers = kInts | kFloats;
constexpr unsigned kScalar = 1U << 8;                             // of those types themselves, not of vectors of them
constexpr unsigned kFourLanes = 1U << 9, kEightLanes = 1U << 10;  // of only that length

// A family of functions. See helpers.def.
struct Family {
  std::string_view op;
  unsigned types;
  std::string_view result;
  std::string_view parameters;
  std::string_view portable;
  std::string_view avx2 = {};
};

constexpr Family kFamilies[] = {
#include "codegen/c/helpers.def"
};

constexpr Family kAvx512Families[] = {
#include "codegen/c/avx512.def"
};

std::string unsignedTypeName(Type type) { return fmt::format("tornado_u{}x{}", 8 * type.bytes(), type.lanes); }

std::string placeholder(char letter, Type element) {
  const Type value = element.widened();
  const Type bits = value.with(value.isWide() ? Scalar::I64 : Scalar::I32);
  switch (letter) {
    case 'V': return typeName(value);
    case 'T': return typeName({value.scalar});
    case 'E': return typeName({element.scalar});
    case 'I': return typeName(bits);
    case 'U': return unsignedTypeName(bits);
    case 'M': return typeName(value.with(Scalar::Bool));
    case 'N': return typeName(value.with(Scalar::I32));
    case 'F': return typeName(value.with(Scalar::F32));
    case 'H': return typeName({value.scalar, 4});
    case 'S': return toString(element);
    case 's': return toString(Type{element.scalar});
    case 'W': return toString(value);
    case 'L': return std::to_string(element.lanes);
    case 'B': return std::to_string(element.bytes());
    case 'P': return value.isWide() ? "pd" : "ps";
    case 'Y': return value.lanes * value.bytes() == 32 ? "256" : "";
    case 'f': return value.isWide() ? "" : "f";
    case 'X': return element == element.with(Scalar::I8) ? "sxbd" : element.scalar == Scalar::I16 ? "sxwd" : "zxwd";
    case 'A': return fmt::format("{}", fmt::join(std::string(element.lanes, 'a'), ", "));
    case 'Q':
      return element.lanes == 4 ? "p[0], p[k], p[2 * k], p[3 * k]"
                                : "p[0], p[k], p[2 * k], p[3 * k], p[4 * k], p[5 * k], p[6 * k], p[7 * k]";
    case 'R': return fmt::format("{}", fmt::join(std::views::iota(0, int{element.lanes}), ", "));
    case 'h': return toString(Type{element.scalar, static_cast<uint8_t>(element.lanes / 2)});
    case 'D': return typeName({value.scalar, static_cast<uint8_t>(value.lanes / 2)});
    case 'd': return std::string(1, " bw d   q"[element.bytes()]);
    case '#': return fmt::format("_Pragma(\"GCC unroll {0}\") for (int i = 0; i < {0}; i++)", element.lanes);
    default: return fmt::format("for (int i = 0; i < {}; i++)", element.lanes);
  }
}

std::string expand(std::string_view pattern, Type type) {
  std::string text;
  for (size_t i = 0; i < pattern.size(); i++) {
    if (pattern[i] == '$') {
      text += placeholder(pattern[++i], type);
    } else {
      text += pattern[i];
    }
  }
  return text;
}

std::vector<Type> typesOf(unsigned set) {
  std::vector<Type> types;
  for (const uint8_t lanes : {1, 4, 8}) {
    for (int scalar = 0; scalar <= static_cast<int>(Scalar::F64); scalar++) {
      const Type type{static_cast<Scalar>(scalar), lanes};
      const bool fits = lanes < 8 ? (set & kEightLanes) == 0 : !type.isWide() && (set & kFourLanes) == 0;
      if ((set & only(type.scalar)) != 0 && fits && (lanes == 1) == ((set & kScalar) != 0)) types.push_back(type);
    }
  }
  return types;
}

// Those of 64 bytes, or with kEightLanes of 32.
std::vector<Type> longTypesOf(unsigned set) {
  std::vector<Type> types = typesOf((set & ~kEightLanes) | kFourLanes);
  for (Type& type : types) type.lanes = type.isWide() || (set & kEightLanes) != 0 ? 8 : 16;
  return types;
}

Helper instantiate(const Family& family, Type type, Target target) {
  std::string body(target != Target::Portable && !family.avx2.empty() ? family.avx2 : family.portable);
  const std::string name = helperName(family.op, type);
  if (body.empty()) return {name, expand(fmt::format("{} (*{})({});\n", family.result, name, family.parameters), type)};
  if (body.starts_with("r[i] = ")) body = fmt::format("{} r;\n$@ {};\nreturn r;", family.result, body);
  if (body.starts_with('"')) body = fmt::format("{} r;\n__asm__({});\nreturn r;", family.result, body);
  if (!body.ends_with(';') && !body.ends_with("\n}")) body = fmt::format("return {};", body);
  // Inlining the loops would make kernels much slower to compile, and hardly faster.
  const bool loops = body.find("$@") != std::string::npos || body.starts_with("for (");
  std::string text = fmt::format("{} {} {}({}) {{\n  ", loops ? "static __attribute__((noinline))" : kInline,
                                 family.result, name, family.parameters);
  for (const char c : body) text += c == '\n' ? std::string("\n  ") : std::string(1, c);
  return {name, expand(text + "\n}\n", type)};
}

void addRuntime(std::vector<Helper>& helpers) {
  helpers.push_back({"tornado_range", R"(typedef struct {
  void* const* buffers;
  const long long* scalars;
  char* shared;
  int range_begin[3], range_end[3], group_id[3], group_size[3], group_count[3];
  int first_fault;
} tornado_range;
)"});
  helpers.push_back({kFaultImport, "void (*tornado_fault)(tornado_range*, int, int, int, int, int, int);\n"});
  helpers.push_back({kBarrierImport, "void (*tornado_barrier)(tornado_range*);\n"});
  helpers.push_back({kExchangeImport, "void (*tornado_exchange)(tornado_range*, void*, int);\n"});
  helpers.push_back({kShiftImport, "void (*tornado_shift)(tornado_range*, void*, int, int);\n"});
  helpers.push_back({"tornado_report", R"(static __attribute__((cold, noinline))
void tornado_report(tornado_range* work, int site, int first, int second, int x, int y, int z) {
  tornado_fault(work, site, first, second, x, y, z);
}
)"});
}

void addVectorTypes(std::vector<Helper>& helpers, const std::vector<Type>& types) {
  const auto add = [&](const std::string& name, const std::string& lane, int bytes) {
    helpers.push_back({name, fmt::format("typedef {} {} __attribute__((vector_size({})));\n", lane, name, bytes)});
  };
  for (const Type type : types) {
    const std::string lane = type.isBool() ? "int" : typeName({type.scalar});
    const int bytes = type.lanes * (type.isWide() ? 8 : 4);
    add(typeName(type), lane, bytes);
    if (type.isInteger()) add(unsignedTypeName(type), "unsigned " + lane, bytes);
  }
}

void addInexactFunctions(std::vector<Helper>& helpers, Target target) {
  for (int code = static_cast<int>(ir::Opcode::Sin); ir::isInexactFunction(static_cast<ir::Opcode>(code)); code++) {
    const ir::OpInfo& op = ir::kOpInfo[code];
    const bool binary = op.signature == ir::Signature::Math2;
    const std::string byLane = fmt::format("r[i] = tornado_{}_$s({})", op.mnemonic, binary ? "a[i], b[i]" : "a[i]");
    for (const unsigned set : {kFloats | kScalar, kFloats}) {
      const bool imported = set != kFloats || target != Target::Portable;
      const Family family{op.mnemonic, set, "$V", binary ? "$V a, $V b" : "$V a",
                          imported ? std::string_view() : byLane};
      for (const Type type : typesOf(set)) helpers.push_back(instantiate(family, type, target));
    }
  }
  const Family both{"sincos", kFloats, "$V", "$V a, $V* cosine",
                    target != Target::Portable ? "" : "*cosine = tornado_cos_$S(a);\nreturn tornado_sin_$S(a);"};
  for (const Type type : typesOf(both.types)) helpers.push_back(instantiate(both, type, target));
}

}  // namespace

std::string typeName(Type type) {
  static constexpr std::array kNames = {"bool", "signed char", "short", "unsigned short",
                                        "int",  "long long",   "float", "double"};
  return type.isVector() ? "tornado_" + toString(type) : kNames[static_cast<size_t>(type.scalar)];
}

std::string helperName(std::string_view op, Type type) { return fmt::format("tornado_{}_{}", op, toString(type)); }

std::vector<Helper> prelude(Target target) {
  std::vector<Helper> helpers;
  addRuntime(helpers);
  addVectorTypes(helpers, typesOf(kBool | kNumbers));
  if (target == Target::Avx512) addVectorTypes(helpers, longTypesOf(kBool | kNumbers));
  addInexactFunctions(helpers, target);
  for (const Family& family : kFamilies) {
    for (const Type type : typesOf(family.types)) helpers.push_back(instantiate(family, type, target));
  }
  if (target != Target::Avx512) return helpers;
  for (const Family& family : kAvx512Families) {
    for (const Type type : longTypesOf(family.types)) {
      Helper helper = instantiate(family, type, target);
      std::erase_if(helpers, [&](const Helper& other) { return other.name == helper.name; });
      helpers.push_back(std::move(helper));
    }
  }
  return helpers;
}

}  // namespace tornado::codegen::c
