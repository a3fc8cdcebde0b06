package dev.nd4jrust.tests.exec;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** These methods hand their op a null output. */
final class ImageWrappersTest {
    private final INDArray image = Nd4j.createFromArray(1f, 2f, 3f, 6f).reshape(1, 2, 2, 1);

    @Test
    void adjustsContrast() {
        assertArrayEquals(new float[] {-1, 1, 3, 9}, Nd4j.image().adjustContrast(image, 2).ravel().toFloatVector());
    }

    @Test
    void cropsAndResizes() {
        INDArray box = Nd4j.createFromArray(new float[][] {{1, 0, 1, 1}});
        INDArray crop = Nd4j.image().cropAndResize(image, box, Nd4j.createFromArray(0), Nd4j.createFromArray(1, 3));
        assertArrayEquals(new float[] {3, 4.5f, 6}, crop.ravel().toFloatVector());
    }
}
