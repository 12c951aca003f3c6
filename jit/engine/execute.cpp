// A step first gets its memory and a list of launches, which changes no element. Then the launches are queued one by
// one. So whatever fails can be tried again, and no write in place happens twice.
#include "jit/engine/execute.hpp"

#include <algorithm>

#include "core/ir/loops.hpp"
#include "core/support/log.hpp"
#include "jit/emit/fourier_layout.hpp"
#include "jit/emit/product_tiles.hpp"
#include "jit/emit/scan_tiles.hpp"
#include "jit/emit/sum_steps.hpp"
#include "jit/engine/merged_run.hpp"
#include "jit/engine/sequence.hpp"

namespace steep::detail::jit {

using From = Argument::From;

Execution::Execution(Workspace& workspace, const BuiltPlan& built, const Trace& trace)
    : workspace_(workspace),
      device_(workspace.runner.device()),
      target_(workspace.runner.target()),
      built_(built),
      trace_(trace),
      buffers_(trace.program.size()) {}

Execution::~Execution() = default;

std::unique_ptr<Download> Execution::run(Reading reading) {
  std::unique_ptr<Download> download = reading.copy != kNone ? device_.expect_mail() : nullptr;
  if (download) mailed_ = reading.copy;
  for (; step_ < built_.plan.steps.size(); ++step_) {
    const Step& step = built_.plan.steps[step_];
    if (step.is_empty) continue;
    if (step.merged) {
      run_merged(*step.merged, step.kernel);
    } else if (step.whole != kNone) {
      run_whole(step);
    } else {
      run_kernels(step);
    }
    if (!download && std::ranges::count(step.results, reading.result) != 0)
      download = device_.start_download(buffers_[reading.result]);
    for (const Id id : step.last_reads) workspace_.release(buffers_[id]);
  }
  step_ = covered_ = 0;
  return download;
}

void Execution::run_whole(const Step& step) {
  const Program& program = trace_.program;
  const Id id = step.whole;
  if (program[id].op.is<prim::Blank>()) {
    buffers_[id] = workspace_.allocate(trace_.bytes(id));
    return;
  }
  if (!program[id].has_body()) {
    workspace_.flush_rider();
    std::vector<DeviceArray> operands;
    for (const Id from : program.operands(id))
      operands.push_back({buffers_[from], trace_.type(from), trace_.shape(from), trace_.bindings.values[from]});
    buffers_[id] = workspace_.runner.library().run(program[id].op, operands, trace_.shape(id));
    return;
  }

  std::unique_ptr<LoopRun>& loop = loops_[id];
  if (!loop) loop = std::make_unique<LoopRun>(workspace_, trace_, id);
  if (!loop->is_running()) {
    workspace_.flush_rider();
    std::vector<BufferPtr> operands;
    each_read(program, id, [&](Id from, Access) { operands.push_back(buffers_[from]); });
    loop->start(std::move(operands), most_passes(trace_, id));
    // The loop may write over what only it holds.
    for (const Id operand : step.last_reads) buffers_[operand].reset();
  }
  const std::vector<BufferPtr> carries = loop->finish();
  for (const Id result : step.results) buffers_[result] = carries[program[result].op.as<prim::Result>().index];
}

void Execution::run_merged(const Merged& merged, const KernelPlan& plan) {
  workspace_.flush_rider();
  if (!merged_) merged_ = std::make_unique<MergedRun>(workspace_, merged, trace_, kernel(plan).largest_group);
  merged_->allocate(buffers_, mailed_);
  while (merged_->has_next_launch()) {
    prepared_ = 0;
    add_launch(plan, merged_->geometries());
    workspace_.submit(launches_[0]);
    merged_->note_launch();
  }
  merged_->give_results(buffers_);
  merged_.reset();
}

void Execution::run_kernels(const Step& step) {
  if (step_ >= covered_) prepare(step);
  for (; queued_ < prepared_; ++queued_) {
    workspace_.submit(launches_[queued_]);
    if (workspace_.rider.carrier == &step) workspace_.forget_rider();
  }
  workspace_.release(partials_);
}

void Execution::prepare(const Step& step) {
  prepared_ = queued_ = 0;
  if (!can_take_rider(step)) workspace_.flush_rider();
  allocate_results(step);
  if (step.work.form == Form::Scan) {
    prepare_scan(step);
  } else if (step.work.form == Form::ScanInTiles) {
    prepare_scan_in_tiles(step);
  } else if (step.work.form == Form::Product) {
    prepare_product(step);
  } else if (step.work.form == Form::Fourier) {
    prepare_fourier(step);
  } else if (step.work.form == Form::Along || step.work.form == Form::Across) {
    prepare_reduction(step);
  } else if (step.work.sums_in_steps) {
    prepare_sum(step);
  } else {
    prepare_map(step);
  }
  covered_ = std::max(covered_, step_ + 1);
}

void Execution::allocate_results(const Step& step) {
  for (const auto& [result, operand] : step.overwrites) {
    if (buffers_[result] || result == mailed_) continue;
    const bool is_last_read = !step.must_copy && std::ranges::count(step.last_reads, operand) != 0;
    if (is_last_read && buffers_[operand] && workspace_.claim(buffers_[operand])) {
      buffers_[result] = buffers_[operand];
    } else if (result == step.writer) {
      log(Topic::Schedule, "{} of {} copies its array, because something still needs the old one",
          name_of(trace_.program[result].op), to_string(trace_.shape(result)));
      buffers_[result] = device_.copy(*buffers_[operand]);
    }
  }
  for (const Id id : step.results) {
    if (id != mailed_ && !buffers_[id]) buffers_[id] = workspace_.allocate(trace_.bytes(id));
  }
}

Geometry Execution::geometry(const Step& step) const {
  Workload work = step.work;
  work.cost = step.cost.for_each_element(trace_.bindings) + step.work.cost - step.cost.each;
  const Shape& domain = trace_.shape(step.domain);
  const std::size_t largest_group = kernel(step.kernel).largest_group;
  if (step.writer == kNone) return geometry_of(work, domain, target_, largest_group);
  return scatter_geometry(work, domain, trace_.shape(step.writer).size(), target_, largest_group);
}

void Execution::prepare_map(const Step& step) {
  Geometry own = geometry(step);
  const bool carries = workspace_.rider.carrier != nullptr;
  if (own.global > kLongestTail) own.backwards = workspace_.turn_around();
  if (carries) own.tail = workspace_.rider.elements;
  add_launch(step.kernel, own);
  if (step.carrier != kNone && !carries && prepared_ == 1 && trace_.shape(step.domain).size() <= kLongestRider)
    wait_as_rider(step);
}

void Execution::prepare_sum(const Step& step) {
  Geometry own = geometry(step);
  if (own.slots > 0) partials_ = workspace_.allocate(sum_bytes(trace_.type(step.writer), own));
  // A single work-group takes all the steps in one launch.
  if (own.global == own.local) return add_launch(step.kernel, own);
  for (const std::size_t end = own.end_step; own.step < end; ++own.step) {
    own.end_step = own.step + 1;
    if (own.step != kSettle || own.guesses != 0) add_launch(step.kernel, own);
  }
}

void Execution::prepare_reduction(const Step& step) {
  Geometry own = geometry(step);
  const bool is_split = own.segments > 1;
  // Some later steps may be done in the same launch.
  std::size_t more = is_split ? 0 : step.parts - 1 - step.part;
  own.parts = ((std::size_t{2} << more) - 1) << step.part;
  if (step.work.has_tail && trace_.shape((&step + 1)->domain).size() <= kLongestTail) {
    own.tail = trace_.shape((&step + 1)->domain).size();
    more = 1;
  }
  for (const Step& later : std::span(&step + 1, more)) allocate_results(later);
  if (is_split && step.segment_bytes > 0)
    partials_ = workspace_.allocate(step.segment_bytes * own.segments * own.results);
  add_launch(step.kernel, own);
  if (is_split && step.finish)
    add_launch(*step.finish, finish_geometry(own, target_, kernel(*step.finish).largest_group));
  covered_ = step_ + 1 + more;
}

void Execution::prepare_scan_in_tiles(const Step& step) {
  const ScanLaunches launches =
      launches_of_scan_in_tiles({trace_.shape(step.domain), step.work.axes}, trace_.type(step.writer), target_);
  if (launches.scratch_bytes > 0) partials_ = workspace_.allocate(launches.scratch_bytes);
  for (const Geometry& own : launches.geometries) add_launch(step.kernel, own);
}

void Execution::prepare_scan(const Step& step) {
  struct Level {
    const KernelPlan* plan;
    Split lines;
    std::size_t elements_at, totals_at;
  };
  std::size_t slots = 0;
  const auto geometry_at = [&](const Level& level, bool totals) {
    Geometry own = scan_geometry(step.work, level.lines, totals, target_, kernel(*level.plan).largest_group);
    own.elements_at = level.elements_at;
    own.totals_at = level.totals_at;
    own.slots = slots;
    return own;
  };
  // The partials hold the totals of each level's blocks, which are the elements of the next.
  std::vector<Level> levels{{&step.kernel, Split(trace_.shape(step.domain), step.work.axes), 0, 0}};
  for (std::size_t blocks = 0; step.finish && (blocks = geometry_at(levels.back(), false).segments) > 1;) {
    Level next{&*step.finish, levels.back().lines, levels.back().totals_at, 0};
    next.lines.length = blocks - 1;
    next.totals_at = next.elements_at + next.lines.inner * next.lines.length * next.lines.outer;
    levels.push_back(next);
  }
  slots = levels.back().totals_at;
  const std::size_t fields = trace_.program[step.writer].arity;
  if (slots > 0) partials_ = workspace_.allocate(slots * fields * size_of(trace_.type(step.writer)));
  for (const Level& level : std::span(levels).first(levels.size() - 1))
    add_launch(*level.plan, geometry_at(level, true));
  for (std::size_t k = levels.size(); k-- > 0;) add_launch(*levels[k].plan, geometry_at(levels[k], false));
}

void Execution::prepare_product(const Step& step) {
  const ProductLaunches launches = product_launches({trace_, step.domain}, target_, device_.memory_limit());
  if (launches.scratch_bytes > 0) partials_ = workspace_.allocate(launches.scratch_bytes);
  for (const Geometry& own : launches.geometries) {
    add_launch(step.kernel, own);
    if (step.finish) add_launch(*step.finish, join_geometry(own, target_, kernel(*step.finish).largest_group));
  }
}

void Execution::prepare_fourier(const Step& step) {
  const auto [own, scratch_bytes] = fourier_launch(trace_, step.domain, target_, device_.memory_limit());
  if (scratch_bytes > 0) partials_ = workspace_.allocate(scratch_bytes);
  add_launch(step.kernel, own);
}

std::uint64_t Execution::number(const Argument& from, std::span<const Geometry> geometries) const {
  if (from.from == From::Geometry) return geometries[from.id].*from.field;
  const Bindings& bindings = from.binding.within(trace_.bindings);
  const std::uint32_t position = from.binding.position;
  return from.from == From::Number ? bindings.values[position] : bindings.shapes[position][from.axis];
}

const BufferPtr& Execution::overflow(const KernelPlan& plan, std::span<const Geometry> geometries) {
  std::vector<std::uint64_t> words;
  words.reserve(plan.arguments.overflow.size());
  for (const Argument& extra : plan.arguments.overflow) words.push_back(number(extra, geometries));
  Overflow& last = overflows_[&plan];
  if (last.words != words) last = {words, workspace_.filled(words)};
  return last.buffer;
}

KernelArgument Execution::argument(const Argument& from, const KernelPlan& plan, std::span<const Geometry> geometries) {
  switch (from.from) {
    case From::Array:
      return from.id == mailed_ ? device_.mailbox() : buffers_[from.id];
    case From::Partials:
      return merged_ ? merged_->partials() : partials_;
    case From::Slot:
      return merged_->slot(from.id) ? merged_->slot(from.id) : device_.mailbox();
    case From::Meetings:
      return device_.meetings();
    case From::Progress:
      return merged_->progress();
    case From::Arrivals:
      return device_.arrivals();
    case From::Table:
      return workspace_.table_of(trace_.bindings);
    case From::Overflow:
      return overflow(plan, geometries);
    default:
      return {number(from, geometries), computed_size_of(from.type)};
  }
}

void Execution::add_launch(const KernelPlan& plan, std::span<const Geometry> geometries) {
  const Geometry& geometry = geometries[0];
  const Rider& rider = workspace_.rider;
  const bool takes_first_item = plan.arguments.takes_first_item;
  const std::size_t most =
      takes_first_item ? device_.facts().largest_launch / geometry.local * geometry.local : geometry.global;
  for (std::size_t first = 0; first < geometry.global; first += most) {
    if (prepared_ == launches_.size()) launches_.emplace_back();
    Launch& launch = launches_[prepared_];
    launch.start(kernel(plan), {{std::min(most, geometry.global - first), 1, 1}, {geometry.local, 1, 1}});
    std::size_t riders = 0;
    for (const Argument& each : plan.arguments.passed) {
      const bool is_waiting = each.of_rider && rider.carrier != nullptr;
      launch.pass(is_waiting ? rider.arguments[riders++] : argument(each, plan, geometries));
    }
    if (takes_first_item) launch.pass(first);
    launch.finish();
    ++prepared_;
  }
}

bool Execution::can_take_rider(const Step& step) const {
  const Rider& rider = workspace_.rider;
  const auto needs_rider = [&](const Argument& each) {
    return each.from == From::Array && !each.of_rider && std::ranges::count(rider.writes, buffers_[each.id]) != 0;
  };
  return rider.carrier == &step && std::ranges::none_of(step.kernel.arguments.passed, needs_rider);
}

void Execution::wait_as_rider(const Step& step) {
  Rider& rider = workspace_.rider;
  const Step& carrier = built_.plan.steps[step.carrier];
  rider.arguments.clear();
  for (const Argument& each : carrier.kernel.arguments.passed) {
    if (each.of_rider) rider.arguments.push_back(argument(each, carrier.kernel, {}));
  }
  for (const Argument& each : step.kernel.arguments.passed) {
    if (each.from == From::Array && !each.of_rider) rider.reads.push_back(buffers_[each.id]);
    if (each.from == From::Overflow) rider.reads.push_back(overflow(step.kernel));
  }
  for (const Id result : step.results) rider.writes.push_back(buffers_[result]);
  rider.elements = trace_.shape(step.domain).size();
  std::swap(rider.alone, launches_[--prepared_]);
  rider.carrier = &carrier;
}

}  // namespace steep::detail::jit
