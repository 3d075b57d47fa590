#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// Hands the sum of 0 to count - 1, with the name of its type, to `receive`.
void at_sum_below(int count, void (*receive)(const char* type, double sum));

#ifdef __cplusplus
}
#endif
