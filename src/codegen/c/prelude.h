// The types and functions that generated C may use, each named tornado_<op>_<type>.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "codegen/c/source.h"
#include "codegen/dialect.h"

namespace tornado::codegen::c {

inline constexpr std::string_view kInline = "static inline __attribute__((always_inline))";

std::string typeName(ir::Type type);
std::string helperName(std::string_view op, ir::Type type);

// They may call Dialect::portableHelpers.
std::vector<Helper> prelude(Target target);

}  // namespace tornado::codegen::c
