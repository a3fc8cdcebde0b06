package dev.nd4jrust.tests.nativeops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.examples.models.Architecture;
import dev.nd4jrust.examples.models.Model;
import dev.nd4jrust.tests.reference.Agreement;
import dev.nd4jrust.tests.reference.Client;
import dev.nd4jrust.tests.reference.Reference;
import dev.nd4jrust.tests.reference.Values;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.autodiff.execution.NativeGraphExecutioner;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.DataTypeEx;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.memory.enums.LearningPolicy;
import org.nd4j.linalg.api.memory.enums.LocationPolicy;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ndarray.INDArrayStatistics;
import org.nd4j.linalg.api.ops.impl.scatter.ScatterUpdate;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.AddOp;
import org.nd4j.linalg.api.ops.random.impl.DropOutInverted;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.NativeOpsHolder;
import org.nd4j.nativeblas.Nd4jCpu;

/** nd4j-native's own classes compute through our library, with {@code -Dnative.ops}, as they do through libnd4j. */
final class ClientTest {
    private static void assertAlike(Reference.Task<List<Values>> task) {
        Reference.Task<List<Values>> seeded = () -> {
            Nd4j.getRandom().setSeed(119);
            return task.run();
        };
        List<Values> actual = Client.call(seeded);
        Agreement.assertAgree("results", Reference.call(seeded), actual);
    }

    private static INDArray counting(long... shape) {
        return Nd4j.arange(Shape.lengthOf(shape)).castTo(DataType.FLOAT).reshape(shape);
    }

    @Test
    void theClassesAreNd4jNativesAndTheOpsAreOurs() {
        List<String> classes = Client.call(() -> List.of(
                Nd4j.getExecutioner().getClass().getName(),
                Nd4j.ones(2).getClass().getName(),
                NativeOpsHolder.getInstance().getDeviceNativeOps().getClass().getName()));
        String theirs = "org.nd4j.linalg.cpu.nativecpu.";
        assertEquals(List.of(theirs + "ops.NativeOpExecutioner", theirs + "NDArray", Nd4jCpu.class.getName()), classes);
    }

    @Test
    void aFailureBecomesTheirException() {
        Executable wrong = () -> Client.call(() -> Values.ofAll(Nd4j.exec(new AddOp(Nd4j.ones(2), Nd4j.ones(3),
                Nd4j.ones(3)))));
        Throwable cause = assertThrows(IllegalStateException.class, wrong).getCause().getCause();
        assertTrue(cause.getMessage().contains("execCustomOp2: add"), cause.getMessage());
        assertEquals(4, Client.call(() -> Nd4j.ones(4).sumNumber().intValue()));
    }

    @ParameterizedTest
    @EnumSource(names = {"LENET", "TRANSFORMER"})
    void modelsTrain(Architecture architecture) {
        assertAlike(() -> {
            Model model = architecture.create(DataType.DOUBLE);
            double[] losses = new double[4];
            Arrays.setAll(losses, step -> model.train(architecture.randomBatch(DataType.DOUBLE, 4, new Random(0))));
            if (!(losses[3] < losses[0])) {
                throw new IllegalStateException("The loss does not fall: " + Arrays.toString(losses));
            }
            return List.of(Values.ofReals(DataType.FLOAT, new long[] {losses.length}, losses));
        });
    }

    @Test
    void randomNumbers() {
        assertAlike(() -> Values.ofAll(
                Nd4j.rand(3, 5),
                Nd4j.randn(DataType.DOUBLE, 'f', new long[] {3, 5}),
                Nd4j.rand(Nd4j.getDistributions().createBinomial(5, 0.3), 7),
                Nd4j.exec(new DropOutInverted(counting(4, 4), 0.5)),
                Nd4j.createFromArray(Nd4j.getRandom().nextLong()),
                Nd4j.createFromArray(Nd4j.getRandom().nextDouble()),
                Nd4j.linspace(DataType.FLOAT, 1.0, 0.5, 4)));
    }

    @Test
    @SuppressWarnings("deprecation") // Nothing else reaches NativeOps.scatterUpdate.
    void rearrangements() {
        assertAlike(() -> {
            INDArray rows = counting(5, 3);
            INDArray labels = counting(5);
            Nd4j.shuffle(List.of(rows, counting(5, 2)), new Random(1), 1);
            Nd4j.shuffle(labels, new Random(1), 0);
            INDArray scattered = counting(4, 3);
            Nd4j.getExecutioner().scatterUpdate(ScatterUpdate.UpdateOp.SUBTRACT, scattered, Nd4j.createFromArray(3, 1),
                    counting(2, 3), new int[] {1});
            return Values.ofAll(rows, labels, scattered,
                    Nd4j.pullRows(rows.dup('f'), 1, new int[] {4, 0, 4}),
                    Nd4j.tear(counting(2, 3, 4), 0, 2)[1],
                    Nd4j.sort(rows.dup(), true),
                    Nd4j.sort(rows.dup(), 0, true),
                    Nd4j.accumulate(counting(3), new INDArray[] {counting(3), counting(3).mul(4)}),
                    Nd4j.averageAndPropagate(new INDArray[] {counting(3), counting(3).mul(4)}));
        });
    }

    @Test
    void buffersAndStatistics() {
        assertAlike(() -> {
            INDArray grown = counting(3);
            DataBuffer buffer = grown.data().reallocate(5);
            buffer.put(4, 9);
            INDArrayStatistics found = Nd4j.getExecutioner().inspectArray(counting(2, 3).sub(1));
            return Values.ofAll(
                    Nd4j.createFromArray(buffer.getFloat(2), buffer.getFloat(4)),
                    Nd4j.createFromArray(found.getMinValue(), found.getMaxValue(), found.getMeanValue()),
                    Nd4j.createFromArray(found.getCountZero(), found.getCountPositive(), found.getCountNegative()));
        });
    }

    @ParameterizedTest
    @EnumSource(LocationPolicy.class)
    void workspaces(LocationPolicy location) {
        assertAlike(() -> {
            WorkspaceConfiguration small = WorkspaceConfiguration.builder().initialSize(1 << 12)
                    .policyLocation(location).policyLearning(LearningPolicy.NONE).build();
            try (MemoryWorkspace scope = Nd4j.getWorkspaceManager().getAndActivateWorkspace(small, location.name())) {
                return Values.ofAll(counting(4, 3).mul(scope.isScopeActive() ? 2 : 0), counting(90, 90).sum(0));
            } finally {
                Nd4j.getWorkspaceManager().destroyAllWorkspacesForCurrentThread();
            }
        });
    }

    @Test
    void npyFiles(@TempDir Path folder) {
        File file = folder.resolve("x.npy").toFile();
        assertAlike(() -> {
            try {
                Nd4j.writeAsNumpy(counting(2, 3).castTo(DataType.INT16), file);
                return Values.ofAll(Nd4j.createFromNpyFile(file),
                        Nd4j.createNpyFromByteArray(Nd4j.toNpyByteArray(counting(4))));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    @Test
    void codecs() {
        assertAlike(() -> {
            INDArray gradient = counting(8).sub(4);
            INDArray message = Nd4j.getExecutioner().thresholdEncode(gradient, 2.5);
            INDArray narrow = Nd4j.factory().convertDataEx(DataTypeEx.FLOAT, counting(4).dup(), DataTypeEx.INT8);
            return Values.ofAll(gradient, Nd4j.getExecutioner().thresholdDecode(message, Nd4j.zeros(8)),
                    Nd4j.factory().convertDataEx(DataTypeEx.INT8, narrow, DataTypeEx.FLOAT));
        });
    }

    @Test
    void aFlatGraphRuns() {
        Values total = Client.call(() -> {
            SameDiff graph = SameDiff.create();
            graph.var("x", counting(2, 3)).mul(2).sum("total", 1);
            return Values.of(new NativeGraphExecutioner().executeGraph(graph)[0]);
        });
        assertArrayEquals(new double[] {6, 24}, total.reals());
    }
}
