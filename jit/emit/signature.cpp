// Names parameters in order of first use, so that equal kernels get equal text.
#include "jit/emit/signature.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "jit/plan/fuse.hpp"
#include "jit/source/prelude.hpp"

namespace steep::detail::jit {
namespace {

using From = Argument::From;
constexpr std::string_view kWords = "__global const ulong* restrict";

}  // namespace

std::string Signature::declare(const Argument& argument, std::string_view type, std::string_view name, bool numbered) {
  const auto position =
      static_cast<std::size_t>(std::ranges::find(arguments_.passed, argument) - arguments_.passed.begin());
  if (position == names_.size()) {
    arguments_.passed.push_back(argument);
    names_.push_back(numbered ? code_.new_name(name) : std::string(name));
    declarations_.push_back(fmt::format("{} {}", type, names_.back()));
  }
  return names_[position];
}

std::string Signature::array(Id id, bool written) {
  const std::string type =
      fmt::format("__global {}{}* restrict", written ? "" : "const ", memory_type(program_[id].op.type));
  return declare({.from = From::Array, .id = id}, type, written ? "out" : "in", true);
}

Term Signature::scalar(const Argument& argument, std::string_view stem) {
  const bool passed = std::ranges::count(arguments_.passed, argument) != 0;
  if (passed || scalar_count_ < kMostScalarArguments) {
    scalar_count_ += passed ? 0 : 1;
    const std::string name = declare(argument, cl_type(argument.type), stem, true);
    return argument.type == Type::Bool ? code_.let(Type::Bool, 1, "-" + name, {}) : Term{name, argument.type};
  }
  std::vector<Argument>& overflow = arguments_.overflow;
  const auto position = static_cast<std::size_t>(std::ranges::find(overflow, argument) - overflow.begin());
  if (position == overflow.size()) overflow.push_back(argument);
  return unpack(argument.type, fmt::format("{}[{}]", declare({From::Overflow}, kWords, "numbers", false), position),
                {});
}

Term Signature::number(Id id) { return scalar({From::Number, program_[id].op.type, id}, "k"); }

Term Signature::extent(Id id, Axis axis) { return scalar({From::Extent, code_.index_type(), id, axis}, name_of(axis)); }

Term Signature::size(std::string_view name) {
  static const std::map<std::string_view, std::size_t Geometry::*> kFields{
      {"inner", &Geometry::inner},     {"length", &Geometry::length}, {"vectors", &Geometry::vectors},
      {"results", &Geometry::results}, {"pieces", &Geometry::pieces}, {"leaves", &Geometry::leaves},
      {"team", &Geometry::team},       {"spread", &Geometry::spread}, {"tasks", &Geometry::tasks},
      {"share", &Geometry::share},     {"tail", &Geometry::tail}};
  const Type type = code_.index_type();
  return {declare({.from = From::Geometry, .type = type, .field = kFields.at(name)}, cl_type(type), name, false), type};
}

Term Signature::table(Type type, const Term& position) {
  return unpack(type, fmt::format("{}[{}]", declare({From::Table}, kWords, "table", false), position.text), position);
}

Term Signature::unpack(Type type, const std::string& word, const Term& position) {
  const std::string expression =
      type == Type::Bool ? "-(int)" + word
                         : fmt::format("as_{}({}{})", cl_type(type), size_of(type) == 4 ? "(uint)" : "", word);
  return code_.let(type, 1, expression, {position});
}

std::string Signature::partials() { return declare({From::Partials}, "__global uchar*", "partials", false); }

std::string Signature::arrivals() { return declare({From::Arrivals}, "__global uint*", "arrivals", false); }

std::string Signature::work_item(bool padded) {
  // The sum is not free: it made column sums an eighth slower on an H100.
  if (!program_.wide && !padded) return "get_global_id(0)";
  arguments_.takes_first_item = true;
  return "(first_item + get_global_id(0))";
}

std::string Signature::source(std::string_view name) const {
  const std::string parameters = fmt::format("\n    {}", fmt::join(declarations_, ",\n    "));
  if (code_.target().gpu) {
    const std::string_view last = arguments_.takes_first_item ? ",\n    ulong first_item" : "";
    return fmt::format("__kernel void {}({}{}) {{\n{}}}\n\n", name, parameters, last, code_.text());
  }
  // PoCL compiles three copies of a kernel, but only one of a function that does not ask which work item runs it.
  return fmt::format(
      "static __attribute__((noinline)) void {0}_item(size_t item,{1}) {{\n{2}}}\n\n"
      "__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void {0}({1}) {{\n"
      "  {0}_item(get_global_id(0), {3});\n}}\n\n",
      name, parameters, code_.text(), fmt::join(names_, ", "));
}

}  // namespace steep::detail::jit
