// Reads the elements, and then fixes in turn their byte order, their memory order and their type.
#include "lib/files/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/ir/type.hpp"
#include "lib/files/npy_header.hpp"

namespace steep::detail {
namespace {

using Bytes = std::vector<char>;

/// A type that a file may hold. A long double holds any of them exactly.
struct Encoding {
  std::string_view code;
  std::size_t size;
  long double (*decode)(const char*);
};

template <class T>
constexpr Encoding encoding(std::string_view code) {
  return {code, sizeof(T), [](const char* bytes) {
            T element;
            std::memcpy(&element, bytes, sizeof element);
            return static_cast<long double>(element);
          }};
}

/// IEEE 754's binary16 has a sign, 5 bits of exponent and 10 of fraction.
long double decode_float16(const char* bytes) {
  std::uint16_t bits = 0;
  std::memcpy(&bits, bytes, sizeof bits);
  const int exponent = (bits >> 10) & 31, fraction = bits & 1023;
  float magnitude = 0;
  if (exponent == 31) {
    magnitude = fraction == 0 ? std::numeric_limits<float>::infinity() : std::numeric_limits<float>::quiet_NaN();
  } else if (exponent == 0) {
    magnitude = static_cast<float>(fraction) * 0x1p-24F;
  } else {
    magnitude = static_cast<float>(1024 + fraction) * static_cast<float>(1 << exponent) * 0x1p-25F;
  }
  return bits >> 15 == 0 ? magnitude : -magnitude;
}

constexpr std::array kEncodings{
    encoding<std::uint8_t>("b1"),      encoding<std::int8_t>("i1"),   encoding<std::uint8_t>("u1"),
    encoding<std::int16_t>("i2"),      encoding<std::uint16_t>("u2"), encoding<std::int32_t>("i4"),
    encoding<std::uint32_t>("u4"),     encoding<std::int64_t>("i8"),  encoding<std::uint64_t>("u8"),
    Encoding{"f2", 2, decode_float16}, encoding<float>("f4"),         encoding<double>("f8")};

const Encoding& find_encoding(const Input& input, std::string_view code) {
  for (const Encoding& known : kEncodings) {
    if (known.code == code) return known;
  }
  input.fail(
      fmt::format("the elements have NumPy's type {}, but Steep reads bool, integers, float16, float32, float64, "
                  "complex64 and complex128",
                  excerpt(code)));
}

/// Memory grows with the bytes that arrive, and not with those that the header promises.
Bytes read_elements(const Input& input, std::size_t total) {
  constexpr std::size_t kBytesAtOnce = std::size_t{1} << 18;
  Bytes bytes;
  bytes.reserve(std::min(total, input.bytes));
  while (bytes.size() < total) {
    const std::size_t before = bytes.size(), wanted = std::min(kBytesAtOnce, total - before);
    bytes.resize(before + wanted);
    if (const std::size_t added = input.read(&bytes[before], wanted); added < wanted)
      input.fail(fmt::format("the file ends after {} of the {} bytes of its elements", before + added, total));
  }
  return bytes;
}

/// In Fortran's order the batch varies fastest and the width slowest.
Bytes from_fortran_order(const Bytes& bytes, const Shape& shape, std::size_t size) {
  Bytes ordered(bytes.size());
  const std::size_t rows = shape.height * shape.depth * shape.batch;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t y = row % shape.height, z = row / shape.height % shape.depth,
                      item = row / shape.height / shape.depth;
    const std::size_t first = item + shape.batch * (z + shape.depth * y);
    for (std::size_t x = 0; x < shape.width; ++x)
      std::memcpy(&ordered[(row * shape.width + x) * size], &bytes[(first + x * rows) * size], size);
  }
  return ordered;
}

template <class T>
bool can_hold(long double number) {
  const bool inside = number >= std::numeric_limits<T>::lowest() && number <= std::numeric_limits<T>::max();
  return std::is_floating_point_v<T> ? inside || !std::isfinite(number) : inside && std::trunc(number) == number;
}

template <class T>
Bytes converted(const Input& input, const Bytes& bytes, const Encoding& from, std::size_t each) {
  const std::size_t count = bytes.size() / from.size;
  Bytes result(count * sizeof(T));
  for (std::size_t k = 0; k < count; ++k) {
    const long double number = from.decode(&bytes[k * from.size]);
    if (!can_hold<T>(number)) {
      input.fail(fmt::format("element {} is {}, which {} cannot hold; the file has NumPy's type '{}'", k / each,
                             static_cast<double>(number), name_of(type_of<T>), from.code));
    }
    const auto element = static_cast<T>(number);
    std::memcpy(&result[k * sizeof(T)], &element, sizeof(T));
  }
  return result;
}

/// The code of a complex type's parts, or nothing for another type.
std::optional<std::string_view> code_of_parts(std::string_view code) {
  if (code == "c8") return "f4";
  if (code == "c16") return "f8";
  return {};
}

/// Each element has one or two numbers of an encoding, which become numbers of `type`.
Bytes read_numbers(const Input& input, const NpyHeader& header, const Encoding& from, std::size_t each, Type type) {
  Bytes bytes = read_elements(input, header.shape.size() * each * from.size);
  if (header.swapped) {
    for (std::size_t k = 0; k < bytes.size(); k += from.size) std::reverse(&bytes[k], &bytes[k] + from.size);
  }
  // NumPy takes any byte but 0 as true, and Steep's kernels need 1.
  if (from.code == npy_code(Type::Bool)) {
    for (char& byte : bytes) byte = byte != 0 ? 1 : 0;
  }
  if (header.fortran_order && !bytes.empty()) bytes = from_fortran_order(bytes, header.shape, each * from.size);
  if (from.code == npy_code(type)) return bytes;
  return with_type(type, [&]<class T>(T) { return converted<T>(input, bytes, from, each); });
}

}  // namespace

HostArray parse_npy(const Input& input, Type type) {
  const NpyHeader header = parse_npy_header(input);
  if (code_of_parts(header.code))
    input.fail(fmt::format("the elements are complex, which {} cannot hold; load a complex array", name_of(type)));
  return {header.shape, read_numbers(input, header, find_encoding(input, header.code), 1, type)};
}

HostArray parse_npy(const Input& input, ComplexType type) {
  const NpyHeader header = parse_npy_header(input);
  if (const auto code = code_of_parts(header.code))
    return {header.shape, read_numbers(input, header, find_encoding(input, *code), 2, type.part)};
  const Bytes real = read_numbers(input, header, find_encoding(input, header.code), 1, type.part);
  const std::size_t size = size_of(type.part);
  Bytes pairs(2 * real.size());
  for (std::size_t k = 0; k < real.size(); k += size) std::memcpy(&pairs[2 * k], &real[k], size);
  return {header.shape, std::move(pairs)};
}

}  // namespace steep::detail
