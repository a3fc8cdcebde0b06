// Contractions without tiles, and the adding up of parts, for every type.

#include "include/product/direct.cuh"

KERNEL(product_direct_f32, Contraction, THREADS) {
    direct<Native<float>>(p);
}

KERNEL(product_finish_f32, Contraction, THREADS) {
    finish<Native<float>>(p);
}

KERNEL(product_direct_f64, Contraction, THREADS) {
    direct<Native<double>>(p);
}

KERNEL(product_finish_f64, Contraction, THREADS) {
    finish<Native<double>>(p);
}

KERNEL(product_direct_f16, Contraction, THREADS) {
    direct<Half>(p);
}

KERNEL(product_finish_f16, Contraction, THREADS) {
    finish<Half>(p);
}

KERNEL(product_direct_bf16, Contraction, THREADS) {
    direct<Bfloat>(p);
}

KERNEL(product_finish_bf16, Contraction, THREADS) {
    finish<Bfloat>(p);
}
