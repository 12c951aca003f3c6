// The documented order of a scan, and numbers whose sums and products round in every order.
#pragma once

#include <cstdint>
#include <vector>

namespace steep::test {

template <class T, class Combine>
std::vector<T> scanned(std::vector<T> values, Combine combine) {
  std::vector<T> totals;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (k % 32 != 0) values[k] = combine(values[k - 1], values[k]);
    if (k % 32 == 31) totals.push_back(values[k]);
  }
  if (values.size() > 32) totals = scanned(totals, combine);
  for (std::size_t k = 32; k < values.size(); ++k) values[k] = combine(totals[k / 32 - 1], values[k]);
  return values;
}

/// They lie within `spread` of `middle`.
template <class T>
std::vector<T> around(double middle, double spread, std::size_t count) {
  std::vector<T> values(count);
  std::uint32_t state = 1;
  for (T& value : values) {
    state = state * 1664525 + 1013904223;
    value = static_cast<T>(middle + spread * (state * 0x1p-31 - 1));
  }
  return values;
}

}  // namespace steep::test
