package dev.nd4jrust.exec;

import dev.nd4jrust.gradient.Substitutes;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.impl.reduce.bp.BaseReductionBp;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.bp.BaseArithmeticBackpropOp;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.factory.Nd4j;

/**
 * SameDiff starts the gradient of a loss of any shape from a scalar, which stands for all of its elements. This spreads
 * it over the loss's shape for the gradient ops, which would refuse it.
 */
final class ScalarSeeds {
    private ScalarSeeds() {
    }

    /** Whether this is a gradient op that starts from the scalar, and does not broadcast by its nature. */
    static boolean needsSpreading(DifferentialFunction op) {
        return op.getSameDiff() != null && op.opName().endsWith("_bp")
                && !(op instanceof BaseReductionBp || op instanceof BaseArithmeticBackpropOp)
                && Arrays.stream(op.args()).anyMatch(Substitutes::isSeed);
    }

    /** Finds the loss's shape from its op, whose inputs the gradient op has too. It does nothing if in doubt. */
    static void spread(DifferentialFunction backward, NamedCall call) {
        SameDiff graph = backward.getSameDiff();
        List<String> names = List.of(backward.argNames());
        List<SDVariable> losses = graph.getVariables().get(names.get(0)).getInputsForOp().stream()
                .map(graph::getOpById)
                .filter(forward -> forward instanceof CustomOp && names.containsAll(List.of(forward.argNames())))
                .flatMap(forward -> Arrays.stream(forward.outputVariables()))
                .filter(result -> isSeedAmong(gradientOf(result), names))
                .collect(Collectors.toList());
        if (losses.size() == 1) {
            SDVariable loss = losses.get(0);
            DifferentialFunction forward = graph.getVariableOutputOp(loss.name());
            int result = List.of(forward.outputVariablesNames()).indexOf(loss.name());
            long[] shape = shapes(forward, names, call).get(result).getShape();
            int position = names.indexOf(gradientOf(loss).name());
            INDArray seed = call.inputs.get(position);
            call.inputs.set(position, Nd4j.createUninitialized(seed.dataType(), shape).assign(seed));
        }
    }

    private static SDVariable gradientOf(SDVariable variable) {
        return variable.getSameDiff().getVariables().get(variable.name()).getGradient();
    }

    private static boolean isSeedAmong(SDVariable gradient, List<String> names) {
        return gradient != null && names.contains(gradient.name()) && Substitutes.isSeed(gradient);
    }

    private static List<LongShapeDescriptor> shapes(DifferentialFunction forward, List<String> names, NamedCall call) {
        CustomOp op = (CustomOp) forward;
        INDArray[] inputs = Arrays.stream(forward.argNames())
                .map(name -> call.inputs.get(names.indexOf(name)))
                .toArray(INDArray[]::new);
        RustOpContext context = new RustOpContext();
        context.setArgs(inputs, op.iArgs(), op.dArgs(), op.tArgs(), op.bArgs());
        return CustomOps.outputShapes(op, context);
    }
}
