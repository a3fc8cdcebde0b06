package dev.nd4jrust.tests.ops;

import dev.nd4jrust.tests.reference.Values;
import java.util.Arrays;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.nd4j.linalg.api.buffer.DataType;

/** The immutable recipe for one array of a record. {@link Records} has the factories. */
public final class Input {
    /** Marks an input that is not an incoming gradient. */
    static final int ORDINARY = -1;

    /** Null stands for the float type of the run. */
    private final DataType type;
    private final long[] shape;
    private final Source source;
    private final int gradientOfOutput;

    /** Makes the elements, once type and shape are settled. */
    interface Source {
        Values make(DataType type, long[] shape, int scale, Random random);
    }

    Input(DataType type, long[] shape, Source source) {
        this(type, shape, source, ORDINARY);
    }

    Input(DataType type, long[] shape, Source source, int gradientOfOutput) {
        this.type = type;
        this.shape = shape.clone();
        this.source = source;
        this.gradientOfOutput = gradientOfOutput;
    }

    /** Reals that FLOAT holds exactly, so that runs in FLOAT and in DOUBLE see the same; or integers, ends included. */
    static Source uniform(double low, double high) {
        return (type, shape, scale, random) -> {
            double[] elements = new double[Values.lengthOf(shape)];
            if (type.isFPType()) {
                Arrays.setAll(elements, k -> (float) (low + (high - low) * random.nextDouble()));
            } else {
                Arrays.setAll(elements, k -> low + Math.floor((high - low + 1) * random.nextDouble()));
            }
            return Values.ofReals(type, shape, elements);
        };
    }

    /** Draws the elements uniformly from this range instead. For an integer type both ends are included. */
    public Input between(double low, double high) {
        return new Input(type, shape, uniform(low, high), gradientOfOutput);
    }

    /** Fixes the type, which then stays the same in every run. */
    public Input as(DataType fixed) {
        return new Input(fixed, shape, source, gradientOfOutput);
    }

    /** Gives another shape, most often to a literal; no sizes at all make a scalar. */
    public Input shaped(long... other) {
        return new Input(type, other, source, gradientOfOutput);
    }

    /** Passes the array through a function, to give it a structure that the op needs. */
    public Input then(UnaryOperator<Values> function) {
        Source changed = (settled, sizes, scale, random) -> function.apply(source.make(settled, sizes, scale, random));
        return new Input(type, shape, changed, gradientOfOutput);
    }

    /** Sorts the elements, ascending in row-major order. */
    public Input sorted() {
        return then(values -> {
            double[] elements = values.reals();
            Arrays.sort(elements);
            return Values.ofReals(values.type(), values.shape(), elements);
        });
    }

    boolean grows() {
        return Arrays.stream(shape).anyMatch(Sizes::grows);
    }

    int length(int scale) {
        return Values.lengthOf(Sizes.resolve(shape, scale));
    }

    boolean followsFloatType() {
        return type == null;
    }

    int gradientOfOutput() {
        return gradientOfOutput;
    }

    Values make(DataType floatType, int scale, long seed) {
        // Random's first draws barely differ between neighbouring seeds.
        Random random = new Random(seed * 0x9E37_79B9_7F4A_7C15L);
        return source.make(type == null ? floatType : type, Sizes.resolve(shape, scale), scale, random);
    }
}
