package dev.nd4jrust.nativeops;

import dev.nd4jrust.RustBackend;
import dev.nd4jrust.memory.Gpus;
import java.util.function.Supplier;
import org.bytedeco.javacpp.PointerPointer;
import org.nd4j.linalg.factory.Environment;
import org.nd4j.nativeblas.NativeOps;
import org.nd4j.nativeblas.NativeOpsHolder;
import org.nd4j.nativeblas.RustLibrary;
import org.nd4j.nativeblas.RustRuntime;

/**
 * The start of the chain of classes that make up {@code Nd4jCpu}, a subject each. This one has errors and settings.
 *
 * <p>ND4J loads the chain as it starts, so the classes keep their state, and what is slow to load, in others.
 */
@SuppressWarnings("rawtypes") // NativeOps declares PointerPointer raw.
public abstract class RuntimeCalls implements NativeOps {
    private static final ThreadLocal<String> LAST_ERROR = new ThreadLocal<>();

    /** For {@code Nd4jCpu}. */
    protected RuntimeCalls() {
    }

    /** Runs a method's body, and leaves its failure for {@link #lastErrorCode}. */
    static void attempt(Runnable body) {
        succeeds(body);
    }

    /** As {@link #attempt(Runnable)}, for a body with a result. */
    static <T> T attempt(T onFailure, Supplier<T> body) {
        try {
            return body.get();
        } catch (RuntimeException | OutOfMemoryError failure) {
            report(failure);
            return onFailure;
        }
    }

    static boolean succeeds(Runnable body) {
        try {
            body.run();
            return true;
        } catch (RuntimeException | OutOfMemoryError failure) {
            report(failure);
            return false;
        }
    }

    private static void report(Throwable failure) {
        String method = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).walk(frames -> frames
                .takeWhile(frame -> RuntimeCalls.class.isAssignableFrom(frame.getDeclaringClass()))
                .reduce((inner, outer) -> outer)
                .orElseThrow()
                .getMethodName());
        LAST_ERROR.set(method + ": " + (failure.getMessage() == null ? failure : failure.getMessage()));
    }

    /** Returns 1 if a call on this thread has failed since {@link #lastErrorMessage} was last called, and else 0. */
    @Override
    public int lastErrorCode() {
        return LAST_ERROR.get() == null ? 0 : 1;
    }

    @Override
    public String lastErrorMessage() {
        String message = LAST_ERROR.get();
        LAST_ERROR.remove();
        return message == null ? "" : message;
    }

    /** The backend's own, even where another backend's classes are the caller. */
    private static Environment environment() {
        return new RustBackend().getEnvironment();
    }

    @Override
    public void initializeDevicesAndFunctions() {
        RustLibrary.load();
    }

    @Override
    public String buildInfo() {
        return RustRuntime.describe(Gpus.current());
    }

    @Override
    public int ompGetMaxThreads() {
        return RustRuntime.threads();
    }

    @Override
    public int ompGetNumThreads() {
        return RustRuntime.threads();
    }

    /** Ignores the call in which ND4J sets the machine's core count without regard to a container's limit. */
    @Override
    public void setOmpNumThreads(int count) {
        Class<?> caller = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).getCallerClass();
        if (caller != NativeOpsHolder.class) {
            attempt(() -> environment().setMaxThreads(count));
        }
    }

    @Override
    public void setElementThreshold(int threshold) {
        environment().setElementwiseThreshold(threshold);
    }

    @Override
    public void setTADThreshold(int threshold) {
        environment().setTadThreshold(threshold);
    }

    @Override
    public void enableDebugMode(boolean enabled) {
        environment().setDebug(enabled);
    }

    @Override
    public void enableVerboseMode(boolean enabled) {
        environment().setVerbose(enabled);
    }

    /** Release 0.9's name for {@link Environment#tadThreshold}. */
    public static int tad_threshold() {
        return environment().tadThreshold();
    }

    /** Release 0.9's name for {@link Environment#setTadThreshold}. */
    public static void tad_threshold(int value) {
        environment().setTadThreshold(value);
    }

    /** Release 0.9's name for {@link Environment#elementwiseThreshold}. */
    public static int element_threshold() {
        return environment().elementwiseThreshold();
    }

    /** Release 0.9's name for {@link Environment#setElementwiseThreshold}. */
    public static void element_threshold(int value) {
        environment().setElementwiseThreshold(value);
    }

    /** Release 0.9's name for {@link Environment#isDebug}. */
    public static boolean debug() {
        return environment().isDebug();
    }

    /** Release 0.9's name for {@link Environment#setDebug}. */
    public static void debug(boolean value) {
        environment().setDebug(value);
    }

    /** Release 0.9's name for {@link Environment#isVerbose}. */
    public static boolean verbose() {
        return environment().isVerbose();
    }

    /** Release 0.9's name for {@link Environment#setVerbose}. */
    public static void verbose(boolean value) {
        environment().setVerbose(value);
    }

    /** Returns 3 for AVX-512, 2 for AVX2 and 1 for any other instruction set. It is chosen at run time. */
    @Override
    public int binaryLevel() {
        String processor = RustRuntime.describe(-1);
        if (processor.contains("AVX-512")) {
            return 3;
        }
        return processor.contains("AVX2") ? 2 : 1;
    }

    @Override
    public int optimalLevel() {
        return binaryLevel();
    }

    @Override
    public boolean isMinimalRequirementsMet() {
        return true;
    }

    @Override
    public boolean isOptimalRequirementsMet() {
        return true;
    }

    @Override
    public boolean isExperimentalEnabled() {
        return false;
    }

    /** Does nothing: no BLAS library's functions are used. */
    @Override
    public void initializeFunctions(PointerPointer functions) {
    }

    /** Returns true, since there is no BLAS library to differ from the one that was built against. */
    @Override
    public boolean isBlasVersionMatches(int major, int minor, int build) {
        return true;
    }

    /** Does nothing: small jobs never use a second thread, whatever is set. */
    @Override
    public void setOmpMinThreads(int count) {
    }

    /** Does nothing: each kernel sizes its grid for its GPU. */
    @Override
    public void setGridLimit(int blocks) {
    }

    /** Does nothing: NEC's vector engine is not supported. */
    @Override
    public void setVedaDeviceLibFolder(String path) {
    }
}
