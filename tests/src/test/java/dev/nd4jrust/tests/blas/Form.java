package dev.nd4jrust.tests.blas;

import dev.nd4jrust.tests.reference.Agreement;
import dev.nd4jrust.tests.reference.Layout;
import dev.nd4jrust.tests.reference.Values;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** A type, and layouts for the successive arrays of a test: all the same, or going round. */
final class Form {
    /** The source of a parameterised test that runs in every form. */
    static final String ALL = "dev.nd4jrust.tests.blas.Form#all";

    private final DataType type;
    private final Layout first;
    private final int step;
    private int made;

    private Form(DataType type, Layout first, int step) {
        this.type = type;
        this.first = first;
        this.step = step;
    }

    static Stream<Form> all() {
        return Stream.of(DataType.FLOAT, DataType.DOUBLE).flatMap(type -> Arrays.stream(Layout.values())
                .flatMap(first -> IntStream.of(0, 1).mapToObj(step -> new Form(type, first, step))));
    }

    INDArray array(Values values) {
        return first.plus(step * made++).create(values.as(type));
    }

    /** An output in which any element that is not written shows. */
    INDArray unwritten(long... shape) {
        return array(Values.tabulate(type, shape, at -> Double.NaN));
    }

    void assertNear(String what, Values expected, INDArray actual) {
        assertNear(what, expected, Values.of(actual));
    }

    void assertNear(String what, Values expected, Values actual) {
        Agreement.assertElements(what, expected, actual, tolerance());
    }

    double tolerance() {
        return type == DataType.DOUBLE ? 1e-11 : Agreement.tolerance(type);
    }

    @Override
    public String toString() {
        return type + " " + first + (step == 0 ? "" : " and others");
    }
}
