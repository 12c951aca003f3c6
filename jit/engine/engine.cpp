// Says what a device lacks, and who may use it when.
#include "jit/engine/engine.hpp"

#include "jit/engine/runner.hpp"

namespace steep::detail::jit {
namespace {

std::string_view missing_for(const Operation& op, bool is_wide, const DeviceFacts& facts) {
  if (op.type == Type::F64 && !facts.fp64) return "the device has no f64";
  if (!op.is<prim::Scatter>()) return "";
  const auto scatter = op.as<prim::Scatter>();
  const Combine combine = scatter.combine;
  // The keys of a table of sums are indices.
  const bool has_wide_words = size_of(op.type) == 8 || (is_wide && scatter.may_take_table());
  if (!has_wide_words || scatter.addition == Addition::Distinct) return "";
  const char* const atomics = combine == Combine::Add ? "cl_khr_int64_base_atomics" : "cl_khr_int64_extended_atomics";
  return combine == Combine::Replace || combine == Combine::Fill || facts.has_extension(atomics)
             ? ""
             : "the device has no 64-bit atomics";
}

}  // namespace

Engine::Engine(std::shared_ptr<Device> device)
    : device_(std::move(device)), runner_(std::make_unique<Runner>(*device_)) {}

Engine::~Engine() = default;

std::string_view Engine::missing_capability(const Program& program) const {
  std::string_view missing;
  if (device_->facts().fp64 && !program.contains<prim::Scatter>()) return missing;
  program.each_operation([&](const Operation& op) {
    if (missing.empty()) missing = missing_for(op, program.wide, device_->facts());
  });
  return missing;
}

Outputs Engine::run(Trace trace, std::vector<BufferPtr> inputs, std::optional<std::size_t> read) {
  return runner_->run(std::move(trace), std::move(inputs), read);
}

std::unique_ptr<Run> Engine::start(Trace trace, std::vector<BufferPtr> inputs, std::vector<Loan> loans) {
  return runner_->start(std::move(trace), std::move(inputs), std::move(loans));
}

void Engine::release_caches() {
  runner_->release_caches();
  device_->release_caches();
}

std::shared_lock<std::shared_mutex> Engine::share() {
  const std::lock_guard turn(turnstile_);
  return std::shared_lock(use_);
}

std::unique_lock<std::shared_mutex> Engine::reserve() {
  const std::lock_guard turn(turnstile_);
  return std::unique_lock(use_);
}

}  // namespace steep::detail::jit
