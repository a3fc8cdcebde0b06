// Any program that computes in F64. Each compute type has a module, so that the driver compiles only those in use.

#include "include/interpreter.cuh"

KERNEL(map_f64, Map, MOST_THREADS, 3) {
    map<double>(p);
}

KERNEL(reduce_f64, Reduce, REDUCING_THREADS, 2) {
    reduce_program<double>(p);
}
