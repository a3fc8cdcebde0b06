package dev.nd4jrust.tests.ops.records;

import dev.nd4jrust.tests.ops.Records;
import org.nd4j.linalg.api.buffer.DataType;

/** Ops that make an array from a few numbers. */
final class CreationRecords extends Records {
    @Override
    protected void define() {
        filling();
        sequences();
    }

    private void filling() {
        op("fill").in(intsOf(grow(2), 3), scalar(1.5)).largeScale(22_001);
        op("fill").in(longsOf(2, 3)).reals(-0.25);
        op("fill").in(intsOf(2, -3)).ints(1).refused("must not be negative");
        op("fill_as").in(reals(grow(2), 3)).reals(0.75);
        op("fill_as").in(reals(grow(2), 3), scalar(4)).expect(in -> in.get(0).map(x -> 4));
        op("zeros_as").in(reals(grow(2), 3));
        op("ones_as").in(reals(grow(2), 3)).types(DataType.INT64);
        op("create").in(longsOf(grow(2), 3)).ints('f', DataType.INT16.toInt()).bools(true).largeScale(22_001);
        op("eye").ints(3, 4, grow(2)).reals(DataType.DOUBLE.toInt()).largeScale(5_501);
        op("eye").in(intsOf(3));
        op("onehot").in(integers(grow(3), 2).between(-1, 4)).ints(1, 4).reals(2.5, -1);
        op("onehot").in(indices(3, grow(4)), intScalar(3)).types(DataType.INT32);
        op("onehot").in(intsOf(0)).ints(-1, 0).refused("depth must be positive");
        op("sequence_mask").in(indices(5, grow(3), 2)).ints(6).types(DataType.FLOAT);
        op("sequence_mask").in(intsOf(1, 3, 0));
    }

    private void sequences() {
        op("range").ints(0, grow(9), 1);
        op("range").ints(-10, -1, 2).expect(intsOf(-10, -8, -6, -4, -2));
        op("range").reals(0, 1.1, 0.1).types(DataType.DOUBLE);
        op("range").in(scalar(2), scalar(-1), scalar(-0.5));
        op("range").in(longsOf(1L << 53), longsOf((1L << 53) + 2)).expect(longsOf(1L << 53, (1L << 53) + 1));
        op("range").ints(0, 5, 0).refused("do not lead");
        op("range").reals(0, 5, -1).refused("do not lead");
        op("lin_space").ints(grow(5)).reals(-1, 2).types(DataType.DOUBLE);
        op("lin_space").in(scalar(1), scalar(3), intScalar(1));
        op("lin_space").ints(5).reals(0, 2).types(DataType.INT32).expect(intsOf(0, 0, 1, 1, 2));
    }
}
