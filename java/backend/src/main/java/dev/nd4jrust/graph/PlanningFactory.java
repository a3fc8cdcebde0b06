package dev.nd4jrust.graph;

import dev.nd4jrust.gradient.GradientGraphs;
import org.nd4j.autodiff.samediff.InferenceFactory;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.internal.InferenceSession;

/**
 * Gives SameDiff sessions that plan a graph once and then run it in one native call. The backend installs it as it
 * starts. {@code SameDiff.bindInferenceFactory(new SameDiff.DefaultInferenceFactory())} brings back SameDiff's own.
 */
public final class PlanningFactory implements InferenceFactory {
    /** Makes a factory. */
    public PlanningFactory() {
    }

    /** Makes this SameDiff's factory, unless the user has chosen another. */
    public static void install() {
        if (SameDiff.getInferenceFactory().getClass() == SameDiff.DefaultInferenceFactory.class) {
            SameDiff.bindInferenceFactory(new PlanningFactory());
        }
    }

    @Override
    public InferenceSession create(SameDiff graph) {
        // SameDiff would keep a session for every thread that ever called it.
        graph.getSessions().values().removeIf(PlanningSession::isOrphan);
        FitHook.install(graph);
        GradientGraphs.watch(graph);
        return new PlanningSession(graph);
    }
}
