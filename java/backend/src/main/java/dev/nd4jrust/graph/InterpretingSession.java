package dev.nd4jrust.graph;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.nd4j.autodiff.listeners.At;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.config.SDValue;
import org.nd4j.autodiff.samediff.config.SDValueType;
import org.nd4j.autodiff.samediff.internal.InferenceSession;
import org.nd4j.autodiff.samediff.internal.Variable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** SameDiff's interpreter, without its leak and its uses of stale arrays. */
class InterpretingSession extends InferenceSession {
    private static final int LEAST_FREED_TO_PRUNE = 1 << 10;

    InterpretingSession(SameDiff graph) {
        super(graph);
    }

    @Override
    protected final Map<String, INDArray> preprocessPlaceholders(Map<String, INDArray> placeholders, At at) {
        if (freedArrays.size() > LEAST_FREED_TO_PRUNE + 4 * nodeValueOutputs.size()) {
            forgetUnreachableArrays();
        }
        return super.preprocessPlaceholders(placeholders, at);
    }

    /** A merge takes whichever input has a value, and the interpreter would leave it those of earlier runs. */
    @Override
    protected final void initSubgraph(Set<String> variables) {
        super.initSubgraph(variables);
        nodeValueOutputs.entrySet().removeIf(entry -> subgraph.contains(entry.getKey().getVariable())
                && entry.getValue() != null && entry.getValue().getSdValueType() == SDValueType.TENSOR);
    }

    /**
     * Returns the placeholders, each of its variable's type. The interpreter would cast them too, but would then put
     * the caller's array in its cache, and later write over it.
     */
    final Map<String, INDArray> cast(Map<String, INDArray> placeholders) {
        Map<String, INDArray> cast = new HashMap<>(placeholders);
        cast.replaceAll((name, array) -> {
            Variable variable = sameDiff.getVariables().get(name);
            DataType type = variable == null ? DataType.UNKNOWN : variable.getVariable().dataType();
            boolean castable = type.isNumerical() || type == DataType.BOOL;
            boolean differs = castable && array != null && array.dataType() != type;
            return differs ? getMmgr().allocate(false, type, array.shape()).assign(array) : array;
        });
        return cast;
    }

    /** The interpreter keeps the id of every array that it ever released, lest it release one twice. */
    private void forgetUnreachableArrays() {
        Set<Long> reachable = new HashSet<>();
        for (SDValue value : nodeValueOutputs.values()) {
            List<INDArray> arrays = value == null ? null : value.getListValue();
            if (arrays != null) {
                arrays.stream().filter(array -> array != null).forEach(array -> reachable.add(array.getId()));
            }
        }
        freedArrays.retainAll(reachable);
    }
}
