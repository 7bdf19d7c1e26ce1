// fmt's out-of-line half, compiled once: it is linked in and hidden, and costs other files no build time.
#include <fmt/format-inl.h>

// Inside the namespace, `locale_ref` is found wherever this release of fmt keeps it.
namespace fmt::detail {

template auto dragonbox::to_decimal(float) noexcept -> dragonbox::decimal_fp<float>;
template auto dragonbox::to_decimal(double) noexcept -> dragonbox::decimal_fp<double>;
template auto thousands_sep_impl<char>(locale_ref) -> thousands_sep_result<char>;
template auto decimal_point_impl<char>(locale_ref) -> char;

}  // namespace fmt::detail
