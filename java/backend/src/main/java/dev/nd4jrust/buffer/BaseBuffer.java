package dev.nd4jrust.buffer;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.Collection;
import java.util.StringJoiner;
import org.nd4j.common.config.ND4JSystemProperties;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;

/** A run of elements of one type: either a root, which owns them, or a view of part of a root. */
public abstract class BaseBuffer extends BulkAccess {
    private static final long serialVersionUID = 1;
    private static final long ELEMENTS_SHOWN = 1000;

    private final BaseBuffer viewed;
    private final long offset;
    private DataType type;
    private long length;
    private boolean constant;
    private BaseBuffer trailer;

    BaseBuffer(DataType type, BaseBuffer viewed, long offset, long length) {
        this.type = type;
        this.viewed = viewed;
        this.offset = offset;
        this.length = length;
    }

    /** Allocates a buffer of any type, in a workspace unless that is null. */
    public static BaseBuffer allocateAny(DataType type, long length, boolean zeroed, MemoryWorkspace workspace) {
        if (type == DataType.UTF8) {
            return new StringsBuffer(length);
        }
        return RustBuffer.allocate(type, length, zeroed, workspace);
    }

    /** Returns a view. As everywhere in ND4J, {@code start} counts from the root's first element, not this buffer's. */
    public final BaseBuffer view(long start, long count) {
        BaseBuffer root = root();
        if (start < 0 || count < 0 || count > root.length - start) {
            throw new IllegalArgumentException("A view of " + count + " elements at offset " + start
                    + " does not fit in a buffer of length " + root.length);
        }
        if (wasClosed()) {
            throw new IllegalArgumentException("Cannot make a view of a closed buffer: it was released by close()");
        }
        return root.newView(start, count);
    }

    /** Has another buffer written after this one whenever this one is written to a stream. */
    public final void setTrailer(BaseBuffer buffer) {
        trailer = buffer;
    }

    final BaseBuffer root() {
        return viewed == null ? this : viewed;
    }

    /** Returns the index, or throws if it is out of range. */
    final long checked(long index) {
        if (index < 0 || index >= length) {
            throw new IndexOutOfBoundsException("Index " + index + " is outside a buffer of length " + length);
        }
        return index;
    }

    /** Records that a root has been given new elements. */
    final void redefine(DataType newType, long newLength) {
        if (viewed != null) {
            throw new IllegalStateException("Cannot change the type or length of a view of another buffer");
        }
        type = newType;
        length = newLength;
    }

    abstract BaseBuffer newView(long start, long count);

    abstract void release();

    abstract void writeElements(DataOutputStream output) throws IOException;

    abstract void readElements(DataInputStream input, long count, DataType storedType) throws IOException;

    abstract boolean sameElement(DataBuffer other, long index);

    abstract String format(long index);

    @Override
    public final DataType dataType() {
        return type;
    }

    @Override
    public final long length() {
        return length;
    }

    @Override
    public final long offset() {
        return offset;
    }

    @Override
    public final long originalOffset() {
        return offset;
    }

    @Override
    public final long underlyingLength() {
        return root().length;
    }

    @Override
    public final long capacity() {
        return root().length;
    }

    @Override
    public final DataBuffer originalDataBuffer() {
        return viewed;
    }

    @Override
    public final DataBuffer underlyingDataBuffer() {
        return viewed;
    }

    @Override
    public final boolean sameUnderlyingData(DataBuffer other) {
        return other instanceof BaseBuffer && root() == ((BaseBuffer) other).root();
    }

    @Override
    public final boolean isConstant() {
        return constant;
    }

    @Override
    public final void setConstant(boolean value) {
        constant = value;
    }

    @Override
    public final boolean isAttached() {
        return getParentWorkspace() != null;
    }

    @Override
    public final boolean isInScope() {
        return !isAttached() || getParentWorkspace().isScopeActive();
    }

    @Override
    public final boolean closeable() {
        return viewed == null && !constant && !wasClosed() && !isAttached();
    }

    @Override
    public final void close() {
        if (!closeable()) {
            throw new IllegalStateException(
                    "Cannot close a buffer that is closed, constant, in a workspace or a view of another");
        }
        release();
    }

    /** As on nd4j-native, a view gives the address of the whole buffer, to which callers add {@link #offset}. */
    @Override
    public final long address() {
        return pointer().address();
    }

    @Override
    public final long platformAddress() {
        return address();
    }

    @Override
    public final IntBuffer asNioInt() {
        return asNio().asIntBuffer().position(Math.toIntExact(offset));
    }

    @Override
    public final LongBuffer asNioLong() {
        return asNio().asLongBuffer().position(Math.toIntExact(offset));
    }

    @Override
    public final FloatBuffer asNioFloat() {
        return asNio().asFloatBuffer().position(Math.toIntExact(offset));
    }

    @Override
    public final DoubleBuffer asNioDouble() {
        return asNio().asDoubleBuffer().position(Math.toIntExact(offset));
    }

    @Override
    public final void write(OutputStream output) {
        try {
            write(new DataOutputStream(output));
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot write a buffer", e);
        }
    }

    @Override
    public final void write(DataOutputStream output) throws IOException {
        output.writeUTF(allocationMode().name());
        output.writeLong(length);
        output.writeUTF(type.name());
        writeElements(output);
        if (trailer != null) {
            trailer.write(output);
        }
    }

    @Override
    public final void read(InputStream input, AllocationMode mode, long count, DataType storedType) {
        read(new DataInputStream(input), mode, count, storedType);
    }

    @Override
    public final void read(DataInputStream input, AllocationMode mode, long count, DataType storedType) {
        try {
            readElements(input, count, storedType);
        } catch (IOException e) {
            String cause = e instanceof EOFException ? "truncated: the data ends early" : e.getMessage();
            throw new UncheckedIOException(
                    "Cannot read a buffer of " + count + " " + storedType + " elements: " + cause, e);
        }
    }

    @Override
    public final AllocationMode allocationMode() {
        return AllocationMode.MIXED_DATA_TYPES;
    }

    /** No Java array of primitives backs a buffer. */
    @Override
    public final Object array() {
        return null;
    }

    @Deprecated
    @Override
    public final boolean dirty() {
        return false;
    }

    @Override
    public final void flush() {
        // Writes are not buffered.
    }

    @Override
    public final void destroy() {
        // As on nd4j-native, only close() frees a buffer early.
    }

    @Deprecated
    @Override
    public final void persist() {
        throw retired("persist");
    }

    @Deprecated
    @Override
    public final void unPersist() {
        throw retired("unPersist");
    }

    @Deprecated
    @Override
    public final boolean isPersist() {
        throw retired("isPersist");
    }

    @Deprecated
    @Override
    public final Collection<String> references() {
        throw retired("references");
    }

    @Deprecated
    @Override
    public final void addReferencing(String id) {
        // The collector tracks references.
    }

    @Deprecated
    @Override
    public final void removeReferencing(String id) {
        // The collector tracks references.
    }

    private static UnsupportedOperationException retired(String method) {
        return new UnsupportedOperationException("DataBuffer." + method + " is no longer part of ND4J");
    }

    @Override
    public final boolean equals(Object other) {
        if (!(other instanceof DataBuffer) || ((DataBuffer) other).length() != length) {
            return false;
        }
        for (long i = 0; i < length; i++) {
            if (!sameElement((DataBuffer) other, i)) {
                return false;
            }
        }
        return true;
    }

    @Override
    public final int hashCode() {
        return Long.hashCode(length);
    }

    @Override
    public final String toString() {
        long limit = Long.getLong(ND4JSystemProperties.DATABUFFER_TO_STRING_MAX_ELEMENTS, ELEMENTS_SHOWN);
        long shown = limit < 0 ? length : Math.min(length, limit);
        StringJoiner text = new StringJoiner(",", "[", "]");
        for (long i = 0; i < shown; i++) {
            text.add(format(i));
        }
        if (shown < length) {
            text.add("<" + (length - shown) + " more elements>");
        }
        return text.toString();
    }

    final Object writeReplace() {
        return new SerialBuffer(this);
    }
}
