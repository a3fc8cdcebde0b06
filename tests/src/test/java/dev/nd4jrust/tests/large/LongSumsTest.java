package dev.nd4jrust.tests.large;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Pooling2DConfig;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.factory.ops.NDBase;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Sums over 2^27 elements, whose mean is far greater than their spread. Running totals in their type would stall. */
final class LongSumsTest {
    private static final long COUNT = 1L << 27;

    @ParameterizedTest
    @CsvSource({
        "DOUBLE, 1e9, 0.1, 1e-9", "FLOAT, 1e6, 0.125, 2e-7", "HALF, 0x1p-12, 0x1p-20, 1e-3", "BFLOAT16, 96, 1, 8e-3",
    })
    void statisticsKeepTheAccuracyOfTheirType(DataType type, double offset, double step, double tolerance) {
        INDArray pair = Nd4j.createFromArray(offset - step, offset + step).castTo(type);
        double mean = (pair.getDouble(0) + pair.getDouble(1)) / 2;
        double spread = (pair.getDouble(1) - pair.getDouble(0)) / 2;
        double squares = COUNT * (mean * mean + spread * spread);
        try (INDArray x = Nd4j.createUninitialized(type, COUNT)) {
            x.reshape(-1, 1024).assign(Nd4j.tile(pair, 512));
            Map<String, double[]> results = new LinkedHashMap<>();
            results.put("sum", new double[] {COUNT * mean, x.sumNumber().doubleValue()});
            results.put("mean", new double[] {mean, x.meanNumber().doubleValue()});
            results.put("std", new double[] {spread, x.stdNumber(false).doubleValue()});
            results.put("norm1", new double[] {COUNT * mean, x.norm1Number().doubleValue()});
            results.put("norm2", new double[] {Math.sqrt(squares), x.norm2Number().doubleValue()});
            results.put("dot", new double[] {squares, Transforms.dot(x, x).getDouble(0)});
            results.put("BLAS dot", new double[] {squares, Nd4j.getBlasWrapper().dot(x, x)});
            results.put("row by column", new double[] {squares, x.reshape(1, -1).mmul(x.reshape(-1, 1)).getDouble(0)});
            INDArray columns = x.reshape(-1, 1024);
            results.put("mean of a column", new double[] {mean + spread, x.reshape(-1, 16).mean(0).getDouble(1)});
            results.put("segment sum", new double[] {COUNT / 1024 * (mean + spread), new NDBase()
                    .unsortedSegmentSum(columns, Nd4j.zeros(DataType.INT32, columns.rows()), 1).getDouble(1)});
            results.put("cumsum", new double[] {COUNT * mean, x.cumsumi(0).getDouble(COUNT - 1)});
            assertAll(results.entrySet().stream().map(result -> () -> assertEquals(
                    result.getValue()[0], result.getValue()[1], tolerance * result.getValue()[0], result.getKey())));
        }
    }

    /** The layers have kernels of their own, which total in FLOAT for as long as that is safe. */
    @Test
    void layersKeepTheirAccuracyOnLongRows() {
        int length = 1 << 25;
        try (INDArray x = Nd4j.createUninitialized(DataType.FLOAT, 1, length)) {
            x.reshape(-1, 1024).assign(Nd4j.tile(Nd4j.createFromArray(999.9f, 1000.1f), 512));
            double spread = ((double) 1000.1f - 999.9f) / 2;
            Pooling2DConfig whole = Pooling2DConfig.builder().kH(4096).kW(length / 4096).build();
            assertAll(
                    () -> assertEquals(1, Nd4j.math().standardize(x, 1).getDouble(1), 1e-3, "standardize"),
                    () -> assertEquals(spread * spread, Nd4j.math().moments(x, new int[] {1}, false)[1].getDouble(0),
                            1e-7, "moments"),
                    () -> assertEquals(1, Transforms.softmax(x).sumNumber().doubleValue(), 1e-5, "softmax"),
                    () -> assertEquals(1000, Nd4j.cnn().avgPooling2d(x.reshape(1, 1, 4096, -1), whole).getDouble(0),
                            0.01, "avgPooling2d"),
                    () -> assertEquals(1e6, Nd4j.loss().meanSquaredError(x.like(), x, null).getDouble(0), 1, "loss"));
        }
    }
}
