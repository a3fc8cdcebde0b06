package org.nd4j.nativeblas;

import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * A recurrent network. It starts with one layer in one direction and both biases; its setters return it.
 *
 * <p>Sequences are {@code [time, batch, features]}. Their {@code lengths} may be null if all are whole; past its length
 * a sequence is not read, and its outputs are zero. A pseudo-layer is one direction of one layer.
 */
public final class RnnDescriptor extends CudnnDescriptor {
    private static final int PADDED_IO = 1;
    private static final int CLIP_MIN_MAX = 1;

    private final Cudnn cudnn;
    private final Cell cell;
    private final DataType type;
    private final int inputSize;
    private final int hiddenSize;
    private int outputSize;
    private int layers = 1;
    private boolean bidirectional;
    private Biases biases = Biases.BOTH;
    private DropoutDescriptor dropout;

    /** Describes a network. */
    public RnnDescriptor(Cudnn cudnn, Cell cell, DataType type, int inputSize, int hiddenSize) {
        super("cudnnCreateRNNDescriptor");
        this.cudnn = cudnn;
        this.cell = cell;
        this.type = type;
        this.inputSize = inputSize;
        this.hiddenSize = hiddenSize;
        outputSize = hiddenSize;
        initialise(this::set);
    }

    /** Sets the number of layers. */
    public RnnDescriptor layers(int count) {
        layers = count;
        return set();
    }

    /** Has each layer run backwards too. The two directions' outputs lie side by side. */
    public RnnDescriptor bidirectional() {
        bidirectional = true;
        return set();
    }

    /** Has an LSTM project its output to fewer features. */
    public RnnDescriptor projection(int size) {
        outputSize = size;
        return set();
    }

    /** Sets which biases there are. */
    public RnnDescriptor biases(Biases kinds) {
        biases = kinds;
        return set();
    }

    /** Has training drop out between the layers. The descriptor must stay open. */
    public RnnDescriptor dropout(DropoutDescriptor between) {
        dropout = between;
        return set();
    }

    /** Keeps an LSTM's state between two bounds. */
    public RnnDescriptor clip(double low, double high) {
        Cudnn.call("cudnnRNNSetClip_v8", this, CLIP_MIN_MAX, Cudnn.PROPAGATE_NAN, low, high);
        return this;
    }

    private RnnDescriptor set() {
        Cudnn.call("cudnnSetRNNDescriptor_v8", this, 0, cell, biases, bidirectional, 0, type, type, 0, inputSize,
                hiddenSize, outputSize, layers, dropout, PADDED_IO);
        return this;
    }

    /** Returns a vector of zeros with room for all the weights, or for their gradient. */
    public INDArray newWeights() {
        long[] bytes = new long[1];
        Cudnn.call("cudnnGetRNNWeightSpaceSize", cudnn, this, bytes);
        return Nd4j.zeros(type, bytes[0] / type.width());
    }

    /**
     * Returns a view of a matrix, {@code [outputs, inputs]}, or null if there is none.
     *
     * @param linearLayer counts the gates' matrices for the input, their recurrent ones, and then the projection. An
     *     LSTM's gates are input, forget, candidate and output; a GRU's are reset, update and candidate
     */
    public INDArray matrix(INDArray weights, int pseudoLayer, int linearLayer) {
        try (TensorDescriptor matrix = new TensorDescriptor()) {
            long[] address = new long[1];
            Cudnn.call("cudnnGetRNNWeightParams", cudnn, this, pseudoLayer, Cudnn.bytesOf(weights), weights,
                    linearLayer, matrix, address, null, null);
            INDArray view = matrix.view(weights, address[0]);
            return view == null ? null : view.reshape(view.size(1), view.size(2));
        }
    }

    /** Returns a view of the bias that goes with a {@link #matrix}, or null if there is none. */
    public INDArray bias(INDArray weights, int pseudoLayer, int linearLayer) {
        try (TensorDescriptor bias = new TensorDescriptor()) {
            long[] address = new long[1];
            Cudnn.call("cudnnGetRNNWeightParams", cudnn, this, pseudoLayer, Cudnn.bytesOf(weights), weights,
                    linearLayer, null, null, bias, address);
            INDArray view = bias.view(weights, address[0]);
            return view == null ? null : view.reshape(view.length());
        }
    }

    /** Stores the last layer's outputs in {@code y}, and each sequence's state after its last step in {@code last}. */
    public void infer(INDArray weights, INDArray x, int[] lengths, State initial, INDArray y, State last) {
        forward(weights, x, lengths, initial, y, last, null);
    }

    /** Does as {@link #infer} with any dropout, and returns the reserve space for one {@link #backward} pass. */
    public INDArray train(INDArray weights, INDArray x, int[] lengths, State initial, INDArray y, State last) {
        long[] bytes = new long[1];
        Cudnn.call("cudnnGetRNNTempSpaceSizes", cudnn, this, true, x, null, bytes);
        INDArray reserve = DropoutDescriptor.reserveOf(bytes[0]);
        forward(weights, x, lengths, initial, y, last, reserve);
        return reserve;
    }

    private void forward(
            INDArray weights, INDArray x, int[] lengths, State initial, INDArray y, State last, INDArray reserve) {
        try (CudnnDescriptor input = describe(x, lengths); CudnnDescriptor output = describe(y, lengths)) {
            Cudnn.call("cudnnRNNForward", cudnn, this, reserve != null, null, either(input, x), x, either(output, y), y,
                    either(initial.hidden, last.hidden), initial.hidden, last.hidden, either(initial.cell, last.cell),
                    initial.cell, last.cell, Cudnn.bytesOf(weights), weights, 0, null, Cudnn.bytesOf(reserve), reserve);
        }
    }

    /** Stores the gradients of the input and of the initial state, given those of the output and of the last state. */
    public void backward(
            INDArray weights, INDArray reserve, int[] lengths, INDArray dy, State dlast, INDArray dx, State dinitial) {
        try (CudnnDescriptor input = describe(dx, lengths); CudnnDescriptor output = describe(dy, lengths)) {
            Cudnn.call("cudnnRNNBackwardData_v8", cudnn, this, null, either(output, dy), null, dy, either(input, dx),
                    dx, either(dlast.hidden, dinitial.hidden), null, dlast.hidden, dinitial.hidden,
                    either(dlast.cell, dinitial.cell), null, dlast.cell, dinitial.cell, Cudnn.bytesOf(weights), weights,
                    0, null, Cudnn.bytesOf(reserve), reserve);
        }
    }

    /** Adds the weights' gradient to {@code dweights}. It follows {@link #backward} on the same reserve space. */
    public void addWeightGradient(INDArray x, INDArray reserve, INDArray dweights) {
        Cudnn.call("cudnnRNNBackwardWeights_v8", cudnn, this, 0, null, x, null, null, null, null, null,
                Cudnn.bytesOf(dweights), dweights, 0, null, Cudnn.bytesOf(reserve), reserve);
    }

    private static Object either(Object first, Object second) {
        return first == null ? second : first;
    }

    /** Returns null for whole sequences, whose array stands for its own descriptor. */
    private static CudnnDescriptor describe(INDArray sequences, int[] lengths) {
        if (lengths == null) {
            return null;
        }
        CudnnDescriptor data = create("cudnnCreateRNNDataDescriptor");
        data.initialise(() -> Cudnn.call("cudnnSetRNNDataDescriptor", data, sequences.dataType(), 0, sequences.size(0),
                sequences.size(1), sequences.size(2), lengths, null));
        return data;
    }

    /** The kinds of cell. The first two are plain layers with that activation. */
    public enum Cell { RELU, TANH, LSTM, GRU }

    /** Which of each gate's two sums have a bias. */
    public enum Biases { NONE, INPUT, BOTH, RECURRENT }

    /** The outputs and an LSTM's cells, or their gradients, each {@code [pseudo-layers, batch, size]}. */
    public static final class State {
        /** Zeros when it is read, and not wanted when it is written. */
        public static final State NONE = new State(null, null);

        private final INDArray hidden;
        private final INDArray cell;

        /** Pairs two arrays, either of which may be null. */
        public State(INDArray hidden, INDArray cell) {
            this.hidden = hidden;
            this.cell = cell;
        }
    }
}
