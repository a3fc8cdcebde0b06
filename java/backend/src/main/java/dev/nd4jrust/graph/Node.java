package dev.nd4jrust.graph;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.VariableType;
import org.nd4j.autodiff.samediff.internal.SameDiffOp;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.BaseOp;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.ops.impl.summarystats.Variance;

/**
 * An op of a graph as it was when it was recorded. SameDiff tells nobody of edits, and hands out its insides, so a plan
 * compares each of its ops with the graph before each run.
 */
final class Node {
    private final SameDiff graph;
    private final String name;
    private final DifferentialFunction function;
    private final List<String> inputs;
    private final List<String> outputs;
    private final List<String> controls;
    private final SDVariable[] results;
    private final DataType[] types;
    /** The arrays that the op's call did not get. Java may have turned their values into its arguments. */
    private final List<Supplier<INDArray>> settings;
    private final Object[] arguments;

    Node(SameDiff graph, DifferentialFunction function, List<Supplier<INDArray>> settings) {
        this.graph = graph;
        this.function = function;
        name = function.getOwnName();
        SameDiffOp op = graph.getOps().get(name);
        inputs = copyOf(op.getInputsToOp());
        outputs = copyOf(op.getOutputsOfOp());
        controls = copyOf(op.getControlDeps());
        results = outputs.stream().map(graph::getVariable).toArray(SDVariable[]::new);
        types = Arrays.stream(results).map(SDVariable::dataType).toArray(DataType[]::new);
        this.settings = settings;
        arguments = arguments();
    }

    List<String> outputs() {
        return outputs;
    }

    boolean isCurrent() {
        SameDiffOp op = graph.getOps().get(name);
        if (op == null || op.getOp() != function || !Objects.equals(inputs, op.getInputsToOp())
                || !outputs.equals(op.getOutputsOfOp()) || !Objects.equals(controls, op.getControlDeps())) {
            return false;
        }
        for (int index = 0; index < results.length; index++) {
            if (results[index].getVariableType() != VariableType.ARRAY || results[index].dataType() != types[index]) {
                return false;
            }
        }
        return Arrays.deepEquals(arguments, arguments());
    }

    private Object[] arguments() {
        if (function instanceof CustomOp) {
            CustomOp op = (CustomOp) function;
            return new Object[] {op.iArgs(), op.tArgs(), op.bArgs(), op.dArgs(), settingValues()};
        }
        BaseOp op = (BaseOp) function;
        return new Object[] {
            op.extraArgs() == null ? null : op.extraArgs().clone(),
            valuesOf(op.dimensions()),
            settingValues(),
            op instanceof ReduceOp && ((ReduceOp) op).isKeepDims(),
            op instanceof Variance && ((Variance) op).isBiasCorrected()};
    }

    private double[][] settingValues() {
        double[][] values = new double[settings.size()][];
        for (int index = 0; index < values.length; index++) {
            values[index] = valuesOf(settings.get(index).get());
        }
        return values;
    }

    private static double[] valuesOf(INDArray array) {
        double[] values = new double[array == null ? 0 : (int) array.length()];
        Arrays.setAll(values, index -> array.getDouble(index));
        return values;
    }

    private static List<String> copyOf(List<String> names) {
        return names == null ? null : new ArrayList<>(names);
    }
}
