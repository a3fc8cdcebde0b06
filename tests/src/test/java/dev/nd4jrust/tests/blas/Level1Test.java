package dev.nd4jrust.tests.blas;

import static dev.nd4jrust.tests.reference.Matrices.random;
import static dev.nd4jrust.tests.reference.Matrices.sum;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.tests.reference.Values;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.api.blas.Level1;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

final class Level1Test {
    private static final List<long[]> SHAPES =
            List.of(new long[] {1}, new long[] {37}, new long[] {1, 9}, new long[] {9, 1}, new long[] {5, 7});

    private final Level1 blas = Nd4j.getBlasWrapper().level1();

    @Test
    void refusesVectorsOfTwoTypes() {
        INDArray floats = Nd4j.ones(DataType.FLOAT, 3);
        INDArray doubles = Nd4j.ones(DataType.DOUBLE, 3);
        assertThrows(ND4JIllegalStateException.class, () -> blas.dot(3, 1, floats, doubles));
        assertThrows(ND4JIllegalStateException.class, () -> blas.axpy(3, 1, floats, doubles));
    }

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void reduces(Form form) {
        for (long[] shape : SHAPES) {
            Values x = random(1, shape);
            Values y = random(2, shape);
            double dot = IntStream.range(0, x.length()).mapToDouble(k -> x.real(k) * y.real(k)).sum();
            double norm = Math.sqrt(Arrays.stream(x.reals()).map(element -> element * element).sum());
            double magnitudes = Arrays.stream(x.reals()).map(Math::abs).sum();
            assertEquals(dot, blas.dot(x.length(), 1, form.array(x), form.array(y)), form.tolerance());
            assertEquals(norm, blas.nrm2(form.array(x)), form.tolerance());
            assertEquals(magnitudes, blas.asum(form.array(x)), form.tolerance());
        }
    }

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void findsTheFirstExtremeMagnitude(Form form) {
        INDArray x = form.array(Values.ofReals(DataType.DOUBLE, new long[] {1, 6}, 2, -1, -5, 5, 1, 3));
        assertEquals(2, blas.iamax(x));
        assertEquals(1, blas.iamin(x));
    }

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void updatesInPlace(Form form) {
        for (long[] shape : SHAPES) {
            Values x = random(1, shape);
            Values y = random(2, shape);
            INDArray first = form.array(y);
            INDArray second = form.array(x);
            blas.swap(first, second);
            blas.rot(x.length(), first, second, 0.6, 0.8);
            form.assertNear("rotated x", sum(0.6, x, 0.8, y), first);
            form.assertNear("rotated y", sum(-0.8, x, 0.6, y), second);

            blas.copy(form.array(y), second);
            blas.scal(y.length(), -2, second);
            blas.axpy(y.length(), 0.5, form.array(x), second);
            form.assertNear("copy, scal and axpy", sum(0.5, x, -2, y), second);
        }
    }

    @ParameterizedTest
    @EnumSource(value = DataType.class, names = {"FLOAT", "DOUBLE"})
    void reducesAVectorOfSeveralParts(DataType type) {
        int length = 150_001;
        double[] values = IntStream.range(0, length).mapToDouble(k -> k % 7 - 3).toArray();
        values[100_700] = -9;
        values[100_900] = 9;
        values[length - 1] = 9;
        INDArray x = Nd4j.createFromArray(values).castTo(type);
        double squares = Arrays.stream(values).map(value -> value * value).sum();
        assertEquals(squares, blas.dot(length, 1, x, x));
        assertEquals(Math.sqrt(squares), blas.nrm2(x));
        assertEquals(Arrays.stream(values).map(Math::abs).sum(), blas.asum(x));
        assertEquals(100_700, blas.iamax(x));
        x.putScalar(3, Double.POSITIVE_INFINITY).putScalar(60_000, Double.NaN).putScalar(140_000, Double.NaN);
        assertEquals(60_000, blas.iamax(x));
    }

    @Test
    void rotatesAndSwapsVectorsOfSeveralParts() {
        double[] values = IntStream.range(0, 150_001).asDoubleStream().toArray();
        INDArray x = Nd4j.createFromArray(values);
        INDArray y = Nd4j.ones(DataType.DOUBLE, values.length);
        blas.rot(values.length, x, y, 2, 3);
        blas.swap(x, y);
        assertArrayEquals(Arrays.stream(values).map(value -> 2 - 3 * value).toArray(), x.toDoubleVector());
        assertArrayEquals(Arrays.stream(values).map(value -> 2 * value + 3).toArray(), y.toDoubleVector());
    }

    @Test
    void touchesOnlyTheCountedElements() {
        INDArray y = Nd4j.createFromArray(1.0, 2, 3, 4);
        blas.axpy(2, 10, Nd4j.createFromArray(new double[][] {{1, 2, 3}}), y);
        blas.scal(3, 2, y);
        assertArrayEquals(new double[] {22, 44, 6, 4}, y.toDoubleVector());
        assertEquals(22 * 22, blas.dot(1, 1, y, y));
        String message = assertThrows(RuntimeException.class, () -> blas.scal(5, 2, y)).getMessage();
        assertTrue(message.contains("count is 5"), message);
    }

    @Test
    void addsAnOverlappingViewAsIfItWereACopy() {
        INDArray all = Nd4j.createFromArray(1.0, 2, 3, 4);
        blas.axpy(3, 1, all.get(NDArrayIndex.interval(0, 3)), all.get(NDArrayIndex.interval(1, 4)));
        assertArrayEquals(new double[] {1, 3, 5, 7}, all.toDoubleVector());
    }

    @Test
    void takesBuffersWithOffsetsAndStrides() {
        DataBuffer x = Nd4j.createBuffer(new double[] {9, 1, 9, -3, 9, 2});
        DataBuffer y = Nd4j.createBuffer(new double[] {0, 0, 0, 7});
        blas.copy(3, x, 1, 2, y, 0, 1);
        blas.axpy(2, 2, x, 0, 2, y, 2, 1);
        assertArrayEquals(new double[] {1, -3, 20, 25}, y.asDouble());
        assertEquals(1 + 9 + 40, blas.dot(3, x, 1, 2, y, 0, 1));
        assertEquals(6, blas.asum(3, x, 1, 2));
        assertEquals(1, blas.iamax(3, x, 1, 2));
        assertThrows(RuntimeException.class, () -> blas.asum(4, x, 1, 2));
    }

    @Test
    void theNormSurvivesSquaresThatLeaveTheRange() {
        assertEquals(5e200, blas.nrm2(Nd4j.createFromArray(3e200, -4e200)), 1e186);
        assertEquals(5e-200, blas.nrm2(Nd4j.createFromArray(3e-200, 4e-200)), 1e-214);
        assertEquals(5e30, blas.nrm2(Nd4j.createFromArray(3e30f, 4e30f)), 1e24);
        assertEquals(0, blas.nrm2(Nd4j.zeros(3)));
    }
}
