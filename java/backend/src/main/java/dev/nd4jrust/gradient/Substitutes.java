package dev.nd4jrust.gradient;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.imports.converters.ImportClassMapping;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.shape.CreateView;
import org.nd4j.linalg.api.ops.impl.transforms.dtype.Cast;
import org.nd4j.linalg.api.ops.impl.transforms.dtype.MinMaxDataType;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.bp.AddBpOp;

/**
 * Subclasses of the ops whose gradients nd4j-api gets wrong.
 *
 * <p>SameDiff differentiates a copy of a graph, and makes each op of the copy by its name, through a public table of
 * classes. These take the faulty classes' places there. They build gradients from nd4j-api's own ops alone, so a saved
 * graph still loads on any backend.
 */
public final class Substitutes {
    /** The variable that SameDiff starts a gradient from: a scalar 1. */
    private static final String SEED = "one-var";

    private Substitutes() {
    }

    /** Enters the classes in SameDiff's table. */
    public static void register() {
        // The last two are missing from the table, so that a graph that holds one cannot be copied.
        Stream.of(AlgebraGradients.all(), FormulaGradients.all(), LossGradients.all(), MovementGradients.all(),
                        List.of(new LstmGradient(), new MinMaxDataType(), new CreateView()))
                .flatMap(List::stream)
                .forEach(op -> ImportClassMapping.getOpNameMapping().put(op.opName(), op));
    }

    /** Whether SameDiff made this graph to compute another's gradients. */
    public static boolean isGradientGraph(SameDiff graph) {
        return graph.hasVariable(SEED);
    }

    /** Whether this is the gradient of a loss with respect to itself. */
    public static boolean isSeed(SDVariable gradient) {
        DifferentialFunction source = gradient.getSameDiff().getVariableOutputOp(gradient.name());
        return source instanceof Cast ? isSeed(source.arg()) : gradient.name().equals(SEED);
    }

    /** The gradient for one of an op's results, in that result's shape: SameDiff starts a loss with a scalar. */
    static SDVariable incoming(DifferentialFunction op, List<SDVariable> gradients, int result) {
        SDVariable gradient = gradients.get(result);
        return isSeed(gradient) ? op.getSameDiff().onesLike(op.outputVariables()[result]) : gradient;
    }

    /** Sums a gradient over the axes along which {@code operand} was broadcast. */
    static SDVariable unbroadcast(SDVariable gradient, SDVariable operand) {
        return new AddBpOp(operand.getSameDiff(), operand, gradient, gradient).outputVariables()[0];
    }

    /** Some of an op's integer arguments. */
    static int[] ints(DynamicCustomOp op, int from, int to) {
        return Arrays.stream(op.iArgs(), from, to).mapToInt(Math::toIntExact).toArray();
    }
}
