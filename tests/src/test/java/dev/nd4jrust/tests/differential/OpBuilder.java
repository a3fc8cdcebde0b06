package dev.nd4jrust.tests.differential;

import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.util.Arrays;
import org.apache.commons.lang3.reflect.ConstructorUtils;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.Op;

/** Makes one of ND4J's op objects for given operands, on either backend. An op ignores those that it has no use for. */
interface OpBuilder extends Serializable {
    /** In a constructor's arguments, stands for an operand. */
    enum Slot { X, Y, Z, AXES }

    Op build(INDArray x, INDArray y, INDArray z, int[] axes);

    /** Calls a constructor of a class that is named relative to {@code org.nd4j.linalg.api.ops}. */
    static OpBuilder constructor(String className, Object... arguments) {
        return (x, y, z, axes) -> {
            Object[] operands = {x, y, z, axes};
            Object[] filled = Arrays.stream(arguments)
                    .map(argument -> argument instanceof Slot ? operands[((Slot) argument).ordinal()] : argument)
                    .map(argument -> argument instanceof Match ? ((Match) argument).condition() : argument)
                    .toArray();
            try {
                Class<?> type = Class.forName("org.nd4j.linalg.api.ops." + className);
                Constructor<?> match = ConstructorUtils.getMatchingAccessibleConstructor(type, typesOf(filled));
                return (Op) match.newInstance(filled);
            } catch (ReflectiveOperationException failure) {
                throw new IllegalArgumentException("Cannot construct " + className, failure);
            }
        };
    }

    private static Class<?>[] typesOf(Object[] arguments) {
        return Arrays.stream(arguments).map(Object::getClass).toArray(Class<?>[]::new);
    }
}
