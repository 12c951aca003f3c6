// A type is spelt by a letter or a name of C's type, by a name with its bits, or by its kind and its bytes.
#include "lib/files/npy_type.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>

namespace steep::detail {

std::string canonical_npy_code(std::string_view spelling) {
  struct Spellings {
    char kind;
    std::size_t bytes;
    std::array<std::string_view, 6> names;
  };
  // As in NumPy, C's long and the integers that hold a pointer have this machine's sizes.
  static constexpr std::array kKnown{
      Spellings{'b', 1, {"?", "bool", "bool_", "bool8"}},
      Spellings{'i', 1, {"b", "byte", "int8"}},
      Spellings{'u', 1, {"B", "ubyte", "uint8"}},
      Spellings{'i', 2, {"h", "short", "int16"}},
      Spellings{'u', 2, {"H", "ushort", "uint16"}},
      Spellings{'i', 4, {"i", "intc", "int32"}},
      Spellings{'u', 4, {"I", "uintc", "uint32"}},
      Spellings{'i', 8, {"q", "longlong", "int64"}},
      Spellings{'u', 8, {"Q", "ulonglong", "uint64"}},
      Spellings{'i', sizeof(long), {"l", "long"}},
      Spellings{'u', sizeof(long), {"L", "ulong"}},
      Spellings{'i', sizeof(void*), {"n", "p", "intp", "int", "int_", "int0"}},
      Spellings{'u', sizeof(void*), {"N", "P", "uintp", "uint", "uint0"}},
      Spellings{'f', 2, {"e", "half", "float16"}},
      Spellings{'f', 4, {"f", "single", "float32"}},
      Spellings{'f', 8, {"d", "double", "float64", "float", "float_"}},
      Spellings{'c', 8, {"F", "csingle", "complex64", "singlecomplex"}},
      Spellings{'c', 16, {"D", "cdouble", "complex128", "complex", "complex_", "cfloat"}},
  };
  if (spelling.empty()) return {};
  // NumPy reads the bytes as C's strtol does, so "f08" is "f8".
  const std::string_view bytes = spelling.substr(std::min(spelling.size(), spelling.find_first_not_of(" +0", 1)));
  for (const Spellings& type : kKnown) {
    const bool by_kind = spelling[0] == type.kind && bytes == fmt::to_string(type.bytes);
    if (by_kind || std::ranges::count(type.names, spelling) != 0) return fmt::format("{}{}", type.kind, type.bytes);
  }
  return std::string(spelling);
}

}  // namespace steep::detail
