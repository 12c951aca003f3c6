// The timeline that STEEP_PROFILE writes, and its summary.
#include <chai/chai.h>

#include <cstdlib>
#include <locale>
#include <nlohmann/json.hpp>
#include <string>
#include <thread>

#include "tests/support/engines.hpp"
#include "tests/support/process.hpp"

namespace steep::test {
namespace {

using Json = nlohmann::json;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr int kFirstLine = __LINE__;
const Scenario kProgram("profiled", [] {
  const UseEngine engine(Engine::Jit);
  Arrayf32 a = make(std::vector<float>(1000, 1)) + 1;
  EXPECT_EQ(a.to_vector()[0], 2);
  for (int pass = 0; pass < 3; ++pass) CL(kTwice) << a;
  (chai::ProgramCL(kTwice), "twice", a)(1000, 1);
  eval(a + 1, a + 2);
});

const Scenario kWorker("worker", [] {
  Arrayf32 a = make({1.0f});
  std::thread([&] { CL(kTwice) << a; }).join();
  EXPECT_EQ(a.read_scalar(), 2);
});

constexpr const char* kOddName = "a \"b\"\\c\t\xC3\xA9.cpp";

const Scenario kAwkward("awkward", [] {
  struct Commas : std::numpunct<char> {
   protected:
    char do_decimal_point() const override { return ','; }
    std::string do_grouping() const override { return "\1"; }
  };
  std::locale::global(std::locale(std::locale(), new Commas));
  EXPECT_EQ(sum(make({1, 2})).read_scalar(detail::Site(kOddName, 1234)), 3);
});

const Scenario kUnwritable("unwritable",
                           [] { expect_error<FileError>([] { init(); }, "STEEP_PROFILE: cannot write"); });

std::string site(int line) { return std::string(__FILE__) + ':' + std::to_string(kFirstLine + line); }

class Profile : public testing::Test {
 protected:
  void record(const Scenario& scenario) {
    outcome = run(scenario, {{"STEEP_PROFILE", path}});
    events = Json::parse(read_file(path)).at("traceEvents").get<std::vector<Json>>();
  }

  std::vector<Json> rows(const std::string& category, const std::string& name, const std::string& place) const {
    std::vector<Json> found;
    for (const Json& event : events) {
      const std::string title = event.at("name");
      if (event.value("cat", "") != category || !title.starts_with(name)) continue;
      if (event.at("args").at("site") != place) continue;
      EXPECT_THAT(title, HasSubstr(place));
      found.push_back(event);
    }
    return found;
  }

  const Scratch folder;
  const std::string path = folder / "profile.json";
  Outcome outcome;
  std::vector<Json> events;
};

TEST_F(Profile, NamesTheReadThatForcedRecordingBuildingTransfersAndKernels) {
  record(kProgram);
  EXPECT_EQ(rows("record", "record", site(4)).size(), 1);
  EXPECT_EQ(rows("build", "compile", site(4)).size(), 1);
  EXPECT_EQ(rows("kernel", "", site(4)).size(), 1);
  EXPECT_EQ(rows("transfer", "upload", site(4)).at(0).at("args").at("bytes"), 4000);
  EXPECT_EQ(rows("transfer", "download", site(4)).at(0).at("args").at("bytes"), 4000);
}

TEST_F(Profile, NamesTheLineOfAnInlineKernelOrAnEvalThatIsNeverRead) {
  record(kProgram);
  EXPECT_EQ(rows("kernel", "twice", site(5)).size(), 3);
  EXPECT_EQ(rows("kernel", "twice", site(6)).size(), 1);
  EXPECT_EQ(rows("kernel", "", site(7)).size(), 1);
}

TEST_F(Profile, PutsKernelsOnTheDevicesTrackWithTheirOwnTimes) {
  record(kProgram);
  const Json build = rows("build", "compile", site(5)).at(0);
  const double built = build.at("ts").get<double>() + build.at("dur").get<double>();
  EXPECT_NE(build.at("tid"), 0);
  const std::vector<Json> kernels = rows("kernel", "twice", site(5));
  ASSERT_EQ(kernels.size(), 3);
  for (const Json& kernel : kernels) {
    EXPECT_EQ(kernel.at("ph"), "X");
    EXPECT_EQ(kernel.at("tid"), 0);
    EXPECT_GE(kernel.at("ts").get<double>(), built);
    EXPECT_GT(kernel.at("dur").get<double>(), 0);
  }
}

TEST_F(Profile, PrintsOneSummaryAtExit) {
  record(kProgram);
  EXPECT_THAT(outcome.lines("steep"), ElementsAre("steep profile: " + path));
  EXPECT_THAT(outcome.lines(" "), Contains(AllOf(HasSubstr(" 3 "), HasSubstr("kernel    twice"), HasSubstr(site(5)))));
  EXPECT_THAT(outcome.lines(" "), Contains(AllOf(HasSubstr(" 4000 "), HasSubstr("upload"), HasSubstr(site(4)))));
}

TEST_F(Profile, HoldsAReadOfWhatAnotherThreadLaunched) {
  record(kWorker);
  EXPECT_EQ(rows("kernel", "twice", site(12)).size(), 1);
  EXPECT_EQ(rows("transfer", "download", site(13)).size(), 1);
}

TEST_F(Profile, IsValidWithAnyFileNameAndLocaleAndReplacesAnOlderFile) {
  write_file(path, std::string(100'000, 'x'));
  record(kAwkward);
  EXPECT_EQ(rows("evaluate", "", kOddName + std::string(":1234")).size(), 1);
}

TEST_F(Profile, ThatCannotBeWrittenThrowsAtTheStart) {
  EXPECT_TRUE(run(kUnwritable, {{"STEEP_PROFILE", folder / "missing/profile.json"}}).succeeded);
}

}  // namespace
}  // namespace steep::test
