// Every MPI call here is nonblocking, so that a process can count the time and answer others while it waits.
#include "mpi/group.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <thread>

#include "core/support/text.hpp"

namespace steep::detail::mpi {
namespace {

using Clock = std::chrono::steady_clock;
constexpr int kAskTag = 1, kHereTag = 2;

struct Caller {
  int rank = -1;
  std::array<char, 92> description{};
};

struct Message {
  Caller first, dissenter;  // the lowest rank, and the lowest that differs from it
  PartialReduction partial;
};

void join_messages(void* earlier, void* later, int* count, MPI_Datatype*) {  // NOLINT: MPI fixes the signature.
  for (int k = 0; k < *count; ++k) {
    Message joined = static_cast<const Message*>(earlier)[k];
    Message& next = static_cast<Message*>(later)[k];
    if (joined.dissenter.rank < 0)
      joined.dissenter = next.first.description != joined.first.description ? next.first : next.dissenter;
    if (joined.dissenter.rank < 0) joined.partial.append(next.partial);
    next = joined;
  }
}

bool take_signal(MPI_Comm communicator, int tag, int& from) {
  int found = 0;
  MPI_Status status{};
  MPI_Iprobe(MPI_ANY_SOURCE, tag, communicator, &found, &status);
  if (found != 0) MPI_Recv(nullptr, 0, MPI_BYTE, from = status.MPI_SOURCE, tag, communicator, MPI_STATUS_IGNORE);
  return found != 0;
}

void send_signal(MPI_Comm communicator, int tag, int to) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Isend(nullptr, 0, MPI_BYTE, to, tag, communicator, &request);
  MPI_Request_free(&request);
}

}  // namespace

void require_thread_support() {
  // Any thread may ask these two.
  int level = MPI_THREAD_SINGLE, is_main = 0;
  MPI_Query_thread(&level);
  MPI_Is_thread_main(&is_main);
  if (is_main != 0 || level >= MPI_THREAD_SERIALIZED) return;
  throw ArgumentError(
      "mpi: only the thread that started MPI may call it. For other threads, start it with MPI_Init_thread and "
      "MPI_THREAD_SERIALIZED, or leave that to mpi::World");
}

Group::Group(MPI_Comm communicator, const steep::mpi::Options& options, bool finalises)
    : communicator_(communicator), timeout_(options.timeout), finalises_(finalises) {
  MPI_Comm_rank(communicator, &rank_);
  MPI_Comm_size(communicator, &size_);
  MPI_Comm own = MPI_COMM_NULL;
  run("the start of a World", [&](MPI_Request* request) { MPI_Comm_idup(communicator, &own, request); });
  communicator_ = own;
  MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_ARE_FATAL);
  MPI_Type_contiguous(sizeof(Message), MPI_BYTE, &message_type_);
  MPI_Type_commit(&message_type_);
  MPI_Op_create(join_messages, /*commute=*/0, &join_);
  open_ = true;
}

void Group::leave() noexcept {
  int finalised = 0;
  MPI_Finalized(&finalised);
  if (finalised == 0) {
    try {
      require_thread_support();
    } catch (const ArgumentError& error) {
      fail(fmt::format("the end of its World failed: {}", error.what()));
    }
    // An exception that every process has met is the application's to handle.
    meet(std::uncaught_exceptions() > exceptions_at_start_ ? "the end of its World, by an exception"
                                                           : "the end of its World");
    MPI_Op_free(&join_);
    MPI_Type_free(&message_type_);
    MPI_Comm_free(&communicator_);
    if (finalises_) MPI_Finalize();
  }
  open_ = false;
}

void Group::require_open() const {
  if (!open_) throw ArgumentError("mpi: the World of this partition has ended");
}

void Group::fail(std::string_view cause) const {
  std::fflush(stdout);
  fmt::print(stderr, "steep mpi: rank {}: {}\n", rank_, printable(cause));
  MPI_Abort(communicator_, EXIT_FAILURE);
  std::abort();
}

PartialReduction Group::meet(std::string_view description, const PartialReduction& partial,
                             std::span<MPI_Request> beside) const {
  Message own{{rank_}, {}, partial}, all;
  description.copy(own.first.description.data(), own.first.description.size() - 1);
  run(description,
      [&](MPI_Request* request) { MPI_Iallreduce(&own, &all, 1, message_type_, join_, communicator_, request); });
  if (all.dissenter.rank >= 0) {
    // All know it now, and one says it.
    if (rank_ != all.dissenter.rank) std::this_thread::sleep_for(std::chrono::seconds(5));
    fail(fmt::format("the collectives do not match: rank {} is in {}, but rank {} is in {}", all.dissenter.rank,
                     all.dissenter.description.data(), all.first.rank, all.first.description.data()));
  }
  wait(description, beside);
  return all.partial;
}

void Group::join(std::string_view operation, std::span<PartialReduction> partials) const {
  constexpr std::size_t kMostAtOnce = 1024;
  for (std::size_t first = 0; first < partials.size(); first += kMostAtOnce) {
    std::vector<Message> messages(std::min(kMostAtOnce, partials.size() - first));
    for (std::size_t k = 0; k < messages.size(); ++k) messages[k].partial = partials[first + k];
    run(operation, [&](MPI_Request* request) {
      MPI_Iallreduce(MPI_IN_PLACE, messages.data(), static_cast<int>(messages.size()), message_type_, join_,
                     communicator_, request);
    });
    for (std::size_t k = 0; k < messages.size(); ++k) partials[first + k] = messages[k].partial;
  }
}

void Group::wait(std::string_view operation, std::span<MPI_Request> requests) const {
  const Clock::time_point start = Clock::now();
  for (int done = 0;;) {
    MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
    if (done != 0) return;
    const auto waited = Clock::now() - start;
    // The core may be wanted by the process that is late, or by its device's threads.
    if (waited < std::chrono::milliseconds(2)) {
      std::this_thread::yield();
      continue;
    }
    std::this_thread::sleep_for(std::min<Clock::duration>(waited / 100, std::chrono::milliseconds(10)));
    if (open_) answer_roll_calls();
    if (timeout_.count() > 0 && waited > timeout_) call_the_roll(operation);
  }
}

void Group::answer_roll_calls() const {
  for (int from = 0; take_signal(communicator_, kAskTag, from);) send_signal(communicator_, kHereTag, from);
}

void Group::call_the_roll(std::string_view operation) const {
  const std::string late = fmt::format("{} has waited for {:g} s", operation, timeout_.count());
  // Until the communicator is Steep's own, a message could reach the application.
  if (!open_) fail(late + ", and not every rank has come");
  std::set<int> absent;
  for (int other = 0; other < size_; ++other) {
    if (other == rank_) continue;
    absent.insert(other);
    send_signal(communicator_, kAskTag, other);
  }
  for (const auto end = Clock::now() + std::chrono::seconds(1); Clock::now() < end; std::this_thread::yield()) {
    answer_roll_calls();
    for (int from = 0; take_signal(communicator_, kHereTag, from);) absent.erase(from);
  }
  fail(absent.empty() ? late + ", and every rank has come only now; raise the timeout"
                      : fmt::format("{} for rank {}", late, fmt::join(absent, ", ")));
}

}  // namespace steep::detail::mpi
