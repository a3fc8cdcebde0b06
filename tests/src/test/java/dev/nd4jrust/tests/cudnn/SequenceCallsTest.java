package dev.nd4jrust.tests.cudnn;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.tests.reference.Values;
import java.util.Arrays;
import java.util.function.ToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.AttentionDescriptor;
import org.nd4j.nativeblas.CtcLossDescriptor;
import org.nd4j.nativeblas.Cudnn;
import org.nd4j.nativeblas.CudnnDescriptor;
import org.nd4j.nativeblas.DropoutDescriptor;

/** Multi-head attention and the CTC loss. */
final class SequenceCallsTest extends CudnnChecks {
    private static final int FEATURES = 4;
    private static final int HEADS = 2;
    private static final int HEAD_SIZE = 3;
    private static final int[] QUERY_LENGTHS = {3, 2};
    private static final int[] KEY_LENGTHS = {2, 4};

    /** Returns causal attention over queries, keys, values, and then the eight parts of the weights. */
    private static Values attend(Values[] in) {
        Values[] projected = new Values[3];
        Arrays.setAll(projected, which -> project(in[which], in[3 + which], in[7 + which]));
        Values exponentials = tabulate(shape(2, HEADS, 3, 4), at -> {
            double score = sum(shape(HEAD_SIZE),
                    k -> projected[0].at(at[0], at[1], at[2], k[0]) * projected[1].at(at[0], at[1], at[3], k[0]));
            return at[3] <= at[2] && at[3] < KEY_LENGTHS[(int) at[0]] ? Math.exp(score / Math.sqrt(HEAD_SIZE)) : 0;
        });
        Values heads = tabulate(shape(2, HEADS, 3, HEAD_SIZE), at -> {
            ToDoubleFunction<long[]> weight = key -> exponentials.at(at[0], at[1], at[2], key[0]);
            double total =
                    sum(shape(4), key -> weight.applyAsDouble(key) * projected[2].at(at[0], at[1], key[0], at[3]));
            return total / sum(shape(4), weight);
        });
        return tabulate(shape(2, 3, FEATURES), at -> {
            double total =
                    sum(shape(HEADS, HEAD_SIZE), k -> in[6].at(k[0], at[2], k[1]) * heads.at(at[0], k[0], at[1], k[1]));
            return at[1] < QUERY_LENGTHS[(int) at[0]] ? total + in[10].at(0, at[2], 0) : 0;
        });
    }

    /** Returns {@code [batch, heads, time, features]}. */
    private static Values project(Values x, Values matrices, Values biases) {
        return tabulate(shape(2, HEADS, x.size(1), HEAD_SIZE), at -> biases.at(at[1], at[3], 0)
                + sum(shape(FEATURES), k -> matrices.at(at[1], at[3], k[0]) * x.at(at[0], at[2], k[0])));
    }

    @EachFloatType
    void attends(DataType type) {
        AttentionDescriptor attention = own(new AttentionDescriptor(cudnn, type, FEATURES, HEADS, HEAD_SIZE));
        INDArray weights = array(type, draw(attention.newWeights().length()));
        INDArray dweights = attention.newWeights();
        Values[] in = Stream.concat(Stream.of(draw(2, 3, FEATURES), draw(2, 4, FEATURES), draw(2, 4, FEATURES)),
                Stream.of(AttentionDescriptor.Part.values()).map(part -> Values.of(attention.part(weights, part))))
                .toArray(Values[]::new);
        AttentionDescriptor.Sequences sequences = new AttentionDescriptor.Sequences(
                array(type, in[0]), array(type, in[1]), array(type, in[2])).lengths(QUERY_LENGTHS, KEY_LENGTHS)
                        .causal();
        assertClose("the output", attend(in), attention.forward(weights, sequences));

        Values dout = draw(2, 3, FEATURES);
        INDArray[] din = {output(type, in[0].shape()), output(type, in[1].shape()), output(type, in[2].shape())};
        attention.backward(weights, sequences, array(type, dout),
                new AttentionDescriptor.Sequences(din[0], din[1], din[2]), dweights);
        for (int which = 0; which < in.length; which++) {
            int changed = which;
            Values expected = gradient(moved -> {
                Values[] all = in.clone();
                all[changed] = moved;
                return attend(all);
            }, in[which], dout);
            INDArray actual = which < 3
                    ? din[which]
                    : attention.part(dweights, AttentionDescriptor.Part.values()[which - 3]);
            assertClose("gradient " + which, expected, actual);
        }
    }

    /** Describes DOUBLE sequences of one example that lie as {@code [time, beam, features]}. */
    private CudnnDescriptor timeMajor(Values values) {
        int[] lengths = new int[values.size(1)];
        Arrays.fill(lengths, values.size(0));
        CudnnDescriptor data = create("SeqDataDescriptor");
        Cudnn.call("cudnnSetSeqDataDescriptor", data, DataType.DOUBLE, 4,
                ints(values.size(0), 1, values.size(1), values.size(2)), ints(0, 1, 2, 3), lengths.length, lengths,
                null);
        return data;
    }

    @Test
    void beamsShareKeysAndAStepCanRunAlone() {
        CudnnDescriptor attention = create("AttnDescriptor");
        Cudnn.call("cudnnSetAttnDescriptor", attention, 0, 2, 0.5, DataType.DOUBLE, DataType.DOUBLE, 0, null, null, 4,
                4, 2, 0, 0, 0, 0, 2, 3, 1, 2);
        Values q = draw(2, 2, 4);
        Values k = draw(3, 1, 4);
        Values v = draw(3, 1, 2);
        INDArray out = output(DataType.DOUBLE, q.shape());
        Cudnn.call("cudnnMultiHeadAttnForward", cudnn, attention, 1, ints(0, 1), ints(0, 3), ints(2, 2), ints(3),
                timeMajor(q), q.toArray(), q.toArray(), timeMajor(k), k.toArray(), timeMajor(v), v.toArray(),
                timeMajor(q), out, 0, null, 0, null, 0, null);
        assertClose("the output", tabulate(q.shape(), at -> {
            ToDoubleFunction<long[]> weight =
                    key -> Math.exp(0.5 * sum(shape(4), f -> q.at(1, at[1], f[0]) * k.at(key[0] + 1, 0, f[0])));
            double attended = sum(shape(2), key -> weight.applyAsDouble(key) * v.at(key[0] + 1, 0, at[2] % 2));
            return at[0] == 0 ? Double.NaN : q.at(at) + attended / sum(shape(2), weight);
        }), out);
    }

    @Test
    void theGradientHasTheForwardPassesDropout() {
        Values q = draw(2, 2, 4);
        Values k = draw(3, 1, 4);
        Values dout = draw(q.shape());
        CudnnDescriptor attention = create("AttnDescriptor");
        INDArray weights = draw(64).toArray();
        INDArray reserve = space(1024);
        UnaryOperator<Values> forward = keys -> {
            Cudnn.call("cudnnSetAttnDescriptor", attention, 0, 2, 0.5, DataType.DOUBLE, DataType.DOUBLE, 0,
                    own(new DropoutDescriptor(cudnn, 0.3, 1)), own(new DropoutDescriptor(cudnn, 0.3, 2)), 4, 4, 4, 2, 2,
                    2, 4, 2, 3, 1, 2);
            INDArray out = output(DataType.DOUBLE, q.shape());
            Cudnn.call("cudnnMultiHeadAttnForward", cudnn, attention, -1, ints(0, 0), ints(3, 3), null, null,
                    timeMajor(q), q.toArray(), null, timeMajor(k), keys.toArray(), timeMajor(k), k.toArray(),
                    timeMajor(q), out, 512, weights, 0, null, 1024, reserve);
            return Values.of(out);
        };
        Values expected = gradient(forward, k, dout);
        assertTrue(Arrays.stream(forward.apply(k).reals()).anyMatch(value -> value == 0));
        INDArray dk = output(DataType.DOUBLE, k.shape());
        Cudnn.call("cudnnMultiHeadAttnBackwardData", cudnn, attention, ints(0, 0), ints(3, 3), null, null, timeMajor(q),
                dout.toArray(), timeMajor(q), q.toArray(), q.toArray(), timeMajor(k), dk, k.toArray(), timeMajor(k),
                k.toArray(), k.toArray(), 512, weights, 0, null, 1024, reserve);
        assertClose("dk", expected, dk);
    }

    /** Returns the loss of each example's positive scores, from a sum over every path. */
    private static Values ctc(Values scores, int[][] labels, int[] lengths) {
        return tabulate(shape(labels.length), example -> {
            long[] paths = new long[lengths[(int) example[0]]];
            Arrays.fill(paths, scores.size(2));
            return -Math.log(sum(paths, path -> {
                int[] spelled = IntStream.range(0, path.length)
                        .filter(step -> path[step] != 0 && (step == 0 || path[step] != path[step - 1]))
                        .map(step -> (int) path[step])
                        .toArray();
                double probability = Arrays.equals(spelled, labels[(int) example[0]]) ? 1 : 0;
                for (int step = 0; step < path.length && probability > 0; step++) {
                    long frame = step;
                    probability *= scores.at(frame, example[0], path[step])
                            / sum(shape(scores.size(2)), other -> scores.at(frame, example[0], other[0]));
                }
                return probability;
            }));
        });
    }

    @EachFloatType
    void ctcSumsOverAllPaths(DataType type) {
        int[][] labels = {{1, 1}, {2, 1}, {}};
        int[] lengths = {4, 3, 2};
        Values logits = draw(4, 3, 3);
        Values ones = tabulate(shape(3), at -> 1);
        INDArray slopes = output(type, logits.shape());
        CtcLossDescriptor ofLogits = own(new CtcLossDescriptor(cudnn, CtcLossDescriptor.Scores.LOGITS));
        UnaryOperator<Values> formula = scores -> ctc(scores.map(Math::exp), labels, lengths);
        assertClose("the loss", formula.apply(logits), ofLogits.loss(strided(type, logits), labels, lengths, slopes));
        assertClose("its gradient", gradient(formula, logits, ones), slopes);

        Values probabilities = tabulate(logits.shape(), at -> (at[0] + at[1] + at[2]) % 3 == 0 ? 0.5 : 0.25);
        CtcLossDescriptor plain = own(new CtcLossDescriptor(cudnn, CtcLossDescriptor.Scores.PROBABILITIES));
        INDArray scores = array(type, probabilities);
        INDArray losses = output(type, 3);
        Cudnn.call("cudnnCTCLoss_v8", cudnn, 0, plain, scores, scores, Nd4j.createFromArray(1, 1, 2, 1),
                Nd4j.createFromArray(2, 2, 0), Nd4j.createFromArray(lengths), losses, slopes, slopes, 0, null);
        assertClose("the loss of probabilities", ctc(probabilities, labels, lengths), losses);
        assertClose("their gradient", gradient(moved -> ctc(moved, labels, lengths), probabilities, ones), slopes);
    }

    @Test
    void labelsThatCannotFitHaveAnInfiniteLossAndNoGradient() {
        CtcLossDescriptor ctc = own(new CtcLossDescriptor(cudnn, CtcLossDescriptor.Scores.LOGITS));
        INDArray slopes = output(DataType.DOUBLE, 2, 1, 3);
        INDArray loss = ctc.loss(draw(2, 1, 3).toArray(), new int[][] {{1, 1}}, ints(2), slopes);
        assertEquals(Double.POSITIVE_INFINITY, loss.getDouble(0));
        assertArrayEquals(new double[6], Values.of(slopes).reals());
    }
}
