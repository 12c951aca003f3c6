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
  const auto position = static_cast<std::size_t>(std::ranges::find(declared_->arguments.passed, argument) -
                                                 declared_->arguments.passed.begin());
  if (position == declared_->parameters.size()) {
    declared_->arguments.passed.push_back(argument);
    declared_->parameters.push_back({named(numbered ? code_.new_name(name) : std::string(name), type), use});
  }
  return declared_->parameters[position].name;
}

Value Signature::array(Id id, bool written) {
  if (const auto found = arrays.find(id); found != arrays.end()) return found->second;
  const Use use = written ? Use::Written : Use::Read;
  return declare({.from = From::Array, .id = id, .of_rider = of_rider}, buffer_of(program_[id].op.type),
                 written ? "out" : "in", true, aliased.contains(id) ? Use::Shared : use);
}

bool Signature::has_room_for_scalar() const {
  const std::size_t others = (most_arrays + kFrameArguments) * sizeof(std::uint64_t);
  return declared_->scalar_count < kMostScalarArguments ||
         declared_->scalar_count + most_arrays + kFrameArguments < kMostArguments ||
         declared_->scalar_bytes + others < argument_bytes;
}

Value Signature::scalar(const Argument& argument, std::string_view stem) {
  const bool passed = std::ranges::count(declared_->arguments.passed, argument) != 0;
  if (passed || has_room_for_scalar()) {
    if (!passed) {
      const std::size_t bytes = computed_size_of(argument.type);
      ++declared_->scalar_count;
      declared_->scalar_bytes = (divide_up(declared_->scalar_bytes, bytes) + 1) * bytes;
    }
    if (is_narrow(argument.type)) return unpack(argument.type, declare(argument, {Type::U32}, stem, true));
    return declare(argument, {argument.type}, stem, true);
  }
  std::vector<Argument>& overflow = declared_->arguments.overflow;
  const auto position = static_cast<std::size_t>(std::ranges::find(overflow, argument) - overflow.begin());
  if (position == overflow.size()) overflow.push_back(argument);
  return unpack(argument.type, load(declare({From::Overflow}, buffer_of(Type::U64), "numbers", false), position));
}

Value Signature::number(Id id) {
  if (known != nullptr) {
    const auto found = known->numbers.find(program_.value_binding(id));
    if (found != known->numbers.end()) return literal({program_[id].op.type, found->second});
  }
  return scalar(
      {.from = From::Number, .type = program_[id].op.type, .binding = program_.value_binding(id), .of_rider = of_rider},
      "k");
}

Value Signature::extent(Id id, Axis axis) {
  if (known != nullptr && !has(independent, axis)) {
    const auto found = known->shapes.find(program_.shape_binding(id));
    if (found != known->shapes.end()) return literal(code_.index_type(), found->second[axis]);
  }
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
                                                                           {"tile_columns", &Geometry::tile_columns},
                                                                           {"first_tile", &Geometry::first_tile},
                                                                           {"tiles", &Geometry::tiles},
                                                                           {"tile_planes", &Geometry::tile_planes},
                                                                           {"backwards", &Geometry::backwards},
                                                                           {"tiles_across", &Geometry::tiles_across},
                                                                           {"tiles_down", &Geometry::tiles_down},
                                                                           {"totals", &Geometry::totals},
                                                                           {"totals_at", &Geometry::totals_at},
                                                                           {"elements_at", &Geometry::elements_at},
                                                                           {"targets", &Geometry::targets},
                                                                           {"bins", &Geometry::bins},
                                                                           {"slots", &Geometry::slots},
                                                                           {"first_step", &Geometry::step},
                                                                           {"end_step", &Geometry::end_step},
                                                                           {"guesses", &Geometry::guesses},
                                                                           {"parts", &Geometry::parts},
                                                                           {"items", &Geometry::global},
                                                                           {"partials_at", &Geometry::partials_at},
                                                                           {"passes", &Geometry::passes},
                                                                           {"groups", &Geometry::groups},
                                                                           {"patience", &Geometry::patience}};
  const Type type = code_.index_type();
  Argument argument{From::Geometry, type, phase};
  argument.field = kFields.at(name);
  return phase == 0 ? declare(argument, {type}, name, false) : scalar(argument, name);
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
  const Value all = declare({From::Partials}, buffer_of(Type::Bool), "partials", false, Use::Shared);
  return phase == 0 ? all : all + size("partials_at");
}

Value Signature::slot(Id number, Type type, Use use) {
  return declare({.from = From::Slot, .id = number}, buffer_of(type), "slot_", true, use);
}

Value Signature::meetings() { return declare({From::Meetings}, buffer_of(Type::U32), "meetings", false, Use::Shared); }

Value Signature::progress() { return declare({From::Progress}, buffer_of(Type::I32), "progress", false, Use::Written); }

Value Signature::first_pass() {
  return declare({.from = From::Geometry, .type = Type::I64, .field = &Geometry::first_pass}, {Type::I64}, "first_pass",
                 false);
}

Value Signature::arrivals() { return declare({From::Arrivals}, buffer_of(Type::U32), "arrivals", false, Use::Shared); }

Value Signature::work_item(bool padded) {
  if (!item.empty()) return item;
  // The sum is not free: it made column sums an eighth slower on an H100.
  if (!program_.wide && !padded) return global_id();
  declared_->arguments.takes_first_item = true;
  return declared_->first_item + global_id();
}

std::vector<Parameter> Signature::parameters() const {
  std::vector<Parameter> all = declared_->parameters;
  if (declared_->arguments.takes_first_item) all.push_back({declared_->first_item});
  return all;
}

}  // namespace steep::detail::jit
