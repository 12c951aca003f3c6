// Moves a stored array when the other side needs it.
#include "lib/runtime/storage.hpp"

#include <algorithm>
#include <thread>
#include <vector>

#include "core/support/log.hpp"
#include "core/support/parallel.hpp"
#include "lib/runtime/unfinished.hpp"

namespace steep::detail {

namespace {

constinit std::mutex list_mutex;
Storage* latest = nullptr;

std::atomic<std::uint64_t> uses{0};

/// Threads may read the same time, which is close enough and needs no locked instruction.
std::uint64_t now() {
  const std::uint64_t time = uses.load(std::memory_order_relaxed) + 1;
  uses.store(time, std::memory_order_relaxed);
  return time;
}

/// For a buffer in the host's memory. It does not count as a download.
HostMemory read_in_place(const jit::BufferPtr& buffer) {
  buffer->device().read(*buffer, buffer->host());
  return {buffer, buffer->host()};
}

}  // namespace

Storage::Storage(std::shared_ptr<Unfinished> run, std::size_t output, std::size_t bytes)
    : bytes_(bytes), run_(std::move(run)), output_(output), device_(&run_->device()) {}

void Storage::finish_run() {
  if (!run_) return;
  set_buffer(run_->take(output_));
  run_.reset();
}

void Storage::settle() {
  const std::lock_guard lock(mutex_);
  finish_run();
}

long Storage::references_to(const jit::Buffer& buffer) const {
  const std::lock_guard lock(mutex_);
  if (buffer_.get() != &buffer) return 0;
  return host_is_in_buffer() ? 2 : 1;
}

Storage::~Storage() {
  // A forked child has no use for the list, whose mutex may be held.
  if (!listed_ || jit::inherited_opencl()) return;
  const std::lock_guard lock(list_mutex);
  if (later_ != nullptr) {
    later_->earlier_ = earlier_;
  } else {
    latest = earlier_;
  }
  if (earlier_ != nullptr) earlier_->later_ = later_;
}

void Storage::set_buffer(jit::BufferPtr buffer) {
  buffer_ = std::move(buffer);
  device_.store(&buffer_->device(), std::memory_order_relaxed);
  last_use_.store(now(), std::memory_order_relaxed);
  if (std::exchange(listed_, true)) return;
  const std::lock_guard lock(list_mutex);
  earlier_ = std::exchange(latest, this);
  if (earlier_ != nullptr) earlier_->later_ = this;
}

bool Storage::host_is_in_buffer() const { return !host_.owner_before(buffer_) && !buffer_.owner_before(host_); }

void Storage::drop_buffer() {
  fetch();
  if (host_is_in_buffer()) {
    const HostMemory in_buffer = std::exchange(host_, allocate_host(bytes_));
    copy_bytes(host_.get(), in_buffer.get(), bytes_);
  }
  buffer_.reset();
  device_ = nullptr;
}

void Storage::leave_device() {
  const std::lock_guard lock(mutex_);
  finish_run();
  if (buffer_) drop_buffer();
}

bool Storage::evict_one(const jit::Device& device) {
  for (bool any_busy = true; std::exchange(any_busy, false); std::this_thread::yield()) {
    const std::lock_guard lock(list_mutex);
    std::vector<std::pair<std::uint64_t, Storage*>> candidates;
    for (Storage* each = latest; each != nullptr; each = each->earlier_) {
      if (each->device_ == &device) candidates.emplace_back(each->last_use_, each);
    }
    std::ranges::sort(candidates);
    for (const auto& [last_use, storage] : candidates) {
      // A thread that holds an array's mutex may be waiting for the list's.
      const std::unique_lock own(storage->mutex_, std::try_to_lock);
      any_busy |= !own;
      if (!own || !storage->buffer_) continue;
      if (storage->buffer_.use_count() > (storage->host_is_in_buffer() ? 2 : 1)) continue;
      log(Topic::Transfer, "an idle array of {} bytes leaves the device, to make room", storage->bytes_);
      storage->drop_buffer();
      return true;
    }
  }
  return false;
}

void Storage::share_with_host(jit::Device& device) noexcept {
  if (!device.facts().shares_host_memory) return;
  const std::lock_guard lock(list_mutex);
  try {
    for (Storage* each = latest; each != nullptr; each = each->earlier_) {
      const std::unique_lock own(each->mutex_, std::try_to_lock);
      if (own && each->device_ == &device && !each->host_ && each->buffer_->host() != nullptr)
        each->host_ = read_in_place(each->buffer_);
    }
  } catch (const std::exception& error) {
    // A later read asks the driver, and gets its error.
    log(Topic::Transfer, "arrays stay on the device at exit, because {}", error.what());
  }
}

bool Storage::is_on_host() const {
  const std::lock_guard lock(mutex_);
  return host_ != nullptr;
}

void Storage::fetch() {
  finish_run();
  if (!host_) host_ = buffer_->device().download(buffer_);
}

HostMemory Storage::on_host() {
  const std::lock_guard lock(mutex_);
  fetch();
  ends_inline_kernel = false;
  counts_as_on_device = false;
  return host_;
}

bool Storage::is_read_directly() const {
  // Touching this much new memory takes longer than the transfer does.
  constexpr std::size_t kLargestKept = std::size_t{128} << 20;
  return bytes_ > kLargestKept && !host_ && buffer_->host() == nullptr;
}

void Storage::await() {
  const std::lock_guard lock(mutex_);
  finish_run();
  if (is_read_directly()) {
    buffer_->device().finish();
  } else {
    fetch();
  }
}

void Storage::copy_out(std::size_t offset, std::size_t bytes, void* to) {
  std::unique_lock lock(mutex_);
  finish_run();
  ends_inline_kernel = false;
  counts_as_on_device = false;
  if (offset == 0 && is_read_directly()) return buffer_->device().download(*buffer_, bytes, to);
  fetch();
  const HostMemory host = host_;
  lock.unlock();
  copy_bytes(to, static_cast<const std::byte*>(host.get()) + offset, bytes);
}

jit::BufferPtr Storage::on_device(jit::Device& device) {
  const std::lock_guard lock(mutex_);
  finish_run();
  last_use_.store(now(), std::memory_order_relaxed);
  if (buffer_ && &buffer_->device() == &device) return buffer_;
  if (buffer_) drop_buffer();
  jit::BufferPtr buffer = device.upload(host_, bytes_);
  // A CPU device had to copy memory that was not aligned. Its copy serves the host too, once that has read it.
  if (buffer->host() != nullptr && buffer->host() != host_.get()) host_ = read_in_place(buffer);
  set_buffer(std::move(buffer));
  return buffer_;
}

void Storage::keep_host_copy(HostMemory host) {
  const std::lock_guard lock(mutex_);
  if (!host_) host_ = std::move(host);
}

void Storage::forget_host_copy() {
  const std::lock_guard lock(mutex_);
  host_.reset();
}

}  // namespace steep::detail
