// NumPy's many spellings of an element type.
#pragma once

#include <string>
#include <string_view>

namespace steep::detail {

/// The kind and the size in bytes, as `numpy.save` writes them: "f8" for "d", "double" or "float64". A spelling that
/// is not known comes back as it is. It must have no mark of byte order.
std::string canonical_npy_code(std::string_view spelling);

}  // namespace steep::detail
