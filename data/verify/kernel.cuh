// c = a b, with a thread for each number of c.
extern "C" __global__ void product(const float* a, const float* b, float* c, int height, int depth,
                                   int width) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= height || column >= width) return;
  float total = 0;
  for (int i = 0; i < depth; ++i) total += a[row * depth + i] * b[i * width + column];
  c[row * width + column] = total;
}
