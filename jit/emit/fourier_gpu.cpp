// A Fourier transform on a GPU. A team of work items takes one set, and each holds a few butterflies of a round in its
// registers. Between rounds, the elements change hands through local memory, one part at a time.
//
// Neighbouring work items take elements that are neighbours in memory. Those may be of one set or of several, and the
// first round may differ from the last in that.
#include <bit>

#include "jit/emit/fourier_frame.hpp"

namespace steep::detail::jit {
namespace {

/// A work item's place in its group.
struct Seat {
  Value slot;     ///< which of the group's sets it works on
  Value member;   ///< of that set's team
  Value is_live;  ///< the group's sets may reach past the last. Those repeat it, and store nothing
  Value inner, set, outer;
};

class GpuTransform {
 public:
  explicit GpuTransform(KernelWriter& kernel)
      : kernel_(kernel), code_(kernel.code), frame_(kernel), layout_(frame_.layout) {}

  void write() {
    code_.required_group = layout_.team * layout_.sets_in_group;
    const std::size_t last = layout_.rounds.size() - 1;
    const Seat reader = take_seat(layout_.reads_across());
    const Seat writer =
        last > 0 && layout_.reads_across() != layout_.writes_across() ? take_seat(layout_.writes_across()) : reader;
    if (last > 0) declare_local_memory();

    BothParts held = registers_for(0);
    read_operands(reader, held);
    take_round(0, reader, held);
    for (std::size_t round = 1; round <= last; ++round) {
      const Seat& seat = round == last ? writer : reader;
      const BothParts next = registers_for(round);
      for (std::size_t part = 0; part < 2; ++part) {
        if (round > 1 || part > 0) code_.add(statement::Barrier{.local = true});
        hand_over(round - 1, reader, held[part]);
        code_.add(statement::Barrier{.local = true});
        take_over(round, seat, next[part]);
      }
      held = next;
      take_round(round, seat, held);
    }
    write_results(last, writer, held);
  }

 private:
  /// One of the elements that a work item holds in a round.
  struct Held {
    Value index;   ///< in its registers
    Value j, t;    ///< its butterfly, and its place in that
    Value exists;  ///< a team may have more places than the set has butterflies. Those repeat the last
  };

  Seat take_seat(bool across) {
    // The mask tells the compiler how small it is.
    const Value item = code_.let(cast(local_id(), Type::I32) & (std::bit_ceil(code_.required_group) - 1));
    const Value group = code_.let(cast(kernel_.signature.work_item() / code_.required_group, code_.index_type()));
    Seat seat;
    seat.slot = code_.read(across ? item % layout_.sets_in_group : item / layout_.team, code_.new_name("slot"));
    seat.member = code_.read(across ? item / layout_.sets_in_group : item % layout_.team, code_.new_name("member"));
    const Value wanted = code_.let(group * layout_.sets_in_group + seat.slot), sets = kernel_.signature.size("results");
    const Value number = code_.let(minimum(wanted, sets - 1));
    const Value inner = layout_.has_inner ? kernel_.signature.size("inner") : frame_.count(1);
    const Value rest = code_.let(number / inner), in_line = frame_.count(layout_.sets_in_line);
    seat.is_live = code_.let(wanted < sets);
    seat.inner = code_.let(number % inner);
    seat.set = code_.let(rest % in_line);
    seat.outer = code_.let(rest / in_line);
    return seat;
  }

  std::size_t butterflies_each(std::size_t round) const { return divide_up(frame_.butterflies(round), layout_.team); }

  BothParts registers_for(std::size_t round) {
    const std::size_t count = butterflies_each(round) * frame_.radix(round);
    return {code_.array(code_.new_name("re"), {frame_.type}, count),
            code_.array(code_.new_name("im"), {frame_.type}, count)};
  }

  /// Opens a loop over a work item's butterflies. It is the first of each that is meant.
  Held open_butterflies(std::size_t round, const Seat& seat, Unroll unroll) {
    const Value turn = code_.counter(code_.new_name("turn"), Type::I32);
    code_.open(For{turn, 0, turn < butterflies_each(round), turn + 1, unroll});
    const std::size_t count = frame_.butterflies(round);
    const Value j = code_.let(seat.member + turn * layout_.team), first = code_.let(turn * frame_.radix(round));
    if (count % layout_.team == 0) return {first, j, 0, 1};
    return {first, code_.let(minimum(j, count - 1)), 0, code_.let(j < count)};
  }

  template <class Visit>
  void each_held(std::size_t round, const Seat& seat, Unroll unroll, Visit visit) {
    const Held first = open_butterflies(round, seat, unroll);
    const Value t = code_.counter(code_.new_name("t"), Type::I32);
    code_.open(For{t, 0, t < frame_.radix(round), t + 1, unroll});
    visit(Held{first.index + t, first.j, t, first.exists});
    code_.close();
    code_.close();
  }

  void read_operands(const Seat& seat, const BothParts& held) {
    const bool is_light = frame_.is_light(kernel_.program.operands(layout_.id).first(2));
    each_held(0, seat, is_light ? kUnrollFully : kNeverUnroll, [&](const Held& each) {
      const Value along = frame_.read_position(seat.set, each.j + each.t * frame_.butterflies(0));
      const BothParts parts = frame_.read({{seat.inner}, {along}, {seat.outer}}, {});
      for (std::size_t part = 0; part < 2; ++part) code_.store(held[part], each.index, parts[part]);
    });
  }

  void take_round(std::size_t round, const Seat& seat, const BothParts& held) {
    const Held first = open_butterflies(round, seat, kUnrollFully);
    std::vector<BothParts> elements(frame_.radix(round));
    for (std::size_t t = 0; t < elements.size(); ++t)
      elements[t] = {code_.read(load(held[0], first.index + t)), code_.read(load(held[1], first.index + t))};
    elements = frame_.take_round(round, {seat.set}, first.j, std::move(elements));
    for (std::size_t t = 0; t < elements.size(); ++t) {
      for (std::size_t part = 0; part < 2; ++part) code_.store(held[part], first.index + t, elements[t][part]);
    }
    code_.close();
  }

  void write_results(std::size_t round, const Seat& seat, const BothParts& held) {
    each_held(round, seat, frame_.is_light(kernel_.stage().stores) ? kUnrollFully : kNeverUnroll,
              [&](const Held& each) {
                const Scope exists(code_, If{small_integer(each.exists) ? seat.is_live : seat.is_live && each.exists});
                const Value u = frame_.first_result(round, each.j) + each.t * frame_.span_before(round);
                frame_.write({{seat.inner}, {frame_.write_position(seat.set, u)}, {seat.outer}}, {},
                             {code_.read(load(held[0], each.index)), code_.read(load(held[1], each.index))});
              });
  }

  /// Strides that are powers of two would all meet in one bank of local memory. So such a set gets a gap after each
  /// 128 bytes, and sets lie an odd number of elements apart.
  void declare_local_memory() {
    constexpr std::size_t kBytesOfAllBanks = 128;
    const std::size_t size = size_of(frame_.type), run = kBytesOfAllBanks / size;
    const std::size_t with_gaps =
        (layout_.set_size + (std::has_single_bit(layout_.set_size) ? layout_.set_size / run : 0)) | 1;
    const bool has_room = with_gaps * layout_.sets_in_group * size <= code_.target().local_memory;
    gap_bits_ = has_room && std::has_single_bit(layout_.set_size) ? std::countr_zero(run) : 0;
    pitch_ = has_room ? with_gaps : layout_.set_size;
    local_ = code_.array("exchange", {frame_.type}, pitch_ * layout_.sets_in_group, Space::Local);
  }

  /// Of the element `first + offset`. Where there are gaps those two share no bit, so each can count its own.
  Value place_of(const Seat& seat, const Value& first, const Value& offset) {
    const auto with_gaps = [&](const Value& u) { return gap_bits_ == 0 ? u : u + (u >> gap_bits_); };
    return code_.let(seat.slot * pitch_ + with_gaps(first)) + with_gaps(offset);
  }

  void hand_over(std::size_t round, const Seat& seat, const Value& registers) {
    each_held(round, seat, kUnrollFully, [&](const Held& each) {
      const Scope exists(code_, If{each.exists});
      code_.store(local_, place_of(seat, frame_.first_result(round, each.j), each.t * frame_.span_before(round)),
                  load(registers, each.index));
    });
  }

  void take_over(std::size_t round, const Seat& seat, const Value& registers) {
    each_held(round, seat, kUnrollFully, [&](const Held& each) {
      code_.store(registers, each.index, load(local_, place_of(seat, each.j, each.t * frame_.butterflies(round))));
    });
  }

  KernelWriter& kernel_;
  Code& code_;
  const FourierFrame frame_;
  const FourierLayout& layout_;
  Value local_;
  std::size_t pitch_ = 0;
  int gap_bits_ = 0;
};

}  // namespace

void write_fourier_for_gpu(KernelWriter& kernel) { GpuTransform(kernel).write(); }

}  // namespace steep::detail::jit
