#include "simulator/error.h"

// The only file that compiles fmt's formatter.
#include <fmt/format-inl.h>

namespace fmt::detail {
template auto thousands_sep_impl<char>(locale_ref) -> thousands_sep_result<char>;
template auto decimal_point_impl<char>(locale_ref) -> char;
}  // namespace fmt::detail

namespace tornado::sim {

std::string formatText(fmt::string_view format, fmt::format_args args) { return fmt::vformat(format, args); }

}  // namespace tornado::sim
