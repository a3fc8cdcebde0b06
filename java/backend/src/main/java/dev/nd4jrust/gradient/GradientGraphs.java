package dev.nd4jrust.gradient;

import org.nd4j.autodiff.samediff.ArrayHolder;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.array.SingleThreadArrayHolder;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * Steps in after SameDiff has copied a graph, and before it differentiates the copy.
 *
 * <p>SameDiff gives the copy a {@link SingleThreadArrayHolder}, and asks for a session before it stores an array there.
 * The last array that it stores before it starts is the seed of the gradient.
 */
public final class GradientGraphs {
    private GradientGraphs() {
    }

    /** Has a graph repaired in time, if it turns out to be such a copy. */
    public static void watch(SameDiff graph) {
        ArrayHolder arrays = graph.getVariablesArrays();
        if (arrays.getClass() == SingleThreadArrayHolder.class) {
            ArrayHolder watched = new SeedWatcher(graph);
            watched.initFrom(arrays);
            graph.setVariablesArrays(watched);
        }
    }

    private static final class SeedWatcher extends SingleThreadArrayHolder {
        private final SameDiff graph;

        SeedWatcher(SameDiff graph) {
            this.graph = graph;
        }

        @Override
        public void setArray(String name, INDArray array) {
            if (name.equals(Substitutes.SEED) && !Substitutes.isGradientGraph(graph)) {
                graph.getOps().values().forEach(NumberedGradients::substitute);
                graph.getVariables().replaceAll((key, variable) -> new PossibleLoss(variable));
            }
            super.setArray(name, array);
        }
    }
}
