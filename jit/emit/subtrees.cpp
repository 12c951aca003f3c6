// A lane's 16 elements are 64 paths apart, and must be combined in series. On a GPU, a work-group runs them side by
// side and hands them over in local memory. On a CPU, a work item runs them one after another, and keeps a running
// state for each pass.
#include "jit/emit/subtrees.hpp"

#include "jit/emit/accumulator.hpp"
#include "jit/emit/frame.hpp"

namespace steep::detail::jit {
namespace {

using order::kChunk;
using order::kLanes;
using order::kSteps;
constexpr std::size_t kOwnLanes = prim::Subtrees::kLanes;
// Half of the local memory that every GPU has. Rows lie an odd distance apart, so that their sums use different banks.
constexpr std::size_t kSharedBytes = 16 << 10, kPitch = kLargestGroup + 1;

/// `element(lane, step)` gives one of a subtree's elements.
Value subtree_of(Code& code, Reducer reducer, ValueType type, const std::function<Value(int, const Value&)>& element) {
  std::array<Value, kOwnLanes> lanes;
  for (Value& lane : lanes)
    lane = code.variable(code.new_name("lane"), type, literal(prim::identity_of(reducer, type.element)));
  const auto combine = [&](const Value& a, const Value& b) { return code.apply(combiner_of(reducer), {a, b}); };
  {
    const Value step = code.counter("step", Type::I32);
    const Scope steps(code, For{step, 0, step < kSteps, step + 1});
    for (std::size_t lane = 0; lane < kOwnLanes; ++lane)
      code.assign(lanes[lane], combine(code.read(lanes[lane]), element(static_cast<int>(lane), step)));
  }
  const Value low = combine(code.read(lanes[0]), code.read(lanes[1]));
  return combine(low, combine(code.read(lanes[2]), code.read(lanes[3])));
}

Value first_element_of(const Value& lane) { return lane / kLanes * kChunk + lane % kLanes; }

class SubtreeWriter {
 public:
  SubtreeWriter(KernelWriter& kernel, const Column& column, const Home& rows)
      : kernel_(kernel),
        code_(kernel.code),
        column_(column),
        rows_(rows),
        values_(kernel.stage().domain),
        source_(kernel.program.operand(values_, 0)),
        reducer_(kernel.program[values_].op.as<prim::Subtrees>().reducer),
        identity_(literal(prim::identity_of(reducer_, rows.type))),
        first_(column.at[0].base) {}

  /// If each path has several elements, a batch of them is handed over at once, and more work items have a sum to do.
  void on_gpu() {
    const int width = column_.lanes.width;
    const Value count = elements_of_path();
    const std::size_t bytes = kLargestGroup * static_cast<std::size_t>(width) * computed_size_of(rows_.type);
    const std::size_t batch = small_integer(count) == 1 ? 1 : std::max<std::size_t>(kSharedBytes / bytes, 1);
    code_.reuse_local_memory();
    const Value shared = code_.array(code_.new_name("shared"), {rows_.type, width}, batch * kPitch, Space::Local);
    Column everyone = column_;
    everyone.is_live = {};
    for_each_element(kernel_, everyone, source_, [&](Lowering& all) {
      const Value element = all.locator().flat(all.locator().broadcast(all.domain(), all_but(Axis::X))).base;
      const Value last = code_.let(element & (batch - 1)),
                  place = code_.let(last * kPitch + cast(local_id(), Type::I32));
      code_.store(shared, place, identity_);
      {
        const Scope live(code_, If{column_.is_live});
        code_.keep_within();
        Lowering own(kernel_, column_.lanes, all.domain(), column_.has_whole_vectors && width > 1);
        code_.store(shared, place, padded_value(own));
      }
      const Scope is_full(code_, If{last == batch - 1 || element == count - 1});
      code_.add(statement::Barrier{.local = true});
      join_batch(as_array_of(shared, rows_.type),
                 code_.let(cast(kernel_.pass, code_.index_type()) * count + element - last), last);
      code_.add(statement::Barrier{.local = true});
    });
  }

  void on_cpu(const Home& running) {
    for_each_element(kernel_, column_, source_, [&](Lowering& own) {
      const Position place = place_in_rows(own, {0});
      const Value step = code_.let(first_ % kChunk / kLanes);
      const Value state = code_.variable(code_.new_name("state"), {rows_.type, column_.lanes.width}, identity_);
      {
        const Scope later(code_, If{step > 0});
        code_.assign(state, running.load_at(code_, own.locator(), column_.lanes, place));
      }
      Value next = code_.apply(combiner_of(reducer_), {code_.read(state), padded_value(own)});
      running.store_at(code_, own.locator(), column_.lanes, place, next);

      const Scope last(code_, If{step == kSteps - 1 || first_ + kLanes >= kernel_.signature.size("length")});
      code_.keep_within();
      for (std::size_t lanes = 1; lanes < kOwnLanes; lanes *= 2)
        next = code_.apply(combiner_of(reducer_), {even_lanes(next), odd_lanes(next)});
      store(own, {code_.let(lane_of_first() / kOwnLanes), Index::Pattern::Adjacent}, {next.width()}, next);
    });
  }

 private:
  Value elements_of_path() {
    Value count = 1;
    for (const Axis axis : {Axis::Y, Axis::Z}) {
      if (has(kernel_.program.axes(source_), axis)) count = code_.let(count * kernel_.signature.extent(source_, axis));
    }
    return count;
  }

  /// The batch has the rows from `first_row` on, and `last` more.
  void join_batch(const Value& shared, const Value& first_row, const Value& last) {
    const int width = column_.lanes.width;
    const Value own = code_.let(cast(local_id(), Type::I32));
    const Value items = code_.let(cast(group_size() / kSteps, Type::I32)), lanes = code_.let(items * width);
    const Value subtrees = code_.let(lanes / kOwnLanes), row = code_.let(own / subtrees),
                subtree = code_.let(own % subtrees);
    const Value first_of_group = code_.let((lane_of_first() - own % items * width) / kOwnLanes);
    const Scope joins(code_, If{row <= last});
    const Value total = subtree_of(code_, reducer_, {rows_.type}, [&](int lane, const Value& step) {
      return code_.read(
          load(shared, row * (kPitch * static_cast<std::size_t>(width)) + step * lanes + subtree * kOwnLanes + lane));
    });
    const Value row_length = kernel_.signature.extent(kernel_.stage().writer, Axis::X);
    code_.store(rows_.array, code_.let((first_row + row) * row_length + first_of_group + subtree), total);
  }

  Value lane_of_first() const { return first_ / kChunk * kLanes + first_ % kLanes; }

  /// With the identity in the lanes past the last path.
  Value padded_value(Lowering& own) {
    Value value = widened(own.value(source_), column_.lanes.width);
    if (column_.lanes.full()) return value;
    const Value live = code_.let(to_mask(lane_numbers(Type::I32, column_.lanes.width) < column_.lanes.live));
    return code_.apply(fn::cond, {live, value, identity_});
  }

  Position place_in_rows(Lowering& element, const Index& subtree) {
    const Id rows = kernel_.stage().writer;
    const Value pass = code_.convert(kernel_.pass, code_.index_type());
    return element.locator().moved(element.domain(), rows, only(Axis::X) | only(Axis::Batch),
                                   [&](Axis axis) { return axis == Axis::X ? subtree : Index{pass}; });
  }

  void store(Lowering& element, const Index& subtree, const Lanes& lanes, const Value& total) {
    rows_.store_at(code_, element.locator(), lanes, place_in_rows(element, subtree), total);
  }

  KernelWriter& kernel_;
  Code& code_;
  const Column& column_;
  const Home& rows_;
  Id values_, source_;
  Reducer reducer_;
  Value identity_, first_;
};

}  // namespace

Value compute_subtree(prim::Subtrees subtrees, const Element& element) {
  Code& code = element.code;
  const Type type = element.op.type;
  const Value length = element.kernel.signature.extent(element.operand(0), Axis::X);
  const Value first = code.let(first_element_of(element.indexer.values(element.coordinate(Axis::X)) * kOwnLanes));
  Block* const before = code.enter(element.body());
  const ValueType result{type, element.position.is_uniform() ? 1 : element.lanes.width};
  Value total = subtree_of(code, subtrees.reducer, result, [&](int lane, const Value& step) {
    const Value at = code.let(first + step * kLanes + lane);
    const auto inside = [&](Axis) {
      return element.indexer.from_values(code.let(minimum(at, length - 1)), Index::Pattern::Scattered);
    };
    const Value value =
        element.now_at(0, element.locator.moved(element.position, element.operand(0), only(Axis::X), inside));
    return code.apply(
        fn::cond, {code.apply(fn::isless, {at, length}), value, literal(prim::identity_of(subtrees.reducer, type))});
  });
  code.enter(before);
  return total;
}

Column open_column_by_lanes(KernelWriter& kernel, const Merge& merge) {
  Code& code = kernel.code;
  const Value task = open_own_tasks(kernel), length = kernel.signature.size("length");
  Value lane = task * merge.width, step;
  if (code.target().gpu) {
    const Value row = code.let(cast(group_size() / kSteps, code.index_type())),
                own = code.let(cast(local_id(), code.index_type()));
    lane = ((task - own) / kSteps + own % row) * merge.width;
    step = own / row;
  } else {
    step = code.counter("step", code.index_type());
    code.open(For{step, 0, step < kSteps && first_element_of(lane) + step * kLanes < length, step + 1});
  }
  Column column{only(Axis::X), {}, {merge.width}, merge.has_whole_vectors};
  const Value first = position(kernel, "first_path", first_element_of(code.let(lane)) + step * kLanes);
  column.at[0] = merge.width > 1 ? ramp(kernel, first) : Index{first};
  if (!merge.has_whole_vectors) column.lanes = lanes_before(kernel, column.at[0], length);
  if (code.target().gpu) column.is_live = code.let(first < length);
  return column;
}

void write_subtrees(KernelWriter& kernel, const Column& column, const Home& rows, const std::optional<Home>& running) {
  SubtreeWriter writer(kernel, column, rows);
  if (running) {
    writer.on_cpu(*running);
  } else {
    writer.on_gpu();
  }
}

}  // namespace steep::detail::jit
