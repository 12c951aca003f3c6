// A matrix product on a GPU. A work-group keeps the totals of its tile in registers, and takes the terms in steps.
//
// Three steps are under way at once, so that no one waits for memory: the group multiplies one from one side of its
// local memory, puts the next into the other side, and has started the loads of the third.
//
// The first step is the short one. It begins with zeros, which leave a total at +0, and so no later step tests a term.
#include <algorithm>
#include <array>

#include "jit/emit/product_frame.hpp"

namespace steep::detail::jit {
namespace {

// A work item has its columns in vectors of this width.
constexpr int kRun = 4;
// Added to the lines of each term in local memory, so that neither reads nor writes meet in a bank.
constexpr int kPadding = 4;

/// Opens a loop from 0 to `count`, and gives its counter.
Value open_count(Code& code, std::string_view name, int count, Unroll unroll = kUnrollFully) {
  Value counter = code.counter(code.new_name(name), Type::I32);
  code.open(For{counter, 0, counter < count, counter + 1, unroll});
  return counter;
}

/// Brings one operand's part of a step to local memory, where the lines of each term lie side by side.
class Loader {
 public:
  Loader(KernelWriter& kernel, const ProductFrame& frame, const GroupTile& tile, std::size_t k, const Value& item)
      : kernel_(kernel),
        code_(kernel.code),
        frame_(frame),
        k_(k),
        lines_(k == 0 ? tile.rows : tile.columns),
        depth_(tile.depth),
        along_terms_(frame.has_terms_side_by_side(k)),
        is_light_(frame.cost_of_operand(k) <= kLightOnCpu) {
    const int bytes = static_cast<int>(size_of(frame.type)), elements = lines_ * depth_;
    // Single elements of 8 bytes make loads that are wide enough.
    width_ = frame.attributes.sizes.has_whole_vectors && bytes == 4 && elements >= kRun * tile.items() ? kRun : 1;
    count_ = elements / width_ / tile.items();
    // Neighbouring work items take so many terms of a line. Fewer would waste their cache, and more meet in the banks.
    constexpr int kTermsTogether = 8;
    const int vectors = (along_terms_ ? depth_ : lines_) / width_;
    items_along_ =
        std::min(vectors, along_terms_ ? std::max(kTermsTogether / width_, tile.items() / lines_) : tile.items());
    items_across_ = tile.items() / items_along_;
    count_along_ = vectors / items_along_;
    along_ = code_.let(item % items_along_ * width_);
    across_ = code_.let(item / items_along_);

    local_ = code_.array(k == 0 ? "left" : "right", {frame.type}, 2 * static_cast<std::size_t>(side_size()),
                         Space::Local, 32);
    if (is_light_) find_early_loads(frame.operand(k));
  }

  /// The lines of a term, as vectors of `width`.
  Value lines_of(const Value& side, const Value& term, int width) const {
    return as_array_of(local_ + (side * side_size() + term * (lines_ + kPadding)), frame_.type, width);
  }

  /// Starts the loads of the step that begins at a term.
  void fetch(const Value& first) {
    if (early_.empty()) return;
    const Value each = open_count(code_, "load", count_);
    Lowering body = lowering(each, first + term_of(each));
    for (const auto& [id, registers] : early_) code_.store(registers, each, body.value(id));
    code_.close();
  }

  /// Completes that step in one side of local memory.
  void put(const Value& first, const Value& side) {
    const Value each = open_count(code_, "load", count_, is_light_ ? kUnrollFully : kNeverUnroll);
    Lowering body = lowering(each, first + term_of(each));
    for (const auto& [id, registers] : early_) body.define(id, code_.read(load(registers, each)));
    store(each, side, body.value(frame_.operand(k_)));
    code_.close();
  }

  /// Both for the first step, which may begin before the task's terms.
  void put_first(const Value& first) {
    const Value each = open_count(code_, "load", count_, is_light_ ? kUnrollFully : kNeverUnroll);
    const Value term = code_.let(first + term_of(each));
    const Value elements = lowering(each, maximum(term, frame_.first_term())).value(frame_.operand(k_));
    store(each, 0, choose(term >= frame_.first_term(), elements, widened(literal(frame_.type, 0), elements.width())));
    code_.close();
  }

 private:
  int side_size() const { return depth_ * (lines_ + kPadding); }

  /// What the operand's arithmetic starts from. Only that waits in registers, since using it would wait for the load.
  void find_early_loads(Id id) {
    constexpr std::size_t kMostEarlyLoads = 2;
    const Inlined& program = kernel_.program;
    const Operation& op = program[id].op;
    if (program[id].shape != program[frame_.operand(k_)].shape) return;
    if (!kernel_.loads(id) && is_elementwise(op)) {
      for (const Id operand : program.operands(id)) find_early_loads(operand);
    } else if ((kernel_.loads(id) || op.role() == Role::View) && early_.size() < kMostEarlyLoads &&
               !early_.contains(id)) {
      early_[id] = code_.array(code_.new_name("fetched"), {op.type, width_}, static_cast<std::size_t>(count_));
    }
  }

  // Where in the step a work item's load lies.
  Value along(const Value& each) const { return along_ + each % count_along_ * (items_along_ * width_); }
  Value across(const Value& each) const { return across_ + each / count_along_ * items_across_; }
  Value term_of(const Value& each) const { return along_terms_ ? along(each) : across(each); }
  Value line_of(const Value& each) const { return along_terms_ ? across(each) : along(each); }

  /// Lines past the matrix repeat its last ones, and their totals are dropped.
  Lowering lowering(const Value& each, const Value& at_term) const {
    const Value last = frame_.lines(k_) - (along_terms_ ? 1 : width_);
    Index line{position(kernel_, "line", minimum(frame_.first_line(k_) + line_of(each), last))};
    Index term{position(kernel_, "term", at_term)};
    if (width_ > 1) (along_terms_ ? term : line).pattern = Index::Pattern::Aligned;
    return frame_.in_operand(k_, line, term, {width_}, width_ > 1);
  }

  void store(const Value& each, const Value& side, const Value& value) {
    const Value elements = code_.read(widened(value, width_));
    if (!along_terms_) return code_.store(lines_of(side, term_of(each), width_), line_of(each) / width_, elements);
    for (int lane = 0; lane < width_; ++lane)
      code_.store(lines_of(side, term_of(each) + lane, 1), line_of(each),
                  width_ == 1 ? elements : lane_of(elements, lane));
  }

  KernelWriter& kernel_;
  Code& code_;
  const ProductFrame& frame_;
  std::size_t k_;
  int lines_, depth_;
  bool along_terms_, is_light_;
  int width_ = 1, count_ = 1;  // of a work item's loads in a step
  int items_along_ = 1, items_across_ = 1, count_along_ = 1;
  Value along_, across_, local_;
  std::map<Id, Value> early_;
};

/// A work item's totals, and the factors that it multiplies next. Its rows and columns lie in short runs, between
/// those of the other work items.
class Totals {
 public:
  Totals(Code& code, Type type, const GroupTile& tile, const Value& item)
      : code_(code),
        type_(type),
        tile_(tile),
        rows_(tile.rows / tile.items_down),
        vectors_(tile.columns / tile.items_across / kRun),
        row_run_(tile.uses_tensor_cores ? 2 : std::min(rows_, kRun)) {
    if (tile.uses_tensor_cores) {
      // A warp has 8 x 4 work items. Each loads its own one of four terms, and other columns than it has totals for.
      const Value warp = code.let(item / 32), group = code.let(item % 32 / 4),
                  across = code.let(warp % (tile.items_across / 4));
      own_term_ = code.let(item % 4);
      y_ = code.let(warp / (tile.items_across / 4) * 8 + group);
      x_ = code.let(across * 4 + own_term_);
      right_run_ = code.let(across * 8 + group);
    } else {
      // Local memory serves twice as many work items at once if pairs of them read the same.
      y_ = code.let(item / (2 * tile.items_across) * 2 + item % 2);
      right_run_ = x_ = code.let(item / 2 % tile.items_across);
    }
    totals_ = zeros("totals", kRun, rows_ * vectors_);
    left_ = zeros("left_factors", row_run_, 2 * rows_ / row_run_);
    right_ = zeros("right_factors", tile.uses_tensor_cores ? 2 : kRun, 2 * vectors_);
  }

  int terms_at_once() const { return tile_.uses_tensor_cores ? 4 : 1; }

  /// There are two sets of factors, so that one can be loaded while the other is used.
  void load_factors(const std::array<Loader, 2>& loaders, const Value& side, const Value& term, const Value& set) {
    const Value run = open_count(code_, "run", rows_ / row_run_);
    code_.store(left_, run * 2 + set,
                load(loaders[0].lines_of(side, term + own_term_, row_run_), run * tile_.items_down + y_));
    code_.close();
    const Value vector = open_count(code_, "vector", vectors_);
    const Value at = vector * (tile_.items_across * kRun / right_.width()) + right_run_;
    code_.store(right_, vector * 2 + set, load(loaders[1].lines_of(side, term + own_term_, right_.width()), at));
    code_.close();
  }

  void multiply(const Value& set) {
    const Value run = open_count(code_, "run", rows_ / row_run_), left = code_.read(load(left_, run * 2 + set));
    const Value vector = open_count(code_, "vector", vectors_), right = code_.read(load(right_, vector * 2 + set));
    const auto at = [&](int lane) { return (run * row_run_ + lane) * vectors_ + vector; };
    if (tile_.uses_tensor_cores) {
      code_.add(
          statement::Call{call_helper("mma", {type_, kRun}, {}, {totals_ + at(0), totals_ + at(1), left, right})});
    } else {
      for (int lane = 0; lane < row_run_; ++lane) {
        const Value total = code_.read(load(totals_, at(lane)));
        code_.store(totals_, at(lane),
                    code_.apply(is_real(type_) ? fn::fma : fn::mad24, {lane_of(left, lane), right, total}));
      }
    }
    code_.close();
    code_.close();
  }

  /// Calls `write` with the row, the first column and the totals of each vector. Long code is not unrolled, and so it
  /// takes them from a copy that need not be in registers.
  void each(bool is_long, const std::function<void(const Value&, const Value&, const Value&)>& write) {
    Value from = totals_;
    if (is_long) {
      from = zeros("kept_totals", kRun, rows_ * vectors_);
      const Value each = open_count(code_, "each", rows_ * vectors_);
      code_.store(from, each, load(totals_, each));
      code_.close();
    }
    const Value each = open_count(code_, "each", rows_ * vectors_, is_long ? kNeverUnroll : kUnrollFully);
    const Value row = code_.let(each / vectors_), vector = code_.let(each % vectors_);
    write(code_.let((row / row_run_ * tile_.items_down + y_) * row_run_ + row % row_run_),
          code_.let((vector * tile_.items_across + x_) * kRun), code_.read(load(from, each)));
    code_.close();
  }

 private:
  Value zeros(std::string name, int width, int count) {
    Value array = code_.array(std::move(name), {type_, width}, static_cast<std::size_t>(count));
    code_.store(array, open_count(code_, "each", count), literal(type_, 0));
    code_.close();
    return array;
  }

  Code& code_;
  Type type_;
  GroupTile tile_;
  int rows_, vectors_, row_run_;
  Value y_, x_;                     // its place among the work items
  Value own_term_ = 0, right_run_;  // which factors it loads
  Value totals_, left_, right_;
};

}  // namespace

void write_product_for_gpu(KernelWriter& kernel) {
  Code& code = kernel.code;
  const GroupTile tile = group_tile(kernel.program[kernel.stage().tiled].op, code.target());
  const int depth = tile.depth;
  code.required_group = static_cast<std::size_t>(tile.items());
  const Value task = position(kernel, "task", kernel.signature.work_item() / tile.items());
  // The mask tells the compiler how small it is.
  const Value item = code.read(cast(local_id(), Type::I32) & (tile.items() - 1), "item");
  const ProductFrame frame(kernel, task, tile.rows, tile.columns);
  std::array loaders{Loader(kernel, frame, tile, 0, item), Loader(kernel, frame, tile, 1, item)};
  Totals totals(code, frame.type, tile, item);

  const Value end = frame.end_term();
  const Value first = position(kernel, "first", end - (end - frame.first_term() + (depth - 1)) / depth * depth);
  const auto fetch = [&](const Value& step) {
    const Scope exists(code, If{step < end});
    for (Loader& loader : loaders) loader.fetch(step);
  };
  fetch(first + depth);
  for (Loader& loader : loaders) loader.put_first(first);
  code.add(statement::Barrier{.local = true});
  const Value side = code.variable("side", {Type::I32}, 0);
  // Each part loads the factors of the next. So after a barrier, the loads have work to wait behind.
  const auto multiply_parts = [&](int begin, int stop) {
    if (begin == stop) return;
    const Value part = open_count(code, "part", stop - begin);
    totals.load_factors(loaders, side, (part + begin) * totals.terms_at_once(), (part + begin + 1) % 2);
    totals.multiply((part + begin) % 2);
    code.close();
  };
  {
    // A step has an even number of parts. The next one is put where that was fastest on an H200.
    const int parts = depth / totals.terms_at_once(), before_put = tile.uses_tensor_cores ? 0 : parts / 2;
    const Value next = code.counter("next", code.index_type());
    const Scope steps(code, For{next, first + depth, next <= end, next + depth, kNeverUnroll});
    multiply_parts(0, before_put);
    {
      const Scope exists(code, If{next < end});
      for (Loader& loader : loaders) loader.put(next, 1 - side);
      fetch(next + depth);
    }
    multiply_parts(before_put, parts);
    code.assign(side, 1 - side);
    code.add(statement::Barrier{.local = true});
  }
  totals.multiply(0);

  if (frame.attributes.sizes.is_deep) {
    const Value kept = code.read(frame.totals_of(task), "kept");
    totals.each(false, [&](const Value& row, const Value& column, const Value& vector) {
      const Scope inside(code, If{frame.first_line(0) + row < frame.lines(0)});
      code.store(kept, {frame.place_of(row, column), Index::Pattern::Aligned}, {kRun}, vector);
    });
  } else {
    totals.each(frame.cost_of_results() > kLightOnCpu, [&](const Value& row, const Value& column, const Value& vector) {
      frame.write_results(row, column, vector);
    });
  }
}

}  // namespace steep::detail::jit
