// An array of any element type, with the source text that computes it.
#pragma once

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <steep/numeric.hpp>
#include <steep/steep.hpp>
#include <string>
#include <utility>
#include <variant>

namespace steep::fuzz {

/// Two of the four narrow integers cover both sizes and both signs. Each type costs compile time with every other.
using Any = std::variant<Mask, Arrayi8, Arrayu16, Arrayi32, Arrayu32, Arrayi64, Arrayu64, Arrayf32, Arrayf64>;
/// In the order of Any.
enum class Type { Bool, I8, U16, I32, U32, I64, U64, F32, F64 };

inline constexpr std::array kAxes{Axis::X, Axis::Y, Axis::Z, Axis::Batch};
inline constexpr std::array kEdges{Edge::Wrap, Edge::Clamp, Edge::Zero};

inline bool is_real(Type type) { return type >= Type::F32; }
inline bool is_narrow(Type type) { return type < Type::I32; }

/// Calls `action` with a zero of the type.
template <class Action>
auto with_type(Type type, Action action) {
  using Zero = std::variant<bool, std::int8_t, std::uint16_t, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t,
                            float, double>;
  static constexpr std::array<Zero, 9> kZeros{
      false, std::int8_t{}, std::uint16_t{}, 0, 0U, std::int64_t{}, std::uint64_t{}, 0.0F, 0.0};
  return std::visit(action, kZeros[static_cast<std::size_t>(type)]);
}

inline const char* text(Type type) {
  return std::array{"bool", "int8_t", "uint16_t", "int32_t", "uint32_t", "int64_t", "uint64_t", "float", "double"}
      [static_cast<unsigned>(type)];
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

/// What `action` makes of a term that has a real type.
template <class Action>
Term map_real(const Term& term, std::string source, Action action) {
  return {term.type() == Type::F32 ? Any(action(term.as<float>())) : Any(action(term.as<double>())), std::move(source)};
}

/// A NaN's sign is outside the promise.
template <class T>
Array<T> without_nan(const Array<T>& a) {
  return cond(a == a, a, T{1});
}

/// The term itself if it is real, and else as f32.
Term as_real(const Term&);
/// The term itself if it has this type, and else a cast.
Term converted(const Term&, Type);
/// The term's elements in another shape, by views. An empty term gives zeros.
Term fitted(Term, const Shape&);
/// Whole numbers from -7 to 7. Their sums are exact in any order.
Term small_whole(const Term&);

}  // namespace steep::fuzz
