package dev.nd4jrust.benchmarks;

import dev.nd4jrust.examples.models.Architecture;
import dev.nd4jrust.examples.models.Model;
import dev.nd4jrust.memory.Gpus;
import java.util.Random;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.transforms.custom.SoftMax;
import org.nd4j.linalg.api.ops.impl.transforms.strict.Tanh;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

/** What {@link GpuBenchmark} times. Every result is allocated beforehand. */
enum GpuRow {
    ADD(3, arrays -> () -> arrays.x.add(arrays.y, arrays.z)),
    ADD_ROW_VECTOR(2, arrays -> () -> arrays.z.addiRowVector(arrays.row)),
    MULTIPLY_BY_SCALAR(2, arrays -> () -> arrays.x.mul(1.5, arrays.z)),
    TANH(2, arrays -> () -> Nd4j.exec(new Tanh(arrays.x, arrays.z))),
    TRANSPOSED_COPY(2, arrays -> () -> arrays.z.assign(arrays.x.transpose())),
    SUM_OF_ALL(1, arrays -> () -> arrays.x.sum(arrays.scalar)),
    SUM_OF_EACH_ROW(1, arrays -> () -> arrays.x.sum(arrays.row, 1)),
    SUM_OF_EACH_COLUMN(1, arrays -> () -> arrays.x.sum(arrays.row, 0)),
    SOFTMAX(2, arrays -> () -> Nd4j.exec(new SoftMax(arrays.x, arrays.z, 1))),
    PRODUCT_FLOAT(sizes -> product(sizes, DataType.FLOAT)),
    PRODUCT_DOUBLE(sizes -> product(sizes, DataType.DOUBLE)),
    PRODUCT_FLOAT16(sizes -> product(sizes, DataType.FLOAT16)),
    PRODUCT_BFLOAT16(sizes -> product(sizes, DataType.BFLOAT16)),
    SMALL_OP(GpuRow::smallOp),
    RESIDUAL_CNN(GpuRow::trainingStep);

    /** Calls are queued in runs, so that the wait at the end of each counts for little. */
    private static final int RUN = 8;

    /** Few enough for the driver's queue, so that the host never waits for the GPU. */
    private static final int SMALL_OPS = 200;

    /** How many arrays the call reads or writes from end to end, or 0 if memory does not limit it. */
    final int passes;

    private final ToDoubleFunction<Sizes> measure;

    GpuRow(int passes, Function<Arrays, Runnable> call) {
        this.passes = passes;
        measure = sizes -> queued(sizes, call.apply(new Arrays(DataType.FLOAT, sizes.streamedSide)));
    }

    GpuRow(ToDoubleFunction<Sizes> measure) {
        passes = 0;
        this.measure = measure;
    }

    double medianNanos(Sizes sizes) {
        return measure.applyAsDouble(sizes);
    }

    private static double queued(Sizes sizes, Runnable call) {
        Runnable run = () -> {
            for (int k = 0; k < RUN; k++) {
                call.run();
            }
        };
        return new Timer(run, Gpus::synchronise, sizes.windowNanos).medianNanos() / RUN;
    }

    private static double product(Sizes sizes, DataType type) {
        Arrays arrays = new Arrays(type, sizes.productSide);
        INDArray result = arrays.z.transpose();
        return queued(sizes, () -> Nd4j.gemm(arrays.x, arrays.y, result, false, false, 1, 0));
    }

    /** The least time that the host takes to queue an op. The GPU's own time is left out. */
    private static double smallOp(Sizes sizes) {
        Arrays arrays = new Arrays(DataType.FLOAT, 8);
        double best = Double.POSITIVE_INFINITY;
        for (long end = System.nanoTime() + 20 * sizes.windowNanos; System.nanoTime() < end;) {
            long start = System.nanoTime();
            for (int k = 0; k < SMALL_OPS; k++) {
                arrays.z.addi(arrays.x);
            }
            best = Math.min(best, (double) (System.nanoTime() - start) / SMALL_OPS);
            Gpus.synchronise();
        }
        return best;
    }

    private static double trainingStep(Sizes sizes) {
        Model model = Architecture.RESIDUAL_CNN.create(DataType.FLOAT);
        DataSet batch = Architecture.RESIDUAL_CNN.randomBatch(DataType.FLOAT, sizes.batch, new Random(1));
        return new Timer(() -> model.train(batch), Gpus::synchronise, 4 * sizes.windowNanos).medianNanos();
    }

    /** How large the work is. */
    enum Sizes {
        /** Each streamed array is several times any GPU's cache. */
        FULL(8192, 4096, 256, 100_000_000),
        /** Only shows that the benchmark runs. */
        TINY(64, 32, 1, 1_000_000);

        final int streamedSide;
        final int productSide;
        final int batch;
        final long windowNanos;

        Sizes(int streamedSide, int productSide, int batch, long windowNanos) {
            this.streamedSide = streamedSide;
            this.productSide = productSide;
            this.batch = batch;
            this.windowNanos = windowNanos;
        }
    }

    /** Square matrices, a vector and a scalar. */
    private static final class Arrays {
        final INDArray x;
        final INDArray y;
        final INDArray z;
        final INDArray row;
        final INDArray scalar;

        Arrays(DataType type, long side) {
            x = Nd4j.rand(type, side, side);
            y = Nd4j.rand(type, side, side);
            z = Nd4j.rand(type, side, side);
            row = Nd4j.rand(type, side);
            scalar = Nd4j.scalar(type, 0);
        }
    }
}
