// The frame of a map that reads its neighbours. It walks tiles, so that those are still in a cache and no element
// divides by an extent. A tile is `team` times `leaves` elements wide and `tile_rows` high, and `tile_planes` deep.
//
// The body has a fast version and a general one; see jit/emit/assumptions.hpp.
#include "jit/emit/frame.hpp"
#include "jit/emit/writes.hpp"

namespace steep::detail::jit {
namespace {

class StencilFrame {
 public:
  StencilFrame(KernelWriter& kernel, Workload& work)
      : kernel_(kernel), code_(kernel.code), work_(work), width_(code_.target().vector_width()) {}

  /// A work-group takes a tile, and a work item a vector in each of some planes, or in a small launch one element.
  void on_gpu() {
    const Value team = size("team"), tile_rows = size("tile_rows");
    const Value group = position(kernel_, "group", kernel_.signature.work_item(true) >> count_bits(group_size() - 1));
    const Corner corner = corner_of(in_order_of_pass(kernel_, group));
    const Value member = position(kernel_, "member", local_id() & (team - 1));
    const Value line = position(kernel_, "own_line", local_id() >> count_bits(team - 1));
    row_ = position(kernel_, "row", corner.row + (line & (tile_rows - 1)));
    plane_ = position(kernel_, "plane", corner.plane + (line >> count_bits(tile_rows - 1)));
    const Value first = position(kernel_, "first", corner.column + member * width_);
    const Scope inside(code_, If{row_ < size("rows") && plane_ < size("planes")});

    std::optional<Scope> planes;
    if (StencilAxes(kernel_.program.axes(kernel_.stage().domain)).planes != 0) {
      const Value start = plane_, step = code_.let(group_size() >> count_bits(team * tile_rows - 1));
      const Value end = code_.let(minimum(corner.plane + size("tile_planes"), size("planes")));
      plane_ = code_.counter("own_plane", code_.index_type());
      planes.emplace(code_, For{plane_, start, plane_ < end, plane_ + step, kNeverUnroll});
    }
    // Without whole vectors, the work items of a team take neighbouring elements, so that their loads join.
    if (work_.single) return write_single_elements(corner.column + member, team);
    const Value has_vectors = write_fast_version(first);
    const Scope general(code_, Else{});
    write_single_elements(choose(has_vectors, first, corner.column + member), choose(has_vectors, 1, team));
  }

  /// A task is a tile.
  void on_cpu() {
    const Corner corner = corner_of(open_tasks(kernel_));
    {
      const Value end_plane = code_.let(minimum(corner.plane + size("tile_planes"), size("planes")));
      plane_ = code_.counter("plane", code_.index_type());
      const Scope planes(code_, For{plane_, corner.plane, plane_ < end_plane, plane_ + 1});
      const Value end_row = code_.let(minimum(corner.row + size("tile_rows"), size("rows")));
      row_ = code_.counter("row", code_.index_type());
      const Scope rows(code_, For{row_, corner.row, row_ < end_row, row_ + 1});
      const Value end = code_.let(minimum(corner.column + size("team") * width_, size("length")));
      const Value first = code_.counter("first", code_.index_type());
      const Scope vectors(code_, For{first, corner.column, first < end, first + width_, kNeverUnroll});
      write_fast_version(first);
      const Scope general(code_, Else{});
      code_.keep_within();
      const Index along = ramp(kernel_, first);
      write_body(lanes_before(kernel_, along, end), along, nullptr);
    }
    code_.close();
  }

 private:
  struct Corner {
    Value column, row, plane;
  };

  Value size(std::string_view name) { return kernel_.signature.size(name); }

  Corner corner_of(const Value& tile) {
    const Value across = size("tiles_across"), down = size("tiles_down");
    const Value line = position(kernel_, "line", tile / across), layer = position(kernel_, "layer", line / down);
    return {position(kernel_, "first_column", (tile - line * across) * size("team") * size("leaves")),
            position(kernel_, "first_row", (line - layer * down) * size("tile_rows")),
            position(kernel_, "first_plane", layer * size("tile_planes"))};
  }

  void write_single_elements(const Value& first, const Value& distance) {
    // What only this version needs must not take registers from the other.
    code_.keep_within();
    const Value start = code_.let(first), step = code_.let(distance);
    const Value end = code_.let(minimum(start + size("leaves") * step, size("length")));
    const Value column = code_.counter("column", code_.index_type());
    const Scope columns(code_, For{column, start, column < end, column + step, kNeverUnroll});
    write_body({}, {column}, nullptr);
  }

  /// Gives the test of whether any vector of the launch may take it.
  Value write_fast_version(const Value& first) {
    Assumptions assumptions(code_);
    if (code_.target().gpu) assumptions.add_for_all(size("leaves") == width_);
    assumptions.add(first + width_ <= size("length"));
    write_body({width_}, {first, Index::Pattern::Aligned}, &assumptions);
    work_.has_slow_edges = assumptions.excludes_edges();
    return assumptions.close();
  }

  void write_body(const Lanes& lanes, const Index& column, Assumptions* assumptions) {
    const Id domain = kernel_.stage().domain;
    const StencilAxes axes(kernel_.program.axes(domain));
    const Position at(kernel_.program, domain, {{axes.columns, column}, {axes.rows, {row_}}, {axes.planes, {plane_}}});
    Lowering body(kernel_, lanes, at, false, assumptions);
    start_loads(kernel_, body);
    if (kernel_.stage().writer != kNone) write_in_place(kernel_, body);
    body.write(kernel_.stage().stores);
  }

  KernelWriter& kernel_;
  Code& code_;
  Workload& work_;
  int width_;
  Value row_, plane_;
};

}  // namespace

void write_stencil(KernelWriter& kernel, Workload& work) {
  kernel.is_stencil = true;
  StencilFrame frame(kernel, work);
  if (kernel.code.target().gpu) {
    frame.on_gpu();
  } else {
    frame.on_cpu();
  }
}

}  // namespace steep::detail::jit
