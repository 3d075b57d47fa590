#include "torch_api.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/sum.h>

void at_sum_below(int count, void (*receive)(const char*, double)) {
  const at::Tensor sum = at::sum(at::arange(count));
  receive(c10::toString(sum.scalar_type()), sum.item().toDouble());
}
