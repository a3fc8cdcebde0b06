package dev.nd4jrust.tests.cuda;

import static dev.nd4jrust.tests.cuda.Copies.assertBytes;
import static dev.nd4jrust.tests.cuda.Copies.counting;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import dev.nd4jrust.memory.GpuHeap;
import dev.nd4jrust.memory.Gpus;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.concurrency.AffinityManager;
import org.nd4j.linalg.api.concurrency.AffinityManager.Location;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Data stays where it is until the other side needs it. */
final class ResidencyTest {
    private static final int LENGTH = 1000;
    private static final long BYTES = LENGTH * Double.BYTES;

    private final AffinityManager affinity = Nd4j.getAffinityManager();

    @Test
    void aChainOfOpsCopiesItsInputOnceAndItsResultOnce() {
        INDArray x = counting(LENGTH);
        assertEquals(Location.HOST, affinity.getActiveLocation(x));
        INDArray y = x.ulike();
        assertBytes(BYTES, 0, () -> y.assign(Transforms.abs(x.mul(-2).add(x)).addi(0.5)));
        assertEquals(Location.EVERYWHERE, affinity.getActiveLocation(x));
        assertEquals(Location.DEVICE, affinity.getActiveLocation(y));
        assertBytes(0, BYTES, () -> assertEquals(7.5, y.getDouble(7)));
        assertBytes(0, 0, () -> assertEquals(999.5 + 3, y.getDouble(999) + x.getDouble(3)));
    }

    @Test
    void aNewArrayIsZeroOnEitherSideWithoutACopy() {
        // The memory that they get has held other values.
        counting(LENGTH).addi(1).close();
        assertBytes(0, 0, () -> assertEquals(0, Nd4j.create(DataType.DOUBLE, LENGTH).getDouble(LENGTH - 1)));
        assertBytes(0, 8, () -> assertEquals(LENGTH, sum(Nd4j.create(DataType.DOUBLE, LENGTH).addi(1))));
        assertBytes(0, 8, () -> assertEquals(LENGTH, sum(Nd4j.createUninitialized(DataType.DOUBLE, LENGTH).assign(1))));
    }

    @Test
    void onlyTheRangeThatChangedIsCopied() {
        INDArray x = Nd4j.create(DataType.DOUBLE, LENGTH);
        x.putScalar(500, 3);
        assertBytes(8, 0, () -> x.get(interval(490, 510)).addi(1));
        assertBytes(0, 20 * 8, () -> assertEquals(4, x.getDouble(500)));
        assertEquals(23, Arrays.stream(x.toDoubleVector()).sum());
    }

    @Test
    void overwritingAllOnTheHostDownloadsNothing() {
        INDArray x = counting(LENGTH).addi(1);
        assertBytes(0, 0, () -> x.data().setData(new double[LENGTH]));
        assertEquals(0, sum(x));
    }

    @Test
    void anyMixOfWritesThroughViewsOnBothSidesIsKept() {
        Random random = new Random(1);
        double[] expected = new double[LENGTH];
        INDArray x = Nd4j.create(DataType.DOUBLE, LENGTH);
        for (int round = 1; round <= 300; round++) {
            int from = random.nextInt(LENGTH - 40);
            int step = 1 + random.nextInt(3);
            int action = random.nextInt(4);
            if (action == 0) {
                x.get(interval(from, LENGTH)).putScalar(1, round);
                expected[from + 1] = round;
            } else if (action == 1) {
                x.get(interval(from, step, from + 10 * step)).addi(round);
                for (int k = 0; k < 10; k++) {
                    expected[from + k * step] += round;
                }
            } else if (action == 2) {
                Nd4j.getMemoryManager().memcpy(Nd4j.createBuffer(x.data(), from, 20), x.dup().data().reallocate(20));
                System.arraycopy(expected, 0, expected, from, 20);
            } else {
                assertEquals(expected[from], x.getDouble(from), "round " + round);
            }
        }
        assertEquals(Arrays.stream(expected).sum(), sum(x));
        assertArrayEquals(expected, x.toDoubleVector());
    }

    @Test
    void copiesStayOnTheSideThatHasTheData() {
        INDArray onHost = counting(20);
        assertBytes(0, 0, () -> assertEquals(19, onHost.dup().getDouble(19)));
        INDArray onGpu = counting(LENGTH).addi(1);
        INDArray target = counting(LENGTH);
        assertBytes(0, 0, () -> {
            Nd4j.getMemoryManager().memcpy(target.data(), onGpu.dup().data().dup());
            target.get(interval(0, 4)).assign(onGpu.get(interval(4, 8)).dup());
        });
        assertArrayEquals(new double[] {5, 6, 7, 8, 5, 6}, Arrays.copyOf(target.toDoubleVector(), 6));
    }

    @Test
    void scalarsAndAxesAreNeverReadBackAndAreSentOnce() {
        INDArray x = counting(LENGTH).reshape(10, 10, 10).addi(0);
        Runnable sumOverAxes = () -> Nd4j.exec(DynamicCustomOp.builder("reduce_sum")
                .addInputs(x, Nd4j.createFromArray(0L, 2L))
                .build());
        sumOverAxes.run();
        assertBytes(0, 0, sumOverAxes);
        // There are more of them than the GPU keeps.
        INDArray total = Nd4j.create(DataType.DOUBLE, 1);
        assertBytes(0, 0, () -> {
            for (int k = 1; k <= 2500; k++) {
                total.addi(k).addi(Nd4j.scalar((double) -k + 0.5));
            }
        });
        assertEquals(1250, total.getDouble(0));
    }

    @Test
    void aSmallInputIsReadAfreshAfterItChanges() {
        INDArray small = counting(2);
        assertEquals(1, sum(small));
        small.putScalar(0, 5);
        assertEquals(6, sum(small));
        assertEquals(12, sum(small.addi(small)));
        assertEquals(1, sum(counting(2)));
    }

    @Test
    void aWorkspaceIsOneAllocationThatEveryCycleReuses() {
        long size = 1 << 20;
        WorkspaceConfiguration configuration =
                WorkspaceConfiguration.builder().initialSize(size).overallocationLimit(0).build();
        MemoryWorkspace workspace = Nd4j.getWorkspaceManager().createNewWorkspace(configuration, "residency");
        GpuHeap heap = GpuHeap.of(Gpus.current());
        long before = heap.liveBytes();
        for (int cycle = 1; cycle <= 20; cycle++) {
            workspace.notifyScopeEntered();
            INDArray ones = Nd4j.create(DataType.DOUBLE, LENGTH).addi(1);
            double scale = cycle;
            assertBytes(0, 8, () -> assertEquals(LENGTH * (scale + 1), sum(ones.mul(scale).add(ones))));
            workspace.close();
        }
        long grown = heap.liveBytes() - before;
        assertTrue(grown < size + BYTES * 2, grown + " more bytes are held");
        long held = heap.liveBytes();
        Nd4j.getWorkspaceManager().destroyWorkspace(workspace);
        assertTrue(heap.liveBytes() <= held - size);
    }

    @Test
    void ensureLocationCopiesAhead() {
        INDArray x = counting(LENGTH);
        assertBytes(BYTES, 0, () -> affinity.ensureLocation(x, Location.DEVICE));
        assertBytes(0, 0, () -> x.addi(1));
        assertBytes(0, BYTES, () -> affinity.ensureLocation(x, Location.HOST));
        assertBytes(0, 0, () -> assertEquals(1, x.getDouble(0)));
    }

    @Test
    void stringsPassThroughTheGpu() {
        INDArray words = Nd4j.create("a", "bb", "ccc");
        INDArray taken = Nd4j.exec(DynamicCustomOp.builder("gather")
                .addInputs(words, Nd4j.createFromArray(2, 0))
                .build())[0];
        assertEquals("ccc a", taken.getString(0) + " " + taken.getString(1));
    }

    @Test
    void anIndexOutOfRangeThrowsFromItsOwnOpAndLeavesTheGpuUsable() {
        INDArray x = counting(LENGTH);
        INDArray indices = Nd4j.createFromArray(1, LENGTH - 1).addi(1);
        for (DynamicCustomOp op : new DynamicCustomOp[] {
            DynamicCustomOp.builder("gather").addInputs(x, indices).build(),
            DynamicCustomOp.builder("scatter_add").addInputs(x, indices, counting(2)).addOutputs(x).build(),
        }) {
            String message = assertThrows(RuntimeException.class, () -> Nd4j.exec(op)).getMessage();
            assertTrue(message.contains("index 1000 is out of range"), message);
        }
        assertEquals(LENGTH * (LENGTH - 1) / 2, sum(x));
    }

    private static double sum(INDArray array) {
        return array.sumNumber().doubleValue();
    }
}
