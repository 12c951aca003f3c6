// Printing arrays through `<<` and fmt. Printing is a read. Long axes are abridged.
#pragma once

#include <iosfwd>
#include <steep/array.hpp>
#include <string>
#include <string_view>

#if __has_include(<fmt/core.h>)
#include <fmt/core.h>
// From version 11 on, the lighter header may lack fmt::format.
#if FMT_VERSION >= 110000
#include <fmt/format.h>
#endif
#endif

namespace steep {

namespace detail {
void print(std::ostream&, AnyHandle);
/// `element_format` is fmt's specification for one element, such as ".2f".
std::string to_text(AnyHandle, std::string_view element_format);
}  // namespace detail

/// Elements follow the stream's flags and precision.
template <class T>
std::ostream& operator<<(std::ostream& out, const Array<T>& a) {
  detail::print(out, &a.handle());
  return out;
}

}  // namespace steep

#ifdef FMT_VERSION
/// A format specification applies to each element: `fmt::format("{:.2f}", a)`.
template <class T>
struct fmt::formatter<steep::Array<T>> {
  constexpr auto parse(fmt::format_parse_context& context) {
    const auto* end = context.begin();
    while (end != context.end() && *end != '}') ++end;
    element_format = {context.begin(), end};
    return end;
  }
  template <class Context>
  auto format(const steep::Array<T>& a, Context& context) const {
    auto out = context.out();
    for (const char c : steep::detail::to_text(&a.handle(), element_format)) *out++ = c;
    return out;
  }
  std::string_view element_format;
};

template <class T>
struct fmt::formatter<steep::Element<T>> : fmt::formatter<steep::Array<T>> {};
#endif
