// architecture: 90
// Large dense contractions of DOUBLE, on the tensor cores of Hopper and later GPUs.

#include "include/product/staged.cuh"
#include "include/product/tensor.cuh"

KERNEL(product_staged_f64, Contraction, THREADS, 1) {
    staged<Tensor<Native<double>, 128, 2>>(p);
}
