package dev.nd4jrust.profile;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** What was made of one kind while it was tracking, and by which stacks. Programs use {@link Allocations}. */
public final class Ledger {
    private static final int MOST_LIVE = 500_000;
    private static final int MOST_STACKS = 4096;
    private static final int LONGEST_LABEL = 200;
    private static final ThreadLocal<String> LABEL = ThreadLocal.withInitial(() -> "");

    private final Tracked kind;
    private final Map<Long, Entry> live = new HashMap<>();
    private final Map<Site, Site> sites = new HashMap<>();
    private final Map<Site, Tally> freed = new HashMap<>();
    private final ReferenceQueue<Object> collected = new ReferenceQueue<>();
    private Tally current = Tally.NONE;
    private Tally peak = Tally.NONE;
    private long allocations;
    private long missed;
    private Consumer<String> log;
    private volatile boolean tracking;

    private static final class Entry extends WeakReference<Object> {
        final long address;
        final long bytes;
        final long birth = System.nanoTime();
        final boolean owned;
        Site site;

        Entry(Object owner, ReferenceQueue<Object> queue, long address, long bytes, Site site) {
            super(owner, queue);
            this.address = address;
            this.bytes = bytes;
            this.site = site;
            owned = owner != null;
        }

        Tally tally() {
            return new Tally(1, bytes);
        }
    }

    /** Makes a ledger that is not yet tracking. */
    public Ledger(Tracked kind) {
        this.kind = kind;
    }

    /** Returns the label that what this thread makes is entered with. */
    public static String label() {
        return LABEL.get();
    }

    /** Sets this thread's label. An empty one is none. */
    public static void setLabel(String label) {
        LABEL.set(label.substring(0, Math.min(label.length(), LONGEST_LABEL)));
    }

    /** Starts or stops entering new things. Those that are entered are still struck out when they are freed. */
    public void setTracking(boolean tracking) {
        this.tracking = tracking;
        kind.setListening(this, true);
    }

    /** Tells whether new things are entered. */
    public boolean isTracking() {
        return tracking;
    }

    /** Stops hearing of anything. */
    void close() {
        kind.setListening(this, false);
    }

    /** Gives {@code log} a line for each thing that is made or freed from now on. */
    public synchronized void logTo(Consumer<String> log) {
        this.log = log;
    }

    synchronized void enter(Object owner, long address, long bytes, Site site) {
        for (Reference<?> gone = collected.poll(); gone != null; gone = collected.poll()) {
            retire((Entry) gone);
        }
        retire(live.get(address));
        if (live.size() == MOST_LIVE) {
            missed++;
            return;
        }
        Entry entry = new Entry(owner, collected, address, bytes, intern(site));
        live.put(address, entry);
        allocations++;
        current = current.plus(entry.tally());
        peak = peak.max(current);
        note("made", entry);
    }

    /** When there are too many stacks, a new one keeps only its line; and when there are too many of those, nothing. */
    private Site intern(Site site) {
        Site kept = sites.size() < MOST_STACKS || sites.containsKey(site) ? site : site.lineOnly();
        return sites.size() < 2 * MOST_STACKS
                ? sites.computeIfAbsent(kept, first -> first)
                : sites.getOrDefault(kept, Site.OTHERS);
    }

    synchronized void strike(Object owner, long address) {
        Entry entry = live.get(address);
        if (entry != null && entry.get() == owner) {
            retire(entry);
        }
    }

    private void retire(Entry entry) {
        if (entry != null && live.remove(entry.address, entry)) {
            current = current.plus(entry.tally().negated());
            freed.merge(entry.site, entry.tally(), Tally::plus);
            note("freed", entry);
        }
    }

    private void note(String event, Entry entry) {
        if (log != null) {
            log.accept(String.format("%s %s %#x, %d bytes, of %s %s",
                    event, kind.noun(), entry.address, entry.bytes, Site.describe(entry.site.line()),
                    entry.site.label()).strip());
        }
    }

    /** Returns the stack that made what lies at an address, a frame a line, or nothing if it is not entered. */
    public synchronized String stackOf(long address) {
        return live.containsKey(address) ? live.get(address).site.toString() : "";
    }

    /** Replaces the stack of what lies at an address, and tells whether it is entered. */
    public synchronized boolean setStack(long address, StackTraceElement[] stack) {
        Entry entry = live.get(address);
        if (entry != null) {
            entry.site = intern(Site.of(stack, entry.site.label()));
        }
        return entry != null;
    }

    /** Collects garbage, and returns what is still alive. */
    public Snapshot alive() {
        boolean swept = sweep();
        synchronized (this) {
            return new Snapshot(kind, tallies(live.values()), missed, swept);
        }
    }

    /** Collects garbage, and returns what is still alive in windows of age, the youngest first, and then the rest. */
    public List<Snapshot> aliveByAge(int windows, Duration window) {
        boolean swept = sweep();
        synchronized (this) {
            long now = System.nanoTime();
            Map<Long, List<Entry>> byWindow = live.values().stream()
                    .collect(Collectors.groupingBy(entry -> Math.min((now - entry.birth) / window.toNanos(), windows)));
            List<Snapshot> snapshots = new ArrayList<>();
            for (long index = 0; index <= windows; index++) {
                snapshots.add(new Snapshot(kind, tallies(byWindow.getOrDefault(index, List.of())), missed, swept));
            }
            return snapshots;
        }
    }

    /** Collects garbage, and returns what is gone, under the stacks that made it. */
    public Snapshot gone() {
        boolean swept = sweep();
        synchronized (this) {
            return new Snapshot(kind, new HashMap<>(freed), missed, swept);
        }
    }

    /** Returns all that was entered, alive or not. */
    public synchronized Snapshot everMade() {
        Map<Site, Tally> made = tallies(live.values());
        freed.forEach((site, tally) -> made.merge(site, tally, Tally::plus));
        return new Snapshot(kind, made, missed, true);
    }

    /** Returns the counts under NativeOps' names. What is dropped counts as live until it is collected. */
    public synchronized Map<String, Long> statistics() {
        retireCollected();
        Map<String, Long> counts = new LinkedHashMap<>();
        counts.put("total_allocations", allocations);
        counts.put("total_deallocations", allocations - current.count);
        counts.put("current_live", current.count);
        counts.put("peak_live", peak.count);
        counts.put("current_bytes", current.bytes);
        counts.put("peak_bytes", peak.bytes);
        return counts;
    }

    /** Strikes out what is unreachable, and tells whether the JVM agreed to collect. */
    private boolean sweep() {
        Reference<Object> garbage = new WeakReference<>(new Object());
        System.gc();
        retireCollected();
        return garbage.get() == null;
    }

    /** References are cleared during a collection, but reach their queue only some time after it. */
    private synchronized void retireCollected() {
        for (Entry entry : List.copyOf(live.values())) {
            if (entry.owned && entry.get() == null) {
                retire(entry);
            }
        }
    }

    private static Map<Site, Tally> tallies(Iterable<Entry> entries) {
        Map<Site, Tally> tallies = new HashMap<>();
        entries.forEach(entry -> tallies.merge(entry.site, entry.tally(), Tally::plus));
        return tallies;
    }
}
