package dev.nd4jrust.tests.ops;

import dev.nd4jrust.tests.reference.Reference;
import dev.nd4jrust.tests.reference.Values;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * A sample call of a named op, which drives every {@link Check} that applies to it. Records are declared in a
 * subclass of {@link Records}, which also has the factories for inputs:
 *
 * <pre>{@code
 * op("add").in(reals(grow(3), 5), reals(grow(3), 5)).broadcastable().backward("add_bp");
 * op("gather").in(reals(grow(4), 3), indices(grow(4), grow(2))).ints(0);
 * op("mod").in(integers(grow(7)), integers(grow(7)).between(1, 5)).expectEach((x, y) -> x - y * Math.floor(x / y));
 * op("cumprod").in(positive(grow(2), 4)).ints(0, 0, 1).backward("cumprod_bp").expectFiniteDifferences();
 * op("biasadd_bp").in(reals(grow(2), 3), reals(3), gradient()).gradientOf("biasadd");
 * op("gather").in(reals(4, 3), intsOf(4)).ints(0).refused("4");
 * }</pre>
 *
 * <p>The expected outputs are nd4j-native's for the same call and random seed. Where it is wrong, one of the
 * {@code expect} methods takes its place. Mark at least one size with {@link Records#grow}, or the record has no large
 * and no empty run. Real inputs are DOUBLE, and of each other float type in turn.
 */
public final class OpRecord {
    /** The large run grows the record until an input has this many elements. */
    private static final int LARGE_LENGTH = 1 << 17;

    final String name;
    final Set<Check> skipped = EnumSet.noneOf(Check.class);
    List<Input> inputs = List.of();
    List<DataType> floatTypes = List.of(DataType.DOUBLE, DataType.FLOAT, DataType.FLOAT16, DataType.BFLOAT16);
    Oracle oracle = Oracle.NATIVE;
    Function<OpCall, List<Values>> expected = call -> Reference.call(call::runUnchecked);
    BiConsumer<List<Values>, List<Values>> property = (in, out) -> { };
    Forward forward;
    String refusal;
    boolean broadcastable;
    boolean shapesOnly;
    double costExponent = 1;

    private final List<OpRecord> family;
    private OpCall.Arguments arguments = new OpCall.Arguments();
    private List<Input> given = List.of();
    private int updated;
    private int largeScale;

    /** Where the expected outputs come from. */
    enum Oracle { NATIVE, FORMULA, LITERAL, FINITE_DIFFERENCES }

    /** A function of arrays, written with ND4J's API. */
    public interface Composition extends Serializable {
        /** Computes the outputs. */
        INDArray[] apply(INDArray[] inputs);
    }

    OpRecord(String name, List<OpRecord> family) {
        this.name = name;
        this.family = family;
        family.add(this);
    }

    /** Sets the inputs. */
    public OpRecord in(Input... arrays) {
        inputs = List.of(arrays);
        return this;
    }

    /** Sets the integer arguments, which may {@link Records#grow}. */
    public OpRecord ints(long... values) {
        arguments.ints = values.clone();
        return this;
    }

    /** Sets the real arguments. */
    public OpRecord reals(double... values) {
        arguments.reals = values.clone();
        return this;
    }

    /** Sets the boolean arguments. */
    public OpRecord bools(boolean... values) {
        arguments.bools = values.clone();
        return this;
    }

    /** Sets the type arguments. */
    public OpRecord types(DataType... values) {
        arguments.types = values.clone();
        return this;
    }

    /** Passes these arrays as outputs, for an op that reads them or whose shape function cannot tell. */
    public OpRecord given(Input... outputs) {
        given = List.of(outputs);
        return this;
    }

    /** Makes the call an in-place one, whose first outputs are its first {@code count} inputs. */
    public OpRecord updatesInputs(int count) {
        updated = count;
        return this;
    }

    /** Says that the first two inputs, here of one shape, broadcast against each other. */
    public OpRecord broadcastable() {
        broadcastable = true;
        return this;
    }

    /** Lists the only float types that the op takes, widest first. The first is used where DOUBLE would be. */
    public OpRecord floatTypes(DataType... types) {
        floatTypes = List.of(types);
        return this;
    }

    /** Says that the answer depends on the inputs' memory order by definition. */
    public OpRecord layoutDependent() {
        return skip(Check.LAYOUTS);
    }

    /** Says that the op has no meaning when the growing sizes are 0. */
    public OpRecord notForEmpty() {
        return skip(Check.EMPTY);
    }

    /** Leaves out checks that do not hold for this op by its definition. Say why in a comment. */
    public OpRecord skip(Check... checks) {
        skipped.addAll(List.of(checks));
        return this;
    }

    /**
     * Sets the factor by which sizes grow in the large run: for an op whose work or output outgrows its inputs, and
     * for a record in which only the elements of a literal grow.
     */
    public OpRecord largeScale(int factor) {
        largeScale = factor;
        return this;
    }

    /** Tells the sweep that the work grows as this power of the number of elements: 1.5 for a matrix product. */
    public OpRecord costExponent(double exponent) {
        costExponent = exponent;
        return this;
    }

    /** Compares only types and shapes, for outputs that are random or not unique. Pair it with {@link #satisfies}. */
    public OpRecord shapesOnly() {
        shapesOnly = true;
        return this;
    }

    /** Adds assertions on (inputs, outputs), such as statistics or Q R = A, to the small, large and layout runs. */
    public OpRecord satisfies(BiConsumer<List<Values>, List<Values>> assertions) {
        property = property.andThen(assertions);
        return this;
    }

    /** Expects an exception, in whose message or causes {@code words} occur. No other check applies. */
    public OpRecord refused(String words) {
        refusal = words;
        return this;
    }

    /** Expects literal outputs. They hold for the small run only; the large one then compares float types. */
    public OpRecord expect(Input... outputs) {
        oracle = Oracle.LITERAL;
        expected = call -> make(List.of(outputs), floatTypes.get(0), 1);
        return this;
    }

    /** Expects the single output that a Java formula computes from the inputs, as by {@link Values#tabulate}. */
    public OpRecord expect(Function<List<Values>, Values> formula) {
        return expectAll(formula.andThen(List::of));
    }

    /** Expects the outputs that a Java formula computes from the inputs. */
    public OpRecord expectAll(Function<List<Values>, List<Values>> formula) {
        oracle = Oracle.FORMULA;
        expected = call -> formula.apply(call.inputs());
        return this;
    }

    /** Expects a function of each element of the first input, in that input's type. */
    public OpRecord expectEach(DoubleUnaryOperator formula) {
        return expect(in -> in.get(0).map(formula));
    }

    /** Expects a function of each pair of elements of the first two inputs, broadcast, in the first's type. */
    public OpRecord expectEach(DoubleBinaryOperator formula) {
        return expect(in -> {
            Values x = in.get(0);
            Values y = in.get(1);
            long[] shape = Values.broadcastShape(x.shape(), y.shape());
            return Values.tabulate(x.type(), shape, index -> formula.applyAsDouble(x.at(index), y.at(index)));
        });
    }

    /** Expects what other calls, which nd4j-native gets right, compute from the inputs when it runs them. */
    public OpRecord expectComposed(Composition composition) {
        return expectAll(in -> Reference.call(() -> Values.ofAll(composition.apply(Values.toArrays(in)))));
    }

    /** Judges a gradient op by finite differences alone. */
    public OpRecord expectFiniteDifferences() {
        oracle = Oracle.FINITE_DIFFERENCES;
        return this;
    }

    /** Says that this op is the gradient of a named op, by {@link Forward}'s default conventions. */
    public OpRecord gradientOf(String forwardOp) {
        return gradientOf(Forward.op(forwardOp));
    }

    /** Says what this op is the gradient of. */
    public OpRecord gradientOf(Forward function) {
        forward = function;
        return this;
    }

    /** Adds and returns a record of this op's gradient op, which takes this one's inputs and then a gradient. */
    public OpRecord backward(String gradientOp) {
        OpRecord record = lossGradient(gradientOp);
        record.inputs = new ArrayList<>(inputs);
        record.inputs.add(Records.gradient());
        return record;
    }

    /** Adds and returns a record of this loss's gradient op, which takes just the same inputs. */
    public OpRecord lossGradient(String gradientOp) {
        OpRecord record = new OpRecord(gradientOp, family).gradientOf(name);
        record.inputs = inputs;
        record.arguments = arguments.copy();
        record.floatTypes = floatTypes;
        record.broadcastable = broadcastable;
        record.largeScale = largeScale;
        record.costExponent = costExponent;
        record.skipped.addAll(skipped);
        return record;
    }

    /** Whether the caller, not the shape function, provides the outputs. */
    boolean hasOutputs() {
        return updated > 0 || !given.isEmpty();
    }

    boolean grows() {
        return largeScale > 0 || inputs.stream().anyMatch(Input::grows)
                || Arrays.stream(arguments.ints).anyMatch(Sizes::grows);
    }

    /** An odd factor, so that no length is a multiple of a vector width by accident. */
    int scaleOfLargeRun() {
        if (largeScale > 0) {
            return largeScale;
        }
        int scale = 3;
        while (longestGrowing(scale) < LARGE_LENGTH) {
            scale = (scale + scale / 8 + 2) | 1;
        }
        return scale;
    }

    private long longestGrowing(int scale) {
        long ofInts = Arrays.stream(arguments.ints).filter(Sizes::grows).map(size -> Sizes.resolve(size, scale)).sum();
        return inputs.stream().filter(Input::grows).mapToLong(input -> input.length(scale)).max().orElse(ofInts);
    }

    OpCall call(DataType floatType, int scale) {
        OpCall.Arguments resolved = arguments.at(scale);
        List<Values> values = make(inputs, floatType, scale);
        for (int k = 0; k < inputs.size(); k++) {
            int output = inputs.get(k).gradientOfOutput();
            if (output != Input.ORDINARY) {
                long[] shape = forward.run(inputs, values, resolved).get(output).shape();
                values.set(k, inputs.get(k).shaped(shape).make(floatType, scale, k + 1));
            }
        }
        return new OpCall(name, resolved, values, make(given, floatType, scale), updated);
    }

    private static List<Values> make(List<Input> recipes, DataType floatType, int scale) {
        List<Values> values = new ArrayList<>();
        for (Input recipe : recipes) {
            values.add(recipe.make(floatType, scale, values.size() + 1));
        }
        return values;
    }

    @Override
    public String toString() {
        String operands = inputs.stream()
                .map(input -> input.gradientOfOutput() == Input.ORDINARY
                        ? input.make(floatTypes.get(0), 1, 1).toString()
                        : "gradient")
                .collect(Collectors.joining(" "));
        return name + "(" + operands + arguments.at(1) + ")";
    }
}
