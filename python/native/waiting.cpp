// The library's log waits in a list while the GIL is released, since the library may hold a lock when it writes.
#include "python/native/waiting.hpp"

#include <chrono>
#include <mutex>
#include <set>

#include "core/support/embedding.hpp"
#include "core/support/locks.hpp"
#include "core/support/log.hpp"
#include "python/native/tensor.hpp"

namespace steep::python {
namespace {

struct Messages {
  detail::ObjectMutex mutex;
  std::vector<std::pair<std::string, std::string>> list;
};

/// A driver's thread may still write during the exit.
Messages& messages() {
  static auto* const instance = new Messages;
  return *instance;
}

/// Needs the GIL. An exception that is under way must not be lost to one from a handler.
void deliver_messages() noexcept {
  decltype(Messages::list) taken;
  {
    const std::lock_guard lock(messages().mutex);
    taken.swap(messages().list);
  }
  if (taken.empty()) return;
  const nb::error_scope under_way;
  try {
    for (const auto& [label, text] : taken) from_package("steep._log", "emit")(label, text);
  } catch (nb::python_error& error) {
    // Ctrl-C may arrive in a handler too, and then comes again.
    if (error.matches(PyExc_KeyboardInterrupt)) return PyErr_SetInterrupt();
    error.discard_as_unraisable("steep's log");
  }
}

void write_log(std::string_view label, std::string_view text) {
  {
    const std::lock_guard lock(messages().mutex);
    messages().list.emplace_back(label, text);
  }
  if (PyGILState_Check() != 0) deliver_messages();
}

void poll() {
  using Clock = std::chrono::steady_clock;
  static thread_local constinit Clock::time_point next;
  const Clock::time_point now = Clock::now();
  if (now < next) return;
  next = now + std::chrono::milliseconds(50);
  const nb::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

void run_flush(const std::function<void()>& evaluate) {
  if (PyGILState_Check() == 0) return evaluate();
  const Waiting waiting;
  evaluate();
}

}  // namespace

detail::Site prepare_log() {
  // The profile keeps the names until the exit.
  static auto& files = *new std::set<std::string>;
  static const nb::handle prepare = from_package("steep._log", "prepare").release();
  const nb::object answer = prepare();
  detail::embed_log(nb::cast<unsigned>(answer[0]));
  const auto name = nb::cast<nb::bytes>(answer[1]);
  return detail::Site(files.emplace(name.c_str(), name.size()).first->c_str(), nb::cast<int>(answer[2]));
}

Waiting::Waiting() : site(prepare_log()) {
  note_live_arrays();
  released_.emplace();
}

Waiting::~Waiting() {
  released_.reset();
  deliver_messages();
}

void embed_library() { detail::embedding = {.poll = poll, .run_flush = run_flush, .write_log = write_log}; }

}  // namespace steep::python
