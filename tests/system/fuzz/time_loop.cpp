// Generates a simulation's starting state, loops, kept results and reads.
#include "time_loop.hpp"

#include <numeric>

namespace steep::fuzz {
namespace {

template <class T>
void read_into(std::vector<Reading>& readings, const std::string& source, const Array<T>& array) {
  Reading reading{source, std::is_integral_v<T> ? Type::I32 : Type::F32};
  for (const T element : array.to_vector()) reading.bits.push_back(detail::to_bits(element));
  readings.push_back(std::move(reading));
}

template <class T>
void run_statements(const std::vector<Statement<T>>& statements, Simulation<T>& s, const Pass& pass) {
  for (const Statement<T>& statement : statements) {
    statement.run(s, pass);
    if (!s.is_reference) continue;
    eval(s.fields[0], s.fields[1], s.fields[2], s.counts, s.history);
    s.old_values.insert(s.old_values.end(), {s.fields[0], s.fields[1], s.fields[2], s.history});
  }
}

template <class T>
std::string block(const std::string& heading, const std::vector<Statement<T>>& body) {
  std::string source = heading + " {";
  for (const Statement<T>& statement : body) {
    for (const char letter : '\n' + statement.source) {
      source += letter;
      if (letter == '\n') source += "  ";
    }
  }
  return source + "\n}";
}

template <class T>
void run_for_range(std::int64_t passes, Simulation<T>& s, const std::function<void(const Arrayi64&)>& body) {
  for_range(0, passes, body, s.fields[0], s.fields[1], s.fields[2], s.counts, s.history);
}

}  // namespace

template <class T>
TimeLoops<T>::TimeLoops(std::uint64_t seed, int most_statements_in_a_body) : dice_(seed), shape_(random_shape()) {
  statements_.push_back(start());
  for (int left = dice_.one_of({1, 1, 1, 2}); left > 0; --left) {
    kind_ = LoopKind::Host;
    passes_ = 1;
    if (dice_.percent(30)) statements_.push_back(step());
    if (dice_.percent(40)) statements_.push_back(keep());
    if (dice_.percent(20)) statements_.push_back(read_or_eval());
    statements_.push_back(loop(most_statements_in_a_body));
  }
  statements_.push_back(read_all());
}

template <class T>
std::vector<Reading> TimeLoops<T>::run(bool is_reference) const {
  Simulation<T> simulation{is_reference};
  run_statements(statements_, simulation, std::int64_t{0});
  return std::move(simulation.readings);
}

template <class T>
Array<T> TimeLoops<T>::run(const Call& call) const {
  Simulation<T> s{false, &call};
  run_statements<T>({statements_.begin(), statements_.end() - 1}, s, std::int64_t{0});
  std::vector<Array<T>> results{s.fields[0], s.fields[1], s.fields[2], s.history};
  for (const auto& [source, array] : s.kept) results.push_back(array);
  return flattened(results);
}

template <class T>
std::string TimeLoops<T>::listing() const {
  std::string lines;
  for (const Statement<T>& statement : statements_) lines += statement.source + '\n';
  return lines;
}

template <class T>
Shape TimeLoops<T>::random_shape() {
  const int dimensions = dice_.between(1, 3);
  // A derivative's function runs many times.
  if (std::is_same_v<T, double>)
    return {dice_.one_of({3, 8, 17, 35}), dimensions > 1 ? dice_.one_of({3, 9}) : 1, dimensions > 2 ? 3 : 1};
  if (dimensions == 1) return dice_.one_of({5, 16, 41, 64, 127, 1000, 1025, 4099});
  const int width = dice_.one_of({3, 4, 7, 16, 17, 33, 48, 64, 131});
  if (dimensions == 2) return {width, dice_.one_of({3, 4, 9, 16, 41, 50})};
  const int height = dice_.one_of({3, 4, 7, 10});
  return {width, height, dice_.one_of({3, 4, 5, 12})};
}

template <class T>
Statement<T> TimeLoops<T>::start() {
  const std::uint64_t seed = dice_.word();
  // Only an array that was computed is surely the library's to overwrite.
  const bool computed = dice_.percent(60), shared = dice_.percent(20), zeros = dice_.percent(20);
  std::string source = fmt::format("// u0, u1, u2 and counts are {} of {}, and k is 0 outside loops.", text(shape_),
                                   std::is_integral_v<T> ? "int32_t" : "real numbers");
  if (computed) source += "\nu0 += 1, u1 += 1, u2 += 1, eval(u0, u1, u2);";
  if (shared) source += "\nu1 = u0;";
  if (zeros) source += "\nu2 = zeros;";
  return {source, [=, shape = shape_](Simulation<T>& s, const Pass&) {
            Dice dice(seed);
            for (Array<T>& field : s.fields) {
              std::vector<T> values(shape.size());
              for (T& value : values) value = static_cast<T>(200 * dice.unit() - 100);
              field = make(shape, std::move(values));
              if (s.call != nullptr) field = Array<T>(s.call->vary(field / 30));
              if (computed) field += 1;
            }
            if (computed && s.evaluates()) eval(s.fields[0], s.fields[1], s.fields[2]);
            if (shared) s.fields[1] = s.fields[0];
            if (zeros) s.fields[2] = Array<T>::full(shape, 0);
            s.counts = Arrayi32::full(shape, 0);
            s.history = Array<T>::full({shape.width, kMostPasses}, 0);
          }};
}

template <class T>
Statement<T> TimeLoops<T>::loop(int most_statements) {
  const std::size_t roll = dice_.below(100);
  kind_ = roll < 55 ? LoopKind::Host : LoopKind::ForRange;
  if (roll >= 90) kind_ = LoopKind::While;
  passes_ = dice_.between(5, kMostPasses);
  std::vector<Statement<T>> body{step()};
  for (int left = dice_.between(0, most_statements - 1); left > 0; --left) {
    const auto place = static_cast<std::ptrdiff_t>(dice_.below(body.size() + 1));
    body.insert(body.begin() + place, body_statement());
  }
  const char* const name = std::array{"for", "for_range", "while_loop"}[static_cast<std::size_t>(kind_)];
  return {block(fmt::format("{} (k from 0 below {})", name, passes_), body),
          [body, kind = kind_, passes = passes_](Simulation<T>& s, const Pass&) {
            if (kind == LoopKind::Host || s.is_reference) {
              for (std::int64_t k = 0; k < passes; ++k) run_statements(body, s, k);
            } else if (kind == LoopKind::ForRange) {
              run_for_range(passes, s, [&](const Arrayi64& k) { run_statements(body, s, k); });
            } else {
              Arrayi64 k = 0;
              const auto one_pass = [&] {
                run_statements(body, s, k);
                k += 1;
              };
              while_loop([&] { return k < passes; }, one_pass, k, s.fields[0], s.fields[1], s.fields[2], s.counts,
                         s.history);
            }
          }};
}

template <class T>
Statement<T> TimeLoops<T>::inner_loop() {
  const bool on_host = dice_.percent(60);
  const std::int64_t passes = dice_.between(2, 5);
  const LoopKind outer_kind = kind_;
  if (!on_host) kind_ = LoopKind::ForRange;
  std::vector<Statement<T>> body{step()};
  if (dice_.percent(40)) body.push_back(step());
  kind_ = outer_kind;
  return {block(fmt::format("{} ({} times)", on_host ? "for" : "for_range", passes), body),
          [=](Simulation<T>& s, const Pass& outer) {
            if (on_host || s.is_reference) {
              for (std::int64_t k = 0; k < passes; ++k) run_statements(body, s, outer);
            } else {
              run_for_range(passes, s, [&](const Arrayi64&) { run_statements(body, s, outer); });
            }
          }};
}

template <class T>
Statement<T> TimeLoops<T>::body_statement() {
  const std::size_t roll = dice_.below(100);
  if (roll < 8) return inner_loop();
  if (roll < 55 || kind_ != LoopKind::Host) return step();
  if (roll < 78) return keep();
  if (roll < 85) return in_some_passes(keep());
  if (roll < 89) return in_some_passes(step());
  if (roll < 92) return read_or_eval();
  return in_some_passes(read_or_eval());
}

template <class T>
Statement<T> TimeLoops<T>::keep() {
  const std::size_t u = random_field(), roll = dice_.below(100);
  const auto keeping = [&](const std::string& source,
                           const std::function<Array<T>(Simulation<T>&, const Pass&)>& result) {
    return Statement<T>{fmt::format("kept.push_back({});", source), [=](Simulation<T>& s, const Pass& pass) {
                          s.kept.emplace_back(fmt::format("{} of pass {}", source, std::get<std::int64_t>(pass)),
                                              result(s, pass));
                        }};
  };
  if (roll < 40) {
    const Box box = random_box(random_extents());
    return keeping(fmt::format("u{}{}", u, box.text()),
                   [=](Simulation<T>& s, const Pass& pass) { return read_box(s, u, box, pass); });
  }
  if (roll < 55)
    return keeping(fmt::format("sum(u{})", u), [=](Simulation<T>& s, const Pass&) { return sum(s.fields[u]); });
  if (roll < 65) {
    const Axis axis = random_axis();
    return keeping(fmt::format("max(u{}, {})", u, text(axis)),
                   [=](Simulation<T>& s, const Pass&) { return max(s.fields[u], axis); });
  }
  if (roll < 75)
    return keeping(fmt::format("u{} + 1", u), [=](Simulation<T>& s, const Pass&) { return s.fields[u] + 1; });
  return keeping(fmt::format("u{}", u), [=](Simulation<T>& s, const Pass&) { return s.fields[u]; });
}

template <class T>
Statement<T> TimeLoops<T>::read_or_eval() {
  const Statement<T> statement = any_read_or_eval();
  return {statement.source, [=](Simulation<T>& s, const Pass& pass) {
            if (s.evaluates()) statement.run(s, pass);
          }};
}

template <class T>
Statement<T> TimeLoops<T>::any_read_or_eval() {
  const std::size_t u = random_field(), roll = dice_.below(100);
  if (roll < 35) return {fmt::format("eval(u{});", u), [=](Simulation<T>& s, const Pass&) { eval(s.fields[u]); }};
  if (roll < 50) {
    return {"eval(u0, u1, u2);", [](Simulation<T>& s, const Pass&) { eval(s.fields[0], s.fields[1], s.fields[2]); }};
  }
  if (roll < 65) {
    const std::string source = fmt::format("u{}.to_vector();", u);
    return {source, [=](Simulation<T>& s, const Pass&) { read_into(s.readings, source, s.fields[u]); }};
  }
  if (roll < 85) {
    const std::string source = fmt::format("min(u{}).to_vector();", u);
    return {source, [=](Simulation<T>& s, const Pass&) { read_into(s.readings, source, min(s.fields[u])); }};
  }
  const Box point = random_box(Shape());
  const std::string source = fmt::format("u{}{}.to_vector();", u, point.text());
  return {source,
          [=](Simulation<T>& s, const Pass& pass) { read_into(s.readings, source, read_box(s, u, point, pass)); }};
}

template <class T>
Statement<T> TimeLoops<T>::in_some_passes(const Statement<T>& statement) {
  const int period = dice_.one_of({2, 3, 7, 10, 40}), phase = dice_.between(0, std::min(period - 1, 12));
  return {fmt::format("if (k % {} == {}) {}", period, phase, statement.source),
          [=](Simulation<T>& s, const Pass& pass) {
            if (std::get<std::int64_t>(pass) % period == phase) statement.run(s, pass);
          }};
}

template <class T>
Statement<T> TimeLoops<T>::read_all() {
  const std::uint64_t seed = dice_.word();
  const bool together = dice_.percent(25);
  return {fmt::format("// Everything is {}read in a random order.", together ? "evaluated together, and then " : ""),
          [=](Simulation<T>& s, const Pass&) {
            for (std::size_t u = 0; u < s.fields.size(); ++u)
              s.kept.emplace_back(fmt::format("u{} at the end", u), s.fields[u]);
            s.kept.emplace_back("history", s.history);
            s.kept.emplace_back("counts", Array<T>(s.counts));
            if (together) {
              std::vector<Array<T>> all;
              all.reserve(s.kept.size());
              for (const auto& [source, array] : s.kept) all.push_back(array);
              eval(all);
            }
            // Moving the arrays themselves would count as assigning them.
            std::vector<std::size_t> order(s.kept.size());
            std::iota(order.begin(), order.end(), std::size_t{0});
            Dice dice(seed);
            for (std::size_t left = order.size(); left > 1; --left) std::swap(order[left - 1], order[dice.below(left)]);
            for (const std::size_t k : order) read_into(s.readings, s.kept[k].first, s.kept[k].second);
          }};
}

// time_steps.cpp instantiates step() and its operands.
template TimeLoops<float>::TimeLoops(std::uint64_t, int);
template TimeLoops<std::int32_t>::TimeLoops(std::uint64_t, int);
template std::vector<Reading> TimeLoops<float>::run(bool) const;
template std::vector<Reading> TimeLoops<std::int32_t>::run(bool) const;
template TimeLoops<double>::TimeLoops(std::uint64_t, int);
template Arrayf64 TimeLoops<double>::run(const Call&) const;
template std::string TimeLoops<double>::listing() const;
template std::string TimeLoops<float>::listing() const;
template std::string TimeLoops<std::int32_t>::listing() const;

}  // namespace steep::fuzz
