package dev.nd4jrust.array;

import org.nd4j.linalg.api.buffer.DataBuffer;

/** This backend's {@code INDArray}. */
@SuppressWarnings("overrides") // BaseNDArray implements some of INDArray's varargs methods with plain arrays.
public final class NDArray extends StridedArray {
    private static final long serialVersionUID = 1;

    NDArray(DataBuffer data, long[] shapeInfo) {
        super(data, shapeInfo);
    }
}
