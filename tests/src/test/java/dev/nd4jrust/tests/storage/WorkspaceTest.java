package dev.nd4jrust.tests.storage;

import static dev.nd4jrust.tests.storage.Samples.assertElements;
import static dev.nd4jrust.tests.storage.Samples.counting;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.tests.reference.Reference;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.abstracts.Nd4jWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.memory.enums.AllocationPolicy;
import org.nd4j.linalg.api.memory.enums.LearningPolicy;
import org.nd4j.linalg.api.memory.enums.LocationPolicy;
import org.nd4j.linalg.api.memory.enums.ResetPolicy;
import org.nd4j.linalg.api.memory.enums.SpillPolicy;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** Workspaces under every policy, and arrays that leave them. */
final class WorkspaceTest {
    private static MemoryWorkspace open(String id, WorkspaceConfiguration.WorkspaceConfigurationBuilder settings) {
        return Nd4j.getWorkspaceManager().getAndActivateWorkspace(settings.build(), id);
    }

    private static WorkspaceConfiguration.WorkspaceConfigurationBuilder fixed(long bytes) {
        return WorkspaceConfiguration.builder()
                .initialSize(bytes)
                .policyAllocation(AllocationPolicy.STRICT)
                .policyLearning(LearningPolicy.NONE);
    }

    @AfterEach
    void destroyWorkspaces() {
        Nd4j.getMemoryManager().setCurrentWorkspace(null);
        Nd4j.getWorkspaceManager().destroyAllWorkspacesForCurrentThread();
    }

    static Stream<Arguments> policies() {
        List<Arguments> all = new ArrayList<>();
        for (ResetPolicy reset : ResetPolicy.values()) {
            for (LearningPolicy learning : LearningPolicy.values()) {
                for (SpillPolicy spill : List.of(SpillPolicy.EXTERNAL, SpillPolicy.REALLOCATE)) {
                    all.add(Arguments.of(reset, learning, spill, AllocationPolicy.STRICT));
                    all.add(Arguments.of(reset, learning, spill, AllocationPolicy.OVERALLOCATE));
                }
            }
        }
        return all.stream();
    }

    @ParameterizedTest
    @MethodSource("policies")
    void sizesAndOffsetsFollowNd4jNative(
            ResetPolicy reset, LearningPolicy learning, SpillPolicy spill, AllocationPolicy allocation) {
        Reference.Task<List<String>> task = () -> cycles(WorkspaceConfiguration.builder()
                .initialSize(learning == LearningPolicy.NONE ? 4096 : 0)
                .cyclesBeforeInitialization(2)
                .overallocationLimit(2)
                .policyReset(reset)
                .policyLearning(learning)
                .policySpill(spill)
                .policyAllocation(allocation)
                .build());
        assertEquals(Reference.call(task), task.run());
    }

    private static List<String> cycles(WorkspaceConfiguration configuration) {
        Nd4jWorkspace workspace = (Nd4jWorkspace) Nd4j.getWorkspaceManager().createNewWorkspace(configuration, "all");
        List<String> states = new ArrayList<>();
        for (int count : new int[] {2, 2, 1, 2, 9, 9, 2, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 1}) {
            workspace.notifyScopeEntered();
            for (int i = 0; i < count; i++) {
                INDArray array = Nd4j.create(DataType.FLOAT, 150);
                states.add(array.getDouble(149) + " at " + workspace.getPrimaryOffset());
                array.putScalar(149, 1);
            }
            workspace.close();
            states.add(List.of(workspace.getCurrentSize(), workspace.getSpilledSize(), workspace.getPinnedSize(),
                    workspace.getLastCycleAllocations(), workspace.getNumberOfPinnedAllocations()).toString());
        }
        Nd4j.getWorkspaceManager().destroyWorkspace(workspace);
        return states;
    }

    @Test
    void aFullWorkspaceThatMayNotSpillThrows() {
        MemoryWorkspace workspace = open("full", fixed(64).policySpill(SpillPolicy.FAIL));
        assertTrue(counting(8).isAttached());
        assertThrows(ND4JIllegalStateException.class, () -> counting(1));
        assertEquals(64, workspace.getPrimaryOffset());
    }

    @Test
    void aCircularWorkspaceSpillsWhatIsLargerThanItself() {
        MemoryWorkspace workspace = open("ring", fixed(64).policyReset(ResetPolicy.ENDOFBUFFER_REACHED));
        assertEquals(99, counting(100).getDouble(99));
        assertEquals(64, workspace.getCurrentSize());
    }

    @Test
    void anArrayWhoseWorkspaceIsFreedThrows() {
        MemoryWorkspace workspace = open("brief", fixed(64));
        INDArray inside = counting(4);
        INDArray spilled = counting(100);
        INDArray detached = inside.detach();
        workspace.close();
        Nd4j.getWorkspaceManager().destroyWorkspace(workspace);
        assertThrows(ND4JIllegalStateException.class, () -> inside.getDouble(0));
        assertThrows(ND4JIllegalStateException.class, () -> spilled.putScalar(0, 1));
        assertFalse(detached.isAttached());
        assertElements(detached, 0, 1, 2, 3);
    }

    @Test
    void leveragingKeepsTypeAndValues() {
        MemoryWorkspace outer = open("outer", fixed(1024));
        MemoryWorkspace inner = open("inner", fixed(1024));
        INDArray matrix = counting(2, 2);
        List<INDArray> moved = List.of(matrix.leverage(), matrix.leverageTo("outer"), matrix.leverageOrDetach("outer"));
        matrix.putScalar(0, 9);
        inner.close();
        for (INDArray array : moved) {
            assertSame(outer, array.data().getParentWorkspace());
            assertEquals(DataType.DOUBLE, array.dataType());
            assertElements(array, 0, 1, 2, 3);
        }
    }

    @Test
    void emptyArraysAndStringsCanBeMadeInAWorkspace() {
        open("any", fixed(64));
        assertTrue(Nd4j.create(DataType.FLOAT, 0, 3).isEmpty());
        assertEquals("b", Nd4j.create("a", "b").dup().getString(1));
    }

    @Test
    void aMappedWorkspaceWritesToItsFile(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("mapped");
        MemoryWorkspace workspace =
                open("mapped", fixed(4096).policyLocation(LocationPolicy.MMAP).tempFilePath(file.toString()));
        counting(4);
        workspace.close();
        Nd4j.getWorkspaceManager().destroyWorkspace(workspace);
        assertEquals(3, ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.nativeOrder()).getDouble(24));

        open("again", fixed(0).policyLocation(LocationPolicy.MMAP).tempFilePath(file.toString()));
        assertElements(Nd4j.createUninitialized(DataType.DOUBLE, 4), 0, 1, 2, 3);
        // Windows cannot delete the folder while its file is mapped.
        destroyWorkspaces();
    }
}
