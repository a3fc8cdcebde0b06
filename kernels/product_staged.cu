// architecture: 80
// Large dense contractions of the 16-bit types, on the tensor cores of Ampere and later GPUs.

#include "include/product/staged.cuh"
#include "include/product/tensor.cuh"

KERNEL(product_staged_f16, Contraction, THREADS, 1) {
    staged<Tensor<Half, 256, 4>>(p);
}

KERNEL(product_staged_bf16, Contraction, THREADS, 1) {
    staged<Tensor<Bfloat, 256, 4>>(p);
}
