package dev.nd4jrust.tests.ops.records;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.nd4jrust.tests.ops.Forward;
import dev.nd4jrust.tests.ops.Input;
import dev.nd4jrust.tests.ops.Records;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Reductions along axes, and their gradients. */
final class ReductionRecords extends Records {
    private static final double INFINITY = Double.POSITIVE_INFINITY;

    @Override
    protected void define() {
        statistics();
        extremeValues();
        positions();
        moments();
    }

    private void statistics() {
        Input x = reals(grow(2), 3, 4);
        for (String statistic : List.of("sum", "mean", "prod", "max", "min", "norm1", "norm2", "sqnorm", "norm_max",
                "variance", "stdev")) {
            String name = "reduce_" + statistic;
            op(name).in(x).ints(1).backward(name + "_bp");
            op(name).in(reals(2, 3, 4)).ints(0, -1).bools(true).backward(name + "_bp");
            op(name).in(reals(2, 3)).backward(name + "_bp");
            op(name).in(reals(2, 3, 4), intsOf(2)).reals(1);
        }
        for (String name : List.of("reduce_variance", "reduce_stdev")) {
            op(name).in(x).ints(2).bools(false, true).backward(name + "_bp");
        }
        op("reduce_sum").in(integers(grow(3), 5)).ints(0);
        op("reduce_sum").in(reals(2, 3)).ints(2).refused("2");
        op("reduce_logsumexp").in(x).ints(1, 2);
        op("reduce_dot_bp").in(x, x, reals(grow(2), 4)).ints(1);
        op("reduce_dot_bp").in(reals(2, 3), reals(2, 3), gradient()).ints(1)
                .gradientOf(Forward.function(in -> new INDArray[] {in[0].mul(in[1]).sum(1)}));
        for (int mode = 1; mode <= 4; mode++) {
            op("norm").in(x).ints(1).reals(mode);
        }
        op("norm").in(x).ints(1, 2).reals(0);
        op("norm").in(x).ints(1).reals(0).refused("two axes");
        op("norm").in(realsOf(3, -4, 5)).ints(0).reals(5, 3).expect(scalar(6));
        op("zero_fraction").in(mask(grow(3), 5));
    }

    private void extremeValues() {
        op("reduce_logsumexp").in(realsOf(1000, 1000, -1000, -1000, -INFINITY, -INFINITY).shaped(3, 2)).ints(1)
                .expect(realsOf(1000 + Math.log(2), -1000 + Math.log(2), -INFINITY));
        for (double scale : new double[] {1e30, 1e-30}) {
            op("reduce_norm2").in(realsOf(3 * scale, 4 * scale)).floatTypes(DataType.FLOAT).expect(scalar(5 * scale))
                    .satisfies((in, out) -> assertEquals(5, out.get(0).real(0) / scale, 1e-5));
        }
        op("reduce_norm2").in(realsOf(3e200, 4e200, 0, 0, INFINITY, 1).shaped(3, 2)).ints(1)
                .floatTypes(DataType.DOUBLE).expect(realsOf(5e200, 0, INFINITY));
        op("reduce_variance").in(realsOf(1e6 - 1, 1e6 + 1)).floatTypes(DataType.FLOAT).expect(scalar(1));
        op("reduce_max").in(realsOf(1, Double.NaN, 2)).expect(scalar(Double.NaN));
        op("reduce_max").in(integers(2, 0)).ints(1).expect(intsOf(Integer.MIN_VALUE, Integer.MIN_VALUE));
        op("reduce_sum").in(reals(0, 3)).expect(scalar(0));
        op("reduce_norm2").in(reals(2, 0)).ints(1).expect(realsOf(0, 0));
        op("reduce_sum").in(longsOf(1L << 60, 1)).expect(longsOf((1L << 60) + 1).shaped());
        op("reduce_prod").in(realsOf(2, 0, 3, 0, 0, 5).shaped(2, 3)).ints(1)
                .backward("reduce_prod_bp").expectFiniteDifferences();
        op("reduce_norm2_bp").in(realsOf(0, 0), scalar(1)).expect(realsOf(0, 0));
    }

    private void positions() {
        for (String name : List.of("argmax", "argmin", "argamax")) {
            op(name).in(reals(grow(2), 3, 4)).ints(1, 2);
            op(name).in(integers(3, 4), intsOf(1)).bools(true).types(DataType.INT32);
        }
        op("argamin").in(reals(grow(2), 3, 4)).ints(1)
                .expectComposed(in -> new INDArray[] {Transforms.abs(in[0]).neg().argMax(1)});
        op("argmax").in(reals(2, 0)).ints(1).refused("no elements");
        op("ismax").in(reals(grow(2), 3, 4)).ints(1);
        op("ismax").in(realsOf(0, 2, 2, 1)).expect(realsOf(0, 1, 0, 0));
    }

    private void moments() {
        op("moments").in(reals(grow(2), 3, 4)).ints(1, 2);
        op("moments").in(reals(2, 3, 4), intsOf(0)).bools(true);
        op("sufficient_statistics").in(reals(grow(2), 3, 4), intsOf(1, 2));
        op("sufficient_statistics").in(reals(2, 3), intsOf(0)).reals(0.5);
        op("normalize_moments").in(scalar(8), reals(grow(5)), positive(grow(5)).between(4, 9)).reals(0);
        op("normalize_moments").in(scalar(4), realsOf(6), realsOf(11)).reals(0.5).expect(realsOf(2), realsOf(0.5));
    }
}
