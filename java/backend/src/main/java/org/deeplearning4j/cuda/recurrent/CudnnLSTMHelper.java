package org.deeplearning4j.cuda.recurrent;

import dev.nd4jrust.exec.NativeOp;
import dev.nd4jrust.exec.OpCall;
import java.util.Arrays;
import java.util.Map;
import org.deeplearning4j.cuda.FusedHelper;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.BaseLayer;
import org.deeplearning4j.nn.gradient.DefaultGradient;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.nn.layers.recurrent.FwdPassReturn;
import org.deeplearning4j.nn.layers.recurrent.LSTMHelper;
import org.deeplearning4j.nn.workspace.ArrayType;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

/**
 * Runs an LSTM layer over a whole sequence as one op forward and one backward.
 *
 * <p>DL4J repeats the forward pass before the backward pass. A training pass therefore records a tape, and the repeat
 * uses it as it is if the op finds every argument unchanged.
 */
public final class CudnnLSTMHelper extends FusedHelper implements LSTMHelper {
    private static final NativeOp FORWARD = NativeOp.named("rust.lstm");
    private static final NativeOp BACKWARD = NativeOp.named("rust.lstm_bp");
    /** The order of the plain layer's sequences. The masks that dropout draws depend on it. */
    private static final char ORDER = 'f';

    /** Lies outside workspaces, which close between the two forward passes. It only ever grows. */
    private INDArray storage;
    /** The part of the storage that fits inputs of {@link #tapeShape}. */
    private INDArray tape;
    private long[] tapeShape;
    /** Whether the tape holds a whole forward pass that no backward pass has used up. */
    private boolean recorded;

    /** Called by DL4J, with arguments that this helper does not need. */
    public CudnnLSTMHelper(Object[] arguments) {
    }

    @Override
    public boolean checkSupported(IActivation gates, IActivation activation, boolean peepholes) {
        return !peepholes && CellActivation.of(gates) != null && CellActivation.of(activation) != null;
    }

    @Override
    public Map<String, Long> helperMemoryUse() {
        return storage == null ? Map.of() : Map.of("LSTM_TAPE", storage.length() * storage.dataType().width());
    }

    @Override
    public FwdPassReturn activate(Layer layer, NeuralNetConfiguration conf, IActivation gates, INDArray x,
            INDArray recurrentWeights, INDArray inputWeights, INDArray bias, boolean training, INDArray hidden,
            INDArray state, boolean forBackprop, boolean forwards, String inputWeightKey, INDArray mask,
            boolean peepholes, LayerWorkspaceMgr workspaces) {
        long batch = x.size(0);
        long units = recurrentWeights.size(0);
        long steps = x.size(2);
        boolean maskFits = mask == null || Arrays.equals(mask.shape(), new long[] {batch, steps});
        if (!forwards || !maskFits || !checkSupported(gates, activation(conf), peepholes)) {
            return null;
        }
        INDArray[] inputs = {x, inputWeights, recurrentWeights, bias, hidden, state, mask};
        boolean recording = training || forBackprop;
        if (recording && !Arrays.equals(tapeShape, x.shape())) {
            fitTape(startForward(inputs, gates, conf).bools(false, true).outputShapes().get(2), x.shape());
        }

        DataType type = x.dataType();
        FwdPassReturn pass = new FusedPass();
        pass.lastAct = Nd4j.createUninitializedDetached(type, ORDER, batch, units);
        pass.lastMemCell = Nd4j.createUninitializedDetached(type, ORDER, batch, units);
        OpCall call = startForward(inputs, gates, conf).out(pass.lastAct).out(pass.lastMemCell);
        if (!forBackprop) {
            long[] shape = {batch, units, steps};
            pass.fwdPassOutput = workspaces.createUninitialized(ArrayType.ACTIVATIONS, type, shape, ORDER);
            call.out(pass.fwdPassOutput);
        }
        call.bools(!forBackprop, recording, forBackprop && recorded);
        if (recording) {
            recorded = false;
            call.out(tape);
        }
        call.run();
        recorded |= recording;
        return pass;
    }

    @Override
    public Pair<Gradient, INDArray> backpropGradient(NeuralNetConfiguration conf, IActivation gates, INDArray x,
            INDArray recurrentWeights, INDArray inputWeights, INDArray dy, boolean truncated, int stepsBack,
            FwdPassReturn pass, boolean forwards, String inputWeightKey, String recurrentWeightKey, String biasKey,
            Map<String, INDArray> gradientViews, INDArray mask, boolean peepholes, LayerWorkspaceMgr workspaces) {
        if (!(pass instanceof FusedPass)) {
            return null;
        }
        INDArray dx = workspaces.createUninitialized(ArrayType.ACTIVATION_GRAD, x.dataType(), x.shape(), ORDER);
        OpCall call = BACKWARD.call().in(tape).in(dy).in(inputWeights).in(recurrentWeights).out(dx);
        Gradient gradient = new DefaultGradient();
        for (String key : new String[] {inputWeightKey, recurrentWeightKey, biasKey}) {
            call.out(gradientViews.get(key));
            gradient.gradientForVariable().put(key, gradientViews.get(key));
        }
        recorded = false;
        CellActivation.describeCell(call, gates, activation(conf)).ints(truncated ? stepsBack : x.size(2)).run();
        return new Pair<>(gradient, dx);
    }

    private static IActivation activation(NeuralNetConfiguration conf) {
        return ((BaseLayer) conf.getLayer()).getActivationFn();
    }

    /** Leaves out the inputs that are null. */
    private static OpCall startForward(INDArray[] inputs, IActivation gates, NeuralNetConfiguration conf) {
        OpCall call = FORWARD.call();
        for (INDArray input : inputs) {
            if (input != null) {
                call.in(input);
            }
        }
        return CellActivation.describeCell(call, gates, activation(conf));
    }

    private void fitTape(LongShapeDescriptor needed, long[] inputShape) {
        long length = needed.getShape()[0];
        if (storage == null || storage.length() < length) {
            storage = Nd4j.createUninitializedDetached(needed.dataType(), length);
        }
        tape = storage.get(NDArrayIndex.interval(0, length));
        tapeShape = inputShape.clone();
        recorded = false;
    }

    /** Tells the backward pass that this helper, and not the plain layer, ran the forward pass. */
    private static final class FusedPass extends FwdPassReturn {
    }
}
