package dev.nd4jrust.array;

import dev.nd4jrust.buffer.Buffers;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.BaseShapeInfoProvider;

/**
 * Shape information as buffers, for the callers that ask for that form. Arrays and ops do not need it.
 *
 * <p>The cache has a fixed number of slots, and a new entry evicts the one that shares its slot.
 */
public final class RustShapeInfoProvider extends BaseShapeInfoProvider {
    private static final int SLOTS = 1024;
    private static final AtomicReferenceArray<Entry> CACHE = new AtomicReferenceArray<>(SLOTS);

    static DataBuffer bufferOf(long[] info) {
        int hash = Arrays.hashCode(info);
        int slot = (hash ^ hash >>> 10 ^ hash >>> 20) & SLOTS - 1;
        Entry entry = CACHE.get(slot);
        if (entry == null || !Arrays.equals(entry.info, info)) {
            entry = new Entry(info.clone());
            CACHE.set(slot, entry);
        }
        return entry.buffer;
    }

    @Override
    public Pair<DataBuffer, long[]> createShapeInformation(
            long[] shape, long[] strides, long elementWiseStride, char order, DataType type, boolean empty) {
        long flags = ShapeInfo.flags(type) | (empty ? ShapeInfo.EMPTY : 0);
        return createShapeInformation(shape, strides, elementWiseStride, order, flags);
    }

    @Override
    public Pair<DataBuffer, long[]> createShapeInformation(
            long[] shape, long[] strides, long elementWiseStride, char order, long flags) {
        long[] info = ShapeInfo.of(shape, strides, elementWiseStride, order, flags);
        return Pair.create(bufferOf(info), info);
    }

    @Override
    public void purgeCache() {
        for (int slot = 0; slot < SLOTS; slot++) {
            CACHE.set(slot, null);
        }
    }

    @Override
    public long getCachedBytes() {
        long total = 0;
        for (int slot = 0; slot < SLOTS; slot++) {
            Entry entry = CACHE.get(slot);
            total += entry == null ? 0 : (long) entry.info.length * Long.BYTES;
        }
        return total;
    }

    private static final class Entry {
        final long[] info;
        final DataBuffer buffer;

        Entry(long[] info) {
            this.info = info;
            buffer = Buffers.of(info, DataType.INT64, null);
            buffer.setConstant(true);
        }
    }
}
