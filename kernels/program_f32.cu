// Any program that computes in F32. Each compute type has a module, so that the driver compiles only those in use.

#include "include/interpreter.cuh"

KERNEL(map_f32, Map, MOST_THREADS, 3) {
    map<float>(p);
}

KERNEL(reduce_f32, Reduce, REDUCING_THREADS, 2) {
    reduce_program<float>(p);
}
