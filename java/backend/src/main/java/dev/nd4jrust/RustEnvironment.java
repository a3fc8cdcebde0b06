package dev.nd4jrust;

import dev.nd4jrust.memory.GpuHeap;
import dev.nd4jrust.memory.Gpus;
import dev.nd4jrust.memory.NativeHeap;
import org.nd4j.linalg.factory.Environment;
import org.nd4j.nativeblas.RustRuntime;

/**
 * What {@code Nd4j.getEnvironment()} returns. The thread count and the memory limit take effect. The flags and
 * thresholds tune libnd4j's internals, so here they only keep the value that they are given.
 */
final class RustEnvironment implements Environment {
    static final RustEnvironment INSTANCE = new RustEnvironment();

    private static final int HOST_GROUP = 0;

    private volatile boolean verbose;
    private volatile boolean debug;
    private volatile boolean profiling;
    private volatile boolean detectingLeaks;
    private volatile boolean helpersAllowed = true;
    private volatile int tadThreshold = 1;
    private volatile int elementwiseThreshold = 1024;

    private RustEnvironment() {
    }

    /** There is no BLAS library, so its version is 0.0.0. */
    @Override
    public int blasMajorVersion() {
        return 0;
    }

    @Override
    public int blasMinorVersion() {
        return 0;
    }

    @Override
    public int blasPatchVersion() {
        return 0;
    }

    @Override
    public boolean isVerbose() {
        return verbose;
    }

    @Override
    public void setVerbose(boolean value) {
        verbose = value;
    }

    @Override
    public boolean isDebug() {
        return debug;
    }

    @Override
    public void setDebug(boolean value) {
        debug = value;
    }

    @Override
    public boolean isProfiling() {
        return profiling;
    }

    @Override
    public void setProfiling(boolean value) {
        profiling = value;
    }

    @Override
    public boolean isDetectingLeaks() {
        return detectingLeaks;
    }

    @Override
    public void setLeaksDetector(boolean value) {
        detectingLeaks = value;
    }

    @Override
    public boolean helpersAllowed() {
        return helpersAllowed;
    }

    @Override
    public void allowHelpers(boolean value) {
        helpersAllowed = value;
    }

    @Override
    public int tadThreshold() {
        return tadThreshold;
    }

    @Override
    public void setTadThreshold(int value) {
        tadThreshold = value;
    }

    @Override
    public int elementwiseThreshold() {
        return elementwiseThreshold;
    }

    @Override
    public void setElementwiseThreshold(int value) {
        elementwiseThreshold = value;
    }

    @Override
    public boolean isDebugAndVerbose() {
        return debug && verbose;
    }

    @Override
    public int maxThreads() {
        return RustRuntime.threads();
    }

    @Override
    public void setMaxThreads(int count) {
        if (count < 1) {
            throw new IllegalArgumentException("The thread count must be at least 1, got " + count);
        }
        RustRuntime.setThreads(count);
    }

    @Override
    public int maxMasterThreads() {
        return maxThreads();
    }

    @Override
    public void setMaxMasterThreads(int count) {
        setMaxThreads(count);
    }

    @Override
    public boolean isCPU() {
        return !Gpus.IN_USE;
    }

    @Override
    public void setMaxPrimaryMemory(long bytes) {
        NativeHeap.setLimit(bytes);
    }

    @Override
    public void setMaxSpecialMemory(long bytes) {
        setMaxDeviceMemory(bytes);
    }

    @Override
    public void setMaxDeviceMemory(long bytes) {
        for (int gpu = 0; gpu < Gpus.count(); gpu++) {
            GpuHeap.of(gpu).setLimit(bytes);
        }
    }

    @Override
    public void setGroupLimit(int group, long bytes) {
        if (group == HOST_GROUP) {
            NativeHeap.setLimit(bytes);
        }
    }

    @Override
    public long getGroupLimit(int group) {
        return group == HOST_GROUP ? NativeHeap.limit() : 0;
    }

    @Override
    public void setDeviceLimit(int device, long bytes) {
        if (Gpus.IN_USE) {
            GpuHeap.of(device).setLimit(bytes);
        } else {
            NativeHeap.setLimit(bytes);
        }
    }

    @Override
    public long getDeviceLimit(int device) {
        return Gpus.IN_USE ? GpuHeap.of(device).limit() : NativeHeap.limit();
    }

    @Override
    public long getDeviceCouner(int device) {
        return Gpus.IN_USE ? GpuHeap.of(device).liveBytes() : NativeHeap.liveBytes();
    }
}
