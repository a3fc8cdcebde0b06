// An LSTM with sigmoid gates and tanh elsewhere: one step between the matrix products, or a whole sequence with them.

#include "include/elementary.cuh"
#include "include/strided.cuh"

constexpr u32 THREADS = 256;

enum { INPUT, FORGET, CANDIDATE, OUTPUT, GATES };

// The axes of the operands are the step, the example, and the unit or the column of the sums.
struct Step {
    Strided<3> sums;
    Strided<3> hidden;
    Strided<3> states;
    Strided<3> bias;
    Strided<3> scale;
    Strided<3> dy;
    Strided<3> dhidden;
    Strided<3> dstate;
    Divisor units;
    i32 first_columns[GATES];
    u32 count;
    i32 step;
};

template <typename T>
struct Cell {
    const Step& p;
    i32 step;
    i32 example;
    i32 unit;
    T gates[GATES];
    T previous_state;
    T state;

    // Adds the bias to the stored sums, if there is one. The cells are numbered as [example, unit].
    INLINE Cell(const Step& p, i32 step, u32 number) : p(p), step(step) {
        unit = split(number, p.units);
        example = number;
        previous_state = at(p.states, 0);
        T sums[GATES];
#pragma unroll
        for (u32 gate = 0; gate < GATES; ++gate) {
            sums[gate] = column(p.sums, gate) + (p.bias.is_given() ? column(p.bias, gate) : 0);
        }
#pragma unroll
        for (u32 gate = 0; gate < GATES; ++gate) {
            if (p.bias.is_given()) {
                column(p.sums, gate) = sums[gate];
            }
            gates[gate] = gate == CANDIDATE ? hyperbolic_tangent(sums[gate]) : sigmoid(sums[gate]);
        }
        state = gates[FORGET] * previous_state + gates[INPUT] * gates[CANDIDATE];
    }

    INLINE T& at(const Strided<3>& operand, i32 later) const {
        return operand.at<T>({step + later, example, unit});
    }

    INLINE T& column(const Strided<3>& operand, u32 gate) const {
        return operand.at<T>({step, example, p.first_columns[gate] + unit});
    }

    INLINE T slope(u32 gate) const {
        return gate == CANDIDATE ? 1 - gates[gate] * gates[gate] : gates[gate] * (1 - gates[gate]);
    }
};

template <typename T>
INLINE void forward(Cell<T> cell) {
    const Step& p = cell.p;
    T scale = p.scale.is_given() ? cell.at(p.scale, 0) : 1;
    cell.at(p.hidden, 1) = cell.gates[OUTPUT] * hyperbolic_tangent(cell.state) * scale;
    cell.at(p.states, 1) = cell.state * scale;
}

// The state's activation is differentiated at the state that went on to the next step, which may have been scaled.
template <typename T>
INLINE void backward(Cell<T> cell) {
    const Step& p = cell.p;
    T dhidden = cell.at(p.dhidden, 0) + cell.at(p.dy, 0);
    T kept = hyperbolic_tangent(cell.at(p.states, 1));
    T dstate = dhidden * cell.gates[OUTPUT] * (1 - kept * kept) + cell.at(p.dstate, 0);
    cell.column(p.sums, INPUT) = dstate * cell.gates[CANDIDATE] * cell.slope(INPUT);
    cell.column(p.sums, FORGET) = dstate * cell.previous_state * cell.slope(FORGET);
    cell.column(p.sums, CANDIDATE) = dstate * cell.gates[INPUT] * cell.slope(CANDIDATE);
    cell.column(p.sums, OUTPUT) = dhidden * hyperbolic_tangent(cell.state) * cell.slope(OUTPUT);
    cell.at(p.dstate, 0) = dstate * cell.gates[FORGET];
}

template <typename T, bool BACKWARD>
INLINE void run_cell(const Step& p, i32 step, u32 number) {
    if (number < p.count) {
        BACKWARD ? backward(Cell<T>(p, step, number)) : forward(Cell<T>(p, step, number));
    }
}

constexpr u32 SEQUENCE_THREADS = 512;
constexpr u32 MOST_UNITS = 256;

// Examples do not depend on each other, so a block takes a few through all the steps, and no launch lies between them.
struct Sequence {
    Step cells;
    // The recurrent weights, transposed for the backward pass, in dense rows of `quads` vectors of four.
    const void* weights;
    Divisor quads;
    // The threads that share each sum of the product.
    u32 parts;
    u32 batch;
    u32 steps;
};

// Multiplies the block's examples of `factor` by the weights, and stores that in `result` or `ADDS` it.
template <typename T, bool ADDS>
INLINE void multiply(const Sequence& p, i32 step, const Strided<3>& factor, u32 inputs, const Strided<3>& result,
                     u32 outputs) {
    constexpr u32 EXAMPLES = 16 / sizeof(T);
    __shared__ Vector<T, EXAMPLES> factors[GATES * MOST_UNITS];
    __shared__ Vector<T, 4> partial_sums[EXAMPLES][SEQUENCE_THREADS];
    i32 first = blockIdx.x * EXAMPLES;
    u32 examples = min(p.batch - first, EXAMPLES);
    for (u32 input = threadIdx.x; input < inputs; input += SEQUENCE_THREADS) {
        Vector<T, EXAMPLES> values;
#pragma unroll
        for (u32 k = 0; k < EXAMPLES; ++k) {
            values.at[k] = k < examples ? factor.at<T>({step, i32(first + k), i32(input)}) : 0;
        }
        factors[input] = values;
    }
    __syncthreads();
    u32 quads = p.quads.value;
    u32 part = threadIdx.x;
    u32 quad = split(part, p.quads);
    Vector<T, 4> sums[EXAMPLES] = {};
    constexpr u32 LOADS = 32 / sizeof(T);
#pragma unroll 1
    for (u32 start = part < p.parts ? part : inputs; start < inputs; start += LOADS * p.parts) {
        Vector<T, 4> weights[LOADS] = {};
#pragma unroll
        for (u32 load = 0; load < LOADS; ++load) {
            u32 input = start + load * p.parts;
            if (input < inputs) {
                weights[load] = static_cast<const Vector<T, 4>*>(p.weights)[input * quads + quad];
            }
        }
#pragma unroll
        for (u32 load = 0; load < LOADS; ++load) {
            u32 input = start + load * p.parts;
            Vector<T, EXAMPLES> values = input < inputs ? factors[input] : Vector<T, EXAMPLES>{};
#pragma unroll
            for (u32 k = 0; k < 4 * EXAMPLES; ++k) {
                sums[k / 4].at[k % 4] += values.at[k / 4] * weights[load].at[k % 4];
            }
        }
    }
#pragma unroll
    for (u32 k = 0; k < EXAMPLES; ++k) {
        partial_sums[k][threadIdx.x] = sums[k];
    }
    __syncthreads();
    for (u32 output = threadIdx.x; output < outputs; output += SEQUENCE_THREADS) {
        T totals[EXAMPLES];
#pragma unroll
        for (u32 k = 0; k < EXAMPLES; ++k) {
            totals[k] = ADDS && k < examples ? result.at<T>({step, i32(first + k), i32(output)}) : 0;
        }
        for (u32 other = 0; other < p.parts; ++other) {
#pragma unroll
            for (u32 k = 0; k < EXAMPLES; ++k) {
                totals[k] += partial_sums[k][other * quads + output / 4].at[output % 4];
            }
        }
#pragma unroll
        for (u32 k = 0; k < EXAMPLES; ++k) {
            if (k < examples) {
                result.at<T>({step, i32(first + k), i32(output)}) = totals[k];
            }
        }
    }
    __syncthreads();
}

template <typename T, bool BACKWARD>
INLINE void sequence(const Sequence& p) {
    u32 units = p.cells.units.value;
    u32 cells = 16 / sizeof(T) * units;
#pragma unroll 1
    for (u32 turn = 0; turn < p.steps; ++turn) {
        i32 step = BACKWARD ? p.steps - 1 - turn : turn;
        if constexpr (!BACKWARD) {
            multiply<T, true>(p, step, p.cells.hidden, units, p.cells.sums, GATES * units);
        }
#pragma unroll 1
        for (u32 cell = threadIdx.x; cell < cells; cell += SEQUENCE_THREADS) {
            run_cell<T, BACKWARD>(p.cells, step, blockIdx.x * cells + cell);
        }
        __syncthreads();
        if constexpr (BACKWARD) {
            multiply<T, false>(p, step, p.cells.sums, GATES * units, p.cells.dhidden, units);
        }
    }
}

KERNEL(lstm_step_f32, Step, THREADS) {
    run_cell<float, false>(p, p.step, grid_thread());
}

KERNEL(lstm_step_f64, Step, THREADS) {
    run_cell<double, false>(p, p.step, grid_thread());
}

KERNEL(lstm_step_backward_f32, Step, THREADS) {
    run_cell<float, true>(p, p.step, grid_thread());
}

KERNEL(lstm_step_backward_f64, Step, THREADS) {
    run_cell<double, true>(p, p.step, grid_thread());
}

KERNEL(lstm_sequence_f32, Sequence, SEQUENCE_THREADS, 1) {
    sequence<float, false>(p);
}

KERNEL(lstm_sequence_f64, Sequence, SEQUENCE_THREADS, 1) {
    sequence<double, false>(p);
}

KERNEL(lstm_sequence_backward_f32, Sequence, SEQUENCE_THREADS, 1) {
    sequence<float, true>(p);
}

KERNEL(lstm_sequence_backward_f64, Sequence, SEQUENCE_THREADS, 1) {
    sequence<double, true>(p);
}
