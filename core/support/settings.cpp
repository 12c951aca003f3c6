// Reads Options from the environment, and holds the current ones.
#include "core/support/settings.hpp"

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "core/support/environment.hpp"
#include "core/support/locks.hpp"
#include "core/support/log.hpp"
#include "core/support/profile.hpp"
#include "core/support/text.hpp"

namespace steep {
namespace detail {
namespace {

std::atomic<bool> ready{false};
std::atomic<Engine> process_engine;
std::atomic<Math> process_math;
std::atomic<bool> process_stand_in;
Options* process_options = nullptr;  // never destroyed, because global arrays may outlive any static
thread_local std::optional<Engine> thread_engine;
thread_local std::optional<Math> thread_math;

std::filesystem::path default_cache_dir() {
  if (const auto folder = environment_text("STEEP_CACHE_DIR"))
    return lower_case(trimmed(*folder)) == "off" ? "" : *folder;
  // The XDG specification says to ignore a relative path.
  const std::filesystem::path xdg = environment_text("XDG_CACHE_HOME").value_or("");
  if (xdg.is_absolute()) return xdg / "steep";
  const auto home = environment_text("HOME");
  return home ? std::filesystem::path(*home) / ".cache" / "steep" : "";
}

void apply_locked(const Options& options) {
  configure_log();
  profile::configure();
  if (process_options == nullptr) {
    process_options = new Options(options);
    std::atexit(profile::report);
  } else {
    *process_options = options;
  }
  process_engine = options.engine;
  process_math = options.math;
  process_stand_in = options.stand_in;
  ready = true;
}

}  // namespace

void ensure_options() {
  if (ready) return;
  const std::lock_guard lock(mutex_of(Shared::Settings));
  if (!ready) apply_locked({});
}

void set_options(const Options& options) {
  const std::lock_guard lock(mutex_of(Shared::Settings));
  apply_locked(options);
}

Options current_options() {
  ensure_options();
  const std::lock_guard lock(mutex_of(Shared::Settings));
  return *process_options;
}

Engine current_engine() {
  ensure_options();
  return thread_engine.value_or(process_engine);
}

bool allows_stand_in() { return current_engine() == Engine::Auto && process_stand_in; }

Math current_math() {
  ensure_options();
  return thread_math.value_or(process_math);
}

}  // namespace detail

Options::Options()
    : engine(
          static_cast<Engine>(detail::environment_choice("STEEP_ENGINE", {"auto", "interpreter", "jit"}).value_or(0))),
      math(static_cast<Math>(detail::environment_choice("STEEP_MATH", {"exact", "fast"}).value_or(0))),
      device(detail::environment_text("STEEP_DEVICE").value_or("")),
      memory_limit(detail::environment_bytes("STEEP_MEMORY_LIMIT").value_or(0)),
      cache_dir(detail::default_cache_dir()),
      stand_in(detail::environment_choice("STEEP_STAND_IN", {"on", "off"}).value_or(0) == 0) {}

UseEngine::UseEngine(Engine engine) : previous_(std::exchange(detail::thread_engine, engine)) {}
UseEngine::~UseEngine() { detail::thread_engine = previous_; }

UseMath::UseMath(Math math) : previous_(std::exchange(detail::thread_math, math)) {}
UseMath::~UseMath() { detail::thread_math = previous_; }

}  // namespace steep
