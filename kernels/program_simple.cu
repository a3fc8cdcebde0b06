// The interpreter for the commonest programs, without the generality that costs the others half their speed.

#include "include/interpreter.cuh"

KERNEL(map_simple_f32, Map, MOST_THREADS, 5) {
    using Simple = Interpreter<float, true>;
    u32 first = blockIdx.x * blockDim.x * Simple::PACKS + threadIdx.x;
    if (first < p.packs) {
        Index indices[Simple::PACKS];
        EACH (k, Simple::PACKS) {
            // Past the end a thread repeats its own first pack, which no other thread writes.
            u32 pack = first + k * blockDim.x;
            pack = pack < p.packs ? pack : first;
            u32 line = p.program.row.packs.divide_narrow(pack);
            indices[k] = p.program.index(line, (pack - line * u32(p.program.row.packs.value)) * PACK);
        }
        Simple(p.program).run(indices);
    }
}

KERNEL(reduce_simple_f32, Reduce, REDUCING_THREADS, 3) {
    reduce_program<float, true>(p);
}
