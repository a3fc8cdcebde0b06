package dev.nd4jrust.tests.layers;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.function.DoubleSupplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** Finite differences for the gradient ops whose inputs depend on each other, which a record cannot express. */
final class StatefulGradientsTest {
    private static final double STEP = 1e-6;
    private static final int BATCH = 2;
    private static final int UNITS = 4;
    private static final int STEPS = 3;

    @ParameterizedTest
    @ValueSource(strings = {"sru", "sru_bi"})
    void simpleRecurrentUnits(String name) {
        Nd4j.getRandom().setSeed(5);
        boolean twoWay = name.equals("sru_bi");
        INDArray x = twoWay ? normal(STEPS, BATCH, UNITS) : normal(BATCH, UNITS, STEPS);
        INDArray weights = twoWay ? normal(UNITS, 3 * UNITS) : normal(3 * UNITS, UNITS);
        INDArray bias = normal(2 * UNITS);
        INDArray state = normal(BATCH, UNITS);
        INDArray mask = normal(BATCH, UNITS);
        INDArray dy = normal(x.shape());
        INDArray dlast = normal(BATCH, UNITS);
        DoubleSupplier loss = () -> {
            INDArray[] results = run(name, x, weights, bias, state, mask);
            return results[0].mul(dy).sumNumber().doubleValue() + weightedLast(results[1], dlast, twoWay);
        };

        INDArray states = run(name, x, weights, bias, state, mask)[1];
        INDArray[] gradients = run(name + "_bp", x, weights, bias, state, states, dlast, dy, mask);
        assertDerivative("x", loss, x, gradients[0]);
        assertDerivative("weights", loss, weights, gradients[1].sum(0));
        assertDerivative("bias", loss, bias, gradients[2]);
        assertDerivative("state", loss, state, gradients[3]);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void batchNormOfTheBatchsOwnStatistics(int channelAxis) {
        Nd4j.getRandom().setSeed(5);
        INDArray x = normal(2, 3, 4);
        INDArray gamma = normal(x.size(channelAxis));
        INDArray beta = normal(x.size(channelAxis));
        INDArray dy = normal(x.shape());
        int[] others = {0, 3 - channelAxis};
        DoubleSupplier loss = () -> batchNorm("batchnorm", channelAxis, x, x.mean(others), x.var(false, others), gamma,
                beta)[0].mul(dy).sumNumber().doubleValue();

        INDArray[] gradients =
                batchNorm("batchnorm_bp", channelAxis, x, x.mean(others), x.var(false, others), gamma, beta, dy);
        assertDerivative("x", loss, x, gradients[0]);
        assertDerivative("gamma", loss, gamma, gradients[3]);
        assertDerivative("beta", loss, beta, gradients[4]);
    }

    private static INDArray[] batchNorm(String name, int channelAxis, INDArray... inputs) {
        return Nd4j.exec(DynamicCustomOp.builder(name).addInputs(inputs).addIntegerArguments(1, 1, channelAxis)
                .addFloatingPointArguments(0.01).build());
    }

    /** The units that run backwards end at the first step. */
    private static double weightedLast(INDArray states, INDArray weights, boolean twoWay) {
        double sum = 0;
        for (int example = 0; example < BATCH; example++) {
            for (int unit = 0; unit < UNITS; unit++) {
                double last = twoWay
                        ? states.getDouble(unit < UNITS / 2 ? STEPS - 1 : 0, example, unit)
                        : states.getDouble(example, unit, STEPS - 1);
                sum += last * weights.getDouble(example, unit);
            }
        }
        return sum;
    }

    private static void assertDerivative(String what, DoubleSupplier loss, INDArray variable, INDArray gradient) {
        assertEquals(variable.length(), gradient.length(), what);
        for (long k = 0; k < variable.length(); k++) {
            double value = variable.getDouble(k);
            variable.putScalar(k, value + STEP);
            double above = loss.getAsDouble();
            variable.putScalar(k, value - STEP);
            double below = loss.getAsDouble();
            variable.putScalar(k, value);
            assertEquals((above - below) / (2 * STEP), gradient.getDouble(k), 1e-6, what + "[" + k + "]");
        }
    }

    private static INDArray normal(long... shape) {
        return Nd4j.randn(DataType.DOUBLE, shape);
    }

    private static INDArray[] run(String name, INDArray... inputs) {
        return Nd4j.exec(DynamicCustomOp.builder(name).addInputs(inputs).build());
    }
}
