package dev.nd4jrust.compression;

import dev.nd4jrust.OtherBackends;
import dev.nd4jrust.array.NDArrays;
import dev.nd4jrust.buffer.RustBuffer;
import dev.nd4jrust.exec.NativeOp;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.compression.impl.AbstractCompressor;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.DataTypeEx;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.compression.CompressedDataBuffer;
import org.nd4j.linalg.compression.CompressionDescriptor;
import org.nd4j.linalg.compression.CompressionType;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.conditions.Conditions;

/**
 * The THRESHOLD codec. It stores the position and sign of each element that reaches the threshold, and takes the
 * threshold off those elements in the original, which so keeps the remainder.
 *
 * <p>ND4J makes one even where another backend runs, so making one must not load the native library.
 */
public final class ThresholdCompressor extends AbstractCompressor {
    static final String NAME = "THRESHOLD";

    /** The ints before the positions: their count, the original length, the threshold's bits, and the format. */
    static final int HEADER_LENGTH = 4;

    private final String name;

    private volatile float threshold = 1e-3f;

    /** ND4J files each jar's codec under its name, so where another backend runs, ours must not displace its own. */
    public ThresholdCompressor() {
        this(OtherBackends.oneIsPreferred() ? "RUST_" + NAME : NAME);
    }

    ThresholdCompressor(String name) {
        this.name = name;
    }

    @Override
    public String getDescriptor() {
        return name;
    }

    @Override
    public CompressionType getCompressionType() {
        return CompressionType.LOSSLESS;
    }

    /** Takes one setting, the threshold. */
    @Override
    public void configure(Object... settings) {
        if (settings.length == 0 || !(settings[0] instanceof Number)) {
            throw new ND4JIllegalStateException("The THRESHOLD codec takes one setting, a number");
        }
        threshold = Math.abs(((Number) settings[0]).floatValue());
    }

    /** Returns null if fewer than two elements reach the threshold. */
    @Override
    public INDArray compress(INDArray array) {
        if (array.isView()) {
            INDArray compact = array.dup(array.ordering());
            INDArray compressed = compress(compact);
            array.assign(compact);
            return compressed;
        }
        DataBuffer compressed = compress(array.data());
        return compressed == null ? null : Nd4j.createArrayFromShapeBuffer(compressed, array.shapeInfoDataBuffer());
    }

    /** Returns null if fewer than two elements reach the threshold. */
    @Override
    public DataBuffer compress(DataBuffer buffer) {
        float level = threshold;
        int count = NDArrays.vector(buffer).scan(Conditions.absGreaterThanOrEqual(level)).intValue();
        if (count < 2) {
            return null;
        }
        RustBuffer message = RustBuffer.allocate(DataType.INT32, HEADER_LENGTH + (long) count, true, null);
        encode(buffer, level, message);
        CompressionDescriptor descriptor = new CompressionDescriptor(buffer, this);
        descriptor.setCompressedLength(message.length() * Integer.BYTES);
        return new CompressedDataBuffer(message.pointer(), descriptor);
    }

    /** Leaves the array as it is if fewer than two elements reach the threshold. */
    @Override
    public void compressi(INDArray array) {
        if (array.isView()) {
            throw new UnsupportedOperationException("A view cannot be compressed in place");
        }
        DataBuffer compressed = compress(array.data());
        if (compressed != null) {
            array.setData(compressed);
            array.markAsCompressed(true);
        }
    }

    @Override
    public DataBuffer decompress(DataBuffer buffer, DataType type) {
        long bytes = ((CompressedDataBuffer) buffer).getCompressionDescriptor().getCompressedLength();
        DataBuffer values = Nd4j.createBuffer(type == null ? Nd4j.dataType() : type, buffer.length(), true);
        decode(RustBuffer.wrap(buffer.addressPointer(), DataType.INT32, bytes / Integer.BYTES), values);
        return values;
    }

    @Override
    protected CompressedDataBuffer compressPointer(DataTypeEx type, Pointer values, int length, int elementSize) {
        return (CompressedDataBuffer) compress(RustBuffer.wrap(values, Conversions.typeOf(type), length));
    }

    /** Fills the message with as many positions as it has room for. */
    static void encode(DataBuffer values, float threshold, DataBuffer message) {
        INDArray remainder = NDArrays.vector(values);
        NativeOp encode = NativeOp.named("encode_threshold");
        encode.call().in(remainder).reals(threshold).out(remainder).out(NDArrays.vector(message)).run();
    }

    /** Adds the message's steps to the values. */
    static void decode(DataBuffer message, DataBuffer values) {
        INDArray sums = NDArrays.vector(values);
        NativeOp.named("decode_threshold").call().in(sums).in(NDArrays.vector(message)).out(sums).run();
    }
}
