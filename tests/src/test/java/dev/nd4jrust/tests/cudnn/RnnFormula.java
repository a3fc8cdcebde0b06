package dev.nd4jrust.tests.cudnn;

import dev.nd4jrust.tests.reference.Values;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.nativeblas.RnnDescriptor;

/** A recurrent network as cuDNN's reference defines it, one example and one step at a time. */
final class RnnFormula {
    static final int STEPS = 3;
    static final int BATCH = 3;
    static final int HIDDEN = 3;

    final RnnDescriptor.Cell cell;
    int inputs = 2;
    int outputs = HIDDEN;
    int layers = 1;
    int directions = 1;
    RnnDescriptor.Biases biases = RnnDescriptor.Biases.BOTH;
    boolean skipsInput;
    double[] clip = {Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY};
    int[] lengths = {STEPS, STEPS, STEPS};

    /** The next weight to read. All matrices come before all biases. */
    private int nextMatrix;
    private int nextBias;

    RnnFormula(RnnDescriptor.Cell cell) {
        this.cell = cell;
    }

    private int gates() {
        return cell == RnnDescriptor.Cell.LSTM ? 4 : cell == RnnDescriptor.Cell.GRU ? 3 : 1;
    }

    private int biasCount(RnnDescriptor.Biases kind) {
        return biases == kind || biases == RnnDescriptor.Biases.BOTH ? gates() * HIDDEN : 0;
    }

    long[] stateShape(int size) {
        return new long[] {(long) layers * directions, BATCH, size};
    }

    /** Returns the output sequence, the last outputs and the last cells, from x, the weights, hx and cx. */
    Values[] run(Values... in) {
        double[] weights = in[1].reals();
        int allBiases = biasCount(RnnDescriptor.Biases.INPUT) + biasCount(RnnDescriptor.Biases.RECURRENT);
        nextMatrix = 0;
        nextBias = weights.length - layers * directions * allBiases;
        double[] hidden = in[2].reals().clone();
        double[] cells = in[3].reals().clone();
        double[] sequence = in[0].reals();
        for (int layer = 0; layer < layers; layer++) {
            double[] next = new double[STEPS * BATCH * directions * outputs];
            for (int direction = 0; direction < directions; direction++) {
                runLayer(weights, layer, direction, sequence, next, hidden, cells);
            }
            sequence = next;
        }
        return new Values[] {
            Values.ofReals(DataType.DOUBLE, new long[] {STEPS, BATCH, (long) directions * outputs}, sequence),
            Values.ofReals(DataType.DOUBLE, stateShape(outputs), hidden),
            Values.ofReals(DataType.DOUBLE, stateShape(HIDDEN), cells),
        };
    }

    private void runLayer(double[] weights, int layer, int direction, double[] x, double[] y, double[] h, double[] c) {
        int width = x.length / (STEPS * BATCH);
        int rows = gates() * HIDDEN;
        boolean skips = skipsInput && layer == 0;
        double[] input = matrix(weights, skips ? 0 : rows * width);
        double[] recurrent = matrix(weights, rows * outputs);
        double[] projection = matrix(weights, outputs < HIDDEN ? outputs * HIDDEN : 0);
        double[] inputBias = bias(weights, RnnDescriptor.Biases.INPUT);
        double[] recurrentBias = bias(weights, RnnDescriptor.Biases.RECURRENT);
        for (int example = 0; example < BATCH; example++) {
            int state = (layer * directions + direction) * BATCH + example;
            for (int count = 0; count < lengths[example]; count++) {
                int row = (direction == 0 ? count : lengths[example] - 1 - count) * BATCH + example;
                double[] features = Arrays.copyOfRange(x, row * width, (row + 1) * width);
                double[] previous = Arrays.copyOfRange(h, state * outputs, (state + 1) * outputs);
                double[] direct = new double[rows];
                Arrays.setAll(direct, k -> inputBias[k] + (skips ? features[k % HIDDEN] : dot(input, k, features)));
                double[] carried = new double[rows];
                Arrays.setAll(carried, k -> recurrentBias[k] + dot(recurrent, k, previous));
                double[] units = new double[HIDDEN];
                Arrays.setAll(units, k -> unit(k, direct, carried, previous, c, state * HIDDEN + k));
                for (int k = 0; k < outputs; k++) {
                    h[state * outputs + k] = outputs < HIDDEN ? dot(projection, k, units) : units[k];
                    y[(row * directions + direction) * outputs + k] = h[state * outputs + k];
                }
            }
        }
    }

    private double unit(int k, double[] direct, double[] carried, double[] previous, double[] cells, int own) {
        double[] sums = IntStream.range(0, gates()).mapToDouble(g -> direct[g * HIDDEN + k] + carried[g * HIDDEN + k])
                .toArray();
        switch (cell) {
            case RELU:
                return Math.max(sums[0], 0);
            case TANH:
                return Math.tanh(sums[0]);
            case GRU:
                double update = CudnnChecks.sigmoid(sums[1]);
                double reset = CudnnChecks.sigmoid(sums[0]);
                return (1 - update) * Math.tanh(direct[2 * HIDDEN + k] + reset * carried[2 * HIDDEN + k])
                        + update * previous[k];
            default:
                double state = CudnnChecks.sigmoid(sums[1]) * cells[own]
                        + CudnnChecks.sigmoid(sums[0]) * Math.tanh(sums[2]);
                cells[own] = Math.min(Math.max(state, clip[0]), clip[1]);
                return CudnnChecks.sigmoid(sums[3]) * Math.tanh(cells[own]);
        }
    }

    private double[] matrix(double[] weights, int count) {
        nextMatrix += count;
        return Arrays.copyOfRange(weights, nextMatrix - count, nextMatrix);
    }

    /** A bias that the network lacks is zero. */
    private double[] bias(double[] weights, RnnDescriptor.Biases kind) {
        nextBias += biasCount(kind);
        return Arrays.copyOf(Arrays.copyOfRange(weights, nextBias - biasCount(kind), nextBias), gates() * HIDDEN);
    }

    private static double dot(double[] matrix, int row, double[] vector) {
        double total = 0;
        for (int k = 0; k < vector.length; k++) {
            total += matrix[row * vector.length + k] * vector[k];
        }
        return total;
    }
}
