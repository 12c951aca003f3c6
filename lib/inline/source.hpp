// Makes a user's OpenCL source complete, so that its text alone decides what is built.
#pragma once

#include <map>
#include <steep/detail/type.hpp>
#include <string>
#include <string_view>

namespace steep::detail {

class Definitions {
 public:
  /// Throw ArgumentError for a name that is not an identifier, or that already means something else.
  void add_number(const std::string& name, Number);
  void add_type(const std::string& name, Type);

  /// Extensions and macros, then the source with its own line numbers. Files that it includes are read
  /// now and pasted in, because a driver's cache would not notice when they change.
  std::string complete(std::string_view source) const;

 private:
  void add(const std::string& name, const std::string& value);

  std::map<std::string, std::string> macros_;
};

/// See jit::BuildRequest.
inline bool may_hide_calls(std::string_view source) {
  return source.find("##") != std::string_view::npos || source.find("include") != std::string_view::npos;
}

}  // namespace steep::detail
