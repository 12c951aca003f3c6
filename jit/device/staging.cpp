// Moves large blocks slice by slice, so that copying on the host overlaps with the bus.
#include "jit/device/staging.hpp"

#include <cstring>

#include "core/support/parallel.hpp"
#include "jit/device/native.hpp"

namespace steep::detail::jit {
namespace {

constexpr std::size_t kSmall = 4096;
constexpr std::size_t kSlice = std::size_t{2} << 20;
constexpr std::size_t kLeastLarge = 8 * kSlice;

}  // namespace

Pending::~Pending() {
  if (event_() != nullptr) event_.wait();
}

template <class Enqueue>
void Pending::start(Device::Native& native, cl_command_queue queue, std::string_view name, std::size_t bytes,
                    Enqueue enqueue) {
  native.enqueue(profile::Category::Transfer, name, bytes, [&](cl_event* profiled) {
    const cl_int status = enqueue(&event_());
    if (status == CL_SUCCESS && profiled != nullptr) clRetainEvent(*profiled = event_());
    return status;
  });
  clFlush(queue);
}

void Pending::start_write(Device::Native& native, cl_command_queue queue, const Buffer& to, std::size_t offset,
                          std::size_t bytes, const void* from) {
  start(native, queue, "upload", bytes, [&](cl_event* event) {
    return clEnqueueWriteBuffer(queue, to.handle(), CL_FALSE, offset, bytes, from, 0, nullptr, event);
  });
}

void Pending::start_read(Device::Native& native, cl_command_queue queue, const Buffer& from, std::size_t offset,
                         std::size_t bytes, void* to) {
  start(native, queue, "download", bytes, [&](cl_event* event) {
    return clEnqueueReadBuffer(queue, from.handle(), CL_FALSE, offset, bytes, to, 0, nullptr, event);
  });
}

void Pending::wait() {
  if (event_() != nullptr) check(std::exchange(event_, {}).wait(), "a transfer");
}

std::byte* Staging::Area::map(Device::Native& native, std::size_t bytes) {
  if (mapped == nullptr) {
    cl_int status = CL_SUCCESS;
    buffer = cl::Buffer(native.context, CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, &status);
    if (status == CL_SUCCESS)
      mapped = native.queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
  }
  return static_cast<std::byte*>(mapped);
}

bool Staging::in_parts(Device::Native& native, std::size_t bytes,
                       const std::function<void(std::size_t, std::size_t, std::byte*)>& move) {
  if (bytes < kLeastLarge) return false;
  const std::lock_guard lock(large_.mutex);
  std::byte* const slices = large_.map(native, 2 * kSlice * kMostCopyThreads);
  if (slices == nullptr) return false;
  const std::size_t threads = copy_threads(bytes), part = (bytes / threads / kSlice + 1) * kSlice;
  const Site site = profile::Blame::current();
  in_parallel(threads, [&](std::size_t k) {
    const profile::Blame blame(site);
    move(std::min(bytes, k * part), std::min(bytes, (k + 1) * part), slices + 2 * kSlice * k);
  });
  return true;
}

bool Staging::write(Device::Native& native, cl_command_queue queue, const Buffer& to, const void* from) {
  return in_parts(native, to.bytes(), [&](std::size_t begin, std::size_t end, std::byte* slices) {
    std::array<Pending, 2> pending;
    for (std::size_t at = begin, turn = 0; at < end; at += kSlice, turn ^= 1) {
      const std::size_t count = std::min(kSlice, end - at);
      pending[turn].wait();
      const void* const slice = std::memcpy(slices + turn * kSlice, static_cast<const std::byte*>(from) + at, count);
      pending[turn].start_write(native, queue, to, at, count, slice);
    }
    for (Pending& last : pending) last.wait();
  });
}

bool Staging::read(Device::Native& native, cl_command_queue queue, const Buffer& from, std::size_t bytes, void* to) {
  if (const Page page = borrow_page(native, bytes); page.memory != nullptr) {
    Pending pending;
    pending.start_read(native, queue, from, 0, bytes, page.memory);
    pending.wait();
    std::memcpy(to, page.memory, bytes);
    return true;
  }
  return in_parts(native, bytes, [&](std::size_t begin, std::size_t end, std::byte* slices) {
    std::array<Pending, 2> pending;
    const auto fetch = [&](std::size_t at, std::size_t turn) {
      const std::size_t count = std::min(kSlice, end - std::min(at, end));
      if (count > 0) pending[turn].start_read(native, queue, from, at, count, slices + turn * kSlice);
    };
    fetch(begin, 0);
    for (std::size_t at = begin, turn = 0; at < end; at += kSlice, turn ^= 1) {
      fetch(at + kSlice, turn ^ 1);
      pending[turn].wait();
      std::memcpy(static_cast<std::byte*>(to) + at, slices + turn * kSlice, std::min(kSlice, end - at));
    }
  });
}

// A solver reads a number in each iteration. Through this page, that takes about two thirds of a blocking read's time.
Staging::Page Staging::borrow_page(Device::Native& native, std::size_t bytes) {
  if (bytes > kSmall) return {};
  Page page{{small_.mutex, std::try_to_lock}};
  if (page.lock) page.memory = small_.map(native, kSmall);
  return page;
}

void Staging::release(Device::Native& native) {
  for (Area* area : {&small_, &large_}) {
    const std::lock_guard lock(area->mutex);
    if (area->mapped != nullptr) native.queue.enqueueUnmapMemObject(area->buffer, std::exchange(area->mapped, nullptr));
    area->buffer = {};
  }
}

}  // namespace steep::detail::jit
