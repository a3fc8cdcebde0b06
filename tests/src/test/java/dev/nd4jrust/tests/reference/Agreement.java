package dev.nd4jrust.tests.reference;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;

import java.util.Arrays;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;

/** Asserts that two results agree: exactly for integers and strings, within a relative tolerance for reals. */
public final class Agreement {
    private Agreement() {
    }

    /** The relative error allowed to a result that was computed in a type. */
    public static double tolerance(DataType type) {
        switch (type) {
            case DOUBLE:
                // nd4j-native holds some constants and intermediate results in single precision.
                return 2e-6;
            case FLOAT:
                return 1e-4;
            case HALF:
                return 1e-2;
            case BFLOAT16:
                return 4e-2;
            default:
                return 0;
        }
    }

    /** Compares type, shape and elements, at the type's own tolerance. */
    public static void assertAgree(String what, Values expected, Values actual) {
        assertSameForm(what, expected, actual);
        assertElements(what, expected, actual, tolerance(expected.type()));
    }

    /** Compares two lists of results one by one, each at its type's own tolerance. */
    public static void assertAgree(String what, List<Values> expected, List<Values> actual) {
        assertEquals(expected.size(), actual.size(), what + ": number of results");
        for (int k = 0; k < expected.size(); k++) {
            assertAgree(what + ", result " + k, expected.get(k), actual.get(k));
        }
    }

    /** Compares type, shape and length. */
    public static void assertSameForm(String what, Values expected, Values actual) {
        assertEquals(expected.type(), actual.type(), what + ": type");
        assertArrayEquals(expected.shape(), actual.shape(), () -> what + " is " + actual + ", not " + expected);
        assertEquals(expected.length(), actual.length(), what + ": length");
    }

    /** Compares the elements alone. A tolerance of 0 asks for equality. */
    public static void assertElements(String what, Values expected, Values actual, double tolerance) {
        assertEquals(expected.length(), actual.length(), what + ": length");
        if (expected.type().isFPType()) {
            assertReals(what, expected.reals(), actual.reals(), tolerance);
            return;
        }
        boolean text = expected.type() == DataType.UTF8;
        for (int k = 0; k < expected.length(); k++) {
            Object want = text ? expected.string(k) : expected.integer(k);
            Object got = text ? actual.string(k) : actual.integer(k);
            if (!want.equals(got)) {
                fail(what + ": element " + k + " is " + got + ", not " + want);
            }
        }
    }

    /** Compares reals. NaN and the infinities must match exactly. */
    public static void assertReals(String what, double[] expected, double[] actual, double tolerance) {
        assertEquals(expected.length, actual.length, what + ": length");
        double largest = Arrays.stream(expected).filter(Double::isFinite).map(Math::abs).max().orElse(0);
        for (int k = 0; k < expected.length; k++) {
            double want = expected[k];
            // Cancellation leaves an error that scales with the array's large elements, not with this one.
            double allowed = tolerance * (Math.abs(want) + 0.1 * largest + 0.01);
            boolean close = Double.isFinite(want)
                    ? Math.abs(actual[k] - want) <= allowed
                    : Double.compare(actual[k], want) == 0;
            if (!close) {
                fail(what + ": element " + k + " is " + actual[k] + ", not " + want);
            }
        }
    }
}
