// Conjugate gradient in ViennaCL, as its own users would write it.
#pragma once

#include <optional>
#include <steep/sparse.hpp>
#include <vector>

#include "harness.hpp"

namespace bench {

/// Nothing if ViennaCL was not found.
std::optional<Contender> viennacl_cg(const std::vector<float>& matrix, const std::vector<float>& b);
std::optional<Contender> viennacl_cg(const steep::SparseMatrix<double>&, const std::vector<double>& b);

}  // namespace bench
