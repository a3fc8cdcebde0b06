package dev.nd4jrust.compression;

import static dev.nd4jrust.compression.ThresholdCompressor.vector;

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
        convert(from, source.addressPointer(), to, target.addressPointer(), target.length());
    }

    /** Converts {@code length} elements. A THRESHOLD target's header says how many positions fit, and the threshold. */
    public static void convert(DataTypeEx from, Pointer source, DataTypeEx to, Pointer target, long length) {
        if (from == DataTypeEx.THRESHOLD) {
            ThresholdCompressor.decode(message(source), elements(target, typeOf(to), length));
        } else if (to == DataTypeEx.THRESHOLD) {
            DataBuffer message = message(target);
            float threshold = Float.intBitsToFloat(message.getInt(2));
            ThresholdCompressor.encode(elements(source, typeOf(from), length), threshold, message);
        } else {
            vector(elements(target, typeOf(to), length)).assign(vector(elements(source, typeOf(from), length)));
        }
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
