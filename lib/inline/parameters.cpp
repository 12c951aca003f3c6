// Resolves the type names that a driver gives. For a typedef or a struct, a probe kernel asks the compiler.
#include "inline/parameters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <steep/error.hpp>

#include "support/text.hpp"

namespace steep::detail {
namespace {

using Family = ScalarType::Family;
using Space = jit::ParameterInfo::Space;

constexpr std::array<ScalarType, 10> kScalars{{{"char", 1, Family::Signed},
                                               {"uchar", 1, Family::Unsigned},
                                               {"short", 2, Family::Signed},
                                               {"ushort", 2, Family::Unsigned},
                                               {"int", 4, Family::Signed},
                                               {"uint", 4, Family::Unsigned},
                                               {"long", 8, Family::Signed},
                                               {"ulong", 8, Family::Unsigned},
                                               {"float", 4, Family::Real},
                                               {"double", 8, Family::Real}}};
constexpr std::array<std::size_t, 6> kLanes{1, 2, 3, 4, 8, 16};
// Built-in types are numbered by scalar and then by lanes. This number follows them.
constexpr std::size_t kOther = kScalars.size() * kLanes.size();

struct Layout {
  std::size_t built_in = kOther, size = 0;
};

std::string built_in_name(std::size_t number) {
  const std::size_t lanes = kLanes[number % kLanes.size()];
  return std::string(kScalars[number / kLanes.size()].name) + (lanes == 1 ? "" : std::to_string(lanes));
}

/// Nothing if only the compiler knows.
std::optional<Layout> known_layout(std::string_view name) {
  if (name.ends_with('*')) name = trimmed(name.substr(0, name.size() - 1));
  if (name == "void" || name == "sampler_t" || (name.starts_with("image") && name.ends_with("_t"))) return Layout{};
  for (std::size_t number = 0; number < kOther; ++number) {
    const std::size_t lanes = kLanes[number % kLanes.size()];
    if (name == built_in_name(number))
      return Layout{number, kScalars[number / kLanes.size()].size * (lanes == 3 ? 4 : lanes)};
  }
  return {};
}

/// `types` are expressions of the types in question.
std::vector<Layout> probe(jit::Device& device, const std::string& source, const std::vector<std::string>& types) {
  std::string text = source + "__kernel void steep_probe(__global ulong* steep_out) {\n";
  for (std::size_t k = 0; k < types.size(); ++k) {
    text += fmt::format("  steep_out[{}] = ", 2 * k);
    for (std::size_t number = 0; number < kOther - (device.facts().fp64 ? 0 : kLanes.size()); ++number) {
      text += fmt::format("__builtin_types_compatible_p(__typeof__({}), {}) ? {} : ", types[k], built_in_name(number),
                          number);
    }
    text += fmt::format("{};\n  steep_out[{}] = sizeof({});\n", kOther, 2 * k + 1, types[k]);
  }
  const auto module = device.build({.source = text + "}\n", .counted = jit::Counted::No});
  std::vector<Layout> layouts(types.size());
  static_assert(sizeof(Layout) == 2 * sizeof(std::uint64_t));
  const jit::BufferPtr out = device.allocate(layouts.size() * sizeof(Layout));
  device.launch(module->kernel("steep_probe"), std::array<jit::KernelArgument, 1>{out}, {}, jit::Counted::No);
  device.read(*out, layouts.data());
  return layouts;
}

/// One line for each parameter, with tabs between its fields.
std::string describe(jit::Device& device, const std::string& source, const jit::Module& module) {
  std::vector<std::pair<std::string, jit::ParameterInfo>> all;
  std::vector<std::string> unknown;
  for (const auto& [name, kernel] : module.kernels) {
    for (const jit::ParameterInfo& parameter : kernel->parameters()) {
      all.emplace_back(name, parameter);
      if (known_layout(parameter.type_name)) continue;
      // A typedef may hide the star, so the address space tells which parameters are pointers.
      unknown.push_back(fmt::format("(*({}{})0)", parameter.type_name, parameter.space == Space::Private ? "*" : ""));
    }
  }
  const std::vector<Layout> probed = unknown.empty() ? std::vector<Layout>() : probe(device, source, unknown);
  std::string notes;
  std::size_t next = 0;
  for (const auto& [kernel, parameter] : all) {
    const std::optional<Layout> known = known_layout(parameter.type_name);
    const Layout layout = known ? *known : probed[next++];
    notes += fmt::format("{}\t{}\t{}\t{}\t{:d}\t{}\t{}\n", kernel, parameter.name, parameter.type_name,
                         static_cast<int>(parameter.space), parameter.is_const, layout.built_in, layout.size);
  }
  return notes;
}

}  // namespace

bool ScalarType::holds(Type type) const {
  if (type == Type::Bool) return size == 1;
  return size == size_of(type) && family == (is_real(type)             ? Family::Real
                                             : is_signed_integer(type) ? Family::Signed
                                                                       : Family::Unsigned);
}

std::string Parameter::describe() const {
  constexpr std::array kSpaces{"", "__global ", "__constant ", "__local "};
  return fmt::format("{}{}{} {}", kSpaces[static_cast<std::size_t>(space)],
                     is_const && space == Space::Global ? "const " : "", type_name, name);
}

std::shared_ptr<jit::Module> build_with_signatures(jit::Device& device, const std::string& source) {
  return device.build(
      {source, "-cl-kernel-arg-info", [&](const jit::Module& module) { return describe(device, source, module); }});
}

std::vector<Parameter> parameters_of(const jit::Module& module, const std::string& kernel) {
  std::vector<Parameter> parameters;
  std::string_view notes = module.notes;
  const auto text = [&] {
    const std::string_view field = notes.substr(0, notes.find_first_of("\t\n"));
    notes.remove_prefix(field.size() + 1);
    return field;
  };
  const auto number = [&] {
    const std::string_view field = text();
    std::size_t value = 0;
    std::from_chars(field.data(), field.data() + field.size(), value);
    return value;
  };
  while (!notes.empty()) {
    const bool wanted = text() == kernel;
    Parameter parameter{{std::string(text()), std::string(text()), static_cast<Space>(number()), number() != 0}};
    if (const std::size_t built_in = number(); built_in < kOther) {
      parameter.scalar = &kScalars[built_in / kLanes.size()];
      parameter.lanes = kLanes[built_in % kLanes.size()];
    }
    parameter.size = number();
    if (wanted) parameters.push_back(std::move(parameter));
  }
  return parameters;
}

}  // namespace steep::detail
