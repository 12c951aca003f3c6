// Runs this test program again, to see what a whole process does under some environment.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <steep/runtime.hpp>
#include <string>
#include <vector>

#include "tests/support/scratch.hpp"

namespace steep::test {

/// Gives a function a name that a Process can run. Define these at namespace scope.
struct Scenario {
  Scenario(const char* scenario_name, void (*body)());
  const char* name;
};

using Variables = std::map<std::string, std::string>;

struct Outcome {
  bool succeeded = false;  ///< it ended normally, and all of the scenario's own expectations held
  std::string output;      ///< standard output and error
  Stats stats{};

  /// The lines that start with some text.
  std::vector<std::string> lines(const std::string& start) const;
};

/// Of this process's STEEP_* variables, the new one inherits only STEEP_DEVICE.
class Process {
 public:
  Process(const Scenario&, Variables);
  Outcome wait() const;

 private:
  Scratch folder_;
  pid_t id_ = 0;
};

/// Expects the process to succeed.
Outcome run(const Scenario&, const Variables& = {});

}  // namespace steep::test
