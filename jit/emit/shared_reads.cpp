// Stages the reads of jit/plan/sharing.hpp: a group fetches a strip of passes into local memory, and then runs them.
#include <fmt/format.h>

#include "jit/emit/lower.hpp"
#include "jit/source/prelude.hpp"

namespace steep::detail::jit {
namespace {

// A row's passes lie side by side. The padding puts the next row in other banks.
constexpr std::size_t kRowPitch = kSquareStrip + 4, kColumns = 4 * kSquareVectors;

/// How the group's work items divide a strip, as expressions of `entry`.
struct Layout {
  std::size_t size;
  std::string entries, slot, step, x = "0", row = "0";
};

Layout layout_of(SharedRead::By by, std::size_t strip) {
  if (by == SharedRead::Group) return {strip, std::to_string(strip), "entry", "entry"};
  if (by == SharedRead::Column) {
    return {strip * kColumns, std::to_string(strip * kColumns), "entry", fmt::format("entry / {}", kColumns),
            fmt::format("min(first_column + (int)(entry % {}), length - 1)", kColumns)};
  }
  return {kLargestGroup / kSquareVectors * kRowPitch,
          fmt::format("get_local_size(0) / {} * {}", kSquareVectors, strip),
          fmt::format("entry / {0} * {1} + entry % {0}", strip, kRowPitch),
          fmt::format("entry % {}", strip),
          "0",
          fmt::format("min(first_row + (int)(entry / {}), results - 1)", strip)};
}

}  // namespace

std::string Lowering::fetch_strip(const SharedRead& read, Id loop, const std::string& strip, const Term& passes) {
  const Layout layout = layout_of(read.by, kernel_.sharing.strip());
  std::string tile = code_.new_name("tile");
  Code::add_line(*code_.deepest({}), fmt::format("__local {} {}[{}] __attribute__((aligned(32)));",
                                                 cl_type(program_[read.gather].op.type), tile, layout.size));
  const Scope entries(
      code_, fmt::format("for (uint entry = get_local_id(0); entry < {}; entry += get_local_size(0))", layout.entries));
  const Term pass =
      code_.read(Type::I64, 1, fmt::format("(int)min({} + {}, (uint){} - 1)", strip, layout.step, passes.text));
  const Term x = code_.read(code_.index_type(), 1, layout.x), row = code_.read(code_.index_type(), 1, layout.row);
  const Id domain = kernel_.stage().domain;
  Lowering fetcher(kernel_, {}, {program_, domain, {{only(Axis::X), {x}}, {all_but(Axis::X), {row}}}}, false);
  fetcher.loops_[loop] = {code_.current(), code_.current(), pass, {}};
  const Term fetched = fetcher.value(fetcher.at_domain(read.gather));
  code_.line(fmt::format("{}[{}] = {};", tile, layout.slot, fetched.text));
  return tile;
}

void Lowering::read_strip(const SharedRead& read, const std::string& tile, const std::string& step) {
  const Type type = program_[read.gather].op.type;
  const std::string text =
      read.by == SharedRead::Group ? fmt::format("{}[{}]", tile, step)
      : read.by == SharedRead::Row
          ? fmt::format("{}[get_local_id(0) / {} * {} + {}]", tile, kSquareVectors, kRowPitch, step)
          : fmt::format("((__local {0}*){1})[{2} * {3} + get_local_id(0) % {3}]", cl_type(type, lanes_.width), tile,
                        step, kSquareVectors);
  known_[at_domain(read.gather)] = code_.read(type, read.by == SharedRead::Column ? lanes_.width : 1, text);
}

}  // namespace steep::detail::jit
