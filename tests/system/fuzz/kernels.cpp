// Generates for_range, while_loop and parallel_for.
#include "program.hpp"

namespace steep::fuzz {

void Program::kernel_loop() {
  std::vector<Term*> carried;
  for (int left = dice_.one_of({1, 1, 2}); left > 0; --left) {
    declare(variable());
    carried.push_back(&variables_.back());
  }
  const std::size_t form = dice_.below(3), passes = dice_.one_of({1U, 3U, call_ != nullptr && passes_ < 10 ? 37U : 7U});
  const Term limit = converted(fitted(variable(), carried[0]->shape()), Type::U32);
  Arrayu32 left = (limit.as<std::uint32_t>() + passes / 2) % (passes + 1);
  list(form == 0 ? fmt::format("for_range(0, {}, [&](auto k) {{", passes)
                 : fmt::format("{} /* ({} + {}) % {} passes */ {{", form == 1 ? "for_range" : "while_loop",
                               limit.source, passes / 2, passes + 1));

  const auto outside = std::tuple(dice_, names_, listing_);
  const std::size_t outer_variables = variables_.size(), outer_depth = depth_;
  // Any other body is replayed on whole arrays.
  const bool was_elementwise = std::exchange(only_elementwise_, only_elementwise_ || dice_.percent(45));
  const bool could_read = std::exchange(can_read_, false);
  const std::size_t outer_passes = passes_;
  const auto body = [&](const detail::Value& counter) {
    std::tie(dice_, names_, listing_) = outside;
    while (variables_.size() > outer_variables) variables_.pop_back();
    depth_ = outer_depth + 1;
    passes_ = outer_passes * passes;
    declare({Arrayi64(counter), "k"});
    loop_body(carried);
    variables_.pop_back();
  };
  const auto state = [&](std::size_t k) {
    return k < carried.size() ? std::visit([](auto& a) { return detail::loop_state(a); }, carried[k]->array)
                              : detail::StateEntry();
  };
  // The typed forms would need an instance for each combination of types.
  try {
    for (std::size_t k = 0; form == 0 && unrolls_ && k < passes; ++k) body(Arrayi64(k).handle());
    if (form == 0 && !unrolls_) detail::for_range(0, static_cast<std::int64_t>(passes), body, {state(0), state(1)});
    if (form == 1) detail::for_range(Arrayi64(0).handle(), Arrayi64(left).handle(), body, {state(0), state(1)});
    if (form == 2) {
      // An element that has left counts -1. A count of 2^32 - 1 would round away the steps of a difference.
      detail::while_loop([&] { return (left > 0).handle(); }, [&] { body(Arrayi64(Arrayi32(left -= 1)).handle()); },
                         {state(0), state(1), detail::loop_state(left)});
    }
  } catch (const ShapeError& error) {
    // The shapes of the state do not suit the mask. It must leave all as it was.
    list(fmt::format("// {}", error.what()));
  } catch (const ArgumentError& error) {
    // Likewise for draws that cannot be numbered.
    list(fmt::format("// {}", error.what()));
  }
  while (variables_.size() > outer_variables) variables_.pop_back();
  depth_ = outer_depth;
  passes_ = outer_passes;
  only_elementwise_ = was_elementwise;
  can_read_ = could_read;
  list("}");
}

Term Program::loop_over(const Term& a) {
  const Term from = converted(variable(), a.type());
  const auto size = static_cast<std::int64_t>(std::min(a.shape().size(), from.shape().size()));
  if (size == 0) return a;
  const auto up_to = [&](std::int64_t most) { return static_cast<std::int64_t>(dice_.below(Extent(most).value + 1)); };
  const std::int64_t height = 1 + up_to(std::min<std::int64_t>(size - 1, 40));
  const std::int64_t pitch = size / height, step = std::min<std::int64_t>(pitch, dice_.one_of({1, 1, 2, 100}));
  const std::int64_t width = 1 + up_to(pitch / step - 1), first = up_to(pitch - 1 - step * (width - 1));
  const std::int64_t terms = dice_.percent(50) ? 0 : std::min<std::int64_t>(pitch, dice_.one_of({3, 40}));
  const bool mirrors = dice_.percent(30);
  const std::string source =
      fmt::format("loop_over({}, {}, /* {} x {}, at {} + {} x + {} y, {} terms{} */)", a.source, from.source, width,
                  height, first, step, pitch, terms, mirrors ? ", mirrored" : "");
  return a.map(source, [&]<class T>(Array<T> out) {
    const Array<T>& in = from.as<T>();
    parallel_for({width, height}, [&](auto x, auto y) {
      const Arrayi64 at = first + step * x + pitch * y;
      Array<T> value = in[mirrors ? size - 1 - at : at];
      const auto add_term = [&](auto k) {
        value = max(value, min(in[pitch * y + k], in[x + (width + terms <= size ? k : 0 * k)]));
      };
      for_range(0, terms, add_term, value);
      out[at] = value;
    });
    return out;
  });
}

}  // namespace steep::fuzz
