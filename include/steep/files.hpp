// Matrices from Matrix Market files, and arrays to and from NumPy's. docs/files.md lists the forms and the limits.
#pragma once

#include <concepts>
#include <filesystem>
#include <steep/array.hpp>
#include <steep/sparse.hpp>

namespace steep {

namespace detail {
Value load_npy(const std::filesystem::path&, Type);
void save_npy(const std::filesystem::path&, const Value&, Site);
Complex load_npy(const std::filesystem::path&, ComplexType);
void save_npy(const std::filesystem::path&, const Complex&, Site);
}  // namespace detail

/// Reads a real, integer or pattern matrix in either format, plain or compressed with gzip. It fills in the other
/// triangle of a symmetric or skew-symmetric one, and adds duplicates. A bad file throws FileError with its name, the
/// line and the cause.
///
///     const auto A = read_matrix_market<double>("bcsstk13.mtx");
template <std::floating_point T>
SparseMatrix<T> read_matrix_market(const std::filesystem::path&);

/// Reads a .npy file of up to four axes. NumPy's last axis is the width. Elements of another type are converted:
/// a floating-point T rounds them, and any other must hold each one exactly. Otherwise it throws FileError.
template <class T>
Array<T> load_npy(const std::filesystem::path& path) {
  return Array<T>(detail::load_npy(path, detail::type_of<T>));
}

/// Evaluates an array, and writes it for `numpy.load`. If that fails, a file that was there is left as it was.
template <class T>
void save_npy(const std::filesystem::path& path, const Array<T>& array, detail::Site site = detail::Site()) {
  detail::save_npy(path, array.handle(), site);
}

}  // namespace steep
