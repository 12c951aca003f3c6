// A work-group takes one tile after another. It computes the tile's elements into local memory, where
// jit/source/cl/scan_tile.cl scans them and looks back at the totals that earlier tiles have published in the partials.
//
//     for each tile that jit/source/cl/next_tile.cl hands out
//       compute its elements, with neighbouring work items side by side
//       scan each block, and find its offset
//       store offset + running total, side by side again
//
// A first launch of the same kernel, with no tasks, clears the partials.
#include "jit/emit/scan_tiles.hpp"

#include <algorithm>

#include "jit/emit/frame.hpp"
#include "jit/emit/scan_rule.hpp"

namespace steep::detail::jit {
namespace {

constexpr int kTileVector = 4;
constexpr std::size_t kVectorsInBlock = order::kScanBlock / kTileVector;
// On an H200, half of this is a tenth slower. Twice as much is no faster, and would not fit every local memory.
constexpr std::size_t kTileBytes = 16384;
// What scan_tile.cl needs in local memory, besides an element for each work item.
constexpr std::size_t kLookBackRoom = 416;
static_assert(order::kScanBlock == 32, "scan_tile.cl is written for these blocks");

/// Each work item has a block.
std::size_t items_of_tile(Type type) { return kTileBytes / order::kScanBlock / size_of(type); }

/// The words in which a line's tiles publish their totals, on all levels.
template <class Count>
Count words_of_line(const Count& tiles, Type type) {
  const Count spans = tiles * (items_of_tile(type) / order::kScanBlock);
  return (spans + spans / (order::kScanBlock - 1)) * (size_of(type) / sizeof(std::uint32_t));
}

class ScanTiles {
 public:
  ScanTiles(KernelWriter& kernel, const Workload& work)
      : kernel_(kernel),
        code_(kernel.code),
        stage_(kernel.stage()),
        work_(work),
        rule_(kernel),
        type_(kernel.program[stage_.writer].op.type),
        items_(items_of_tile(type_)) {}

  void write() {
    code_.required_group = items_;
    // A vector's gap after each block keeps the work items in different banks.
    const Value tile = code_.array("tile", {type_, kTileVector}, items_ * (kVectorsInBlock + 1), Space::Local);
    const Value room = code_.array("room", {type_}, items_ + kLookBackRoom, Space::Local);
    const Value turn = code_.array("turn", {Type::I32}, 2, Space::Local);
    const Value totals = as_array_of(kernel_.signature.partials(), Type::U64), words = kernel_.signature.meetings();
    clear(totals);

    const Value task = code_.variable("task", {Type::I32}, -1), tasks = size("tasks"), tiles = size("segments");
    const Scope turns(code_, While{1, kNeverUnroll});
    code_.keep_within();
    code_.assign(task, call_helper("next_tile", {Type::U32}, {Type::I32}, {words, turn, task, tasks, size("groups")}));
    code_.break_if(task >= tasks);
    line_ = position(kernel_, "line", task / tiles);
    const Value place = position(kernel_, "place", task - line_ * tiles);
    start_ = position(kernel_, "start", place * (items_ * order::kScanBlock));

    for_each_vector(work_, [&](Lowering& body, const Value& vector) {
      code_.store(tile, vector + vector / kVectorsInBlock, body.value(stage_.domain));
    });
    const Reducer reducer = kernel_.program[stage_.writer].op.as<prim::Scan>().reducer;
    code_.add(
        statement::Call{call_helper("scan_tile", {type_, kTileVector}, {},
                                    {tile, room, totals + line_ * words_of_line(tiles, type_), words, place, tiles,
                                     items_, static_cast<int>(reducer), rule_.identity()[0], size("patience")})});
    for_each_vector({}, [&](Lowering& body, const Value& vector) {
      const Value block = code_.let(vector / kVectorsInBlock);
      const State offset{code_.read(load(room, block))}, within{code_.read(load(tile, vector + block))};
      body.define(stage_.writer, ScanRule::result(rule_.combine(offset, within)));
      body.write(std::array{stage_.writer});
    });
  }

 private:
  Value size(std::string_view name) { return kernel_.signature.size(name); }

  void clear(const Value& totals) {
    const Value slot = code_.counter("slot", code_.index_type());
    const Scope slots(code_, For{slot, global_id(), slot < size("slots"), slot + size("items"), kNeverUnroll});
    code_.store(totals, slot, literal(Type::U64, 0));
  }

  /// `cost` says whether the body is light enough for a second version, which has all its loads under way at once.
  void for_each_vector(const Workload& cost, const std::function<void(Lowering&, const Value& vector)>& write) {
    const Value length = size("length");
    const bool has_rows = (kernel_.program.axes(stage_.domain) & axes_above(work_.axes)) != 0;
    const Value is_whole = start_ + items_ * order::kScanBlock <= length;
    write_versions(kernel_, cost, is_whole, has_rows ? length : Value{}, [&](bool full, bool aligned) {
      const Value k = code_.counter("k", Type::I32);
      const Scope vectors(code_, For{k, 0, k < kVectorsInBlock, k + 1, full ? kUnrollFully : kNeverUnroll});
      const Value vector = code_.read(k * items_ + cast(local_id(), Type::I32), "vector");
      const Index at = ramp(kernel_, start_ + vector * kTileVector);
      if (!full) code_.break_if(at.base >= length);
      Lowering body(kernel_, full ? Lanes{kTileVector} : lanes_before(kernel_, at, length),
                    {kernel_.program, stage_.domain, {{work_.axes, at}, {axes_above(work_.axes), {line_}}}}, aligned);
      write(body, vector);
    });
  }

  KernelWriter& kernel_;
  Code& code_;
  const Stage& stage_;
  const Workload& work_;
  ScanRule rule_;
  Type type_;
  std::size_t items_;
  Value line_;   // the position along the axes above the scan's
  Value start_;  // of the tile in its line
};

}  // namespace

bool can_scan_in_tiles(const Nest& nest, Id stage, const Target& target) {
  const Id writer = nest.fusion.stages[stage].writer;
  const Operation& op = nest.program[writer].op;
  const auto scan = op.as<prim::Scan>();
  return items_of_tile(op.type) <= target.largest_group && !scan.is_recurrence &&
         (nest.program.axes(writer) & axes_below(only(scan.axis))) == 0;
}

void write_scan_in_tiles(KernelWriter& kernel, const Workload& work) { ScanTiles(kernel, work).write(); }

ScanLaunches launches_of_scan_in_tiles(const Split& lines, Type type, const Target& target) {
  const std::size_t items = items_of_tile(type);
  const std::size_t tiles = divide_up(lines.length, items * order::kScanBlock);
  const auto launch = [&](std::size_t tasks, std::size_t slots, std::size_t wanted_groups) {
    const std::size_t resident = divide_up(target.compute_units * target.tuning.items_per_unit, items);
    const std::size_t groups = target.loops.groups != 0 ? target.loops.groups : std::min(wanted_groups, resident);
    return Geometry{.length = lines.length,
                    .segments = tiles,
                    .tasks = tasks,
                    .global = groups * items,
                    .local = items,
                    .slots = slots,
                    .groups = groups,
                    .patience = target.loops.patience};
  };
  const Geometry scan = launch(tiles * lines.outer, 0, tiles * lines.outer);
  if (tiles == 1) return {{scan}};
  const std::size_t words = words_of_line(tiles, type) * lines.outer;
  return {{launch(0, words, divide_up(words, items * order::kScanBlock)), scan}, words * sizeof(std::uint64_t)};
}

}  // namespace steep::detail::jit
