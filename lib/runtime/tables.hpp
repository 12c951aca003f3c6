// Arrays of constants that the library computes on the host, such as twiddles. Keeping them keeps them on the device.
#pragma once

#include <functional>
#include <steep/detail/value.hpp>
#include <string>
#include <vector>

namespace steep::detail {

/// Calls `make` unless it has the arrays of that name. The least recently used ones go once there are too many bytes.
std::vector<Value> cached_tables(const std::string& name, const std::function<std::vector<Value>()>& make);
void forget_tables();

}  // namespace steep::detail
