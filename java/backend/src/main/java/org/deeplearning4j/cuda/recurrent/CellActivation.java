package org.deeplearning4j.cuda.recurrent;

import dev.nd4jrust.exec.OpCall;
import java.util.Map;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.activations.impl.ActivationHardSigmoid;
import org.nd4j.linalg.activations.impl.ActivationIdentity;
import org.nd4j.linalg.activations.impl.ActivationLReLU;
import org.nd4j.linalg.activations.impl.ActivationReLU;
import org.nd4j.linalg.activations.impl.ActivationSigmoid;
import org.nd4j.linalg.activations.impl.ActivationSoftPlus;
import org.nd4j.linalg.activations.impl.ActivationSoftSign;
import org.nd4j.linalg.activations.impl.ActivationTanH;

/** An activation as the LSTM ops name it: by the code that {@code lstmLayer} uses, and its parameters. */
final class CellActivation {
    private static final CellActivation RELU = new CellActivation(1);
    private static final int LEAKY_RELU_CODE = 4;
    private static final Map<Class<?>, CellActivation> WITHOUT_SETTINGS = Map.of(
            ActivationTanH.class, new CellActivation(0),
            ActivationSigmoid.class, new CellActivation(2),
            ActivationIdentity.class, new CellActivation(3, 1, 0),
            ActivationHardSigmoid.class, new CellActivation(7),
            ActivationSoftSign.class, new CellActivation(9),
            ActivationSoftPlus.class, new CellActivation(10));

    private final int code;
    private final double[] parameters;

    private CellActivation(int code, double... parameters) {
        this.code = code;
        this.parameters = parameters;
    }

    /** Returns null if the ops have no such activation. A subclass may compute anything, so it does not count. */
    static CellActivation of(IActivation activation) {
        if (activation.getClass() == ActivationReLU.class) {
            return activation.equals(new ActivationReLU()) ? RELU : null;
        }
        if (activation.getClass() == ActivationLReLU.class) {
            return new CellActivation(LEAKY_RELU_CODE, ((ActivationLReLU) activation).getAlpha());
        }
        return WITHOUT_SETTINGS.get(activation.getClass());
    }

    /** Adds the arguments for an unclipped cell with these gates, and {@code other} for its candidate and its state. */
    static OpCall describeCell(OpCall call, IActivation gates, IActivation other) {
        call.reals(0);
        for (CellActivation activation : new CellActivation[] {of(gates), of(other), of(other)}) {
            call.ints(activation.code).reals(activation.parameters);
        }
        return call;
    }
}
