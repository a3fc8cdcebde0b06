package dev.nd4jrust.graph;

import dev.nd4jrust.random.RandomState;
import java.util.List;
import java.util.Map;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.factory.Nd4j;

/** What it takes to do a plan's run again. It is made just before that run. */
final class PlannedRun {
    final Planning planning;
    final Plan plan;
    final List<String> variables;
    final Map<String, INDArray> placeholders;
    private final Random random = Nd4j.getRandom();
    private final long rootState = random instanceof RandomState ? random.rootState() : 0;
    private final long nodeState = random instanceof RandomState ? random.nodeState() : 0;

    PlannedRun(Planning planning, Plan plan, List<String> variables, Map<String, INDArray> placeholders) {
        this.planning = planning;
        this.plan = plan;
        this.variables = List.copyOf(variables);
        this.placeholders = placeholders;
    }

    /** Tells whether the run computed a variable, and did not return it. */
    boolean hasDropped(String variable) {
        return plan.computed().contains(variable) && !variables.contains(variable);
    }

    boolean isRepeatable() {
        return plan.isCurrent() && placeholders.values().stream().noneMatch(PlannedRun::mayBeGone);
    }

    /** Runs {@code work} with the random numbers that this run had, and leaves the generator as it finds it. */
    void repeat(Runnable work) {
        if (!(random instanceof RandomState)) {
            work.run();
            return;
        }
        long root = random.rootState();
        long node = random.nodeState();
        random.setStates(rootState, nodeState);
        try {
            work.run();
        } finally {
            random.setStates(root, node);
        }
    }

    private static boolean mayBeGone(INDArray array) {
        return array.isAttached() || array.wasClosed();
    }
}
