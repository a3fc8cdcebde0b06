package dev.nd4jrust.nativeops;

import dev.nd4jrust.buffer.Buffers;
import dev.nd4jrust.buffer.RustBuffer;
import dev.nd4jrust.memory.GpuSide;
import dev.nd4jrust.memory.Gpus;
import java.util.Arrays;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;

/** Values that never change, whose address stays good until their cache is cleared. */
final class Constant implements ConstantCache.Entry {
    private final RustBuffer values;
    private final long address;

    Constant(RustBuffer values) {
        this.values = values;
        address = OwnedMemory.publish(values);
    }

    /** Returns the cached copy of shape information. */
    static Constant shape(long[] info) {
        return ConstantCache.SHAPES.get(info, () -> of(info));
    }

    static Constant of(long[] values) {
        return new Constant(Buffers.of(values, DataType.INT64, null));
    }

    Pointer pointer() {
        return CallerMemory.pointer(address);
    }

    LongPointer longPointer() {
        return new LongPointer(pointer());
    }

    /** The address of a copy on this thread's GPU, or null if ops run on the CPU. */
    LongPointer devicePointer() {
        return Gpus.IN_USE ? new LongPointer(CallerMemory.pointer(GpuSide.address(values, Gpus.current()))) : null;
    }

    long length() {
        return values.length();
    }

    int width() {
        return values.getElementSize();
    }

    @Override
    public long address() {
        return address;
    }

    @Override
    public long bytes() {
        return length() * width();
    }

    @Override
    public void withdraw() {
        OwnedMemory.withdraw(address);
    }

    @Override
    public String toString() {
        return Arrays.toString(values.asLong());
    }
}
