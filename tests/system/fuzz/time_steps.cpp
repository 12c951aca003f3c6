// Generates the statements that change a simulation's state: stencils, swaps, updates, scatters, scans and reductions.
#include "time_loop.hpp"

namespace steep::fuzz {
namespace {

/// Depends on every bit of both operands. Real numbers do not grow, and integers do not decay to 0 as they wrap.
template <class T>
Array<T> mix(const Array<T>& a, const Array<T>& b) {
  if constexpr (std::is_integral_v<T>) {
    return 3 * a + 2 * b;
  } else if constexpr (std::is_same_v<T, double>) {
    // The gradient of a linear step would need no tape.
    return 0.75 * a - 0.25 * sin(b);
  } else {
    return 0.75F * a - 0.25F * b;
  }
}

/// Keeps a sum of `terms` real numbers as small as its terms.
template <class T>
Array<T> scaled(const Array<T>& total, std::size_t terms) {
  if constexpr (std::is_integral_v<T>) {
    return total;
  } else {
    return total / static_cast<float>(terms);
  }
}

std::size_t dimensions_of(const Shape& shape) {
  if (shape.depth > 1) return 3;
  return shape.height > 1 ? 2 : 1;
}

/// The elements that are not on the boundary, moved by -1, 0 or 1 along one axis.
template <class T>
Array<T> interior(const Array<T>& field, Axis moved, int by) {
  Array<T> part = field;
  for (const Axis axis : std::span(kAxes).first(dimensions_of(field.shape()))) {
    const auto begin = static_cast<std::size_t>(axis == moved ? 1 + by : 1);
    part = part.slice(axis, begin, begin + field.shape()[axis] - 2);
  }
  return part;
}

/// `field`, with `values` inside its boundary along each axis from `first` on.
template <class T>
Array<T> with_interior(const Array<T>& field, const Array<T>& values, std::size_t first = 0) {
  const Axis axis = kAxes[first];
  if (field.shape()[axis] == 1) return values;
  return with_slice(field, axis, 1, with_interior(field.slice(axis, 1, field.shape()[axis] - 1), values, first + 1));
}

}  // namespace

std::string Position::text() const {
  if (stride == 0) return fmt::format("{}", first);
  if (modulus == 0) return fmt::format("{} + {} * k", first, stride);
  return fmt::format("({} + {} * k) % {}", first, stride, modulus);
}

Arrayi64 Box::indices(std::size_t axis, const Arrayi64& lowest) const {
  Shape line;
  line[kAxes[axis]] = extents[kAxes[axis]];
  const Arrayi64 ascending = Arrayi64::index(kAxes[axis], line);
  if (steps[axis] == 1) return ascending + lowest;
  if (steps[axis] == -1) return lowest + static_cast<std::int64_t>(line.size() - 1) - ascending;
  return steps[axis] * ascending + lowest;
}

Range Box::range(std::size_t axis, std::int64_t lowest, const Shape& whole) const {
  const auto count = static_cast<std::int64_t>(extents[kAxes[axis]]),
             size = static_cast<std::int64_t>(whole[kAxes[axis]]);
  const std::int64_t step = steps[axis], highest = lowest + (count - 1) * std::abs(step);
  if (step < 0) {
    Range backwards{highest, lowest - 1, step};
    // An end of -1 would count from the end.
    if (lowest == 0) backwards.end.reset();
    return backwards;
  }
  if (step == 1 && highest + 1 == size) return Range{lowest};
  // Either way of naming the end must give the same.
  return {lowest, count % 2 == 0 && highest + 1 < size ? highest + 1 - size : highest + 1, step};
}

std::string Box::text() const {
  return fmt::format("({} {} from {}, {}, {} by {}, {}, {})", by_ranges ? "ranges" : "indices", fuzz::text(extents),
                     corner[0].text(), corner[1].text(), corner[2].text(), steps[0], steps[1], steps[2]);
}

template <class T>
Statement<T> TimeLoops<T>::step() {
  const std::size_t roll = dice_.below(100);
  if (roll < 14) return stencil_by_shifts();
  if (roll < 21) return stencil_by_slices();
  if (roll < 28) return stencil_by_parallel_for();
  if (roll < 38) return swap_fields();
  if (roll < 66) return update_box();
  if (roll < 74) return update_slab();
  if (roll < 82) return scatter_duplicates();
  if (roll < 87) return scan();
  if (roll < 94) return reduce_and_broadcast();
  return write_history();
}

template <class T>
Statement<T> TimeLoops<T>::stencil_by_shifts() {
  struct Tap {
    Axis axis;
    int by;
    Edge edge;
  };
  const std::size_t to = random_field(), from = random_field();
  std::vector<Tap> taps;
  std::string source = fmt::format("u{}", to);
  for (int left = dice_.between(1, 4); left > 0; --left) {
    const Tap tap{random_axis(), dice_.one_of({-1, -1, 1, 1, -2, 2, 4, -17}),
                  dice_.one_of({Edge::Wrap, Edge::Clamp, Edge::Zero})};
    taps.push_back(tap);
    source = fmt::format("mix({}, shift(u{}, {}, {}, {}))", source, from, text(tap.axis), tap.by, text(tap.edge));
  }
  return {fmt::format("u{} = {};", to, source), [=](Simulation<T>& s, const Pass&) {
            Array<T> next = s.fields[to];
            for (const Tap& tap : taps) next = mix(next, shift(s.fields[from], tap.axis, tap.by, tap.edge));
            s.fields[to] = next;
          }};
}

template <class T>
Statement<T> TimeLoops<T>::stencil_by_slices() {
  const std::size_t to = random_field(), from = random_field();
  return {fmt::format("u{0} = with_interior(u{0}, a star stencil of slices of u{1});", to, from),
          [=](Simulation<T>& s, const Pass&) {
            const Array<T>& field = s.fields[from];
            Array<T> next = interior(field, Axis::X, 0);
            for (const Axis axis : std::span(kAxes).first(dimensions_of(field.shape())))
              next = mix(next, mix(interior(field, axis, -1), interior(field, axis, 1)));
            s.fields[to] = with_interior(s.fields[to], next);
          }};
}

template <class T>
Statement<T> TimeLoops<T>::stencil_by_parallel_for() {
  const std::size_t to = random_field(), from = random_field();
  const bool adds = dice_.percent(25);
  const int dy = shape_.height > 1 ? 1 : 0, dz = shape_.depth > 1 ? 1 : 0;
  Shape inside = shape_;
  for (const Axis axis : std::span(kAxes).first(dimensions_of(shape_))) inside[axis] -= 2;
  return {fmt::format("parallel_for(the interior) u{}(x, y, z) {} a stencil of u{};", to, adds ? "+=" : "=", from),
          [=](Simulation<T>& s, const Pass&) {
            Array<T>&out = s.fields[to], &in = s.fields[from];
            parallel_for(inside, [&](const Arrayi64& i, const Arrayi64& j, const Arrayi64& l) {
              const Arrayi64 x = i + 1, y = j + dy, z = l + dz;
              const Array<T> next = mix(mix<T>(in(x - 1, y, z), in(x, y + dy, z)),  //
                                        mix<T>(in(x, y, z - dz), in(x + 1, y - dy, z + dz)));
              if (adds) {
                out(x, y, z) += scaled(next, 8);
              } else {
                out(x, y, z) = next;
              }
            });
          }};
}

template <class T>
Statement<T> TimeLoops<T>::swap_fields() {
  const std::size_t roll = dice_.below(100);
  if (roll < 35)
    return {"std::swap(u0, u1);", [](Simulation<T>& s, const Pass&) { std::swap(s.fields[0], s.fields[1]); }};
  if (roll < 50) return {"u1 = u0;", [](Simulation<T>& s, const Pass&) { s.fields[1] = s.fields[0]; }};
  if (roll < 65) {
    return {"std::swap(u0, u1), std::swap(u1, u2);", [](Simulation<T>& s, const Pass&) {
              std::swap(s.fields[0], s.fields[1]);
              std::swap(s.fields[1], s.fields[2]);
            }};
  }
  const Axis axis = random_axis();
  return {fmt::format("next = mix(u1, shift(u0, {}, 1)), u1 = u0, u0 = next;", text(axis)),
          [=](Simulation<T>& s, const Pass&) {
            const Array<T> next = mix(s.fields[1], shift(s.fields[0], axis, 1));
            s.fields[1] = s.fields[0];
            s.fields[0] = next;
          }};
}

template <class T>
Statement<T> TimeLoops<T>::update_box() {
  const std::size_t to = random_field(), from = dice_.percent(60) ? to : random_field();
  const Box target = random_box(random_extents());
  const bool adds = dice_.percent(50), reads = dice_.percent(80);
  // Besides any other box, the values may come from the same one, or from a point that is broadcast.
  const std::size_t roll = dice_.below(100);
  const Box origin = roll < 20 ? target : random_box(roll < 35 ? Shape() : target.extents);
  return {fmt::format("u{}{} {} {};", to, target.text(), adds ? "+=" : "=",
                      reads ? fmt::format("mix(u{}{}, k)", from, origin.text()) : "k"),
          [=](Simulation<T>& s, const Pass& pass) {
            Array<T> values = std::visit([](const auto& k) { return cast<T>(Arrayi64(k)); }, pass);
            if (reads) values = mix(read_box(s, from, origin, pass), values);
            with_box(s, s.fields[to], target, pass, [&]<class Elements>(Elements&& elements) {
              if (adds) {
                std::forward<Elements>(elements) += scaled(values, 8);
              } else {
                std::forward<Elements>(elements) = values;
              }
            });
          }};
}

template <class T>
Statement<T> TimeLoops<T>::update_slab() {
  const std::size_t to = random_field(), from = dice_.percent(70) ? to : random_field();
  const Axis axis = random_axis();
  const std::size_t thickness = dice_.percent(50) ? 1 : 1 + dice_.below(shape_[axis] - 1);
  Position target = random_position(shape_[axis] - thickness + 1);
  Position origin = random_position(shape_[axis] - thickness + 1);
  // Slices take only host integers.
  if (kind_ != LoopKind::Host) target.stride = origin.stride = 0;
  const bool reverses = dice_.percent(25);
  return {fmt::format("u{0} = with_slice(u{0}, {1}, {2}, 1 + {3}({4} slices of u{5} from {6}));", to, text(axis),
                      target.text(), reverses ? "reverse" : "", thickness, from, origin.text()),
          [=](Simulation<T>& s, const Pass& pass) {
            const std::int64_t k = host_number(pass);
            const auto begin = static_cast<std::size_t>(origin(k));
            const Array<T> slab = s.fields[from].slice(axis, begin, begin + thickness);
            s.fields[to] = with_slice(s.fields[to], axis, static_cast<std::size_t>(target(k)),
                                      1 + (reverses ? reverse(slab, axis) : slab));
          }};
}

template <class T>
Statement<T> TimeLoops<T>::scatter_duplicates() {
  const std::size_t to = random_field(), from = random_field();
  const auto size = static_cast<std::int64_t>(shape_.size());
  const std::size_t count = std::min<std::size_t>(shape_.size(), dice_.one_of({3U, 20U, 300U, 5000U}));
  const std::int64_t places = std::min<std::int64_t>(size, dice_.one_of({2, 7, 100, 100'000}));
  const bool adds = dice_.percent(60), follows_data = dice_.percent(30);
  const bool to_counts = adds && !std::is_integral_v<T> && dice_.percent(25);
  return {fmt::format("{}[({} + k) % {}] {} the first {} of u{};", to_counts ? "counts" : fmt::format("u{}", to),
                      follows_data ? "(the values & 1023)" : "i * i", places, adds ? "+=" : "=", count, from),
          [=](Simulation<T>& s, const Pass& pass) {
            const Array<T> values = reshape(s.fields[from], size).slice(Axis::X, 0, count);
            const Arrayi32 whole = cast<std::int32_t>(values);
            const Arrayi64 i = index_i64(0, count), keys = follows_data ? Arrayi64(whole & 1023) : i * i;
            const Arrayi64 flat = std::visit([&](const auto& k) { return (keys + k) % places; }, pass);
            if (to_counts) {
              s.counts = scatter_add(s.counts, flat, whole);
            } else if (adds) {
              s.fields[to] = scatter_add(s.fields[to], flat, 2 * values);
            } else {
              s.fields[to] = scatter(s.fields[to], flat, values + 1);
            }
          }};
}

template <class T>
Statement<T> TimeLoops<T>::scan() {
  const std::size_t to = random_field(), from = random_field();
  const Axis axis = random_axis();
  return {fmt::format("u{0} = mix(u{0}, cumsum(u{1} + 1, {2}));", to, from, text(axis)),
          [=, terms = shape_[axis]](Simulation<T>& s, const Pass&) {
            s.fields[to] = mix(s.fields[to], scaled(cumsum(s.fields[from] + 1, axis), terms));
          }};
}

template <class T>
Statement<T> TimeLoops<T>::reduce_and_broadcast() {
  const std::size_t to = random_field(), from = random_field();
  const Axis axis = dice_.percent(60) ? Axis::X : random_axis();
  if (dice_.percent(25)) {
    return {fmt::format("u{0} = mix(u{0}, max(u{1}));", to, from),
            [=](Simulation<T>& s, const Pass&) { s.fields[to] = mix(s.fields[to], max(s.fields[from])); }};
  }
  // Two reductions in turn, as in a softmax.
  return {fmt::format("e = mix(u{1}, max(u{1}, {2})), u{0} = mix(e, sum(e, {2}));", to, from, text(axis)),
          [=, terms = shape_[axis]](Simulation<T>& s, const Pass&) {
            const Array<T> e = mix(s.fields[from], max(s.fields[from], axis));
            s.fields[to] = mix(e, scaled(sum(e, axis), terms));
          }};
}

template <class T>
Statement<T> TimeLoops<T>::write_history() {
  const std::size_t from = random_field();
  const Box row = random_box(shape_.width),
            slot{shape_.width, {Position{}, Position{0, 1}, Position{}}, {1, 1, 1}, dice_.percent(60)};
  return {fmt::format("history{} = u{}{};", slot.text(), from, row.text()), [=](Simulation<T>& s, const Pass& pass) {
            const Array<T> values = read_box(s, from, row, pass);
            with_box(s, s.history, slot, pass,
                     [&]<class Elements>(Elements&& elements) { std::forward<Elements>(elements) = values; });
          }};
}

template <class T>
std::size_t TimeLoops<T>::random_field() {
  return dice_.one_of({0U, 0U, 0U, 0U, 1U, 1U, 2U});
}

template <class T>
Axis TimeLoops<T>::random_axis() {
  return kAxes[dice_.below(dimensions_of(shape_))];
}

template <class T>
Position TimeLoops<T>::random_position(std::size_t count) {
  const auto below = [&](std::int64_t limit) {
    // Positions near the start often meet or overlap.
    const std::int64_t reach = dice_.percent(50) ? std::min<std::int64_t>(limit, 3) : limit;
    return static_cast<std::int64_t>(dice_.below(static_cast<std::size_t>(reach)));
  };
  const auto places = static_cast<std::int64_t>(count);
  const std::int64_t stride = places == 1 ? 0 : dice_.one_of({0, 0, 1, 1, 1, 2, -1});
  const std::int64_t travel = std::abs(stride) * (passes_ - 1);
  if (travel < places) return {below(places - travel) + (stride < 0 ? travel : 0), stride};
  return {below(places), stride < 0 ? places - 1 : stride, places};
}

template <class T>
Shape TimeLoops<T>::random_extents() {
  const std::size_t roll = dice_.below(100);
  Shape extents;
  if (roll < 35) return extents;
  if (roll < 65) {
    const Axis axis = dice_.percent(60) ? Axis::X : random_axis();
    extents[axis] = dice_.one_of({shape_[axis], shape_[axis], shape_[axis] - 2, (shape_[axis] + 1) / 2});
    return extents;
  }
  for (const Axis axis : kAxes) extents[axis] = 1 + dice_.below(shape_[axis]);
  return extents;
}

template <class T>
Box TimeLoops<T>::random_box(const Shape& extents) {
  Box box{extents, {}};
  box.by_ranges = extents.size() > 1 && dice_.percent(60);
  for (std::size_t k = 0; k < box.corner.size(); ++k) {
    const std::size_t count = extents[kAxes[k]], size = shape_[kAxes[k]];
    if (count > 1) box.steps[k] = dice_.one_of({1, 1, 1, -1, 2 * count - 1 <= size ? 2 : 1});
    const std::size_t span = box.steps[k] == 2 ? 2 * count - 1 : count;
    box.corner[k] = random_position(size - span + 1);
    // A Range takes only host integers. with_box gives the counter to the other axes.
    const bool is_range = count > 1 || extents.depth > 1;
    if (box.by_ranges && is_range && kind_ != LoopKind::Host) box.corner[k].stride = 0;
  }
  return box;
}

// What time_loop.cpp calls.
#define STEEP_INSTANTIATE_STEPS(T)                   \
  template Statement<T> TimeLoops<T>::step();        \
  template std::size_t TimeLoops<T>::random_field(); \
  template Axis TimeLoops<T>::random_axis();         \
  template Shape TimeLoops<T>::random_extents();     \
  template Box TimeLoops<T>::random_box(const Shape&)
STEEP_INSTANTIATE_STEPS(float);
STEEP_INSTANTIATE_STEPS(double);
STEEP_INSTANTIATE_STEPS(std::int32_t);
#undef STEEP_INSTANTIATE_STEPS

}  // namespace steep::fuzz
