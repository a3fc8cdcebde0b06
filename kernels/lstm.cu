// One step of an LSTM with sigmoid gates and tanh elsewhere, between the matrix products. A thread has one unit of one
// example.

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
    i32 example;
    i32 unit;
    T gates[GATES];
    T previous_state;
    T state;

    // Adds the bias to the stored sums, if there is one.
    INLINE Cell(const Step& p) : p(p) {
        u32 number = grid_thread();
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
        return operand.at<T>({p.step + later, example, unit});
    }

    INLINE T& column(const Strided<3>& operand, u32 gate) const {
        return operand.at<T>({p.step, example, p.first_columns[gate] + unit});
    }

    INLINE T slope(u32 gate) const {
        return gate == CANDIDATE ? 1 - gates[gate] * gates[gate] : gates[gate] * (1 - gates[gate]);
    }
};

template <typename T>
INLINE void lstm_step(const Step& p) {
    if (grid_thread() < p.count) {
        Cell<T> cell(p);
        T scale = p.scale.is_given() ? cell.at(p.scale, 0) : 1;
        cell.at(p.hidden, 1) = cell.gates[OUTPUT] * hyperbolic_tangent(cell.state) * scale;
        cell.at(p.states, 1) = cell.state * scale;
    }
}

// The state's activation is differentiated at the state that went on to the next step, which may have been scaled.
template <typename T>
INLINE void lstm_step_backward(const Step& p) {
    if (grid_thread() < p.count) {
        Cell<T> cell(p);
        T dhidden = cell.at(p.dhidden, 0) + cell.at(p.dy, 0);
        T kept = hyperbolic_tangent(cell.at(p.states, 1));
        T dstate = dhidden * cell.gates[OUTPUT] * (1 - kept * kept) + cell.at(p.dstate, 0);
        cell.column(p.sums, INPUT) = dstate * cell.gates[CANDIDATE] * cell.slope(INPUT);
        cell.column(p.sums, FORGET) = dstate * cell.previous_state * cell.slope(FORGET);
        cell.column(p.sums, CANDIDATE) = dstate * cell.gates[INPUT] * cell.slope(CANDIDATE);
        cell.column(p.sums, OUTPUT) = dhidden * hyperbolic_tangent(cell.state) * cell.slope(OUTPUT);
        cell.at(p.dstate, 0) = dstate * cell.gates[FORGET];
    }
}

KERNEL(lstm_step_f32, Step, THREADS) {
    lstm_step<float>(p);
}

KERNEL(lstm_step_f64, Step, THREADS) {
    lstm_step<double>(p);
}

KERNEL(lstm_step_backward_f32, Step, THREADS) {
    lstm_step_backward<float>(p);
}

KERNEL(lstm_step_backward_f64, Step, THREADS) {
    lstm_step_backward<double>(p);
}
