package dev.nd4jrust.tests.nativeops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.tests.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** Op traces, and the logs of ops and allocations. */
final class OpTracesTest extends OnNativeOps {
    private final INDArray x = counting(2, 3).dup('f');
    private final INDArray sums = Nd4j.create(DataType.FLOAT, 2, 1);

    @AfterEach
    void stopTracing() {
        OPS.toggleOpTrace(false);
        OPS.purgeOpTrace();
    }

    private void sum() {
        DynamicCustomOp op = DynamicCustomOp.builder("reduce_sum").addInputs(x).addOutputs(sums)
                .addIntegerArguments(1).addBooleanArguments(true).build();
        op.addTArgument(Double.NaN, 0.1);
        op.addDArgument(DataType.FLOAT);
        Nd4j.exec(op);
    }

    @Test
    void aTraceHasTheCallsArguments() {
        OPS.toggleOpTrace(true);
        sum();
        OPS.toggleOpTrace(false);
        sum();

        PointerPointer<Pointer> traces = OPS.listOpTraces();
        assertEquals(1, traces.limit());
        Pointer trace = traces.get(0);
        BytePointer name = OPS.opName(trace);
        assertEquals("reduce_sum", name.getString());
        OPS.freeString(name);
        assertTrue(name.isNull());
        assertEquals(List.of(1, 1), List.of(OPS.numInputs(trace), OPS.numOutputs(trace)));
        assertArrayEquals(x.shapeInfoJava(), read(OPS.inputShapeBuffers(trace).get(0), 8));
        assertArrayEquals(sums.shapeInfoJava(), read(OPS.outputShapeBuffers(trace).get(0), 8));
        assertEquals(List.of(1L, 2L, 1L, 1L, 0L), List.of(OPS.iArgs(trace).limit(), OPS.tArgs(trace).limit(),
                OPS.bArgs(trace).limit(), OPS.dArgs(trace).limit(), OPS.sArgs(trace).limit()));
        assertEquals(List.of(1L, Double.NaN, 0.1, true, FLOAT), List.of(OPS.iArgs(trace).get(0),
                OPS.tArgs(trace).get(0), OPS.tArgs(trace).get(1), OPS.bArgs(trace).get(0), OPS.dArgs(trace).get(0)));
        assertEquals("reduce_sum(FLOAT[2, 3]) -> (FLOAT[2, 1]) i=[1] t=[NaN, 0.1] b=[true] d=[5]",
                Printed.by(OPS::printOpTrace).strip());
    }

    @Test
    void callsThroughNativeOpsAreTracedAndHandlesLastUntilThePurge() {
        OPS.toggleOpTrace(true);
        OPS.execTransformSame(null, 3, handle(x), null, handle(x));
        Pointer trace = OPS.listOpTraces().get(0);
        assertEquals(trace.address(), OPS.listOpTraces().get(0).address());
        assertEquals("Neg", OPS.opName(trace).getString());
        assertEquals(0, OPS.iArgs(trace).limit());

        OPS.purgeOpTrace();
        assertEquals(0, OPS.listOpTraces().limit());
        assertFails("has been deleted", () -> OPS.numInputs(trace));
        assertFails("is null", () -> OPS.sArgs(null));
    }

    @Test
    void onlyTheLatestCallsAreKept() {
        OPS.toggleOpTrace(true);
        sum();
        for (int call = 0; call < 10_000; call++) {
            sums.negi();
        }
        PointerPointer<Pointer> traces = OPS.listOpTraces();
        assertEquals(10_000, traces.limit());
        assertEquals("Neg", OPS.opName(traces.get(0)).getString());
    }

    /** Logs, prints the logs' names, and stops dead, with no chance to flush anything. */
    static final class Logger {
        private Logger() {
        }

        public static void main(String[] args) {
            INDArray row = floats(1, 2, 3);
            OPS.initializeLifecycleCrashHandlers();
            assertEquals("", OPS.getOpExecutionLogPath() + OPS.getAllocationLogPath());
            OPS.enableOpExecutionLogging();
            assertTrue(OPS.isOpExecutionLoggingEnabled());
            row.negi();
            OPS.dumpOpExecutionState("one\nline");
            OPS.dumpOpExecutionLog();
            String all = OPS.getOpExecutionLogContents(0, false);
            assertEquals(2, all.lines().count());
            assertEquals(all.substring(0, 9), OPS.getOpExecutionLogContents(9, false));
            assertEquals("one\\nline\n", OPS.getOpExecutionLogContents(10, true));
            assertFails("must not be negative", () -> OPS.getOpExecutionLogContents(-1, true));

            OPS.disableOpExecutionLogging();
            assertFalse(OPS.isOpExecutionLoggingEnabled());
            row.addi(1);
            OPS.enableOpExecutionLogging();
            OPS.enableOpContextTracking();
            System.out.println(OPS.getOpExecutionLogPath() + "\n" + OPS.getAllocationLogPath());
            OPS.deleteGraphContext(OPS.createGraphContext(1));
            try {
                Nd4j.exec(DynamicCustomOp.builder("add").addInputs(row, row).addOutputs(floats(1, 2)).build());
            } catch (RuntimeException expected) {
                Runtime.getRuntime().halt(0);
            }
        }
    }

    @Test
    void theLogsOutliveTheProcess(@TempDir Path folder) throws IOException {
        List<Path> logs = ChildJvm.with()
                .setting("SD_OP_LOG_DIR", folder.toString())
                .setting("SD_ALLOCATION_LOG_DIR", folder.toString())
                .run(Logger.class).lines().map(Path::of).collect(Collectors.toList());

        assertEquals(List.of(folder, folder), List.of(logs.get(0).getParent(), logs.get(1).getParent()));
        assertLogged(logs.get(0), "Neg FLOAT\\[3] -> FLOAT\\[3] i=.*", "state: \\d+ bytes in use: one\\\\nline",
                "add FLOAT\\[3] FLOAT\\[3] -> FLOAT\\[2] i=.*", "failed: add: .*");
        assertLogged(logs.get(1), "made op context .*Logger.main.*", "freed op context .*Logger.main.*");
    }

    private static void assertLogged(Path log, String... patterns) throws IOException {
        List<String> lines = Files.readAllLines(log);
        assertEquals(patterns.length, lines.size(), lines::toString);
        for (int index = 0; index < patterns.length; index++) {
            assertTrue(lines.get(index).matches("[\\d.]+ \"main\" " + patterns[index]), lines.get(index));
        }
    }
}
