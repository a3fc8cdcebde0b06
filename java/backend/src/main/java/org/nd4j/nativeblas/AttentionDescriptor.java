package org.nd4j.nativeblas;

import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Multi-head attention with all four projections and their biases, and scores scaled by the root of a head's size.
 * Sequences are {@code [batch, time, features]}, dense in C order. {@link Cudnn#call} has beams, windows and dropout.
 */
public final class AttentionDescriptor extends CudnnDescriptor {
    private static final int WITH_BIASES = 2;

    /** cuDNN's numbers for the batch, the beam, time and the features. */
    private static final int[] AXES = {1, 2, 0, 3};

    private final Cudnn cudnn;
    private final DataType type;
    private final long weightBytes;
    private final long reserveBytes;

    /** Describes attention whose queries, keys, values and output all have {@code features}. */
    public AttentionDescriptor(Cudnn cudnn, DataType type, int features, int heads, int headSize) {
        super("cudnnCreateAttnDescriptor");
        this.cudnn = cudnn;
        this.type = type;
        int any = Integer.MAX_VALUE;
        long[] weights = new long[1];
        long[] reserve = new long[1];
        initialise(() -> {
            Cudnn.call("cudnnSetAttnDescriptor", this, WITH_BIASES, heads, 1 / Math.sqrt(headSize), type, type, 0, null,
                    null, features, features, features, headSize, headSize, headSize, features, any, any, any, 1);
            Cudnn.call("cudnnGetMultiHeadAttnBuffers", cudnn, this, weights, new long[1], reserve);
        });
        weightBytes = weights[0];
        reserveBytes = reserve[0];
    }

    /** Returns a vector of zeros with room for all the weights, or for their gradient. */
    public INDArray newWeights() {
        return Nd4j.zeros(type, weightBytes / type.width());
    }

    /** Returns a view of matrices, {@code [heads, outputs, inputs]}, or of biases, {@code [heads, outputs, 1]}. */
    public INDArray part(INDArray weights, Part part) {
        try (TensorDescriptor tensor = new TensorDescriptor()) {
            long[] address = new long[1];
            Cudnn.call("cudnnGetMultiHeadAttnWeights", cudnn, this, part, Cudnn.bytesOf(weights), weights, tensor,
                    address);
            return tensor.view(weights, address[0]);
        }
    }

    /** Returns the output, which has the shape of the queries. */
    public INDArray forward(INDArray weights, Sequences in) {
        INDArray out = Cudnn.uninitialised(type, in.queries.shape());
        in.describe(described -> Cudnn.call("cudnnMultiHeadAttnForward", cudnn, this, -1, in.low(), in.high(), null,
                null, described[0], in.queries, null, described[1], in.keys, described[2], in.values, described[0], out,
                Cudnn.bytesOf(weights), weights, 0, null, 0, null));
        return out;
    }

    /** Stores the gradients of the queries, keys and values in {@code din}, and adds that of the weights. */
    public void backward(INDArray weights, Sequences in, INDArray dout, Sequences din, INDArray dweights) {
        INDArray reserve = DropoutDescriptor.reserveOf(reserveBytes);
        in.describe(described -> {
            Cudnn.call("cudnnMultiHeadAttnBackwardData", cudnn, this, in.low(), in.high(), null, null, described[0],
                    dout, described[0], din.queries, in.queries, described[1], din.keys, in.keys, described[2],
                    din.values, in.values, Cudnn.bytesOf(weights), weights, 0, null, reserveBytes, reserve);
            Cudnn.call("cudnnMultiHeadAttnBackwardWeights", cudnn, this, 0, described[0], null, described[1], null,
                    described[2], null, described[0], null, Cudnn.bytesOf(dweights), null, dweights, 0, null,
                    reserveBytes, reserve);
        });
    }

    /** The parts of the weights. The output's biases have one head. */
    public enum Part {
        QUERY_WEIGHTS, KEY_WEIGHTS, VALUE_WEIGHTS, OUTPUT_WEIGHTS, QUERY_BIASES, KEY_BIASES, VALUE_BIASES, OUTPUT_BIASES
    }

    /** Queries, keys and values, or their gradients. Its setters return it. */
    public static final class Sequences {
        private final INDArray queries;
        private final INDArray keys;
        private final INDArray values;
        private int[] queryLengths;
        private int[] keyLengths;
        private boolean causal;

        /** Groups whole sequences, in which each query sees every key. */
        public Sequences(INDArray queries, INDArray keys, INDArray values) {
            this.queries = queries;
            this.keys = keys;
            this.values = values;
            queryLengths = wholeLengths(queries);
            keyLengths = wholeLengths(keys);
        }

        /** Sets each example's number of queries, and of keys and values. The output is zero past the former. */
        public Sequences lengths(int[] ofQueries, int[] ofKeys) {
            queryLengths = ofQueries.clone();
            keyLengths = ofKeys.clone();
            return this;
        }

        /** Hides from each query the keys of later steps. */
        public Sequences causal() {
            causal = true;
            return this;
        }

        private static int[] wholeLengths(INDArray sequences) {
            int[] lengths = new int[(int) sequences.size(0)];
            Arrays.fill(lengths, (int) sequences.size(1));
            return lengths;
        }

        private int[] low() {
            return new int[(int) queries.size(1)];
        }

        private int[] high() {
            int steps = (int) queries.size(1);
            return IntStream.range(0, steps).map(step -> causal ? step + 1 : Integer.MAX_VALUE).toArray();
        }

        /** Gives {@code use} the descriptors of the queries, the keys and the values. */
        private void describe(Consumer<CudnnDescriptor[]> use) {
            try (CudnnDescriptor ofQueries = describe(queries, queryLengths);
                    CudnnDescriptor ofKeys = describe(keys, keyLengths);
                    CudnnDescriptor ofValues = describe(values, keyLengths)) {
                use.accept(new CudnnDescriptor[] {ofQueries, ofKeys, ofValues});
            }
        }

        private static CudnnDescriptor describe(INDArray sequences, int[] lengths) {
            long[] sizes = {sequences.size(1), sequences.size(0), 1, sequences.size(2)};
            CudnnDescriptor data = create("cudnnCreateSeqDataDescriptor");
            data.initialise(() -> Cudnn.call("cudnnSetSeqDataDescriptor", data, sequences.dataType(), sizes.length,
                    sizes, AXES, lengths.length, lengths, null));
            return data;
        }
    }
}
