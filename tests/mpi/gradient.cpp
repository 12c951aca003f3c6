// Each model is written once, for a partition and for the whole arrays, and must have the same gradient in both.
#include <steep/all.hpp>

#include "tests/mpi/together.hpp"

namespace steep::test {
namespace {

using A = Arrayf64;

/// The paths of a plain run, or this process's.
struct Paths {
  const mpi::Partition& partition;
  bool is_split;

  A normals(RNGf64& rng) const {
    return is_split ? rng_normal_make(rng, partition) : rng_normal_make(rng, partition.total());
  }
  A part_of(const A& whole) const { return is_split ? partition.part_of(whole) : whole; }
  A data(std::size_t rows = 1) const {
    RNGf64 rng(9);
    return part_of(make(Shape(partition.total(), rows), rng_normal_make(rng, {partition.total(), rows}).to_vector()));
  }
  std::size_t size() const { return is_split ? partition.size() : partition.total(); }

  A sum(const A& a) const { return is_split ? mpi::sum(a, partition) : steep::sum(a, Axis::X); }
  A mean(const A& a) const { return is_split ? mpi::mean(a, partition) : steep::mean(a, Axis::X); }
  A variance(const A& a) const { return is_split ? mpi::variance(a, partition) : steep::variance(a, Axis::X); }
  A max(const A& a) const { return is_split ? mpi::max(a, partition) : steep::max(a, Axis::X); }
};

using Model = std::function<A(const Paths&, const A&, const A&)>;

A numbers(const Shape& shape) { return 0.2 + 0.1 * sin(reshape(index_f64(0, shape.size()), shape)); }

/// Both gradients, and the value.
std::vector<A> derivatives_of(const Model& model, const Paths& paths, const A& a, const A& b) {
  const auto f = [&](const A& first, const A& second) { return model(paths, first, second); };
  Derivatives<double> all = paths.is_split ? mpi::gradient(f, paths.partition, a, b) : gradient(f, a, b);
  all.by.push_back(all.value);
  return all.by;
}

void expect_plain_bits_on(const mpi::Partition& partition, const Model& model, const A& a, const A& b) {
  SCOPED_TRACE(partition.total());
  const std::vector<A> together = derivatives_of(model, {partition, true}, a, b);
  const UseEngine plain(Engine::Interpreter);
  const std::vector<A> alone = derivatives_of(model, {partition, false}, a, b);
  for (std::size_t k = 0; k < alone.size(); ++k) {
    EXPECT_EQ(together[k].shape(), alone[k].shape());
    EXPECT_GT(max(abs(alone[k])).read_scalar(), 0);
    expect_same(together[k], alone[k]);
  }
}

/// Uneven shares, with an empty stretch at the start. Then stretches of one chunk and of two elements.
void expect_plain_bits(const Model& model, const A& a, const A& b) {
  const bool is_idle = world->rank() == 0 && world->size() > 2;
  expect_plain_bits_on(mpi::Partition(*world, 5001, is_idle ? 0 : 1 + world->rank()), model, a, b);
  expect_plain_bits_on(mpi::Partition(*world, 1026), model, a, b);
}

A call_price(const Paths& paths, const A& spot, const A& vol) {
  RNGf64 rng;
  return paths.mean(max(0, spot * exp(vol * paths.normals(rng) - vol * vol / 2) - 0.5));
}

/// A column of rates, which each step moves.
A rates_model(const Paths& paths, const A& first, const A& vols) {
  RNGf64 rng;
  A rates = first * ones_f64(paths.size());
  const auto step = [&](auto k) {
    rates *= exp(0.1 * vols[k] * paths.normals(rng) + 0.01 * cumsum(rates / (1 + rates), Axis::Y));
  };
  for_range(0, static_cast<std::int64_t>(vols.size()), step, rates);
  return sum(sqrt(paths.mean(rates * rates)));
}

/// A host loop with a number that changes from step to step.
A local_vol(const Paths& paths, const A& surface, const A& spot) {
  RNGf64 rng;
  A price = spot * ones_f64(paths.size());
  for (int step = 0; step < 60; ++step) {
    const A vol = gather(surface, cast<int>(40 * price) + 4 * step, Edge::Clamp);
    price *= exp(vol * (std::sqrt(step + 1.0) / 40) * paths.normals(rng));
  }
  return paths.mean(price * price);
}

class GlobalGradient : public testing::Test {
  UseEngine engine_{Engine::Interpreter};
};

TEST_F(GlobalGradient, TakesSingleNumbersOnAnyStretches) {
  expect_plain_bits(call_price, 1.1, 0.3);
  for (const std::size_t total : {1U, 2U, 1025U, 2049U, 300'000U})
    expect_plain_bits_on(mpi::Partition(*world, total), call_price, 3.1, 0.3);
}

TEST_F(GlobalGradient, SumsAColumnOfRatesThroughATimeLoop) {
  expect_plain_bits(rates_model, numbers({1, 5}), numbers(6));
}

TEST_F(GlobalGradient, ScattersToAGatheredSurface) { expect_plain_bits(local_vol, numbers({16, 20}), 1.0); }

TEST_F(GlobalGradient, HasTheSameBitsOnTheJit) {
  const UseEngine engine(Engine::Jit);
  expect_plain_bits_on(mpi::Partition(*world, 4096), local_vol, numbers({16, 20}), 1.0);
}

TEST_F(GlobalGradient, TellsPathsFromParametersOfTheSameLength) {
  const Model model = [](const Paths& paths, const A& table, const A& scale) {
    const A picked = gather(sin(table * scale), cast<int>(300 * paths.data() + 500), Edge::Wrap);
    return paths.mean(picked * picked) + sum(table * table);
  };
  for (const std::size_t length : {1024U, 2048U})
    expect_plain_bits_on(mpi::Partition(*world, 2048), model, numbers(length), 0.7);
}

TEST_F(GlobalGradient, GoesThroughReductionsThatThePathsUseAgain) {
  expect_plain_bits(
      [](const Paths& paths, const A& a, const A& b) {
        const A x = sin(a * paths.data(3) + b), largest = paths.max(x);
        return sum(log(paths.sum(exp(x - largest))) + paths.variance(x * x - paths.mean(x)));
      },
      numbers({1, 3}), 0.4);
  // Each step of this host loop has a collective, on the way there and on the way back.
  expect_plain_bits(
      [](const Paths& paths, const A& pull, const A& vol) {
        RNGf64 rng;
        A x = paths.data();
        for (int step = 0; step < 60; ++step) x += pull * sin(paths.mean(x * x) - x) + vol * paths.normals(rng);
        return paths.mean(x * x);
      },
      0.05, 0.1);
}

TEST_F(GlobalGradient, RollsAHostLoopThatKeepsAMeanOfEachDate) {
  expect_plain_bits(
      [](const Paths& paths, const A& vols, const A& drift) {
        RNGf64 rng;
        A x = paths.data(), misfit = 0;
        for (int date = 0; date < 40; ++date) {
          x += drift * std::sqrt(date + 1.0) / 40 + vols[date] * paths.normals(rng);
          misfit += sin(paths.mean(x * x));
        }
        return misfit;
      },
      numbers(40), 0.1);
}

TEST_F(GlobalGradient, ReversesALoopWhosePathsLeaveApart) {
  expect_plain_bits(
      [](const Paths& paths, const A& steps, const A& start) {
        A x = start * paths.data();
        while_loop([&] { return x < 1; }, [&] { x += gather(steps, cast<int>(4 * x), Edge::Wrap) + 0.1 * x * x; }, x);
        return paths.mean(x * x);
      },
      numbers(7), 0.3);
}

TEST_F(GlobalGradient, MultipliesThePathsByAMatrix) {
  expect_plain_bits(
      [](const Paths& paths, const A& first, const A& second) {
        return sum(paths.mean(sin(matmul(second, tanh(matmul(first, paths.data(4)))))));
      },
      numbers({4, 3}), numbers({3, 2}));
}

TEST_F(GlobalGradient, FiltersEachColumnInFrequency) {
  for (const std::size_t rows : {6U, 11U})
    expect_plain_bits(
        [&](const Paths& paths, const A& window, const A& gains) {
          return sum(paths.mean(sin(irfft(gains * rfft(window * paths.data(rows), {Axis::Y}), rows, {Axis::Y}))));
        },
        numbers({1, rows}), numbers({1, rows / 2 + 1}));
}

TEST_F(GlobalGradient, GoesThroughViewsAndWritesAlongOtherAxes) {
  expect_plain_bits(
      [](const Paths& paths, const A& a, const A& b) {
        const A z = paths.data(3);
        A x = a * z;
        for_range(1, 3, [&](auto k) { x(Range{}, k) += b * sin(x(Range{}, k - 1)) * z(Range{}, k); }, x);
        const A y = concat({x, reverse(x, Axis::Y), shift(x, Axis::Y, 1, Edge::Clamp)}, Axis::Y);
        return paths.mean(max(y * shift(y, Axis::Y, 2, Edge::Wrap), Axis::Y));
      },
      numbers({1, 3}), 0.3);
}

TEST_F(GlobalGradient, GoesThroughNestedLoopsWithCheckedIndices) {
  expect_plain_bits(
      [](const Paths& paths, const A& surface, const A& start) {
        RNGf64 rng;
        A x = start * ones_f64(paths.size());
        const auto step = [&](auto k) { x += surface(cast<int>(abs(3 * sin(x))), k) * paths.normals(rng); };
        for_range(0, 3, [&](auto) { for_range(0, 4, step, x); }, x);
        return paths.mean(x * x);
      },
      numbers({4, 4}), 0.3);
}

TEST_F(GlobalGradient, GoesThroughForwardModeOnThePaths) {
  expect_plain_bits(
      [](const Paths& paths, const A& spot, const A& vols) {
        const A z = paths.data(), vol = gather(vols, cast<int>(z > 0));
        return paths.mean(derivatives([&](const A& s) { return sin(s * z * vol); }, spot).by[0]);
      },
      0.4, numbers(2));
}

TEST_F(GlobalGradient, TakesThePartOfAParameter) {
  const Model model = [](const Paths& paths, const A& weights, const A& b) {
    return paths.sum(sin(paths.part_of(weights) * paths.data() + b));
  };
  expect_plain_bits_on(mpi::Partition(*world, 3000), model, numbers(3000), 0.3);
}

TEST_F(GlobalGradient, LetsAnythingHappenToWhatDoesNotMoveOrIsWhole) {
  expect_plain_bits(
      [](const Paths& paths, const A& load, const A& shift) {
        const A data = paths.data(3), sorted = transpose(sort(transpose(data)));
        const A solved = conjugate_gradient([&](const A& u) { return (1 + load) * u; }, load).x;
        const A x = sin(transpose(solved) * sorted + shift) * data;
        eval(x);
        return sum(paths.mean(x - paths.mean(data)));
      },
      numbers(3), 0.3);
}

TEST_F(GlobalGradient, KeepsItsBitsWithCheckpoints) {
  Options options;
  options.memory_limit = 1 << 20;
  init(options);
  expect_plain_bits_on(mpi::Partition(*world, 3000, 1 + world->rank()), rates_model, numbers({1, 4}), numbers(40));
  init(Options());
}

TEST_F(GlobalGradient, OfAVarianceIsRightIfAParameterIsAsLongAsThePaths) {
  const mpi::Partition partition(*world, 2048);
  const Model model = [](const Paths& paths, const A& a, const A& b) { return paths.variance(paths.part_of(a) * b); };
  const A a = numbers(2048), expected = 2 * 9 * (a - mean(a)) / 2047;
  EXPECT_LT(max(abs(derivatives_of(model, {partition, true}, a, 3)[0] - expected)).read_scalar(), 1e-16);
}

TEST_F(GlobalGradient, TakesEmptyAndUnusedParametersAndNoPaths) {
  for (const std::size_t total : {0U, 3000U}) {
    const mpi::Partition partition(*world, total);
    const auto f = [&](const Arrayf32& a, const Arrayf32&, const Arrayf32&) {
      return a + sum(a * ones_f32(partition.size()), partition);
    };
    const auto [value, by] = mpi::gradient(f, partition, Arrayf32(2), Arrayf32(), ones_f32(2));
    EXPECT_EQ(by[0].read_scalar(), 1 + total);
    EXPECT_EQ(by[1].size(), 0U);
    EXPECT_THAT(by[2].to_vector(), testing::ElementsAre(0, 0));
    expect_error<ShapeError>([&] { return mpi::gradient([](auto a) { return a; }, partition, ones_f32(2)); },
                             "must give one number");
  }
}

TEST_F(GlobalGradient, IsTheOnlyDerivativeThroughACollective) {
  const mpi::Partition rows(*world, 2000);
  const A x = ones_f64(rows.size());
  const auto expect_refused = [](const std::function<A(const A&)>& f, const char* message) {
    expect_error<ArgumentError>([&] { return derivatives(f, A(1)); }, message);
    expect_error<ArgumentError>([&] { return gradient(f, A(1)); }, message);
  };
  expect_refused([&](const A& s) { return mean(s * x, rows); }, "only mpi::gradient");
  expect_refused([&](const A& s) { return sum(all_gather(s * x, rows)); }, "a gather over MPI");
  expect_refused(
      [&](const A& s) { return mpi::gradient([&](const A& t) { return sum(t * t * x, rows); }, rows, s).by[0]; },
      "differentiated again");
  if (rows.size() > 0) {
    expect_refused([&](const A& s) { return sum(conjugate_gradient([](const A& u) { return u; }, s * x, rows).x); },
                   "mpi::conjugate_gradient");
  } else {
    for (int call = 0; call < 2; ++call) conjugate_gradient([](const A& u) { return u; }, x, rows);
  }
}

TEST_F(GlobalGradient, IsNotNeededWhereNoDerivativeGoesThroughTheCollective) {
  const mpi::Partition rows(*world, 2000);
  const A x = ones_f64(rows.size());
  const auto f = [&](const A& s) {
    const A total = sum(s * x, rows), solved = conjugate_gradient([](const A& u) { return 2 * u; }, x, rows).x;
    EXPECT_EQ(total.read_scalar(), 6000);
    return cond(total > 0, s, 0) * stop_gradient(total) * mean(solved, rows);
  };
  EXPECT_EQ(derivatives(f, A(3)).by[0].read_scalar(), 3000);
}

TEST_F(GlobalGradient, HasNoneThroughAHalo) {
  const mpi::Partition rows(*world, 4096);
  const auto matrix = mpi::SparseMatrix<double>::from_triplets(rows, {{rows.begin(), 0, 2}});
  const auto f = [&](const A& s) { return sum(matmul(matrix, s * ones_f64(rows.size()))); };
  if (matrix.halo() > 0) {
    expect_error<ArgumentError>([&] { return derivatives(f, A(1)); }, "mpi::matmul");
  } else {
    EXPECT_EQ(derivatives(f, A(1)).by[0].read_scalar(), 2);
  }
}

}  // namespace
}  // namespace steep::test
