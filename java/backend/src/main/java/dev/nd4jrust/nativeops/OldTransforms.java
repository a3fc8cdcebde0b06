package dev.nd4jrust.nativeops;

import dev.nd4jrust.buffer.Buffers;
import dev.nd4jrust.exec.NativeOp;
import dev.nd4jrust.exec.OpCall;
import dev.nd4jrust.exec.OpFamily;
import dev.nd4jrust.random.RustRandom;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** The transforms of release 0.9 that are not element-wise, and are named or random ops today. */
final class OldTransforms {
    private static final NativeOp ADD = OpFamily.PAIRWISE_TRANSFORM.op(0);
    private static final NativeOp MAX = OpFamily.REDUCE_SAME.op(1);
    private static final NativeOp MEAN = OpFamily.REDUCE_FLOAT.op(0);
    private static final NativeOp P_NORM = OpFamily.REDUCE_FLOAT.op(6);
    private static final NativeOp TIMES_ONE_MINUS = OpFamily.TRANSFORM_SAME.op(5);

    static final Map<Integer, Consumer<OldOps.Operands>> STEPS = Map.ofEntries(
            Map.entry(36, OldTransforms::columnsToImage),
            Map.entry(37, call -> imageToColumns(call, call.z)),
            Map.entry(38, call -> softmax("softmax", call)),
            Map.entry(39, OldTransforms::softmaxDerivative),
            Map.entry(40, call -> softmax("log_softmax", call)),
            Map.entry(41, OldTransforms::markGreatest),
            Map.entry(43, call -> dropOut(1, call)),
            Map.entry(44, call -> dropOut(2, call)),
            Map.entry(48, OldTransforms::histogram),
            Map.entry(70, OldTransforms::reverse),
            Map.entry(71, OldTransforms::pool));

    private OldTransforms() {
    }

    private static long[] integers(OldOps.Operands call, long count) {
        return Arrays.stream(call.reals(count)).mapToLong(value -> (long) value).toArray();
    }

    private static void addTo(INDArray z, INDArray term) {
        ADD.call().in(z).in(term).out(z).run();
    }

    /** The extra arguments are the kernel, the stride and the padding, each with the width first, and same mode. */
    private static void imageToColumns(OldOps.Operands call, INDArray columns) {
        long[] given = integers(call, 7);
        OpCall op = NativeOp.named("im2col").call().in(call.x).out(columns);
        op.ints(given[1], given[0], given[3], given[2], given[5], given[4], 1, 1, given[6]).run();
    }

    /** The extra arguments are the stride and the padding, each with the width first. The image is added to z. */
    private static void columnsToImage(OldOps.Operands call) {
        long[] given = integers(call, 4);
        long[] shape = imageShape(call.z);
        INDArray image = Form.allocate(call.z.dataType(), shape);
        OpCall op = NativeOp.named("col2im").call().in(call.x).out(image);
        op.ints(given[1], given[0], given[3], given[2], shape[2], shape[3], 1, 1, 0).run();
        addTo(call.z, image);
    }

    /** After im2col's extra arguments come the kind (0 maximum, 1 mean, 2 p-norm) and p. Padding counts as zeros. */
    private static void pool(OldOps.Operands call) {
        long[] given = integers(call, 8);
        long[] shape = imageShape(call.z);
        INDArray columns = Form.allocate(call.x.dataType(), shape[0], shape[1], given[1], given[0], shape[2], shape[3]);
        imageToColumns(call, columns);
        NativeOp[] kinds = {MAX, MEAN, P_NORM};
        OpCall op = kinds[CallerMemory.index(given[7], kinds.length, "kind of pooling")].call();
        op.in(columns).ints(2, 3).reals(call.reals(9)[8]).out(call.z).run();
    }

    private static long[] imageShape(INDArray z) {
        if (z.rank() != 4) {
            throw new IllegalArgumentException("z must have rank 4, but has shape " + Arrays.toString(z.shape()));
        }
        return z.shape();
    }

    /** Along each row of a matrix, or along a column vector. */
    private static void softmax(String name, OldOps.Operands call) {
        boolean column = call.x.rank() == 2 && call.x.shape()[1] == 1;
        NativeOp.named(name).call().in(call.x).ints(column ? 0 : -1).out(call.z).run();
    }

    private static void softmaxDerivative(OldOps.Operands call) {
        softmax("softmax", call);
        OldOps.apply(TIMES_ONE_MINUS, call.z, call.z);
    }

    /** The extra arguments, if any, are the number of dimensions and then the dimensions. */
    private static void markGreatest(OldOps.Operands call) {
        long[] given = Pointer.isNull(call.parameters) ? new long[1] : integers(call, 1 + integers(call, 1)[0]);
        // The number that stands for all dimensions is rounded up when it is stored as a float.
        long[] axes = Arrays.stream(given).skip(1).filter(axis -> axis < Integer.MAX_VALUE).toArray();
        NativeOp.named("ismax").call().in(call.x).ints(axes).out(call.z).run();
    }

    /** These have no generator, so the draws are unseeded. */
    private static void dropOut(int op, OldOps.Operands call) {
        OpCall draw = OpFamily.RANDOM.op(op).call().random(new RustRandom(new Random().nextLong()));
        draw.in(call.x).reals(call.reals(1)).out(call.z).run();
    }

    /** The extra arguments are the number of bins and their range. The counts are added to z. */
    private static void histogram(OldOps.Operands call) {
        double[] given = call.reals(3);
        INDArray range = Form.packed(DataType.DOUBLE, 2).on(Buffers.of(given, DataType.DOUBLE, null), 1);
        INDArray counts = Form.allocate(call.z.dataType(), call.z.length());
        NativeOp.named("histogram_fixed_width").call().in(call.x).in(range).ints((long) given[0]).out(counts).run();
        addTo(call.z, counts);
    }

    private static void reverse(OldOps.Operands call) {
        long[] axes = LongStream.range(0, call.x.rank()).toArray();
        NativeOp.named("reverse").call().in(call.x).ints(axes).out(call.z).run();
    }
}
