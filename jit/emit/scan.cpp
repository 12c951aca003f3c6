// The frame of a scan, in the order of core/ir/order.hpp. A task takes `leaves` blocks of a line, or of a vector of
// neighbouring lines, and computes their elements as it goes.
//
// If a line is more than one task, the kernel runs twice. With `totals` set, it writes only the total of each block to
// the partials. Those are scanned in turn, by a kernel that works on the partials alone. The second run starts each
// block from there. The partials hold each field of a state as an array of `slots` elements.
#include "core/ir/order.hpp"
#include "jit/emit/frame.hpp"
#include "jit/emit/scan_rule.hpp"

namespace steep::detail::jit {
namespace {

using order::kScanBlock;

class ScanFrame {
 public:
  ScanFrame(KernelWriter& kernel, const Workload& work, bool of_partials)
      : kernel_(kernel),
        code_(kernel.code),
        stage_(kernel.stage()),
        work_(work),
        of_partials_(of_partials),
        rule_(kernel),
        type_(kernel.program[stage_.writer].op.type),
        is_across_((kernel.program.axes(stage_.domain) & axes_below(work.axes)) != 0),
        width_(work.single ? 1 : code_.target().vector_width()) {}

  void write() {
    const Value task = open_tasks(kernel_), inner = size("inner"), segments = size("segments");
    const Value rest = position(kernel_, "rest", task / size("vectors"));
    const Value first_column = position(kernel_, "first_column", (task - rest * size("vectors")) * width_);
    // No block comes after the last, so its total is not needed.
    const Value launched = position(kernel_, "launched", segments - size("totals"));
    line_ = position(kernel_, "line", rest / launched);
    const Value segment = position(kernel_, "segment", rest - line_ * launched);
    columns_ = is_across_ && width_ > 1 ? ramp(kernel_, first_column) : Index{first_column};
    if (columns_.is_ramp()) lanes_ = lanes_before(kernel_, columns_, inner);
    const auto slot = [&](const Value& block) {
      return in_partials(size("totals_at") + (line_ * (segments - 1) + block) * inner + first_column, columns_);
    };

    const StateVariable offset = rule_.variable("offset", lanes_.width);
    {
      const Scope later(code_, If{segment > 0 && !size("totals")});
      offset.set(load_partials(slot(segment - 1), lanes_));
    }
    {
      const Value span = position(kernel_, "span", size("leaves") * kScanBlock);
      const Value end = position(kernel_, "end", minimum(size("length"), (segment + 1) * span));
      const Value block = code_.counter("block", code_.index_type());
      const Scope blocks(code_, For{block, segment * span, block < end, block + kScanBlock});
      const State before = offset.get();
      offset.set(rule_.combine(before, scan_block(block, before)));
    }
    {
      const Scope totals(code_, If{size("totals")});
      store_partials(slot(segment), lanes_, offset.get());
    }
    code_.close();
  }

 private:
  Value size(std::string_view name) { return kernel_.signature.size(name); }

  Value partials(std::size_t field) {
    const Value all = as_array_of(kernel_.signature.partials(), type_);
    return field == 0 ? all : all + size("slots") * field;
  }

  State load_partials(const Index& place, const Lanes& lanes) {
    State state;
    for (std::size_t field = 0; field < rule_.identity().size(); ++field)
      state.push_back(code_.read(load(partials(field), place, lanes)));
    return state;
  }

  void store_partials(const Index& place, const Lanes& lanes, const State& state) {
    for (std::size_t field = 0; field < state.size(); ++field) code_.store(partials(field), place, lanes, state[field]);
  }

  static Index in_partials(const Value& first, const Index& vector) {
    return {first, vector.is_ramp() ? Index::Pattern::Adjacent : Index::Pattern::Same};
  }

  /// Gives the block's total.
  State scan_block(const Value& block, const State& offset) {
    const StateVariable total = rule_.variable("total", lanes_.width);
    {
      const Value end = position(kernel_, "block_end", minimum(size("length"), block + kScanBlock));
      const Value k = code_.counter("k", code_.index_type());
      const bool is_light = code_.target().gpu && (of_partials_ || work_.cost <= kLightOnCpu);
      const Scope steps(code_,
                        For{k, block, k < end, k + (is_across_ ? 1 : width_), is_light ? unroll_by(4) : Unroll{}});
      const Index along = is_across_ ? Index{k} : ramp(kernel_, k);
      const Lanes lanes = is_across_ ? lanes_ : lanes_before(kernel_, along, end);
      scan_step(along, lanes, total, offset);
    }
    return total.get();
  }

  void scan_step(const Index& along, const Lanes& lanes, const StateVariable& total, const State& offset) {
    const AxisSet axes = work_.axes;
    const bool is_from_end = kernel_.program[stage_.writer].op.as<prim::Scan>().is_from_end;
    const Index own = is_from_end ? Index{code_.let(size("length") - 1 - along.base)} : along;
    Lowering body(
        kernel_, lanes,
        {kernel_.program, stage_.domain, {{axes_below(axes), columns_}, {axes, own}, {axes_above(axes), {line_}}}},
        false);
    const Index place =
        of_partials_
            ? in_partials(size("elements_at") + (line_ * size("length") + along.base) * size("inner") + columns_.base,
                          is_across_ ? columns_ : along)
            : Index{};
    const State elements = of_partials_ ? load_partials(place, lanes) : rule_.element(body);
    const State results = rule_.combine(offset, add_in_series(total, elements));
    const Scope writes(code_, If{!size("totals")});
    if (of_partials_) {
      store_partials(place, lanes, results);
    } else {
      body.define(stage_.writer, ScanRule::result(results));
      body.write(std::array{stage_.writer});
    }
  }

  /// Gives the total after each lane.
  State add_in_series(const StateVariable& total, const State& elements) {
    State sum = total.get();
    if (is_across_) {
      total.set(sum = rule_.combine(sum, elements));
      return sum;
    }
    std::vector<std::vector<Value>> lanes(sum.size());
    for (int lane = 0; lane < width_; ++lane) {
      State element = elements;
      for (Value& field : element) field = field.width() == 1 ? field : lane_of(field, lane);
      sum = rule_.combine(sum, element);
      for (std::size_t field = 0; field < sum.size(); ++field) lanes[field].push_back(sum[field]);
    }
    total.set(sum);
    for (std::size_t field = 0; field < sum.size(); ++field) sum[field] = code_.let(compose(lanes[field]));
    return sum;
  }

  KernelWriter& kernel_;
  Code& code_;
  const Stage& stage_;
  const Workload& work_;
  bool of_partials_;
  ScanRule rule_;
  Type type_;
  bool is_across_;  // its vectors lie across the lines
  int width_;
  Value line_;  // the position along the axes above the scan's
  Index columns_;
  Lanes lanes_;  // of the columns
};

}  // namespace

void write_scan(KernelWriter& kernel, const Workload& work, bool of_partials) {
  ScanFrame(kernel, work, of_partials).write();
}

}  // namespace steep::detail::jit
