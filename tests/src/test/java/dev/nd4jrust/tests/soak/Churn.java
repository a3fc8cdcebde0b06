package dev.nd4jrust.tests.soak;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.memory.enums.LearningPolicy;
import org.nd4j.linalg.api.memory.enums.SpillPolicy;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.AsyncDataSetIterator;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.ViewIterator;
import org.nd4j.linalg.factory.Nd4j;

/** Arrays and workspaces that come and go. Each array holds one known value, so another's memory would show. */
final class Churn {
    private static final int REPEATS = 20;
    private static final WorkspaceConfiguration GROWING = WorkspaceConfiguration.builder()
            .policyLearning(LearningPolicy.FIRST_LOOP)
            .policySpill(SpillPolicy.REALLOCATE)
            .build();

    private final Checks checks;
    private final AtomicReferenceArray<Map.Entry<Integer, INDArray>> shared = new AtomicReferenceArray<>(4);

    Churn(Checks checks) {
        this.checks = checks;
    }

    /** From one element to two megabytes, with as many in each doubling. */
    private static INDArray filled(int value, Random random) {
        long length = (long) Math.pow(2, 19 * random.nextDouble());
        return Nd4j.valueArrayOf(new long[] {length}, value, DataType.FLOAT);
    }

    void dropArrays(Random random) {
        List<INDArray> kept = new ArrayList<>();
        for (int value = 0; value < REPEATS; value++) {
            INDArray array = filled(value, random);
            kept.add(array.add(array).subi(1));
            if (random.nextBoolean()) {
                array.close();
            }
        }
        for (int value = 0; value < REPEATS; value++) {
            checks.requireEveryElement(2 * value - 1, kept.get(value), "a sum");
        }
    }

    void nestWorkspaces(Random random) {
        MemoryWorkspace outer = Nd4j.getWorkspaceManager().getAndActivateWorkspace(GROWING, "outer");
        MemoryWorkspace inner = Nd4j.getWorkspaceManager().getWorkspaceForCurrentThread(GROWING, "inner");
        List<INDArray> moved = new ArrayList<>();
        for (int value = 0; value < REPEATS; value++) {
            inner.notifyScopeEntered();
            INDArray leaked = filled(value, random).muli(3);
            moved.add(leaked.leverage());
            inner.close();
            checks.requireRefused("an element from a closed workspace", () -> leaked.getDouble(0));
        }
        for (int value = 0; value < REPEATS; value++) {
            checks.requireEveryElement(3 * value, moved.get(value), "an array that was moved outwards");
        }
        outer.close();
        Nd4j.getWorkspaceManager().destroyWorkspace(random.nextBoolean() ? outer : inner);
    }

    /** Batches come from a short-lived thread, through a circular workspace. */
    void prefetch(Random random) {
        int rows = 1 + random.nextInt(8);
        INDArray numbers = Nd4j.arange(REPEATS).castTo(DataType.FLOAT).reshape(-1, 1).repeat(0, rows);
        DataSet all = new DataSet(numbers.repeat(1, 1 + random.nextInt(500)), numbers);
        AsyncDataSetIterator batches = new AsyncDataSetIterator(new ViewIterator(all, rows), 2, true);
        for (int value = 0; value < REPEATS; value++) {
            checks.require(batches.hasNext(), "batch " + value + " is missing");
            checks.requireEveryElement(value, batches.next().getFeatures(), "a prefetched batch");
        }
        batches.shutdown();
    }

    void closeWhatOthersUse(Random random) {
        for (int repeat = 0; repeat < REPEATS; repeat++) {
            int value = random.nextInt(1000);
            Map.Entry<Integer, INDArray> fresh = Map.entry(value, filled(value, random));
            Map.Entry<Integer, INDArray> old = shared.getAndSet(random.nextInt(shared.length()), fresh);
            if (old != null) {
                old.getValue().close();
            }
            Map.Entry<Integer, INDArray> used = shared.get(random.nextInt(shared.length()));
            if (used != null) {
                useUnlessClosed(used.getKey(), used.getValue());
            }
        }
    }

    private void useUnlessClosed(int value, INDArray array) {
        try {
            checks.requireEveryElement(value, array.assign(value).putScalar(0, value), "a shared array");
        } catch (IllegalStateException | IllegalArgumentException refusal) {
            checks.require(array.wasClosed(), "an open array was refused: " + refusal);
        }
    }

    void dropShared() {
        for (int slot = 0; slot < shared.length(); slot++) {
            shared.set(slot, null);
        }
    }
}
