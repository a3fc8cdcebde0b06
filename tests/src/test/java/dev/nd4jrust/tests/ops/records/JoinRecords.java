package dev.nd4jrust.tests.ops.records;

import dev.nd4jrust.tests.ops.Records;
import dev.nd4jrust.tests.reference.Values;
import java.util.List;

/** Ops that join arrays, or cut them into several. */
final class JoinRecords extends Records {
    @Override
    protected void define() {
        joining();
        splitting();
    }

    private void joining() {
        op("concat").in(reals(grow(2), 3), reals(grow(2), 1), reals(grow(2), 4)).ints(-1).backward("concat_bp");
        op("concat").in(integers(2, grow(3)), integers(1, grow(3)), intScalar(0)).bools(true);
        op("concat").in(scalar(1), reals(grow(3)), scalar(2)).ints(0);
        op("concat").in(absent(), realsOf(1, 2).shaped(1, 2)).ints(0).expect(realsOf(1, 2).shaped(1, 2));
        op("concat").in(stringsOf("größe", ""), stringsOf("日本")).ints(0).expect(stringsOf("größe", "", "日本"));
        op("concat").in(reals(2, 3), reals(2, 4)).ints(0).refused("cannot be joined along axis 0");
        op("concat").in(reals(2), integers(2)).ints(0).refused("input 1 has type INT");
        op("stack").in(reals(grow(2), 3), reals(grow(2), 3)).ints(1);
        op("stack").in(bools(grow(3)), bools(grow(3))).ints(-1);
        op("stack").in(reals(2, 3), reals(3, 2)).refused("must have shape [2, 3]");
        op("parallel_stack").in(reals(grow(2), 3), reals(grow(2), 3), reals(grow(2), 3));
        op("flatten").in(reals(grow(2), 3), reals(4)).ints('c');
        op("flatten").in(reals(grow(2), 3, 2), reals(2, 2)).ints('f');
        op("flatten").in(reals(2)).ints('x').refused("order must be");
    }

    private void splitting() {
        op("unstack").in(reals(grow(2), 3, 2)).ints(1);
        op("split").in(reals(grow(2), 6)).ints(3, -1);
        op("split").in(intScalar(0), integers(4, grow(3))).ints(2);
        op("split").in(reals(2, 5)).ints(2, 1).refused("cannot be split into 2");
        op("split").in(reals(4)).ints(0).refused("count must be positive");
        op("split_v").in(reals(grow(2), 6), intsOf(1, 3, 2)).ints(1);
        op("split_v").in(intsOf(1, 2, 3, 4), intsOf(1, -1, 1)).expect(intsOf(1), intsOf(2, 3), intsOf(4));
        op("split_v").in(reals(4), intsOf(3, 3)).refused("do not fit");
        op("tear").in(intsOf(1, 2, 3, 4, 5, 6, 7, 8).shaped(2, 2, 2)).ints(0, 2)
                .expect(intsOf(1, 2, 5, 6).shaped(2, 2), intsOf(3, 4, 7, 8).shaped(2, 2));
        op("tear").in(reals(2, grow(3))).ints(1).expectAll(in -> List.of(row(in.get(0), 0), row(in.get(0), 1)));
    }

    private static Values row(Values matrix, int row) {
        return Values.tabulate(matrix.type(), new long[] {matrix.size(1)}, index -> matrix.at(row, index[0]));
    }
}
