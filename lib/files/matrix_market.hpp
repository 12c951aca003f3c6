// Parses the Matrix Market exchange format into host data.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <steep/sparse.hpp>
#include <utility>
#include <vector>

#include "lib/files/input.hpp"

namespace steep::detail {

inline constexpr std::size_t kLongestSide = (std::size_t{1} << 31) - 1;
/// A matrix takes memory for each row, even an empty one. Each entry of a file backs kRowsPerEntry rows. More than
/// kQuietRows others give a warning, and more than kFreeRows an error. At the measured peak of 40 bytes
/// a row, those are 0.7 GB and 5.4 GB.
inline constexpr std::size_t kQuietRows = std::size_t{1} << 24;
inline constexpr std::size_t kFreeRows = std::size_t{1} << 27;
inline constexpr std::size_t kRowsPerEntry = 16;

template <class T>
struct MatrixEntries {
  std::size_t rows = 0, columns = 0;
  /// Counted from 0, in the file's order, with duplicates. A mirror image follows its entry.
  std::vector<typename SparseMatrix<T>::Triplet> triplets;
};

/// Gets the matrix's rows and columns, and gives the first and the end of the rows whose entries are kept.
using ChooseRows = std::function<std::pair<std::size_t, std::size_t>(std::size_t, std::size_t)>;

/// T is float or double. Throws FileError with the line and the cause.
template <class T>
MatrixEntries<T> parse_matrix_market(const Input&, const ChooseRows& = {});
template <class T>
MatrixEntries<T> load_matrix_market(const std::filesystem::path&, const ChooseRows&);

}  // namespace steep::detail
