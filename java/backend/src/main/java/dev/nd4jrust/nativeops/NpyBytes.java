package dev.nd4jrust.nativeops;

import dev.nd4jrust.array.NpyFormat;
import dev.nd4jrust.array.ShapeInfo;
import dev.nd4jrust.array.Strides;
import dev.nd4jrust.buffer.RustBuffer;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.nativeblas.RustNpy;

/** An npy file in the caller's memory, whose header has been read. Its elements need not be there. */
final class NpyBytes {
    private static final int VERSION_BYTE = 6;
    private static final int LENGTH_FIELD = 8;
    private static final int MOST_HEADER_BYTES = 1 << 16;

    final Form form;
    private final Pointer file;
    private final int headerBytes;

    NpyBytes(Pointer file) {
        this.file = file;
        ByteBuffer start = CallerMemory.bytes(file, LENGTH_FIELD + Integer.BYTES, "the npy file")
                .order(ByteOrder.LITTLE_ENDIAN);
        if (start.get(0) != (byte) 0x93) {
            throw new IllegalArgumentException("not an npy file: it does not start with \\x93NUMPY");
        }
        long length = start.get(VERSION_BYTE) == 1
                ? LENGTH_FIELD + Short.BYTES + Short.toUnsignedLong(start.getShort(LENGTH_FIELD))
                : LENGTH_FIELD + Integer.BYTES + Integer.toUnsignedLong(start.getInt(LENGTH_FIELD));
        headerBytes = CallerMemory.index(length, MOST_HEADER_BYTES, "npy header of length");
        long source = RustNpy.openMemory(CallerMemory.checked(file, headerBytes, 1, "the npy header"), Long.MAX_VALUE);
        try {
            long[] described = RustNpy.describe(source, 0);
            long[] shape = Arrays.copyOfRange(described, 2, described.length);
            char order = (char) described[1];
            form = Form.of(ShapeInfo.typeOf(described[0]), shape, Strides.packed(shape, order), order);
        } finally {
            RustNpy.close(source);
            Reference.reachabilityFence(file);
        }
    }

    /** The header of a row-major array. */
    static byte[] header(Form form) {
        boolean shapeless = form.extent == 0 && form.shape.length == 0;
        return RustNpy.header(form.type.toInt(), shapeless ? new long[] {0} : form.shape);
    }

    /** Returns the whole file of an array. */
    static RustBuffer of(INDArray array) {
        Pointer file = NpyFormat.write(array);
        return RustBuffer.wrap(file, DataType.INT8, file.limit());
    }

    /** Returns a whole file in memory that the caller frees. */
    static Pointer load(String path) {
        try (FileChannel file = FileChannel.open(Path.of(path))) {
            long size = file.size();
            RustBuffer bytes = RustBuffer.allocate(DataType.INT8, size, false, null);
            for (long done = 0; done < size; ) {
                Pointer rest = CallerMemory.pointer(OwnedMemory.share(bytes) + done);
                int read = file.read(CallerMemory.bytes(rest, Math.min(size - done, 1 << 30), path));
                if (read < 0) {
                    throw new IOException("it ends early");
                }
                done += read;
            }
            return OwnedMemory.handOver(bytes);
        } catch (IOException cause) {
            throw new UncheckedIOException("cannot read " + path + ": " + cause, cause);
        }
    }

    /** Writes an array to a file or, if {@code append}, adds it to the file's array along the first axis. */
    static void save(String path, INDArray array, boolean append) {
        INDArray whole = array;
        if (append && new File(path).exists()) {
            INDArray before = NpyFormat.read(new File(path));
            if (before.dataType() != array.dataType() || before.rank() == 0 || array.rank() == 0) {
                throw new IllegalArgumentException("cannot append " + array.dataType() + Arrays.toString(array.shape())
                        + " to " + before.dataType() + Arrays.toString(before.shape()));
            }
            long[] shape = before.shape().clone();
            shape[0] += array.shape()[0];
            whole = Form.allocate(array.dataType(), shape);
            Movement.concat(new INDArray[] {before, array}, 0, whole);
        }
        Pointer bytes = NpyFormat.write(whole);
        try (FileChannel file = FileChannel.open(Path.of(path), StandardOpenOption.CREATE, StandardOpenOption.WRITE,
                StandardOpenOption.TRUNCATE_EXISTING)) {
            for (long done = 0; done < bytes.limit(); ) {
                Pointer rest = CallerMemory.pointer(bytes.address() + done);
                done += file.write(CallerMemory.bytes(rest, Math.min(bytes.limit() - done, 1 << 30), path));
            }
        } catch (IOException cause) {
            throw new UncheckedIOException("cannot write " + path + ": " + cause, cause);
        } finally {
            Reference.reachabilityFence(bytes);
        }
    }

    /** The elements where they lie, which they can be used in only if they have the machine's byte order. */
    Pointer elements() {
        String header = StandardCharsets.ISO_8859_1.decode(CallerMemory.bytes(file, headerBytes, "the npy file"))
                .toString();
        if (header.indexOf('>', LENGTH_FIELD + Integer.BYTES) >= 0) {
            throw new IllegalArgumentException("the elements are big-endian: use loadNpyFromHeader, which copies them");
        }
        long bytes = headerBytes + form.extent * form.type.width();
        return CallerMemory.pointer(CallerMemory.checked(file, bytes, 1, "the npy file") + headerBytes);
    }
}
