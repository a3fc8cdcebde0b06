package dev.nd4jrust.compression;

import dev.nd4jrust.array.NDArrays;
import dev.nd4jrust.buffer.RustBuffer;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.DataTypeEx;
import org.nd4j.linalg.compression.CompressedDataBuffer;
import org.nd4j.linalg.compression.CompressionDescriptor;
import org.nd4j.linalg.compression.CompressionType;
import org.nd4j.linalg.compression.CompressionUtils;
import org.nd4j.linalg.factory.Nd4j;

/** The factory's {@code convertDataEx}: casts between the types that codecs store, and the threshold format. */
public final class Conversions {
    private Conversions() {
    }

    static DataType typeOf(DataTypeEx type) {
        switch (type) {
            case INT8:
                return DataType.INT8;
            case UINT8:
                return DataType.UINT8;
            case INT16:
                return DataType.INT16;
            case UINT16:
                return DataType.UINT16;
            case FLOAT16:
                return DataType.FLOAT16;
            case FLOAT:
                return DataType.FLOAT;
            case DOUBLE:
                return DataType.DOUBLE;
            default:
                throw new UnsupportedOperationException("Elements cannot be cast to or from " + type);
        }
    }

    /** Returns a new buffer, which counts as compressed if it is narrower than FLOAT and the source is not. */
    public static DataBuffer convert(DataTypeEx from, DataBuffer source, DataTypeEx to) {
        if (!CompressionUtils.goingToCompress(from, to)) {
            DataBuffer target = Nd4j.createBuffer(typeOf(to), source.length(), true);
            convert(from, source, to, target);
            return target;
        }
        DataBuffer target = RustBuffer.allocate(typeOf(to), source.length(), false, null);
        convert(from, source, to, target);
        CompressionDescriptor descriptor = new CompressionDescriptor(source, to.name());
        descriptor.setCompressionType(CompressionType.LOSSY);
        descriptor.setCompressedLength(target.length() * target.getElementSize());
        return new CompressedDataBuffer(target.pointer(), descriptor);
    }

    /** Converts as many elements as the target has. */
    public static void convert(DataTypeEx from, DataBuffer source, DataTypeEx to, DataBuffer target) {
        long length = target.length();
        transcode(from, elements(source, from, length), to, elements(target, to, length));
    }

    /** Converts {@code length} elements. A THRESHOLD target's header says how many positions fit, and the threshold. */
    public static void convert(DataTypeEx from, Pointer source, DataTypeEx to, Pointer target, long length) {
        transcode(from, elements(source, from, length), to, elements(target, to, length));
    }

    private static void transcode(DataTypeEx from, DataBuffer source, DataTypeEx to, DataBuffer target) {
        if (from == DataTypeEx.THRESHOLD) {
            ThresholdCompressor.decode(source, target);
        } else if (to == DataTypeEx.THRESHOLD) {
            ThresholdCompressor.encode(source, Float.intBitsToFloat(target.getInt(2)), target);
        } else {
            NDArrays.vector(target).assign(NDArrays.vector(source));
        }
    }

    /** A buffer that fits is used as it is: once its pointer is taken, a GPU must copy it for every op. */
    private static DataBuffer elements(DataBuffer buffer, DataTypeEx type, long length) {
        boolean fits = buffer instanceof RustBuffer && type != DataTypeEx.THRESHOLD
                && buffer.dataType() == typeOf(type) && buffer.length() == length;
        return fits ? buffer : elements(buffer.addressPointer(), type, length);
    }

    private static DataBuffer elements(Pointer memory, DataTypeEx type, long length) {
        return type == DataTypeEx.THRESHOLD ? message(memory) : elements(memory, typeOf(type), length);
    }

    private static DataBuffer message(Pointer memory) {
        long count = elements(memory, DataType.INT32, ThresholdCompressor.HEADER_LENGTH).getLong(0);
        return elements(memory, DataType.INT32, ThresholdCompressor.HEADER_LENGTH + count);
    }

    /** Checks the length if the pointer knows its own. */
    private static DataBuffer elements(Pointer memory, DataType type, long length) {
        long bytes = (memory.capacity() - memory.position()) * memory.sizeof();
        if (memory.capacity() > 0 && length > bytes / type.width()) {
            throw new IllegalArgumentException(bytes + " bytes cannot hold " + length + " " + type + " elements");
        }
        return RustBuffer.wrap(memory, type, length);
    }
}
