package dev.nd4jrust.tests.ops.records;

import dev.nd4jrust.tests.ops.Forward;
import dev.nd4jrust.tests.ops.Input;
import dev.nd4jrust.tests.ops.Records;
import java.util.List;

/** Ops that read or write at indices, or where a condition holds. */
final class IndexingRecords extends Records {
    @Override
    protected void define() {
        gathering();
        scattering();
        updating();
        masking();
        partitioning();
    }

    private void gathering() {
        op("gather").in(reals(3, grow(4), 2), indices(grow(4), grow(2), 2)).ints(1);
        op("gather").in(longsOf(5, 6, 7)).ints(0, 2, 0).expect(longsOf(7, 5));
        op("gather").in(stringsOf("a", "bc"), intsOf(1, 1, 0)).expect(stringsOf("bc", "bc", "a"));
        op("gather").in(reals(4, 3), intsOf(4)).refused("index 4");
        op("gather").in(reals(4, 3), intsOf(-1)).refused("index -1");
        op("gather_nd").in(reals(3, 4, 2), indices(3, grow(5), 2));
        op("gather_nd").in(reals(3, 4), intsOf(0, 4)).refused("index 4");
        op("embedding_lookup").in(reals(grow(4), 3), indices(grow(4), grow(3))).ints(0);
        op("embedding_lookup").in(intsOf(1, 2), intsOf(3, 4), intsOf(1, 1, 0)).ints(0)
                .expect(intsOf(3, 4, 3, 4, 1, 2).shaped(3, 2));
    }

    private void scattering() {
        for (String how : List.of("add", "sub", "mul", "div", "min", "max", "upd")) {
            op("scatter_" + how).in(reals(grow(5), 3), indices(grow(5), grow(4)), positive(grow(4), 3)).bools(true);
        }
        op("scatter_add").in(reals(2, 3), intsOf(2), reals(1, 3)).refused("index 2");
        op("scatter_add").in(reals(2, 3), intsOf(0, 1), reals(3, 2)).refused("must have shape [2, 3]");
        op("scatter_div").in(intsOf(4), intsOf(0), intsOf(0)).refused("division by zero");
        for (String how : List.of("add", "sub", "update")) {
            op("scatter_nd_" + how).in(reals(3, 4, grow(2)), indices(3, 5, 2), reals(5, grow(2))).bools(true);
        }
        op("scatter_nd").in(indices(3, 5, 2), reals(5, grow(2)), intsOf(3, 4, grow(2))).bools(true);
        op("compat_sparse_to_dense").in(longsOf(0, 1, 1, 2), longsOf(2, 3), reals(2), scalar(-1));
        op("compat_sparse_to_dense").in(longsOf(2), longsOf(3), stringsOf("x")).expect(stringsOf("", "", "x"));
    }

    /** The integers are the operation, then the axes and the indices, each after its count. */
    private void updating() {
        for (int operation = 0; operation <= 6; operation++) {
            op("scatter_update").in(positive(4, grow(3)), positive(2, grow(3))).ints(operation, 1, 1, 2, 3, 0)
                    .updatesInputs(1);
        }
        op("scatter_update").in(intsOf(1, 2).shaped(2, 1), intsOf(10, 100).shaped(2, 1)).ints(4, 1, 1, 2, 0, 0)
                .expect(intsOf(91, 2).shaped(2, 1));
        op("scatter_update").in(reals(2, 3), reals(1, 3)).ints(0, 1, 1, 1, 2).refused("index 2");
    }

    private void masking() {
        op("Where").in(bools(grow(3), 4), reals(grow(3), 4), reals(grow(3), 4));
        op("Where").in(bools(grow(3)), integers(grow(3), 4), integers(grow(3), 4));
        op("Where").in(boolsOf(true, false), stringsOf("a", "b"), stringsOf("c", "d")).expect(stringsOf("a", "d"));
        // How many places there are depends on the data, so the shapes follow no trend.
        op("Where").in(bools(grow(3), 2, 4)).notForEmpty();
        op("Where").in(boolsOf(false, false));
        op("where_np").in(bools(grow(3), 4)).notForEmpty();
        op("where_np").in(bools(grow(3), 4), reals(grow(3), 4), reals(grow(3), 4));
        op("where_np").in(bools(grow(3), 4), reals(grow(3), 4), scalar(9));
        op("choose").in(reals(grow(3), 4)).ints(3).reals(0.5).notForEmpty();
        op("choose").in(reals(grow(9)), reals(grow(9))).ints(4).notForEmpty();
    }

    private void partitioning() {
        Input ids = intsOf(2, 0, 2, 1, 0);
        op("dynamic_partition").in(reals(5, grow(2)), ids).ints(3);
        op("dynamic_partition").in(reals(2), intsOf(0, 2)).ints(2).refused("index 2");
        op("dynamic_partition_bp").in(reals(5, grow(2)), ids, gradient(0), gradient(1), gradient(2)).ints(3)
                .gradientOf(Forward.op("dynamic_partition").withRespectTo(0, Forward.NONE)).expectFiniteDifferences();
        op("dynamic_stitch").in(intsOf(3, 0), intsOf(1, 2, 4), reals(2, grow(2)), reals(3, grow(2)));
        op("dynamic_stitch").in(intsOf(2), intsOf(2, 0), intsOf(5), intsOf(6, 7)).expect(intsOf(7, 0, 6));
    }
}
