// The two primitives for products of dense matrices. Both have the order of core/ir/order.hpp, and the sizes choose.
#pragma once

#include "core/ir/order.hpp"
#include "core/ir/rules.hpp"

namespace steep::detail::prim {

/// What the text of a kernel may depend on. It is coarse, so that a new size seldom builds anything, and it is all 0 in
/// a product that is too small for tiles.
struct ProductSizes {
  static constexpr std::size_t kShortestSide = 16, kLongestSide = 256;

  /// These two are rounded up to a power of two, and kept between those limits.
  std::size_t rows() const { return std::size_t{1} << log_rows; }
  std::size_t columns() const { return std::size_t{1} << log_columns; }
  /// Roughly, the chains of fma that can run at once: the elements of the result times the blocks of terms.
  std::size_t chains() const { return std::size_t{1} << log_chains; }

  bool operator==(const ProductSizes&) const = default;

  std::uint8_t log_rows : 4, log_columns : 4;
  std::uint8_t log_chains;
  bool is_deep;            ///< Its sums have several blocks.
  bool has_whole_vectors;  ///< The widths of the operands and the result are multiples of 4.
};

/// What MatMul and Product share. Each of their operands has one matrix for all products, or one for each.
struct MatrixProduct {
  bool transposes_a, transposes_b;
  ProductSizes sizes;

  /// A MatMul or a Product with these transposes.
  Operation operation_for(Type, const Shape& result, std::size_t terms) const;

  /// The axis of operand k along which the terms of a sum lie.
  Axis axis_of_terms(std::size_t k) const { return (k == 0 ? transposes_a : !transposes_b) ? Axis::Y : Axis::X; }
  std::size_t terms(const Shape& a) const { return a[axis_of_terms(0)]; }

  static Access access(std::size_t) { return Access::Whole; }
  bool fits(const InstructionView& at) const;
  double multiplications(const InstructionView& at) const {
    return at.size() * static_cast<double>(terms(at.shape(0)));
  }
  static Box least_box(const InstructionView&, const Box& box) { return box; }
  Id part(Cut&) const;
  static Id tangent(const Tangent&);
};

/// (a, b): a large or deep product. It needs tiles, which use each element that they load many times.
struct MatMul : MatrixProduct {
  static constexpr Role kRole = Role::Writer;
  static Traits traits(Type) { return {"matmul", 1, Nature::Memory, Exactness::Exact}; }
  double work(const InstructionView& at) const { return multiplications(at); }
};

/// (a, b): a product of which each element can add up its own terms, and so one that fuses with anything.
struct Product : MatrixProduct {
  /// The work for an element with a typical number of terms.
  static constexpr unsigned kElementCost = 32;

  /// Whether tiles are faster, unless it keeps a loop from running in one kernel.
  bool gains_from_tiles() const { return sizes != ProductSizes{}; }

  static constexpr Role kRole = Role::Map;
  static Traits traits(Type) { return {"matmul", kElementCost, Nature::Loop, Exactness::Exact}; }
  double work(const InstructionView& at) const { return multiplications(at) / kElementCost; }
};

using Products = TypeList<MatMul, Product>;

}  // namespace steep::detail::prim

namespace steep::detail {

bool is_product(const Operation&);
/// The attributes of a MatMul or a Product.
prim::MatrixProduct matrix_product(const Operation&);

}  // namespace steep::detail
