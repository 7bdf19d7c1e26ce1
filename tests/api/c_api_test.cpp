// What only a caller of the C functions can get wrong, and the layouts that may never change.
#include <gtest/gtest.h>
#include <tornado/tornado.h>

#include <initializer_list>
#include <string>

namespace {

static_assert(sizeof(tornado_device_info) == 64 && sizeof(tornado_argument) == 40 && sizeof(tornado_grid) == 64);
static_assert(sizeof(tornado_array_info) == 40 && sizeof(tornado_program_source) == 56);
static_assert(sizeof(tornado_program_info) == 56 && sizeof(tornado_profile) == 72);

testing::AssertionResult says(tornado_status status, const std::string& part) {
  if (status != TORNADO_OK && std::string(tornado_error_message()).find(part) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "status " << status << ": " << tornado_error_message();
}

// Calls a function with null, or zero, for everything.
template <typename... Parameter>
bool refusesNulls(tornado_status (*function)(Parameter...)) {
  return says(function(Parameter{}...), "null");
}

template <typename... Function>
bool allRefuseNulls(Function... function) {
  return (refusesNulls(function) && ...);
}

TEST(CApi, NullIsAnError) {
  EXPECT_TRUE(allRefuseNulls(
      tornado_set_option, tornado_device_count, tornado_device_describe, tornado_array_create, tornado_array_describe,
      tornado_array_read, tornado_array_write, tornado_array_set_stream, tornado_array_from_dlpack,
      tornado_array_to_dlpack, tornado_array_from_legacy_dlpack, tornado_array_to_legacy_dlpack, tornado_builder_create,
      tornado_builder_locate, tornado_builder_parameter, tornado_builder_constant, tornado_builder_array,
      tornado_builder_apply, tornado_builder_finish, tornado_kernel_from_ir, tornado_kernel_from_class,
      tornado_kernel_ir, tornado_kernel_run, tornado_program_create, tornado_program_describe, tornado_program_kernel,
      tornado_graph_create, tornado_graph_add_task, tornado_graph_add_transfer, tornado_plan_create,
      tornado_plan_set_option, tornado_plan_set_device, tornado_plan_set_grid, tornado_plan_set_stream,
      tornado_plan_set_batch, tornado_plan_set_memory_limit, tornado_plan_prepare, tornado_plan_execute,
      tornado_plan_fetch, tornado_plan_map, tornado_plan_device_bytes, tornado_plan_free_device_memory,
      tornado_plan_profile))
      << tornado_error_message();
  tornado_plan_release(nullptr);
}

TEST(CApi, StructsMayGrow) {
  struct Later {
    tornado_array_info info;
    uint64_t field;
  } later{{sizeof(Later), TORNADO_F16, 0, 3, nullptr, TORNADO_DEFAULT, 0}, 1};
  tornado_array* array = nullptr;
  EXPECT_TRUE(says(tornado_array_create(&later.info, &array), "newer than this library"));
  later.field = 0;
  ASSERT_EQ(tornado_array_create(&later.info, &array), TORNADO_OK);
  later.field = 1;
  ASSERT_EQ(tornado_array_describe(array, &later.info), TORNADO_OK);
  EXPECT_TRUE(later.info.element_bytes == 2 && later.info.struct_size == sizeof(Later) && later.field == 0);
  later.info.struct_size = 0;
  EXPECT_TRUE(says(tornado_array_describe(array, &later.info), "struct_size"));
  tornado_array_release(array);
}

TEST(CApi, TheBuilderSurvivesMistakes) {
  tornado_builder* builder = nullptr;
  ASSERT_EQ(tornado_builder_create("k", &builder), TORNADO_OK);
  const auto apply = [&](const char* operation, std::initializer_list<tornado_value> operands = {}) {
    return tornado_builder_apply(builder, operation, operands.begin(), operands.size(), nullptr);
  };
  tornado_value real = 0;
  tornado_value flag = 0;
  tornado_value array = 0;
  tornado_builder_parameter(builder, TORNADO_F32, &real);
  tornado_builder_parameter(builder, TORNADO_BOOL, &flag);
  tornado_builder_array(builder, TORNADO_ARGUMENT, TORNADO_F32, 0, &array);
  tornado_builder_locate(builder, "k.c", 7);

  EXPECT_TRUE(says(apply("add", {real, flag}), "k.c:7: There is no operation 'add' on (f32, bool)"));
  EXPECT_EQ(tornado_error_line(), 7);
  EXPECT_TRUE(says(apply("add", {real, 0}), "null value"));
  EXPECT_TRUE(says(apply("add", {real, array}), "needs a value"));
  EXPECT_TRUE(says(apply("add", {real, array + 99}), "not of this kernel"));
  EXPECT_TRUE(says(apply("load", {array, real}), "needs a value of i32"));
  EXPECT_TRUE(says(apply("load", {array}), "takes 2 operands"));
  for (const char* internal : {"launch", "check", "clear", "convert", "block", "frobnicate"}) {
    EXPECT_TRUE(says(apply(internal, {real}), "There is no operation")) << internal;
  }
  EXPECT_TRUE(says(apply("else"), "no 'if'"));
  EXPECT_TRUE(says(apply("end"), "no loop or branch"));
  EXPECT_TRUE(says(tornado_builder_parameter(builder, 99, &real), "no type 99"));

  tornado_kernel* kernel = nullptr;
  ASSERT_EQ(apply("loop"), TORNADO_OK);
  EXPECT_TRUE(says(apply("end"), "no 'break_if'"));
  EXPECT_TRUE(says(tornado_builder_finish(builder, &kernel), "not been ended"));
  ASSERT_EQ(apply("break_if", {flag}), TORNADO_OK);
  ASSERT_EQ(apply("end"), TORNADO_OK);
  EXPECT_EQ(tornado_builder_finish(builder, &kernel), TORNADO_OK) << tornado_error_message();
  EXPECT_TRUE(says(apply("barrier"), "is finished"));
  tornado_builder_release(builder);
  tornado_kernel_release(kernel);
}

}  // namespace
