// Contractions of HALF on Turing's tensor cores.

#include "include/product/tensor.cuh"
#include "include/product/tiled.cuh"

KERNEL(product_f16_turing, Contraction, THREADS, 2) {
    tiled<Tensor<Half, 128, 2>>(p);
}
