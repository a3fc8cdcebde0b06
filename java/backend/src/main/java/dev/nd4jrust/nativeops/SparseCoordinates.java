package dev.nd4jrust.nativeops;

import dev.nd4jrust.exec.NativeOp;
import dev.nd4jrust.exec.OpCall;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** The coordinates of a sparse array's values, as {@code NativeOps} passes them: {@code count} rows of indices. */
final class SparseCoordinates {
    private static final NativeOp SORT = NativeOp.named("rust.sort_coordinates");
    private static final NativeOp RAVEL = NativeOp.named("rust.ravel_coordinates");
    private static final NativeOp UNRAVEL = NativeOp.named("rust.unravel_positions");

    private SparseCoordinates() {
    }

    static INDArray rows(Pointer indices, DataType type, long count, int rank) {
        return Form.packed(type, count, rank).at(indices, "the indices");
    }

    static void sort(INDArray rows, INDArray values) {
        SORT.call().out(rows).out(Form.writable(values)).run();
    }

    /** {@code dense} is the array that the coordinates index. */
    static void ravel(Pointer indices, Pointer positions, long count, Form dense, int mode) {
        OpCall call = RAVEL.call().in(rows(indices, DataType.INT64, count, dense.shape.length));
        call.out(vector(positions, count)).ints(mode).ints(dense.shape).ints(dense.strides).run();
    }

    static void unravel(Pointer indices, Pointer positions, long count, Form dense) {
        OpCall call = UNRAVEL.call().in(vector(positions, count));
        call.out(rows(indices, DataType.INT64, count, dense.shape.length)).ints(dense.shape).ints(dense.strides).run();
    }

    private static INDArray vector(Pointer positions, long count) {
        return CallerMemory.vector(positions, DataType.INT64, count, "the positions");
    }
}
