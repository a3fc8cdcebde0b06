package dev.nd4jrust.graph;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.VariableType;
import org.nd4j.autodiff.samediff.internal.SameDiffOp;
import org.nd4j.autodiff.samediff.internal.Variable;
import org.nd4j.linalg.api.ops.impl.controlflow.compat.BaseCompatOp;
import org.nd4j.linalg.api.ops.impl.shape.tensorops.BaseTensorOp;

/**
 * A gradient graph as {@code fit} needs it, in one op. It has the same placeholders and parameters, and of the other
 * variables only those that a training step reads: the gradients, the losses and what is evaluated.
 */
final class CondensedGraph {
    private final SameDiff gradients;
    private final List<Object> outline;
    /** Null if the gradient graph must be interpreted. */
    private final SameDiff condensed;

    CondensedGraph(SameDiff model, SameDiff gradients) {
        this.gradients = gradients;
        outline = outline(model, gradients);
        condensed = condense(model, gradients);
    }

    boolean isFor(SameDiff model, SameDiff current) {
        return current == gradients && outline.equals(outline(model, current));
    }

    /** Returns the graph on which to train. */
    SameDiff graph() {
        if (condensed == null) {
            return gradients;
        }
        condensed.setVariablesArrays(gradients.getVariablesArrays());
        return condensed;
    }

    /** Returns all that the condensed graph copies. The plan behind its op checks the rest. */
    private static List<Object> outline(SameDiff model, SameDiff gradients) {
        List<Object> outline = new ArrayList<>(model.getLossVariables());
        outline.add(evaluated(model));
        outline.add(gradients.getOps().size());
        for (Variable variable : gradients.getVariables().values()) {
            if (isCopied(variable.getVariable())) {
                outline.add(variable.getName());
                outline.add(variable.getVariable().getVariableType());
                outline.add(variable.getVariable().dataType());
                outline.add(variable.getGradient() == null ? null : variable.getGradient().name());
            }
        }
        return outline;
    }

    private static SameDiff condense(SameDiff model, SameDiff gradients) {
        List<Variable> trained = gradients.getVariables().values().stream()
                .filter(variable -> variable.getVariable().getVariableType() == VariableType.VARIABLE)
                .filter(variable -> variable.getGradient() != null).collect(Collectors.toList());
        Set<String> results = new LinkedHashSet<>();
        trained.forEach(variable -> results.add(variable.getGradient().name()));
        results.addAll(evaluated(model));
        if (trained.isEmpty() || !results.stream().allMatch(name -> producer(gradients, name) != null)) {
            return null;
        }
        Set<String> needed = withAncestors(gradients, results);
        // SameDiff reports a loss only if it comes by it on the way to the gradients.
        model.getLossVariables().stream().filter(needed::contains).forEach(results::add);
        List<String> placeholders = gradients.inputs().stream().filter(needed::contains).collect(Collectors.toList());
        if (placeholders.isEmpty() || needed.stream().anyMatch(name -> isControlFlow(producer(gradients, name)))) {
            return null;
        }

        SameDiff condensed = SameDiff.create();
        for (SDVariable variable : gradients.variables()) {
            if (isCopied(variable) || results.contains(variable.name())) {
                condensed.addVariable(new SDVariable(
                        variable.name(), variable.getVariableType(), condensed, null, variable.dataType()));
            }
        }
        for (Variable variable : trained) {
            SDVariable gradient = condensed.getVariable(variable.getGradient().name());
            condensed.setGradientForVariableName(variable.getName(), gradient);
        }
        GradientsOp op = new GradientsOp(condensed, gradients, placeholders, List.copyOf(results));
        condensed.addOutgoingFor(results.toArray(String[]::new), op);
        return condensed;
    }

    private static boolean isCopied(SDVariable variable) {
        return variable.isPlaceHolder() || variable.getVariableType() == VariableType.VARIABLE;
    }

    private static List<String> evaluated(SameDiff model) {
        var evaluations = model.getTrainingConfig().getTrainEvaluations();
        return evaluations == null ? List.of() : List.copyOf(evaluations.keySet());
    }

    private static Set<String> withAncestors(SameDiff graph, Collection<String> names) {
        Set<String> found = new LinkedHashSet<>(names);
        Deque<String> unvisited = new ArrayDeque<>(names);
        while (!unvisited.isEmpty()) {
            SameDiffOp op = producer(graph, unvisited.pop());
            if (op != null && op.getInputsToOp() != null) {
                op.getInputsToOp().stream().filter(found::add).forEach(unvisited::push);
            }
        }
        return found;
    }

    private static SameDiffOp producer(SameDiff graph, String name) {
        Variable variable = graph.getVariables().get(name);
        return variable == null ? null : graph.getOps().get(variable.getOutputOfOp());
    }

    private static boolean isControlFlow(SameDiffOp op) {
        return op != null && (op.getOp() instanceof BaseCompatOp || op.getOp() instanceof BaseTensorOp
                || op.getControlDeps() != null && !op.getControlDeps().isEmpty());
    }
}
