package dev.nd4jrust.tests.ops;

import dev.nd4jrust.tests.reference.Values;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What a gradient op is the derivative of. By default the forward op takes the gradient op's arguments and those of
 * its inputs that are not {@link Records#gradient()}s, and output k is the gradient for the k-th of these. With no
 * incoming gradient among the inputs, as for a loss, the sum of the first forward output is differentiated.
 */
public final class Forward {
    /** In {@link #withRespectTo}, an output that is not a gradient. */
    public static final int NONE = -1;

    private final Evaluation evaluation;
    private int[] variables;
    private long[] ints;

    private interface Evaluation {
        List<Values> run(List<Values> inputs, OpCall.Arguments arguments);
    }

    private Forward(Evaluation evaluation) {
        this.evaluation = evaluation;
    }

    /** A named op. */
    public static Forward op(String name) {
        return new Forward((values, arguments) -> new OpCall(name, arguments, values, List.of(), 0).runUnchecked());
    }

    /** A function written in ND4J, for a gradient that no single op is the forward of. */
    public static Forward function(OpRecord.Composition function) {
        return new Forward((values, arguments) -> Values.ofAll(function.apply(Values.toArrays(values))));
    }

    /** Says, for each output of the gradient op, which of its inputs that is the gradient for, or {@link #NONE}. */
    public Forward withRespectTo(int... positions) {
        variables = positions.clone();
        return this;
    }

    /** Gives the forward op integer arguments of its own. */
    public Forward ints(long... values) {
        ints = values.clone();
        return this;
    }

    /** Runs the forward op for a call of the gradient op. */
    List<Values> run(List<Input> recipes, List<Values> values, OpCall.Arguments arguments) {
        OpCall.Arguments own = arguments.copy();
        own.ints = ints == null ? own.ints : ints;
        return evaluation.run(Arrays.stream(taken(recipes)).mapToObj(values::get).collect(Collectors.toList()), own);
    }

    int[] variables(List<Input> recipes) {
        return variables == null ? taken(recipes) : variables;
    }

    private static int[] taken(List<Input> recipes) {
        return IntStream.range(0, recipes.size())
                .filter(k -> recipes.get(k).gradientOfOutput() == Input.ORDINARY)
                .toArray();
    }
}
