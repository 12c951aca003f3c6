// A parser gives sound data in proportion to its input, or a FileError that is fit to print.
#include "tests/lib/files/properties.hpp"

#include <algorithm>
#include <optional>
#include <sstream>
#include <stdexcept>

#include "core/ir/type.hpp"
#include "lib/files/matrix_market.hpp"
#include "lib/files/npy.hpp"
#include "lib/files/npy_header.hpp"

namespace steep::test {
namespace {

using namespace detail;

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

template <class Parse>
auto attempt(const std::string& bytes, Parse parse) -> std::optional<std::invoke_result_t<Parse, Input>> {
  std::istringstream stream(bytes);
  const auto read = [&](char* out, std::size_t count) {
    return static_cast<std::size_t>(stream.read(out, static_cast<std::streamsize>(count)).gcount());
  };
  try {
    // Half of the inputs have no known size, like a pipe.
    return parse(Input{"input", read, bytes.size() % 2 == 0 ? bytes.size() : 0});
  } catch (const FileError& error) {
    const std::string message = error.what();
    require(message.starts_with("input:"), "a message starts with the file's name");
    require(message.size() < 400 && std::ranges::all_of(message, [](char c) { return c >= ' ' && c <= '~'; }),
            "a message is one short line of plain text");
    return {};
  }
}

template <class T>
bool accepts_matrix(const std::string& bytes) {
  const auto matrix = attempt(bytes, [](const detail::Input& input) { return detail::parse_matrix_market<T>(input); });
  if (!matrix) return false;
  require(matrix->columns <= kLongestSide && matrix->rows <= kFreeRows + kRowsPerEntry * bytes.size(),
          "the sides are within the limits");
  require(matrix->triplets.capacity() <= 2 * bytes.size(), "memory is in proportion to the file");
  for (const auto& entry : matrix->triplets)
    require(entry.row < matrix->rows && entry.column < matrix->columns, "each entry is inside the matrix");
  return true;
}

bool accepts_array(const std::string& bytes, Type type) {
  const auto parse = [type](const Input& input) { return parse_npy(input, type); };
  const auto array = attempt(bytes, parse);
  if (!array) return false;
  require(array->bytes.size() == array->shape.size() * size_of(type), "the elements fill the shape");
  require(array->shape.size() < bytes.size(), "memory is in proportion to the file");
  require(type != Type::Bool || std::ranges::all_of(array->bytes, [](char byte) { return byte == 0 || byte == 1; }),
          "a mask holds 0 and 1");
  const auto again =
      attempt(format_npy_header(type, array->shape) + std::string(array->bytes.begin(), array->bytes.end()), parse);
  require(again && again->shape == array->shape && again->bytes == array->bytes, "what is saved loads the same");
  return true;
}

}  // namespace

bool check_matrix_market(const std::string& bytes) {
  const bool narrow = accepts_matrix<float>(bytes), wide = accepts_matrix<double>(bytes);
  return narrow || wide;
}

bool check_npy(const std::string& bytes) {
  return std::ranges::count_if(kTypes, [&](Type type) { return accepts_array(bytes, type); }) > 0;
}

}  // namespace steep::test
