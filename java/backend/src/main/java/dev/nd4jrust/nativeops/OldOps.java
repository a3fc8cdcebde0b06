package dev.nd4jrust.nativeops;

import dev.nd4jrust.exec.NativeOp;
import dev.nd4jrust.exec.OpFamily;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** The op numbers of release 0.9, as today's ops. Each table is pairs of an old number and today's. */
final class OldOps {
    static final OldOps PAIRWISE = new OldOps("pairwise");
    static final OldOps SCALAR = new OldOps("scalar");
    static final OldOps BROADCAST = new OldOps("broadcast");
    static final OldOps TRANSFORM = new OldOps("transform");
    static final OldOps REDUCE = new OldOps("reduce");
    static final OldOps REDUCE3 = new OldOps("reduce3");
    static final OldOps INDEX_REDUCE = new OldOps("index reduce");

    private static final NativeOp AFFINE = OpFamily.TRANSFORM_STRICT.op(3);
    private static final NativeOp ASSIGN = OpFamily.TRANSFORM_ANY.op(0);
    private static final NativeOp COMPARE_AND_SET = OpFamily.TRANSFORM_SAME.op(13);
    private static final NativeOp ENTROPY = OpFamily.REDUCE_FLOAT.op(8);
    private static final NativeOp LOG = OpFamily.TRANSFORM_STRICT.op(24);
    private static final NativeOp NEGATE = OpFamily.TRANSFORM_SAME.op(3);
    private static final NativeOp SQUARE = OpFamily.TRANSFORM_SAME.op(12);
    private static final NativeOp SQUARE_ROOT = OpFamily.TRANSFORM_FLOAT.op(1);
    private static final NativeOp SQUARED_DIFFERENCE = OpFamily.SCALAR.op(22);
    private static final NativeOp SUM = OpFamily.REDUCE_SAME.op(0);
    private static final NativeOp TAKE_SCALAR = OpFamily.SCALAR.op(14);
    private static final NativeOp TRUNCATED_MODULO = OpFamily.PAIRWISE_TRANSFORM.op(36);
    private static final int AT_MOST = 4;

    static {
        PAIRWISE.map(OpFamily.PAIRWISE_TRANSFORM, 0, 0, 1, 1, 2, 2, 6, 3, 7, 11, 8, 5, 9, 6, 13, 7, 14, 8, 16, 1);
        PAIRWISE.map(OpFamily.PAIRWISE_TRANSFORM, 17, 10, 45, 12, 46, 13, 59, 14, 60, 15, 69, 16);
        PAIRWISE.map(OpFamily.PAIRWISE_BOOL, 3, 0, 4, 1, 5, 2, 10, 3, 11, 4, 12, 11, 15, 6, 56, 7, 57, 8, 58, 9);

        SCALAR.keep(OpFamily.SCALAR, 0, 6);
        SCALAR.map(OpFamily.SCALAR, 12, 13, 13, 14, 17, 17, 18, 18);
        SCALAR.map(OpFamily.SCALAR_BOOL, 7, 2, 8, 1, 9, 0, 10, 11, 11, 6, 16, 4);
        SCALAR.steps.put(14, call -> integerModulo(call, false));
        SCALAR.steps.put(15, call -> integerModulo(call, true));

        BROADCAST.keep(OpFamily.BROADCAST, 0, 6);
        BROADCAST.map(OpFamily.BROADCAST_BOOL, 7, 0, 8, 1, 9, 4, 10, 2, 11, 11, 12, 6);

        TRANSFORM.map(OpFamily.TRANSFORM_SAME, 0, 0, 1, 17, 4, 18, 6, 3, 8, 4, 11, 1, 24, 5, 26, 2, 27, 15, 35, 7);
        TRANSFORM.map(OpFamily.TRANSFORM_SAME, 45, 13, 49, 6);
        TRANSFORM.map(OpFamily.TRANSFORM_FLOAT, 14, 1);
        TRANSFORM.map(OpFamily.TRANSFORM_STRICT, 2, 22, 3, 23, 5, 24, 9, 25, 10, 26, 12, 27, 13, 28, 15, 29, 16, 30);
        TRANSFORM.map(OpFamily.TRANSFORM_STRICT, 17, 31, 18, 32, 19, 33, 20, 34, 23, 4, 25, 5, 28, 19, 29, 6, 30, 7);
        TRANSFORM.map(OpFamily.TRANSFORM_STRICT, 42, 18, 50, 21, 51, 36, 52, 10, 53, 37, 54, 11, 61, 38, 62, 12);
        TRANSFORM.map(OpFamily.TRANSFORM_STRICT, 63, 39, 64, 40, 65, 41, 66, 8, 67, 42, 68, 9);
        TRANSFORM.mapToScalar(OpFamily.SCALAR, 7, 31, 31, 35, 32, 36, 33, 6, 34, 41, 46, 37, 55, 38);
        TRANSFORM.mapToScalar(OpFamily.SCALAR_BOOL, 59, 0);
        TRANSFORM.steps.put(21, call -> withScalar(OpFamily.SCALAR.op(7), call.x, 1, call.z));
        TRANSFORM.steps.put(22, call -> withScalar(OpFamily.SCALAR.op(8), call.x, 1, call.z));
        TRANSFORM.steps.put(47, call -> apply(COMPARE_AND_SET, call.x, call.z, 0, 0.001, 0, AT_MOST));
        TRANSFORM.steps.putAll(OldTransforms.STEPS);

        REDUCE.map(OpFamily.REDUCE_FLOAT, 0, 0, 5, 2, 6, 3, 7, 4, 15, 1);
        REDUCE.map(OpFamily.REDUCE_SAME, 1, 0, 3, 1, 4, 2, 8, 3, 11, 4, 13, 5, 14, 6);
        REDUCE.map(OpFamily.REDUCE_LONG, 12, 2);
        REDUCE.steps.put(9, call -> spread(call, true));
        REDUCE.steps.put(10, call -> spread(call, false));
        REDUCE.steps.put(16, OldOps::sumOfXLogX);
        REDUCE.steps.put(17, OldOps::sumOfLogSquares);
        REDUCE.steps.put(18, call -> reduce(ENTROPY, squares(call.x), call));

        REDUCE3.keep(OpFamily.REDUCE3, 0, 7);
        INDEX_REDUCE.keep(OpFamily.INDEX_REDUCE, 0, 5);
    }

    private final String kind;
    private final Map<Integer, Consumer<Operands>> steps = new HashMap<>();

    /** The arguments of one op. Only x and z are always there. */
    static final class Operands {
        final INDArray x;
        final INDArray y;
        final INDArray z;
        final Pointer parameters;
        final long[] dimensions;

        Operands(INDArray x, INDArray y, INDArray z, Pointer parameters, long... dimensions) {
            this.x = x;
            this.y = y;
            this.z = z;
            this.parameters = parameters;
            this.dimensions = dimensions;
        }

        double[] reals(long count) {
            return CallerMemory.reals(parameters, x.dataType(), count, "the extra arguments");
        }
    }

    private OldOps(String kind) {
        this.kind = kind;
    }

    void run(int op, Operands operands) {
        Consumer<Operands> step = steps.get(op);
        if (step == null) {
            throw new IllegalArgumentException("Release 0.9 has no " + kind + " op number " + op);
        }
        step.accept(operands);
    }

    /** The ops from {@code first} to {@code last} have the same numbers today. */
    private void keep(OpFamily family, int first, int last) {
        IntStream.rangeClosed(first, last).forEach(number -> map(family, number, number));
    }

    private void map(OpFamily family, int... pairs) {
        for (int at = 0; at < pairs.length; at += 2) {
            int number = pairs[at + 1];
            steps.put(pairs[at], operands -> {
                NumberedCall call = new NumberedCall(family, number).in(operands.x).along(operands.dimensions);
                (operands.y == null ? call : call.in(operands.y)).into(operands.z, operands.parameters);
            });
        }
    }

    /** Transforms whose one extra argument is a scalar op's scalar today. */
    private void mapToScalar(OpFamily family, int... pairs) {
        for (int at = 0; at < pairs.length; at += 2) {
            int number = pairs[at + 1];
            steps.put(pairs[at], call -> withScalar(family.op(number), call.x, call.reals(1)[0], call.z));
        }
    }

    static INDArray apply(NativeOp op, INDArray x, INDArray z, double... reals) {
        op.call().in(x).reals(reals).out(z).run();
        return z;
    }

    private static INDArray withScalar(NativeOp op, INDArray x, double scalar, INDArray z) {
        op.call().in(x).in(x.dataType(), scalar).out(z).run();
        return z;
    }

    private static void reduce(NativeOp op, INDArray x, Operands call) {
        op.call().in(x).ints(call.dimensions).out(call.z).run();
    }

    private static INDArray wide(INDArray model) {
        return Form.allocate(DataType.DOUBLE, model.shape());
    }

    private static INDArray squares(INDArray x) {
        return apply(SQUARE, x, wide(x));
    }

    /** Both operands are cut to integers first. */
    private static void integerModulo(Operands call, boolean reversed) {
        INDArray x = Form.allocate(DataType.INT32, call.x.shape());
        INDArray y = Form.allocate(DataType.INT32, call.x.shape());
        Movement.copy(call.x, x);
        TAKE_SCALAR.call().in(call.x).in(call.y).ints(call.dimensions).out(y).run();
        TRUNCATED_MODULO.call().in(reversed ? y : x).in(reversed ? x : y).out(call.z).run();
    }

    /** The extra arguments are the mean, and the sum of the differences from it. */
    private static void spread(Operands call, boolean root) {
        double[] given = call.reals(2);
        double count = (double) call.x.length() / call.z.length();
        INDArray sums = wide(call.z);
        INDArray differences = withScalar(SQUARED_DIFFERENCE, call.x, given[0], wide(call.x));
        SUM.call().in(differences).ints(call.dimensions).out(sums).run();
        apply(AFFINE, sums, sums, 1 / (count - 1), -given[1] * given[1] / count / (count - 1));
        apply(root ? SQUARE_ROOT : ASSIGN, sums, call.z);
    }

    /** Release 0.9's entropy lacks the minus sign. */
    private static void sumOfXLogX(Operands call) {
        reduce(ENTROPY, call.x, call);
        apply(NEGATE, call.z, call.z);
    }

    private static void sumOfLogSquares(Operands call) {
        INDArray terms = squares(call.x);
        reduce(SUM, apply(LOG, terms, terms), call);
    }
}
