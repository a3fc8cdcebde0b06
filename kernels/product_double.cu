// Contractions of DOUBLE.

#include "include/product/fused.cuh"
#include "include/product/tiled.cuh"

KERNEL(product_f64, Contraction, THREADS, 2) {
    tiled<Fused<double, 64, 64>>(p);
}
