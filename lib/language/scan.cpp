// Records running sums, products and extremes.
#include <steep/numeric.hpp>
#include <steep/rearrange.hpp>

#include "lib/language/compose.hpp"

namespace steep::detail {
namespace {

Value record_scan(Reducer reducer, const Value& array, Axis axis) {
  if (array.shape()[axis] == 1) return array;
  const Value wide = convert(array, arithmetic_type(array.type()));
  return convert(record({prim::Scan{axis, reducer}, wide.type()}, wide.shape(), {&wide}), array.type());
}

}  // namespace

Value cumsum(const Value& array, Axis axis) { return record_scan(Reducer::Sum, array, axis); }
Value cumprod(const Value& array, Axis axis) { return record_scan(Reducer::Product, array, axis); }
Value cummin(const Value& array, Axis axis) { return record_scan(Reducer::Min, array, axis); }
Value cummax(const Value& array, Axis axis) { return record_scan(Reducer::Max, array, axis); }

}  // namespace steep::detail
