// The frame of a program that times a list of cases, and prints a line of JSON for each. cases.py runs it beside a
// peer.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <nlohmann/json.hpp>
#include <sstream>
#include <steep/steep.hpp>

#include "demos/demo.hpp"

namespace steep::bench {

struct Timing {
  nlohmann::json measure(const std::function<void()>& work) const {
    std::vector<double> times;
    while (times.size() < runs) {
      const auto start = std::chrono::steady_clock::now();
      for (std::size_t k = 0; k < queued; ++k) work();
      finish();
      const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
      times.push_back(time.count() / static_cast<double>(queued));
    }
    std::ranges::sort(times);
    return {{"ms", times[runs / 2]}, {"least_ms", times[0]}};
  }

  std::size_t runs = 9, queued = 4;
};

/// `report` gives the figures for the text of a case, and says under "right" whether its result was.
inline int run_cases(int argc, char** argv, demo::Demo program, std::string cases, std::string_view fields,
                     nlohmann::json (*report)(const std::string&, const Timing&)) {
  Timing timing;
  return program.flag("cases", cases, fmt::format("Separated by commas, each with {}", fields))
      .size("runs", timing.runs, "Timings, of which the median counts")
      .size("queued", timing.queued, "Repeats in each, with no wait between them")
      .run(argc, argv, [&] {
        const UseEngine jit(Engine::Jit);
        std::istringstream list(cases);
        for (std::string text; std::getline(list, text, ',');) {
          nlohmann::json figures = report(text, timing);
          figures["case"] = text;
          fmt::print("{}\n", figures.dump());
        }
      });
}

}  // namespace steep::bench
