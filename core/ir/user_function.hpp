// The elementwise functions that users define.
#pragma once

#include <cstdint>
#include <steep/detail/extension.hpp>
#include <string>
#include <vector>

namespace steep::detail {

/// All that a kernel needs of one.
struct UserSource {
  std::string name;    ///< printable, and in quotation marks
  std::string symbol;  ///< an identifier with a hash of the name, the types and the text
  std::string text;
  Type result;
  std::vector<Type> operands;
  std::string origin;  ///< the file and line of its first definition
  unsigned cost;
};

struct UserFunction {
  const UserSource* source;
  HostForm host;
};

/// Gives its number, which equal definitions share. Throws ArgumentError for an empty name or a null character.
std::uint32_t add_user_function(FunctionDefinition);
const UserFunction& user_function(std::uint32_t number);
/// Null if no function has this symbol.
const UserSource* find_user_source(const std::string& symbol);

}  // namespace steep::detail
