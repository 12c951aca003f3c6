// Ends with a global array and queued work that nothing reads, in the way that its argument names.
#include <unistd.h>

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
