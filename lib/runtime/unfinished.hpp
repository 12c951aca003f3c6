// A run that may write over its inputs, and so has to be finished rather than started again if it fails.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "jit/engine/engine.hpp"

namespace steep::detail {

class Storage;

class Unfinished {
 public:
  Unfinished(std::shared_ptr<jit::Engine> engine, std::unique_ptr<jit::Run> run,
             std::vector<std::shared_ptr<Storage>> inputs)
      : engine_(std::move(engine)), inputs_(std::move(inputs)), run_(std::move(run)) {}

  jit::Device& device() const { return engine_->device(); }
  bool has_overwritten_input() const { return run_->has_overwritten_input(); }

  /// Queues the rest of the work, and gives an output away.
  jit::BufferPtr take(std::size_t output) {
    const std::lock_guard lock(mutex_);
    if (outputs_.empty()) outputs_ = run_->finish();
    return std::move(outputs_[output]);
  }

 private:
  std::shared_ptr<jit::Engine> engine_;
  std::vector<std::shared_ptr<Storage>> inputs_;  // the owners that the loans count
  std::unique_ptr<jit::Run> run_;
  std::mutex mutex_;
  std::vector<jit::BufferPtr> outputs_;
};

}  // namespace steep::detail
