package dev.nd4jrust.buffer;

import java.nio.ByteBuffer;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.indexer.Indexer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;

/** What {@code Nd4j.getDataBufferFactory()} returns. */
public final class RustBufferFactory extends FilledBufferFactory {
    @Override
    public DataBuffer create(DataType type, long length, boolean initialize) {
        return create(type, length, initialize, null);
    }

    @Override
    public DataBuffer create(DataType type, long length, boolean initialize, MemoryWorkspace workspace) {
        return BaseBuffer.allocateAny(type, length, initialize, workspace);
    }

    @Override
    public DataBuffer createSame(DataBuffer like, boolean initialize) {
        return createSame(like, initialize, null);
    }

    @Override
    public DataBuffer createSame(DataBuffer like, boolean initialize, MemoryWorkspace workspace) {
        return create(like.dataType(), like.length(), initialize, workspace);
    }

    @Override
    public DataBuffer create(DataBuffer viewed, long offset, long length) {
        if (!(viewed instanceof BaseBuffer)) {
            throw new IllegalArgumentException("Cannot make a view of a " + viewed.dataType() + " buffer");
        }
        return ((BaseBuffer) viewed).view(offset, length);
    }

    /** Copies the bytes as they are, whatever byte order the source claims, as nd4j-native does. */
    @Override
    public DataBuffer create(ByteBuffer source, DataType type, long length, long offset) {
        if (type == DataType.UTF8) {
            return StringsBuffer.decode(source.slice(), length);
        }
        RustBuffer buffer = RustBuffer.allocate(type, length, false, null);
        long available = source.remaining() / type.width();
        if (offset < 0 || length > available - offset) {
            throw new IllegalArgumentException("Cannot take " + length + " " + type + " elements at offset " + offset
                    + " from " + source.remaining() + " bytes");
        }
        int start = (int) offset * type.width();
        buffer.copyFrom(source.slice().position(start).limit(start + (int) length * type.width()));
        return buffer;
    }

    @Override
    public DataBuffer createUtf8Buffer(byte[] encoded, long count) {
        return StringsBuffer.decode(ByteBuffer.wrap(encoded), count);
    }

    @Override
    public DataBuffer create(Pointer pointer, DataType type, long length, Indexer indexer) {
        return RustBuffer.wrap(pointer, type, length);
    }

    @Override
    public DataBuffer create(Pointer pointer, Pointer devicePointer, DataType type, long length, Indexer indexer) {
        return RustBuffer.wrap(pointer, type, length);
    }

    @Override
    public DataBuffer create(DoublePointer pointer, long length) {
        return RustBuffer.wrap(pointer.position(0), DataType.DOUBLE, length);
    }

    @Override
    public DataBuffer create(FloatPointer pointer, long length) {
        return RustBuffer.wrap(pointer.position(0), DataType.FLOAT, length);
    }

    @Override
    public DataBuffer create(IntPointer pointer, long length) {
        return RustBuffer.wrap(pointer.position(0), DataType.INT32, length);
    }

    @Override
    public Class<? extends DataBuffer> doubleBufferClass() {
        return RustBuffer.class;
    }

    @Override
    public Class<? extends DataBuffer> floatBufferClass() {
        return RustBuffer.class;
    }

    @Override
    public Class<? extends DataBuffer> halfBufferClass() {
        return RustBuffer.class;
    }

    @Override
    public Class<? extends DataBuffer> intBufferClass() {
        return RustBuffer.class;
    }

    @Override
    public Class<? extends DataBuffer> longBufferClass() {
        return RustBuffer.class;
    }

    @Override
    public DataBuffer.AllocationMode allocationMode() {
        return DataBuffer.AllocationMode.MIXED_DATA_TYPES;
    }

    @Override
    public void setAllocationMode(DataBuffer.AllocationMode mode) {
        // The other modes only name formats of old files.
    }
}
