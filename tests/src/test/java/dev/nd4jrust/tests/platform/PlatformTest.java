package dev.nd4jrust.tests.platform;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.examples.models.Architecture;
import dev.nd4jrust.examples.models.Model;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.inverse.InvertMatrix;
import org.nd4j.nativeblas.Platform;

/** What depends on the system or the processor. It needs no nd4j-native, so that it runs wherever the jar does. */
final class PlatformTest {
    /** Twice what musl gives a thread that asks for no size, and a quarter of the JVM's least default. */
    private static final int SMALL_STACK = 256 << 10;

    /** On musl, it is the backend that brings JavaCPP's native library. */
    @BeforeAll
    static void startBackend() {
        System.out.println(Platform.name() + ": " + Nd4j.getBackend().buildInfo());
    }

    /** An emulated run proves nothing if it is not on the system that it was meant for. */
    @Test
    @EnabledIfSystemProperty(named = "expected.platform", matches = ".+")
    void picksThePlatformsLibrary() {
        assertEquals(System.getProperty("expected.platform"), Platform.name());
    }

    @Test
    @EnabledIfSystemProperty(named = "expected.instructions", matches = ".+")
    void picksTheProcessorsInstructions() {
        String description = Nd4j.getBackend().buildInfo();
        assertTrue(description.contains(System.getProperty("expected.instructions")), description);
    }

    @ParameterizedTest
    @EnumSource
    void modelsLearnOnASmallStack(Architecture architecture) throws InterruptedException, ExecutionException {
        Model model = architecture.create(DataType.FLOAT);
        DataSet batch = architecture.randomBatch(DataType.FLOAT, 2, new Random(1));
        onSmallStack(() -> {
            double first = model.train(batch);
            model.train(batch);
            double third = model.train(batch);
            assertTrue(third < first, "the loss went from " + first + " to " + third);
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT", "DOUBLE"})
    void decompositionsRebuildTheirMatrixOnASmallStack(DataType type) throws InterruptedException, ExecutionException {
        int size = 150;
        double tolerance = type == DataType.FLOAT ? 1e-3 : 1e-11;
        Nd4j.getRandom().setSeed(1);
        INDArray identity = Nd4j.eye(size).castTo(type);
        INDArray matrix = Nd4j.rand(type, size, size).add(identity.mul(10));
        onSmallStack(() -> {
            assertTrue(identity.equalsWithEps(matrix.mmul(InvertMatrix.invert(matrix, false)), tolerance), "inverse");
            INDArray[] svd = Nd4j.exec(
                    DynamicCustomOp.builder("svd").addInputs(matrix).addIntegerArguments(0, 1, 16).build());
            INDArray rebuilt = svd[1].mulRowVector(svd[0]).mmul(svd[2].transpose());
            assertTrue(matrix.equalsWithEps(rebuilt, tolerance), "SVD");
        });
    }

    private static void onSmallStack(Runnable work) throws InterruptedException, ExecutionException {
        FutureTask<Void> task = new FutureTask<>(work, null);
        new Thread(null, task, "small stack", SMALL_STACK).start();
        task.get();
    }

    @Test
    void largeArraysAreSharedAmongThreads() {
        int length = 5_000_000;
        assertEquals(3.0 * length, Nd4j.ones(DataType.DOUBLE, length).add(2).sumNumber().doubleValue());
    }

    @Test
    void anErrorInRustBecomesAnException() {
        DynamicCustomOp gather = DynamicCustomOp.builder("gather")
                .addInputs(Nd4j.ones(3), Nd4j.createFromArray(77))
                .addIntegerArguments(0)
                .build();
        String message = assertThrows(RuntimeException.class, () -> Nd4j.exec(gather)).getMessage();
        assertTrue(message.contains("77"), message);
    }

    @Test
    void arraysGoThroughFiles(@TempDir Path folder) throws IOException {
        INDArray array = Nd4j.createFromArray(1f, 2, 3);
        Path file = folder.resolve("two words.npy");
        Nd4j.writeAsNumpy(array, file.toFile());
        assertEquals(array, Nd4j.createFromNpyFile(file.toFile()));
    }

    @Test
    void javacppReachesOurMemory() {
        INDArray array = Nd4j.zeros(DataType.FLOAT, 3);
        try (FloatPointer source = new FloatPointer(1f, 2, 3)) {
            Pointer.memcpy(array.data().addressPointer(), source, 3 * Float.BYTES);
        }
        assertArrayEquals(new float[] {1, 2, 3}, array.toFloatVector());
    }

    /** JavaCPP does this when it nears its limit, through a function that musl lacks. */
    @Test
    void javacppTrimsItsMemory() throws ReflectiveOperationException {
        Method trim = Pointer.class.getDeclaredMethod("trimMemory");
        trim.setAccessible(true);
        assertDoesNotThrow(() -> trim.invoke(null));
    }
}
