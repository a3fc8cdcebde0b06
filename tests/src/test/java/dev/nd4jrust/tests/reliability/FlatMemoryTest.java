package dev.nd4jrust.tests.reliability;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.tests.ChildJvm;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.AddOp;
import org.nd4j.linalg.factory.Nd4j;

/** Loops that would leak, each in a JVM whose resident memory is watched. */
final class FlatMemoryTest {
    private static final int MILLION = 1_000_000;

    /** Enough for the allocator's reserve of 32 MB while it is idle, or for the JVM's compiler. */
    private static final long MOST_SETTLED_GROWTH = 64;

    @Test
    void droppedArraysAreFreedThoughALargeHeapIsIdle() {
        System.out.print(ChildJvm.with("-Xms4g", "-Xmx4g").run(DroppedArrays.class));
    }

    /** The heap is resident from the start, and too small to hide a leak of its own. */
    @ParameterizedTest
    @EnumSource
    void residentMemoryStaysFlat(Loop loop) {
        System.out.print(ChildJvm.with("-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch").run(Loops.class, loop.name()));
    }

    /** Memory that goes back once the program is idle is not growth. */
    private static long settledGrowth(long baseline) throws InterruptedException {
        for (int attempt = 0; attempt < 100; attempt++) {
            if (Footprint.residentMegabytes() - baseline < MOST_SETTLED_GROWTH) {
                break;
            }
            Footprint.settledOffHeapMegabytes();
        }
        return Footprint.residentMegabytes() - baseline;
    }

    /** Drops 2 GB in arrays of each size, and makes too little on the heap for the JVM to collect by itself. */
    static final class DroppedArrays {
        private static final long MOST_GROWTH = 900;

        private DroppedArrays() {
        }

        public static void main(String[] args) throws InterruptedException {
            // The first collection touches the JVM's own tables, which are in proportion to the heap.
            Footprint.settledOffHeapMegabytes();
            long baseline = Footprint.residentMegabytes();
            long peak = 0;
            for (long bytes : new long[] {100_000, 700_000, 30_000_000}) {
                for (long dropped = 0; dropped < 2_000_000_000L; dropped += bytes) {
                    Nd4j.zeros(DataType.INT8, bytes);
                    if (dropped % 20_000_000 < bytes) {
                        peak = Math.max(peak, Footprint.residentMegabytes() - baseline);
                        assertTrue(peak < MOST_GROWTH, peak + " MB with arrays of " + bytes + " bytes");
                    }
                }
            }
            long settled = settledGrowth(baseline);
            System.out.println("Dropped arrays: " + peak + " MB more at the peak, and " + settled + " MB when idle");
            assertTrue(settled < MOST_SETTLED_GROWTH);
        }
    }

    /** Runs the loop that its argument names. */
    static final class Loops {
        private Loops() {
        }

        public static void main(String[] args) throws InterruptedException {
            Loop loop = Loop.valueOf(args[0]);
            IntConsumer turn = loop.prepare();
            long baseline = 0;
            long heldBefore = 0;
            for (int number = 0; number < loop.turns; number++) {
                if (number == loop.turns / 10) {
                    heldBefore = Footprint.settledOffHeapMegabytes();
                    Nd4j.getMemoryManager().purgeCaches();
                    baseline = Footprint.residentMegabytes();
                }
                turn.accept(number);
            }
            long held = Footprint.settledOffHeapMegabytes() - heldBefore;
            Nd4j.getMemoryManager().purgeCaches();
            long growth = settledGrowth(baseline);
            System.out.println(loop + ": " + growth + " MB more resident, and " + held + " MB more in arrays");
            assertTrue(growth < MOST_SETTLED_GROWTH && held < 8);
        }
    }

    enum Loop {
        DISTINCT_SHAPES(MILLION) {
            @Override
            IntConsumer prepare() {
                INDArray storage = Nd4j.ones(DataType.FLOAT, 2 * MILLION);
                return number -> {
                    INDArray view = Nd4j.create(storage.data(), new long[] {2}, new long[] {number + 1}, 0, 'c');
                    assertEquals(2, view.sumNumber().intValue());
                    INDArray empty = Nd4j.create(DataType.FLOAT, number, 0);
                    assertEquals(number, empty.shapeInfoDataBuffer().getLong(1));
                };
            }
        },
        OP_CONTEXTS(MILLION) {
            @Override
            IntConsumer prepare() {
                INDArray input = Nd4j.ones(DataType.FLOAT, 4);
                AddOp add = new AddOp();
                return number -> {
                    OpContext context = Nd4j.getExecutioner().buildContext();
                    context.setInputArrays(input, input);
                    context.setOutputArrays(input.ulike());
                    assertEquals(2, Nd4j.exec(add, context)[0].getInt(3));
                };
            }
        },
        INFERENCES(MILLION) {
            @Override
            IntConsumer prepare() {
                SameDiff graph = smallGraph();
                return number -> infer(graph, number);
            }
        },
        THREADS(10_000) {
            @Override
            IntConsumer prepare() {
                WorkspaceConfiguration small = WorkspaceConfiguration.builder().initialSize(1 << 18).build();
                SameDiff graph = smallGraph();
                Runnable work = () -> {
                    infer(graph, 1);
                    assertEquals(1000, Nd4j.rand(DataType.FLOAT, 1000).gte(0).castTo(DataType.INT32).sum().getInt(0));
                    MemoryWorkspace workspace = Nd4j.getWorkspaceManager().getAndActivateWorkspace(small, "own");
                    assertEquals(0, Nd4j.zeros(DataType.FLOAT, 1 << 15).getInt(0));
                    workspace.close();
                };
                return number -> CompletableFuture.runAsync(work, task -> new Thread(task).start()).join();
            }
        };

        private final int turns;

        Loop(int turns) {
            this.turns = turns;
        }

        abstract IntConsumer prepare();

        private static SameDiff smallGraph() {
            SameDiff graph = SameDiff.create();
            SDVariable input = graph.placeHolder("input", DataType.FLOAT, -1, 4);
            input.mmul(graph.var("weights", Nd4j.ones(DataType.FLOAT, 4, 2))).add("output", 1);
            return graph;
        }

        private static void infer(SameDiff graph, int number) {
            INDArray input = Nd4j.valueArrayOf(new long[] {1, 4}, number, DataType.FLOAT);
            assertEquals(4 * number + 1, graph.outputSingle(Map.of("input", input), "output").getInt(0, 1));
        }
    }
}
