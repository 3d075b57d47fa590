#include <caml/alloc.h>
#include <caml/mlvalues.h>

#include "torch_api.h"

static double result;

/* As ctypes writes a callback that takes a string: without the `const` of the C interface. */
static void receive(char* type, double sum) { result = sum; }

value binding_sum_below(value count) {
  at_sum_below(Int_val(count), receive);
  return caml_copy_double(result);
}
