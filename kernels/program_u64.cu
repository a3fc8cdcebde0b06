// Any program that computes in U64. Each compute type has a module, so that the driver compiles only those in use.

#include "include/interpreter.cuh"

KERNEL(map_u64, Map, MOST_THREADS, 3) {
    map<u64>(p);
}

KERNEL(reduce_u64, Reduce, REDUCING_THREADS, 2) {
    reduce_program<u64>(p);
}
