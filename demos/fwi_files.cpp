// Turns the traces and headers of SEG-Y files into models and surveys, and back.
#include "fwi_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <tuple>
#include <vector>

#include "segy.hpp"

namespace demo::fwi {
namespace {

using segy::refuse;

/// Allows for the rounding of a header's whole numbers.
bool is_close(double a, double b) { return std::abs(a - b) <= 0.01 * b; }

double spacing_of(const std::string& path, const segy::File& file) {
  const std::vector<segy::Header>& headers = file.headers;
  const double spacing = (headers.back().cdp_x - headers[0].cdp_x) / static_cast<double>(headers.size() - 1);
  for (std::size_t k = 1; k < headers.size(); ++k) {
    if (spacing <= 0 || !is_close(headers[k].cdp_x - headers[k - 1].cdp_x, spacing))
      refuse(path, "its traces' CDP X (bytes 181-184) do not rise evenly, so give --spacing");
  }
  const bool in_metres = std::abs(file.interval - spacing) <= 0.5;
  if (file.interval != 0 && !in_metres && !is_close(file.interval, 1000 * spacing)) {
    refuse(path,
           fmt::format("its traces are {:g} m apart, but its sample interval of {} is not that in m or mm. If its "
                       "cells are square, give --spacing",
                       spacing, file.interval));
  }
  return spacing;
}

void set_sampling(const std::string& path, const segy::File& file, Survey& survey, bool may_shorten_step) {
  if (file.interval == 0) refuse(path, "gives no sample interval");
  const double interval = file.interval / 1e6, steps = std::max(1.0, std::ceil(interval / survey.dt - 1e-6));
  if (may_shorten_step) survey.dt = interval / steps;
  if (std::abs(steps * survey.dt - interval) > 1e-6 * interval)
    refuse(path, fmt::format("its sample interval of {} s is not a multiple of --dt, {} s", interval, survey.dt));
  survey.samples = file.samples.shape().height;
  survey.steps_per_sample = static_cast<std::size_t>(std::min(steps, 1e18));
}

}  // namespace

Model read_model(const std::string& path, std::optional<double> spacing) {
  const segy::File file = segy::read(path);
  const Shape shape = file.samples.shape();
  if (shape.width < 2 || shape.height < 2) refuse(path, "a model needs at least two traces of two samples");
  if (const float slowest = min(file.samples).read_scalar(); slowest <= 0)
    refuse(path, fmt::format("holds {}, but a model's velocities must be above 0", slowest));
  return {file.samples, spacing ? *spacing : spacing_of(path, file), file.headers[0].cdp_x};
}

void write_model(const std::string& path, const Model& model) {
  const bool in_millimetres = 1000 * model.spacing <= segy::kMostInTwoBytes;
  segy::File file{.interval = static_cast<int>(std::lround(in_millimetres ? 1000 * model.spacing : model.spacing)),
                  .samples = model.velocity};
  for (std::size_t k = 0; k < model.velocity.shape().width; ++k)
    file.headers.push_back({.cdp_x = model.left + model.spacing * static_cast<double>(k)});
  segy::write(path, file,
              {"VELOCITY MODEL IN M/S, FROM STEEP'S FWI DEMO",
               fmt::format("A TRACE IS A COLUMN, AT CDP X (BYTES 181-184). CELLS ARE {:g} M SQUARE", model.spacing),
               fmt::format("SAMPLES ARE DEPTHS FROM 0. THEIR INTERVAL IS IN {}", in_millimetres ? "MM" : "M")});
}

Arrayf32 read_records(const std::string& path, const Model& model, Survey& survey, bool may_shorten_step) {
  const segy::File file = segy::read(path);
  set_sampling(path, file, survey, may_shorten_step);
  if (std::ranges::all_of(file.headers, [](const auto& each) { return each.source_x == 0 && each.receiver_x == 0; }))
    refuse(path, "its traces have no source X (bytes 73-76) or group X (bytes 81-84)");
  std::map<std::tuple<int, double, double>, std::size_t> shots;
  std::vector<int> live;
  for (std::size_t trace = 0; trace < file.headers.size(); ++trace) {
    const segy::Header& header = file.headers[trace];
    if (!header.live) continue;
    if (header.delay != 0) refuse(path, fmt::format("trace {} starts at {} ms, and not at 0", trace + 1, header.delay));
    const auto cell_at = [&](const char* what, double x, double depth) {
      const double half = model.spacing / 2;
      if (x <= model.left - half || x >= model.right() + half || depth <= -half || depth >= model.bottom() + half) {
        refuse(path,
               fmt::format("the {} of trace {} is at x = {} m and a depth of {} m, but the model spans {} to {} m, "
                           "and 0 to {} m",
                           what, trace + 1, x, depth, model.left, model.right(), model.bottom()));
      }
      return Cell{static_cast<int>(std::lround((x - model.left) / model.spacing)),
                  static_cast<int>(std::lround(depth / model.spacing))};
    };
    const auto [shot, is_new] = shots.try_emplace({header.record, header.source_x, header.source_depth}, shots.size());
    if (is_new) survey.sources.push_back(cell_at("source", header.source_x, header.source_depth));
    survey.receivers.push_back({cell_at("receiver", header.receiver_x, header.receiver_depth), shot->second});
    live.push_back(static_cast<int>(trace));
  }
  if (live.empty()) refuse(path, "all its traces are dead or auxiliary");
  const Arrayf32 records = file.samples(make(live), index_i32(1, 1, survey.samples));
  if (max(abs(records)).read_scalar() == 0) refuse(path, "all its samples are 0");
  return records;
}

void write_records(const std::string& path, const Model& model, const Survey& survey, const Arrayf32& records) {
  const double microseconds = 1e6 * survey.sample_interval();
  if (std::abs(microseconds - std::round(microseconds)) > 1e-6 * microseconds)
    refuse(path, fmt::format("SEG-Y needs a sample interval of whole microseconds, and not {:g}", microseconds));
  segy::File file{.interval = static_cast<int>(std::lround(microseconds)), .samples = records};
  std::vector<int> channels(survey.sources.size());
  for (const auto& [cell, shot] : survey.receivers) {
    const Cell source = survey.sources[shot];
    file.headers.push_back({.record = static_cast<int>(shot) + 1,
                            .channel = ++channels[shot],
                            .source_x = model.left + model.spacing * source.column,
                            .source_depth = model.spacing * source.row,
                            .receiver_x = model.left + model.spacing * cell.column,
                            .receiver_depth = model.spacing * cell.row,
                            .cdp_x = model.left + model.spacing * (source.column + cell.column) / 2});
  }
  segy::write(
      path, file,
      {"ACOUSTIC SHOT RECORDS, FROM STEEP'S FWI DEMO. NO FREE SURFACE",
       fmt::format("RICKER SOURCE OF {:g} HZ, WHICH PEAKS AT {:g} S", survey.frequency, ricker_delay(survey.frequency)),
       "BYTES: SHOT 9-12, SOURCE X 73-76, GROUP X 81-84, SOURCE DEPTH 49-52,", "GROUP ELEVATION 41-44"});
}

}  // namespace demo::fwi
