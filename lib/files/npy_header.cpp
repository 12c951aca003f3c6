// A header is a mark, a version, a length, and a Python dictionary with three keys.
#include "lib/files/npy_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <optional>
#include <string_view>
#include <system_error>
#include <vector>

#include "core/ir/shape.hpp"
#include "core/ir/type.hpp"
#include "lib/files/npy_type.hpp"

namespace steep::detail {
namespace {

constexpr std::string_view kMark = "\x93NUMPY";
constexpr std::size_t kLongestHeader = 65535;
constexpr std::size_t kMostElements = std::size_t{1} << 56;
constexpr bool kLittleEndian = std::endian::native == std::endian::little;

/// The part of Python's syntax that a header uses.
class Literal {
 public:
  Literal(const Input& input, std::string_view text) : input_(input), rest_(text) {}

  bool take(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) fail(excerpt(token));
  }

  std::string_view string() {
    take("u");  // as Python 2 wrote it
    const char quote = take("'") ? '\'' : take("\"") ? '"' : '\0';
    const std::size_t length = rest_.find(quote);
    if (quote == '\0' || length == std::string_view::npos) fail("a string");
    const std::string_view text = rest_.substr(0, length);
    rest_.remove_prefix(length + 1);
    return text;
  }

  bool boolean() {
    if (take("True")) return true;
    if (!take("False")) fail("True or False");
    return false;
  }

  std::size_t extent() {
    skip_spaces();
    std::size_t number = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    if (error != std::errc()) fail("an extent");
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    take("L");  // as Python 2 wrote it
    return number;
  }

  /// Calls `item` for each item between two brackets. A comma may follow the last.
  template <class Item>
  void list(std::string_view open, std::string_view close, Item item) {
    expect(open);
    while (!take(close)) {
      item();
      if (!take(",")) return expect(close);
    }
  }

 private:
  void skip_spaces() { rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n"))); }

  [[noreturn]] void fail(std::string_view expected) const {
    input_.fail(fmt::format("the header is damaged: it needs {} at {}", expected, excerpt(rest_)));
  }

  const Input& input_;
  std::string_view rest_;
};

std::string read_dictionary(const Input& input) {
  const auto read = [&](std::size_t count) {
    std::string bytes(count, '\0');
    if (input.read(bytes.data(), count) < count) input.fail("the file ends inside its header");
    return bytes;
  };
  std::string mark(kMark.size(), '\0');
  mark.resize(input.read(mark.data(), mark.size()));
  if (mark.starts_with("PK")) input.fail("this is a .npz or zip archive; unpack it, or write it with numpy.save");
  if (mark.starts_with("\x1F\x8B")) input.fail("the file is compressed with gzip; unpack it first");
  if (mark.empty()) input.fail("the file is empty");
  if (mark != kMark) input.fail(fmt::format("this is not a .npy file: it starts with {}", excerpt(mark)));

  const int version = static_cast<unsigned char>(read(2)[0]);
  if (version < 1 || version > 3)
    input.fail(fmt::format("the format's version is {}, but Steep reads 1 to 3", version));
  std::size_t length = 0, shift = 0;
  for (const char byte : read(version == 1 ? 2 : 4)) {
    length |= std::size_t{static_cast<unsigned char>(byte)} << shift;
    shift += 8;
  }
  if (length > kLongestHeader)
    input.fail(fmt::format("the header has {} bytes, but the limit is {}", length, kLongestHeader));
  return read(length);
}

Shape shape_of(const Input& input, const std::vector<std::size_t>& extents) {
  if (extents.size() > kAxes.size())
    input.fail(fmt::format("the array has {} axes, but the limit is {}", extents.size(), kAxes.size()));
  Shape shape;
  std::size_t room = kMostElements;
  for (std::size_t k = 0; k < extents.size(); ++k) {
    const std::size_t extent = shape[kAxes[k]] = extents[extents.size() - 1 - k];
    if (extent > room) input.fail(fmt::format("the shape is past the limit of {} elements", kMostElements));
    room /= std::max<std::size_t>(extent, 1);
  }
  return shape;
}

}  // namespace

std::string npy_code(Type type) { return fmt::format("{}{}", static_cast<char>(row_of(type).family), size_of(type)); }

NpyHeader parse_npy_header(const Input& input) {
  const std::string text = read_dictionary(input);
  Literal literal(input, text);
  std::optional<std::string_view> code;
  std::optional<bool> fortran_order;
  std::optional<std::vector<std::size_t>> extents;
  literal.list("{", "}", [&] {
    const std::string_view key = literal.string();
    literal.expect(":");
    if (key == "descr") {
      if (literal.take("[")) input.fail("the elements are records; save each field as an array of its own");
      code = literal.string();
    } else if (key == "fortran_order") {
      fortran_order = literal.boolean();
    } else if (key == "shape") {
      extents.emplace();
      literal.list("(", ")", [&] { extents->push_back(literal.extent()); });
    } else {
      input.fail(fmt::format("the header has the unknown key {}", excerpt(key)));
    }
  });
  if (!code || !fortran_order || !extents)
    input.fail(fmt::format("the header has no '{}'", !code ? "descr" : !extents ? "shape" : "fortran_order"));
  const bool swapped = code->starts_with(kLittleEndian ? '>' : '<');
  if (code->find_first_of("<>|=") == 0) code->remove_prefix(1);
  return {canonical_npy_code(*code), swapped, *fortran_order, shape_of(input, *extents)};
}

namespace {

std::string format_header(std::string_view code, bool has_byte_order, const Shape& shape) {
  std::string extents;
  for (const Axis axis : {Axis::Batch, Axis::Z, Axis::Y}) {
    if (!extents.empty() || shape[axis] != 1) extents += fmt::format("{}, ", shape[axis]);
  }
  extents += fmt::format("{}{}", shape.width, extents.empty() ? "," : "");
  const char order = !has_byte_order ? '|' : kLittleEndian ? '<' : '>';
  std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}", order, code, extents);

  // Spaces and a newline take the elements to an aligned offset.
  constexpr std::size_t kAlignment = 64, kPreamble = kMark.size() + 4;
  const std::size_t length = divide_up(kPreamble + text.size() + 1, kAlignment) * kAlignment - kPreamble;
  text.resize(length - 1, ' ');
  return std::string(kMark) + '\1' + '\0' + static_cast<char>(length % 256) + static_cast<char>(length / 256) + text +
         '\n';
}

}  // namespace

std::string format_npy_header(Type type, const Shape& shape) {
  return format_header(npy_code(type), size_of(type) > 1, shape);
}

std::string format_npy_header(ComplexType type, const Shape& shape) {
  return format_header(fmt::format("c{}", 2 * size_of(type.part)), true, shape);
}

}  // namespace steep::detail
