// Names parameters in order of first use, so that equal kernels get equal text.
#include "jit/emit/signature.hpp"

#include <algorithm>
#include <map>

namespace steep::detail::jit {
namespace {

using From = Argument::From;
using Use = Parameter::Use;

// The arguments of 8 bytes that every device takes, and the most that a frame needs for its geometry and its own
// buffers.
constexpr std::size_t kMostArguments = 128, kFrameArguments = 16;

constexpr ValueType buffer_of(Type type) { return {type, 1, Space::Global}; }

}  // namespace

Value Signature::declare(const Argument& argument, ValueType type, std::string_view name, bool numbered, Use use) {
  const auto position =
      static_cast<std::size_t>(std::ranges::find(arguments_.passed, argument) - arguments_.passed.begin());
  if (position == parameters_.size()) {
    arguments_.passed.push_back(argument);
    parameters_.push_back({named(numbered ? code_.new_name(name) : std::string(name), type), use});
  }
  return parameters_[position].name;
}

Value Signature::array(Id id, bool written) {
  const Use use = written ? Use::Written : Use::Read;
  return declare({.from = From::Array, .id = id, .of_rider = of_rider}, buffer_of(program_[id].op.type),
                 written ? "out" : "in", true, aliased.contains(id) ? Use::Shared : use);
}

Value Signature::scalar(const Argument& argument, std::string_view stem) {
  const bool passed = std::ranges::count(arguments_.passed, argument) != 0;
  if (passed || scalar_count_ < kMostScalarArguments ||
      scalar_count_ + most_arrays + kFrameArguments < kMostArguments) {
    scalar_count_ += passed ? 0 : 1;
    if (is_narrow(argument.type)) return unpack(argument.type, declare(argument, {Type::U32}, stem, true));
    return declare(argument, {argument.type}, stem, true);
  }
  std::vector<Argument>& overflow = arguments_.overflow;
  const auto position = static_cast<std::size_t>(std::ranges::find(overflow, argument) - overflow.begin());
  if (position == overflow.size()) overflow.push_back(argument);
  return unpack(argument.type, load(declare({From::Overflow}, buffer_of(Type::U64), "numbers", false), position));
}

Value Signature::number(Id id) {
  return scalar(
      {.from = From::Number, .type = program_[id].op.type, .binding = program_.value_binding(id), .of_rider = of_rider},
      "k");
}

Value Signature::extent(Id id, Axis axis) {
  return scalar({.from = From::Extent,
                 .type = code_.index_type(),
                 .binding = program_.shape_binding(id),
                 .axis = axis,
                 .of_rider = of_rider},
                name_of(axis));
}

Value Signature::size(std::string_view name) {
  static const std::map<std::string_view, std::size_t Geometry::*> kFields{{"inner", &Geometry::inner},
                                                                           {"length", &Geometry::length},
                                                                           {"vectors", &Geometry::vectors},
                                                                           {"results", &Geometry::results},
                                                                           {"segments", &Geometry::segments},
                                                                           {"leaves", &Geometry::leaves},
                                                                           {"team", &Geometry::team},
                                                                           {"spread", &Geometry::spread},
                                                                           {"tasks", &Geometry::tasks},
                                                                           {"share", &Geometry::share},
                                                                           {"tail", &Geometry::tail},
                                                                           {"rows", &Geometry::rows},
                                                                           {"planes", &Geometry::planes},
                                                                           {"tile_rows", &Geometry::tile_rows},
                                                                           {"tile_planes", &Geometry::tile_planes},
                                                                           {"backwards", &Geometry::backwards},
                                                                           {"tiles_across", &Geometry::tiles_across},
                                                                           {"tiles_down", &Geometry::tiles_down},
                                                                           {"totals", &Geometry::totals},
                                                                           {"totals_at", &Geometry::totals_at},
                                                                           {"elements_at", &Geometry::elements_at},
                                                                           {"targets", &Geometry::targets},
                                                                           {"bins", &Geometry::bins},
                                                                           {"parts", &Geometry::parts}};
  const Type type = code_.index_type();
  const auto field = kFields.at(name);
  return declare({.from = From::Geometry, .type = type, .field = field}, {type}, name, false);
}

Value Signature::table(Type type, const Value& position) {
  return unpack(type, load(declare({From::Table}, buffer_of(Type::U64), "table", false), position));
}

Value Signature::unpack(Type type, const Value& word) {
  // The host extends each number's bits with zeros.
  if (is_narrow(type)) return code_.convert(word, type);
  return code_.let(reinterpret(cast(word, unsigned_like(type)), type));
}

Value Signature::partials() {
  // A bool is stored as one byte.
  return declare({From::Partials}, buffer_of(Type::Bool), "partials", false, Use::Shared);
}

Value Signature::arrivals() { return declare({From::Arrivals}, buffer_of(Type::U32), "arrivals", false, Use::Shared); }

Value Signature::work_item(bool padded) {
  // The sum is not free: it made column sums an eighth slower on an H100.
  if (!program_.wide && !padded) return global_id();
  arguments_.takes_first_item = true;
  return first_item_ + global_id();
}

std::vector<Parameter> Signature::parameters() const {
  std::vector<Parameter> all = parameters_;
  if (arguments_.takes_first_item) all.push_back({first_item_});
  return all;
}

}  // namespace steep::detail::jit
