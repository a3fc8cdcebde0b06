package dev.nd4jrust.tests.wrappers;

import dev.nd4jrust.tests.reference.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleBinaryOperator;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** A family of wrappers' calls, and the words to write them in. */
abstract class Tables {
    /** Of mixed sign, with no ties, and away from the kinks of the usual functions. */
    static final Values X = reals("0.3 -1.7 2.6; -3.2 0.8 1.4");
    static final Values Y = reals("1.1 0.6 -0.9; 1.5 -2.3 0.45");
    static final Values POSITIVE = reals("0.2 0.7 0.4; 0.9 0.35 0.55");

    private final List<Wrapper> wrappers = new ArrayList<>();

    abstract void define();

    final List<Wrapper> wrappers() {
        define();
        return wrappers;
    }

    final Wrapper call(Namespace namespace, String name, Object... arguments) {
        Wrapper wrapper = new Wrapper(namespace, name, arguments);
        wrappers.add(wrapper);
        return wrapper;
    }

    /** The calls defined so far of the wrappers with this name. */
    final Stream<Wrapper> calls(String name) {
        return wrappers.stream().filter(wrapper -> wrapper.name.equals(name));
    }

    /** A vector, or a matrix if semicolons part rows. */
    static Values reals(String text) {
        double[] elements = Arrays.stream(text.split(";? ")).mapToDouble(Double::parseDouble).toArray();
        int rows = text.split(";").length;
        long[] shape = rows == 1 ? new long[] {elements.length} : new long[] {rows, elements.length / rows};
        return Values.ofReals(DataType.DOUBLE, shape, elements);
    }

    static Values ints(String text) {
        return reals(text).as(DataType.INT32);
    }

    static Values longs(String text) {
        return reals(text).as(DataType.INT64);
    }

    static Values bools(String text) {
        return reals(text).as(DataType.BOOL);
    }

    static Values scalar(double value) {
        return Values.ofReals(DataType.DOUBLE, new long[0], value);
    }

    static Values intScalar(int value) {
        return scalar(value).as(DataType.INT32);
    }

    /** Seeded reals between -1 and 1. */
    static Values noise(int seed, long... shape) {
        Random random = new Random(seed * 7919L);
        return Values.ofReals(DataType.DOUBLE, shape, random.doubles(Values.lengthOf(shape), -1, 1).toArray());
    }

    static Values tabulate(ToDoubleFunction<long[]> element, long... shape) {
        return Values.tabulate(DataType.DOUBLE, shape, element);
    }

    static Values zip(Values x, Values y, DoubleBinaryOperator function) {
        return tabulate(index -> function.applyAsDouble(x.at(index), y.at(index)),
                Values.broadcastShape(x.shape(), y.shape()));
    }

    /** Reduces each row of a matrix. */
    static Values byRow(Values x, ToDoubleFunction<double[]> reduction) {
        return tabulate(index -> reduction.applyAsDouble(row(x, index[0])), x.size(0));
    }

    static double[] row(Values x, long row) {
        return tabulate(index -> x.at(row, index[0]), x.size(1)).reals();
    }

    static double sum(double[] values) {
        return Arrays.stream(values).sum();
    }

    static double dot(double[] x, double[] y) {
        double sum = 0;
        for (int k = 0; k < x.length; k++) {
            sum += x[k] * y[k];
        }
        return sum;
    }

    static Values transposed(Values x) {
        return tabulate(index -> x.at(index[1], index[0]), x.size(1), x.size(0));
    }

    static Values product(Values x, Values y) {
        return tabulate(index -> dot(row(x, index[0]), row(transposed(y), index[1])), x.size(0), y.size(1));
    }

    static double sigmoid(double x) {
        return 1 / (1 + Math.exp(-x));
    }

    /** The softmax of each row. */
    static Values softmax(Values x) {
        Values powers = x.map(Math::exp);
        return zip(powers, byRow(powers, Tables::sum).reshape(x.size(0), 1), (power, total) -> power / total);
    }

    static int[] list(int... values) {
        return values;
    }

    static long[] shape(long... values) {
        return values;
    }

    static Values[] all(Values... values) {
        return values;
    }

    /** The results of a named op, which its record checks: this leaves only the wrapper's arguments to be tested. */
    static NamedOp op(String name, Values... inputs) {
        return new NamedOp(name, inputs);
    }

    /** A call of a named op. */
    static final class NamedOp implements Supplier<List<Values>> {
        private final String name;
        private final List<Values> inputs;
        private long[] ints = {};
        private double[] reals = {};
        private boolean[] bools = {};
        private int only = -1;

        private NamedOp(String name, Values... inputs) {
            this.name = name;
            this.inputs = List.of(inputs);
        }

        NamedOp ints(long... values) {
            ints = values.clone();
            return this;
        }

        NamedOp reals(double... values) {
            reals = values.clone();
            return this;
        }

        NamedOp bools(boolean... values) {
            bools = values.clone();
            return this;
        }

        NamedOp output(int position) {
            only = position;
            return this;
        }

        @Override
        public List<Values> get() {
            DynamicCustomOp op = DynamicCustomOp.builder(name).addInputs(Values.toArrays(inputs)).build();
            op.addIArgument(ints);
            op.addTArgument(reals);
            op.addBArgument(bools);
            List<Values> results = Values.ofAll(Nd4j.exec(op));
            return only < 0 ? results : List.of(results.get(only));
        }
    }
}
