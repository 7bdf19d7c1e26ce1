// The C API's types, and what they are to the IR and to DLPack.
#pragma once

#include <dlpack/dlpack.h>
#include <tornado/tornado.h>

#include <array>
#include <optional>
#include <string_view>

#include "ir/type.h"
#include "support/error.h"

namespace tornado::api {

struct TypeInfo {
  tornado_type code;
  std::string_view name;
  size_t bytes;                    // 0 for a struct
  std::optional<ir::Type> stored;  // as a generated kernel's memory has it
  DLDataTypeCode family;

  bool isInteger() const { return family == kDLInt || family == kDLUInt; }
};

inline constexpr auto kTypes = std::to_array<TypeInfo>({
    {TORNADO_BOOL, "bool", 1, ir::kI8, kDLBool},
    {TORNADO_I8, "i8", 1, ir::kI8, kDLInt},
    {TORNADO_U8, "u8", 1, ir::kI8, kDLUInt},
    {TORNADO_I16, "i16", 2, ir::kI16, kDLInt},
    {TORNADO_U16, "u16", 2, ir::kU16, kDLUInt},
    {TORNADO_I32, "i32", 4, ir::kI32, kDLInt},
    {TORNADO_U32, "u32", 4, ir::kI32, kDLUInt},
    {TORNADO_I64, "i64", 8, ir::kI64, kDLInt},
    {TORNADO_U64, "u64", 8, ir::kI64, kDLUInt},
    {TORNADO_F16, "f16", 2, ir::kI16, kDLFloat},
    {TORNADO_BF16, "bf16", 2, ir::kI16, kDLBfloat},
    {TORNADO_F32, "f32", 4, ir::kF32, kDLFloat},
    {TORNADO_F64, "f64", 8, ir::kF64, kDLFloat},
    {TORNADO_POINTER, "pointer", 8, std::nullopt, kDLOpaqueHandle},
    {TORNADO_STRUCT, "struct", 0, std::nullopt, kDLOpaqueHandle},
});

inline const TypeInfo& typeInfo(tornado_type code) {
  if (code < TORNADO_BOOL || code > TORNADO_STRUCT) fail(ErrorKind::InvalidArgument, "There is no type {}", code);
  return kTypes[code - TORNADO_BOOL];
}

// A type with its size.
struct Element {
  Element(tornado_type code, size_t structBytes)
      : info(&typeInfo(code)), bytes(code == TORNADO_STRUCT ? structBytes : info->bytes) {
    if (bytes == 0) fail(ErrorKind::InvalidArgument, "A struct needs its size in element_bytes");
  }

  size_t bytesOf(size_t length) const {
    if (length > PTRDIFF_MAX / bytes) fail(ErrorKind::InvalidArgument, "No array can have {} elements", length);
    return length * bytes;
  }

  const TypeInfo* info;
  size_t bytes;
};

}  // namespace tornado::api
