package dev.nd4jrust.buffer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nd4jrust.memory.Storage;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.indexer.Indexer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;

/**
 * The buffer of a UTF8 array. Its elements are Java strings, so views and strides work as for any other type.
 *
 * <p>Callers that want bytes get a copy in libnd4j's encoding: the offset of each string and of the end, as longs in
 * the platform's byte order, and then the text.
 */
public final class StringsBuffer extends BaseBuffer {
    private static final long serialVersionUID = 1;

    /** Only a root has them, until it is closed. */
    private String[] strings;

    private transient Pointer lastCopy;

    StringsBuffer(long length) {
        super(DataType.UTF8, null, 0, length);
        if (length < 0 || length >= Integer.MAX_VALUE) {
            throw new IllegalArgumentException("Cannot allocate a buffer of " + length + " strings");
        }
        strings = new String[(int) length];
    }

    private StringsBuffer(StringsBuffer viewed, long offset, long length) {
        super(DataType.UTF8, viewed, offset, length);
    }

    /** Reads libnd4j's form of {@code count} strings: where each starts, where the last ends, and then the text. */
    public static StringsBuffer decode(ByteBuffer encoded, long count) {
        encoded.order(ByteOrder.nativeOrder());
        if (count < 0 || count >= encoded.limit() / Long.BYTES) {
            throw new IllegalArgumentException(encoded.limit() + " bytes cannot hold " + count + " strings");
        }
        int textStart = ((int) count + 1) * Long.BYTES;
        StringsBuffer buffer = new StringsBuffer(count);
        for (int i = 0; i < count; i++) {
            long start = encoded.getLong(i * Long.BYTES);
            long end = encoded.getLong((i + 1) * Long.BYTES);
            if (start < 0 || end < start || end > encoded.limit() - textStart) {
                throw new IllegalArgumentException("String " + i + " claims bytes " + start + " to " + end + " of "
                        + (encoded.limit() - textStart));
            }
            byte[] text = new byte[(int) (end - start)];
            encoded.position(textStart + (int) start).get(text);
            buffer.putString(i, new String(text, UTF_8));
        }
        return buffer;
    }

    private String[] strings() {
        String[] all = ((StringsBuffer) root()).strings;
        if (all == null) {
            throw Storage.closed();
        }
        return all;
    }

    /** Returns an element. One that was never set is the empty string. */
    public String getString(long index) {
        String value = strings()[(int) (offset() + checked(index))];
        return value == null ? "" : value;
    }

    /** Sets an element. */
    public void putString(long index, String value) {
        strings()[(int) (offset() + checked(index))] = value;
    }

    @Override
    public void copyElement(long index, DataBuffer source, long sourceIndex) {
        if (!(source instanceof StringsBuffer)) {
            throw notNumbers();
        }
        putString(index, ((StringsBuffer) source).getString(sourceIndex));
    }

    @Override
    public double getDouble(long index) {
        throw notNumbers();
    }

    @Override
    public long getLong(long index) {
        throw notNumbers();
    }

    @Override
    public void put(long index, double value) {
        throw notNumbers();
    }

    @Override
    public void put(long index, long value) {
        throw notNumbers();
    }

    private static UnsupportedOperationException notNumbers() {
        return new UnsupportedOperationException("The elements of a UTF8 buffer are not numbers");
    }

    @Override
    public byte[] asBytes() {
        byte[][] texts = new byte[javaLength()][];
        Arrays.setAll(texts, i -> getString(i).getBytes(UTF_8));
        long size = Long.BYTES + Arrays.stream(texts).mapToLong(text -> Long.BYTES + text.length).sum();
        ByteBuffer encoded = ByteBuffer.allocate(Math.toIntExact(size)).order(ByteOrder.nativeOrder());
        long end = 0;
        encoded.putLong(end);
        for (byte[] text : texts) {
            end += text.length;
            encoded.putLong(end);
        }
        for (byte[] text : texts) {
            encoded.put(text);
        }
        return encoded.array();
    }

    @Override
    public ByteBuffer asNio() {
        return ByteBuffer.wrap(asBytes()).order(ByteOrder.nativeOrder());
    }

    /** The copy is kept, because callers take a {@code ByteBuffer} from it that does not keep it alive. */
    @Override
    public Pointer pointer() {
        lastCopy = new BytePointer(asBytes());
        return lastCopy;
    }

    @Override
    public Pointer addressPointer() {
        return pointer();
    }

    @Override
    public Indexer indexer() {
        return Pointers.indexer(DataType.INT8, pointer());
    }

    @Override
    void writeElements(DataOutputStream output) throws IOException {
        for (long i = 0; i < length(); i++) {
            byte[] text = getString(i).getBytes(UTF_8);
            output.writeInt(text.length);
            output.write(text);
        }
    }

    @Override
    void readElements(DataInputStream input, long count, DataType storedType) throws IOException {
        if (storedType != DataType.UTF8) {
            throw notNumbers();
        }
        if (count != length()) {
            reallocate(count);
        }
        for (long i = 0; i < count; i++) {
            int size = input.readInt();
            byte[] text = input.readNBytes(Math.max(size, 0));
            if (text.length != size) {
                throw new EOFException("String " + i + " claims " + size + " bytes and has " + text.length);
            }
            putString(i, new String(text, UTF_8));
        }
    }

    @Override
    public DataBuffer dup() {
        StringsBuffer copy = new StringsBuffer(length());
        copy.assign(this);
        return copy;
    }

    @Override
    public DataBuffer reallocate(long length) {
        String[] resized = Arrays.copyOf(strings(), Math.toIntExact(length));
        redefine(DataType.UTF8, length);
        strings = resized;
        return this;
    }

    @Override
    BaseBuffer newView(long start, long count) {
        return new StringsBuffer(this, start, count);
    }

    @Override
    boolean sameElement(DataBuffer other, long index) {
        return other instanceof StringsBuffer && getString(index).equals(((StringsBuffer) other).getString(index));
    }

    @Override
    String format(long index) {
        return '"' + getString(index) + '"';
    }

    @Override
    public int getElementSize() {
        return 1;
    }

    @Override
    public MemoryWorkspace getParentWorkspace() {
        return null;
    }

    @Override
    public long getGenerationId() {
        return 0;
    }

    @Override
    public boolean wasClosed() {
        return ((StringsBuffer) root()).strings == null;
    }

    @Override
    void release() {
        strings = null;
    }
}
