package dev.nd4jrust.tests.ops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.tests.reference.Agreement;
import dev.nd4jrust.tests.reference.Values;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Checks a gradient op's outputs against central differences of its forward op, in DOUBLE. */
final class FiniteDifferences {
    private static final double STEP = 1e-6;
    private static final double TOLERANCE = 1e-5;

    private final OpRecord record;
    private final OpCall call;

    FiniteDifferences(OpRecord record, OpCall call) {
        this.record = record;
        this.call = call;
    }

    /** Probes up to {@code probes} elements of each gradient. */
    void check(String what, int probes) {
        List<Values> gradients = call.run();
        int[] variables = record.forward.variables(record.inputs);
        int checked = 0;
        for (int output = 0; output < Math.min(variables.length, gradients.size()); output++) {
            int input = variables[output];
            if (input != Forward.NONE && call.inputs().get(input).type().isFPType()) {
                check(what + ", gradient for input " + input, input, gradients.get(output), probes);
                checked++;
            }
        }
        assertTrue(checked > 0, "no output is the gradient for a real input");
    }

    private void check(String what, int input, Values gradient, int probes) {
        Values variable = call.inputs().get(input);
        assertArrayEquals(variable.shape(), gradient.shape(), what + " is " + gradient + ", not " + variable);
        int[] positions = variable.length() <= probes
                ? IntStream.range(0, variable.length()).toArray()
                : new Random(input).ints(probes, 0, variable.length()).toArray();
        double[] expected = Arrays.stream(positions).mapToDouble(position -> derivative(input, position)).toArray();
        double[] actual = Arrays.stream(positions).mapToDouble(gradient::real).toArray();
        Agreement.assertReals(what, expected, actual, TOLERANCE);
    }

    private double derivative(int input, int position) {
        List<Values> above = forwardWith(input, position, STEP);
        List<Values> below = forwardWith(input, position, -STEP);
        double change = 0;
        boolean incoming = false;
        for (int k = 0; k < record.inputs.size(); k++) {
            int output = record.inputs.get(k).gradientOfOutput();
            if (output != Input.ORDINARY) {
                change += weightedChange(above.get(output), below.get(output), call.inputs().get(k));
                incoming = true;
            }
        }
        if (!incoming) {
            change = weightedChange(above.get(0), below.get(0), above.get(0).map(element -> 1));
        }
        return change / (2 * STEP);
    }

    private List<Values> forwardWith(int input, int position, double step) {
        Values variable = call.inputs().get(input);
        double[] elements = variable.reals();
        elements[position] += step;
        OpCall moved = call.withInput(input, Values.ofReals(variable.type(), variable.shape(), elements));
        return record.forward.run(record.inputs, moved.inputs(), call.arguments());
    }

    private static double weightedChange(Values above, Values below, Values weights) {
        return IntStream.range(0, above.length())
                .mapToDouble(k -> (above.real(k) - below.real(k)) * weights.real(k))
                .sum();
    }
}
