// architecture: 80
// Contractions on the tensor cores of Ampere and later GPUs.

#include "include/product/tensor.cuh"
#include "include/product/tiled.cuh"

KERNEL(product_f16, Contraction, THREADS, 2) {
    tiled<Tensor<Half, 128, 2>>(p);
}

KERNEL(product_bf16, Contraction, THREADS, 2) {
    tiled<Tensor<Bfloat, 128, 2>>(p);
}

KERNEL(product_tf32, Contraction, THREADS, 2) {
    tiled<Tensor<Tf32, 128, 2>>(p);
}
