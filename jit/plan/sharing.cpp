// An affine gather is long only along the axes that its index uses. Along any other, its reads are shared.
#include "jit/plan/sharing.hpp"

#include <algorithm>
#include <set>

namespace steep::detail::jit {
namespace {

// Every OpenCL 1.2 GPU has 32 KiB.
constexpr std::size_t kMostLocalBytes = std::size_t{28} << 10;

// What a group stages for one pass of a read, by SharedRead::By: one element, its 16 rows and their padding, or its
// columns.
constexpr std::array<std::size_t, 3> kElementsInPass{1, 20, 4 * kSquareVectors};

/// The outermost loops that a stage runs for results of its own shape.
std::set<Id> loops_of(const Program& program, const Fusion& fusion, Id number) {
  const Stage& stage = fusion.stages[number];
  std::vector<bool> needed(fusion.stage_of.size());
  for (const Id id : stage.stores) needed[id] = true;
  std::set<Id> loops;
  for (auto id = static_cast<Id>(needed.size()); id-- > 0;) {
    if (!needed[id] || fusion.loads(program, number, id)) continue;
    if (program[id].op.is<prim::Result>()) {
      if (program[id].shape == program[stage.domain].shape) loops.insert(program.operand(id, 0));
    } else {
      for (const Id operand : program.operands(id)) needed[operand] = true;
    }
  }
  return loops;
}

/// Whether elements leave a loop, or one inside it, at different times.
bool diverges(const Inlined& program, Id loop) {
  const Inlined::Body& body = program.body_of(loop);
  bool apart = program[loop].op.as<prim::Loop>().has_test() && program.axes(body.outputs.back()) != 0;
  for (Id id = body.begin; id < body.end; ++id) apart |= program[id].op.is<prim::Loop>() && diverges(program, id);
  return apart;
}

bool is_affine_gather(const Program& program, Id id) {
  const Operation& op = program[id].op;
  return op.is<prim::Gather>() && op.as<prim::Gather>().bounds == Bounds::Inside &&
         program[program.operand(id, 1)].op.is<prim::Affine>();
}

void add_reads(const Inlined& program, Id loop, AxisSet domain, std::vector<SharedRead>& reads) {
  // What follows from the pass alone can be fetched ahead of the loop's carries.
  enum Source { Outside, Pass, Carries };
  std::vector<Source> source(program.size(), Outside);
  for (Id id = program.body_of(loop).begin; id < program.body_of(loop).end; ++id) {
    const Operation& op = program[id].op;
    if (op.is<prim::Counter>()) source[id] = Pass;
    if (op.is<prim::Parameter>() || op.is<prim::Loop>()) source[id] = Carries;
    for (const Id operand : program.operands(id)) source[id] = std::max(source[id], source[operand]);
    const AxisSet axes = program.axes(id);
    if (!is_affine_gather(program, id) || source[id] != Pass || axes == domain || (axes & ~domain) != 0) continue;
    if (axes == 0) reads.push_back({id, SharedRead::Group});
    if (axes != 0 && has(domain, Axis::X) && (axes == only(Axis::X) || !has(axes, Axis::X)))
      reads.push_back({id, has(axes, Axis::X) ? SharedRead::Column : SharedRead::Row});
  }
}

}  // namespace

Sharing find_sharing(const Inlined& program, const Fusion& fusion, Id stage) {
  const AxisSet domain = program.axes(fusion.stages[stage].domain);
  Sharing sharing;
  for (const Id loop : domain != 0 ? loops_of(program, fusion, stage) : std::set<Id>{}) {
    sharing.diverges |= diverges(program, loop);
    if (!program[loop].op.as<prim::Loop>().has_test()) add_reads(program, loop, domain, sharing.reads);
  }
  sharing.square =
      std::ranges::any_of(sharing.reads, [](const SharedRead& read) { return read.by != SharedRead::Group; });
  std::size_t bytes = 0;
  std::erase_if(sharing.reads, [&](const SharedRead& read) {
    const std::size_t each_pass = kElementsInPass[read.by];
    bytes += sharing.strip() * each_pass * computed_size_of(program[read.gather].op.type);
    return bytes > kMostLocalBytes;
  });
  return sharing;
}

}  // namespace steep::detail::jit
