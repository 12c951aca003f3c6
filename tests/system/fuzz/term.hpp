// An array of any element type, with the source text that computes it.
#pragma once

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <steep/steep.hpp>
#include <string>
#include <utility>
#include <variant>

namespace steep::fuzz {

using Any = std::variant<Mask, Arrayi32, Arrayu32, Arrayi64, Arrayu64, Arrayf32, Arrayf64>;
/// In the order of Any.
enum class Type { Bool, I32, U32, I64, U64, F32, F64 };

inline constexpr std::array kAxes{Axis::X, Axis::Y, Axis::Z, Axis::Batch};

inline bool is_real(Type type) { return type >= Type::F32; }

/// Calls `action` with a zero of the type.
template <class Action>
auto with_type(Type type, Action action) {
  using Zero = std::variant<bool, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t, float, double>;
  static constexpr std::array<Zero, 7> kZeros{false, 0, 0U, std::int64_t{}, std::uint64_t{}, 0.0F, 0.0};
  return std::visit(action, kZeros[static_cast<std::size_t>(type)]);
}

inline const char* text(Type type) {
  return std::array{
      "bool", "int32_t", "uint32_t", "int64_t", "uint64_t", "float", "double"}[static_cast<unsigned>(type)];
}
inline const char* text(Axis axis) {
  return std::array{"Axis::X", "Axis::Y", "Axis::Z", "Axis::Batch"}[static_cast<unsigned>(axis)];
}
inline const char* text(Edge edge) {
  return std::array{"Edge::Wrap", "Edge::Clamp", "Edge::Zero"}[static_cast<unsigned>(edge)];
}
inline std::string text(const Shape& s) {
  return fmt::format("{{{}, {}, {}, {}}}", s.width, s.height, s.depth, s.batch);
}

struct Term {
  Any array;
  std::string source;

  Type type() const { return static_cast<Type>(array.index()); }
  Shape shape() const {
    return std::visit([](const auto& a) { return a.shape(); }, array);
  }
  template <class T>
  const Array<T>& as() const {
    return std::get<Array<T>>(array);
  }
  /// What `action` makes of the typed array.
  template <class Action>
  Term map(std::string result_source, Action action) const {
    return {std::visit([&](const auto& a) -> Any { return action(a); }, array), std::move(result_source)};
  }
};

/// The term itself if it has this type, and else a cast.
Term converted(const Term&, Type);
/// The term's elements in another shape, by views. An empty term gives zeros.
Term fitted(Term, const Shape&);
/// Whole numbers from -7 to 7. Their sums are exact in any order.
Term small_whole(const Term&);

}  // namespace steep::fuzz
