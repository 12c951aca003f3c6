// The shared parts of a product's kernels, and the kernel that joins the blocks of a deep one.
#include "jit/emit/product_frame.hpp"

namespace steep::detail::jit {

ProductFrame::ProductFrame(KernelWriter& kernel, const Value& task, Value tile_rows, Value tile_columns)
    : id(kernel.stage().tiled),
      type(kernel.program[id].op.type),
      attributes(matrix_product(kernel.program[id].op)),
      kernel_(kernel),
      tile_rows_(std::move(tile_rows)),
      tile_columns_(std::move(tile_columns)),
      block_(0) {
  Signature& signature = kernel.signature;
  Value tile = task;
  if (attributes.sizes.is_deep) {
    block_ = position(kernel, "block", task / signature.size("tiles"));
    tile = position(kernel, "tile", signature.size("first_tile") + task % signature.size("tiles"));
  }
  const Value down = signature.size("tiles_down"), across = signature.size("tiles_across");
  if ((kernel.program.axes(id) & kMatrixListAxes) != 0) {
    matrix_ = position(kernel, "matrix", tile / (down * across));
    tile = position(kernel, "tile_of_matrix", tile - matrix_ * down * across);
  }
  // Tiles are numbered down a band of a few, and then across. Those that run together then share most of their loads.
  constexpr int kBand = 8;
  const Value band = position(kernel, "band", tile / (across * kBand) * kBand);
  const Value height = position(kernel, "band_height", minimum(down - band, kBand));
  const Value in_band = position(kernel, "in_band", tile - band * across);
  first_row_ = position(kernel, "first_row", (band + in_band % height) * tile_rows_);
  first_column_ = position(kernel, "first_column", in_band / height * tile_columns_);
}

Value ProductFrame::first_term() const { return kernel_.code.let(block_ * order::kProductBlock); }

Value ProductFrame::end_term() const {
  const Value terms = kernel_.signature.size("length");
  return attributes.sizes.is_deep ? kernel_.code.let(minimum(first_term() + order::kProductBlock, terms)) : terms;
}

Position ProductFrame::position_in(Id array, const Index& x, const Index& y) const {
  return {kernel_.program, array, {{only(Axis::X), x}, {only(Axis::Y), y}, {kMatrixListAxes, {matrix_}}}};
}

Lowering ProductFrame::in_operand(std::size_t k, const Index& line, const Index& term, const Lanes& lanes,
                                  bool aligned_rows) const {
  const Position at =
      has_terms_side_by_side(k) ? position_in(operand(k), term, line) : position_in(operand(k), line, term);
  return {kernel_, lanes, at, aligned_rows};
}

void ProductFrame::write_results(const Value& row, const Value& column, const Value& totals) const {
  Code& code = kernel_.code;
  const Value y = position(kernel_, "y", first_row_ + row), x = position(kernel_, "x", first_column_ + column);
  const Scope inside(code, If{y < lines(0) && x < lines(1)});
  const bool is_single = totals.width() == 1, is_whole = code.target().gpu && attributes.sizes.has_whole_vectors;
  Index along = ramp(kernel_, x);
  if (is_single) along.pattern = Index::Pattern::Same;
  const Lanes lanes = is_single || is_whole ? Lanes{totals.width()} : lanes_before(kernel_, along, lines(1));
  Lowering body(kernel_, lanes, position_in(id, along, {position(kernel_, "j", y)}), is_whole && !is_single);
  body.define(id, totals);
  body.write(kernel_.stage().stores);
}

unsigned ProductFrame::cost_of_results() const { return cost_around(kernel_, kernel_.stage().stores); }
unsigned ProductFrame::cost_of_operand(std::size_t k) const {
  return cost_around(kernel_, kernel_.program.operands(id).subspan(k, 1));
}

Value ProductFrame::totals_of(const Value& slot) const {
  const int strip = strip_width(type);
  const Value size = kernel_.code.let((tile_columns_ + (strip - 1)) / strip * strip * tile_rows_);
  return scratch() + (kernel_.signature.size("totals_at") + slot * size);
}

Value ProductFrame::place_of(const Value& row, const Value& column) const {
  const int strip = strip_width(type);
  return (column / strip * tile_rows_ + row) * strip + column % strip;
}

namespace {

/// The tree over `count` leaves from `first` on. Those past the last block change no sum.
Value subtree(Code& code, const std::function<Value(const Value&)>& leaf, const Value& first, int count) {
  if (count == 1) return leaf(first);
  const Value left = subtree(code, leaf, first, count / 2), right = subtree(code, leaf, first + count / 2, count / 2);
  return code.apply(fn::add, {left, right});
}

}  // namespace

void write_join_of_blocks(KernelWriter& kernel) {
  Code& code = kernel.code;
  Signature& signature = kernel.signature;
  // A GPU with few results loads many totals at once, or it would wait for each in turn.
  const prim::ProductSizes sizes = matrix_product(kernel.program[kernel.stage().tiled].op).sizes;
  const bool has_few_results = std::min(sizes.rows(), sizes.columns()) < prim::ProductSizes::kLongestSide;
  const bool gpu = code.target().gpu;
  const int width = gpu ? 1 : code.target().vector_width(), at_once = gpu && has_few_results ? 32 : 2;
  const Value rows = signature.size("tile_rows"), columns = signature.size("tile_columns");
  const Value blocks = signature.size("segments"), first = position(kernel, "first", open_tasks(kernel) * width);
  const Value slot = position(kernel, "slot", first / (rows * columns));
  const Value row = position(kernel, "row", first / columns % rows),
              column = position(kernel, "column", first % columns);
  const ProductFrame frame(kernel, slot, rows, columns);
  code.open(If{frame.first_line(0) + row < frame.lines(0) && frame.first_line(1) + column < frame.lines(1)});

  const Value place = position(kernel, "place", frame.place_of(row, column));
  const Value nothing = widened(literal(prim::identity_of(Reducer::Sum, frame.type)), width);
  const auto leaf = [&](const Value& block) {
    const Value totals = frame.totals_of(minimum(block, blocks - 1) * signature.size("tiles") + slot);
    const Index at{place, width == 1 ? Index::Pattern::Same : Index::Pattern::Aligned};
    return code.read(choose(block < blocks, code.read(load(totals, at, {width})), nothing));
  };

  // Each round joins the subtrees that it completes, and the last one joins all that are left.
  constexpr std::size_t kMostSubtrees = 32;
  const Value subtrees = code.array("subtrees", {frame.type, width}, kMostSubtrees);
  const Value total = code.variable("total", {frame.type, width}, nothing);
  const Value last = code.let((blocks - 1) / at_once), round = code.counter("round", code.index_type());
  {
    const Scope rounds(code, For{round, 0, round <= last, round + 1});
    code.assign(total, subtree(code, leaf, round * at_once, at_once));
    const Value kept = code.let(choose(round == last, literal(code.index_type(), 0), count_bits(round + 1) - 1));
    {
      const Value top = code.counter("top", code.index_type());
      const Scope joins(code, For{top, count_bits(round), top > kept, top - 1});
      code.assign(total, code.apply(fn::add, {code.read(load(subtrees, top - 1)), code.read(total)}));
    }
    code.store(subtrees, kept, total);
  }
  frame.write_results(row, column, code.read(total));
  code.close();
  code.close();
}

}  // namespace steep::detail::jit
