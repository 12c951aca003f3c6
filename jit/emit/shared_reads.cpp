// Stages the reads of jit/plan/sharing.hpp: a group fetches a strip of passes into local memory, and then runs them.
#include "jit/emit/lower.hpp"

namespace steep::detail::jit {
namespace {

// A row's passes lie side by side. The padding puts the next row in other banks.
constexpr std::size_t kRowPitch = kSquareStrip + 4, kColumns = 4 * kSquareVectors;
/// In bytes. It lets a work item read four doubles at once.
constexpr std::size_t kTileAlignment = 32;

/// How the group's work items divide a strip.
struct TileLayout {
  std::size_t size;                  ///< of the local array
  Value entries;                     ///< to fetch
  Value slot, step, x = 0, row = 0;  ///< of one entry: its place in the array, its pass in the strip and its element
};

TileLayout layout_of(KernelWriter& kernel, SharedRead::By by, const Value& entry) {
  const std::size_t strip = kernel.sharing.strip();
  if (by == SharedRead::Group) return {.size = strip, .entries = strip, .slot = entry, .step = entry};
  if (by == SharedRead::Column) {
    return {.size = strip * kColumns,
            .entries = strip * kColumns,
            .slot = entry,
            .step = entry / kColumns,
            .x = minimum(kernel.first_column + cast(entry % kColumns, Type::I32), kernel.signature.size("length") - 1)};
  }
  return {.size = kLargestGroup / kSquareVectors * kRowPitch,
          .entries = group_size() / kSquareVectors * strip,
          .slot = entry / strip * kRowPitch + entry % strip,
          .step = entry % strip,
          .row = minimum(kernel.first_row + cast(entry / strip, Type::I32), kernel.signature.size("results") - 1)};
}

}  // namespace

Value Lowering::fetch_strip(const SharedRead& read, Id loop, const Value& strip, const Value& passes) {
  const Value entry = code_.counter("entry", Type::U32);
  const TileLayout layout = layout_of(kernel_, read.by, entry);
  Block* const before = code_.enter(code_.deepest({}));
  Value tile =
      code_.array(code_.new_name("tile"), {program_[read.gather].op.type}, layout.size, Space::Local, kTileAlignment);
  code_.enter(before);

  const Scope entries(code_, For{entry, local_id(), entry < layout.entries, entry + group_size()});
  const Value pass = code_.read(cast(cast(minimum(strip + layout.step, passes - 1), Type::I32), Type::I64));
  const Value x = code_.read(cast(layout.x, code_.index_type())),
              row = code_.read(cast(layout.row, code_.index_type()));
  const Id domain = kernel_.stage().domain;
  Lowering fetcher(kernel_, {}, {program_, domain, {{only(Axis::X), {x}}, {all_but(Axis::X), {row}}}}, false);
  fetcher.loops_[loop] = {code_.current(), code_.current(), pass, {}};
  code_.store(tile, layout.slot, fetcher.value(fetcher.at_domain(read.gather)));
  return tile;
}

void Lowering::read_strip(const SharedRead& read, const Value& tile, const Value& step) {
  Value staged;
  if (read.by == SharedRead::Group) {
    staged = load(tile, step);
  } else if (read.by == SharedRead::Row) {
    staged = load(tile, local_id() / kSquareVectors * kRowPitch + step);
  } else {
    staged = load(as_array_of(tile, tile.type(), lanes_.width), step * kSquareVectors + local_id() % kSquareVectors);
  }
  const Value name = code_.read(staged);
  known_[at_domain(read.gather)] = name;
}

}  // namespace steep::detail::jit
