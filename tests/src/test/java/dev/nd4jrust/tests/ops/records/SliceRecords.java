package dev.nd4jrust.tests.ops.records;

import dev.nd4jrust.tests.ops.Input;
import dev.nd4jrust.tests.ops.Records;
import dev.nd4jrust.tests.reference.Values;

/** Ops that take a part of an array, or put a border round it. */
final class SliceRecords extends Records {
    @Override
    protected void define() {
        slicing();
        stridedSlicing();
        padding();
        blocks();
    }

    private void slicing() {
        op("slice").in(reals(grow(3), 5)).ints(0, 1, -1, 3).backward("slice_bp");
        op("slice").in(integers(4, grow(3)), intsOf(1, 0), intsOf(2, grow(2)));
        op("slice").in(reals(4)).ints(2, 3).refused("do not fit shape [4]");
        // Point 1, then the interval from 0 to 2 in steps of 2 with its end, then a new axis.
        op("create_view")
                .in(intsOf(1, 2, 3, 4, 5, 6).shaped(2, 3), longsOf(0, 1, 1, 1, 1), longsOf(1, 2, 1, 0, 2, 2, 1),
                        longsOf(3, 1, 10, 1))
                .expect(intsOf(4, 6).shaped(2, 1));
        op("create_view").in(reals(2, 3), longsOf(0, 1, 1, 2, 1)).refused("index 2");
    }

    /** The first five integers are the masks: begin, ellipsis, end, new axis and shrink. */
    private void stridedSlicing() {
        op("strided_slice").in(reals(grow(3), 7)).ints(1, 0, 1, 0, 0, 0, 1, 0, -1, 1, 2).backward("strided_slice_bp");
        op("strided_slice").in(reals(grow(2), 3, 4), intsOf(0, 0, -2), intsOf(0, 0, 0), intsOf(1, 1, 1))
                .ints(0, 1, 0, 2, 4)
                .expect(in -> Values.tabulate(in.get(0).type(), new long[] {in.get(0).size(0), 3, 1},
                        index -> in.get(0).at(index[0], index[1], 2)));
        op("strided_slice").in(realsOf(0, 1, 2, 3, 4, 5)).ints(0, 0, 1, 0, 0, -2, 0, -2).expect(realsOf(4, 2, 0))
                .backward("strided_slice_bp").expectFiniteDifferences();
        op("strided_slice").in(intsOf(0, 1, 2, 3), intsOf(-9), intsOf(-1), intsOf(1)).ints(0, 0, 0, 0, 0)
                .expect(intsOf(0, 1, 2));
        op("strided_slice").in(reals(4)).ints(0, 0, 0, 0, 0, 0, 4, 0).refused("must not be 0");
        op("strided_slice").in(reals(4)).ints(0, 0, 0, 0, 1, 4, 5, 1).refused("index 4");
    }

    private void padding() {
        Input paddings = intsOf(0, 0, 2, 1, 1, 3).shaped(3, 2);
        op("pad").in(reals(grow(2), 3, 4), paddings).ints(0).reals(0.5);
        op("pad").in(integers(grow(2), 3, 4), paddings, intScalar(7)).ints(0);
        op("pad").in(reals(grow(2), 3, 4), paddings).ints(1);
        op("pad").in(reals(grow(2), 3, 4), paddings).ints(2);
        op("pad").in(stringsOf("a"), intsOf(1, 0).shaped(1, 2)).ints(0).expect(stringsOf("", "a"));
        op("pad").in(reals(2), intsOf(2, 0).shaped(1, 2)).ints(1).refused("too wide");
        op("pad").in(reals(2), intsOf(-1, 0).shaped(1, 2)).ints(0).refused("must not be negative");
        op("mirror_pad").in(reals(grow(2), 3, 4), paddings).ints(0);
        op("mirror_pad").in(reals(grow(2), 3, 4), paddings).ints(1);
    }

    private void blocks() {
        Input borders = intsOf(1, 0, 1, 2).shaped(2, 2);
        op("space_to_batch").in(reals(grow(2), 3, 3, 2), borders).ints(2);
        op("space_to_batch").in(reals(1, 2, 3, 2), borders).ints(2).refused("do not divide");
        op("batch_to_space").in(reals(grow(8), 2, 3, 2), borders).ints(2);
        op("batch_to_space").in(reals(4, 1, 1, 2), borders).ints(2).refused("too wide");
        op("space_to_batch_nd").in(reals(grow(2), 3, 3, 2), intsOf(2, 3), borders);
        op("batch_to_space_nd").in(reals(grow(12), 2, 3), intsOf(2, 3), borders);
        op("batch_to_space_nd").in(reals(grow(4), 2, 3), intsOf(2), intsOf(0, 0).shaped(1, 2));
        op("space_to_depth").in(reals(grow(2), 4, 2, 3)).ints(2, 1);
        op("space_to_depth").in(reals(grow(2), 3, 4, 2)).ints(2, 0);
        op("depth_to_space").in(reals(grow(2), 2, 3, 8)).ints(2, 1);
        op("depth_to_space").in(reals(grow(2), 8, 2, 3)).ints(2, 0);
        op("depth_to_space").in(reals(1, 6, 2, 3)).ints(2, 0).refused("6 channels");
    }
}
