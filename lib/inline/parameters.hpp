// The signatures of a user's kernels, as the driver reports them.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/type.hpp"
#include "jit/device/device.hpp"
#include "jit/device/module.hpp"

namespace steep::detail {

/// One of OpenCL's scalar types.
struct ScalarType {
  enum class Family { Signed, Unsigned, Real };
  std::string_view name;
  std::size_t size;
  Family family;

  /// Whether a buffer of these is an array of `type`.
  bool holds(Type type) const;
};

/// For a pointer, the fields below describe what it points to. For an array, `scalar` and `lanes` describe an element.
struct Parameter : jit::ParameterInfo {
  const ScalarType* scalar = nullptr;  ///< null for a struct or for void
  std::size_t lanes = 1;
  std::size_t size = 0;  ///< 0 for void, an incomplete type, an image or a sampler, and where it is unknown
  /// The type is defined in the parameter list, so its size is unknown.
  bool is_out_of_scope = false;

  bool is_writable() const { return space == Space::Global && !is_const; }
  /// As it would be declared.
  std::string describe() const;
};

/// Builds a complete source, and notes its signatures, so that a cached binary has them too.
std::shared_ptr<jit::Module> build_with_signatures(jit::Device&, const std::string& source);
std::vector<Parameter> parameters_of(const jit::Module&, const std::string& kernel);

}  // namespace steep::detail
