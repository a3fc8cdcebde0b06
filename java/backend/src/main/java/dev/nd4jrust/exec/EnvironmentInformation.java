package dev.nd4jrust.exec;

import dev.nd4jrust.memory.GpuHeap;
import dev.nd4jrust.memory.Gpus;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.environment.Nd4jEnvironment;
import org.nd4j.linalg.api.ops.performance.PerformanceTracker;
import org.nd4j.nativeblas.RustCuda;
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
        boolean cuda = Gpus.IN_USE || HELPER_SEEKERS.contains(Callers.nearest());
        properties.put(Nd4jEnvironment.BACKEND_KEY, cuda ? "CUDA" : "CPU");
        properties.put(RustExecutioner.BACKEND_NAME_KEY, "nd4j-rust");
        properties.put(RustExecutioner.DEVICE_KEY, RustRuntime.describe(Gpus.current()));
        properties.put(Nd4jEnvironment.OMP_THREADS_KEY, threads);
        properties.put(Nd4jEnvironment.BLAS_THREADS_KEY, threads);
        properties.put(Nd4jEnvironment.BLAS_VENDOR_KEY, "nd4j-rust");
        properties.put(Nd4jEnvironment.HOST_FREE_MEMORY_KEY, Pointer.maxBytes() - Pointer.totalBytes());
        properties.put(Nd4jEnvironment.MEMORY_BANDWIDTH_KEY, PerformanceTracker.getInstance().getCurrentBandwidth());
        if (Gpus.IN_USE) {
            properties.put(Nd4jEnvironment.CUDA_NUM_GPUS_KEY, Gpus.count());
            properties.put(Nd4jEnvironment.CUDA_DEVICE_INFORMATION_KEY, List.of(describe(Gpus.current())));
        }
        return properties;
    }

    /** Only the thread's own GPU is described: asking about another would start it. */
    private static Map<String, Object> describe(int gpu) {
        return Map.of(
                Nd4jEnvironment.CUDA_DEVICE_NAME_KEY, RustCuda.describe(gpu),
                Nd4jEnvironment.CUDA_FREE_MEMORY_KEY, GpuHeap.of(gpu).freeBytes(),
                Nd4jEnvironment.CUDA_TOTAL_MEMORY_KEY, GpuHeap.of(gpu).totalBytes());
    }
}
