// Velocity models and shot records as SEG-Y.
#pragma once

#include <optional>
#include <string>

#include "fwi.hpp"

namespace demo::fwi {

/// In metres and m/s. Cells are square, the first column is at `left`, and the first row at a depth of 0.
struct Model {
  Arrayf32 velocity;
  double spacing, left = 0;

  double right() const { return left + spacing * static_cast<double>(velocity.shape().width - 1); }
  double bottom() const { return spacing * static_cast<double>(velocity.shape().height - 1); }
};

/// A trace is a column. Without `spacing`, the traces' CDP X give it.
Model read_model(const std::string& path, std::optional<double> spacing);
void write_model(const std::string& path, const Model& model);

/// Gives the records, and sets the survey's shots and samples from the headers. A source or a receiver moves to the
/// nearest cell. With `may_shorten_step`, the time step becomes the longest that divides the sample interval.
Arrayf32 read_records(const std::string& path, const Model& model, Survey& survey, bool may_shorten_step);
void write_records(const std::string& path, const Model& model, const Survey& survey, const Arrayf32& records);

}  // namespace demo::fwi
