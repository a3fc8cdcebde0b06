package dev.nd4jrust.gradient;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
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
 * <p>SameDiff differentiates a copy of a graph, and makes each op of the copy through a public table of classes. These
 * take the faulty classes' places in such copies. A graph that is built, imported or loaded keeps nd4j-api's classes,
 * but for the few ops that nd4j-api cannot load.
 */
public final class Substitutes {
    /** The ops that have a substitute in copies alone. They are spelled out, so that no op class need be loaded. */
    public static final Set<String> NAMES = Set.of(
            "absolute_difference_loss", "batch_to_space", "batched_gemm", "batchnorm", "clipbynorm", "clipbyvalue",
            "cosine_distance_loss", "cross", "dynamic_stitch", "flatten", "gather", "hinge_loss", "huber_loss",
            "l2_loss", "log_loss", "log_poisson_loss", "log_softmax", "matrix_inverse", "mean_pairwssqerr_loss",
            "mean_sqerr_loss", "meshgrid", "minimum", "pad", "reduce_logsumexp", "resize_bilinear", "set_shape",
            "sigm_cross_entropy_loss", "softmax_cross_entropy_loss", "softmax_cross_entropy_loss_with_logits",
            "sparse_softmax_cross_entropy_loss_with_logits", "tensordot", "tf_atan2");

    /** The variable that SameDiff starts a gradient from: a scalar 1. */
    static final String SEED = "one-var";

    private Substitutes() {
    }

    /** The name under which an op's substitute is entered. */
    public static String alias(String name) {
        return "copy of " + name;
    }

    /** Enters the classes in SameDiff's table. */
    public static void register() {
        Map<String, DifferentialFunction> table = ImportClassMapping.getOpNameMapping();
        Stream.of(AlgebraGradients.all(), FormulaGradients.all(), LossGradients.all(), MovementGradients.all())
                .flatMap(List::stream)
                .forEach(op -> table.put(alias(op.opName().toLowerCase(Locale.ROOT)), op));
        // nd4j-api cannot load the first three, and has left the last two out of the table.
        Stream.of(new LstmGradient(), new MovementGradients.OfRepeat(), new MovementGradients.OfCol2Im(),
                        new MinMaxDataType(), new CreateView())
                .forEach(op -> table.put(op.opName(), op));
    }

    /** Whether SameDiff made this graph to compute another's gradients. */
    public static boolean isGradientGraph(SameDiff graph) {
        return graph.hasVariable(SEED);
    }

    /** Whether this is the gradient of a loss with respect to itself. */
    static boolean isSeed(SDVariable gradient) {
        DifferentialFunction source = gradient.getSameDiff().getVariableOutputOp(gradient.name());
        return source instanceof Cast ? isSeed(source.arg()) : gradient.name().equals(SEED);
    }

    /** The gradient for one of an op's results, in that result's shape even if it is the scalar seed. */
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
