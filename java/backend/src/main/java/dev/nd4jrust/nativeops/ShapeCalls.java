package dev.nd4jrust.nativeops;

import dev.nd4jrust.array.NDArrays;
import dev.nd4jrust.array.ShapeInfo;
import dev.nd4jrust.buffer.RustBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.nativeblas.OpaqueConstantDataBuffer;
import org.nd4j.nativeblas.OpaqueConstantShapeBuffer;
import org.nd4j.nativeblas.OpaqueDataBuffer;
import org.nd4j.nativeblas.OpaqueTadPack;

/** Shape information, TAD packs and constants, and the caches that hold them. */
public abstract class ShapeCalls extends BufferCalls {
    private static final long VIEW_FLAG = 1 << 25;
    private static final long LARGEST_CACHE_BYTES = 64 << 20;

    /** For {@code Nd4jCpu}. */
    protected ShapeCalls() {
    }

    private static long[] info(long[] shape, long[] strides, int type, char order, long step, long flags) {
        long typed = flags | ShapeInfo.flags(ShapeInfo.typeOf(type));
        return new Form(ShapeInfo.of(shape, strides, step, order, typed)).words();
    }

    private static Constant constant(Pointer handle) {
        return Handles.get(handle, Constant.class);
    }

    private static TadPack pack(Pointer handle) {
        return Handles.get(handle, TadPack.class);
    }

    @Override
    public OpaqueConstantShapeBuffer shapeBuffer(int rank, LongPointer shape, LongPointer strides, int type, char order,
            long step, boolean empty) {
        return shapeBufferEx(rank, shape, strides, type, order, step, empty ? ShapeInfo.EMPTY : 0);
    }

    @Override
    public OpaqueConstantShapeBuffer shapeBufferEx(int rank, LongPointer shape, LongPointer strides, int type,
            char order, long step, long flags) {
        return attempt(null, () -> {
            Form.length(rank);
            long[] lengths = CallerMemory.longs(shape, rank, "the shape");
            long[] info = info(lengths, CallerMemory.longs(strides, rank, "the strides"), type, order, step, flags);
            return new OpaqueConstantShapeBuffer(Handles.add(Constant.shape(info)));
        });
    }

    /** Returns the cache's copy of shape information. */
    public OpaqueConstantShapeBuffer cacheAndStoreShapeBuffer(LongPointer info) {
        return attempt(null, () -> new OpaqueConstantShapeBuffer(Handles.add(Constant.shape(Form.read(info).words()))));
    }

    @Override
    public Pointer getConstantShapeBufferPrimary(OpaqueConstantShapeBuffer buffer) {
        return attempt(null, () -> constant(buffer).pointer());
    }

    @Override
    public Pointer getConstantShapeBufferSpecial(OpaqueConstantShapeBuffer buffer) {
        return attempt(null, () -> constant(buffer).devicePointer());
    }

    @Override
    public void deleteConstantShapeBuffer(OpaqueConstantShapeBuffer buffer) {
        attempt(() -> Handles.remove(buffer, Constant.class));
    }

    @Override
    public int lengthForShapeBufferPointer(Pointer info) {
        return attempt(0, () -> Form.length(CallerMemory.longs(info, 1, "the shape information")[0]));
    }

    /** Writes the shape information of an array to {@code target}. {@code layout} is its rank, shape and strides. */
    public void setShapeBuffer(LongPointer layout, int type, LongPointer target, char order, int step, boolean empty,
            boolean view) {
        attempt(() -> writeInfo(layout, type, target, order, step,
                (empty ? ShapeInfo.EMPTY : 0) | (view ? VIEW_FLAG : 0)));
    }

    /** The same, for an array that is no view. */
    public void setShapeBuffer(LongPointer layout, int type, LongPointer target, char order, int step, boolean empty) {
        setShapeBuffer(layout, type, target, order, step, empty, false);
    }

    /** The same, in direct or heap buffers. */
    public void setShapeBuffer(LongBuffer layout, int type, LongBuffer target, char order, int step, boolean empty) {
        attempt(() -> stageInfo(layout, type, target, order, step, empty));
    }

    /** The same, in arrays. */
    public void setShapeBuffer(long[] layout, int type, long[] target, char order, int step, boolean empty) {
        attempt(() -> stageInfo(layout, type, target, order, step, empty));
    }

    /** The same, for a row-major array whose elements are adjacent. */
    public void setShapeBuffer(LongPointer layout, int type, LongPointer target) {
        setShapeBuffer(layout, type, target, 'c', 1, false);
    }

    /** The same, in direct or heap buffers. */
    public void setShapeBuffer(LongBuffer layout, int type, LongBuffer target) {
        setShapeBuffer(layout, type, target, 'c', 1, false);
    }

    /** The same, in arrays. */
    public void setShapeBuffer(long[] layout, int type, long[] target) {
        setShapeBuffer(layout, type, target, 'c', 1, false);
    }

    private static void stageInfo(Object layout, int type, Object target, char order, int step, boolean empty) {
        try (Staging staging = new Staging()) {
            writeInfo(staging.of(layout), type, staging.of(target), order, step, empty ? ShapeInfo.EMPTY : 0);
        }
    }

    private static void writeInfo(Pointer layout, int type, Pointer target, char order, int step, long flags) {
        int length = Form.length(CallerMemory.longs(layout, 1, "the layout")[0]) - 3;
        long[] words = CallerMemory.longs(layout, length, "the layout");
        long[] shape = Arrays.copyOfRange(words, 1, 1 + length / 2);
        long[] strides = Arrays.copyOfRange(words, 1 + length / 2, length);
        CallerMemory.write(info(shape, strides, type, order, step, flags), target, "the target");
    }

    @Override
    public OpaqueTadPack tadOnlyShapeInfo(LongPointer info, IntPointer dimensions, int count) {
        return attempt(null, () -> addPack(Form.read(info), CallerMemory.ints(dimensions, count, "the dimensions")));
    }

    /** Describes the tensors along 64-bit dimensions. */
    public OpaqueTadPack tadOnlyShapeInfo(LongPointer info, LongPointer dimensions, long count) {
        return attempt(null, () -> addPack(Form.read(info), CallerMemory.longs(dimensions, count, "the dimensions")));
    }

    /** The same, for shape information that is held in a data buffer. */
    public OpaqueTadPack tadOnlyShapeInfo(OpaqueDataBuffer info, LongPointer dimensions, long count) {
        return attempt(null, () -> addPack(formIn(info), CallerMemory.longs(dimensions, count, "the dimensions")));
    }

    private static OpaqueTadPack addPack(Form array, long[] dimensions) {
        return new OpaqueTadPack(Handles.add(TadPack.of(array, dimensions)));
    }

    @Override
    public LongPointer getPrimaryShapeInfo(OpaqueTadPack pack) {
        return attempt(null, () -> pack(pack).info.longPointer());
    }

    @Override
    public LongPointer getPrimaryOffsets(OpaqueTadPack pack) {
        return attempt(null, () -> pack(pack).offsets.longPointer());
    }

    @Override
    public LongPointer getSpecialShapeInfo(OpaqueTadPack pack) {
        return attempt(null, () -> pack(pack).info.devicePointer());
    }

    @Override
    public LongPointer getSpecialOffsets(OpaqueTadPack pack) {
        return attempt(null, () -> pack(pack).offsets.devicePointer());
    }

    @Override
    public long getNumberOfTads(OpaqueTadPack pack) {
        return attempt(0L, () -> pack(pack).offsets.length());
    }

    @Override
    public int getShapeInfoLength(OpaqueTadPack pack) {
        return attempt(0, () -> (int) pack(pack).info.length());
    }

    @Override
    public void deleteTadPack(OpaqueTadPack pack) {
        attempt(() -> Handles.remove(pack, TadPack.class));
    }

    @Override
    public OpaqueConstantDataBuffer constantBufferLong(int type, LongPointer values, int count) {
        return attempt(null, () -> addValues(values, DataType.INT64, count, type));
    }

    @Override
    public OpaqueConstantDataBuffer constantBufferDouble(int type, DoublePointer values, int count) {
        return attempt(null, () -> addValues(values, DataType.DOUBLE, count, type));
    }

    private static OpaqueConstantDataBuffer addValues(Pointer values, DataType given, int count, int type) {
        LongStream bits = Arrays.stream(CallerMemory.longs(values, count, "the values"));
        long[] key = LongStream.concat(LongStream.of(given.toInt(), type), bits).toArray();
        return new OpaqueConstantDataBuffer(Handles.add(ConstantCache.VALUES.get(key, () -> {
            RustBuffer cast = RustBuffer.allocate(ShapeInfo.typeOf(type), count, false, null);
            Movement.copy(CallerMemory.vector(values, given, count, "the values"), NDArrays.vector(cast));
            return new Constant(cast);
        })));
    }

    @Override
    public Pointer getConstantDataBufferPrimary(OpaqueConstantDataBuffer buffer) {
        return attempt(null, () -> constant(buffer).pointer());
    }

    @Override
    public Pointer getConstantDataBufferSpecial(OpaqueConstantDataBuffer buffer) {
        return attempt(null, () -> constant(buffer).devicePointer());
    }

    @Override
    public long getConstantDataBufferLength(OpaqueConstantDataBuffer buffer) {
        return attempt(0L, () -> constant(buffer).length());
    }

    /** Returns the number of bytes in each of a constant's elements. */
    public long getConstantDataBufferSizeOf(OpaqueConstantDataBuffer buffer) {
        return attempt(0, () -> constant(buffer).width());
    }

    @Override
    public void deleteConstantDataBuffer(OpaqueConstantDataBuffer buffer) {
        attempt(() -> Handles.remove(buffer, Constant.class));
    }

    /** Returns the bytes in the caches of shapes, TAD packs and constants, which all devices share. */
    @Override
    public long getCachedMemory(int device) {
        return getShapeCachedBytes() + getTADCachedBytes() + ConstantCache.VALUES.bytes();
    }

    /** Loads the shape cache. It is safe to use from any thread without this. */
    public void initializeShapeCache() {
        ConstantCache.SHAPES.entries();
    }

    /** Loads the TAD cache. It is safe to use from any thread without this. */
    public void initializeTadCache() {
        ConstantCache.TADS.entries();
    }

    /** Empties the shape cache. An address from it stays good only while a handle or an external buffer uses it. */
    public void clearShapeCache() {
        ConstantCache.SHAPES.clear();
    }

    /** Empties the TAD cache as {@link #clearShapeCache} does its own, unless a shutdown is in progress. */
    public void clearTADCache() {
        ConstantCache.TADS.clear();
    }

    /** Empties each of the two caches that holds more than 64 MB. */
    public void checkAndCleanupCaches() {
        for (ConstantCache<?> cache : List.of(ConstantCache.SHAPES, ConstantCache.TADS)) {
            if (cache.bytes() > LARGEST_CACHE_BYTES) {
                cache.clear();
            }
        }
    }

    /** Keeps the TAD cache from being emptied, or lets it be again. */
    public void setTADCacheShutdownInProgress(boolean inProgress) {
        ConstantCache.TADS.setFrozen(inProgress);
    }

    /** Returns what {@link #setTADCacheShutdownInProgress} last set. */
    public boolean isTADCacheShutdownInProgress() {
        return ConstantCache.TADS.isFrozen();
    }

    /** Returns the number of cached shapes. */
    public long getShapeCachedEntries() {
        return ConstantCache.SHAPES.entries();
    }

    /** Returns the bytes of the cached shapes. */
    public long getShapeCachedBytes() {
        return ConstantCache.SHAPES.bytes();
    }

    /** Returns the most shapes that were cached at once. */
    public long getShapePeakCachedEntries() {
        return ConstantCache.SHAPES.peakEntries();
    }

    /** Returns the most bytes of shapes that were cached at once. */
    public long getShapePeakCachedBytes() {
        return ConstantCache.SHAPES.peakBytes();
    }

    /** Returns the number of cached TAD packs. */
    public long getTADCachedEntries() {
        return ConstantCache.TADS.entries();
    }

    /** Returns the bytes of the cached TAD packs. */
    public long getTADCachedBytes() {
        return ConstantCache.TADS.bytes();
    }

    /** Returns the most TAD packs that were cached at once. */
    public long getTADPeakCachedEntries() {
        return ConstantCache.TADS.peakEntries();
    }

    /** Returns the most bytes of TAD packs that were cached at once. */
    public long getTADPeakCachedBytes() {
        return ConstantCache.TADS.peakBytes();
    }

    /** Lists up to {@code entries} cached shapes, or all if that is negative. The cache is flat, and has no depth. */
    public String getShapeCacheString(int depth, int entries) {
        return ConstantCache.SHAPES.describe(entries);
    }

    /** Lists the cached TAD packs, as {@link #getShapeCacheString} does shapes. */
    public String getTADCacheString(int depth, int entries) {
        return ConstantCache.TADS.describe(entries);
    }
}
