package org.nd4j.nativeblas;

import java.util.Arrays;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** How a tensor lies in a flat buffer. An array already says that of itself, so most calls need none. */
public final class TensorDescriptor extends CudnnDescriptor {
    private static final int MOST_AXES = 8;

    /** The type with each of cuDNN's codes. Its vectorised types have none. */
    private static final DataType[] TYPES = {
        DataType.FLOAT, DataType.DOUBLE, DataType.FLOAT16, DataType.INT8, DataType.INT32, null, DataType.UINT8, null,
        null, DataType.BFLOAT16, DataType.INT64,
    };

    /** Makes one for a call to set. */
    TensorDescriptor() {
        super("cudnnCreateTensorDescriptor");
    }

    /** Describes a dense tensor. The shape is batch, channels and then space in either format. */
    public TensorDescriptor(DataType type, Format format, int... shape) {
        this();
        initialise(() -> Cudnn.call("cudnnSetTensorNdDescriptorEx", this, format, type, shape.length, shape));
    }

    /** Describes a tensor with any strides, which count elements. */
    public TensorDescriptor(DataType type, int[] shape, int[] strides) {
        this();
        initialise(() -> Cudnn.call("cudnnSetTensorNdDescriptor", this, type, shape.length, shape, strides));
    }

    /** Returns cuDNN's code for a type, or -1 if it has none. */
    static int codeOf(DataType type) {
        return Arrays.asList(TYPES).indexOf(type);
    }

    /** Returns the bytes from the first element to the end of the last. */
    public long bytes() {
        long[] bytes = new long[1];
        Cudnn.call("cudnnGetTensorSizeInBytes", this, bytes);
        return bytes[0];
    }

    /** Returns the tensor that lies at the start of a dense vector, as a view of that. */
    public INDArray view(INDArray buffer) {
        return view(buffer, CudnnFrame.addressOf(buffer));
    }

    /** Returns the tensor at an address inside a dense vector, or null if the address is 0. */
    INDArray view(INDArray buffer, long address) {
        if (address == 0) {
            return null;
        }
        int[] type = new int[1];
        int[] rank = new int[1];
        long[] shape = new long[MOST_AXES];
        long[] strides = new long[MOST_AXES];
        Cudnn.call("cudnnGetTensorNdDescriptor", this, MOST_AXES, type, rank, shape, strides);
        long start = address - CudnnFrame.addressOf(buffer);
        boolean dense = buffer.rank() == 1 && (buffer.length() == 1 || buffer.stride(0) == 1);
        if (!dense || buffer.dataType() != TYPES[type[0]] || start + bytes() > Cudnn.bytesOf(buffer)) {
            throw new CudnnException(CudnnException.Status.BAD_PARAM, "the buffer must be a dense " + TYPES[type[0]]
                    + " vector of " + (start + bytes()) + " bytes, but is " + buffer.shapeInfoToString());
        }
        return Nd4j.create(buffer.data(), Arrays.copyOf(shape, rank[0]), Arrays.copyOf(strides, rank[0]),
                start / buffer.dataType().width(), 'c');
    }

    /** Where the channels lie in memory: before the spatial axes, or after them. */
    public enum Format { NCHW, NHWC }
}
