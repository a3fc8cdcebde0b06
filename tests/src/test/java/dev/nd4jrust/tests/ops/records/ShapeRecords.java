package dev.nd4jrust.tests.ops.records;

import dev.nd4jrust.tests.ops.Records;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Ops that change or report a shape or a type. */
final class ShapeRecords extends Records {
    @Override
    protected void define() {
        reshaping();
        casting();
        queries();
    }

    private void reshaping() {
        op("reshape").in(reals(grow(2), 6)).ints(-99, -1, 2, 3);
        op("reshape").in(integers(3, grow(4)), longsOf(-1, 2));
        op("reshape").in(reals(2, 3)).ints(4, -1).refused("cannot be reshaped");
        op("reshape").in(reals(2, 3)).ints(-1, -1).refused("one -1");
        op("reshape").in(reals(2, 3)).ints(1L << 40, 1L << 40, -1).refused("too many elements");
        op("set_shape").in(reals(grow(2), 3), longsOf(3, grow(2)))
                .expect(in -> in.get(0).reshape(3, in.get(0).size(0)));
        op("reshapeas").in(reals(grow(2), 6), reals(3, grow(4))).expect(in -> in.get(0).reshape(in.get(1).shape()));
        op("flatten_2d").in(reals(grow(2), 3, 4)).ints(2);
        op("expand_dims").in(reals(grow(2), 3)).ints(-2);
        op("expand_dims").in(reals(2, 3)).ints(3).refused("axis 3");
        op("squeeze").in(reals(1, grow(2), 1, 3));
        op("squeeze").in(reals(1, grow(2), 1), intsOf(-1));
        op("permute").in(reals(grow(2), 3, 4)).ints(2, 0, 1);
        op("permute").in(reals(2, 3)).ints(1, 1).refused("not a permutation");
        op("transpose").in(reals(grow(3), grow(3)));
        op("transpose").in(stringsOf("a", "b", "c", "d").shaped(2, 2))
                .expect(stringsOf("a", "c", "b", "d").shaped(2, 2));
        op("order").in(reals(grow(2), 3)).ints(1).expectEach(x -> x);
    }

    private void casting() {
        op("identity").in(reals(grow(2), 3)).backward("identity_bp");
        op("stop_gradient").in(reals(grow(2), 3));
        op("identity_n").in(reals(grow(2), 3), integers(4));
        op("cast").in(reals(grow(2), 3).between(-99, 99).as(DataType.FLOAT)).ints(DataType.INT16.toInt());
        op("cast").in(integers(grow(5))).ints(DataType.BOOL.toInt());
        op("cast").in(integers(grow(5))).types(DataType.DOUBLE)
                .expectComposed(in -> new INDArray[] {in[0].castTo(DataType.DOUBLE)});
        op("cast").in(stringsOf("1")).ints(DataType.INT32.toInt()).refused("UTF8 cannot be cast");
        op("to_double").in(integers(grow(5)));
        op("to_float16").in(integers(grow(5)));
        op("to_float32").in(integers(grow(5)));
        op("to_int32").in(integers(grow(5)).as(DataType.INT64));
        op("to_int64").in(reals(grow(5)).as(DataType.DOUBLE));
        op("to_uint32").in(indices(99, grow(5))).expect(in -> in.get(0).as(DataType.UINT32));
        op("to_uint64").in(indices(99, grow(5))).expect(in -> in.get(0).as(DataType.UINT64));
        op("bitcast").in(reals(grow(2), 3).as(DataType.FLOAT)).ints(DataType.INT32.toInt());
        // An empty array keeps its shape, whatever the types' sizes.
        op("bitcast").in(integers(grow(3))).ints(DataType.UINT8.toInt()).notForEmpty();
        op("bitcast").in(integers(grow(3), 2)).ints(DataType.INT64.toInt()).notForEmpty();
        op("bitcast").in(integers(3)).ints(DataType.INT64.toInt()).refused("must have length 2");
    }

    private void queries() {
        op("shape_of").in(reals(grow(2), 3));
        op("shape_of").in(reals(2, 3)).ints(DataType.INT32.toInt());
        op("shapes_of").in(reals(grow(2), 3), bools(4));
        op("size").in(reals(grow(2), 3));
        op("size_at").in(reals(grow(2), 3)).ints(-2);
        op("rank").in(reals(grow(2), 3));
        op("rank").in(absent());
        op("broadcast_dynamic_shape").in(intsOf(2, 1, 3), intsOf(4, 1));
        op("broadcast_dynamic_shape").in(intsOf(2), intsOf(3)).refused("cannot be broadcast");
        op("broadcastgradientargs").in(intsOf(2, 1, 3), intsOf(4, 1)).expect(intsOf(1), intsOf(0, 2));
        op("evaluate_reduction_shape").in(longsOf(2, 3, 4), intsOf(-1, 0)).bools(true);
        op("evaluate_reduction_shape").in(longsOf(2, 3), intsOf(0)).bools(false, true);
        op("evaluate_reduction_shape").in(longsOf(2, 3), intsOf(1)).bools(false, true);
    }
}
