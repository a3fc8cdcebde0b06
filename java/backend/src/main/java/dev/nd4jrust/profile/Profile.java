package dev.nd4jrust.profile;

import dev.nd4jrust.memory.GpuHeap;
import dev.nd4jrust.memory.Gpus;
import dev.nd4jrust.memory.NativeHeap;
import java.io.IOException;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.file.Path;
import java.util.Arrays;
import org.nd4j.nativeblas.RustLibrary;
import org.nd4j.nativeblas.RustProfile;

/**
 * Records the ops of all threads, from {@link #start} to {@link #close}. Its results can be read at any time.
 *
 * <pre>{@code
 * try (Profile profile = Profile.start()) {
 *     model.fit(data);
 *     System.out.println(profile.table());
 *     profile.writeTrace(Path.of("trace.json"));
 * }
 * }</pre>
 */
public final class Profile implements AutoCloseable {
    private static final Cleaner CLEANER = Cleaner.create();

    private final long recording;

    Profile(long... bytesInUse) {
        long started = RustProfile.start(bytesInUse);
        recording = started;
        CLEANER.register(this, () -> RustProfile.discard(started));
    }

    /** Starts to record. On a GPU, each op then waits for its result, so that its time is its own. */
    public static Profile start() {
        RustLibrary.load();
        long[] bytesInUse = new long[1 + Gpus.count()];
        Arrays.setAll(bytesInUse, index -> index == 0 ? NativeHeap.liveBytes() : GpuHeap.of(index - 1).liveBytes());
        return new Profile(bytesInUse);
    }

    /** Records while {@code work} runs, and returns the closed profile. */
    public static Profile of(Runnable work) {
        try (Profile profile = start()) {
            work.run();
            return profile;
        }
    }

    /** Returns the time and bytes so far for each op and shape. */
    public OpTable table() {
        try {
            return OpTable.parse(RustProfile.table(recording));
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** Writes the latest ops, regions and memory counts as JSON that Perfetto opens. A failure leaves the old file. */
    public void writeTrace(Path file) throws IOException {
        try {
            Reports.replace(file, draft -> RustProfile.writeTrace(recording, draft.toString()));
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** Stops recording. */
    @Override
    public void close() {
        RustProfile.stop(recording);
        Reference.reachabilityFence(this);
    }
}
