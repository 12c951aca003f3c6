// Words the error for an index outside an array.
#include "core/ir/fault.hpp"

#include <fmt/format.h>

#include <steep/error.hpp>

#include "core/ir/shape.hpp"

namespace steep::detail {

void throw_fault(FaultCode code) {
  // Only a NaN, which converts to 0, can give a bad index of 0 in an array that has elements.
  const bool nan = code.index() == 0 && code.extent() != 0;
  const std::string_view beyond = code.index() == INT32_MAX ? " or more" : code.index() == INT32_MIN ? " or less" : "";
  const std::string index = nan ? "NaN" : fmt::format("{}{}", code.index(), beyond);
  const std::string extent =
      fmt::format("{}{}", code.extent(), code.extent() == FaultCode::kLargestExtent ? " or more" : "");
  if (code.what() <= Checked::Scatter) {
    throw IndexError(fmt::format("{}: the index {} is outside an array of {} elements",
                                 code.what() == Checked::Gather ? "gather" : "scatter", index, extent));
  }
  if (code.what() == Checked::SobolDimension)
    throw IndexError(fmt::format("Sobol: there is no dimension {}; they count from 0 to {}", index, code.extent() - 1));
  const auto axis = static_cast<Axis>(static_cast<int>(code.what()) - static_cast<int>(Checked::Width));
  throw IndexError(fmt::format("indexing: the index {} is outside a {} of {}", index, name_of(axis), extent));
}

}  // namespace steep::detail
