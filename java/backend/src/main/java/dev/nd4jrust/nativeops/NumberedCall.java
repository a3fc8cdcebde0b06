package dev.nd4jrust.nativeops;

import dev.nd4jrust.exec.OpCall;
import dev.nd4jrust.exec.OpFamily;
import dev.nd4jrust.random.RandomState;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** One call of a numbered op, whose extra arguments come as a pointer without a length or a type. */
final class NumberedCall {
    /** For each family, how many extra arguments the ops read that take any. */
    private static final Map<OpFamily, Map<Integer, Integer>> EXTRA_COUNTS = new EnumMap<>(OpFamily.class);

    /** The families whose extra arguments have the type of x, and not that of z. */
    private static final Set<OpFamily> TYPED_LIKE_X = Set.of(OpFamily.TRANSFORM_BOOL, OpFamily.PAIRWISE_BOOL,
            OpFamily.SCALAR_BOOL, OpFamily.BROADCAST_BOOL, OpFamily.REDUCE_LONG, OpFamily.INDEX_REDUCE);

    static {
        Map<Integer, Integer> comparisons = Map.of(5, 3, 7, 1, 8, 1, 9, 1);
        EXTRA_COUNTS.put(OpFamily.TRANSFORM_SAME, Map.of(13, 4, 19, 2));
        EXTRA_COUNTS.put(OpFamily.TRANSFORM_STRICT, Map.of(2, 2, 3, 2, 19, 1, 25, 2));
        EXTRA_COUNTS.put(OpFamily.TRANSFORM_BOOL, Map.of(5, 3));
        EXTRA_COUNTS.put(OpFamily.PAIRWISE_TRANSFORM, Map.of(10, 1, 12, 4, 13, 4, 25, 1, 26, 2));
        EXTRA_COUNTS.put(OpFamily.PAIRWISE_BOOL, comparisons);
        EXTRA_COUNTS.put(OpFamily.SCALAR, Map.of(33, 4));
        EXTRA_COUNTS.put(OpFamily.SCALAR_BOOL, comparisons);
        EXTRA_COUNTS.put(OpFamily.BROADCAST_BOOL, comparisons);
        EXTRA_COUNTS.put(OpFamily.REDUCE_FLOAT, Map.of(6, 1));
        EXTRA_COUNTS.put(OpFamily.REDUCE_LONG, Map.of(2, 3));
        EXTRA_COUNTS.put(OpFamily.REDUCE3, Map.of(4, 3));
        EXTRA_COUNTS.put(OpFamily.INDEX_REDUCE, Map.of(4, 3, 5, 3));
        int[] random = {2, 1, 1, 1, 3, 0, 2, 1, 2, 2, 2, 2, 4, 1, 1, 1, 2};
        EXTRA_COUNTS.put(OpFamily.RANDOM,
                IntStream.range(0, random.length).boxed().collect(Collectors.toMap(op -> op, op -> random[op])));
    }

    private final OpFamily family;
    private final int number;
    private final OpCall call;
    private DataType inputType;

    NumberedCall(OpFamily family, int number) {
        this.family = family;
        this.number = number;
        call = family.op(number).call();
    }

    NumberedCall in(INDArray array) {
        inputType = inputType == null ? array.dataType() : inputType;
        call.in(array);
        return this;
    }

    NumberedCall along(long[] dimensions) {
        call.ints(dimensions);
        return this;
    }

    /** Takes the dimensions from an array of integers. */
    NumberedCall along(INDArray dimensions) {
        return along(Form.integers(dimensions));
    }

    /** Adds the op's one boolean argument: bias correction for a variance, all pairs for a distance. */
    NumberedCall flag(boolean value) {
        call.bools(value);
        return this;
    }

    NumberedCall drawingFrom(Pointer generator) {
        call.random(Handles.get(generator, RandomState.class));
        return this;
    }

    /** Runs the op. Without extra arguments, an op that needs them says which is missing. */
    void into(INDArray z, Pointer extraArguments) {
        if (!Pointer.isNull(extraArguments)) {
            int count = EXTRA_COUNTS.getOrDefault(family, Map.of()).getOrDefault(number, 0);
            DataType type = TYPED_LIKE_X.contains(family) ? inputType : z.dataType();
            call.reals(CallerMemory.reals(extraArguments, type, count, "the extra arguments"));
        }
        call.out(Form.writable(z)).run();
    }
}
