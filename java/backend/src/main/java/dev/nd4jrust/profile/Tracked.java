package dev.nd4jrust.profile;

import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The kinds of thing whose making and freeing the backend reports, each to the ledgers that listen for it. With
 * none, a report is a load and a branch. Programs use {@link Allocations} instead.
 */
public enum Tracked {
    /** The memory of arrays outside workspaces, and of workspaces. */
    ARRAYS("array"),
    /** Blocks on GPUs. */
    GPU_BLOCKS("GPU block"),
    /** NativeOps' data buffers. */
    DATA_BUFFERS("data buffer"),
    /** NativeOps' TAD packs. */
    TAD_PACKS("TAD pack"),
    /** NativeOps' shape buffers. */
    SHAPE_BUFFERS("shape buffer"),
    /** NativeOps' op contexts. */
    CONTEXTS("op context");

    /** Their buffers are bounded, and no fault of the line that happened to need one first. */
    private static final Set<String> CACHES =
            Set.of("dev.nd4jrust.array.RustShapeInfoProvider", "dev.nd4jrust.exec.ScalarResults");

    private final String noun;
    private final CopyOnWriteArrayList<Ledger> ledgers = new CopyOnWriteArrayList<>();
    private volatile boolean watched;

    Tracked(String noun) {
        this.noun = noun;
    }

    /** Tells whether any ledger is tracking, for callers whose arguments cost something. */
    public boolean isWatched() {
        return watched;
    }

    /**
     * Reports something new. It lives until its address is {@link #freed} or used again, or until its owner is
     * collected, if it has one.
     */
    public void made(Object owner, long address, long bytes) {
        if (watched) {
            enter(owner, address, bytes);
        }
    }

    private void enter(Object owner, long address, long bytes) {
        StackTraceElement[] stack = new Throwable().getStackTrace();
        if (Arrays.stream(stack).noneMatch(frame -> CACHES.contains(frame.getClassName()))) {
            Site site = Site.of(stack, Ledger.label());
            ledgers.stream().filter(Ledger::isTracking).forEach(ledger -> ledger.enter(owner, address, bytes, site));
        }
    }

    /** Reports that what was {@link #made} with this owner and address is gone. */
    public void freed(Object owner, long address) {
        if (!ledgers.isEmpty()) {
            ledgers.forEach(ledger -> ledger.strike(owner, address));
        }
    }

    String noun() {
        return noun;
    }

    synchronized void setListening(Ledger ledger, boolean listening) {
        if (listening) {
            ledgers.addIfAbsent(ledger);
        } else {
            ledgers.remove(ledger);
        }
        watched = ledgers.stream().anyMatch(Ledger::isTracking);
    }
}
