package dev.nd4jrust.nativeops;

import dev.nd4jrust.exec.Tads;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The tensors along some dimensions of an array (TADs): the layout that they share, and the offset of each. */
final class TadPack implements ConstantCache.Entry {
    final Constant info;
    final Constant offsets;

    private TadPack(Form array, int[] kept) {
        info = Constant.of(tensorForm(array, kept).words());
        offsets = Constant.of(offsets(array, kept));
    }

    static TadPack of(Form array, long[] dimensions) {
        int[] kept = keptAxes(array, dimensions);
        long[] key = LongStream.concat(Arrays.stream(array.words()), Arrays.stream(kept).asLongStream()).toArray();
        return ConstantCache.TADS.get(key, () -> new TadPack(array, kept));
    }

    /** The axes of each tensor, in order. No dimensions means all of them, and so does any for a vector. */
    static int[] keptAxes(Form array, long[] dimensions) {
        int rank = array.shape.length;
        if (rank <= 1 || dimensions.length == 0 || dimensions[0] == Integer.MAX_VALUE) {
            return IntStream.range(0, rank).toArray();
        }
        return Arrays.stream(dimensions)
                .mapToInt(axis -> CallerMemory.index(axis < 0 && axis >= -rank ? axis + rank : axis, rank, "dimension"))
                .sorted()
                .distinct()
                .toArray();
    }

    static Form tensorForm(Form array, int[] kept) {
        if (kept.length == array.shape.length) {
            return array;
        }
        long[] shape = Arrays.stream(kept).mapToLong(axis -> array.shape[axis]).toArray();
        long[] strides = Arrays.stream(kept).mapToLong(axis -> array.strides[axis]).toArray();
        return Form.of(array.type, shape, strides, array.order);
    }

    static long[] offsets(Form array, int[] kept) {
        return Tads.offsets(array.shape, array.strides, kept);
    }

    @Override
    public long address() {
        return info.address();
    }

    @Override
    public long bytes() {
        return info.bytes() + offsets.bytes();
    }

    @Override
    public void withdraw() {
        info.withdraw();
        offsets.withdraw();
    }

    @Override
    public String toString() {
        return offsets.length() + " of " + info;
    }
}
