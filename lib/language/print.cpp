// Lays out an array as nested brackets.
#include <fmt/format.h>

#include <functional>
#include <sstream>
#include <steep/print.hpp>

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

template <class Format>
std::string laid_out(const Value& array, Format format) {
  const HostMemory elements = host_elements(array, Site("printing", 0));
  if (!elements) return "[]";
  std::string text;
  const auto slowest = static_cast<std::size_t>(std::bit_width(long_axes(array.shape()) | 1U)) - 1;
  add_axis(text, array.shape(), slowest, 1, 0, [&](std::size_t flat) {
    return with_type(array.type(), [&]<class T>(T) { return format(static_cast<const T*>(elements.get())[flat]); });
  });
  return text;
}

}  // namespace

void print(std::ostream& out, const Value& array) {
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

std::string to_text(const Value& array, std::string_view element_format) {
  const std::string format = fmt::format("{{:{}}}", element_format);
  return laid_out(array, [&](auto number) { return fmt::format(fmt::runtime(format), number); });
}

}  // namespace steep::detail
