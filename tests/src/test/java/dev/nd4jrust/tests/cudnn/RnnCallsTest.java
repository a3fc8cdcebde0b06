package dev.nd4jrust.tests.cudnn;

import static dev.nd4jrust.tests.cudnn.RnnFormula.BATCH;
import static dev.nd4jrust.tests.cudnn.RnnFormula.HIDDEN;
import static dev.nd4jrust.tests.cudnn.RnnFormula.STEPS;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.tests.reference.Values;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.nativeblas.Cudnn;
import org.nd4j.nativeblas.CudnnDescriptor;
import org.nd4j.nativeblas.DropoutDescriptor;
import org.nd4j.nativeblas.RnnDescriptor;
import org.nd4j.nativeblas.TensorDescriptor;

/** Recurrent networks, through the calls of version 8 and the older ones. */
final class RnnCallsTest extends CudnnChecks {
    private static final int PACKED = 1;
    private static final int BATCH_MAJOR = 2;

    /** A network's operands, and what the formula makes of them. */
    private final class Case {
        final RnnFormula formula;

        /** The input, the weights, hx and cx, and then their gradients. */
        final Values[] in;
        final Values[] din = new Values[4];

        /** The output, hy and cy, and then their gradients. */
        final Values[] out;
        final Values[] dout;

        Case(RnnFormula formula, long weights) {
            this.formula = formula;
            in = new Values[] {
                draw(STEPS, BATCH, formula.inputs), draw(weights), draw(formula.stateShape(formula.outputs)),
                draw(formula.stateShape(HIDDEN)),
            };
            out = formula.run(in);
            dout = Arrays.stream(out).map(result -> draw(result.shape())).toArray(Values[]::new);
            Arrays.setAll(din, which -> gradient(moved -> {
                Values[] changed = in.clone();
                changed[which] = moved;
                return joined(formula.run(changed));
            }, in[which], joined(dout)));
        }

        private Values joined(Values[] parts) {
            double[] all = Arrays.stream(parts).flatMapToDouble(part -> Arrays.stream(part.reals())).toArray();
            return Values.ofReals(DataType.DOUBLE, shape(all.length), all);
        }

        /** Returns a sequence with NaN in its padding, which must not be read. */
        Values spoiled(Values sequence) {
            return tabulate(sequence.shape(),
                    at -> at[0] < formula.lengths[(int) at[1]] ? sequence.at(at) : Double.NaN);
        }

        /** Returns a sequence without its padding. */
        Values packed(Values sequence) {
            double[] kept = Arrays.stream(spoiled(sequence).reals()).filter(value -> !Double.isNaN(value)).toArray();
            return Values.ofReals(DataType.DOUBLE, shape(kept.length), kept);
        }
    }

    private RnnDescriptor describe(DataType type, RnnFormula formula) {
        RnnDescriptor rnn = own(new RnnDescriptor(cudnn, formula.cell, type, formula.inputs, HIDDEN));
        rnn.layers(formula.layers).biases(formula.biases).projection(formula.outputs);
        if (Double.isFinite(formula.clip[0])) {
            rnn.clip(formula.clip[0], formula.clip[1]);
        }
        return formula.directions == 2 ? rnn.bidirectional() : rnn;
    }

    @EachFloatType
    void eachCellRunsWholeSequences(DataType type) {
        for (RnnDescriptor.Cell cell : RnnDescriptor.Cell.values()) {
            RnnFormula formula = new RnnFormula(cell);
            formula.directions = 2;
            check(type, formula);
        }
    }

    @EachFloatType
    void eachCellRunsDeepNetworksOnUnevenSequences(DataType type) {
        for (RnnDescriptor.Cell cell : RnnDescriptor.Cell.values()) {
            RnnFormula formula = new RnnFormula(cell);
            formula.layers = 2;
            formula.directions = 2;
            formula.lengths = ints(2, 3, 0);
            formula.biases = RnnDescriptor.Biases.values()[cell.ordinal()];
            check(type, formula);
        }
    }

    @EachFloatType
    void anLstmProjectsAndClips(DataType type) {
        for (int outputs : ints(2, HIDDEN)) {
            RnnFormula formula = new RnnFormula(RnnDescriptor.Cell.LSTM);
            formula.layers = 2;
            formula.outputs = outputs;
            formula.lengths = ints(1, 3, 2);
            formula.clip = new double[] {-0.25, 0.5};
            check(type, formula);
        }
    }

    private void check(DataType type, RnnFormula formula) {
        RnnDescriptor rnn = describe(type, formula);
        Case data = new Case(formula, rnn.newWeights().length());
        int[] lengths = Arrays.stream(formula.lengths).allMatch(length -> length == STEPS) ? null : formula.lengths;
        INDArray x = strided(type, data.spoiled(data.in[0]));
        INDArray weights = array(type, data.in[1]);
        RnnDescriptor.State initial = new RnnDescriptor.State(array(type, data.in[2]), strided(type, data.in[3]));
        INDArray[] out = Arrays.stream(data.out).map(result -> output(type, result.shape())).toArray(INDArray[]::new);
        rnn.infer(weights, x, lengths, initial, out[0], RnnDescriptor.State.NONE);
        assertClose(formula.cell + " inference", data.out[0], out[0]);

        INDArray reserve = rnn.train(weights, x, lengths, initial, out[0], new RnnDescriptor.State(out[1], out[2]));
        INDArray[] din = Arrays.stream(data.in).map(operand -> output(type, operand.shape())).toArray(INDArray[]::new);
        RnnDescriptor.State dlast = new RnnDescriptor.State(array(type, data.dout[1]), array(type, data.dout[2]));
        rnn.backward(weights, reserve, lengths, array(type, data.spoiled(data.dout[0])), dlast, din[0],
                new RnnDescriptor.State(din[2], din[3]));
        din[1] = rnn.newWeights();
        rnn.addWeightGradient(x, reserve, din[1]);
        int absent = formula.cell == RnnDescriptor.Cell.LSTM ? 0 : 1;
        IntStream.range(0, 3 - absent).forEach(k -> assertClose(formula.cell + " result " + k, data.out[k], out[k]));
        IntStream.range(0, 4 - absent).forEach(k -> assertClose(formula.cell + " gradient " + k, data.din[k], din[k]));
    }

    @Test
    void weightsLieAsInCudnn() {
        RnnDescriptor rnn = own(new RnnDescriptor(cudnn, RnnDescriptor.Cell.LSTM, DataType.FLOAT, 5, 3));
        INDArray weights = rnn.projection(2).layers(2).newWeights();
        // The first layer has 60 + 24 + 6 in its matrices, and the second 24 + 24 + 6. Each has 24 biases.
        assertEquals(192, weights.length());
        weights.assign(Nd4j.arange(192));
        assertEquals(Nd4j.arange(15, 30).castTo(DataType.FLOAT).reshape(3, 5), rnn.matrix(weights, 0, 1));
        assertEquals(Nd4j.arange(138, 144).castTo(DataType.FLOAT).reshape(2, 3), rnn.matrix(weights, 1, 8));
        assertNull(rnn.bias(weights, 1, 8));
        rnn.bias(weights, 1, 5).assign(-1);
        assertArrayEquals(new float[] {182, -1, -1, -1, 186},
                weights.get(NDArrayIndex.interval(182, 187)).toFloatVector());
    }

    @Test
    void dropoutLiesBetweenTheLayersAndOnlyInTraining() {
        RnnFormula formula = new RnnFormula(RnnDescriptor.Cell.GRU);
        formula.layers = 3;
        RnnDescriptor rnn = describe(DataType.DOUBLE, formula);
        Values x = draw(STEPS, BATCH, formula.inputs);
        Values dy = draw(STEPS, BATCH, HIDDEN);
        Values weights = draw(rnn.newWeights().length());
        RnnDescriptor.State none = RnnDescriptor.State.NONE;
        INDArray y = output(DataType.DOUBLE, dy.shape());
        Function<Values, INDArray> train = input -> rnn.dropout(own(new DropoutDescriptor(cudnn, 0.4, 7)))
                .train(weights.toArray(), input.toArray(), null, none, y, none);
        Values expected = gradient(train.andThen(reserve -> Values.of(y))::apply, x, dy);
        INDArray dx = output(DataType.DOUBLE, x.shape());
        rnn.backward(weights.toArray(), train.apply(x), null, dy.toArray(), none, dx, none);
        assertClose("dx", expected, dx);

        INDArray trained = y.dup();
        rnn.infer(weights.toArray(), x.toArray(), null, none, y, none);
        Values zeros = tabulate(formula.stateShape(HIDDEN), at -> 0);
        assertClose("inference", formula.run(x, weights, zeros, zeros)[0], y);
        assertTrue(trained.distance1(y) > 0.1);
    }

    @Test
    void batchMajorOutputsAreFilledWherePadded() {
        RnnFormula formula = new RnnFormula(RnnDescriptor.Cell.TANH);
        formula.lengths = ints(2, 3, 1);
        RnnDescriptor rnn = describe(DataType.DOUBLE, formula);
        Case data = new Case(formula, rnn.newWeights().length());
        INDArray x = data.in[0].toArray().permute(1, 0, 2).dup('c');
        INDArray weights = data.in[1].toArray();
        INDArray hx = data.in[2].toArray();
        INDArray y = output(DataType.DOUBLE, BATCH, STEPS, HIDDEN);
        Cudnn.call("cudnnRNNForwardInferenceEx", cudnn, rnn, sequences(formula, BATCH_MAJOR, formula.inputs), x, hx, hx,
                null, null, weights, weights, sequences(formula, BATCH_MAJOR, HIDDEN), y, null, null, null, null, null,
                null, null, null, null, null, null, null, null, 0);
        assertClose("y", data.spoiled(data.out[0]).map(value -> Double.isNaN(value) ? 7 : value), y.permute(1, 0, 2));
    }

    private CudnnDescriptor sequences(RnnFormula formula, int layout, int width) {
        CudnnDescriptor data = create("RNNDataDescriptor");
        Cudnn.call("cudnnSetRNNDataDescriptor", data, DataType.DOUBLE, layout, STEPS, BATCH, width, formula.lengths,
                7.0);
        return data;
    }

    private CudnnDescriptor[] steps(int width) {
        return IntStream.of(3, 2, 1)
                .mapToObj(batch ->
                        own(new TensorDescriptor(DataType.DOUBLE, TensorDescriptor.Format.NCHW, batch, width, 1)))
                .toArray(CudnnDescriptor[]::new);
    }

    /** The three forms of the old calls differ only in the arguments that this splices in. */
    @ParameterizedTest
    @ValueSource(strings = {"cudnnRNN%s", "cudnnRNN%sEx", "cudnnFindRNN%sAlgorithmEx"})
    void theOldCallsRunPackedSequences(String form) {
        RnnFormula formula = new RnnFormula(RnnDescriptor.Cell.LSTM);
        formula.inputs = HIDDEN;
        formula.skipsInput = true;
        formula.layers = 2;
        formula.directions = 2;
        formula.lengths = ints(3, 2, 1);
        CudnnDescriptor rnn = create("RNNDescriptor");
        Cudnn.call("cudnnSetRNNDescriptor_v6", cudnn, rnn, HIDDEN, 2, null, 1, 1, formula.cell, 0, DataType.DOUBLE);
        long[] bytes = new long[1];
        Cudnn.call("cudnnGetRNNParamsSize", cudnn, rnn, steps(HIDDEN)[0], bytes, DataType.DOUBLE);
        Case data = new Case(formula, bytes[0] / Double.BYTES);

        boolean ex = form.endsWith("%sEx");
        boolean finds = form.contains("Find");
        long[] performance = new long[1];
        Cudnn.call("cudnnCreateAlgorithmPerformance", performance, 1);
        List<Object> head = ex ? List.of(cudnn, rnn) : List.of(cudnn, rnn, STEPS);
        List<Object> search = finds ? List.of(0.0, 1, new int[1], performance) : List.of();
        List<Object> unused = Collections.nCopies(ex ? 2 : 0, null);
        Object xs = ex ? sequences(formula, PACKED, HIDDEN) : steps(HIDDEN);
        Object ys = ex ? sequences(formula, PACKED, 2 * HIDDEN) : steps(2 * HIDDEN);
        long size = ask("cudnnGetRNNTrainingReserveSize", cudnn, rnn, STEPS, steps(HIDDEN));
        INDArray reserve = space(size);
        INDArray x = data.packed(data.in[0]).toArray();
        INDArray y = output(DataType.DOUBLE, 6 * 2 * HIDDEN);
        INDArray[] in = Arrays.stream(data.in).map(Values::toArray).toArray(INDArray[]::new);
        INDArray[] din = {x.dup(), in[1].dup(), in[2].dup(), in[3].dup()};
        INDArray hy = in[2].dup();
        List<Object> forward = spliced(head, xs, x, twice(in[2], in[3], in[1]), ys, y, twice(hy, null), unused, unused,
                unused, unused, search, null, 0);
        Cudnn.call(String.format(form, "ForwardInference"), forward.toArray());
        assertClose("y", data.packed(data.out[0]), y);
        assertClose("hy", data.out[1], hy);

        Cudnn.call(String.format(form, "ForwardTraining"), spliced(forward, reserve, size).toArray());
        Cudnn.call(String.format(form, "BackwardData"), spliced(head, ys, y, ys, data.packed(data.dout[0]).toArray(),
                unused, twice(data.dout[1].toArray(), data.dout[2].toArray(), in[1], in[2], in[3]), xs, din[0],
                twice(din[2], din[3]), unused, search, null, 0, reserve, size).toArray());
        Cudnn.call(String.format(form, "BackwardWeights"),
                spliced(head, xs, x, twice(in[2]), ys, y, search, null, 0, twice(din[1]), reserve, size).toArray());
        assertClose("dx", data.packed(data.din[0]), din[0]);
        assertClose("the weights' gradient, added to them", data.din[1], din[1].sub(in[1]));
        assertClose("dhx", data.din[2], din[2]);
        assertClose("dcx", data.din[3], din[3]);

        float[] time = new float[1];
        Cudnn.call("cudnnGetAlgorithmPerformance", performance[0], null, null, time, null);
        assertEquals(finds, time[0] > 0);
        Cudnn.call("cudnnDestroyAlgorithmPerformance", performance, 1);
    }

    /** Returns each array as its own descriptor, and then as its data. */
    private static List<Object> twice(INDArray... arrays) {
        return Arrays.stream(arrays).flatMap(array -> Stream.<Object>of(array, array)).collect(Collectors.toList());
    }

    private static List<Object> spliced(Object... parts) {
        return Arrays.stream(parts)
                .flatMap(part -> part instanceof List ? ((List<?>) part).stream() : Stream.of(new Object[] {part}))
                .collect(Collectors.toList());
    }
}
