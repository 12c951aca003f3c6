// Writes the signatures into a module's notes, and reads them back.
#include "lib/inline/parameters.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <string_view>
#include <utility>

#include "lib/inline/probe.hpp"
#include "lib/inline/source.hpp"

namespace steep::detail {
namespace {

using Family = ScalarType::Family;
using Space = jit::ParameterInfo::Space;

/// One line for each parameter, with tabs between its fields.
std::string describe(jit::Device& device, const std::string& source, const jit::Module& module) {
  std::vector<std::string_view> kernel_names;
  std::vector<jit::ParameterInfo> all;
  for (const auto& [name, kernel] : module.kernels) {
    for (const jit::ParameterInfo& parameter : kernel->parameters()) {
      kernel_names.emplace_back(name);
      all.push_back(parameter);
    }
  }
  const std::vector<TypeLayout> layouts = layouts_of(device, source, all);
  std::string notes;
  for (std::size_t k = 0; k < all.size(); ++k) {
    notes += fmt::format("{}\t{}\t{}\t{}\t{:d}\t{}\t{}\n", kernel_names[k], all[k].name, all[k].type_name,
                         static_cast<int>(all[k].space), all[k].is_const, layouts[k].number, layouts[k].size);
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
  // The name of an array type already has the qualifiers of its elements.
  if (const TypeName type(type_name); !type.extents.empty())
    return fmt::format("{} (*{}){}", type.element, name, type.extents);
  constexpr std::array kSpaces{"", "__global ", "__constant ", "__local "};
  return fmt::format("{}{}{} {}", kSpaces[static_cast<std::size_t>(space)],
                     is_const && space == Space::Global ? "const " : "", type_name, name);
}

std::shared_ptr<jit::Module> build_with_signatures(jit::Device& device, const std::string& source) {
  return device.build({.source = source,
                       .options = "-cl-kernel-arg-info",
                       .describe = [&](const jit::Module& module) { return describe(device, source, module); },
                       .may_hide_calls = may_hide_calls(source)});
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
    const TypeLayout layout{number(), number()};
    parameter.scalar = layout.scalar();
    parameter.lanes = layout.lanes();
    parameter.size = layout.size;
    parameter.is_out_of_scope = layout.number == TypeLayout::kOutOfScope;
    if (wanted) parameters.push_back(std::move(parameter));
  }
  return parameters;
}

}  // namespace steep::detail
