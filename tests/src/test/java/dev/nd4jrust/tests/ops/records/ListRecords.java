package dev.nd4jrust.tests.ops.records;

import dev.nd4jrust.tests.ops.Input;
import dev.nd4jrust.tests.ops.Records;
import org.nd4j.linalg.api.buffer.DataType;

/** The list ops, for which a list is its elements stacked along axis 0. */
final class ListRecords extends Records {
    @Override
    protected void define() {
        Input list = realsOf(1, 2, 3, 4, 5, 6).shaped(3, 2);
        op("create_list").in(intScalar(2), intsOf(1)).types(DataType.INT32)
                .expect(intsOf(0, 0).shaped(2, 1), intScalar(2));
        op("clone_list").in(reals(grow(3), 2)).expectEach(x -> x);
        op("stack_list").in(reals(grow(3), 2)).expectEach(x -> x);
        op("unstack_list").in(list).ints(1).expect(realsOf(1, 3, 5, 2, 4, 6).shaped(2, 3));
        op("split_list").in(intsOf(1, 2, 3, 4), intsOf(2, 2)).expect(intsOf(1, 2, 3, 4).shaped(2, 2));
        op("split_list").in(reals(4), intsOf(1, 3)).refused("must be equal");
        op("split_list").in(scalar(1), intsOf(1, 0)).refused("axis 0");
        op("size_list").in(list).expect(intScalar(3));
        op("read_list").in(list).ints(1).expect(realsOf(3, 4));
        op("read_list").in(list, intScalar(3)).refused("index 3");
        op("gather_list").in(list, intsOf(2, 0)).expect(realsOf(5, 6, 1, 2).shaped(2, 2));
        op("pick_list").in(list).ints(1, 1).expect(realsOf(3, 4, 3, 4).shaped(2, 2));
        op("write_list").in(list, realsOf(7, 8)).ints(4).expect(realsOf(1, 2, 3, 4, 5, 6, 0, 0, 7, 8).shaped(5, 2));
        op("write_list").in(reals(2, 0), intsOf(7), intScalar(0)).expect(intsOf(7, 0).shaped(2, 1));
        op("write_list").in(list, reals(3)).ints(0).refused("cannot hold");
        op("scatter_list").in(list, intsOf(2, 0), realsOf(7, 8, 9, 10).shaped(2, 2))
                .expect(realsOf(9, 10, 3, 4, 7, 8).shaped(3, 2));
        op("delete_list").in(list, intScalar(1)).expect(realsOf(1, 2, 5, 6).shaped(2, 2));
        op("delete_list").in(list).expect(realsOf(1, 2, 3, 4).shaped(2, 2));
    }
}
