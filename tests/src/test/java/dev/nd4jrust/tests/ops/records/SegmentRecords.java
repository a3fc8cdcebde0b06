package dev.nd4jrust.tests.ops.records;

import dev.nd4jrust.tests.ops.Forward;
import dev.nd4jrust.tests.ops.Input;
import dev.nd4jrust.tests.ops.Records;
import java.util.List;

/** Running totals, and totals over segments. */
final class SegmentRecords extends Records {
    @Override
    protected void define() {
        cumulative();
        segments();
    }

    private void cumulative() {
        for (int exclusive = 0; exclusive <= 1; exclusive++) {
            for (int reverse = 0; reverse <= 1; reverse++) {
                op("cumsum").in(reals(grow(2), 4)).ints(exclusive, reverse, 1).backward("cumsum_bp");
                op("cumprod").in(positive(grow(2), 4)).ints(exclusive, reverse, 1)
                        .backward("cumprod_bp").expectFiniteDifferences();
                op("cumprod").in(realsOf(2, 0, 3, 0.5, 0, 1.5, 2, 0, 3, 4).shaped(2, 5)).ints(exclusive, reverse, 1)
                        .backward("cumprod_bp").expectFiniteDifferences();
            }
        }
        op("cumsum").in(reals(2, grow(3), 2)).ints(0, 1, 0, 2);
        op("cumsum").in(intsOf(1, 2, 3, 4).shaped(2, 2)).ints(0, 0).expect(intsOf(1, 3, 6, 10).shaped(2, 2));
    }

    private void segments() {
        // Segment 1 has no rows.
        Input sorted = intsOf(0, 0, 2, 3, 3, 3);
        Input unsorted = intsOf(2, 0, 1, 0, 2, 2);
        for (String fold : List.of("max", "mean", "min", "prod", "sum")) {
            op("segment_" + fold).in(positive(6, grow(2)), sorted).backward("segment_" + fold + "_bp")
                    .gradientOf(ofFirstInput("segment_" + fold)).expectFiniteDifferences();
        }
        for (String fold : List.of("max", "mean", "min", "prod", "sqrt_n", "sum")) {
            String name = "unsorted_segment_" + fold;
            op(name).in(positive(6, grow(2)), unsorted).ints(3).backward(name + "_bp")
                    .gradientOf(ofFirstInput(name)).expectFiniteDifferences();
        }
        op("segment_prod").in(realsOf(2, 0, 3, 0, 0, 4), intsOf(0, 0, 0, 1, 1, 1)).backward("segment_prod_bp")
                .gradientOf(ofFirstInput("segment_prod")).expectFiniteDifferences();
        op("segment_max").in(intsOf(-5, -7, -8), intsOf(0, 2, 2)).expect(intsOf(-5, 0, -7));
        op("segment_sum").in(reals(3), intsOf(0, 1, 0)).refused("ascending");
        op("unsorted_segment_sum").in(integers(grow(9)), indices(grow(3), grow(9)), intScalar(grow(3)));
        op("unsorted_segment_max").in(intsOf(4, -6), intsOf(2, 0)).ints(3);
        op("unsorted_segment_min").in(intsOf(4, -6), intsOf(2, 0)).ints(3);
        op("unsorted_segment_sum").in(reals(2), intsOf(0, 3)).ints(3).refused("index 3");
    }

    private static Forward ofFirstInput(String op) {
        return Forward.op(op).withRespectTo(0, Forward.NONE);
    }
}
