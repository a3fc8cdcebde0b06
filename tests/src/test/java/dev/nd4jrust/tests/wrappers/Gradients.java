package dev.nd4jrust.tests.wrappers;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.nd4jrust.tests.reference.Values;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Checks SameDiff's gradients against central differences. */
final class Gradients {
    private static final double STEP = 1e-6;

    private Gradients() {
    }

    /** Compares the derivative of the sum of {@code loss} along one random direction for each DOUBLE variable. */
    static void assertMatchDifferences(SDVariable loss, SDVariable... variables) {
        SameDiff graph = loss.getSameDiff();
        graph.setLossVariables(loss);
        String[] names = Arrays.stream(variables).map(SDVariable::name).toArray(String[]::new);
        Map<String, INDArray> gradients = graph.calculateGradients(Map.of(), names);
        for (SDVariable variable : variables) {
            Values gradient = Values.of(gradients.get(variable.name()));
            INDArray original = variable.getArr().dup();
            assertArrayEquals(original.shape(), gradient.shape(), variable.name() + " gets " + gradient);
            Values direction = Tables.noise(99, original.shape());
            double slope = IntStream.range(0, direction.length())
                    .mapToDouble(k -> direction.real(k) * gradient.real(k)).sum();
            variable.getArr().assign(original.add(direction.toArray().mul(STEP)));
            double above = loss.eval().sumNumber().doubleValue();
            variable.getArr().assign(original.sub(direction.toArray().mul(STEP)));
            double below = loss.eval().sumNumber().doubleValue();
            variable.getArr().assign(original);
            double expected = (above - below) / (2 * STEP);
            assertEquals(expected, slope, 1e-5 * (1 + Math.abs(expected)), "the slope along " + variable.name());
        }
    }
}
