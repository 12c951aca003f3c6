// Moves bytes between the host and a device, and counts them.
#include <cstring>
#include <steep/error.hpp>

#include "core/support/counters.hpp"
#include "core/support/interruption.hpp"
#include "core/support/log.hpp"
#include "jit/device/native.hpp"

namespace steep::detail::jit {
namespace {

using profile::Category;

void write_directly(Device::Native& native, cl_command_queue queue, const Buffer& to, const void* from,
                    std::string_view name) {
  native.enqueue(Category::Transfer, name, to.bytes(), [&](cl_event* event) {
    return clEnqueueWriteBuffer(queue, to.handle(), CL_TRUE, 0, to.bytes(), from, 0, nullptr, event);
  });
}

/// Reading a buffer into its own host memory only waits for it.
void read_directly(Device::Native& native, cl_command_queue queue, const Buffer& from, std::size_t bytes, void* to,
                   std::string_view name) {
  native.enqueue(Category::Transfer, name, bytes, [&](cl_event* event) {
    return clEnqueueReadBuffer(queue, from.handle(), CL_TRUE, 0, bytes, to, 0, nullptr, event);
  });
}

HostMemory host_memory_for(const BufferPtr& buffer) {
  return buffer->host() != nullptr ? HostMemory(buffer, buffer->host()) : allocate_host(buffer->bytes());
}

void note(Device::Native& native, std::string_view what, Counters::Count& count, Counters::Count& total,
          std::size_t bytes, bool in_place) {
  if (in_background()) return;
  ++count;
  total += bytes;
  log(Topic::Transfer, "{} of {} bytes{}", what, bytes, in_place ? ", shared without a copy" : "");
  if (profile::enabled()) native.events.collect();
}

void copy_up(Device& device, cl_command_queue queue, const Buffer& to, const void* from) {
  Device::Native& native = device.native();
  const bool staged = !device.facts().shares_host_memory && native.staging.write(native, queue, to, from);
  if (!staged) write_directly(native, queue, to, from, "upload");
}

void copy_down(Device& device, cl_command_queue queue, const Buffer& from, std::size_t bytes, void* to) {
  Device::Native& native = device.native();
  const bool staged = !device.facts().shares_host_memory && native.staging.read(native, queue, from, bytes, to);
  if (!staged) read_directly(native, queue, from, bytes, to, "download");
  note(native, "download", counters.downloads, counters.bytes_downloaded, bytes, to == from.host());
}

class EarlyDownload final : public Download {
 public:
  EarlyDownload(const Buffer& buffer, Staging::Page page) : page_(std::move(page)) {
    pending_.start_read(buffer.device().native(), buffer.device().queue(), buffer, 0, buffer.bytes(),
                        page_.memory != nullptr ? page_.memory : buffer.host());
  }

  HostMemory finish(const BufferPtr& buffer) override {
    HostMemory host = host_memory_for(buffer);
    pending_.wait();
    if (page_.memory != nullptr) std::memcpy(host.get(), page_.memory, buffer->bytes());
    note(buffer->device().native(), "download", counters.downloads, counters.bytes_downloaded, buffer->bytes(),
         page_.memory == nullptr);
    return host;
  }

 private:
  Staging::Page page_;
  Pending pending_;
};

class Mail final : public Download {
 public:
  Mail(Device::Native& native, std::unique_lock<std::mutex> lock) : native_(native), lock_(std::move(lock)) {}
  /// A kernel may still be about to write.
  ~Mail() override {
    if (lock_) native_.queue.finish();
  }

  HostMemory finish(const BufferPtr& buffer) override {
    HostMemory host = allocate_host(buffer->bytes());
    const bool arrived = native_.mailbox.collect(native_, host.get(), buffer->bytes());
    lock_.unlock();
    if (!arrived) return buffer->device().download(buffer);
    note(native_, "download", counters.downloads, counters.bytes_downloaded, buffer->bytes(), false);
    return host;
  }

 private:
  Device::Native& native_;
  std::unique_lock<std::mutex> lock_;
};

}  // namespace

BufferPtr Device::upload(const HostMemory& data, std::size_t bytes) {
  const bool in_place = facts_.shares_host_memory && reinterpret_cast<std::uintptr_t>(data.get()) % kHostAlignment == 0;
  BufferPtr buffer;
  if (in_place) {
    const profile::Span span(Category::Transfer, "upload", bytes);
    buffer = new_buffer(*this, bytes, [&] { return native_->pool.wrap(native_->context, data, bytes); });
  } else {
    buffer = allocate(bytes);
    copy_up(*this, queue(), *buffer, data.get());
  }
  note(*native_, "upload", counters.uploads, counters.bytes_uploaded, bytes, in_place);
  return buffer;
}

void Device::download(const Buffer& buffer, std::size_t bytes, void* to) {
  if (inherited_opencl()) throw DeviceError("this array is on the device of the process that this one was forked from");
  // A broken compiler leaves the memory readable.
  if (native_->lost) throw DeviceError(fmt::format("this array was only on {}, which is lost", facts_.name));
  copy_down(*this, queue(), buffer, bytes, to);
}

void Device::upload_beside(const Buffer& buffer, const void* from) {
  copy_up(*this, native_->second_queue(), buffer, from);
  // A blocking write only promises to have taken the host's bytes.
  check(clFinish(native_->second_queue()), "upload");
  note(*native_, "upload", counters.uploads, counters.bytes_uploaded, buffer.bytes(), false);
}

void Device::download_beside(const Buffer& buffer, void* to) {
  copy_down(*this, native_->second_queue(), buffer, buffer.bytes(), to);
}

HostMemory Device::download(const BufferPtr& buffer) {
  HostMemory host = host_memory_for(buffer);
  download(*buffer, buffer->bytes(), host.get());
  return host;
}

std::unique_ptr<Download> Device::start_download(const BufferPtr& buffer) {
  if (buffer->host() != nullptr) return std::make_unique<EarlyDownload>(*buffer, Staging::Page{});
  Staging::Page page = native_->staging.borrow_page(*native_, buffer->bytes());
  return page.memory != nullptr ? std::make_unique<EarlyDownload>(*buffer, std::move(page)) : nullptr;
}

bool Device::has_mailbox() const { return native_->mailbox.exists(); }
KernelArgument Device::mailbox() const { return native_->mailbox.argument(); }

std::unique_ptr<Download> Device::expect_mail() {
  std::unique_lock lock = native_->mailbox.reserve();
  return lock ? std::make_unique<Mail>(*native_, std::move(lock)) : nullptr;
}

void Device::write(const Buffer& buffer, const void* data) { write_directly(*native_, queue(), buffer, data, "write"); }

void Device::read(const Buffer& buffer, void* data) {
  read_directly(*native_, queue(), buffer, buffer.bytes(), data, "read");
}

BufferPtr Device::copy(const Buffer& from) {
  BufferPtr to = allocate(from.bytes());
  finish_before_exit();
  native_->enqueue(Category::Transfer, "copy", from.bytes(), [&](cl_event* event) {
    return clEnqueueCopyBuffer(queue(), from.handle(), to->handle(), 0, 0, from.bytes(), 0, nullptr, event);
  });
  log(Topic::Transfer, "copy of {} bytes on the device", from.bytes());
  return to;
}

}  // namespace steep::detail::jit
