package dev.nd4jrust.tests.ops.records;

import dev.nd4jrust.tests.ops.Input;
import dev.nd4jrust.tests.ops.Records;
import dev.nd4jrust.tests.reference.Agreement;
import dev.nd4jrust.tests.reference.Values;
import java.util.List;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Plain, gated and simple recurrent units. Their batches grow. */
final class RecurrentRecords extends Records {
    /** nd4j-native runs a plain network one example at a time. */
    private static final int SCALE = 101;

    @Override
    protected void define() {
        plain();
        gated();
        simple();
    }

    private static Input weights(long... shape) {
        return reals(shape).between(-1, 1);
    }

    private void plain() {
        Input timeFirst = reals(3, grow(2), 4);
        Input batchFirst = reals(grow(2), 3, 4);
        Input lengths = indices(4, grow(2));
        Input hidden = reals(grow(2), 2);
        Input wx = weights(4, 2);
        Input wh = weights(2, 2);
        Input bias = weights(4);
        op("static_rnn").in(timeFirst, wx, wh, bias, hidden, lengths).largeScale(SCALE);
        op("static_rnn").in(timeFirst, wx, wh, bias, lengths).largeScale(SCALE);
        op("dynamic_rnn").in(batchFirst, wx, wh, bias, hidden).largeScale(SCALE);
        op("dynamic_rnn").in(timeFirst, wx, wh, bias).ints(1).largeScale(SCALE);
        op("dynamic_rnn").in(reals(2, 3, 4), wx, wh, bias, intsOf(1, -1)).refused("lengths");
        op("static_bidirectional_rnn").in(timeFirst, wx, wh, bias, weights(4, 3), weights(3, 3), weights(6), lengths)
                .largeScale(SCALE);
        op("dynamic_bidirectional_rnn").in(batchFirst, wx, wh, bias, wx, wh, bias, hidden, hidden, lengths)
                .largeScale(SCALE);
    }

    private void gated() {
        Input hidden = reals(grow(2), 2);
        op("gru").in(reals(3, grow(2), 4), hidden, weights(4, 6), weights(2, 6), weights(6))
                .backward("gru_bp").expectFiniteDifferences();
        Input[] cell = {reals(grow(2), 3), hidden, weights(5, 4), weights(5, 2), weights(4), weights(2)};
        op("gruCell").in(cell);
        op("gruCell_bp").in(cell[0], cell[1], cell[2], cell[3], cell[4], cell[5], hidden, hidden, hidden, hidden)
                .expectComposed(RecurrentRecords::gruCellGradients);
    }

    /** The chain rule, from the total derivatives of the gates and the candidate. */
    private static INDArray[] gruCellGradients(INDArray[] in) {
        INDArray x = in[0];
        INDArray hidden = in[1];
        INDArray plain = Nd4j.hstack(x, hidden);
        INDArray gates = Transforms.sigmoid(plain.mmul(in[2]).addRowVector(in[4]));
        INDArray reset = gates.getColumns(0, 1);
        INDArray scaled = Nd4j.hstack(x, hidden.mul(reset));
        INDArray candidate = Transforms.tanh(scaled.mmul(in[3]).addRowVector(in[5]));
        INDArray dgates = Nd4j.hstack(in[6], in[7]).mul(gates).mul(gates.rsub(1));
        INDArray dcandidate = in[8].mul(candidate.mul(candidate).rsub(1));
        INDArray dplain = dgates.mmul(in[2].transpose());
        INDArray dscaled = dcandidate.mmul(in[3].transpose());
        return new INDArray[] {
            dplain.add(dscaled).getColumns(0, 1, 2),
            in[9].mul(gates.getColumns(2, 3)).add(dplain.getColumns(3, 4)).add(dscaled.getColumns(3, 4).mul(reset)),
            plain.transpose().mmul(dgates),
            scaled.transpose().mmul(dcandidate),
            dgates.sum(0),
            dcandidate.sum(0),
        };
    }

    /** The gradient ops take the forward op's states: {@code StatefulGradientsTest} has their finite differences. */
    private void simple() {
        Input state = reals(grow(2), 4);
        Input mask = mask(grow(2), 4);
        op("sruCell").in(state, state, weights(4, 12), weights(8));
        Input oneWay = reals(grow(2), 4, 3);
        op("sru").in(oneWay, weights(12, 4), weights(8), state);
        op("sru").in(oneWay, weights(12, 4), weights(8), state, mask);
        op("sru_bp").in(oneWay, weights(12, 4), weights(1, 8), state, oneWay, state, oneWay, mask);
        Input twoWay = reals(3, grow(2), 4);
        op("sru_bi").in(twoWay, weights(4, 12), weights(8), state, mask).expectAll(RecurrentRecords::twoWay);
        op("sru_bi_bp").in(twoWay, weights(4, 12), weights(8), state, twoWay, state, twoWay, mask)
                .shapesOnly().satisfies(RecurrentRecords::assertInitialStateGradient);
    }

    /** The sum for unit {@code index[2]}'s candidate (0), forget gate (1) or reset gate (2), without its bias. */
    private static double weightedSum(List<Values> in, Values mask, long step, long[] index, int gate) {
        double sum = 0;
        for (int feature = 0; feature < in.get(0).size(2); feature++) {
            double x = in.get(0).at(step, index[1], feature) * mask.at(index[1], feature);
            sum += x * in.get(1).at(feature, 3 * index[2] + gate);
        }
        return sum;
    }

    private static double gate(List<Values> in, Values mask, long step, long[] index, int gate) {
        double bias = in.get(2).at((gate - 1L) * in.get(0).size(2) + index[2]);
        return 1 / (1 + Math.exp(-weightedSum(in, mask, step, index, gate) - bias));
    }

    /** The step that a unit takes after {@code count} others. */
    private static long step(Values x, long unit, long count) {
        return unit < x.size(2) / 2 ? count : x.size(0) - 1 - count;
    }

    private static List<Values> twoWay(List<Values> in) {
        Values x = in.get(0);
        Values mask = in.get(4);
        Values states = Values.tabulate(x.type(), x.shape(), index -> {
            double state = in.get(3).at(index[1], index[2]);
            for (long count = 0; count <= step(x, index[2], index[0]); count++) {
                long step = step(x, index[2], count);
                double forget = gate(in, mask, step, index, 1);
                state = forget * state + (1 - forget) * weightedSum(in, mask, step, index, 0);
            }
            return state;
        });
        Values outputs = Values.tabulate(x.type(), x.shape(), index -> {
            double reset = gate(in, mask, index[0], index, 2);
            return mask.at(index[1], index[2]) * (reset * Math.tanh(states.at(index)) + (1 - reset) * x.at(index));
        });
        return List.of(outputs, states);
    }

    private static void assertInitialStateGradient(List<Values> in, List<Values> out) {
        Values x = in.get(0);
        Values mask = in.get(7);
        Values expected = Values.tabulate(x.type(), mask.shape(), place -> {
            double gradient = in.get(5).at(place);
            for (long count = x.size(0) - 1; count >= 0; count--) {
                long[] index = {step(x, place[1], count), place[0], place[1]};
                double slope = mask.at(place) / Math.pow(Math.cosh(in.get(4).at(index)), 2);
                gradient += in.get(6).at(index) * gate(in, mask, index[0], index, 2) * slope;
                gradient *= gate(in, mask, index[0], index, 1);
            }
            return gradient;
        });
        Agreement.assertAgree("gradient of the initial state", expected, out.get(3));
    }
}
