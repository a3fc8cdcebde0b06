package dev.nd4jrust.tests.ops;

import dev.nd4jrust.tests.reference.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.platform.commons.support.ReflectionSupport;
import org.nd4j.linalg.api.buffer.DataType;

/**
 * A family of {@link OpRecord}s, and the vocabulary for their inputs. Every subclass in the package {@code records}
 * is found and run: there is no list to add it to.
 *
 * <p>Real inputs take the float type of the run, unless {@link Input#as} fixes one. All draws are seeded.
 */
public abstract class Records {
    private final List<OpRecord> records = new ArrayList<>();

    /** Declares the family's records, each by a call of {@link #op}. */
    protected abstract void define();

    /** Starts a record. An op may have many. */
    protected final OpRecord op(String name) {
        return new OpRecord(name, records);
    }

    /**
     * A size that is {@code size} in most runs, 0 in the empty run, and a multiple of it in the large run. All of a
     * record's sizes grow by one factor. It serves in shapes, bounds, integer literals and integer arguments, but not
     * in arithmetic: write {@code grow(6)}, never {@code 2 * grow(3)}.
     */
    protected static long grow(int size) {
        return Sizes.growing(size);
    }

    /** Reals between -2 and 2. */
    protected static Input reals(long... shape) {
        return new Input(null, shape, Input.uniform(-2, 2));
    }

    /** Reals between 0.5 and 2. */
    protected static Input positive(long... shape) {
        return reals(shape).between(0.5, 2);
    }

    /** Positive reals that sum to 1 along the last axis. */
    protected static Input probabilities(long... shape) {
        return positive(shape).then(values -> {
            double[] elements = values.reals();
            int width = values.size(-1);
            for (int start = 0; start < elements.length; start += width) {
                double sum = Arrays.stream(elements, start, start + width).sum();
                for (int k = start; k < start + width; k++) {
                    elements[k] /= sum;
                }
            }
            return Values.ofReals(values.type(), values.shape(), elements);
        });
    }

    /** Reals that are 0, but for a single 1 along the last axis. */
    protected static Input oneHot(long... shape) {
        return new Input(null, shape, (type, sizes, scale, random) -> {
            double[] elements = new double[Values.lengthOf(sizes)];
            int width = (int) sizes[sizes.length - 1];
            for (int start = 0; start < elements.length; start += width) {
                elements[start + random.nextInt(width)] = 1;
            }
            return Values.ofReals(type, sizes, elements);
        });
    }

    /** Reals that are 0 or 1. */
    protected static Input mask(long... shape) {
        return reals(shape).then(values -> values.map(element -> element > 0 ? 1 : 0));
    }

    /** Symmetric, well-conditioned, positive definite matrices in the last two axes. */
    protected static Input positiveDefinite(long... shape) {
        int row = shape.length - 2;
        int column = shape.length - 1;
        return reals(shape).between(-1, 1).then(values -> Values.tabulate(values.type(), values.shape(), index -> {
            long[] upper = index.clone();
            upper[row] = Math.min(index[row], index[column]);
            upper[column] = Math.max(index[row], index[column]);
            return (float) (values.at(upper) + (index[row] == index[column] ? values.size(-1) + 1 : 0));
        }));
    }

    /** INT32 elements between -9 and 9. */
    protected static Input integers(long... shape) {
        return new Input(DataType.INT32, shape, Input.uniform(-9, 9));
    }

    /** INT32 elements from 0 up to but not including {@code bound}, which may grow. They can repeat. */
    protected static Input indices(long bound, long... shape) {
        return new Input(DataType.INT32, shape, (type, sizes, scale, random) ->
                Input.uniform(0, Sizes.resolve(bound, scale) - 1).make(type, sizes, scale, random));
    }

    /** As {@link #indices}, with no repeats: a permutation if there are {@code bound} of them. */
    protected static Input distinctIndices(long bound, long... shape) {
        return new Input(DataType.INT32, shape, (type, sizes, scale, random) -> {
            List<Long> all = LongStream.range(0, Sizes.resolve(bound, scale)).boxed().collect(Collectors.toList());
            Collections.shuffle(all, random);
            long[] elements = all.stream().limit(Values.lengthOf(sizes)).mapToLong(Long::longValue).toArray();
            return Values.ofIntegers(type, sizes, elements);
        });
    }

    /** Booleans. */
    protected static Input bools(long... shape) {
        return new Input(DataType.BOOL, shape, Input.uniform(0, 1));
    }

    /** A real of rank 0. */
    protected static Input scalar(double element) {
        return realsOf(element).shaped();
    }

    /** An INT32 of rank 0, which may grow. */
    protected static Input intScalar(long element) {
        return intsOf(element).shaped();
    }

    /** A literal vector of reals. */
    protected static Input realsOf(double... elements) {
        return new Input(null, new long[] {elements.length}, (type, sizes, scale, random) ->
                Values.ofReals(type, sizes, elements));
    }

    /** A literal INT32 vector. Its elements may grow. */
    protected static Input intsOf(long... elements) {
        return new Input(DataType.INT32, new long[] {elements.length}, (type, sizes, scale, random) ->
                Values.ofIntegers(type, sizes, Sizes.resolve(elements, scale)));
    }

    /** A literal INT64 vector. Its elements may grow. */
    protected static Input longsOf(long... elements) {
        return intsOf(elements).as(DataType.INT64);
    }

    /** A literal vector of booleans. */
    protected static Input boolsOf(boolean... elements) {
        return intsOf(IntStream.range(0, elements.length).mapToLong(k -> elements[k] ? 1 : 0).toArray())
                .as(DataType.BOOL);
    }

    /** A literal vector of strings. */
    protected static Input stringsOf(String... elements) {
        return new Input(DataType.UTF8, new long[] {elements.length}, (type, sizes, scale, random) ->
                Values.ofStrings(sizes, elements));
    }

    /** {@code Nd4j.empty}, which some ops take for an input that is left out. */
    protected static Input absent() {
        return realsOf().shaped();
    }

    /** The incoming gradient for the forward op's first output, whose shape it takes. */
    protected static Input gradient() {
        return gradient(0);
    }

    /** The incoming gradient for one of the forward op's outputs, whose shape it takes. */
    protected static Input gradient(int output) {
        return new Input(null, new long[0], Input.uniform(-2, 2), output);
    }

    static List<Records> families() {
        String home = Records.class.getPackageName() + ".records";
        return ReflectionSupport.findAllClassesInPackage(home, Records.class::isAssignableFrom, name -> true).stream()
                .sorted(Comparator.comparing(Class::getName))
                .map(family -> (Records) ReflectionSupport.newInstance(family))
                .collect(Collectors.toList());
    }

    final String familyName() {
        return getClass().getSimpleName().replace("Records", "");
    }

    final List<OpRecord> records() {
        if (records.isEmpty()) {
            define();
        }
        return records;
    }
}
