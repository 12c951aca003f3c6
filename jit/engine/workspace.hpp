// What the pieces of one evaluation share while they run: their buffers, and a launch that waits for the next.
#pragma once

#include <optional>
#include <vector>

#include "jit/engine/launch.hpp"
#include "jit/engine/runner.hpp"

namespace steep::detail::jit {

/// A small step that has been prepared, and waits for the kernel that can take it along. See write_rider.
struct Rider {
  const Step* carrier = nullptr;  ///< null if none waits
  std::size_t elements = 0;
  std::vector<KernelArgument> arguments;  ///< for the carrier's kernel, in its order
  Launch alone;
  std::vector<BufferPtr> reads, writes;
};

class Workspace {
 public:
  explicit Workspace(Runner& engine, std::vector<Loan> loans = {}) : runner(engine), loans_(std::move(loans)) {}

  BufferPtr allocate(std::size_t bytes);
  BufferPtr filled(const std::vector<std::uint64_t>& words);
  const BufferPtr& table_of(const Bindings&);
  /// In a loop, the next pass gets the same buffer again.
  void release(BufferPtr&);
  /// These stand around a loop, and after each of its passes.
  void begin_loop() { ++loops_; }
  void end_pass();
  void end_loop();

  /// Whether the caller has the only use for a buffer's elements, and so may write over them.
  bool claim(const BufferPtr&);
  /// Whether a loan has been claimed. From then on, the evaluation cannot start again.
  bool has_overwritten_input() const { return has_overwritten_input_; }

  /// 1 for every second call; see in_order_of_pass.
  std::size_t turn_around() { return turns_++ % 2; }

  void submit(const Launch& launch) { launch.submit(runner.device()); }
  /// Launches the rider by itself, if one waits.
  void flush_rider();
  /// For when it has been launched.
  void forget_rider();

  Runner& runner;
  Rider rider;

 private:
  struct Spare {
    BufferPtr buffer;
    bool is_stale;  // a pass has ended since it was released
  };

  std::vector<Loan> loans_;
  bool has_overwritten_input_ = false;
  std::vector<Spare> spares_;
  std::size_t loops_ = 0, turns_ = 0;
  BufferPtr table_;
};

}  // namespace steep::detail::jit
