package dev.nd4jrust.tests.property;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.indexing.conditions.Condition;
import org.nd4j.linalg.indexing.conditions.Conditions;

/** The arguments of one call of a Java method: mostly small and fitting, and now and then extreme. */
final class RandomArguments {
    private static final long[] EXTREMES = {
        Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 32, Long.MAX_VALUE, -1000, 1000,
    };
    private static final DataType[] TYPES = {
        DataType.FLOAT, DataType.FLOAT, DataType.FLOAT, DataType.DOUBLE, DataType.INT32, DataType.INT64, DataType.BOOL,
        DataType.FLOAT16, DataType.UINT8,
    };
    private static final Map<Class<?>, Function<RandomArguments, Object>> MAKERS = new HashMap<>();

    static {
        MAKERS.put(INDArray.class, RandomArguments::array);
        MAKERS.put(INDArrayIndex.class, RandomArguments::index);
        MAKERS.put(long.class, RandomArguments::integer);
        MAKERS.put(int.class, source -> (int) source.integer());
        MAKERS.put(double.class, source -> source.integer() / 2.0);
        MAKERS.put(float.class, source -> source.integer() / 2f);
        MAKERS.put(Number.class, source -> source.integer() / 2.0);
        MAKERS.put(boolean.class, source -> source.random.nextBoolean());
        MAKERS.put(char.class, source -> "ccffNTUL".charAt(source.random.nextInt(8)));
        MAKERS.put(DataType.class, RandomArguments::anyType);
        MAKERS.put(Condition.class, source -> Conditions.greaterThan(source.integer()));
    }

    private final Random random;
    private final List<GuardedArray> arrays = new ArrayList<>();
    /** What most of the call's arrays have. */
    private final long[] usualShape;
    private final DataType usualType;

    RandomArguments(long seed) {
        // Random's first draws barely differ between neighbouring seeds.
        random = new Random(seed * 0x9E37_79B9_7F4A_7C15L);
        usualShape = anyShape();
        usualType = anyType();
    }

    static boolean canMake(Class<?> type) {
        return MAKERS.containsKey(type.isArray() ? type.getComponentType() : type);
    }

    /** Returns the arrays that have been made. */
    List<GuardedArray> arrays() {
        return arrays;
    }

    Object make(Class<?> type) {
        if (!type.isArray()) {
            return MAKERS.get(type).apply(this);
        }
        Object list = Array.newInstance(type.getComponentType(), oneIn(2) ? usualShape.length : random.nextInt(4));
        for (int k = 0; k < Array.getLength(list); k++) {
            Array.set(list, k, make(type.getComponentType()));
        }
        return list;
    }

    private boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    private long integer() {
        if (oneIn(12)) {
            return EXTREMES[random.nextInt(EXTREMES.length)];
        }
        return oneIn(2) ? random.nextInt(2) : random.nextInt(8) - 2;
    }

    private DataType anyType() {
        return TYPES[random.nextInt(TYPES.length)];
    }

    private long[] anyShape() {
        long[] shape = new long[oneIn(2) ? 2 : random.nextInt(5)];
        Arrays.setAll(shape, axis -> oneIn(30) ? 0 : 1 + random.nextInt(3));
        return shape;
    }

    private INDArray array() {
        DataType type = oneIn(5) ? anyType() : usualType;
        if (oneIn(40)) {
            return Nd4j.empty(type);
        }
        GuardedArray array = new GuardedArray(type, oneIn(3) ? anyShape() : usualShape, random);
        arrays.add(array);
        return array.view();
    }

    private INDArrayIndex index() {
        switch (random.nextInt(6)) {
            case 0:
                return NDArrayIndex.point(integer());
            case 1:
                return NDArrayIndex.interval(integer(), integer());
            case 2:
                return NDArrayIndex.interval(integer(), integer(), integer());
            case 3:
                return oneIn(4) ? NDArrayIndex.newAxis() : NDArrayIndex.indices(integer(), integer());
            default:
                return NDArrayIndex.all();
        }
    }
}
