package dev.nd4jrust.tests.reference;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** An array's type, shape and row-major elements on the Java heap: immutable, and tied to no backend. */
public final class Values implements Serializable {
    private static final long serialVersionUID = 1L;

    private final DataType type;
    private final long[] shape;
    // Exactly one of these three holds the elements, as the type says. Booleans count as integers.
    private final double[] reals;
    private final long[] integers;
    private final String[] strings;

    private Values(DataType type, long[] shape, double[] reals, long[] integers, String[] strings) {
        this.type = type;
        this.shape = shape.clone();
        this.reals = reals;
        this.integers = integers;
        this.strings = strings;
    }

    /** Takes row-major elements. An integer type truncates them. */
    public static Values ofReals(DataType type, long[] shape, double... elements) {
        if (type.isFPType()) {
            return new Values(type, shape, elements.clone(), null, null);
        }
        return ofIntegers(type, shape, Arrays.stream(elements).mapToLong(element -> (long) element).toArray());
    }

    /** Takes row-major elements. */
    public static Values ofIntegers(DataType type, long[] shape, long... elements) {
        if (type.isFPType()) {
            return ofReals(type, shape, Arrays.stream(elements).asDoubleStream().toArray());
        }
        return new Values(type, shape, null, elements.clone(), null);
    }

    /** Takes row-major elements. */
    public static Values ofStrings(long[] shape, String... elements) {
        return new Values(DataType.UTF8, shape, null, null, elements.clone());
    }

    /** Computes each element from its coordinates. */
    public static Values tabulate(DataType type, long[] shape, ToDoubleFunction<long[]> element) {
        double[] elements = new double[lengthOf(shape)];
        long[] index = new long[shape.length];
        for (int k = 0; k < elements.length; k++) {
            elements[k] = element.applyAsDouble(index.clone());
            for (int axis = shape.length - 1; axis >= 0 && ++index[axis] == shape[axis]; axis--) {
                index[axis] = 0;
            }
        }
        return ofReals(type, shape, elements);
    }

    /** Copies an array of the running backend. */
    public static Values of(INDArray array) {
        DataType type = array.dataType();
        int length = array.isEmpty() ? 0 : Math.toIntExact(array.length());
        if (type == DataType.UTF8) {
            String[] strings = new String[length];
            Arrays.setAll(strings, array::getString);
            return ofStrings(array.shape(), strings);
        }
        if (length == 0) {
            return ofReals(type, array.shape());
        }
        DataBuffer rowMajor = array.castTo(type.isFPType() ? DataType.DOUBLE : DataType.INT64).dup('c').data();
        if (type.isFPType()) {
            return ofReals(type, array.shape(), IntStream.range(0, length).mapToDouble(rowMajor::getDouble).toArray());
        }
        return ofIntegers(type, array.shape(), IntStream.range(0, length).mapToLong(rowMajor::getLong).toArray());
    }

    /** Copies arrays of the running backend. */
    public static List<Values> ofAll(INDArray... arrays) {
        return Arrays.stream(arrays).map(Values::of).collect(Collectors.toList());
    }

    /** Makes a C-ordered array on the running backend for each. */
    public static INDArray[] toArrays(List<Values> values) {
        return values.stream().map(Values::toArray).toArray(INDArray[]::new);
    }

    /** The number of elements that a shape holds. */
    public static int lengthOf(long... shape) {
        return Math.toIntExact(Arrays.stream(shape).reduce(1, Math::multiplyExact));
    }

    /** The shape that two shapes broadcast to, by NumPy's rule. */
    public static long[] broadcastShape(long[] first, long[] second) {
        long[] shorter = first.length < second.length ? first : second;
        long[] result = (first.length < second.length ? second : first).clone();
        int added = result.length - shorter.length;
        for (int axis = 0; axis < shorter.length; axis++) {
            if (result[added + axis] == 1) {
                result[added + axis] = shorter[axis];
            }
        }
        return result;
    }

    /** Makes a C-ordered array on the running backend. */
    public INDArray toArray() {
        if (length() == 0) {
            return shape.length == 0 ? Nd4j.empty(type) : Nd4j.create(type, shape());
        }
        if (strings != null) {
            return shape.length == 0 ? Nd4j.scalar(strings[0]) : Nd4j.create(List.of(strings), shape(), 'c');
        }
        INDArray flat = reals != null ? Nd4j.createFromArray(reals) : Nd4j.createFromArray(integers);
        return flat.castTo(type).reshape('c', shape());
    }

    /** The element type. */
    public DataType type() {
        return type;
    }

    /** A copy of the shape. */
    public long[] shape() {
        return shape.clone();
    }

    /** The size of an axis; a negative one counts from the end. */
    public int size(int axis) {
        return (int) shape[axis < 0 ? axis + shape.length : axis];
    }

    /** The number of elements. */
    public int length() {
        if (strings != null) {
            return strings.length;
        }
        return reals != null ? reals.length : integers.length;
    }

    /** The element at a row-major position. */
    public double real(int position) {
        return reals != null ? reals[position] : integers[position];
    }

    /** The element at a row-major position, exactly, of an integer or boolean array. */
    public long integer(int position) {
        return integers[position];
    }

    /** The element at a row-major position of a string array. */
    public String string(int position) {
        return strings[position];
    }

    /** The element at these coordinates, which may be those of any shape that this one broadcasts to. */
    public double at(long... index) {
        return real(position(index));
    }

    /** A copy of the elements. */
    public double[] reals() {
        return IntStream.range(0, length()).mapToDouble(this::real).toArray();
    }

    /** The same elements under another type. A narrower float type rounds them only in {@link #toArray}. */
    public Values as(DataType other) {
        return reals != null ? ofReals(other, shape, reals) : ofIntegers(other, shape, integers);
    }

    /** The same elements under another shape. */
    public Values reshape(long... other) {
        return new Values(type, other, reals, integers, strings);
    }

    /** Applies a function to each element. */
    public Values map(DoubleUnaryOperator function) {
        return ofReals(type, shape, Arrays.stream(reals()).map(function).toArray());
    }

    /** Repeats the elements to fill a shape that this one broadcasts to, or keeps the corner that fits a smaller. */
    public Values fit(long... other) {
        Values positions = tabulate(DataType.INT64, other, this::position);
        IntStream sources = Arrays.stream(positions.integers).mapToInt(Math::toIntExact);
        if (reals != null) {
            return ofReals(type, other, sources.mapToDouble(this::real).toArray());
        }
        return ofIntegers(type, other, sources.mapToLong(this::integer).toArray());
    }

    private int position(long[] index) {
        long position = 0;
        for (int axis = 0; axis < shape.length; axis++) {
            int given = axis + index.length - shape.length;
            position = position * shape[axis] + (given < 0 || shape[axis] == 1 ? 0 : index[given]);
        }
        return (int) position;
    }

    @Override
    public String toString() {
        return type + Arrays.toString(shape);
    }
}
