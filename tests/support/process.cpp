// Starts the second process, and takes it over before it runs any test.
#include "process.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace steep::test {
namespace {

std::map<std::string, void (*)()>& scenarios() {
  static std::map<std::string, void (*)()> all;
  return all;
}

struct RunScenario : testing::Environment {
  void SetUp() override {
    const char* const name = std::getenv("OBSERVE_SCENARIO");
    if (name == nullptr) return;
    try {
      scenarios().at(name)();
    } catch (const std::exception& error) {
      ADD_FAILURE() << error.what();
    }
    const Stats counts = stats();
    write_file(std::getenv("OBSERVE_STATS"), std::string(reinterpret_cast<const char*>(&counts), sizeof counts));
    std::exit(testing::UnitTest::GetInstance()->Failed() ? 1 : 0);
  }
};

[[maybe_unused]] const testing::Environment* const kRegistered = testing::AddGlobalTestEnvironment(new RunScenario);

}  // namespace

Scenario::Scenario(const char* scenario_name, void (*body)()) : name(scenario_name) { scenarios()[name] = body; }

std::vector<std::string> Outcome::lines(const std::string& start) const {
  std::vector<std::string> found;
  std::istringstream text(output);
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with(start)) found.push_back(line);
  }
  return found;
}

Process::Process(const Scenario& scenario, Variables variables) {
  variables["OBSERVE_SCENARIO"] = scenario.name;
  variables["OBSERVE_STATS"] = folder_ / "stats";
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry, name = text.substr(0, text.find('='));
    const bool inherited = name == "STEEP_DEVICE" || !(name.starts_with("STEEP_") || name.starts_with("GTEST_"));
    if (inherited && name != text) variables.emplace(name, text.substr(name.size() + 1));
  }
  std::vector<std::string> entries;
  for (const auto& [name, value] : variables) entries.push_back(std::string(name).append("=").append(value));
  std::vector<char*> environment(entries.size() + 1);
  for (std::size_t k = 0; k < entries.size(); ++k) environment[k] = entries[k].data();

  std::string program = std::filesystem::read_symlink("/proc/self/exe");
  const std::array<char*, 2> arguments{program.data(), nullptr};
  const std::string output = folder_ / "output";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  const int error = posix_spawn(&id_, program.c_str(), &actions, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::runtime_error("cannot start " + program + ": " + std::strerror(error));
}

Outcome Process::wait() const {
  int status = -1;
  waitpid(id_, &status, 0);
  const std::string counts = read_file(folder_ / "stats");
  Outcome outcome{status == 0 && counts.size() == sizeof(Stats), read_file(folder_ / "output")};
  if (outcome.succeeded) std::memcpy(&outcome.stats, counts.data(), sizeof(Stats));
  return outcome;
}

Outcome run(const Scenario& scenario, const Variables& variables) {
  Outcome outcome = Process(scenario, variables).wait();
  EXPECT_TRUE(outcome.succeeded) << scenario.name << ":\n" << outcome.output;
  return outcome;
}

}  // namespace steep::test
