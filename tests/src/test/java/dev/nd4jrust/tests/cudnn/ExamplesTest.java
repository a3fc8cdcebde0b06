package dev.nd4jrust.tests.cudnn;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.nd4jrust.examples.LearnFilter;
import org.junit.jupiter.api.Test;

/** The two examples of docs/cudnn.md. */
final class ExamplesTest {
    @Test
    void descriptorsLearnAFilter() {
        assertArrayEquals(new float[] {1, 0, -1, 2, 0, -2, 1, 0, -1}, LearnFilter.learn().ravel().toFloatVector(),
                0.01f);
    }

    @Test
    void jcudnnPools() {
        float[] image = {1, 2, 3, 4, 5, 6, 7, 8, 0, -1, -2, -3, 9, 1, -4, -5};
        assertArrayEquals(new float[] {6, 8, 9, -2}, JCudnnExample.pool(image));
    }
}
