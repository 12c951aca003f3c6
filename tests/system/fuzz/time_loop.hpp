// A random simulation: loops that step, update and swap a few fields, and keep results on the way.
#pragma once

#include <array>
#include <functional>
#include <steep/range.hpp>
#include <string>
#include <vector>

#include "dice.hpp"
#include "program.hpp"

namespace steep::fuzz {

/// The number of a pass: a host integer, or the counter of a for_range or while_loop.
using Pass = std::variant<std::int64_t, Arrayi64>;

/// For what takes only host integers. That does not step unless the loop is on the host, so any number will do there.
inline std::int64_t host_number(const Pass& pass) { return pass.index() == 0 ? std::get<std::int64_t>(pass) : 0; }

/// A position along one axis that steps with the pass.
struct Position {
  std::int64_t first = 0, stride = 0;
  std::int64_t modulus = 0;  ///< 0 if it stays inside the axis without one

  template <class K>
  K operator()(const K& k) const {
    K position = first + stride * k;
    if (modulus == 0) return position;
    return position % modulus;
  }
  std::string text() const;
};

/// A box whose corner steps with the pass.
struct Box {
  Shape extents;
  std::array<Position, 3> corner;        ///< the lowest position along each axis
  std::array<int, 3> steps = {1, 1, 1};  ///< a negative one runs back to the corner
  bool by_ranges = false;                ///< or else by arrays of indices, which the reference always uses

  /// The positions along an axis, if the box's corner is at `lowest`.
  Arrayi64 indices(std::size_t axis, const Arrayi64& lowest) const;
  Range range(std::size_t axis, std::int64_t lowest, const Shape& whole) const;
  std::string text() const;
};

/// What a run changes. The three fields have one shape.
template <class T>
struct Simulation {
  /// The reference runs every loop on the host and evaluates after each statement. It also holds every value that a
  /// field has had, so that nothing is rolled, fused or written in place.
  bool is_reference = false;
  const Call* call = nullptr;  ///< if it is the function of a derivative

  std::array<Array<T>, 3> fields = {};
  Arrayi32 counts = {};   ///< of the fields' shape, for scatters that add
  Array<T> history = {};  ///< a row for each pass

  std::vector<std::pair<std::string, Array<T>>> kept = {};
  std::vector<Array<T>> old_values = {};
  std::vector<Reading> readings = {};

  bool evaluates() const { return call == nullptr || call->evaluates; }
};

template <class T>
struct Statement {
  std::string source;
  std::function<void(Simulation<T>&, const Pass&)> run;
};

/// Makes all its choices when it is constructed, so it can be run any number of times. T is float or int32_t, or double
/// for a derivative.
template <class T>
class TimeLoops {
 public:
  TimeLoops(std::uint64_t seed, int most_statements_in_a_body);
  /// What each read gave, in order.
  std::vector<Reading> run(bool is_reference) const;
  /// As the function of a derivative. Gives the fields, the history and all that was kept.
  Array<T> run(const Call&) const;
  std::string listing() const;

 private:
  static constexpr std::int64_t kMostPasses = 40;
  enum class LoopKind { Host, ForRange, While };

  // time_loop.cpp: the program, its loops and its reads.
  Shape random_shape();
  Statement<T> start();
  Statement<T> loop(int most_statements);
  Statement<T> inner_loop();
  Statement<T> body_statement();
  Statement<T> keep();
  Statement<T> read_or_eval();
  Statement<T> any_read_or_eval();
  Statement<T> in_some_passes(const Statement<T>&);
  Statement<T> read_all();

  // time_steps.cpp: statements that change the state.
  Statement<T> step();
  Statement<T> stencil_by_shifts();
  Statement<T> stencil_by_slices();
  Statement<T> stencil_by_parallel_for();
  Statement<T> swap_fields();
  Statement<T> update_box();
  Statement<T> update_slab();
  Statement<T> scatter_duplicates();
  Statement<T> scan();
  Statement<T> reduce_and_broadcast();
  Statement<T> write_history();

  // time_steps.cpp: their operands.
  std::size_t random_field();
  Axis random_axis();
  /// One of the positions below `count` in each pass.
  Position random_position(std::size_t count);
  /// A point, a row, a column or any box.
  Shape random_extents();
  Box random_box(const Shape& extents);

  Dice dice_;
  Shape shape_;
  LoopKind kind_ = LoopKind::Host;  ///< of the loop that is being generated
  std::int64_t passes_ = 1;         ///< likewise
  std::vector<Statement<T>> statements_;
};

/// Calls `action` with `field(x, y, z)` for the positions of a box. That can be read or assigned to.
template <class T, class Action>
void with_box(const Simulation<T>& s, Array<T>& field, const Box& box, const Pass& pass, Action action) {
  const auto by_indices = [&](const auto& k) {
    const auto& [x, y, z] = box.corner;
    if (box.extents.size() == 1) return field(x(k), y(k), z(k));
    if (box.extents.size() == box.extents.width) return field(box.indices(0, x(k)), y(k), z(k));
    return field(box.indices(0, x(k)), box.indices(1, y(k)), box.indices(2, z(k)));
  };
  const auto by_ranges = [&](const auto& k) {
    const auto& [x, y, z] = box.corner;
    const auto range = [&](std::size_t axis) {
      return box.range(axis, box.corner[axis](host_number(pass)), field.shape());
    };
    if (box.extents.height == 1 && box.extents.depth == 1) return field(range(0), y(k), z(k));
    if (box.extents.width == 1 && box.extents.depth == 1) return field(x(k), range(1), z(k));
    if (box.extents.depth == 1) return field(range(0), range(1), z(k));
    return field(range(0), range(1), range(2));
  };
  if (box.by_ranges && !s.is_reference) {
    action(std::visit(by_ranges, pass));
  } else {
    action(std::visit(by_indices, pass));
  }
}

template <class T>
Array<T> read_box(Simulation<T>& s, std::size_t field, const Box& box, const Pass& pass) {
  // Assigning to a variable could evaluate it, or mark it as the state of a loop.
  std::vector<Array<T>> values;
  with_box(s, s.fields[field], box, pass, [&](const Array<T>& elements) { values.push_back(elements); });
  return values.front();
}

}  // namespace steep::fuzz
