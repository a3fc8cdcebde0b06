package dev.nd4jrust.nativeops;

import dev.nd4jrust.array.NDArrays;
import dev.nd4jrust.buffer.RustBuffer;
import dev.nd4jrust.exec.NativeOp;
import dev.nd4jrust.exec.OpFamily;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** The steps of the threshold and bitmap codecs, on the caller's memory. A message has a header of four ints. */
final class Codecs {
    private static final int HEADER_LENGTH = 4;
    private static final int BLOCK_LENGTH = 1024;
    private static final int ELEMENTS_PER_WORD = 16;
    private static final int BITMAP_FORMAT = 1;
    private static final int MAGNITUDE_AT_LEAST = 12;
    private static final NativeOp COUNT_MATCHES = OpFamily.REDUCE_LONG.op(2);
    private static final NativeOp ENCODE_BITMAP = NativeOp.named("encode_bitmap");
    private static final NativeOp DECODE_BITMAP = NativeOp.named("decode_bitmap");

    private Codecs() {
    }

    /** Counts the elements that reach the threshold in a vector, or in each row of a matrix. */
    static void countReaching(INDArray x, float threshold, INDArray counts) {
        COUNT_MATCHES.call().in(x).reals(threshold, 0, MAGNITUDE_AT_LEAST).ints(-1).out(counts).run();
    }

    /** Writes how many elements reach the threshold in all, and then how many in each block. */
    static void countBlocks(DataType type, Pointer x, long length, Pointer counts, float threshold) {
        long whole = length / BLOCK_LENGTH;
        long rest = length % BLOCK_LENGTH;
        INDArray total = Form.packed(DataType.INT32).at(counts, "z");
        countReaching(CallerMemory.vector(x, type, length, "x"), threshold, total);
        if (whole > 0) {
            INDArray blocks = Form.packed(type, whole, BLOCK_LENGTH).at(x, "x");
            countReaching(blocks, threshold, Form.packed(DataType.INT32, whole).at(counts, 1, "z"));
        }
        if (rest > 0) {
            INDArray tail = Form.packed(type, rest).at(x, length - rest, "x");
            countReaching(tail, threshold, Form.packed(DataType.INT32).at(counts, 1 + whole, "z"));
        }
    }

    /** Takes steps off x, writes the message, and returns the number of steps. */
    static long encodeBitmap(INDArray x, Pointer message, float threshold) {
        INDArray count = Form.allocate(DataType.INT32);
        INDArray words = CallerMemory.vector(message, DataType.INT32, bitmapLength(x), "the message");
        ENCODE_BITMAP.call().in(x).reals(threshold).out(x).out(words).out(count).run();
        return count.data().getLong(0);
    }

    /** Adds a message's steps to {@code sums}. Release 0.9 reads only the threshold in the header. */
    static void decodeBitmap(Pointer message, INDArray sums) {
        RustBuffer words = CallerMemory.buffer(message, DataType.INT32, bitmapLength(sums), "the message").dup();
        words.put(1, sums.length());
        words.put(3, BITMAP_FORMAT);
        DECODE_BITMAP.call().in(sums).in(NDArrays.vector(words)).out(sums).run();
    }

    private static long bitmapLength(INDArray x) {
        return HEADER_LENGTH + x.length() / ELEMENTS_PER_WORD + 1;
    }
}
