package dev.nd4jrust.memory;

import dev.nd4jrust.Settings;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.nd4j.nativeblas.RustCuda;

/**
 * Says whether ops run on GPUs, and on which one for each thread.
 *
 * <p>The system property {@value #PROPERTY}, or else the environment variable {@value #VARIABLE}, makes the choice once
 * for the JVM: {@code cpu} (the default), {@code cuda} or {@code cuda:N}. GPUs have the driver's numbers.
 */
public final class Gpus {
    /** The system property that selects the device. */
    public static final String PROPERTY = "nd4j.rust.device";

    /** The environment variable that selects the device if the property is not set. */
    public static final String VARIABLE = "ND4J_RUST_DEVICE";

    private static final int CPU = -1;
    private static final Pattern CUDA = Pattern.compile("cuda(?::(\\d{1,9}))?");
    private static final int SELECTED = select();

    /** Whether ops run on GPUs. It is a constant to the compiler, so code behind it costs the CPU path nothing. */
    public static final boolean IN_USE = SELECTED != CPU;

    private static final int COUNT = IN_USE ? RustCuda.count() : 0;
    private static final ThreadLocal<Integer> CURRENT = ThreadLocal.withInitial(() -> SELECTED);
    private static final Map<Thread, Integer> MOVED_THREADS = Collections.synchronizedMap(new WeakHashMap<>());

    private Gpus() {
    }

    private static int select() {
        String source = System.getProperty(PROPERTY, "").isBlank() ? VARIABLE : PROPERTY;
        String value = source.equals(PROPERTY) ? System.getProperty(PROPERTY) : System.getenv(VARIABLE);
        String choice = value == null ? "" : value.strip().toLowerCase(Locale.ROOT);
        if (choice.isEmpty() || choice.equals("cpu")) {
            return CPU;
        }
        Matcher cuda = CUDA.matcher(choice);
        if (!cuda.matches()) {
            throw Settings.refusal(source, value, "the choices are cpu, cuda and cuda:N");
        }
        int gpu = cuda.group(1) == null ? 0 : Integer.parseInt(cuda.group(1));
        try {
            RustCuda.describe(gpu);
        } catch (RuntimeException unusable) {
            throw Settings.refusal(source, value, unusable.getMessage());
        }
        return gpu;
    }

    /** Returns the number of GPUs that threads can use, which is 0 if ops run on the CPU. */
    public static int count() {
        return COUNT;
    }

    /** Returns the GPU on which this thread's ops run, or -1 if they run on the CPU. */
    public static int current() {
        return CURRENT.get();
    }

    /** Waits until this thread's GPU has done all its work. Only timing needs it: reading an array waits by itself. */
    public static void synchronise() {
        if (IN_USE) {
            RustCuda.synchronise(current());
        }
    }

    /** Returns the copies between the host and a GPU since the JVM started. */
    public static Transfers transfers(int gpu) {
        long[] counts = RustCuda.transfers(checked(gpu));
        return new Transfers(counts[0], counts[1], counts[2], counts[3]);
    }

    static int ofThread(long threadId) {
        synchronized (MOVED_THREADS) {
            return MOVED_THREADS.entrySet().stream()
                    .filter(entry -> entry.getKey().getId() == threadId)
                    .map(Map.Entry::getValue)
                    .findAny()
                    .orElse(SELECTED);
        }
    }

    static void setCurrent(int gpu) {
        CURRENT.set(checked(gpu));
        MOVED_THREADS.put(Thread.currentThread(), gpu);
    }

    static int checked(int gpu) {
        if (gpu < 0 || gpu >= COUNT) {
            throw new IllegalArgumentException("There is no GPU " + gpu + ": nd4j-rust uses " + COUNT);
        }
        return gpu;
    }
}
