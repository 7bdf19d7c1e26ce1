/* The C API beneath all of this, as another language would bind it: x[i] *= a. */
#include <stdio.h>
#include <stdlib.h>
#include <tornado/tornado.h>

static void check(tornado_status status) {
  if (status == TORNADO_OK) return;
  fprintf(stderr, "%s\n", tornado_error_message());
  exit(1);
}

static tornado_value constant(tornado_builder* builder, int32_t number) {
  tornado_value result;
  check(tornado_builder_constant(builder, TORNADO_I32, &number, &result));
  return result;
}

static tornado_value apply(tornado_builder* builder, const char* operation, size_t count, tornado_value operands[]) {
  tornado_value result;
  check(tornado_builder_apply(builder, operation, operands, count, &result));
  return result;
}

static tornado_kernel* buildScale(void) {
  tornado_builder* b;
  tornado_value a, x;
  check(tornado_builder_create("scale", &b));
  check(tornado_builder_parameter(b, TORNADO_F32, &a));
  check(tornado_builder_array(b, TORNADO_ARGUMENT, TORNADO_F32, 0, &x));

  const tornado_value length = apply(b, "length", 1, &x);
  const tornado_value i = apply(b, "parallel_for", 3, (tornado_value[]){constant(b, 0), length, constant(b, 1)});
  const tornado_value element = apply(b, "load", 2, (tornado_value[]){x, i});
  const tornado_value product = apply(b, "mul", 2, (tornado_value[]){a, element});
  apply(b, "store", 3, (tornado_value[]){x, i, product});
  apply(b, "end", 0, NULL);

  tornado_kernel* kernel;
  check(tornado_builder_finish(b, &kernel));
  tornado_builder_release(b);
  return kernel;
}

int main(void) {
  const float a = 3;
  float x[] = {1, 2, 3};
  const tornado_argument arguments[] = {
      {.struct_size = sizeof(tornado_argument), .kind = TORNADO_VALUE, .type = TORNADO_F32, .data = &a},
      {.struct_size = sizeof(tornado_argument),
       .kind = TORNADO_HOST_ARRAY,
       .type = TORNADO_F32,
       .data = x,
       .length = 3},
  };
  tornado_kernel* scale = buildScale();
  check(tornado_kernel_run(scale, arguments, 2, NULL));
  tornado_kernel_release(scale);
  return x[0] == 3 && x[1] == 6 && x[2] == 9 ? 0 : 1;
}
