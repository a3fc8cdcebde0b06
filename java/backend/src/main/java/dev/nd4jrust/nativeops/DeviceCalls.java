package dev.nd4jrust.nativeops;

import dev.nd4jrust.memory.GpuHeap;
import dev.nd4jrust.memory.Gpus;
import dev.nd4jrust.memory.RustAffinityManager;
import java.util.Optional;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.nd4j.nativeblas.OpaqueLaunchContext;
import org.nd4j.nativeblas.RustCuda;

/**
 * Devices, raw memory, streams, events and mapped files. A method that returns a status gives 1 for success and 0 for
 * failure, as on libnd4j's CUDA backend.
 */
@SuppressWarnings("rawtypes")
public abstract class DeviceCalls extends RuntimeCalls {
    /** For {@code Nd4jCpu}. */
    protected DeviceCalls() {
    }

    private static int status(Runnable body) {
        return succeeds(body) ? 1 : 0;
    }

    /** Counts GPUs. On the CPU the other methods about devices answer for device 0 as nd4j-native does. */
    @Override
    public int getAvailableDevices() {
        return Gpus.count();
    }

    @Override
    public int getDevice() {
        return DeviceMemory.current();
    }

    /** Returns the number of a device that is passed as a pointer's address. */
    public int getDeviceId(Pointer device) {
        return attempt(-1, () -> DeviceMemory.checked(device == null ? 0 : Math.toIntExact(device.address())));
    }

    @Override
    public int setDevice(int device) {
        return status(() -> new RustAffinityManager().unsafeSetDevice(DeviceMemory.checked(device)));
    }

    @Override
    public String getDeviceName(int device) {
        return Gpus.IN_USE ? attempt(null, () -> RustCuda.describe(device)) : "CPU";
    }

    @Override
    public int getDeviceMajor(int device) {
        return Gpus.IN_USE ? attempt(0, () -> RustCuda.capability(device) / 10) : 0;
    }

    @Override
    public int getDeviceMinor(int device) {
        return Gpus.IN_USE ? attempt(0, () -> RustCuda.capability(device) % 10) : 0;
    }

    @Override
    public long getDeviceTotalMemory(int device) {
        return Gpus.IN_USE ? attempt(0L, () -> GpuHeap.of(device).totalBytes()) : 0;
    }

    @Override
    public long getDeviceFreeMemory(int device) {
        return Gpus.IN_USE ? attempt(0L, () -> GpuHeap.of(device).freeBytes()) : 0;
    }

    @Override
    public long getDeviceFreeMemoryDefault() {
        return getDeviceFreeMemory(getDevice());
    }

    /** Returns false: copies between GPUs pass through the host. */
    @Override
    public boolean isP2PAvailable() {
        return false;
    }

    /** Does nothing, since {@link #isP2PAvailable} is false. */
    @Override
    public void checkP2P() {
    }

    /** Does nothing, since {@link #isP2PAvailable} is false. */
    @Override
    public void enableP2P(boolean enabled) {
    }

    @Override
    public Pointer mallocHost(long bytes, int flags) {
        return attempt(null, () -> OwnedMemory.allocate(bytes));
    }

    @Override
    public int freeHost(Pointer memory) {
        return status(() -> OwnedMemory.free(memory));
    }

    @Override
    public Pointer mallocDevice(long bytes, int device, int flags) {
        return attempt(null, () -> DeviceMemory.allocate(bytes, device));
    }

    @Override
    public int freeDevice(Pointer memory, int device) {
        return status(() -> DeviceMemory.free(memory));
    }

    /** Frees chars that another method returned. */
    public void deleteCharArray(Pointer memory) {
        freeHost(memory);
    }

    @Override
    public void deleteIntArray(Pointer memory) {
        freeHost(memory);
    }

    @Override
    public void deleteLongArray(Pointer memory) {
        freeHost(memory);
    }

    @Override
    public void deletePointerArray(Pointer memory) {
        freeHost(memory);
    }

    @Override
    public Pointer pointerForAddress(long address) {
        return CallerMemory.pointer(address);
    }

    /** Checks the range as far as its size is known. Reading it to find out would end the JVM. */
    @Override
    public void tryPointer(Pointer extras, Pointer memory, int bytes) {
        attempt(() -> CallerMemory.checked(memory, bytes, 1, "the memory"));
    }

    @Override
    public int memcpySync(Pointer target, Pointer source, long bytes, int direction, Pointer stream) {
        return status(() -> {
            DeviceMemory.copy(target, source, bytes, direction);
            new DeviceQueue().await();
        });
    }

    @Override
    public int memcpyAsync(Pointer target, Pointer source, long bytes, int direction, Pointer stream) {
        return status(() -> {
            DeviceQueue.of(stream);
            DeviceMemory.copy(target, source, bytes, direction);
        });
    }

    @Override
    public int memsetSync(Pointer target, int value, long bytes, int flags, Pointer stream) {
        return status(() -> {
            DeviceMemory.fill(target, value, bytes);
            new DeviceQueue().await();
        });
    }

    @Override
    public int memsetAsync(Pointer target, int value, long bytes, int flags, Pointer stream) {
        return status(() -> {
            DeviceQueue.of(stream);
            DeviceMemory.fill(target, value, bytes);
        });
    }

    @Override
    public Pointer getConstantSpace() {
        return attempt(null, () -> LaunchContext.current().scratch(LaunchContext.Scratch.CONSTANTS));
    }

    @Override
    public int memcpyConstantAsync(long offset, Pointer source, long bytes, int direction, Pointer stream) {
        return status(() -> {
            DeviceQueue.of(stream);
            Pointer space = LaunchContext.current().scratch(LaunchContext.Scratch.CONSTANTS);
            space.position(CallerMemory.index(offset, space.limit(), "byte of the constant space"));
            DeviceMemory.copy(space, source, bytes, direction);
        });
    }

    /** Returns the device's launch context. */
    @Override
    public Pointer createContext() {
        return defaultLaunchContext();
    }

    /** Returns the device's one stream, so work on all streams is done in the order of its calls. */
    @Override
    public Pointer createStream() {
        return attempt(null, () -> new Pointer(LaunchContext.current().stream));
    }

    @Override
    public int streamSynchronize(Pointer stream) {
        return status(() -> DeviceQueue.of(stream).await());
    }

    @Override
    public Pointer createEvent() {
        return attempt(null, () -> Handles.add(new Event()));
    }

    @Override
    public int registerEvent(Pointer event, Pointer stream) {
        return status(() -> Handles.get(event, Event.class).record(DeviceQueue.of(stream)));
    }

    @Override
    public int eventSynchronize(Pointer event) {
        return status(() -> Handles.get(event, Event.class).await());
    }

    @Override
    public int destroyEvent(Pointer event) {
        return status(() -> Optional.ofNullable(Handles.remove(event, Event.class)).ifPresent(Event::destroy));
    }

    @Override
    public OpaqueLaunchContext defaultLaunchContext() {
        return attempt(null, () -> new OpaqueLaunchContext(LaunchContext.current().handle));
    }

    @Override
    public Pointer lcScalarPointer(OpaqueLaunchContext context) {
        return attempt(null, () -> LaunchContext.of(context).scratch(LaunchContext.Scratch.SCALAR));
    }

    @Override
    public Pointer lcReductionPointer(OpaqueLaunchContext context) {
        return attempt(null, () -> LaunchContext.of(context).scratch(LaunchContext.Scratch.REDUCTION));
    }

    @Override
    public Pointer lcAllocationPointer(OpaqueLaunchContext context) {
        return attempt(null, () -> LaunchContext.of(context).scratch(LaunchContext.Scratch.ALLOCATION));
    }

    @Override
    public Pointer lcExecutionStream(OpaqueLaunchContext context) {
        return attempt(null, () -> new Pointer(LaunchContext.of(context).stream));
    }

    @Override
    public Pointer lcCopyStream(OpaqueLaunchContext context) {
        return lcExecutionStream(context);
    }

    /** Returns null, as nd4j-native does: there is no cuBLAS handle to lend. */
    @Override
    public Pointer lcBlasHandle(OpaqueLaunchContext context) {
        attempt(() -> LaunchContext.of(context));
        return null;
    }

    /** Returns null, as nd4j-native does: there is no cuSOLVER handle to lend. */
    @Override
    public Pointer lcSolverHandle(OpaqueLaunchContext context) {
        return lcBlasHandle(context);
    }

    /** Returns two words: the address of the file's first byte, and the mapping's handle. */
    @Override
    public LongPointer mmapFile(PointerPointer extras, String path, long bytes) {
        return attempt(null, () -> MappedFile.map(path, bytes));
    }

    @Override
    public void munmapFile(PointerPointer extras, LongPointer mapping, long bytes) {
        attempt(() -> MappedFile.unmap(mapping));
    }
}
