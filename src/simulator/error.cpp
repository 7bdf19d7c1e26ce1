#include "simulator/error.h"

// The only file that compiles fmt's formatter.
#include <fmt/format-inl.h>

template auto fmt::detail::thousands_sep_impl<char>(fmt::locale_ref) -> fmt::detail::thousands_sep_result<char>;
template auto fmt::detail::decimal_point_impl<char>(fmt::locale_ref) -> char;

namespace tornado::sim {

std::string formatText(fmt::string_view format, fmt::format_args args) { return fmt::vformat(format, args); }

}  // namespace tornado::sim
