#include "verify/reference.h"

#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "verify/comparison.h"
#include "verify/known_answers.h"

namespace stackmend::verify {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;

const Tensor k_two_by_three{"float32", {2, 3}, {1, 5, 2, 7, 0, 3}};

TEST(Reference, ArgmaxTellsNoDimensionFromTheFirst) {
  EXPECT_THAT(apply_operation("argmax", {&k_two_by_three}, {}).values, ElementsAre(3));
  EXPECT_THAT(apply_operation("argmax", {&k_two_by_three}, {0}).values, ElementsAre(1, 0, 1));
  EXPECT_THAT(apply_operation("argmax", {&k_two_by_three}, {-1}).values, ElementsAre(1, 0));
}

TEST(Reference, MultipliesAndConvolves) {
  const Tensor column{"float32", {3, 1}, {1, 10, 100}};
  EXPECT_THAT(apply_operation("matmul", {&k_two_by_three, &column}, {}).values, ElementsAre(251, 307));
  const Tensor image{"float32", {1, 1, 2, 2}, {1, 2, 3, 4}};
  EXPECT_THAT(apply_operation("conv2d", {&image, &image}, {2, 1}).values, ElementsAre(4, 6, 6, 4));
}

TEST(Reference, RoundsAsTheTypesDo) {
  EXPECT_EQ(round_to_type("float16", 2049), 2048);
  EXPECT_EQ(round_to_type("float16", 2051), 2052);
  EXPECT_EQ(round_to_type("float16", 1e-7), std::ldexp(1, -23));
  EXPECT_EQ(round_to_type("bfloat16", 257), 256);
  EXPECT_EQ(round_to_type("uint8", 300), 44);
  EXPECT_EQ(round_to_type("int32", -2.9), -2);
}

TEST(Reference, DifferentiatesWhatATaskDoesNotSpellOut) {
  const Task task{.inputs = {{"x", {"float32", {2}, {3, -1}}}},
                  .step_count = 1,
                  .parameters = {"x"},
                  .forward = parse_steps("y = multiply x x; loss = sum y"),
                  .shown = {"d_x"}};
  EXPECT_THAT(run_reference(task).shown[0].values, ElementsAre(DoubleNear(6, 1e-8), DoubleNear(-2, 1e-8)));
}

TEST(KnownAnswers, EachHasItsOwnNameAndCanFail) {
  std::set<std::string> names;
  for (const Task& task : known_answers()) {
    EXPECT_TRUE(names.insert(task.name).second) << task.name;
    for (const Tensor& expected : task.expected) {
      const double tolerance = tolerance_of(task, expected.type, Arithmetic::tf32);
      const Tensor zeros{expected.type, expected.shape, std::vector<double>(expected.values.size())};
      EXPECT_FALSE(compare(expected, expected, tolerance)) << task.name;
      EXPECT_TRUE(compare(expected, zeros, tolerance)) << task.name;
    }
  }
  EXPECT_GE(names.size(), 30U);
}

// TF32 cuts each factor to the 10 bits that float16 has.
TEST(KnownAnswers, Tf32PassesOnlyOnAGpuThatHasIt) {
  size_t too_coarse_for_a_cpu = 0;
  for (Task task : known_answers()) {
    const Strings operations = task.operations();
    if (!task.parameters.empty() || task.types() != Strings{"float32"} ||
        !(includes(operations, "matmul") || includes(operations, "conv2d")))
      continue;
    for (Input& input : task.inputs) {
      for (double& value : input.tensor.values) value = round_to_type("float16", value);
    }
    const Tensor actual = run_reference(task).shown[0];
    EXPECT_FALSE(compare(task.expected[0], actual, tolerance_of(task, "float32", Arithmetic::tf32)))
        << task.name;
    if (const auto wrong =
            compare(task.expected[0], actual, tolerance_of(task, "float32", Arithmetic::cpu))) {
      EXPECT_THAT(wrong->hint, HasSubstr("precision is lost"));
      ++too_coarse_for_a_cpu;
    }
  }
  EXPECT_GE(too_coarse_for_a_cpu, 5U);
}

}  // namespace
}  // namespace stackmend::verify
