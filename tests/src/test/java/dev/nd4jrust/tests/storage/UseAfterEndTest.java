package dev.nd4jrust.tests.storage;

import static dev.nd4jrust.tests.storage.Samples.assertElements;
import static dev.nd4jrust.tests.storage.Samples.counting;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.indexer.DoubleIndexer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.memory.enums.AllocationPolicy;
import org.nd4j.linalg.api.memory.enums.LearningPolicy;
import org.nd4j.linalg.api.memory.enums.MemoryKind;
import org.nd4j.linalg.api.memory.enums.ResetPolicy;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.AddOp;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.profiler.OpProfiler;
import org.nd4j.linalg.profiler.ProfilerConfig;

/** Each way to an array's memory after the array has ended: it throws, or if it cannot be checked, it stays safe. */
final class UseAfterEndTest {
    /** Large enough to be freed by itself, and to be unmapped when the cache is purged. */
    private static final int LARGE = 1 << 19;

    @AfterEach
    void destroyWorkspaces() {
        Nd4j.getMemoryManager().setCurrentWorkspace(null);
        Nd4j.getWorkspaceManager().getAllWorkspacesForCurrentThread()
                .forEach(Nd4j.getWorkspaceManager()::destroyWorkspace);
    }

    /** Each takes a [4, n] matrix of doubles. */
    static Stream<Named<Consumer<INDArray>>> uses() {
        return Stream.of(
                Named.of("getDouble", x -> x.getDouble(1, 1)),
                Named.of("getLong", x -> x.getLong(1)),
                Named.of("putScalar", x -> x.putScalar(1, 1, 5)),
                Named.of("an element of a view", x -> x.getRow(2).getDouble(0)),
                Named.of("toDoubleMatrix", INDArray::toDoubleMatrix),
                Named.of("dup", INDArray::dup),
                Named.of("castTo", x -> x.castTo(DataType.FLOAT)),
                Named.of("sum", INDArray::sumNumber),
                Named.of("assign", x -> x.assign(1)),
                Named.of("mmul", x -> Nd4j.ones(DataType.DOUBLE, 2, 4).mmul(x)),
                Named.of("concat", x -> Nd4j.concat(0, x, x)),
                Named.of("sort", x -> Nd4j.sort(x, 1, true)),
                Named.of("pullRows", x -> Nd4j.pullRows(x, 1, 0, 2)),
                Named.of("BLAS", x -> Nd4j.getBlasWrapper().level1().asum(x)),
                Named.of("rand", x -> Nd4j.rand(x)),
                Named.of("asDouble", x -> x.data().asDouble()),
                Named.of("asBytes", x -> x.data().asBytes()),
                Named.of("setData", x -> x.data().setData(new double[4])),
                Named.of("the buffer's dup", x -> x.data().dup()),
                Named.of("reallocate", x -> x.data().reallocate(100)),
                Named.of("write", x -> x.data().write(new ByteArrayOutputStream())),
                Named.of("memcpy from", x -> Nd4j.getMemoryManager().memcpy(counting(x.length()).data(), x.data())),
                Named.of("memcpy to", x -> Nd4j.getMemoryManager().memcpy(x.data(), counting(4).data())),
                Named.of("pointer", x -> x.data().pointer()),
                Named.of("addressPointer", x -> x.data().addressPointer()),
                Named.of("address", x -> x.data().address()),
                Named.of("indexer", x -> x.data().indexer()),
                Named.of("asNio", x -> x.data().asNio()),
                Named.of("convertToNumpy", x -> Nd4j.factory().convertToNumpy(x)));
    }

    private static void assertRefused(String cause, Executable call) {
        String message = assertThrows(RuntimeException.class, call).getMessage();
        assertTrue(message.contains(cause), message);
    }

    private static MemoryWorkspace open(long bytes, ResetPolicy reset) {
        WorkspaceConfiguration configuration = WorkspaceConfiguration.builder()
                .initialSize(bytes)
                .policyAllocation(AllocationPolicy.STRICT)
                .policyLearning(LearningPolicy.NONE)
                .policyReset(reset)
                .build();
        return Nd4j.getWorkspaceManager().getAndActivateWorkspace(configuration, "brief");
    }

    @ParameterizedTest
    @MethodSource("uses")
    void aClosedArrayIsRefused(Consumer<INDArray> use) {
        for (int columns : new int[] {3, 500}) {
            use.accept(Nd4j.ones(DataType.DOUBLE, 4, columns));
            INDArray array = Nd4j.ones(DataType.DOUBLE, 4, columns);
            array.close();
            assertRefused("close", () -> use.accept(array));
        }
    }

    @ParameterizedTest
    @MethodSource("uses")
    void anArrayIsRefusedOnceItsScopeEnds(Consumer<INDArray> use) {
        MemoryWorkspace workspace = open(1024, ResetPolicy.BLOCK_LEFT);
        List<INDArray> insideAndSpilled = List.of(counting(4, 3), counting(4, 500));
        Executable checkBoth = () -> insideAndSpilled.forEach(x -> assertRefused("brief", () -> use.accept(x)));
        workspace.close();
        assertAll(checkBoth);
        workspace.notifyScopeEntered();
        INDArray successor = counting(4);
        assertAll(checkBoth);
        assertElements(successor, 0, 1, 2, 3);
        workspace.close();
        Nd4j.getWorkspaceManager().destroyWorkspace(workspace);
        assertAll(checkBoth);
    }

    @Test
    void theErrorNamesTheOpAndTheArgument() {
        INDArray closed = Nd4j.ones(DataType.DOUBLE, 4);
        OpContext context = Nd4j.getExecutioner().buildContext();
        context.setInputArrays(counting(4), closed);
        context.setOutputArrays(counting(4));
        closed.close();
        assertRefused("Op [add], input 1: ", () -> Nd4j.exec(new AddOp(), context));
        context.setInputArray(1, counting(4));
        context.setOutputArray(0, closed);
        assertRefused("Op [add], output 0: ", () -> Nd4j.exec(new AddOp(), context));
    }

    @Test
    void aCircularWorkspaceRefusesJustWhatItHasOverwritten() {
        open(4 * 64, ResetPolicy.ENDOFBUFFER_REACHED);
        List<INDArray> arrays = new ArrayList<>();
        for (int made = 0; made < 14; made++) {
            arrays.add(Nd4j.create(DataType.DOUBLE, 8).putScalar(7, made));
            for (int number = 0; number <= made; number++) {
                INDArray array = arrays.get(number);
                if (made - number < 4) {
                    assertEquals(number, array.getDouble(7));
                } else {
                    assertRefused("circular workspace brief", () -> array.getDouble(7));
                    assertRefused("circular workspace brief", () -> array.addi(1));
                }
            }
        }
    }

    @Test
    void withChecksTurnedOffAnArrayOutlivesItsScopeButNotItsWorkspace() {
        ProfilerConfig usual = OpProfiler.getInstance().getConfig();
        Nd4j.getExecutioner().setProfilingConfig(ProfilerConfig.builder().checkWorkspaces(false).build());
        try {
            MemoryWorkspace workspace = open(1024, ResetPolicy.BLOCK_LEFT);
            INDArray array = counting(4);
            workspace.close();
            assertElements(array, 0, 1, 2, 3);
            Nd4j.getWorkspaceManager().destroyWorkspace(workspace);
            assertRefused("brief", () -> array.getDouble(0));
        } finally {
            Nd4j.getExecutioner().setProfilingConfig(usual);
        }
    }

    private static INDArray threes() {
        return Nd4j.valueArrayOf(new long[] {LARGE}, 3, DataType.DOUBLE);
    }

    /** Frees all that can be freed, and has other arrays take the place of whatever was. */
    private static void churn() throws InterruptedException {
        for (int round = 0; round < 2; round++) {
            System.gc();
            Thread.sleep(20);
            for (int i = 0; i < 8; i++) {
                Nd4j.zeros(DataType.DOUBLE, LARGE).getDouble(0);
            }
            Nd4j.getMemoryManager().purgeCaches();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatCannotBeCheckedKeepsItsValues(boolean inWorkspace) throws InterruptedException {
        MemoryWorkspace workspace = inWorkspace ? open(Double.BYTES * LARGE, ResetPolicy.BLOCK_LEFT) : null;
        List<INDArray> arrays = new ArrayList<>(List.of(threes(), threes(), threes(), threes()));
        DoublePointer derived = ((DoublePointer) arrays.get(0).data().pointer()).getPointer(5);
        DoubleIndexer indexer = (DoubleIndexer) arrays.get(1).data().indexer();
        DoubleBuffer nio = arrays.get(2).data().asNioDouble();
        ByteBuffer unanchored = arrays.get(3).data().addressPointer().asByteBuffer();
        if (inWorkspace) {
            workspace.close();
            Nd4j.getWorkspaceManager().destroyWorkspace(workspace);
        } else {
            arrays.forEach(INDArray::close);
        }
        arrays.subList(0, 3).clear();
        churn();
        assertEquals(12, derived.get(9) + indexer.get(9) + nio.get(9) + unanchored.getDouble(72));
        assertEquals(1, arrays.size());
    }

    @Test
    void closingOrDeallocatingAnArraysPointerLeavesTheArray() {
        INDArray array = counting(4);
        array.data().pointer().close();
        array.data().pointer().deallocate();
        assertEquals(3, ((DoublePointer) array.data().pointer()).get(3));
        assertElements(array, 0, 1, 2, 3);
    }

    @Test
    void anArrayOnADeallocatedPointerIsRefused() {
        DoublePointer pointer = new DoublePointer(1, 2, 3, 4);
        INDArray array = Nd4j.create(Nd4j.createBuffer(pointer, 4, DataType.DOUBLE), new long[] {4});
        assertEquals(10, array.sumNumber().doubleValue());
        pointer.close();
        assertRefused("deallocated", array::sumNumber);
        assertRefused("deallocated", () -> array.getDouble(0));
    }

    @Test
    void aBufferCannotReachPastItsPointer() {
        assertRefused("capacity is 4", () -> Nd4j.createBuffer(new DoublePointer(4L), 5, DataType.DOUBLE));
    }

    @Test
    void aBufferKeepsTheMemoryManagersBlockUntilThatIsReleased() throws InterruptedException {
        DataBuffer kept = Nd4j.createBuffer(allocateLarge(), LARGE, DataType.DOUBLE);
        kept.put(9, 3.0);
        churn();
        assertEquals(3, kept.getDouble(9));

        Pointer memory = allocateLarge();
        DataBuffer released = Nd4j.createBuffer(memory, LARGE, DataType.DOUBLE);
        Nd4j.getMemoryManager().release(memory, MemoryKind.HOST);
        Nd4j.getMemoryManager().release(memory, MemoryKind.HOST);
        assertRefused("deallocated", () -> released.getDouble(9));
    }

    private static Pointer allocateLarge() {
        return Nd4j.getMemoryManager().allocate(Double.BYTES * LARGE, MemoryKind.HOST, true);
    }
}
