// A probe is the user's source with one more kernel, which writes out the number and the size of some types.
// C has no test for a type without a size, such as an incomplete struct. Its probe fails to build, and that is the
// test.
#include "lib/inline/probe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <steep/error.hpp>

#include "core/support/text.hpp"
#include "lib/inline/source.hpp"

namespace steep::detail {
namespace {

constexpr std::array<ScalarType, 10> kScalars{{{"char", 1, ScalarType::Family::Signed},
                                               {"uchar", 1, ScalarType::Family::Unsigned},
                                               {"short", 2, ScalarType::Family::Signed},
                                               {"ushort", 2, ScalarType::Family::Unsigned},
                                               {"int", 4, ScalarType::Family::Signed},
                                               {"uint", 4, ScalarType::Family::Unsigned},
                                               {"long", 8, ScalarType::Family::Signed},
                                               {"ulong", 8, ScalarType::Family::Unsigned},
                                               {"float", 4, ScalarType::Family::Real},
                                               {"double", 8, ScalarType::Family::Real}}};
constexpr std::array<std::size_t, 6> kLanes{1, 2, 3, 4, 8, 16};
static_assert(TypeLayout::kOther == kScalars.size() * kLanes.size());

std::string built_in_name(std::size_t number) {
  const TypeLayout type{number};
  return std::string(type.scalar()->name) + (type.lanes() == 1 ? "" : std::to_string(type.lanes()));
}

/// Nothing if only the compiler knows.
std::optional<TypeLayout> known_layout(std::string_view name) {
  if (name == "void" || name == "sampler_t" || (name.starts_with("image") && name.ends_with("_t"))) return TypeLayout{};
  if (name.find("(unnamed") != std::string_view::npos || name.find("(anonymous") != std::string_view::npos)
    return name.starts_with("enum") ? known_layout("int") : TypeLayout{TypeLayout::kOutOfScope};
  for (TypeLayout type{0}; type.number < TypeLayout::kOther; ++type.number) {
    type.size = type.scalar()->size * (type.lanes() == 3 ? 4 : type.lanes());
    if (name == built_in_name(type.number)) return type;
  }
  return {};
}

/// Whether the source has a word with a brace after it, as the definition of a struct does.
bool defines_tag(std::string_view source, std::string_view tag) {
  for (std::size_t at = source.find(tag); at != std::string_view::npos; at = source.find(tag, at + 1)) {
    if (trimmed(source.substr(at + tag.size())).starts_with('{')) return true;
  }
  return false;
}

/// For a type whose probe does not build. Either it has no size, or its name means something only in the parameter
/// list: a struct that is defined there, or the `typeof` of another parameter.
TypeLayout unmeasured_layout(std::string_view source, std::string_view name) {
  const bool out_of_scope =
      name.find('(') != std::string_view::npos || defines_tag(source, name.substr(name.rfind(' ') + 1));
  if (!out_of_scope) return {};
  return known_layout(name.starts_with("enum ") ? "int" : "").value_or(TypeLayout{TypeLayout::kOutOfScope});
}

std::string probe_kernel(const std::vector<std::string_view>& names, bool fp64) {
  // A driver writes __typeof__ as typeof, which is not a word of OpenCL C.
  std::string text = "#define typeof __typeof__\n__kernel void steep_probe(__global ulong* steep_out) {\n";
  for (std::size_t k = 0; k < names.size(); ++k) {
    text += fmt::format("  steep_out[{}] = ", 2 * k);
    for (std::size_t number = 0; number < TypeLayout::kOther - (fp64 ? 0 : kLanes.size()); ++number) {
      text += fmt::format("__builtin_types_compatible_p(__typeof__(*({}*)0), {}) ? {} : ", names[k],
                          built_in_name(number), number);
    }
    text += fmt::format("{};\n  steep_out[{}] = sizeof(*({}*)0);\n", TypeLayout::kOther, 2 * k + 1, names[k]);
  }
  return text + "}\n";
}

/// Asks about all the types in one build. If that fails, asks about each alone.
std::vector<TypeLayout> probe(jit::Device& device, const std::string& source,
                              const std::vector<std::string_view>& names) try {
  if (names.empty()) return {};
  const auto module = device.build({.source = source + probe_kernel(names, device.facts().fp64),
                                    .counted = jit::Counted::No,
                                    .may_hide_calls = may_hide_calls(source)});
  std::vector<TypeLayout> layouts(names.size());
  static_assert(sizeof(TypeLayout) == 2 * sizeof(std::uint64_t));
  const jit::BufferPtr out = device.allocate(layouts.size() * sizeof(TypeLayout));
  device.launch(module->kernel("steep_probe"), std::array<jit::KernelArgument, 1>{out}, {}, jit::Counted::No);
  device.read(*out, layouts.data());
  return layouts;
} catch (const BuildError&) {
  if (names.size() == 1) return {unmeasured_layout(source, names[0])};
  std::vector<TypeLayout> layouts;
  layouts.reserve(names.size());
  for (const std::string_view name : names) layouts.push_back(probe(device, source, {name})[0]);
  return layouts;
}

/// What the probe asks about. A typedef may hide a pointer's star, and then only the address space shows it.
std::string probed_name(const jit::ParameterInfo& parameter) {
  const std::string_view element = TypeName(parameter.type_name).element;
  const bool hides_star = parameter.space != jit::ParameterInfo::Space::Private && !parameter.type_name.ends_with('*');
  return hides_star && !known_layout(element) ? fmt::format("__typeof__(*({})0)", element) : std::string(element);
}

}  // namespace

const ScalarType* TypeLayout::scalar() const { return number < kOther ? &kScalars[number / kLanes.size()] : nullptr; }

std::size_t TypeLayout::lanes() const { return number < kOther ? kLanes[number % kLanes.size()] : 1; }

TypeName::TypeName(std::string_view reported) {
  if (reported.ends_with('*')) reported.remove_suffix(1);
  element = reported = trimmed(reported);
  while (element.ends_with(']') && element.find('[') != std::string_view::npos) {
    const std::size_t open = element.rfind('[');
    std::size_t extent = 0;
    std::from_chars(&element[open + 1], &element.back(), extent);
    count *= extent;
    element = trimmed(element.substr(0, open));
  }
  extents = trimmed(reported.substr(element.size()));
}

std::vector<TypeLayout> layouts_of(jit::Device& device, const std::string& source,
                                   const std::vector<jit::ParameterInfo>& parameters) {
  std::vector<std::string> names(parameters.size());
  std::ranges::transform(parameters, names.begin(), probed_name);
  std::vector<std::string_view> unknown;
  for (const std::string& name : names) {
    if (!known_layout(name) && std::ranges::count(unknown, name) == 0) unknown.emplace_back(name);
  }
  const std::vector<TypeLayout> probed = probe(device, source, unknown);

  std::vector<TypeLayout> layouts;
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    const std::optional<TypeLayout> known = known_layout(names[k]);
    const auto place = static_cast<std::size_t>(std::ranges::find(unknown, names[k]) - unknown.begin());
    layouts.push_back(known ? *known : probed[place]);
    layouts.back().size *= TypeName(parameters[k].type_name).count;
  }
  return layouts;
}

}  // namespace steep::detail
