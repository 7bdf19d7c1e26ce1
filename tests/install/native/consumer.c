// A user's C program.
#include <stdio.h>
#include <stdlib.h>
#include <tornado/tornado.h>

static void check(tornado_status status) {
  if (status == TORNADO_OK) return;
  fprintf(stderr, "%s\n", tornado_error_message());
  exit(EXIT_FAILURE);
}

static tornado_value apply(tornado_builder* builder, const char* operation, const tornado_value* operands,
                           size_t count) {
  tornado_value result = 0;
  check(tornado_builder_apply(builder, operation, operands, count, &result));
  return result;
}

static tornado_value integer(tornado_builder* builder, int32_t value) {
  tornado_value result = 0;
  check(tornado_builder_constant(builder, TORNADO_I32, &value, &result));
  return result;
}

static tornado_kernel* buildSquare(void) {
  tornado_builder* b = NULL;
  tornado_value array = 0;
  check(tornado_builder_create("square", &b));
  check(tornado_builder_array(b, TORNADO_ARGUMENT, TORNADO_I32, 0, &array));
  const tornado_value length = apply(b, "length", &array, 1);
  const tornado_value i = apply(b, "parallel_for", (tornado_value[]){integer(b, 0), length, integer(b, 1)}, 3);
  const tornado_value x = apply(b, "load", (tornado_value[]){array, i}, 2);
  apply(b, "store", (tornado_value[]){array, i, apply(b, "mul", (tornado_value[]){x, x}, 2)}, 3);
  apply(b, "end", NULL, 0);

  tornado_kernel* kernel = NULL;
  check(tornado_builder_finish(b, &kernel));
  tornado_builder_release(b);
  return kernel;
}

int main(void) {
  int32_t values[] = {2, 3, 4};
  const tornado_argument array = {sizeof array, TORNADO_HOST_ARRAY, TORNADO_I32, values, 3};
  tornado_kernel* square = buildSquare();
  check(tornado_kernel_run(square, &array, 1, NULL));
  tornado_kernel_release(square);

  tornado_device_info device = {sizeof device};
  check(tornado_device_describe(TORNADO_DEFAULT, &device));
  printf("%d on %s\n", values[2], device.name);
  const int wantsGpu = getenv("TORNADO_SIMULATE") != NULL;
  return values[0] == 4 && values[1] == 9 && values[2] == 16 && device.is_gpu == wantsGpu ? EXIT_SUCCESS : EXIT_FAILURE;
}
