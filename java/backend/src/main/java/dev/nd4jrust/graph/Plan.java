package dev.nd4jrust.graph;

import dev.nd4jrust.exec.OpChecks;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.nd4j.autodiff.samediff.config.SDValue;
import org.nd4j.autodiff.samediff.internal.SessionMemMgr;
import org.nd4j.linalg.api.ndarray.INDArray;

/** A recorded run of a graph, which Rust repeats in one call. */
final class Plan {
    private final NativeGraph calls;
    private final List<Node> nodes;
    private final List<Source> sources;
    private final Results results;
    private final Set<String> computed;

    Plan(NativeGraph calls, List<Node> nodes, List<Source> sources, Results results) {
        this.calls = calls;
        this.nodes = nodes;
        this.sources = sources;
        this.results = results;
        computed = nodes.stream().flatMap(node -> node.outputs().stream()).collect(Collectors.toSet());
    }

    /** Returns the names of the variables that the graph's ops compute, whether or not they are ever stored. */
    Set<String> computed() {
        return computed;
    }

    /** Tells whether the graph still has the ops that were recorded. */
    boolean isCurrent() {
        for (Node node : nodes) {
            if (!node.isCurrent()) {
                return false;
            }
        }
        return true;
    }

    /**
     * Returns the requested variables.
     *
     * @throws RuntimeException if the plan no longer fits the graph or its arrays, or if an op fails
     */
    Map<String, SDValue> run(Map<String, INDArray> placeholders, SessionMemMgr memory) {
        if (!isCurrent()) {
            throw new IllegalStateException("The graph has been edited");
        }
        INDArray[] inputs = new INDArray[sources.size()];
        for (int position = 0; position < inputs.length; position++) {
            inputs[position] = usable(sources.get(position).array(placeholders));
        }
        INDArray[] outputs = results.allocate(memory);
        Map<String, SDValue> values = results.byName(placeholders, outputs);
        calls.run(inputs, outputs);
        return values;
    }

    void close() {
        calls.close();
    }

    static INDArray usable(INDArray array) {
        if (array == null) {
            throw new IllegalStateException("An input of the graph has no array any more");
        }
        OpChecks.requireInScope("graph", array);
        return array;
    }
}
