// Loops and derivatives, which call back into Python. Their functions take and give flat lists of arrays.
#include "python/native/loops.hpp"

#include <steep/gradient.hpp>
#include <steep/loops.hpp>

#include "lib/language/writes.hpp"
#include "lib/trace/body.hpp"
#include "lib/trace/tape.hpp"
#include "python/native/tensor.hpp"
#include "python/native/waiting.hpp"

namespace steep::python {
namespace {

/// Of the parallel_for whose body this thread is recording.
thread_local constinit const Extents* iterations = nullptr;

/// The variables of a loop, for which Python has only values.
class State {
 public:
  explicit State(const std::vector<Tensor*>& arrays) : firsts_(arrays), parts_(all_parts_of(arrays)) {
    for (const Tensor* array : arrays) ranks_.push_back(array->rank);
  }

  detail::StateEntry entry() {
    return {parts_.data(), parts_.size(), 1, [](void* first, std::size_t k) { return static_cast<Value*>(first) + k; }};
  }

  nb::list arrays() const {
    nb::list all;
    const Value* part = parts_.data();
    for (std::size_t k = 0; k < firsts_.size(); ++k) {
      all.append(firsts_[k]->is_complex ? wrap(Complex{part[0], part[1]}, ranks_[k]) : wrap(part[0], ranks_[k]));
      part += firsts_[k]->is_complex ? 2 : 1;
    }
    return all;
  }

  /// Takes what a body gave, in the state's own types.
  void take(nb::handle nexts) {
    Value* part = parts_.data();
    for (std::size_t k = 0; k < firsts_.size(); ++k) {
      const auto& next = nb::cast<const Tensor&>(nexts[k]);
      ranks_[k] = std::max(ranks_[k], next.rank);
      // What a body passes on unchanged is not assigned, as in C++.
      if (&part->node() != &next.parts.re.node()) assign(*part, next.parts.re);
      if (next.is_complex) assign(*++part, next.parts.im);
      ++part;
    }
  }

  /// Writes that wait for the end of a parallel_for must reach the array from which the state began.
  nb::list results() {
    nb::list all = arrays();
    for (std::size_t k = 0; k < firsts_.size(); ++k) {
      const auto& last = nb::cast<const Tensor&>(all[k]);
      if (!has_writes(last.parts.re)) continue;
      assign(firsts_[k]->parts.re, last.parts.re);
      if (last.is_complex) assign(firsts_[k]->parts.im, last.parts.im);
      all[k] = nb::find(*firsts_[k]);
    }
    return all;
  }

 private:
  std::vector<Tensor*> firsts_;
  std::vector<int> ranks_;
  std::vector<Value> parts_;
};

/// The bounds are both integers, or both arrays of int64.
nb::list for_range(nb::handle begin, nb::handle end, const nb::callable& body, const std::vector<Tensor*>& arrays) {
  prepare_log();
  State state(arrays);
  const Tensor *const first = as_tensor(begin), *const last = as_tensor(end);
  const int rank = first != nullptr ? first->rank : 0;
  const auto pass = [&](const Value& counter) { state.take(body(wrap(counter, rank), state.arrays())); };
  if (first != nullptr && last != nullptr) {
    detail::for_range(first->real(), last->real(), pass, {state.entry()});
  } else {
    detail::for_range(nb::cast<std::int64_t>(begin), nb::cast<std::int64_t>(end), pass, {state.entry()});
  }
  return state.results();
}

nb::list while_loop(const nb::callable& test, const nb::callable& body, const std::vector<Tensor*>& arrays) {
  prepare_log();
  State state(arrays);
  detail::while_loop([&] { return Value(nb::cast<const Tensor&>(test(state.arrays())).real()); },
                     [&] { state.take(body(state.arrays())); }, {state.entry()});
  return state.results();
}

void parallel_for(const Extents& extents, const nb::callable& body) {
  struct Inside {
    const Extents* outer;
    ~Inside() { iterations = outer; }
  } const inside{std::exchange(iterations, &extents)};
  prepare_log();
  detail::parallel_for(shape_of(extents), extents.size(), [&] { body(); });
}

/// Calls a function, and then puts back every array and generator that it has changed.
nb::object rehearse(const nb::callable& function) {
  const detail::Body undo("a loop", detail::Body::Kind::Recorded);
  return function();
}

/// `mode` is the name of a C++ function. Gives the value and then the derivatives, all of them real.
nb::list differentiate(std::string_view mode, const nb::callable& f, const std::vector<const Tensor*>& arrays,
                       const Tensor* seed) {
  std::vector<Value> parameters;
  parameters.reserve(arrays.size());
  for (const Tensor* array : arrays) parameters.push_back(array->real());
  int rank = 0;
  const detail::Differentiable untyped = [&](std::span<const Value> taped) {
    nb::list given;
    for (std::size_t k = 0; k < taped.size(); ++k) given.append(wrap(taped[k], arrays[k]->rank));
    const nb::object result = f(given);
    rank = nb::cast<const Tensor&>(result).rank;
    return Value(nb::cast<const Tensor&>(result).real());
  };
  const bool is_reverse = mode == "gradient" || mode == "vjp";
  const std::vector<Value> results =
      seed == nullptr ? (is_reverse ? gradient(untyped, parameters) : detail::differentiate(untyped, parameters))
      : is_reverse    ? vjp(untyped, seed->real(), parameters)
                      : jvp(untyped, parameters.at(0), seed->real());
  nb::list all;
  for (std::size_t k = 0; k < results.size(); ++k)
    all.append(wrap(results[k], is_reverse && k > 0 ? arrays[k - 1]->rank : rank));
  return all;
}

}  // namespace

bool is_in_parallel_for() { return iterations != nullptr; }

void bind_loops(nb::module_& module) {
  module.def("for_range", for_range).def("while_loop", while_loop).def("parallel_for", parallel_for);
  module.def("is_in_parallel_for", is_in_parallel_for).def("rehearse", rehearse);
  module.def("iterations", [] { return iterations != nullptr ? *iterations : Extents(); });
  module.def("has_derivative", [](const Tensor& array) {
    return detail::Tape::moves(array.parts.re.node()) ||
           (array.is_complex && detail::Tape::moves(array.parts.im.node()));
  });
  module.def("differentiate", differentiate, nb::arg(), nb::arg(), nb::arg(), nb::arg("seed").none());
  module.def("stop_gradient", [](const Tensor& array) {
    return by_parts(array, array.rank, [](const Value& part) { return stop_gradient(part); });
  });
}

}  // namespace steep::python
