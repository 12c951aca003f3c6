// Lays out an array as nested brackets.
#include <fmt/format.h>

#include <functional>
#include <sstream>
#include <steep/print.hpp>
#include <steep/runtime.hpp>

#include "core/ir/shape.hpp"
#include "core/ir/type.hpp"
#include "lib/runtime/host_data.hpp"

namespace steep::detail {
namespace {

constexpr std::size_t kMostShownWhole = 100, kShownAtEachEnd = 3;

using ElementText = std::function<std::string(std::size_t flat)>;

void add_axis(std::string& text, const Shape& shape, std::size_t axis, std::size_t depth, std::size_t first,
              const ElementText& element) {
  const std::size_t count = shape[kAxes[axis]], step = extent_of(shape, axes_below(only(kAxes[axis])));
  const std::string separator = axis == 0 ? ", " : ",\n" + std::string(depth, ' ');
  text += '[';
  for (std::size_t k = 0; k < count; ++k) {
    if (k > 0) text += separator;
    if (k == kShownAtEachEnd && shape.size() > kMostShownWhole && count > 2 * kShownAtEachEnd) {
      text += "..." + separator;
      k = count - kShownAtEachEnd;
    }
    if (axis == 0) text += element(first + k);
    if (axis > 0) add_axis(text, shape, axis - 1, depth + 1, first + k * step, element);
  }
  text += ']';
}

/// Turns "2" into "+2i". The sign takes the place of a space that pads the number.
std::string as_imaginary(std::string_view number) {
  const std::size_t first = number.find_first_not_of(' '), end = number.find_last_not_of(' ') + 1;
  const bool has_sign = number[first] == '-' || number[first] == '+';
  return fmt::format("{}{}{}i{}", number.substr(0, has_sign || first == 0 ? first : first - 1), has_sign ? "" : "+",
                     number.substr(first, end - first), number.substr(end));
}

template <class Format>
std::string laid_out(AnyHandle array, Format format) {
  const Site site("printing", 0);
  if (array.im != nullptr) eval({array}, site);
  const HostMemory re = host_elements(*array.re, site);
  const HostMemory im = array.im != nullptr ? host_elements(*array.im, site) : nullptr;
  if (!re) return "[]";
  const auto number = [&](const HostMemory& part, std::size_t flat) {
    return with_type(array.re->type(), [&]<class T>(T) { return format(static_cast<const T*>(part.get())[flat]); });
  };
  std::string text;
  const auto slowest = static_cast<std::size_t>(std::bit_width(long_axes(array.re->shape()) | 1U)) - 1;
  add_axis(text, array.re->shape(), slowest, 1, 0,
           [&](std::size_t flat) { return number(re, flat) + (im ? as_imaginary(number(im, flat)) : ""); });
  return text;
}

}  // namespace

void print(std::ostream& out, AnyHandle array) {
  const std::streamsize width = out.width(0);
  out << laid_out(array, [&](auto number) {
    std::ostringstream text;
    text.flags(out.flags());
    text.precision(out.precision());
    text.width(width);
    text.fill(out.fill());
    // A locale's decimal comma could not be told from the commas between elements.
    text.imbue(std::locale::classic());
    // A stream would take an 8-bit integer for a character.
    if constexpr (OneOf<decltype(number), std::int8_t, std::uint8_t>) {
      text << +number;
    } else {
      text << number;
    }
    return text.str();
  });
}

std::string to_text(AnyHandle array, std::string_view element_format) {
  const std::string format = fmt::format("{{:{}}}", element_format);
  return laid_out(array, [&](auto number) { return fmt::format(fmt::runtime(format), number); });
}

}  // namespace steep::detail
