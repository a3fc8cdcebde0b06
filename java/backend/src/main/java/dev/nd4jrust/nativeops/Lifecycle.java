package dev.nd4jrust.nativeops;

import dev.nd4jrust.profile.Ledger;
import dev.nd4jrust.profile.Snapshot;
import dev.nd4jrust.profile.Tracked;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.nativeblas.RustProfile;
import org.nd4j.shade.jackson.databind.node.JsonNodeFactory;
import org.nd4j.shade.jackson.databind.node.ObjectNode;

/** The process's tracker of one kind of thing: a ledger, and its snapshots by number. */
final class Lifecycle {
    private static final int MOST_SNAPSHOTS = 100;
    private static final int MOST_WINDOWS = 10_000;
    private static final int LINES_PER_WINDOW = 5;

    /** A line of a printed stack trace: any module, the class, the method, the file and any line number. */
    private static final Pattern FRAME = Pattern.compile(
            "(?m)^\\h*+(?:at )?(?:[^(/\\n]*+/){0,2}([^(\\n]+)\\.([^.(\\n]++)\\(([^:)\\n]*+):?(\\d{0,9})\\)");

    private static final Map<Tracked, Lifecycle> TRACKERS = new EnumMap<>(Tracked.class);

    static {
        for (Tracked kind : Tracked.values()) {
            TRACKERS.put(kind, new Lifecycle(kind));
        }
    }

    final Ledger ledger;
    private final Tracked kind;
    private final AtomicLong doubleFrees = new AtomicLong();
    private final TreeMap<Long, Snapshot> snapshots = new TreeMap<>();
    private long lastSnapshot;

    private Lifecycle(Tracked kind) {
        this.kind = kind;
        ledger = new Ledger(kind);
    }

    static Lifecycle of(Tracked kind) {
        return TRACKERS.get(kind);
    }

    /** The kind under which handles of a class are tracked, or null. Caches track their own entries. */
    private static Tracked kindOf(Class<?> type) {
        if (type == BufferView.class) {
            return Tracked.DATA_BUFFERS;
        }
        if (type == Context.class) {
            return Tracked.CONTEXTS;
        }
        return INDArray.class.isAssignableFrom(type) ? Tracked.ARRAYS : null;
    }

    /** An array's handle has no bytes of its own: its buffer's are counted where they were allocated. */
    static void handleAdded(long handle, Object object) {
        Tracked kind = kindOf(object.getClass());
        if (kind != null && kind.isWatched()) {
            kind.made(null, handle, object instanceof BufferView ? ((BufferView) object).ownBytes() : 0);
        }
    }

    static void handleRemoved(long handle, Class<?> type) {
        Tracked kind = kindOf(type);
        if (kind != null) {
            kind.freed(null, handle);
        }
    }

    static void deletedAgain(Class<?> type) {
        Tracked kind = kindOf(type);
        if (kind != null && of(kind).ledger.isTracking()) {
            of(kind).doubleFrees.incrementAndGet();
        }
    }

    /** Enters something on the caller's word, unless the library has entered it itself. */
    void record(Pointer thing, long bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("the size must not be negative, but is " + bytes);
        }
        if (ledger.stackOf(addressOf(thing)).isEmpty()) {
            kind.made(null, thing.address(), bytes);
        }
    }

    void recordFreed(Pointer thing) {
        kind.freed(null, addressOf(thing));
    }

    private static long addressOf(Pointer thing) {
        if (Pointer.isNull(thing)) {
            throw new IllegalArgumentException("the pointer is null");
        }
        return thing.address();
    }

    void setStack(Pointer thing, String printed) {
        StackTraceElement[] stack = FRAME.matcher(printed).results()
                .map(frame -> new StackTraceElement(frame.group(1), frame.group(2), frame.group(3),
                        frame.group(4).isEmpty() ? -1 : Integer.parseInt(frame.group(4))))
                .toArray(StackTraceElement[]::new);
        if (stack.length == 0) {
            throw new IllegalArgumentException("the stack trace has no line such as a.B.c(B.java:1)");
        }
        ledger.setStack(addressOf(thing), stack);
    }

    /** Starts the allocation log and returns its file's name, or returns nothing if nothing is being tracked. */
    static String logAllocations() throws IOException {
        if (TRACKERS.values().stream().anyMatch(tracker -> tracker.ledger.isTracking())) {
            long log = LogFile.ALLOCATIONS.open();
            TRACKERS.values().forEach(tracker -> tracker.ledger.logTo(line -> RustProfile.note(log, line)));
        }
        return LogFile.ALLOCATIONS.path();
    }

    static String arrayStatistics() {
        Lifecycle arrays = of(Tracked.ARRAYS);
        return arrays.counts().put("double_frees", arrays.doubleFrees.get()).toString();
    }

    static String bufferStatistics() {
        Lifecycle buffers = of(Tracked.DATA_BUFFERS);
        ObjectNode statistics = JsonNodeFactory.instance.objectNode();
        statistics.set("primary", buffers.counts());
        statistics.set("special", of(Tracked.GPU_BLOCKS).counts());
        return statistics.put("double_frees", buffers.doubleFrees.get()).toString();
    }

    private ObjectNode counts() {
        ObjectNode counts = JsonNodeFactory.instance.objectNode();
        ledger.statistics().forEach(counts::put);
        return counts;
    }

    /** The ledger for a {@code bufferType}. */
    static Ledger buffersOn(int side) {
        if (side != 0 && side != 1) {
            throw new IllegalArgumentException("bufferType must be 0 (host) or 1 (device), but is " + side);
        }
        return of(side == 0 ? Tracked.DATA_BUFFERS : Tracked.GPU_BLOCKS).ledger;
    }

    /** What is alive of each kind that is or was tracked. */
    static String leakReport(int mostLines) {
        List<String> reports = new ArrayList<>();
        for (Lifecycle tracker : TRACKERS.values()) {
            if (tracker.ledger.isTracking() || tracker.ledger.everMade().count() > 0) {
                reports.add(tracker.ledger.alive().report(mostLines));
            }
        }
        return reports.isEmpty()
                ? String.format("Nothing has been tracked: call enableNDArrayTracking first.%n")
                : String.join(System.lineSeparator(), reports);
    }

    String reportByAge(int windows, double seconds) {
        if (windows < 1 || windows > MOST_WINDOWS || !(seconds >= 1e-6 && seconds <= 1e9)) {
            throw new IllegalArgumentException("windowCount must be from 1 to " + MOST_WINDOWS
                    + " and windowDurationSec from 1e-6 to 1e9, but they are " + windows + " and " + seconds);
        }
        List<Snapshot> byAge = ledger.aliveByAge(windows, Duration.ofNanos(Math.round(seconds * 1e9)));
        StringBuilder text = new StringBuilder();
        for (int window = 0; window < windows; window++) {
            Snapshot made = byAge.get(window);
            text.append(String.format(Locale.ROOT, "== Made %.3f to %.3f s ago: %.0f bytes a second stayed%n%s%n",
                    window * seconds, (window + 1) * seconds, made.bytes() / seconds, made.report(LINES_PER_WINDOW)));
        }
        return text + String.format("== Older%n%s", byAge.get(windows).report(LINES_PER_WINDOW));
    }

    synchronized long capture() {
        snapshots.put(++lastSnapshot, ledger.alive());
        snapshots.remove(lastSnapshot - MOST_SNAPSHOTS);
        return lastSnapshot;
    }

    synchronized Snapshot change(long from, long to) {
        return snapshot(to).since(snapshot(from));
    }

    private Snapshot snapshot(long number) {
        if (!snapshots.containsKey(number)) {
            throw new IllegalArgumentException(
                    "there is no snapshot " + number + ": only the last " + MOST_SNAPSHOTS + " are kept");
        }
        return snapshots.get(number);
    }

    synchronized void clearSnapshots() {
        snapshots.clear();
    }
}
