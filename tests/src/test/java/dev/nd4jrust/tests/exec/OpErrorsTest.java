package dev.nd4jrust.tests.exec;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.reduce.same.Sum;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.AddOp;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.exception.ND4JOpProfilerException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.nd4j.linalg.profiler.OpProfiler;
import org.nd4j.linalg.profiler.ProfilerConfig;

/** Bad calls become exceptions that say what is wrong, and the profiler sees every op. */
final class OpErrorsTest {
    private static final WorkspaceConfiguration WORKSPACE = WorkspaceConfiguration.builder().initialSize(4096).build();

    @AfterEach
    void restore() {
        profile(ProfilerConfig.builder().build());
        Nd4j.getWorkspaceManager().destroyAllWorkspacesForCurrentThread();
    }

    @Test
    void aFailedShapeQueryNamesTheOpAndTheShapes() {
        Executable call = () -> Nd4j.exec(new AddOp(Nd4j.ones(2, 3), Nd4j.ones(4, 5)));
        assertFails(ND4JIllegalStateException.class, call, "add", "[2, 3]", "[4, 5]");
    }

    @Test
    void anOutputOfTheWrongShapeIsRefused() {
        INDArray x = Nd4j.ones(2, 3);
        assertFails(RuntimeException.class, () -> Nd4j.exec(new AddOp(x, x, Nd4j.ones(5))), "add", "[2, 3]", "[5]");
        assertFails(ND4JIllegalStateException.class, () -> Nd4j.exec(new Sum(x, Nd4j.ones(5), 0)), "[3]", "[5]");
    }

    @Test
    void anUnknownOpIsNamed() {
        DynamicCustomOp op = new DynamicCustomOp("no_such_op", new INDArray[] {Nd4j.ones(1)}, null);
        assertFails(ND4JIllegalStateException.class, () -> Nd4j.exec(op), "no_such_op");
    }

    @Test
    void aViewThatLeavesItsBufferIsRefused() {
        INDArray x = Nd4j.ones(2, 3);
        x.stride()[0] = 1 << 20;
        assertFails(RuntimeException.class, () -> x.addi(1), "outside its buffer");
    }

    @Test
    void aClosedArrayIsRefused() {
        INDArray x = Nd4j.ones(2, 3);
        x.close();
        assertThrows(IllegalStateException.class, () -> x.addi(1));
        assertThrows(IllegalStateException.class, () -> Nd4j.ones(2, 3).mul(x));
        assertThrows(IllegalStateException.class, () -> Transforms.tanh(x, false));
        assertThrows(IllegalStateException.class, () -> Nd4j.exec(new AddOp(x, x)));
    }

    @Test
    void anIntegerDivisionByZeroThrowsAndTheNextCallWorks() {
        INDArray x = Nd4j.createFromArray(4, 6);
        assertFails(RuntimeException.class, () -> x.div(0), "zero");
        assertEquals(Nd4j.createFromArray(2, 3), x.div(2));
    }

    @Test
    void anOpThatCannotAllocateThrowsOutOfMemoryError() {
        // The input repeats one element, and overlaps the output, so the op must copy all 2^50 of them.
        INDArray one = Nd4j.ones(DataType.FLOAT, 1);
        INDArray huge = Nd4j.create(one.data(), new long[] {1L << 25, 1L << 25}, new long[] {0, 0}, 0, 'c');
        DynamicCustomOp op = DynamicCustomOp.builder("unique").addInputs(huge).build();
        assertFails(OutOfMemoryError.class, () -> Nd4j.exec(op), "unique", "bytes");
    }

    @Test
    void anArrayThatOutlivesItsWorkspaceScopeIsRefused() {
        INDArray leaked;
        try (MemoryWorkspace workspace = Nd4j.getWorkspaceManager().getAndActivateWorkspace(WORKSPACE, "errors")) {
            leaked = Nd4j.ones(3);
            assertEquals(workspace, leaked.data().getParentWorkspace());
        }
        INDArray sound = Nd4j.ones(3);
        assertFails(ND4JIllegalStateException.class, () -> leaked.addi(1), "leaked", "errors");
        assertFails(ND4JIllegalStateException.class, () -> sound.assign(leaked), "leaked");
        assertFails(ND4JIllegalStateException.class, () -> Transforms.tanh(leaked, false), "leaked");
        assertFails(ND4JIllegalStateException.class, () -> Nd4j.exec(new AddOp(sound, sound, leaked)), "leaked");

        try (MemoryWorkspace workspace = Nd4j.getWorkspaceManager().getAndActivateWorkspace(WORKSPACE, "errors")) {
            assertFails(ND4JIllegalStateException.class, leaked::sum, "outdated", workspace.getId());
        }
    }

    @Test
    void theNaNPanicSeesEveryKindOfOp() {
        INDArray zeros = Nd4j.zeros(2, 2);
        INDArray withNaN = Nd4j.createFromArray(new float[][] {{1, Float.NaN}, {3, 4}});
        profile(ProfilerConfig.builder().checkForNAN(true).build());
        assertThrows(ND4JOpProfilerException.class, () -> zeros.div(0));
        assertThrows(ND4JOpProfilerException.class, () -> zeros.add(Double.NaN));
        assertThrows(ND4JOpProfilerException.class, () -> zeros.div(zeros));
        assertThrows(ND4JOpProfilerException.class, () -> zeros.divRowVector(Nd4j.zeros(2)));
        assertThrows(ND4JOpProfilerException.class, () -> Transforms.sqrt(zeros.sub(1)));
        assertThrows(ND4JOpProfilerException.class, () -> withNaN.sum(0));
        assertEquals(Float.POSITIVE_INFINITY, zeros.rdiv(1).getFloat(0));
    }

    @Test
    void theInfPanicLetsNaNPass() {
        INDArray zeros = Nd4j.zeros(2, 2);
        profile(ProfilerConfig.builder().checkForINF(true).build());
        assertThrows(ND4JOpProfilerException.class, () -> zeros.rdiv(1));
        assertEquals(Float.NaN, zeros.div(0).getFloat(0));
    }

    @Test
    void theProfilerCountsOps() {
        INDArray x = Nd4j.ones(3);
        profile(ProfilerConfig.builder().checkElapsedTime(true).build());
        OpProfiler.getInstance().reset();
        x.addi(1).muli(x).sum();
        assertEquals(3, OpProfiler.getInstance().getInvocationsCount());
    }

    private static void profile(ProfilerConfig config) {
        Nd4j.getExecutioner().setProfilingConfig(config);
    }

    private static void assertFails(Class<? extends Throwable> type, Executable call, String... words) {
        String message = assertThrows(type, call).getMessage();
        for (String word : words) {
            assertTrue(message.contains(word), () -> "\"" + word + "\" is not in: " + message);
        }
    }
}
