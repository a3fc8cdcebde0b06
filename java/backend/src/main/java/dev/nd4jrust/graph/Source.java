package dev.nd4jrust.graph;

import java.util.Map;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.VariableType;
import org.nd4j.autodiff.samediff.internal.Variable;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Where an input of a plan is found. It is looked up for each run, since the graph may be given another array. */
interface Source {
    /** Returns the array, or null if there is none any more. */
    INDArray array(Map<String, INDArray> placeholders);

    /** Returns the source of a placeholder, a variable or a constant. */
    static Source named(SameDiff graph, String name) {
        return placeholders -> {
            Variable variable = graph.getVariables().get(name);
            VariableType type = variable == null ? VariableType.ARRAY : variable.getVariable().getVariableType();
            switch (type) {
                case PLACEHOLDER:
                    return placeholders.get(name);
                case VARIABLE:
                    return graph.getVariablesArrays().getArray(name);
                case CONSTANT:
                    return graph.getConstantArrays().getArray(name);
                default:
                    return null;
            }
        };
    }
}
