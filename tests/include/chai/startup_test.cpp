// How programs written for Chai start, use threads and end.
#include <chai/chai.h>
#include <gmock/gmock.h>
#include <omp.h>
#include <pthread.h>

#include <chai/ParseArgs.hpp>
#include <fstream>
#include <iostream>
#include <sstream>

using namespace chai;
using namespace std;

namespace {

class ChaiProgram : public testing::Test {
 protected:
  ChaiProgram() { reset_stats(); }
  ~ChaiProgram() override { init(); }

  char name[8] = "program", flag[3] = "-f", file[16] = "no_such_file";
  char* words[4] = {name, flag, file, nullptr};
  int argc = 3;
  char** argv = words;
};

/// The sum of `scale * i` for i below 100.
double series(double scale) {
  Arrayf64 C;
  {
    Arrayf64 A = index_f64(0, 100);
    C = sum(A * scale);
  }
  return C.read_scalar();
}

TEST_F(ChaiProgram, StartsWithParseArgs) {
  ASSERT_TRUE(ParseArgs(argc, argv).initVM());
  EXPECT_EQ(series(2), 9900);
  shutdown();
}

TEST_F(ChaiProgram, NoInterpretSendsEvenSmallWorkToTheJit) {
  ParseArgs(argc, argv).noInterpret().initVM();
  EXPECT_EQ(series(2), 9900);
  EXPECT_EQ(stats().interpreted_traces, 0);
  EXPECT_EQ(stats().jit_traces, 1);
}

TEST_F(ChaiProgram, ItsDeviceFileIsIgnored) {
  init(string("no_such_file"));
  init("no_such_file");
  EXPECT_EQ(series(1), 4950);
  stringstream text("@Evergreen Compute_Cypress Evergreen Cypress FP64 Images");
  ifstream missing("no_such_file");
  chai::init(text);
  init(missing);
  EXPECT_EQ(series(1), 4950);
}

TEST_F(ChaiProgram, UsesArraysFromOpenMPWorkers) {
  ParseArgs(argc, argv).noInterpret().initVM();
  const Arrayf64 shared = index_f64(0, 100) + 1;
  vector<double> results(16);
  vector<int> teams(16);
#pragma omp parallel for num_threads(4)
  for (size_t i = 0; i < 16; ++i) {
    results[i] = series(static_cast<double>(i)) + sum(shared).read_scalar();
    teams[i] = omp_get_num_threads();
  }
  EXPECT_THAT(teams, testing::Each(4));
  for (size_t i = 0; i < 16; ++i) EXPECT_EQ(results[i], 4950 * i + 5050);
}

void* worker(void* number) {
  *static_cast<double*>(number) = series(*static_cast<double*>(number));
  return nullptr;
}

TEST_F(ChaiProgram, UsesArraysFromPthreadWorkers) {
  ParseArgs(argc, argv).noInterpret().initVM();
  double numbers[4] = {1, 2, 3, 4};
  pthread_t threads[4];
  for (size_t i = 0; i < 4; ++i) ASSERT_EQ(pthread_create(&threads[i], nullptr, worker, &numbers[i]), 0);
  for (const pthread_t thread : threads) pthread_join(thread, nullptr);
  EXPECT_THAT(numbers, testing::ElementsAre(4950, 9900, 14850, 19800));
  EXPECT_EQ(stats().interpreted_traces, 0);
}

TEST_F(ChaiProgram, ArraysStayValidAfterShutdown) {
  ParseArgs(argc, argv).noInterpret().initVM();
  const Arrayf64 A = index_f64(0, 100) + 1, B = sum(A);
  eval(A);
  shutdown();
  EXPECT_EQ(B.read_scalar(), 5050);
}

Arrayf64 global_array;

[[noreturn]] void end_with_live_arrays(int argc, char** argv) {
  ParseArgs(argc, argv).noInterpret().initVM();
  Arrayf64 read = sum(index_f64(0, 100) * 2), pending = read + 1;
  global_array = index_f64(0, 100) + 1;
#pragma omp parallel num_threads(3)
  eval(global_array + omp_get_thread_num());
  cerr << "result: " << read.read_scalar() << '\n' << flush;
  eval(global_array);
  shutdown();
  exit(0);
}

using ChaiProgramDeathTest = ChaiProgram;

TEST_F(ChaiProgramDeathTest, ShutdownAndExitWithLiveArraysGiveStatusZero) {
  for (int attempt = 0; attempt < 3; ++attempt)
    EXPECT_EXIT(end_with_live_arrays(argc, argv), testing::ExitedWithCode(0), "result: 9900");
}

}  // namespace
