package dev.nd4jrust.nativeops;

import dev.nd4jrust.profile.Tracked;
import java.nio.LongBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Memory that callers go on using after they have deleted its handle, as libnd4j lets them. So nothing is evicted. Once
 * the cache is cleared, an entry lasts only while a handle or an external data buffer still uses it.
 *
 * @param <T> what is cached
 */
final class ConstantCache<T extends ConstantCache.Entry> {
    static final ConstantCache<Constant> SHAPES = new ConstantCache<>(Tracked.SHAPE_BUFFERS);
    static final ConstantCache<TadPack> TADS = new ConstantCache<>(Tracked.TAD_PACKS);
    static final ConstantCache<Constant> VALUES = new ConstantCache<>(Tracked.DATA_BUFFERS);

    private final Map<LongBuffer, T> entries = new ConcurrentHashMap<>();
    private final Tracked kind;
    private long bytes;
    private long peakEntries;
    private long peakBytes;
    private boolean frozen;

    /** What a cache holds. */
    interface Entry {
        long address();

        long bytes();

        /** Stops keeping the memory for callers who have only its address. */
        void withdraw();
    }

    private ConstantCache(Tracked kind) {
        this.kind = kind;
    }

    T get(long[] key, Supplier<T> make) {
        T entry = entries.get(LongBuffer.wrap(key));
        return entry == null ? add(LongBuffer.wrap(key.clone()), make) : entry;
    }

    private synchronized T add(LongBuffer key, Supplier<T> make) {
        T entry = entries.get(key);
        if (entry == null) {
            entry = make.get();
            entries.put(key, entry);
            kind.made(null, entry.address(), entry.bytes());
            bytes += entry.bytes();
            peakEntries = Math.max(peakEntries, entries.size());
            peakBytes = Math.max(peakBytes, bytes);
        }
        return entry;
    }

    /** Empties the cache, unless it is frozen. */
    synchronized void clear() {
        if (!frozen) {
            for (T entry : entries.values()) {
                kind.freed(null, entry.address());
                entry.withdraw();
            }
            entries.clear();
            bytes = 0;
        }
    }

    synchronized void setFrozen(boolean frozen) {
        this.frozen = frozen;
    }

    synchronized boolean isFrozen() {
        return frozen;
    }

    long entries() {
        return entries.size();
    }

    synchronized long bytes() {
        return bytes;
    }

    synchronized long peakEntries() {
        return peakEntries;
    }

    synchronized long peakBytes() {
        return peakBytes;
    }

    /** A line of totals, then one for each entry, up to {@code most} unless that is negative. */
    synchronized String describe(int most) {
        Stream<String> lines = entries.values().stream().map(String::valueOf).sorted();
        return entries.size() + " entries, " + bytes + " bytes\n"
                + lines.limit(most < 0 ? Long.MAX_VALUE : most).map(line -> line + "\n").collect(Collectors.joining());
    }
}
