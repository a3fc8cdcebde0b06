package dev.nd4jrust.nativeops;

/** The counts that ND4J's {@code DeallocatorService} last reported of itself. */
final class DeallocatorCounts {
    static final DeallocatorCounts LATEST = new DeallocatorCounts();

    private boolean enabled;
    private long live;
    private long bytes;
    private long peakLive;
    private long peakBytes;

    private DeallocatorCounts() {
    }

    synchronized void setEnabled(boolean enabled) {
        this.enabled = enabled;
    }

    synchronized boolean isEnabled() {
        return enabled;
    }

    synchronized void record(long live, long bytes, long peakLive, long peakBytes) {
        if (enabled) {
            this.live = live;
            this.bytes = bytes;
            this.peakLive = peakLive;
            this.peakBytes = peakBytes;
        }
    }

    synchronized long live() {
        return live;
    }

    synchronized long bytes() {
        return bytes;
    }

    /** The end of a leak report. */
    synchronized String report() {
        String form = "%nDeallocatorService holds %s bytes in %s objects, and held at most %s in %s%n";
        return enabled ? String.format(form, bytes, live, peakBytes, peakLive) : "";
    }
}
