// Contractions of FLOAT, at full precision.

#include "include/product/fused.cuh"
#include "include/product/tiled.cuh"

KERNEL(product_f32_128x128, Contraction, THREADS, 2) {
    tiled<Fused<float, 128, 128>>(p);
}

KERNEL(product_f32_64x128, Contraction, THREADS, 3) {
    tiled<Fused<float, 64, 128>>(p);
}

KERNEL(product_f32_128x64, Contraction, THREADS, 3) {
    tiled<Fused<float, 128, 64>>(p);
}

KERNEL(product_f32_96x96, Contraction, THREADS, 3) {
    tiled<Fused<float, 96, 96>>(p);
}

KERNEL(product_f32_64x64, Contraction, THREADS, 3) {
    tiled<Fused<float, 64, 64>>(p);
}
