package dev.nd4jrust.buffer;

import dev.nd4jrust.exec.NativeOp;
import dev.nd4jrust.memory.GpuAccess;
import dev.nd4jrust.memory.Gpus;
import dev.nd4jrust.memory.RawMemory;
import dev.nd4jrust.memory.Residency;
import dev.nd4jrust.memory.Storage;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.LongConsumer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.indexer.Indexer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.pointers.PagedPointer;

/**
 * The buffer of every numeric and boolean type, off the heap.
 *
 * <p>Every access holds a {@link #pin}. Ops reach the elements through {@link #operandAddress}. Java reads after
 * {@link #beginRead}, and writes between {@link #beginWrite} and {@link #endWrite}: with a GPU, these keep the two
 * sides in step. JavaCPP's pointers and indexers are made only for callers that ask for them.
 */
public final class RustBuffer extends BaseBuffer {
    /** Up to this size a copy from Java is faster than an op, which for its part can use several threads. */
    public static final long DIRECT_COPY_BYTES = 64 << 10;

    private static final long serialVersionUID = 1;
    private static final int STREAM_CHUNK_BYTES = 1 << 16;
    private static final double TOLERANCE = 1e-12;

    private transient Storage storage;
    private transient int width;
    private transient Pointer pointer;

    private RustBuffer(DataType type, RustBuffer viewed, long offset, long length, Storage storage, int width) {
        super(type, viewed, offset, length);
        this.storage = storage;
        this.width = width;
    }

    /** Allocates a buffer, in a workspace unless that is null. */
    public static RustBuffer allocate(DataType type, long length, boolean zeroed, MemoryWorkspace workspace) {
        Storage storage = Storage.allocate(bytesOf(type, length), zeroed, workspace);
        return new RustBuffer(type, null, 0, length, storage, type.width());
    }

    /** Makes a buffer on the caller's memory. */
    public static RustBuffer wrap(Pointer memory, DataType type, long length) {
        long bytes = bytesOf(type, length);
        Storage storage = length == 0 ? Storage.allocate(0, false, null) : Storage.wrap(memory, bytes);
        return new RustBuffer(type, null, 0, length, storage, type.width());
    }

    private static long bytesOf(DataType type, long length) {
        int width = type.width();
        if (width < 0) {
            throw new IllegalStateException("Cannot allocate a buffer of type " + type);
        }
        if (length < 0 || length > Storage.MOST_BYTES / Long.BYTES) {
            throw new IllegalArgumentException("Cannot allocate a buffer of " + length + " " + type + " elements");
        }
        return length * width;
    }

    /**
     * Throws if the buffer is closed or its workspace has moved on. Otherwise no other thread can take the memory away
     * while the result is reachable.
     */
    public Object pin() {
        return storage.pin();
    }

    /** Returns the address at which an op on the CPU finds the first element. It is valid under a {@link #pin}. */
    public long operandAddress() {
        return storage.address() + offset() * width;
    }

    /** Returns the number of bytes that an op may touch from {@link #operandAddress} on. */
    public long operandCapacity() {
        return storage.bytes() - offset() * width;
    }

    /** Adds a range of elements to the operands of work on a GPU. */
    public GpuAccess.Operand addTo(GpuAccess access, long from, long to, boolean written) {
        return access.add(storage, (offset() + from) * width, (offset() + to) * width, written);
    }

    /** Returns where the elements are current, or null if ops run on the CPU. It is valid under a {@link #pin}. */
    public Residency residency() {
        return storage.residency();
    }

    /** Has native code overwrite every element, given the host's address of the first. */
    public void overwrite(LongConsumer writer) {
        Object pin = beginWrite(0, length());
        try {
            writer.accept(operandAddress());
        } finally {
            endWrite(pin);
        }
    }

    /** Returns the pin. */
    private Object beginRead() {
        Object pin = storage.pin();
        if (Gpus.IN_USE) {
            storage.residency().readOnHost();
        }
        return pin;
    }

    /** Prepares for some elements to be overwritten, and returns the pin. */
    private Object beginWrite(long index, long count) {
        Object pin = storage.pin();
        if (Gpus.IN_USE) {
            long start = (offset() + index) * width;
            storage.residency().beginWrite(start, start + count * width);
        }
        return pin;
    }

    private void endWrite(Object pin) {
        if (Gpus.IN_USE) {
            storage.residency().endWrite();
        }
        Reference.reachabilityFence(pin);
    }

    private long addressOf(long index) {
        return storage.address() + (offset() + index) * width;
    }

    @Override
    public double getDouble(long index) {
        Object pin = beginRead();
        double value = Elements.getDouble(dataType(), addressOf(checked(index)));
        Reference.reachabilityFence(pin);
        return value;
    }

    @Override
    public long getLong(long index) {
        Object pin = beginRead();
        long value = Elements.getLong(dataType(), addressOf(checked(index)));
        Reference.reachabilityFence(pin);
        return value;
    }

    @Override
    public void put(long index, double value) {
        Object pin = beginWrite(checked(index), 1);
        Elements.putDouble(dataType(), addressOf(index), value);
        endWrite(pin);
    }

    @Override
    public void put(long index, long value) {
        Object pin = beginWrite(checked(index), 1);
        Elements.putLong(dataType(), addressOf(index), value);
        endWrite(pin);
    }

    @Override
    public void setData(double[] values) {
        if (dataType() == DataType.DOUBLE) {
            copyFromArray(values, values.length);
        } else {
            super.setData(values);
        }
    }

    @Override
    public double[] asDouble() {
        return dataType() == DataType.DOUBLE ? copyToArray(new double[javaLength()]) : super.asDouble();
    }

    @Override
    public void setData(float[] values) {
        if (dataType() == DataType.FLOAT) {
            copyFromArray(values, values.length);
        } else {
            super.setData(values);
        }
    }

    @Override
    public float[] asFloat() {
        return dataType() == DataType.FLOAT ? copyToArray(new float[javaLength()]) : super.asFloat();
    }

    @Override
    public void setData(byte[] values) {
        if (dataType() == DataType.INT8) {
            copyFromArray(values, values.length);
        } else {
            super.setData(values);
        }
    }

    @Override
    public void setData(int[] values) {
        if (dataType() == DataType.INT32) {
            copyFromArray(values, values.length);
        } else {
            super.setData(values);
        }
    }

    @Override
    public int[] asInt() {
        return dataType() == DataType.INT32 ? copyToArray(new int[javaLength()]) : super.asInt();
    }

    @Override
    public void setData(long[] values) {
        if (dataType() == DataType.INT64) {
            copyFromArray(values, values.length);
        } else {
            super.setData(values);
        }
    }

    @Override
    public long[] asLong() {
        return dataType() == DataType.INT64 ? copyToArray(new long[javaLength()]) : super.asLong();
    }

    private void copyFromArray(Object values, int count) {
        requireRoom(count);
        Object pin = beginWrite(0, count);
        RawMemory.copyFromArray(values, operandAddress(), (long) count * width);
        endWrite(pin);
    }

    private <T> T copyToArray(T values) {
        Object pin = beginRead();
        RawMemory.copyToArray(operandAddress(), values, length() * width);
        Reference.reachabilityFence(pin);
        return values;
    }

    /** Copies the first bytes of another buffer over the first bytes of this one. */
    public void copyBytes(RustBuffer source, long bytes) {
        if (bytes < 0 || bytes > operandCapacity() || bytes > source.operandCapacity()) {
            throw new IndexOutOfBoundsException("Cannot copy " + bytes + " bytes from a buffer of "
                    + source.operandCapacity() + " to one of " + operandCapacity());
        }
        if (Gpus.IN_USE) {
            GpuAccess.copy(source.storage, source.offset() * source.width, storage, offset() * width, bytes);
            return;
        }
        if (bytes > DIRECT_COPY_BYTES && source.dataType() == dataType() && bytes % width == 0) {
            long[] shape = {bytes / width};
            long[] strides = {1};
            NativeOp.COPY.call().in(source, 0, shape, strides).out(this, 0, shape, strides).run();
            return;
        }
        Object sourcePin = source.pin();
        Object pin = pin();
        RawMemory.copy(source.operandAddress(), operandAddress(), bytes);
        Reference.reachabilityFence(sourcePin);
        Reference.reachabilityFence(pin);
    }

    @Override
    public RustBuffer dup() {
        RustBuffer copy = allocate(dataType(), length(), false, null);
        copy.copyBytes(this, length() * width);
        return copy;
    }

    /** Views made earlier keep the old elements. New elements are zero. */
    @Override
    public DataBuffer reallocate(long length) {
        RustBuffer resized = allocate(dataType(), length, true, getParentWorkspace());
        resized.copyBytes(this, Math.min(length, length()) * width);
        adopt(resized);
        return this;
    }

    private void adopt(RustBuffer other) {
        redefine(other.dataType(), other.length());
        storage = other.storage;
        width = other.width;
        pointer = null;
    }

    @Override
    BaseBuffer newView(long start, long count) {
        return new RustBuffer(dataType(), this, start, count, storage, width);
    }

    /** As on nd4j-native, a view gives the pointer of the whole buffer, to which callers add {@link #offset}. */
    @Override
    public Pointer pointer() {
        RustBuffer root = (RustBuffer) root();
        Pointer untyped = root.storage.escape(0);
        Pointer known = root.pointer;
        // A caller's deallocate() frees nothing, but leaves the pointer null.
        if (Pointer.isNull(known)) {
            known = Pointers.pointer(root.dataType(), untyped, root.length());
            root.pointer = known;
        }
        return known;
    }

    @Override
    public Pointer addressPointer() {
        return Pointers.pointer(dataType(), storage.escape(offset() * width), length());
    }

    @Override
    public Indexer indexer() {
        return Pointers.indexer(dataType(), addressPointer());
    }

    @Override
    public ByteBuffer asNio() {
        RustBuffer root = (RustBuffer) root();
        long bytes = root.length() * root.width;
        if (bytes > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("A NIO buffer cannot hold " + bytes + " bytes");
        }
        // The pointer is a new one, since callers may have moved the position or the limit of the shared one.
        ByteBuffer whole = Pointers.pointer(DataType.INT8, root.storage.escape(0), bytes).asByteBuffer();
        return root.storage.keepAliveFor(whole).limit((int) bytes);
    }

    /** Overwrites every element with the next bytes of {@code source}, as they are. */
    void copyFrom(ByteBuffer source) {
        long bytes = length() * width;
        overwrite(address -> new PagedPointer(address).asBytePointer().capacity(bytes).asByteBuffer().put(source));
    }

    /** Returns the elements in big-endian order. */
    @Override
    public byte[] asBytes() {
        byte[] bytes = copyToArray(new byte[Math.toIntExact(length() * width)]);
        swapWithBigEndian(bytes, bytes.length);
        return bytes;
    }

    @Override
    void writeElements(DataOutputStream output) throws IOException {
        long total = length() * width;
        byte[] chunk = new byte[(int) Math.min(total, STREAM_CHUNK_BYTES)];
        for (long done = 0; done < total; done += chunk.length) {
            int size = (int) Math.min(chunk.length, total - done);
            Object pin = beginRead();
            RawMemory.copyToArray(operandAddress() + done, chunk, size);
            Reference.reachabilityFence(pin);
            swapWithBigEndian(chunk, size);
            output.write(chunk, 0, size);
        }
    }

    @Override
    void readElements(DataInputStream input, long count, DataType storedType) throws IOException {
        if (storedType != dataType() || count != length()) {
            adopt(allocate(storedType, count, false, getParentWorkspace()));
        }
        long total = count * width;
        byte[] chunk = new byte[(int) Math.min(total, STREAM_CHUNK_BYTES)];
        for (long done = 0; done < total; done += chunk.length) {
            int size = (int) Math.min(chunk.length, total - done);
            input.readFully(chunk, 0, size);
            swapWithBigEndian(chunk, size);
            Object pin = beginWrite(done / width, size / width);
            RawMemory.copyFromArray(chunk, operandAddress() + done, size);
            endWrite(pin);
        }
    }

    /** Turns elements from the platform's byte order to big-endian, or back. */
    private void swapWithBigEndian(byte[] bytes, int size) {
        ByteBuffer platform = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
        ByteBuffer bigEndian = ByteBuffer.wrap(bytes);
        for (int at = 0; width > 1 && at < size; at += width) {
            if (width == Long.BYTES) {
                bigEndian.putLong(at, platform.getLong(at));
            } else if (width == Integer.BYTES) {
                bigEndian.putInt(at, platform.getInt(at));
            } else {
                bigEndian.putShort(at, platform.getShort(at));
            }
        }
    }

    @Override
    boolean sameElement(DataBuffer other, long index) {
        if (dataType().isIntType() && other.dataType().isIntType()) {
            return getLong(index) == other.getLong(index);
        }
        if (other.dataType() == DataType.UTF8) {
            return false;
        }
        double mine = getDouble(index);
        double theirs = other.getDouble(index);
        return Double.compare(mine, theirs) == 0 || Math.abs(mine - theirs) <= TOLERANCE;
    }

    @Override
    String format(long index) {
        if (dataType() == DataType.BOOL) {
            return getLong(index) == 0 ? " false" : " true";
        }
        if (dataType() == DataType.UINT64) {
            return Long.toUnsignedString(getLong(index));
        }
        return dataType().isIntType() ? Long.toString(getLong(index)) : Float.toString(getFloat(index));
    }

    @Override
    public int getElementSize() {
        return width;
    }

    @Override
    public MemoryWorkspace getParentWorkspace() {
        return storage.workspace();
    }

    @Override
    public long getGenerationId() {
        return storage.generation();
    }

    @Override
    public boolean wasClosed() {
        return storage.isClosed();
    }

    @Override
    void release() {
        storage.close();
    }
}
