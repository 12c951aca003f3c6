// Makes the mistake that its argument names, on the last rank.
#include <fmt/format.h>

#include <algorithm>
#include <steep/mpi.hpp>
#include <steep/opencl.hpp>
#include <thread>

namespace {

using namespace steep;

template <class Call>
void report_refusal(const char* what, Call call) {
  try {
    call();
  } catch (const ArgumentError& error) {
    fmt::print("{} refused: {}\n", what, error.what());
  }
}

void join_two_groups(const mpi::World& world) {
  const int side = world.rank() == 0 ? 0 : 1;
  MPI_Comm own = MPI_COMM_NULL, both = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, side, 0, &own);
  MPI_Intercomm_create(own, 0, MPI_COMM_WORLD, 1 - side, 0, &both);
  report_refusal("World", [&] { const mpi::World joined(both); });
}

void differentiate(const std::string& mistake, const mpi::Partition& part, bool errs) {
  const Arrayf32 x = part.index<float>();
  const auto f = [&](const Arrayf32& a) -> Arrayf32 {
    if (mistake == "local sum") return sum(a * x - mean(a * x), part);
    if (mistake == "local factor") return sum(a * mean(x) * x, part);
    if (mistake == "gathered") return sum(all_gather(a * x, part));
    if (mistake == "parameters") return a * sum(x, part);
    return sum(a * x, part);
  };
  if (mistake == "split parameter") mpi::gradient(f, part, x);
  mpi::gradient(f, part, Arrayf32(errs && mistake == "parameters" ? 2 : 1));
}

/// Calls from a second thread, and then from the first.
void use_threads(int level) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, level, &provided);
  {
    const mpi::World world;
    const mpi::Partition part(world, 9000);
    const auto count = [&] { return sum(ones_i32(part.size()), part).read_scalar(); };
    std::thread([&] {
      report_refusal("World", [] { const mpi::World another; });
      report_refusal("sum", [&] { fmt::print("second thread: {}\n", count()); });
    }).join();
    fmt::print("then: {}\n", count());
  }
  MPI_Finalize();
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string mistake = argc == 2 ? argv[1] : "";
  if (mistake == "funneled" || mistake == "serialized") {
    use_threads(mistake == "funneled" ? MPI_THREAD_FUNNELED : MPI_THREAD_SERIALIZED);
    return 0;
  }
  const mpi::World world;
  if (mistake == "intercommunicator") join_two_groups(world);
  const bool errs = world.rank() == world.size() - 1;
  const auto makes = [&](std::string_view name) { return errs && mistake == name; };

  if (mistake == "none") {
    std::array<cl_device_id, 8> all{};
    cl_platform_id platform = nullptr;
    clGetDeviceInfo(opencl::device(), CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, all.size(), all.data(), nullptr);
    fmt::print("rank {} has device {}\n", world.rank(), std::ranges::find(all, opencl::device()) - all.begin());
    return 0;
  }
  if (mistake == "all throw" || makes("throws")) throw ArgumentError("the application's own");
  if (makes("leaves")) return 0;
  const mpi::Partition part(world, makes("total") ? 9001 : 9000);
  if (mistake.starts_with("gradient: ")) differentiate(mistake.substr(mistake.find(' ') + 1), part, errs);
  Arrayf32 x = ones_f32(makes("shape") ? 5 : part.size());
  if (makes("index")) x = gather(x, make(std::vector<int>(part.size(), 1'000'000)));
  if (makes("sleeps")) std::this_thread::sleep_for(std::chrono::minutes(5));
  if (makes("type")) (void)sum(cast<double>(x), part);
  if (mistake == "product") {
    const auto matrix = mpi::SparseMatrix<float>::from_triplets(part, {{part.begin(), 0, 1}});
    if (errs) (void)matmul(matrix, x);
  }
  (void)(makes("collective") ? max(x, part) : sum(x, part));
  return 0;
} catch (const steep::Error& error) {
  fmt::print("caught: {}\n", error.what());
  return 0;
}
