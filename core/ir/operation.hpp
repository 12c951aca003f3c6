// What a node of the graph, or an instruction of a Program, does: a primitive with its attributes, and a result type.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <type_traits>

#include "core/ir/function.hpp"
#include "core/ir/shape.hpp"

namespace steep::detail {

/// How the engines run a primitive. It decides which rules and which entries the primitive needs.
enum class Role : std::uint8_t {
  Given,      ///< It comes from outside the trace or the body.
  Map,        ///< Any element can be computed by itself, and so it fuses.
  View,       ///< A map that only picks elements of its first operand.
  Reduction,  ///< It takes its operand's elements as they are computed.
  Writer,     ///< It does so too, and writes an array that no element can compute by itself.
  Library,    ///< It works on whole arrays in memory.
  Control,    ///< A loop, or one of its results. Each pass and engine has its own way into a body.
  Lowered,    ///< It is only recorded. A pass replaces it before an engine sees it.
};

/// What it takes to get a value a second time. See core/ir/materialise.hpp.
enum class Nature : std::uint8_t {
  Memory,      ///< It always has memory of its own.
  Position,    ///< It follows from the position and some numbers.
  Draw,        ///< It is generated again.
  Move,        ///< It costs no more than reading its operand.
  Arithmetic,  ///< It costs what its traits say.
  Loop,        ///< Each element takes a loop.
};

/// How an operation reads one of its operands.
enum class Access : std::uint8_t {
  InPlace,    ///< at its own position, to which the operand broadcasts
  Moved,      ///< at other positions, each about once
  Scattered,  ///< at any positions, any number of times
  Reduced,    ///< each element once, in any order
  Whole,      ///< as an array, which is in memory unless a product fills its tiles with it
};

/// Whether every engine gives the same bits.
enum class Exactness : std::uint8_t {
  Exact,
  Fast,   ///< It was recorded under Math::Fast.
  Users,  ///< A user wrote it once for the device and once for the host.
};

struct Traits {
  /// The cost is the work for each element, roughly in additions.
  constexpr Traits(std::string_view own_name, unsigned own_cost, Nature own_nature, Exactness own_exactness)
      : name(own_name), cost(own_cost), nature(own_nature), exactness(own_exactness) {}

  std::string_view name;
  unsigned cost;
  Nature nature;
  Exactness exactness;
};

/// The position of a primitive in the table. It is defined there, in core/ir/primitives.hpp.
template <class Primitive>
constexpr std::uint8_t kind_of();

/// Like a std::variant of the primitives, but eight bytes with no padding, so that programs compare and hash as bytes.
class Operation {
 public:
  Operation() = default;
  template <class Primitive>
  Operation(const Primitive& primitive, Type result) : type(result), kind_(kind_of<Primitive>()) {
    if constexpr (!std::is_empty_v<Primitive>) {
      static_assert(sizeof primitive <= sizeof attributes_ && std::has_unique_object_representations_v<Primitive>,
                    "a primitive's attributes are at most six bytes, with no padding");
      std::memcpy(attributes_.data(), &primitive, sizeof primitive);
    }
  }

  template <class Primitive>
  bool is() const {
    return kind_ == kind_of<Primitive>();
  }
  /// The attributes of the primitive that it is known to be.
  template <class Primitive>
  Primitive as() const {
    Primitive primitive{};
    if constexpr (!std::is_empty_v<Primitive>)
      std::memcpy(static_cast<void*>(&primitive), attributes_.data(), sizeof primitive);
    return primitive;
  }
  /// Whether it applies this elementwise function.
  bool is(const Function&) const;

  std::uint8_t kind() const { return kind_; }
  Role role() const;
  Traits traits() const;
  Access access(std::size_t operand) const;
  bool operator==(const Operation& other) const {
    return std::bit_cast<std::uint64_t>(*this) == std::bit_cast<std::uint64_t>(other);
  }

  Type type{};

 private:
  std::uint8_t kind_ = 0;
  std::array<std::uint8_t, 6> attributes_{};
};
static_assert(sizeof(Operation) == 8);

inline std::string_view name_of(const Operation& op) { return op.traits().name; }
/// Whether the result always has memory of its own.
inline bool is_materialised(const Operation& op) { return op.traits().nature == Nature::Memory; }

}  // namespace steep::detail
