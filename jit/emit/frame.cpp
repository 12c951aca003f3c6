// The frame of a map, and the parts that all frames share.
#include "jit/emit/frame.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "jit/source/prelude.hpp"

namespace steep::detail::jit {

Term position(KernelWriter& kernel, std::string_view name, std::string_view expression) {
  return kernel.code.read(kernel.code.index_type(), 1, expression, name);
}

Index ramp(KernelWriter& kernel, std::string_view first) {
  return {position(kernel, "i", first), Index::Pattern::Aligned};
}

void open_tasks(KernelWriter& kernel) {
  const std::string tasks = kernel.signature.size("tasks").text;
  if (kernel.code.target().gpu) {
    position(kernel, "task", kernel.signature.work_item());
    kernel.code.open(fmt::format("if (task < {})", tasks));
  } else {
    position(kernel, "first_task", "item * " + kernel.signature.size("share").text);
    position(kernel, "end_task", fmt::format("min(first_task + share, {})", tasks));
    kernel.code.open(
        fmt::format("for ({} task = first_task; task < end_task; ++task)", cl_type(kernel.code.index_type())));
  }
}

Lanes lanes_before(KernelWriter& kernel, std::string_view end) {
  const int width = kernel.code.target().vector_width();
  const std::string count = fmt::format("min({} - i, ({}){})", end, cl_type(kernel.code.index_type()), width);
  return {width, kernel.code.read(Type::I32, 1, count, kernel.code.new_name("live"))};
}

void start_loads(KernelWriter& kernel, Lowering& body) {
  constexpr std::size_t kMostInRegisters = 8;
  const std::vector<Id>& streams = kernel.stage().streams;
  for (std::size_t k = 0; k < std::min(streams.size(), kMostInRegisters) && kernel.code.target().gpu; ++k)
    body.value(streams[k]);
}

void write_versions(KernelWriter& kernel, const Workload& work, std::string_view whole, std::string_view row,
                    const std::function<void(bool, bool)>& body) {
  // A larger body hides the tests, and would take twice as long to compile.
  if (work.cost > (kernel.code.target().gpu ? kLightOnGpu : kLightOnCpu)) return body(false, false);
  const bool aligned = !row.empty() && (kernel.code.target().gpu || has_draws(kernel.program));
  {
    const std::string rows_test = fmt::format(" && {} % {} == 0", row, kernel.code.target().vector_width());
    const Scope fast(kernel.code, fmt::format("if ({}{})", whole, aligned ? rows_test : ""));
    body(true, aligned);
  }
  const Scope general(kernel.code, "else");
  body(false, false);
}

void write_tail(KernelWriter& kernel, std::string_view condition) {
  Code& code = kernel.code;
  const int width = code.target().vector_width();
  ++kernel.stage_number;
  const auto write_body = [&](const Index& at, const Lanes& lanes) {
    Lowering body(kernel, lanes, {kernel.program, kernel.stage().domain, {{kAllAxes, at}}}, false);
    start_loads(kernel, body);
    for (const Id id : kernel.stage().stores) body.write(id);
  };
  const std::string count = kernel.signature.size("tail").text;
  const bool gpu = code.target().gpu;
  if (gpu) code.line("barrier(CLK_GLOBAL_MEM_FENCE);");
  const Scope guard(code, fmt::format("if ({}{} > 0)", condition, count));
  code.keep_within();
  position(kernel, "whole", fmt::format("tail / {0} * {0}", width));
  {
    const char* const loop = gpu ? "_Pragma(\"unroll 4\") for ({0} at = get_local_id(0) * {1}; at < whole; at += "
                                   "(int)get_local_size(0) * {1})"
                                 : "for ({0} at = 0; at < whole; at += {1})";
    const Scope vectors(code, fmt::format(fmt::runtime(loop), cl_type(code.index_type()), width));
    write_body(ramp(kernel, "at"), {width});
  }
  const Scope rest(code, gpu ? "if (whole < tail && get_local_id(0) == 0)" : "if (whole < tail)");
  const Index at = ramp(kernel, "whole");
  write_body(at, lanes_before(kernel, "tail"));
}

namespace {

/// Every work item runs the body, for its barriers. One past the end repeats the last task, and is not `active`.
void open_group(KernelWriter& kernel, const Workload& work) {
  const std::string index = cl_type(kernel.code.index_type());
  if (work.square) {
    const std::string vectors = kernel.signature.size("vectors").text, rows = kernel.signature.size("results").text;
    position(kernel, "squares", fmt::format("({0} + {1} - 1) / {1}", vectors, kSquareVectors));
    position(kernel, "square", kernel.signature.work_item(true) + " >> popcount(get_local_size(0) - 1)");
    position(kernel, "first_column", fmt::format("square % squares * {}", 4 * kSquareVectors));
    position(kernel, "first_row", fmt::format("square / squares * (get_local_size(0) / {})", kSquareVectors));
    position(kernel, "own_vector", fmt::format("first_column / 4 + get_local_id(0) % {}", kSquareVectors));
    position(kernel, "own_row", fmt::format("first_row + get_local_id(0) / {}", kSquareVectors));
    position(kernel, "active", fmt::format("own_vector < {} && own_row < {}", vectors, rows));
    position(kernel, "task", fmt::format("min(own_row, {1} - 1) * {0} + min(own_vector, {0} - 1)", vectors, rows));
  } else {
    const std::string item = kernel.signature.work_item();
    position(kernel, "active", fmt::format("{} < {}", item, kernel.signature.size("tasks").text));
    position(kernel, "task", fmt::format("min(({}){}, tasks - 1)", index, item));
  }
  kernel.code.open("");
  kernel.group_block = kernel.code.current();
}

}  // namespace

bool write_map(KernelWriter& kernel, const Workload& work) {
  const Id domain = kernel.stage().domain;
  const AxisSet axes = kernel.program.axes(domain);
  const int width = work.single ? 1 : kernel.code.target().vector_width();
  const bool shares = !kernel.sharing.reads.empty();
  bool divided = false;
  const auto write_body = [&](const Lanes& lanes, const Position& at, bool aligned_rows) {
    Lowering body(kernel, lanes, at, aligned_rows);
    start_loads(kernel, body);
    std::optional<Scope> guard;
    if (shares) {
      for (const Id id : kernel.stage().stores) body.value(id);
      guard.emplace(kernel.code, "if (active)");
    }
    for (const Id id : kernel.stage().stores) body.write(id);
    divided |= body.locator().indexer().divided_ramp();
  };

  shares ? open_group(kernel, work) : open_tasks(kernel);
  if (axes == 0) {
    write_body({}, {kernel.program, domain, {}}, false);
  } else {
    const bool rows = (axes & ~work.axes) != 0;
    const std::string length = kernel.signature.size("length").text;
    const Term row = rows ? position(kernel, "row", "task / " + kernel.signature.size("vectors").text) : Term{};
    const Term first =
        position(kernel, "first", fmt::format("{} * {}", rows ? "(task - row * vectors)" : "task", width));
    const auto write_version = [&](bool full, bool aligned) {
      const Index along = work.single ? Index{first} : ramp(kernel, "first");
      const Position at(kernel.program, domain, {{work.axes, along}, {axes_above(work.axes), {row}}});
      write_body(full ? Lanes{width} : lanes_before(kernel, length), at, aligned);
    };
    if (shares || work.single) {
      write_version(work.single, false);
    } else {
      write_versions(kernel, work, fmt::format("first + {} <= {}", width, length), rows ? length : "", write_version);
    }
  }
  kernel.code.close();
  return !divided || work.axes != kAllAxes;
}

}  // namespace steep::detail::jit
