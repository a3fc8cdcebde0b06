package org.nd4j.nativeblas;

import dev.nd4jrust.memory.GpuHeap;
import dev.nd4jrust.memory.Gpus;
import java.util.concurrent.atomic.AtomicBoolean;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.nd4j.linalg.api.memory.pointers.PagedPointer;
import org.nd4j.linalg.factory.Nd4j;

/**
 * This backend's {@code NativeOps}. It has the methods that ND4J and DL4J call on it: threads, devices, host memory and
 * settings; and those for sparse coordinates. The others throw {@code UnsupportedOperationException}.
 */
@SuppressWarnings("rawtypes") // NativeOps declares PointerPointer raw.
public final class Nd4jCpu extends UnsupportedMemory {
    private final AtomicBoolean started = new AtomicBoolean();

    @Override
    public void initializeDevicesAndFunctions() {
        RustLibrary.load();
    }

    @Override
    public void initializeFunctions(PointerPointer functions) {
        // No BLAS library's functions are used.
    }

    @Override
    public int ompGetMaxThreads() {
        return RustRuntime.threads();
    }

    @Override
    public int ompGetNumThreads() {
        return RustRuntime.threads();
    }

    /** Ignores the first call, in which ND4J sets the machine's core count without regard to a container's limit. */
    @Override
    public void setOmpNumThreads(int count) {
        if (started.getAndSet(true)) {
            Nd4j.getEnvironment().setMaxThreads(count);
        }
    }

    @Override
    public void setOmpMinThreads(int count) {
        // Small jobs never use a second thread, whatever is set.
    }

    @Override
    public void setElementThreshold(int threshold) {
        Nd4j.getEnvironment().setElementwiseThreshold(threshold);
    }

    @Override
    public void setTADThreshold(int threshold) {
        Nd4j.getEnvironment().setTadThreshold(threshold);
    }

    @Override
    public void enableDebugMode(boolean enabled) {
        Nd4j.getEnvironment().setDebug(enabled);
    }

    @Override
    public void enableVerboseMode(boolean enabled) {
        Nd4j.getEnvironment().setVerbose(enabled);
    }

    @Override
    public Pointer mallocHost(long bytes, int flags) {
        return Pointer.malloc(bytes);
    }

    @Override
    public int freeHost(Pointer memory) {
        Pointer.free(memory);
        return 1;
    }

    @Override
    public Pointer pointerForAddress(long address) {
        return new PagedPointer(address);
    }

    @Override
    public void sortCooIndices(
            PointerPointer extras, LongPointer indices, Pointer values, long count, LongPointer shapeInfo) {
        new SparseCoordinates(indices, count, shapeInfo).sortWith(values);
    }

    @Override
    public void ravelMultiIndex(PointerPointer extras, LongPointer indices, LongPointer positions, long count,
            LongPointer shapeInfo, int mode) {
        new SparseCoordinates(indices, count, shapeInfo).ravelInto(positions, mode);
    }

    @Override
    public void unravelIndex(
            PointerPointer extras, LongPointer indices, LongPointer positions, long count, LongPointer shapeInfo) {
        new SparseCoordinates(indices, count, shapeInfo).unravelFrom(positions);
    }

    /** Counts GPUs, as do the other methods about devices. */
    @Override
    public int getAvailableDevices() {
        return Gpus.count();
    }

    @Override
    public int getDevice() {
        return Gpus.IN_USE ? Gpus.current() : 0;
    }

    @Override
    public int setDevice(int device) {
        if (Gpus.IN_USE) {
            Nd4j.getAffinityManager().unsafeSetDevice(device);
        }
        return 0;
    }

    @Override
    public String getDeviceName(int device) {
        return Gpus.IN_USE ? RustCuda.describe(device) : "CPU";
    }

    @Override
    public int getDeviceMajor(int device) {
        return 0;
    }

    @Override
    public int getDeviceMinor(int device) {
        return 0;
    }

    @Override
    public long getDeviceTotalMemory(int device) {
        return Gpus.IN_USE ? GpuHeap.of(device).totalBytes() : 0;
    }

    @Override
    public long getDeviceFreeMemory(int device) {
        return Gpus.IN_USE ? GpuHeap.of(device).freeBytes() : 0;
    }

    @Override
    public long getDeviceFreeMemoryDefault() {
        return getDeviceFreeMemory(getDevice());
    }

    @Override
    public boolean isP2PAvailable() {
        return false;
    }

    @Override
    public boolean isExperimentalEnabled() {
        return false;
    }

    @Override
    public long getCachedMemory(int device) {
        return Nd4j.getShapeInfoProvider().getCachedBytes();
    }

    /** The instruction set is chosen at run time, so every processor has the best that it can use. */
    @Override
    public boolean isMinimalRequirementsMet() {
        return true;
    }

    @Override
    public boolean isOptimalRequirementsMet() {
        return true;
    }

    /** Failures are thrown, so none is ever left to be polled. */
    @Override
    public int lastErrorCode() {
        return 0;
    }

    @Override
    public String lastErrorMessage() {
        return "";
    }

    @Override
    public String buildInfo() {
        return RustRuntime.describe(Gpus.current());
    }
}
