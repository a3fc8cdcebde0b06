package dev.nd4jrust.exec;

import java.util.Properties;
import java.util.Set;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.environment.Nd4jEnvironment;
import org.nd4j.linalg.api.ops.performance.PerformanceTracker;
import org.nd4j.nativeblas.RustRuntime;

/** What the executioner says of the backend and the machine. */
final class EnvironmentInformation {
    /**
     * DL4J looks for layer helpers under {@code org.deeplearning4j.cuda}, where ours are, only if the backend is
     * "CUDA". These classes get that answer. SameDiff and Word2Vec act on it too, so everyone else gets the truth.
     */
    private static final Set<String> HELPER_SEEKERS = Set.of(
            "org.deeplearning4j.nn.layers.HelperUtils",
            "org.deeplearning4j.nn.layers.normalization.LocalResponseNormalization");

    private EnvironmentInformation() {
    }

    static Properties addTo(Properties properties) {
        int threads = RustRuntime.threads();
        properties.put(Nd4jEnvironment.BACKEND_KEY, HELPER_SEEKERS.contains(caller()) ? "CUDA" : "CPU");
        properties.put(RustExecutioner.BACKEND_NAME_KEY, "nd4j-rust");
        properties.put(RustExecutioner.DEVICE_KEY, RustRuntime.describe());
        properties.put(Nd4jEnvironment.OMP_THREADS_KEY, threads);
        properties.put(Nd4jEnvironment.BLAS_THREADS_KEY, threads);
        properties.put(Nd4jEnvironment.BLAS_VENDOR_KEY, "nd4j-rust");
        properties.put(Nd4jEnvironment.HOST_FREE_MEMORY_KEY, Pointer.maxBytes() - Pointer.totalBytes());
        properties.put(Nd4jEnvironment.MEMORY_BANDWIDTH_KEY, PerformanceTracker.getInstance().getCurrentBandwidth());
        return properties;
    }

    /** The name of the nearest class on the stack that is outside this package. */
    static String caller() {
        String ownPackage = EnvironmentInformation.class.getPackageName();
        return StackWalker.getInstance()
                .walk(frames -> frames.map(StackWalker.StackFrame::getClassName)
                        .filter(name -> !name.startsWith(ownPackage))
                        .findFirst())
                .orElse("");
    }
}
