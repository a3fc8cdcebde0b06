package dev.nd4jrust.tests.numbers;

import dev.nd4jrust.tests.reference.Values;
import java.util.List;
import java.util.Map;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** Short ways to make arrays, run named ops and read results. */
final class Calls {
    static final List<DataType> FLOATS = List.of(DataType.DOUBLE, DataType.FLOAT, DataType.FLOAT16, DataType.BFLOAT16);

    private Calls() {
    }

    static INDArray array(DataType type, double... values) {
        return Nd4j.createFromArray(values).castTo(type);
    }

    static INDArray run(String name, INDArray... inputs) {
        return run(name, new int[0], inputs);
    }

    static INDArray run(String name, int[] ints, INDArray... inputs) {
        return Nd4j.exec(DynamicCustomOp.builder(name).addInputs(inputs).addIntegerArguments(ints).build())[0];
    }

    static int[] ints(int... values) {
        return values;
    }

    static double[] reals(INDArray array) {
        return Values.of(array).reals();
    }

    /** The greatest finite number of a type. */
    static double greatest(DataType type) {
        return Map.of(DataType.DOUBLE, Double.MAX_VALUE, DataType.FLOAT, (double) Float.MAX_VALUE,
                DataType.FLOAT16, 65504.0, DataType.BFLOAT16, 0x1.fep127).get(type);
    }

    /** The least positive number of a type, which is subnormal. */
    static double least(DataType type) {
        return Map.of(DataType.DOUBLE, Double.MIN_VALUE, DataType.FLOAT, (double) Float.MIN_VALUE,
                DataType.FLOAT16, 0x1p-24, DataType.BFLOAT16, 0x1p-133).get(type);
    }

    /** The gap between 1 and the next number of a type. */
    static double epsilon(DataType type) {
        return Map.of(DataType.DOUBLE, 0x1p-52, DataType.FLOAT, 0x1p-23,
                DataType.FLOAT16, 0x1p-10, DataType.BFLOAT16, 0x1p-7).get(type);
    }
}
