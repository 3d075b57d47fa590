#pragma once

namespace stackmend {

// This CPU's x86-64 feature level, 1 to 4, which also decides glibc's `glibc-hwcaps` directories. From 3 on
// it has AVX2 and BMI2. Any other kind of CPU gives 1.
int host_cpu_level();

}  // namespace stackmend
