// Starts a World, and gives each of its processes a device.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/support/environment.hpp"
#include "core/support/settings.hpp"
#include "core/support/text.hpp"
#include "jit/device/device.hpp"
#include "lib/runtime/context.hpp"
#include "mpi/group.hpp"

namespace steep::mpi {
namespace {

using detail::mpi::Group;

double default_timeout() {
  const auto text = detail::environment_text("STEEP_MPI_TIMEOUT");
  if (!text) return 600;
  std::string_view rest = detail::trimmed(*text);
  const double seconds = detail::take_number(rest).value_or(-1);
  if (!rest.empty() || !(seconds >= 0))
    throw ArgumentError(fmt::format("STEEP_MPI_TIMEOUT: '{}' is not a number of seconds, or 0 for none", *text));
  return seconds;
}

int rank_on_node(const Group& group) {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(group.communicator(), MPI_COMM_TYPE_SHARED, group.rank(), MPI_INFO_NULL, &node);
  int rank = 0;
  MPI_Comm_rank(node, &rank);
  MPI_Comm_free(&node);
  return rank;
}

/// A node's processes take turns among the devices that are like the one that each would use alone. A device that was
/// given by its number, or that is open already, stays.
void pick_device(std::size_t turn) {
  using detail::jit::DeviceFacts;
  steep::Options options = detail::current_options();
  if (options.engine == Engine::Interpreter || detail::running_jit()) return;
  const std::vector<DeviceFacts> all = detail::jit::list_devices();
  if (all.empty()) return;
  const DeviceFacts best = detail::jit::choose_device(options.device).device;
  std::vector<std::string> alike;
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (all[k].name == best.name && all[k].platform == best.platform) alike.push_back(std::to_string(k));
  }
  if (alike.size() < 2 || std::ranges::count(alike, detail::trimmed(options.device)) != 0) return;
  options.device = alike[turn % alike.size()];
  init(options);
}

bool is_running() {
  int started = 0, ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (ended != 0) throw ArgumentError("mpi::World: MPI has been finalised");
  return started != 0;
}

bool joins_two_groups(MPI_Comm communicator) {
  int inter = 0;
  MPI_Comm_test_inter(communicator, &inter);
  return inter != 0;
}

/// With no communicator, it may start MPI.
std::shared_ptr<Group> open(std::optional<MPI_Comm> communicator, const Options& options) {
  if (!(options.timeout.count() >= 0)) throw ArgumentError("mpi::World: the timeout must be 0 or more");
  const bool starts = !is_running();
  if (communicator && starts) throw ArgumentError("mpi::World: call MPI_Init before giving it a communicator");
  if (communicator == MPI_COMM_NULL) throw ArgumentError("mpi::World: the communicator is null");
  if (!starts) detail::mpi::require_thread_support();
  if (communicator && joins_two_groups(*communicator)) {
    throw ArgumentError(
        "mpi::World: it takes one group of processes, but this is an intercommunicator. MPI_Intercomm_merge makes one "
        "group of its two");
  }
  // Drivers run threads of their own, and the application may call Steep from any one of its threads.
  if (int provided = 0; starts) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  auto group = std::make_shared<Group>(communicator.value_or(MPI_COMM_WORLD), options, starts);
  group->guard("choosing a device", [&] { pick_device(static_cast<std::size_t>(rank_on_node(*group))); });
  return group;
}

}  // namespace

Options::Options() : timeout(default_timeout()) {}

World::World(const Options& options) : group_(open({}, options)) {}
World::World(MPI_Comm communicator, const Options& options) : group_(open(communicator, options)) {}
World::~World() { group_->leave(); }

int World::rank() const { return group_->rank(); }
int World::size() const { return group_->size(); }
void World::fail(std::string_view cause) const { group_->fail(cause); }

}  // namespace steep::mpi
