package dev.nd4jrust.nativeops;

import dev.nd4jrust.array.NDArrays;
import dev.nd4jrust.array.ShapeInfo;
import dev.nd4jrust.array.Strides;
import dev.nd4jrust.buffer.BaseBuffer;
import dev.nd4jrust.buffer.Buffers;
import dev.nd4jrust.buffer.StringsBuffer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.nativeblas.RustNativeOps;

/**
 * Shape information that has been checked, and the arrays that it makes of memory.
 *
 * <p>These arrays are this backend's even where another backend's classes are the caller. There {@code Nd4j} makes that
 * backend's arrays, so nothing in this package uses an {@code INDArray} method that makes an array or a view.
 */
final class Form {
    private static final int MOST_AXES = 32;

    final DataType type;
    final long[] shape;
    final long[] strides;
    final char order;
    /** The number of elements from the first to the last in memory. */
    final long extent;
    private final long[] words;

    Form(long[] words) {
        long[] decoded = RustNativeOps.decodeShape(words);
        int rank = (int) words[0];
        this.words = words;
        type = ShapeInfo.typeOf(decoded[0]);
        extent = decoded[1];
        shape = Arrays.copyOfRange(words, 1, 1 + rank);
        strides = Arrays.copyOfRange(words, 1 + rank, 1 + 2 * rank);
        order = words[2 * rank + 3] == 'f' ? 'f' : 'c';
    }

    static Form read(Pointer info) {
        int length = length(CallerMemory.longs(info, 1, "the shape information")[0]);
        return new Form(CallerMemory.longs(info, length, "the shape information"));
    }

    /** Reads the form of release 0.9, which has 32-bit words and an unused offset in place of the type. */
    static Form readNarrow(Pointer info, DataType type) {
        int length = length(CallerMemory.ints(info, 1, "the shape information")[0]);
        long[] words = CallerMemory.ints(info, length, "the shape information");
        words[length - 3] = ShapeInfo.flags(type);
        return new Form(words);
    }

    /** The number of words in shape information of a rank. */
    static int length(long rank) {
        if (rank < 0 || rank > MOST_AXES) {
            throw new IllegalArgumentException("the rank must be from 0 to " + MOST_AXES + ", but is " + rank);
        }
        return Shape.shapeInfoLength((int) rank);
    }

    static Form of(DataType type, long[] shape, long[] strides, char order) {
        long step = Strides.elementWise(shape, strides, order);
        return new Form(ShapeInfo.of(shape, strides, step, order, ShapeInfo.flags(type)));
    }

    static Form packed(DataType type, long... shape) {
        return of(type, shape, Strides.packed(shape, 'c'), 'c');
    }

    /** Returns an array of unspecified contents, outside any workspace. */
    static INDArray allocate(DataType type, long... shape) {
        return packed(type, shape).allocate();
    }

    static INDArray indices(long[] values) {
        return NDArrays.vector(Buffers.of(values, DataType.INT64, null));
    }

    /** Returns an array's integers in row-major order. */
    static long[] integers(INDArray array) {
        long[] values = new long[Math.toIntExact(array.length())];
        Arrays.setAll(values, index -> array.data().getLong(Strides.indexAt(index, array.shape(), array.stride(),
                'c')));
        return values;
    }

    long[] words() {
        return words.clone();
    }

    long count() {
        return extent == 0 ? 0 : Strides.count(shape);
    }

    INDArray allocate() {
        return on(BaseBuffer.allocateAny(type, extent, false, null), 0);
    }

    /** Returns the array whose first element is element {@code start} of a buffer that is no view. */
    INDArray on(DataBuffer buffer, long start) {
        if (extent == 0) {
            return Strides.count(shape) == 0 ? NDArrays.view(buffer, 0, shape, strides, order) : NDArrays.empty(type);
        }
        if (start < 0 || extent > buffer.length() - start) {
            throw new IllegalArgumentException("an array of shape " + Arrays.toString(shape) + " and strides "
                    + Arrays.toString(strides) + " at offset " + start + " overruns its buffer of " + buffer.length()
                    + " " + type + " elements");
        }
        return NDArrays.view(buffer, start, shape, strides, order);
    }

    /** Returns the array on the caller's memory. Strings are copied. */
    INDArray at(Pointer memory, String name) {
        if (extent == 0) {
            return allocate();
        }
        if (type != DataType.UTF8) {
            return on(CallerMemory.buffer(memory, type, extent, name), 0);
        }
        long textBytes = CallerMemory.longs(memory, extent + 1, name)[(int) extent];
        ByteBuffer encoded = CallerMemory.bytes(memory, (extent + 1) * Long.BYTES + Math.max(textBytes, 0), name);
        return on(StringsBuffer.decode(encoded, extent), 0);
    }

    /** Returns the array of numbers whose first element is element {@code start} of the caller's memory. */
    INDArray at(Pointer memory, long start, String name) {
        return on(CallerMemory.buffer(memory, type, extent == 0 ? 0 : Math.addExact(start, extent), name), start);
    }

    /** Returns the arrays that a table of memory and a table of shape information describe. */
    static INDArray[] arraysAt(Pointer memoryTable, Pointer infoTable, int count) {
        Pointer[] memory = CallerMemory.pointers(memoryTable, count, "the table of arrays");
        Pointer[] infos = CallerMemory.pointers(infoTable, count, "the table of shapes");
        INDArray[] arrays = new INDArray[count];
        Arrays.setAll(arrays, index -> read(infos[index]).at(memory[index], "array " + index));
        return arrays;
    }

    /** As {@link #at(Pointer, String)}, for an array that an op writes. */
    INDArray outputAt(Pointer memory, String name) {
        return writable(at(memory, name));
    }

    /** What an op writes to a copy of strings would be lost. */
    static INDArray writable(INDArray array) {
        if (array.isS()) {
            throw new IllegalArgumentException(
                    "strings can be written only to a data buffer that is a context's output");
        }
        return array;
    }
}
