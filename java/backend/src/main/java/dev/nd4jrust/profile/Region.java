package dev.nd4jrust.profile;

import java.util.Objects;
import org.nd4j.nativeblas.RustLibrary;
import org.nd4j.nativeblas.RustProfile;

/**
 * A named stretch of one thread's time, which traces and Kokkos tools show round its ops. Regions nest. With no
 * profile running and no tool, a region costs a few nanoseconds, so it can stay in the code.
 */
public final class Region implements AutoCloseable {
    private static final Region UNSEEN = new Region(0);

    static {
        RustLibrary.load();
    }

    private final long number;

    private Region(long number) {
        this.number = number;
    }

    /** Opens a region on this thread. */
    public static Region open(String name) {
        long number = RustProfile.openRegion(Objects.requireNonNull(name, "name"));
        return number == 0 ? UNSEEN : new Region(number);
    }

    /** Runs {@code work} in a region. */
    public static void run(String name, Runnable work) {
        Region region = open(name);
        try (region) {
            work.run();
        }
    }

    /** Closes the region, and any that are still open inside it. Closing it again does nothing. */
    @Override
    public void close() {
        if (number != 0) {
            RustProfile.closeRegion(number);
        }
    }
}
