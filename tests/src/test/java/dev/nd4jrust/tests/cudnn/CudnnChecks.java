package dev.nd4jrust.tests.cudnn;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.tests.reference.Agreement;
import dev.nd4jrust.tests.reference.Layout;
import dev.nd4jrust.tests.reference.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.function.Executable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.Cudnn;
import org.nd4j.nativeblas.CudnnDescriptor;
import org.nd4j.nativeblas.CudnnException;

/** A handle for each test, and ways to compare results with formulas that Java works out in double precision. */
abstract class CudnnChecks {
    private static final double STEP = 1e-6;
    private static final double ALPHA = 0.5;
    private static final double BETA = -2;

    /** Draws are multiples of this and below 1, so that every float type holds them exactly. */
    private static final double GRAIN = 1.0 / 128;

    final Cudnn cudnn = new Cudnn();

    private final List<CudnnDescriptor> descriptors = new ArrayList<>(List.of(cudnn));
    private final Random random = new Random(1);

    /** A call that blends its result into an output. */
    interface Blending {
        void run(double alpha, double beta, INDArray output);
    }

    @AfterEach
    void closeDescriptors() {
        descriptors.forEach(CudnnDescriptor::close);
    }

    /** Has a descriptor closed after the test. */
    final <T extends CudnnDescriptor> T own(T descriptor) {
        descriptors.add(descriptor);
        return descriptor;
    }

    /** Creates the descriptor that {@code cudnnCreate + kind} does. */
    final CudnnDescriptor create(String kind, Object... arguments) {
        return own(CudnnDescriptor.create("cudnnCreate" + kind, arguments));
    }

    /** Returns values between -1 and 1, none of them zero. */
    final Values draw(long... shape) {
        return tabulate(shape, index -> (2 * random.nextInt(128) - 127) * GRAIN);
    }

    /** Returns values that all differ, so that a maximum has no ties. There can be up to 256. */
    final Values distinct(long... shape) {
        List<Integer> grains = IntStream.range(-128, 128).boxed().collect(Collectors.toList());
        Collections.shuffle(grains, random);
        return tabulate(shape, index -> grains.remove(0) * GRAIN);
    }

    static Values tabulate(long[] shape, ToDoubleFunction<long[]> element) {
        return Values.tabulate(DataType.DOUBLE, shape, element);
    }

    static long[] shape(long... lengths) {
        return lengths;
    }

    static int[] ints(int... values) {
        return values;
    }

    static double sum(long[] shape, ToDoubleFunction<long[]> term) {
        return Arrays.stream(tabulate(shape, term).reals()).sum();
    }

    static double sigmoid(double x) {
        return 1 / (1 + Math.exp(-x));
    }

    static INDArray array(DataType type, Values values) {
        return values.as(type).toArray();
    }

    /** Returns an array with an offset and gaps. */
    static INDArray strided(DataType type, Values values) {
        return Layout.STRIDED.create(values.as(type));
    }

    /** Returns an output full of NaN, which shows if it is read or is left unwritten. */
    static INDArray output(DataType type, long... shape) {
        return array(type, tabulate(shape, index -> Double.NaN));
    }

    /** Returns the gradient of {@code sum(function(x) * dy)}, by central differences. */
    static Values gradient(UnaryOperator<Values> function, Values x, Values dy) {
        double[] slopes = new double[x.length()];
        for (int position = 0; position < slopes.length; position++) {
            for (int sign = -1; sign <= 1; sign += 2) {
                double[] moved = x.reals().clone();
                moved[position] += sign * STEP;
                Values y = function.apply(Values.ofReals(DataType.DOUBLE, x.shape(), moved));
                slopes[position] += sign * sum(dy.shape(), at -> y.at(at) * dy.at(at));
            }
        }
        return Values.ofReals(DataType.DOUBLE, x.shape(), slopes).map(change -> change / (2 * STEP));
    }

    static void assertClose(String what, Values expected, INDArray actual) {
        assertClose(what, expected, actual, actual.dataType());
    }

    /** Compares at the tolerance of the type that the result was computed from. */
    static void assertClose(String what, Values expected, INDArray actual, DataType precision) {
        assertArrayEquals(expected.shape(), actual.shape(), what);
        Agreement.assertReals(what, expected.reals(), Values.of(actual).reals(), Agreement.tolerance(precision));
    }

    /** Checks a call that overwrites a dense output, and one that blends into a strided one. */
    final void assertBlends(String what, DataType type, Values expected, Blending call) {
        INDArray fresh = output(type, expected.shape());
        call.run(1, 0, fresh);
        assertClose(what, expected, fresh);

        Values prior = draw(expected.shape());
        INDArray blended = strided(type, prior);
        call.run(ALPHA, BETA, blended);
        assertClose(what + ", blended", tabulate(prior.shape(), at -> ALPHA * expected.at(at) + BETA * prior.at(at)),
                blended);
    }

    static void assertRefused(CudnnException.Status status, String cause, Executable call) {
        CudnnException refusal = assertThrows(CudnnException.class, call);
        assertEquals(status, refusal.status(), refusal.getMessage());
        assertTrue(refusal.getMessage().contains(cause), refusal.getMessage());
    }

    /** Returns the one number that a call stores, in the place that follows {@code arguments}. */
    static long ask(String call, Object... arguments) {
        long[] answer = {-1};
        Cudnn.call(call, Stream.concat(Arrays.stream(arguments), Stream.of((Object) answer)).toArray());
        return answer[0];
    }

    static INDArray space(long bytes) {
        return Nd4j.create(DataType.DOUBLE, bytes / Double.BYTES + 1);
    }
}
