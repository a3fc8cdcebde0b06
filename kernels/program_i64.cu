// Any program that computes in I64. Each compute type has a module, so that the driver compiles only those in use.

#include "include/interpreter.cuh"

KERNEL(map_i64, Map, MOST_THREADS, 3) {
    map<i64>(p);
}

KERNEL(reduce_i64, Reduce, REDUCING_THREADS, 2) {
    reduce_program<i64>(p);
}
