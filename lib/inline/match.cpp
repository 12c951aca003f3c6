// Checks a call's arguments against the kernel's parameters.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <optional>
#include <steep/error.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "core/ir/scalar.hpp"
#include "core/support/float_mode.hpp"
#include "lib/inline/call.hpp"
#include "lib/inline/padding.hpp"
#include "lib/trace/node.hpp"

namespace steep::detail {
namespace {

using Space = Parameter::Space;
using Family = ScalarType::Family;

/// The bits of a number as another scalar type, if it fits.
std::optional<std::uint64_t> converted(Number number, const ScalarType& type) {
  const DefaultFloatMode mode;
  return with_type(number.type, [&]<class T>(T) -> std::optional<std::uint64_t> {
    const auto from = from_bits<T>(number.bits);
    if (type.family == Family::Real) {
      if (type.size == 8) return to_bits(static_cast<double>(from));
      const auto narrow = static_cast<float>(from);
      return std::isinf(narrow) && !std::isinf(static_cast<double>(from)) ? std::nullopt
                                                                          : std::optional(to_bits(narrow));
    }
    if constexpr (std::floating_point<T>) {
      if (std::trunc(from) != from || std::fabs(from) > 0x1p64) return {};
    }
    const auto whole = static_cast<scalar::Int128>(from);  // NOLINT(bugprone-signed-char-misuse): int8_t is a number.
    const bool is_signed = type.family == Family::Signed;
    const scalar::Int128 limit = scalar::Int128{1} << (8 * type.size - (is_signed ? 1 : 0));
    if (whole >= limit || whole < (is_signed ? -limit : 0)) return {};
    return static_cast<std::uint64_t>(whole);
  });
}

std::string text_of(Number number) {
  return with_type(number.type, [&]<class T>(T) { return fmt::to_string(from_bits<T>(number.bits)); });
}

class Matcher {
 public:
  Matcher(const KernelCall& call, const Parameter& parameter, const jit::Kernel& kernel, const jit::DeviceFacts& device)
      : call_(call), parameter_(parameter), kernel_(kernel), device_(device) {}

  CallArgument operator()(ArrayArgument argument) const {
    // A variable that is only read may be gone by now. One that is written must not share its buffer with the call.
    if (!parameter_.is_writable()) argument.variable = nullptr;
    if (argument.variable != nullptr) argument.value = Value(argument.value.type());
    const Value& array = argument.array();
    if (parameter_.space != Space::Global && parameter_.space != Space::Constant) refuse("an array");
    require_elements(array.type(), array.node().bytes(), "an array");
    if (parameter_.space == Space::Constant && array.node().bytes() > device_.constant_memory) {
      fail(fmt::format("may take {} bytes on this device, but the array has {}", device_.constant_memory,
                       array.node().bytes()));
    }
    if (parameter_.is_writable() && argument.variable == nullptr && !argument.promised_read_only && !call_.chai_rules) {
      fail("is writable, but was given a const array or a temporary. Declare the parameter const, or pass ReadOnly(a)");
    }
    warn_if_unpadded(kernel_.name, parameter_, array.shape());
    return argument;
  }

  CallArgument operator()(LocalArgument local) const {
    if (parameter_.space != Space::Local) refuse("a Local");
    if (local.elements == 0 || local.elements > device_.local_memory / local.element_size) {
      fail(fmt::format("was given {} elements of {} bytes; it needs some, and the device has {} bytes", local.elements,
                       local.element_size, device_.local_memory));
    }
    require_elements(local.type, local.elements * local.element_size, "a Local");
    if (local.type) warn_if_unpadded(kernel_.name, parameter_, Shape(local.elements));
    return local;
  }

  CallArgument operator()(Number number) const {
    if (call_.chai_rules && parameter_.space == Space::Local && !is_real(number.type)) {
      const std::optional<std::uint64_t> length = converted(number, {"ulong", 8, Family::Unsigned});
      if (!length) fail(fmt::format("was given {} elements", text_of(number)));
      require_known_size("a Local");
      return (*this)(LocalArgument{*length, std::max<std::size_t>(parameter_.size, 1), {}});
    }
    if (parameter_.space != Space::Private || parameter_.scalar == nullptr || parameter_.lanes != 1) refuse("a number");
    const std::optional<std::uint64_t> bits = converted(number, *parameter_.scalar);
    if (!bits) fail("cannot hold " + text_of(number));
    StructArgument bytes(parameter_.size);
    std::memcpy(bytes.data(), &bits.value(), bytes.size());
    return bytes;
  }

  CallArgument operator()(StructArgument bytes) const {
    if (parameter_.space != Space::Private || (parameter_.scalar != nullptr && parameter_.lanes == 1))
      refuse("a struct");
    if (bytes.size() != parameter_.size && !parameter_.is_out_of_scope)
      fail(fmt::format("takes {} bytes, but was given {}", parameter_.size, bytes.size()));
    return bytes;
  }

  /// `remedy` is what the call can give instead of a size.
  void require_known_size(std::string_view remedy) const {
    if (!parameter_.is_out_of_scope) return;
    fail(
        fmt::format("points to a type that is defined in the parameter list, so its size is unknown. Give {}, or "
                    "define the type before the kernel",
                    remedy));
  }

 private:
  [[noreturn]] void fail(std::string_view problem) const {
    throw ArgumentError(fmt::format("kernel {}: the parameter '{}' {}", kernel_.name, parameter_.describe(), problem));
  }

  [[noreturn]] void refuse(std::string_view given) const {
    fail(fmt::format("takes {}, but was given {}", wanted(), given));
  }

  std::string wanted() const {
    if (parameter_.space == Space::Local) return "a Local";
    if (parameter_.space != Space::Private) return "an array";
    if (parameter_.scalar != nullptr && parameter_.lanes == 1) return "a host number";
    return parameter_.is_out_of_scope ? "a struct" : fmt::format("a struct of {} bytes", parameter_.size);
  }

  /// A pointer to a struct or to void takes elements of any type.
  void require_elements(std::optional<Type> type, std::size_t bytes, std::string_view given) const {
    if (parameter_.size == 0 && !parameter_.type_name.ends_with('*')) fail("is an image, and arrays are buffers");
    if (type && parameter_.scalar != nullptr && !parameter_.scalar->holds(*type)) {
      fail(fmt::format("points to {}, but was given {} of {}", parameter_.scalar->name, given, name_of(*type)));
    }
    if (parameter_.scalar == nullptr && parameter_.size != 0 && bytes % parameter_.size != 0) {
      fail(fmt::format("points to things of {} bytes, but was given {} of {} bytes", parameter_.size, given, bytes));
    }
  }

  const KernelCall& call_;
  const Parameter& parameter_;
  const jit::Kernel& kernel_;
  const jit::DeviceFacts& device_;
};

}  // namespace

void match_arguments(KernelCall& call, const std::vector<Parameter>& parameters, const jit::Kernel& kernel,
                     const jit::DeviceFacts& device) {
  const std::size_t given = call.arguments.size();
  if (given != parameters.size()) {
    std::vector<std::string> declared;
    declared.reserve(parameters.size());
    for (const Parameter& parameter : parameters) declared.push_back(parameter.describe());
    throw ArgumentError(
        fmt::format("kernel {}({}) takes {} arguments, but was given {}{}", kernel.name, fmt::join(declared, ", "),
                    parameters.size(), given,
                    given < parameters.size() ? fmt::format("; '{}' is missing", parameters[given].name) : ""));
  }
  std::size_t local_bytes = kernel.own_local_memory;
  if (local_bytes > device.local_memory) {
    throw ArgumentError(fmt::format("kernel {}: it declares {} bytes of local memory, but the device has {}",
                                    kernel.name, local_bytes, device.local_memory));
  }
  bool has_global_size = call.global.has_value();
  for (std::size_t k = 0; k < given; ++k) {
    const Matcher matcher(call, parameters[k], kernel, device);
    call.arguments[k] = std::visit(matcher, std::move(call.arguments[k]));
    // The first array gives the global size, if the call does not.
    if (std::holds_alternative<ArrayArgument>(call.arguments[k]) && !std::exchange(has_global_size, true))
      matcher.require_known_size("a GlobalWork");
    const auto* local = std::get_if<LocalArgument>(&call.arguments[k]);
    if (local != nullptr) local_bytes += local->elements * local->element_size;
    if (local == nullptr || local_bytes <= device.local_memory) continue;
    throw ArgumentError(
        fmt::format("kernel {}: with the parameter '{}' it needs {} bytes of local memory, but the device has {}",
                    kernel.name, parameters[k].describe(), local_bytes, device.local_memory));
  }
}

}  // namespace steep::detail
