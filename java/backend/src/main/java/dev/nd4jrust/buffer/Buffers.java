package dev.nd4jrust.buffer;

import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;

/** Makes buffers of any type from Java arrays, in a workspace unless that is null. */
public final class Buffers {
    private Buffers() {
    }

    /** Copies doubles into a new buffer. */
    public static RustBuffer of(double[] values, DataType type, MemoryWorkspace workspace) {
        RustBuffer buffer = RustBuffer.allocate(type, values.length, false, workspace);
        buffer.setData(values);
        return buffer;
    }

    /** Copies floats into a new buffer. */
    public static RustBuffer of(float[] values, DataType type, MemoryWorkspace workspace) {
        RustBuffer buffer = RustBuffer.allocate(type, values.length, false, workspace);
        buffer.setData(values);
        return buffer;
    }

    /** Copies longs into a new buffer. */
    public static RustBuffer of(long[] values, DataType type, MemoryWorkspace workspace) {
        RustBuffer buffer = RustBuffer.allocate(type, values.length, false, workspace);
        buffer.setData(values);
        return buffer;
    }

    /** Copies ints into a new buffer. */
    public static RustBuffer of(int[] values, DataType type, MemoryWorkspace workspace) {
        RustBuffer buffer = RustBuffer.allocate(type, values.length, false, workspace);
        buffer.setData(values);
        return buffer;
    }

    /** Copies shorts into a new buffer. */
    public static RustBuffer of(short[] values, DataType type, MemoryWorkspace workspace) {
        RustBuffer buffer = RustBuffer.allocate(type, values.length, false, workspace);
        buffer.setData(values);
        return buffer;
    }

    /** Copies bytes into a new buffer. */
    public static RustBuffer of(byte[] values, DataType type, MemoryWorkspace workspace) {
        RustBuffer buffer = RustBuffer.allocate(type, values.length, false, workspace);
        buffer.setData(values);
        return buffer;
    }

    /** Copies booleans into a new buffer. */
    public static RustBuffer of(boolean[] values, DataType type, MemoryWorkspace workspace) {
        RustBuffer buffer = RustBuffer.allocate(type, values.length, false, workspace);
        buffer.setData(values);
        return buffer;
    }
}
