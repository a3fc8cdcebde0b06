package dev.nd4jrust.buffer;

import java.io.ByteArrayInputStream;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;

/** The buffer factory's overloads that take values. They always copy, since a buffer is off the heap. */
abstract class FilledBufferFactory extends SizedBufferFactory {
    private static DataBuffer from(long offset, BaseBuffer whole) {
        return offset == 0 ? whole : whole.view(offset, whole.length() - offset);
    }

    private static RustBuffer decode(byte[] bigEndian, DataType type) {
        RustBuffer buffer = RustBuffer.allocate(type, bigEndian.length / type.width(), false, null);
        buffer.read(new ByteArrayInputStream(bigEndian), buffer.allocationMode(), buffer.length(), type);
        return buffer;
    }

    @Override
    public DataBuffer createDouble(long offset, int[] data) {
        return from(offset, Buffers.of(data, DataType.DOUBLE, null));
    }

    @Override
    public DataBuffer createDouble(long offset, double[] data) {
        return from(offset, Buffers.of(data, DataType.DOUBLE, null));
    }

    @Override
    public DataBuffer createDouble(long offset, double[] data, MemoryWorkspace workspace) {
        return from(offset, Buffers.of(data, DataType.DOUBLE, workspace));
    }

    @Override
    public DataBuffer createDouble(long offset, byte[] data, int length) {
        return from(offset, decode(data, DataType.DOUBLE));
    }

    @Override
    public DataBuffer createDouble(long offset, float[] data) {
        return from(offset, Buffers.of(data, DataType.DOUBLE, null));
    }

    @Override
    public DataBuffer createDouble(long offset, int[] data, boolean copy) {
        return from(offset, Buffers.of(data, DataType.DOUBLE, null));
    }

    @Override
    public DataBuffer createDouble(long offset, double[] data, boolean copy) {
        return from(offset, Buffers.of(data, DataType.DOUBLE, null));
    }

    @Override
    public DataBuffer createDouble(long offset, float[] data, boolean copy) {
        return from(offset, Buffers.of(data, DataType.DOUBLE, null));
    }

    @Override
    public DataBuffer createDouble(int[] data) {
        return Buffers.of(data, DataType.DOUBLE, null);
    }

    @Override
    public DataBuffer createDouble(double[] data) {
        return Buffers.of(data, DataType.DOUBLE, null);
    }

    @Override
    public DataBuffer createDouble(float[] data) {
        return Buffers.of(data, DataType.DOUBLE, null);
    }

    @Override
    public DataBuffer createDouble(int[] data, boolean copy) {
        return Buffers.of(data, DataType.DOUBLE, null);
    }

    @Override
    public DataBuffer createDouble(long[] data, boolean copy) {
        return Buffers.of(data, DataType.DOUBLE, null);
    }

    @Override
    public DataBuffer createDouble(double[] data, boolean copy) {
        return Buffers.of(data, DataType.DOUBLE, null);
    }

    @Override
    public DataBuffer createDouble(double[] data, MemoryWorkspace workspace) {
        return Buffers.of(data, DataType.DOUBLE, workspace);
    }

    @Override
    public DataBuffer createDouble(double[] data, boolean copy, MemoryWorkspace workspace) {
        return Buffers.of(data, DataType.DOUBLE, workspace);
    }

    @Override
    public DataBuffer createDouble(float[] data, boolean copy) {
        return Buffers.of(data, DataType.DOUBLE, null);
    }

    @Override
    public DataBuffer createFloat(long offset, int[] data) {
        return from(offset, Buffers.of(data, DataType.FLOAT, null));
    }

    @Override
    public DataBuffer createFloat(long offset, byte[] data, int length) {
        return from(offset, decode(data, DataType.FLOAT));
    }

    @Override
    public DataBuffer createFloat(long offset, double[] data) {
        return from(offset, Buffers.of(data, DataType.FLOAT, null));
    }

    @Override
    public DataBuffer createFloat(long offset, float[] data) {
        return from(offset, Buffers.of(data, DataType.FLOAT, null));
    }

    @Override
    public DataBuffer createFloat(long offset, float[] data, MemoryWorkspace workspace) {
        return from(offset, Buffers.of(data, DataType.FLOAT, workspace));
    }

    @Override
    public DataBuffer createFloat(long offset, int[] data, boolean copy) {
        return from(offset, Buffers.of(data, DataType.FLOAT, null));
    }

    @Override
    public DataBuffer createFloat(long offset, double[] data, boolean copy) {
        return from(offset, Buffers.of(data, DataType.FLOAT, null));
    }

    @Override
    public DataBuffer createFloat(long offset, float[] data, boolean copy) {
        return from(offset, Buffers.of(data, DataType.FLOAT, null));
    }

    @Override
    public DataBuffer createFloat(int[] data) {
        return Buffers.of(data, DataType.FLOAT, null);
    }

    @Override
    public DataBuffer createFloat(double[] data) {
        return Buffers.of(data, DataType.FLOAT, null);
    }

    @Override
    public DataBuffer createFloat(float[] data) {
        return Buffers.of(data, DataType.FLOAT, null);
    }

    @Override
    public DataBuffer createFloat(float[] data, MemoryWorkspace workspace) {
        return Buffers.of(data, DataType.FLOAT, workspace);
    }

    @Override
    public DataBuffer createFloat(int[] data, boolean copy) {
        return Buffers.of(data, DataType.FLOAT, null);
    }

    @Override
    public DataBuffer createFloat(long[] data, boolean copy) {
        return Buffers.of(data, DataType.FLOAT, null);
    }

    @Override
    public DataBuffer createFloat(double[] data, boolean copy) {
        return Buffers.of(data, DataType.FLOAT, null);
    }

    @Override
    public DataBuffer createFloat(float[] data, boolean copy) {
        return Buffers.of(data, DataType.FLOAT, null);
    }

    @Override
    public DataBuffer createFloat(float[] data, boolean copy, MemoryWorkspace workspace) {
        return Buffers.of(data, DataType.FLOAT, workspace);
    }

    @Override
    public DataBuffer createHalf(float[] data, boolean copy) {
        return Buffers.of(data, DataType.FLOAT16, null);
    }

    @Override
    public DataBuffer createHalf(float[] data, MemoryWorkspace workspace) {
        return Buffers.of(data, DataType.FLOAT16, workspace);
    }

    @Override
    public DataBuffer createHalf(float[] data, boolean copy, MemoryWorkspace workspace) {
        return Buffers.of(data, DataType.FLOAT16, workspace);
    }

    @Override
    public DataBuffer createHalf(double[] data, boolean copy) {
        return Buffers.of(data, DataType.FLOAT16, null);
    }

    @Override
    public DataBuffer createHalf(long offset, double[] data, boolean copy) {
        return from(offset, Buffers.of(data, DataType.FLOAT16, null));
    }

    @Override
    public DataBuffer createHalf(long offset, float[] data, boolean copy) {
        return from(offset, Buffers.of(data, DataType.FLOAT16, null));
    }

    @Override
    public DataBuffer createHalf(long offset, int[] data, boolean copy) {
        return from(offset, Buffers.of(data, DataType.FLOAT16, null));
    }

    @Override
    public DataBuffer createHalf(long offset, double[] data) {
        return from(offset, Buffers.of(data, DataType.FLOAT16, null));
    }

    @Override
    public DataBuffer createHalf(long offset, float[] data) {
        return from(offset, Buffers.of(data, DataType.FLOAT16, null));
    }

    @Override
    public DataBuffer createHalf(long offset, float[] data, MemoryWorkspace workspace) {
        return from(offset, Buffers.of(data, DataType.FLOAT16, workspace));
    }

    @Override
    public DataBuffer createHalf(long offset, int[] data) {
        return from(offset, Buffers.of(data, DataType.FLOAT16, null));
    }

    @Override
    public DataBuffer createHalf(long offset, byte[] data, boolean copy) {
        return from(offset, decode(data, DataType.FLOAT16));
    }

    @Override
    public DataBuffer createHalf(int[] data, boolean copy) {
        return Buffers.of(data, DataType.FLOAT16, null);
    }

    @Override
    public DataBuffer createHalf(float[] data) {
        return Buffers.of(data, DataType.FLOAT16, null);
    }

    @Override
    public DataBuffer createHalf(double[] data) {
        return Buffers.of(data, DataType.FLOAT16, null);
    }

    @Override
    public DataBuffer createHalf(int[] data) {
        return Buffers.of(data, DataType.FLOAT16, null);
    }

    @Override
    public DataBuffer createInt(long offset, int[] data) {
        return from(offset, Buffers.of(data, DataType.INT32, null));
    }

    @Override
    public DataBuffer createInt(long offset, double[] data) {
        return from(offset, Buffers.of(data, DataType.INT32, null));
    }

    @Override
    public DataBuffer createInt(long offset, float[] data) {
        return from(offset, Buffers.of(data, DataType.INT32, null));
    }

    @Override
    public DataBuffer createInt(long offset, int[] data, boolean copy) {
        return from(offset, Buffers.of(data, DataType.INT32, null));
    }

    @Override
    public DataBuffer createInt(long offset, double[] data, boolean copy) {
        return from(offset, Buffers.of(data, DataType.INT32, null));
    }

    @Override
    public DataBuffer createInt(long offset, float[] data, boolean copy) {
        return from(offset, Buffers.of(data, DataType.INT32, null));
    }

    @Override
    public DataBuffer createInt(int[] data) {
        return Buffers.of(data, DataType.INT32, null);
    }

    @Override
    public DataBuffer createInt(int[] data, MemoryWorkspace workspace) {
        return Buffers.of(data, DataType.INT32, workspace);
    }

    @Override
    public DataBuffer createInt(int[] data, boolean copy, MemoryWorkspace workspace) {
        return Buffers.of(data, DataType.INT32, workspace);
    }

    @Override
    public DataBuffer createInt(double[] data) {
        return Buffers.of(data, DataType.INT32, null);
    }

    @Override
    public DataBuffer createInt(float[] data) {
        return Buffers.of(data, DataType.INT32, null);
    }

    @Override
    public DataBuffer createInt(int[] data, boolean copy) {
        return Buffers.of(data, DataType.INT32, null);
    }

    @Override
    public DataBuffer createInt(long[] data, boolean copy) {
        return Buffers.of(data, DataType.INT32, null);
    }

    @Override
    public DataBuffer createInt(double[] data, boolean copy) {
        return Buffers.of(data, DataType.INT32, null);
    }

    @Override
    public DataBuffer createInt(float[] data, boolean copy) {
        return Buffers.of(data, DataType.INT32, null);
    }

    @Override
    public DataBuffer createLong(long[] data) {
        return Buffers.of(data, DataType.INT64, null);
    }

    @Override
    public DataBuffer createLong(long[] data, boolean copy) {
        return Buffers.of(data, DataType.INT64, null);
    }

    @Override
    public DataBuffer createLong(long[] data, MemoryWorkspace workspace) {
        return Buffers.of(data, DataType.INT64, workspace);
    }

    @Override
    public DataBuffer createLong(int[] data, boolean copy) {
        return Buffers.of(data, DataType.INT64, null);
    }
}
