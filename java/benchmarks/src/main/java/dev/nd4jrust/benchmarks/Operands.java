package dev.nd4jrust.benchmarks;

import java.util.Random;
import java.util.stream.LongStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** FLOAT arrays drawn in Java, so that every backend gets the same. */
final class Operands {
    private Operands() {
    }

    /** Between 0.5 and 1.5, so that no sum cancels and results can be compared by their relative error. */
    static INDArray positive(int seed, long... shape) {
        return uniform(seed, 0.5f, 1.5f, shape);
    }

    static INDArray uniform(int seed, float low, float high, long... shape) {
        Random random = new Random(seed);
        float[] elements = new float[(int) LongStream.of(shape).reduce(1, Math::multiplyExact)];
        for (int k = 0; k < elements.length; k++) {
            elements[k] = low + (high - low) * random.nextFloat();
        }
        return Nd4j.createFromArray(elements).reshape(shape);
    }
}
