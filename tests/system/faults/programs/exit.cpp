// Ends with a global array and queued work that nothing reads, in the way that its argument names.
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <future>
#include <steep/steep.hpp>
#include <string_view>
#include <thread>

namespace {

using namespace steep;

Arrayf32 global = index_f32(0, 1 << 22);

void queue_work() {
  global = exp(global * -0.001F);
  eval(global);
}

/// Ends while kernels are built in the background, at a stage that differs from run to run.
int leave_builds_behind(std::string_view way) {
  const auto start_builds = [] {
    const UseEngine either(Engine::Auto);
    queue_work();
    std::this_thread::sleep_for(std::chrono::milliseconds(getpid() % 8 * 60));
  };
  if (way == "building_in_worker") {
    std::thread([&] {
      start_builds();
      std::exit(0);
    }).join();
  }
  start_builds();
  if (way != "building_and_fork") return 0;
  const pid_t child = fork();
  if (child == 0) {
    const UseEngine either(Engine::Auto);
    reset_stats();
    std::exit(max(index_f32(0, 1 << 22)).read_scalar() == (1 << 22) - 1 ? 0 : 4);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0 ? 0 : 5;
}

/// Made before OpenCL starts, and so destroyed after the driver's own statics.
struct LastWords {
  LastWords() = default;
  LastWords(const LastWords&) = delete;
  LastWords& operator=(const LastWords&) = delete;
  ~LastWords() {
    if (say != nullptr && !say()) std::_Exit(3);
  }
  bool (*say)() = nullptr;
} last_words;

}  // namespace

int main(int argc, char** argv) {
  const std::string_view way = argc == 2 ? argv[1] : "";
  if (way.starts_with("building")) return leave_builds_behind(way);
  if (way == "worker") {
    // Like a thread of a pool, it is still there at the end.
    static std::promise<void> queued;
    std::thread([] {
      queue_work();
      queued.set_value();
      while (true) pause();
    }).detach();
    queued.get_future().wait();
  } else {
    queue_work();
  }
  if (stats().launches == 0) return 2;
  if (way == "read") last_words.say = [] { return global.to_vector().front() == 1; };
  if (way == "compute") last_words.say = [] { return max(global).read_scalar() == 1; };
  if (way == "exit") std::exit(0);
  return 0;
}
