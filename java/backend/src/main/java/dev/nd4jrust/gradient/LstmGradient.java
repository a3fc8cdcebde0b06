package dev.nd4jrust.gradient;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.LSTMLayer;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.LSTMLayerBp;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMLayerConfig;

/** The gradient of {@code lstmLayer}. nd4j-api's loses the lengths and mixes up the initial states. */
public final class LstmGradient extends LSTMLayer {
    private static final int HAS_BIAS = 0;
    private static final int HAS_LENGTHS = 1;
    private static final int HAS_OUTPUT = 2;
    private static final int HAS_STATE = 3;
    private static final String STATE = "cLast";

    /** The name of the initial cell state, if SameDiff's wrapper built the op with one. */
    private Object stateName;

    /** The position among an {@code lstmLayer}'s inputs of its first initial state. */
    public static int firstState(DynamicCustomOp op) {
        return 3 + (op.getBArgument(HAS_BIAS) ? 1 : 0) + (op.getBArgument(HAS_LENGTHS) ? 1 : 0);
    }

    /** Whether a node has its initial cell state before its initial output, as SameDiff's wrapper puts them. */
    public static boolean hasStatesSwapped(LSTMLayer op) {
        Object state = op.propertiesForFunction().get(STATE);
        Object name = state instanceof SDVariable ? ((SDVariable) state).name() : state;
        return op.getBArgument(HAS_OUTPUT) && op.arg(firstState(op)).name().equals(name);
    }

    @Override
    public void setPropertiesForFunction(Map<String, Object> properties) {
        super.setPropertiesForFunction(properties);
        stateName = properties.get(STATE);
    }

    @Override
    public Map<String, Object> propertiesForFunction() {
        Map<String, Object> properties = super.propertiesForFunction();
        if (stateName != null) {
            properties.put(STATE, stateName);
        }
        return properties;
    }

    /** A graph that is being loaded calls this before the op has its inputs. Only a gradient needs them. */
    @Override
    public void configureWithSameDiff(SameDiff graph) {
        if (graph.getInputsForOp(this) != null) {
            super.configureWithSameDiff(graph);
        }
    }

    @Override
    public List<SDVariable> doDiff(List<SDVariable> gradients) {
        int first = firstState(this);
        boolean swapped = hasStatesSwapped(this);
        SDVariable lengths = getBArgument(HAS_LENGTHS) ? arg(first - 1) : null;
        SDVariable output = getBArgument(HAS_OUTPUT) ? arg(swapped ? first + 1 : first) : null;
        SDVariable state = getBArgument(HAS_STATE) ? arg(swapped || output == null ? first : first + 1) : null;

        LSTMLayerConfig layer = getConfiguration();
        int result = 0;
        SDVariable ofSequence = layer.isRetFullSequence() ? Substitutes.incoming(this, gradients, result++) : null;
        SDVariable ofOutput = layer.isRetLastH() ? Substitutes.incoming(this, gradients, result++) : null;
        SDVariable ofState = layer.isRetLastC() ? Substitutes.incoming(this, gradients, result) : null;
        List<SDVariable> results = new ArrayList<>(new LSTMLayerBp(sameDiff, arg(0), state, output, lengths,
                getWeights(), layer, ofSequence, ofOutput, ofState).outputs());
        if (swapped) {
            Collections.swap(results, first, first + 1);
        }
        return results;
    }
}
