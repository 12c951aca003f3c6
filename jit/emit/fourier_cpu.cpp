// A Fourier transform on a CPU. Each lane of a vector takes a set of its own, so no round moves anything between lanes.
//
// A work item copies 16 sets to its scratch memory, takes them through the rounds between two copies there, and stores
// the results. Where a set's own elements lie side by side in an array, it turns squares of 16 x 16 on the way.
#include "jit/emit/fourier_frame.hpp"

namespace steep::detail::jit {
namespace {

class CpuTransform {
 public:
  explicit CpuTransform(KernelWriter& kernel)
      : kernel_(kernel), code_(kernel.code), frame_(kernel), layout_(frame_.layout) {}

  void write() {
    const Value scratch = as_array_of(kernel_.signature.partials(), frame_.type, kLanes);
    const Value first = code_.read(scratch + global_id() * scratch_vectors(layout_), "first_copy");
    std::array copies{first, code_.read(first + scratch_vectors(layout_) / 2, "second_copy")};
    find_sets(open_tasks(kernel_));
    if (layout_.reads_across()) {
      read_across(copies[0]);
    } else {
      read_along(copies[0]);
    }
    for (std::size_t round = 0; round < layout_.rounds.size(); ++round) {
      take_round(round, copies[0], copies[1]);
      std::swap(copies[0], copies[1]);
    }
    if (layout_.writes_across()) {
      write_across(copies[0]);
    } else {
      write_along(copies[0]);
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

  BothParts get(const Value& copy, const Value& u) {
    return {code_.read(load(copy, u * 2)), code_.read(load(copy, u * 2 + 1))};
  }
  void put(const Value& copy, const Value& u, const BothParts& parts) {
    code_.store(copy, u * 2, parts[0]);
    code_.store(copy, u * 2 + 1, parts[1]);
  }

  void read_across(const Value& copy) {
    const Value u = open_loop("u", frame_.count(layout_.set_size));
    put(copy, u, frame_.read({inner_, {frame_.read_position(set_.base, u), along_pattern()}, outer_}, lanes_));
    code_.close();
  }

  void write_across(const Value& copy) {
    const Value u = open_loop("u", frame_.count(layout_.set_size));
    frame_.write({inner_, {frame_.write_position(set_.base, u), along_pattern()}, outer_}, lanes_, get(copy, u));
    code_.close();
  }

  Index::Pattern along_pattern() const { return set_.is_ramp() ? Index::Pattern::Adjacent : Index::Pattern::Same; }

  void take_round(std::size_t round, const Value& from, const Value& to) {
    const Value j = open_loop("j", frame_.count(frame_.butterflies(round)));
    std::vector<BothParts> elements(frame_.radix(round));
    for (std::size_t t = 0; t < elements.size(); ++t) elements[t] = get(from, j + t * frame_.butterflies(round));
    elements = frame_.take_round(round, set_, j, std::move(elements));
    for (std::size_t t = 0; t < elements.size(); ++t)
      put(to, frame_.first_result(round, j) + t * frame_.span_before(round), elements[t]);
    code_.close();
  }

  /// The elements from `first` on, of each set.
  struct Square {
    Value first;
    Lanes lanes;  ///< along a set
    BothParts rows;
  };

  Square open_square() {
    const Value size = frame_.count(layout_.set_size), first = open_loop("first", size, kLanes);
    const auto rows = [&] { return code_.array(code_.new_name("square"), {frame_.type, kLanes}, kLanes); };
    return {
        first, layout_.set_size % kLanes == 0 ? Lanes{kLanes} : lanes_before(kernel_, {first}, size), {rows(), rows()}};
  }

  void turn(const Square& square) {
    for (const Value& rows : square.rows)
      code_.add(statement::Call{call_helper("transpose_square", {frame_.type, kLanes}, {}, {rows})});
  }

  /// Each line is one set. Lanes past the last line repeat it.
  void read_along(const Value& copy) {
    const Square square = open_square();
    const Value lane = open_loop("lane", kLanes);
    const Index line{position(kernel_, "line", outer_.base + minimum(lane, lanes_.live - 1))};
    const BothParts parts = frame_.read({inner_, {square.first, Index::Pattern::Adjacent}, line}, square.lanes);
    for (std::size_t part = 0; part < 2; ++part) code_.store(square.rows[part], lane, parts[part]);
    code_.close();
    turn(square);
    const Value u = open_loop("u", square.lanes.count());
    put(copy, square.first + u, {load(square.rows[0], u), load(square.rows[1], u)});
    code_.close();
    code_.close();
  }

  void write_along(const Value& copy) {
    const Square square = open_square();
    const Value u = open_loop("u", kLanes);
    const BothParts parts = get(copy, square.first + minimum(u, square.lanes.count() - 1));
    for (std::size_t part = 0; part < 2; ++part) code_.store(square.rows[part], u, parts[part]);
    code_.close();
    turn(square);
    const Value lane = open_loop("lane", lanes_.live);
    const auto of_lane = [&](const Index& index) {
      return index.is_ramp() ? code_.let(index.base + lane) : index.base;
    };
    const Index along{frame_.write_position(of_lane(set_), square.first), Index::Pattern::Adjacent};
    frame_.write({inner_, along, {of_lane(outer_)}}, square.lanes,
                 {code_.read(load(square.rows[0], lane)), code_.read(load(square.rows[1], lane))});
    code_.close();
    code_.close();
  }

  KernelWriter& kernel_;
  Code& code_;
  const FourierFrame frame_;
  const FourierLayout& layout_;
  Index inner_, set_, outer_;
  Lanes lanes_;
};

}  // namespace

void write_fourier_for_cpu(KernelWriter& kernel) { CpuTransform(kernel).write(); }

}  // namespace steep::detail::jit
