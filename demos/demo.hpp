// What the demos share: flags, a clock, and the lines that they print.
#pragma once

#include <fmt/format.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <set>
#include <stdexcept>
#include <steep/steep.hpp>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace demo {

class Demo {
 public:
  Demo(const char* name, const char* description) : name_(name), description_(description) {}

  /// A flag whose default is the variable's value. A number must not be negative.
  template <class T>
  Demo& flag(const std::string& name, T& variable, const std::string& help) {
    flags_.push_back({name, help, &variable});
    return *this;
  }
  /// A flag that must be at least 1.
  template <class T>
  Demo& size(const std::string& name, T& variable, const std::string& help) {
    checks_.emplace_back([name, &variable] {
      if (variable < 1) throw std::invalid_argument(fmt::format("--{} must be at least 1", name));
    });
    return flag(name, variable, help);
  }
  /// A flag that must be above 0.
  Demo& positive(const std::string& name, double& variable, const std::string& help) {
    checks_.emplace_back([name, &variable] {
      if (variable <= 0) throw std::invalid_argument(fmt::format("--{} must be above 0", name));
    });
    return flag(name, variable, help);
  }

  /// Whether the command line has a flag. Ask inside `run`.
  bool given(const std::string& name) const { return given_.contains(name); }

  /// Parses the flags, runs `body` and gives the exit status.
  int run(int argc, char** argv, const std::function<void()>& body);

 private:
  struct Flag {
    std::string name, help;
    std::variant<bool*, int*, std::size_t*, double*, std::string*> variable;
  };

  const char *name_, *description_;
  std::vector<Flag> flags_;
  std::vector<std::function<void()>> checks_;
  std::set<std::string> given_;
};

/// A whole program around a Monte Carlo run, which takes a number of paths and a seed.
using MonteCarlo = void (*)(std::size_t, std::uint64_t);
int run_monte_carlo(const char* name, const char* description, std::size_t paths, MonteCarlo in_f32, MonteCarlo in_f64,
                    int argc, char** argv);

/// Writes shades of grey from 0 to 255.
void write_png(const std::string& path, const steep::Arrayu32& picture);

inline std::string device_used() {
  if (steep::stats().jit_traces == 0) return "none (the interpreter)";
  return steep::current_device().value_or(steep::DeviceInfo{}).name;
}

inline void show_time_since(std::chrono::steady_clock::time_point start) {
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  fmt::print("device: {}\ntime: {:.2f} s, with start-up and kernel builds\n", device_used(), time.count());
}

/// Set by a program whose processes must all run alike, whichever engine each has used.
inline bool always_repeats = false;

/// Runs `solve` again, to show the time with and without building kernels, and prints its answer with every digit.
template <class Solve>
void report(const std::string& known, Solve solve) {
  const auto timed = [&] {
    const auto start = std::chrono::steady_clock::now();
    const auto answer = solve();
    return std::pair(answer,
                     std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  };
  const auto [answer, first] = timed();
  const steep::Stats before = steep::stats();
  if (before.jit_traces + before.kernels_built == 0 && !always_repeats) {
    fmt::print("device: {}\ntime: {:.1f} ms\n", device_used(), first);
  } else {
    // A second call builds the kernels that the interpreter did without in the first.
    double again = timed().second;
    if (steep::stats().kernels_built > before.kernels_built || always_repeats) again = timed().second;
    fmt::print("device: {}\ntime: {:.2f} ms ({:.0f} ms the first time, with start-up and kernel builds)\n",
               device_used(), again, first);
  }
  fmt::print("known: {}\nanswer: {:.{}g}\n", known, answer, std::numeric_limits<decltype(answer)>::max_digits10);
}

}  // namespace demo
