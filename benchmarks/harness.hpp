// Times the contenders for one workload in turn, checks their answers, and collects the results.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "checks/check.hpp"

namespace bench {

struct Contender {
  std::string name;
  /// From the first call to the finished result. Inputs are on the device already.
  std::function<void()> run;
  /// Fetches the last run's result. It is not timed.
  std::function<checks::Result()> result = {};
  /// Runs before each `run`, and is not timed.
  std::function<void()> prepare = {};
  /// Replaces the workload's check, for a contender that computes something else.
  checks::Check check = {};
};

struct Row {
  std::string workload, contender;
  double value;
  std::string unit = "ms";
  /// As a multiple of the check's tolerance. A row that times no result has none.
  std::optional<double> error = {};

  bool correct() const { return !error || checks::passes(*error); }
};

class Harness {
 public:
  Harness(bool on_gpu, std::string filter, int runs) : gpu(on_gpu), filter_(std::move(filter)), runs_(runs) {}

  /// Whether the filter asks for a workload. Ask before making its data.
  bool wants(const std::string& workload) const;
  /// Whether the filter is exactly this.
  bool names(const std::string& workload) const { return filter_ == workload; }
  /// The medians of warm runs, in milliseconds. The contenders' runs are shuffled together, so that they
  /// share whatever else the machine is doing.
  std::vector<double> time(const std::vector<Contender>&) const;
  /// Times, checks and adds a row for each contender. If a run has several `steps`, a row has the time of one.
  void compare(const std::string& workload, const checks::Check&, const std::vector<Contender>&, int steps = 1);
  void add(Row);

  const std::vector<Row>& rows() const { return rows_; }

  /// A GPU gets larger problems.
  const bool gpu;

 private:
  std::string filter_;
  int runs_;
  std::vector<Row> rows_;
};

class Hand;
void streaming(Harness&, Hand&);
void stencil(Harness&, Hand&);
void monte_carlo(Harness&, Hand&);
void path_vectors(Harness&, Hand&);
void linear_algebra(Harness&, Hand&);
void loop_nests(Harness&, Hand&);
void nas_cg(Harness&);
void files(Harness&);
void overheads(Harness&, Hand&);

}  // namespace bench
