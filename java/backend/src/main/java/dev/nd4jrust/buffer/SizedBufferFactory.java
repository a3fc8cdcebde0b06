package dev.nd4jrust.buffer;

import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.factory.DataBufferFactory;
import org.nd4j.linalg.api.memory.MemoryWorkspace;

/** The buffer factory's overloads that take a length. */
abstract class SizedBufferFactory implements DataBufferFactory {
    @Override
    public DataBuffer createDouble(long offset, int length) {
        return RustBuffer.allocate(DataType.DOUBLE, length, true, null).view(offset, length - offset);
    }

    @Override
    public DataBuffer createDouble(long length) {
        return RustBuffer.allocate(DataType.DOUBLE, length, true, null);
    }

    @Override
    public DataBuffer createDouble(long length, boolean initialize) {
        return RustBuffer.allocate(DataType.DOUBLE, length, initialize, null);
    }

    @Override
    public DataBuffer createDouble(long length, boolean initialize, MemoryWorkspace workspace) {
        return RustBuffer.allocate(DataType.DOUBLE, length, initialize, workspace);
    }

    @Override
    public DataBuffer createFloat(long offset, int length) {
        return RustBuffer.allocate(DataType.FLOAT, length, true, null).view(offset, length - offset);
    }

    @Override
    public DataBuffer createFloat(long length) {
        return RustBuffer.allocate(DataType.FLOAT, length, true, null);
    }

    @Override
    public DataBuffer createFloat(long length, boolean initialize) {
        return RustBuffer.allocate(DataType.FLOAT, length, initialize, null);
    }

    @Override
    public DataBuffer createFloat(long length, boolean initialize, MemoryWorkspace workspace) {
        return RustBuffer.allocate(DataType.FLOAT, length, initialize, workspace);
    }

    @Override
    public DataBuffer createHalf(long length) {
        return RustBuffer.allocate(DataType.FLOAT16, length, true, null);
    }

    @Override
    public DataBuffer createHalf(long length, boolean initialize) {
        return RustBuffer.allocate(DataType.FLOAT16, length, initialize, null);
    }

    @Override
    public DataBuffer createHalf(long length, boolean initialize, MemoryWorkspace workspace) {
        return RustBuffer.allocate(DataType.FLOAT16, length, initialize, workspace);
    }

    @Override
    public DataBuffer createHalf(long offset, int length) {
        return RustBuffer.allocate(DataType.FLOAT16, length, true, null).view(offset, length - offset);
    }

    @Override
    public DataBuffer createInt(long offset, int length) {
        return RustBuffer.allocate(DataType.INT32, length, true, null).view(offset, length - offset);
    }

    @Override
    public DataBuffer createInt(long length) {
        return RustBuffer.allocate(DataType.INT32, length, true, null);
    }

    @Override
    public DataBuffer createInt(long length, boolean initialize) {
        return RustBuffer.allocate(DataType.INT32, length, initialize, null);
    }

    @Override
    public DataBuffer createInt(long length, boolean initialize, MemoryWorkspace workspace) {
        return RustBuffer.allocate(DataType.INT32, length, initialize, workspace);
    }

    @Override
    public DataBuffer createLong(long length) {
        return RustBuffer.allocate(DataType.INT64, length, true, null);
    }

    @Override
    public DataBuffer createLong(long length, boolean initialize) {
        return RustBuffer.allocate(DataType.INT64, length, initialize, null);
    }

    @Override
    public DataBuffer createLong(long length, boolean initialize, MemoryWorkspace workspace) {
        return RustBuffer.allocate(DataType.INT64, length, initialize, workspace);
    }

    @Override
    public DataBuffer createBFloat16(long length) {
        return RustBuffer.allocate(DataType.BFLOAT16, length, true, null);
    }

    @Override
    public DataBuffer createBFloat16(long length, boolean initialize) {
        return RustBuffer.allocate(DataType.BFLOAT16, length, initialize, null);
    }

    @Override
    public DataBuffer createBFloat16(long length, boolean initialize, MemoryWorkspace workspace) {
        return RustBuffer.allocate(DataType.BFLOAT16, length, initialize, workspace);
    }

    @Override
    public DataBuffer createByte(long length) {
        return RustBuffer.allocate(DataType.INT8, length, true, null);
    }

    @Override
    public DataBuffer createByte(long length, boolean initialize) {
        return RustBuffer.allocate(DataType.INT8, length, initialize, null);
    }

    @Override
    public DataBuffer createByte(long length, boolean initialize, MemoryWorkspace workspace) {
        return RustBuffer.allocate(DataType.INT8, length, initialize, workspace);
    }

    @Override
    public DataBuffer createShort(long length) {
        return RustBuffer.allocate(DataType.INT16, length, true, null);
    }

    @Override
    public DataBuffer createShort(long length, boolean initialize) {
        return RustBuffer.allocate(DataType.INT16, length, initialize, null);
    }

    @Override
    public DataBuffer createShort(long length, boolean initialize, MemoryWorkspace workspace) {
        return RustBuffer.allocate(DataType.INT16, length, initialize, workspace);
    }

    @Override
    public DataBuffer createBool(long length) {
        return RustBuffer.allocate(DataType.BOOL, length, true, null);
    }

    @Override
    public DataBuffer createBool(long length, boolean initialize) {
        return RustBuffer.allocate(DataType.BOOL, length, initialize, null);
    }

    @Override
    public DataBuffer createBool(long length, boolean initialize, MemoryWorkspace workspace) {
        return RustBuffer.allocate(DataType.BOOL, length, initialize, workspace);
    }

    @Override
    public DataBuffer createUShort(long length) {
        return RustBuffer.allocate(DataType.UINT16, length, true, null);
    }

    @Override
    public DataBuffer createUShort(long length, boolean initialize) {
        return RustBuffer.allocate(DataType.UINT16, length, initialize, null);
    }

    @Override
    public DataBuffer createUShort(long length, boolean initialize, MemoryWorkspace workspace) {
        return RustBuffer.allocate(DataType.UINT16, length, initialize, workspace);
    }

    @Override
    public DataBuffer createUInt(long length) {
        return RustBuffer.allocate(DataType.UINT32, length, true, null);
    }

    @Override
    public DataBuffer createUInt(long length, boolean initialize) {
        return RustBuffer.allocate(DataType.UINT32, length, initialize, null);
    }

    @Override
    public DataBuffer createUInt(long length, boolean initialize, MemoryWorkspace workspace) {
        return RustBuffer.allocate(DataType.UINT32, length, initialize, workspace);
    }

    @Override
    public DataBuffer createUByte(long length) {
        return RustBuffer.allocate(DataType.UINT8, length, true, null);
    }

    @Override
    public DataBuffer createUByte(long length, boolean initialize) {
        return RustBuffer.allocate(DataType.UINT8, length, initialize, null);
    }

    @Override
    public DataBuffer createUByte(long length, boolean initialize, MemoryWorkspace workspace) {
        return RustBuffer.allocate(DataType.UINT8, length, initialize, workspace);
    }

    @Override
    public DataBuffer createULong(long length) {
        return RustBuffer.allocate(DataType.UINT64, length, true, null);
    }

    @Override
    public DataBuffer createULong(long length, boolean initialize) {
        return RustBuffer.allocate(DataType.UINT64, length, initialize, null);
    }

    @Override
    public DataBuffer createULong(long length, boolean initialize, MemoryWorkspace workspace) {
        return RustBuffer.allocate(DataType.UINT64, length, initialize, workspace);
    }
}
