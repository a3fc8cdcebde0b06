// architecture: 80
// Contractions on the tensor cores of Ampere and later GPUs.

#include "include/product/tensor.cuh"

KERNEL(product_f16, Contraction, THREADS, 2) {
    tiled<Tensor<Half>>(p);
}

KERNEL(product_bf16, Contraction, THREADS, 2) {
    tiled<Tensor<Bfloat>>(p);
}

KERNEL(product_tf32, Contraction, THREADS, 2) {
    tiled<Tensor<Tf32>>(p);
}
