// A Fourier transform on a CPU. Each lane of a vector takes a set of its own, so no round moves anything between lanes.
//
// A work item copies 16 sets to its scratch memory, takes them through the rounds there, and stores the results. Each
// butterfly writes over what it read, which keeps more in the cache, but leaves the results in digit-reversed *slots*.
// Where a set's own elements lie side by side in an array, it turns squares of 16 x 16 after the copy, or before the
// stores.
#include "jit/emit/fourier_frame.hpp"

namespace steep::detail::jit {
namespace {

class CpuTransform {
 public:
  explicit CpuTransform(KernelWriter& kernel)
      : kernel_(kernel), code_(kernel.code), frame_(kernel), layout_(frame_.layout) {}

  void write() {
    const Value scratch = as_array_of(kernel_.signature.partials(), frame_.type, kLanes);
    copy_ = code_.read(scratch + global_id() * scratch_vectors(layout_), "copy");
    find_sets(open_tasks(kernel_));
    if (layout_.reads_across()) {
      read_across();
    } else {
      read_along();
    }
    for (std::size_t round = 0; round < layout_.rounds.size(); ++round) take_round(round);
    if (layout_.writes_across()) {
      write_across();
    } else {
      write_along();
    }
    code_.close();
  }

 private:
  static constexpr int kLanes = 16;

  /// The lanes count along one of `inner_`, `set_` and `outer_`, within a run that fourier_launch has chosen.
  void find_sets(const Value& task) {
    const Value vectors = kernel_.signature.size("vectors"), length = kernel_.signature.size("length");
    const Value run = position(kernel_, "run", task / vectors);
    const Index within = ramp(kernel_, task % vectors * kLanes);
    lanes_ = lanes_before(kernel_, within, length);
    inner_ = set_ = outer_ = {frame_.count(0)};
    const Value in_line = frame_.count(layout_.sets_in_line);
    if (layout_.has_inner) {
      inner_ = within;
      set_ = {code_.let(run % in_line)};
      outer_ = {code_.let(run / in_line)};
    } else if (layout_.reads_across()) {
      const Value number = code_.let(run * length + within.base);
      set_ = {code_.let(number % in_line),
              layout_.span % kLanes == 0 ? Index::Pattern::Aligned : Index::Pattern::Adjacent};
      outer_ = {code_.let(number / in_line)};
    } else {
      outer_ = within;
    }
  }

  Value open_loop(std::string_view name, const Value& end, int step = 1) {
    Value counter = code_.counter(code_.new_name(name), code_.index_type());
    code_.open(For{counter, 0, counter < end, counter + step, kNeverUnroll});
    return counter;
  }

  BothParts get(const Value& u) { return {code_.read(load(copy_, u * 2)), code_.read(load(copy_, u * 2 + 1))}; }
  void put(const Value& u, const BothParts& parts) {
    code_.store(copy_, u * 2, parts[0]);
    code_.store(copy_, u * 2 + 1, parts[1]);
  }

  void read_across() {
    const Value u = open_loop("u", frame_.count(layout_.set_size));
    put(u, frame_.read({inner_, {frame_.read_position(set_.base, u), along_pattern()}, outer_}, lanes_));
    code_.close();
  }

  void write_across() {
    const Value u = open_loop("u", frame_.count(layout_.set_size));
    frame_.write({inner_, {frame_.write_position(set_.base, u), along_pattern()}, outer_}, lanes_, get(slot_of(u)));
    code_.close();
  }

  Index::Pattern along_pattern() const { return set_.is_ramp() ? Index::Pattern::Adjacent : Index::Pattern::Same; }

  /// How far apart the slots of a round's butterfly are.
  std::size_t distance(std::size_t round) const { return frame_.butterflies(round) / frame_.span_before(round); }

  /// Where a result lies after the last round. The rest of the last square stays where it is.
  Value slot_of(const Value& u) {
    Value slot = frame_.count(0);
    for (std::size_t round = 0; round < layout_.rounds.size(); ++round)
      slot = code_.let(slot + u / frame_.span_before(round) % frame_.radix(round) * distance(round));
    return layout_.set_size % kLanes == 0 ? slot : code_.let(choose(u < frame_.count(layout_.set_size), slot, u));
  }

  /// The earlier rounds have left blocks of slots, whose butterflies share their twiddles.
  void take_round(std::size_t round) {
    const std::size_t apart = distance(round), radix = frame_.radix(round);
    const Value block = open_loop("block", frame_.count(layout_.set_size), static_cast<int>(apart * radix));
    Value j = frame_.count(0);
    for (std::size_t earlier = 0; earlier < round; ++earlier)
      j = code_.let(j + block / distance(earlier) % frame_.radix(earlier) * frame_.span_before(earlier));
    const Value first = code_.let(block + open_loop("within", frame_.count(apart)));
    std::vector<BothParts> elements(radix);
    for (std::size_t t = 0; t < radix; ++t) elements[t] = get(first + t * apart);
    elements = frame_.take_round(round, set_, j, std::move(elements));
    for (std::size_t t = 0; t < radix; ++t) put(first + t * apart, elements[t]);
    code_.close();
    code_.close();
  }

  /// Transposes the squares that hold the elements before `end`. That makes a vector of each element from a vector of
  /// each 16 elements of a set, or the reverse.
  void turn(const Value& end, bool has_results, const std::array<bool, 2>& needs_part) {
    const Value first = open_loop("first", end, kLanes);
    const Value places = code_.array(code_.new_name("places"), {Type::I32}, kLanes), row = open_loop("row", kLanes);
    const Value u = code_.let(first + row);
    code_.store(places, row, cast((has_results ? slot_of(u) : u) * 2, Type::I32));
    code_.close();
    for (std::size_t part = 0; part < 2; ++part) {
      if (needs_part[part])
        code_.add(statement::Call{call_helper("transpose_at", {frame_.type, kLanes}, {}, {copy_ + part, places})});
    }
    code_.close();
  }

  Lanes lanes_along(const Value& first) {
    return layout_.set_size % kLanes == 0 ? Lanes{kLanes}
                                          : lanes_before(kernel_, {first}, frame_.count(layout_.set_size));
  }

  /// Each line is one set, and is read from end to end. Lanes past the last line repeat it.
  void read_along() {
    const Value size = frame_.count(layout_.set_size);
    const Value end = layout_.transform.pads ? frame_.extent_of_operands() : size;
    const Value lane = open_loop("lane", kLanes);
    const Index line{position(kernel_, "line", outer_.base + minimum(lane, lanes_.live - 1))};
    const Value first = open_loop("first", end, kLanes);
    put(first + lane, frame_.read({inner_, {first, Index::Pattern::Adjacent}, line}, lanes_along(first)));
    code_.close();
    code_.close();
    turn(end, false, {!frame_.is_constant(0), !frame_.is_constant(1)});
    if (!layout_.transform.pads) return;
    const Value zeros = code_.let(widened(literal(frame_.type, 0), kLanes));
    put(end + open_loop("u", code_.let(size - end)), {zeros, zeros});
    code_.close();
  }

  void write_along() {
    const Value end = code_.let(minimum(frame_.count(layout_.set_size), frame_.extent_of_result()));
    turn(end, true, {frame_.uses_result(0), frame_.uses_result(1)});
    const Value lane = open_loop("lane", lanes_.live);
    const auto of_lane = [&](const Index& index) {
      return index.is_ramp() ? code_.let(index.base + lane) : index.base;
    };
    const Value first = open_loop("first", end, kLanes);
    const Index along{frame_.write_position(of_lane(set_), first), Index::Pattern::Adjacent};
    frame_.write({inner_, along, {of_lane(outer_)}}, lanes_along(first), get(slot_of(code_.let(first + lane))));
    code_.close();
    code_.close();
  }

  KernelWriter& kernel_;
  Code& code_;
  const FourierFrame frame_;
  const FourierLayout& layout_;
  Value copy_;  ///< in scratch memory
  Index inner_, set_, outer_;
  Lanes lanes_;
};

}  // namespace

void write_fourier_for_cpu(KernelWriter& kernel) { CpuTransform(kernel).write(); }

}  // namespace steep::detail::jit
