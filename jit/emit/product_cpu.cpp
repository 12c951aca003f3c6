// A matrix product on a CPU. A work item copies some terms of both operands to panels that its caches hold, and
// jit/source/cl/multiply_panels.cl adds their products to the totals of its tile.
//
// The left panel has the terms of each row side by side. The right one has strips of columns, each with all its terms.
// An operand that lies the other way is transposed on its way there, in squares of 16 x 16.
#include "jit/emit/product_frame.hpp"

namespace steep::detail::jit {
namespace {

constexpr int kWidth = 16;

/// Opens a loop from 0 up to `end`, and gives its counter.
Value open_steps(Code& code, std::string_view name, const Value& end, int step) {
  Value counter = code.counter(std::string(name), code.index_type());
  code.open(For{counter, 0, counter < end, counter + step, kNeverUnroll});
  return counter;
}

class Panel {
 public:
  Panel(KernelWriter& kernel, const ProductFrame& frame, std::size_t k, Value own_memory, Value count)
      : memory(std::move(own_memory)),
        lines(std::move(count)),
        kernel_(kernel),
        code_(kernel.code),
        frame_(frame),
        k_(k) {}

  /// Its lines are rounded up to what multiply_panels takes at once, by repeating the last.
  void fill(const Value& first_term, const Value& terms) {
    const int multiple = k_ == 0 ? 4 : strip_width(frame_.type);
    const Value padded = code_.let((lines + (multiple - 1)) / multiple * multiple);
    const bool along_terms = frame_.has_terms_side_by_side(k_), turns = along_terms != (k_ == 0);
    // Along and across the operand's rows in memory.
    const Value first_along = along_terms ? first_term : frame_.first_line(k_),
                first_across = along_terms ? frame_.first_line(k_) : first_term;
    const Value end_along = code_.let(first_along + (along_terms ? terms : lines));
    const Value last_across = code_.let(first_across + (along_terms ? lines : terms) - 1);

    const auto elements = [&](const Value& along, const Value& across) {
      const Value last_vector = code_.let(first_along + (end_along - first_along - 1) / kWidth * kWidth);
      const Index x = ramp(kernel_, minimum(first_along + along, last_vector));
      const Index y{position(kernel_, "j", minimum(first_across + across, last_across))};
      const Lanes lanes = lanes_before(kernel_, x, end_along);
      return frame_.in_operand(k_, along_terms ? y : x, along_terms ? x : y, lanes, false).value(frame_.operand(k_));
    };

    const Value across = open_steps(code_, "across", along_terms ? padded : terms, turns ? kWidth : 1);
    const Value along = open_steps(code_, "along", along_terms ? terms : padded, kWidth);
    const Value to = code_.read(memory + (along_terms ? place_of(across, along) : place_of(along, across)));
    if (turns) {
      const Value square = code_.array("square", {frame_.type, kWidth}, kWidth);
      const Value row = open_steps(code_, "row", kWidth, 1);
      code_.store(square, row, elements(along, across + row));
      code_.close();
      const int step = k_ == 0 ? kPanelDepth : strip_width(frame_.type);
      code_.add(statement::Call{call_helper("store_transposed", {frame_.type, kWidth}, {}, {to, step, square})});
    } else {
      code_.store(to, {0, Index::Pattern::Aligned}, {kWidth}, elements(along, across));
    }
    code_.close();
    code_.close();
  }

  const Value memory, lines;

 private:
  Value place_of(const Value& line, const Value& term) const {
    const int strip = strip_width(frame_.type);
    return k_ == 0 ? line * kPanelDepth + term : (line / strip * kPanelDepth + term) * strip + line % strip;
  }

  KernelWriter& kernel_;
  Code& code_;
  const ProductFrame& frame_;
  std::size_t k_;
};

}  // namespace

void write_product_for_cpu(KernelWriter& kernel) {
  Code& code = kernel.code;
  Signature& signature = kernel.signature;
  const Value core = position(kernel, "core", global_id());
  const Value task = open_tasks(kernel), tile_rows = signature.size("tile_rows"),
              tile_columns = signature.size("tile_columns");
  const ProductFrame frame(kernel, task, tile_rows, tile_columns);
  const bool is_deep = frame.attributes.sizes.is_deep;

  const Value rows = position(kernel, "rows", minimum(frame.lines(0) - frame.first_line(0), tile_rows));
  const Value columns = position(kernel, "columns", minimum(frame.lines(1) - frame.first_line(1), tile_columns));
  Panel left(kernel, frame, 0, code.read(frame.scratch() + core * (tile_rows + tile_columns) * kPanelDepth, "left"),
             rows);
  Panel right(kernel, frame, 1, code.read(left.memory + tile_rows * kPanelDepth, "right"), columns);
  const Value totals = code.read(frame.totals_of(is_deep ? task : core), "totals");
  {
    const Value first = code.counter("first_term", code.index_type());
    const Scope steps(code, For{first, frame.first_term(), first < frame.end_term(), first + kPanelDepth});
    const Value terms = position(kernel, "terms", minimum(frame.end_term() - first, kPanelDepth));
    left.fill(first, terms);
    right.fill(first, terms);
    const Type type = is_real(frame.type) ? frame.type : unsigned_like(frame.type);
    code.add(statement::Call{call_helper(
        "multiply_panels", {type, kWidth}, {},
        {as_array_of(totals, type), tile_rows, as_array_of(left.memory, type), as_array_of(right.memory, type),
         kPanelDepth, rows, columns, terms, first == frame.first_term()})});
  }
  if (!is_deep) {
    const Value row = open_steps(code, "row", rows, 1), column = open_steps(code, "column", columns, kWidth);
    frame.write_results(row, column,
                        code.read(load(totals, {frame.place_of(row, column), Index::Pattern::Aligned}, {kWidth})));
    code.close();
    code.close();
  }
  code.close();
}

}  // namespace steep::detail::jit
