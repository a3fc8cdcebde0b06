package dev.nd4jrust.tests.ops.records;

import dev.nd4jrust.tests.ops.Input;
import dev.nd4jrust.tests.ops.Records;
import dev.nd4jrust.tests.reference.Values;
import org.nd4j.linalg.api.buffer.DataType;

/** Ops that rank, count or deduplicate elements. */
final class RankingRecords extends Records {
    @Override
    protected void define() {
        ranking();
        deduplicating();
        counting();
    }

    private void ranking() {
        Input x = intsOf(3, 9, 1, 7, 8);
        // A narrower type makes ties, which nd4j-native breaks in no fixed way.
        op("top_k").in(reals(grow(3), 6).as(DataType.DOUBLE)).ints(3);
        op("top_k").in(reals(grow(3), 6).as(DataType.DOUBLE)).ints(1);
        op("top_k").in(x).ints(3).bools(false).expect(intsOf(9, 7, 8), longsOf(1, 3, 4));
        op("top_k").in(x).ints(1, 3).expect(intsOf(9, 8, 7), longsOf(1, 4, 3));
        op("top_k").in(intsOf(5, 7, 5, 7), intScalar(3)).expect(intsOf(7, 7, 5), longsOf(1, 3, 0));
        op("top_k").in(x).ints(6).refused("k must be from 1 to 5");
        op("in_top_k").in(reals(grow(4), 5), indices(6, grow(4))).ints(2);
        op("nth_element").in(reals(grow(3), 5), intScalar(1));
        op("nth_element").in(reals(grow(3), 2, 5), intScalar(1)).ints(1);
        op("nth_element").in(reals(3), intScalar(3)).refused("n is 3");
        for (int interpolation = 0; interpolation <= 2; interpolation++) {
            op("percentile").in(reals(3, grow(2), 4)).ints(0, 2).reals(35, interpolation, interpolation % 2);
        }
        op("percentile").in(reals(3)).reals(101).refused("from 0 to 100");
        op("is_non_decreasing").in(integers(grow(30)).sorted());
        op("is_non_decreasing").in(realsOf(1, 3, 2));
        op("is_strictly_increasing").in(realsOf(1, 2, 3, 4).shaped(2, 2));
        op("is_strictly_increasing").in(intsOf(1, 2, 2));
        op("invert_permutation").in(distinctIndices(grow(5), grow(5)));
        op("invert_permutation").in(intsOf(1, 1, 0)).refused("must not repeat");
    }

    /** How many elements are left depends on the data, so the shapes follow no trend. */
    private void deduplicating() {
        op("unique").in(integers(grow(12))).notForEmpty();
        op("unique_with_counts").in(integers(grow(4), 3)).notForEmpty();
        op("unique_with_counts").in(realsOf(0.5, -1, 0.5, 2, -1));
        op("listdiff").in(integers(grow(12)), intsOf(3, -2, 3, 0, 5, 6)).notForEmpty();
        op("firas_sparse").in(realsOf(7, 1.5, 3, 2, -1, 0, 3, 9, 3, 4, 7, 1, 3, 2, 7, 8).shaped(2, 8)).ints(3, 7)
                .expect(realsOf(2, 1.5, 6, 9).shaped(2, 2));
        op("firas_sparse").in(realsOf(5, 1).shaped(1, 2)).ints(3, 7).refused("not among [3, 7]");
    }

    private void counting() {
        op("bincount").in(indices(4, grow(9))).ints(6);
        op("bincount").in(indices(6, grow(9)), positive(grow(9)).as(DataType.DOUBLE)).ints(4, 4);
        op("bincount").in(intsOf(1, -2)).refused("must not be negative");
        op("confusion_matrix").in(indices(3, grow(9)), indices(3, grow(9))).ints(4).expect(in -> {
            long[] counts = new long[16];
            for (int k = 0; k < in.get(0).length(); k++) {
                counts[(int) (4 * in.get(0).integer(k) + in.get(1).integer(k))]++;
            }
            return Values.ofIntegers(DataType.INT64, new long[] {4, 4}, counts);
        });
        op("confusion_matrix").in(intsOf(0, 2), intsOf(1, 2), realsOf(0.5, 2)).types(DataType.FLOAT);
        op("confusion_matrix").in(intsOf(0), intsOf(2)).ints(2).refused("index 2");
        op("histogram").in(reals(grow(9), 2).as(DataType.DOUBLE)).ints(4);
        op("histogram").in(intsOf(0, 1, 2, 3)).ints(4).expect(longsOf(1, 1, 1, 1));
        op("histogram_fixed_width").in(reals(grow(9)).as(DataType.FLOAT), realsOf(-1, 1.5)).ints(5);
        op("histogram_fixed_width").in(reals(3), realsOf(1, 1)).refused("ascending");
    }
}
