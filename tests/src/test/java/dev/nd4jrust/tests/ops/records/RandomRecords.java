package dev.nd4jrust.tests.ops.records;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.tests.ops.Input;
import dev.nd4jrust.tests.ops.Records;
import dev.nd4jrust.tests.reference.Values;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** Random samples, orders and masks. Where nd4j-native samples rightly, the same seed must give its numbers. */
final class RandomRecords extends Records {
    private static final int SAMPLES = 20_000;
    private static final int LARGE_SCALE = 9001;

    @Override
    protected void define() {
        samples();
        distributions();
        rearrangements();
        dropout();
        op("get_seed");
        op("set_seed").ints(7).expect(scalar(0).as(DataType.FLOAT));
    }

    private void samples() {
        Input shape = longsOf(grow(3), 5);
        op("randomuniform").in(shape).reals(-1, 3).largeScale(LARGE_SCALE);
        op("randomuniform").in(shape).ints(DataType.DOUBLE.toInt(), 7).reals(-1, 3);
        op("randomuniform").in(shape, intScalar(2), intScalar(20)).ints(DataType.INT32.toInt());
        op("random_normal").in(shape).reals(1, 2).largeScale(LARGE_SCALE);
        op("random_bernoulli").in(shape).reals(0.3).largeScale(LARGE_SCALE);
        op("random_exponential").in(shape).reals(2).largeScale(LARGE_SCALE);
        op("random_normal").in(longsOf(3, -1)).reals(0, 1).refused("-1");
        op("random_poisson").in(longsOf(50), scalar(3.5)).ints(7);
        op("random_multinomial").in(reals(grow(3), 4).between(5, 7), intScalar(6)).ints(0).notForEmpty();
    }

    private void distributions() {
        op("random_poisson").in(longsOf(SAMPLES), realsOf(0, 0.5, 6, 2000)).floatTypes(DataType.DOUBLE, DataType.FLOAT)
                .shapesOnly().expect(reals(SAMPLES, 4)).satisfies((in, out) -> {
                    for (int column = 0; column < 4; column++) {
                        assertMoments(out.get(0), column, in.get(1).real(column), in.get(1).real(column));
                    }
                });
        op("random_poisson").in(longsOf(2), realsOf(-3)).refused("-3");
        op("random_gamma").in(longsOf(SAMPLES), realsOf(0.25, 1, 7.5), scalar(2)).shapesOnly().satisfies((in, out) -> {
            for (int column = 0; column < 3; column++) {
                assertMoments(out.get(0), column, in.get(1).real(column) / 2, in.get(1).real(column) / 4);
            }
        });
        op("random_gamma").in(longsOf(2), realsOf(0)).refused("alpha");
        // Classes 0 and 1 have odds of 1 to 3, with logits that are all far below 0.
        op("random_multinomial").in(realsOf(-20, -20 + Math.log(3)).shaped(2, 1), intScalar(SAMPLES)).shapesOnly()
                .satisfies((in, out) -> assertMoments(out.get(0), 0, 0.75, 0.75 * 0.25));
    }

    /** Allows five standard errors for the mean, and a fifth for the variance. */
    private static void assertMoments(Values samples, int column, double mean, double variance) {
        double[] drawn = IntStream.range(0, SAMPLES).mapToDouble(row -> samples.at(row, column)).toArray();
        assertEquals(mean, Arrays.stream(drawn).sum() / SAMPLES, 5 * Math.sqrt(variance / SAMPLES));
        assertEquals(variance, Arrays.stream(drawn).map(x -> (x - mean) * (x - mean)).sum() / SAMPLES, variance / 5);
    }

    private void rearrangements() {
        op("random_shuffle").in(reals(grow(7), 2));
        op("random_shuffle").in(integers(grow(9)));
        Input numbered = reals(6, 10).then(values ->
                Values.tabulate(values.type(), values.shape(), index -> 10 * index[0] + index[1]));
        op("random_crop").in(numbered, intsOf(2, 3)).shapesOnly().satisfies((in, out) -> {
            double corner = out.get(0).real(0);
            assertTrue(corner % 10 <= 7, "the block wraps round the end of a row");
            assertArrayEquals(new double[] {0, 1, 2, 10, 11, 12}, out.get(0).map(x -> x - corner).reals());
        });
        op("random_crop").in(reals(2, 3), intsOf(2, 4)).refused("[2, 4]");
    }

    private void dropout() {
        Input x = reals(grow(3), 5);
        op("dropout").in(x).ints(11).reals(0.625).backward("dropout_bp");
        op("dropout").in(x).ints(11).reals(1).backward("dropout_bp").expectFiniteDifferences();
        op("dropout").in(x).ints(11).reals(0).refused("keep");
        op("dropout").in(positive(40, 3), intsOf(40, 1)).ints(11).reals(0.5).shapesOnly().expect(reals(40, 3))
                .satisfies(RandomRecords::assertWholeRowsDropped);
        // Dropout draws the same mask from the same seed, and scales what it keeps by 1 / keep.
        op("alpha_dropout_bp").in(x, x).ints(11).reals(0.625, 0.5, 1.5, -1.75).expectComposed(in -> {
            CustomOp dropout = DynamicCustomOp.builder("dropout").addInputs(in[1].mul(0.625 * 0.5))
                    .addIntegerArguments(11).addFloatingPointArguments(0.625).build();
            return Nd4j.exec(dropout);
        });
    }

    private static void assertWholeRowsDropped(List<Values> in, List<Values> out) {
        Values y = out.get(0);
        long kept = IntStream.range(0, 40).filter(row -> y.at(row, 0) != 0).count();
        assertTrue(kept > 8 && kept < 32, kept + " of 40 rows are kept");
        Values whole = Values.tabulate(y.type(), y.shape(), at -> y.at(at[0], 0) == 0 ? 0 : 2 * in.get(0).at(at));
        assertArrayEquals(whole.reals(), y.reals());
    }
}
