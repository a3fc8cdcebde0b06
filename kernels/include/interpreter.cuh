// Runs any program. A thread takes 32 bytes of elements through each step, which spreads the cost of decoding it.
// The last result stays in registers, and those that are needed later wait in shared memory.
#pragma once

#include "include/functions.cuh"
#include "include/reduce.cuh"

constexpr u32 MOST_THREADS = 256;

// As nd4j_core::RandomState::bits.
INLINE u32 random_bits(u32 root, u32 node, u64 index) {
    u32 counter = u32(index) + 2;
    u32 first = root | counter * (node + 24243287);
    u32 second = node ^ counter * (first + 723829);
    u32 mixed = (first ^ second) * 0x9e3779bb;
    return (mixed << 5 | mixed >> 27) * 5;
}

template <typename T>
OUTLINE Pack<T> generate(Operand operand, Run run) {
    Pack<i64> positions;
    EACH (k, PACK) {
        positions.at[k] = operand.array.address + run[k];
    }
    if (operand.array.format == COUNTER) {
        return converted<T>(positions);
    }
    Pack<u32> bits = transform<u32>(positions, [&](i64 at) { return random_bits(operand.root, operand.node, at); });
    if (operand.array.format == RANDOM_BITS) {
        return converted<T>(bits);
    }
    return converted<T>(transform<float>(bits, [](u32 x) { return __uint_as_float(0x3f800000 | x >> 9) - 1; }));
}

// A `SIMPLE` program has only the operations of `apply_common`, and its table and slots are not too large. It has
// `SIMPLE_LOOPS` at most, with offsets of 32 bits, and each operand is of type `T` and is packed or repeats its
// element.
template <typename T, bool SIMPLE = false>
class Interpreter {
  public:
    static constexpr int PACKS = 32 / sizeof(Pack<T>);
    static constexpr int COUNT = PACKS * PACK;
    using Values = Vector<T, COUNT>;

    INLINE explicit Interpreter(const Program& program) : program(program) {
        u64 block = u64(blockIdx.y) * gridDim.x + blockIdx.x;
        Half* overflow = static_cast<Half*>(program.overflow);
        slots = !SIMPLE && overflow != nullptr ? overflow + block * program.slots * 2 * blockDim.x
                                               : static_cast<Half*>(dynamic_shared());
        slots += threadIdx.x;
    }

    // Returns the last step's result. Places may repeat.
    template <typename Where>
    INLINE Values run(const Where (&places)[PACKS]) const {
        Values xs = {};
#pragma unroll 1
        for (u32 number = 0; number < program.steps; ++number) {
            Step step = program.step<!SIMPLE>(number);
            if (step.operation == LOAD) {
                load_operand(step.arguments[1], places, xs);
            } else {
                Values ys = {};
                Values zs = {};
                if (step.operation >= FIRST_TERNARY) {
                    zs = fetch(step.arguments[2], xs);
                }
                if (step.operation >= FIRST_BINARY) {
                    ys = fetch(step.arguments[1], xs);
                }
                xs = fetch(step.arguments[0], xs);
                if (step.operation == STORE) {
                    store_operand(step.arguments[1], places, xs);
                } else if (!apply_common(step.operation, xs, ys, zs)) {
                    if constexpr (!SIMPLE) {
                        apply_each(step.operation, xs, ys, zs);
                    }
                }
            }
            if (step.slot != NO_SLOT) {
                keep(step.slot, xs);
            }
        }
        return xs;
    }

  private:
    // A slot lies in two planes of 16 bytes a thread, so that a warp's accesses have no bank conflicts.
    using Half = Vector<T, COUNT / 2>;

    INLINE Values fetch(u32 argument, Values values) const {
        if (argument >= CONSTANT) {
            fill(values, constant_from<T>(program.entry<u64, !SIMPLE>(argument - CONSTANT)));
        } else if (argument != PREVIOUS) {
            EACH (plane, 2) {
                Half half = slots[(2 * argument + plane) * blockDim.x];
                EACH (k, COUNT / 2) {
                    values.at[plane * COUNT / 2 + k] = half.at[k];
                }
            }
        }
        return values;
    }

    INLINE void keep(u32 slot, const Values& values) const {
        EACH (plane, 2) {
            Half half;
            EACH (k, COUNT / 2) {
                half.at[k] = values.at[plane * COUNT / 2 + k];
            }
            slots[(2 * slot + plane) * blockDim.x] = half;
        }
    }

    INLINE void load_operand(u32 word, const Place (&places)[PACKS], Values& values) const {
        Run runs[PACKS];
        program.locate(word, places, runs);
        Array array = program.entry<Array>(word);
        if (array.format >= COUNTER) {
            EACH (pack, PACKS) {
                set_pack(values, pack, generate<T>(program.entry<Operand>(word), runs[pack]));
            }
            return;
        }
        EACH (pack, PACKS) {
            set_pack(values, pack, load<T>(array, runs[pack]));
        }
    }

    INLINE void store_operand(u32 word, const Place (&places)[PACKS], const Values& values) const {
        Run runs[PACKS];
        program.locate(word, places, runs);
        Array array = program.entry<Array>(word);
        EACH (pack, PACKS) {
            store(array, runs[pack], get_pack(values, pack));
        }
    }

    INLINE void load_operand(u32 word, const Index (&indices)[PACKS], Values& values) const {
        bool packed = program.entry<Array, false>(word).packed;
        EACH (pack, PACKS) {
            const T* source = program.address<T>(word, indices[pack]);
            Pack<T> loaded;
            if (packed) {
                loaded = *reinterpret_cast<const Pack<T>*>(source);
            } else {
                fill(loaded, *source);
            }
            set_pack(values, pack, loaded);
        }
    }

    INLINE void store_operand(u32 word, const Index (&indices)[PACKS], const Values& values) const {
        EACH (pack, PACKS) {
            *reinterpret_cast<Pack<T>*>(program.address<T>(word, indices[pack])) = get_pack(values, pack);
        }
    }

    INLINE void apply_each(Operation operation, Values& xs, const Values& ys, const Values& zs) const {
        EACH (k, COUNT) {
            if (!IS_FLOAT<T> && divides(operation) && ys.at[k] == 0) {
                program.fault->raised = 1;
            }
            xs.at[k] = apply_rare(operation, xs.at[k], ys.at[k], zs.at[k]);
        }
    }

    const Program& program;
    Half* slots;
};

struct Map {
    u64 packs;
    Program program;
};

template <typename T>
INLINE void map(const Map& p) {
    constexpr int PACKS = Interpreter<T>::PACKS;
    Interpreter<T> interpreter(p.program);
    u64 share = blockDim.x * PACKS;
    for (u64 first = blockIdx.x * share + threadIdx.x; first < p.packs; first += gridDim.x * share) {
        Place places[PACKS];
        EACH (k, PACKS) {
            // Past the end a thread repeats its own first pack, which no other thread writes.
            u64 pack = first + k * blockDim.x;
            places[k] = p.program.row.place(pack < p.packs ? pack : first);
        }
        interpreter.run(places);
    }
}

template <typename T, bool SIMPLE = false>
INLINE void reduce_program(const Reduce& p) {
    constexpr int PACKS = Interpreter<T>::PACKS;
    Interpreter<T, SIMPLE> interpreter(p.program);
    reduce<T>(p, [&](Share share, Totals<T>& totals) {
        for (; share.first < share.end; share.first += PACKS * share.step) {
            Place places[PACKS];
            Span spans[PACKS];
            EACH (pack, PACKS) {
                u64 reduced = share.first + pack * share.step;
                bool exists = reduced < share.end;
                places[pack] = p.place(share.kept, exists ? reduced : share.first, spans[pack].position);
                spans[pack].count = exists ? places[pack].count : 0;
            }
            if constexpr (SIMPLE) {
                Index indices[PACKS];
                EACH (pack, PACKS) {
                    indices[pack] = p.program.index(places[pack].row, places[pack].column);
                }
                accumulate(p, totals, interpreter.run(indices), spans);
            } else {
                accumulate(p, totals, interpreter.run(places), spans);
            }
        }
    });
}
