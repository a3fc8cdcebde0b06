package dev.nd4jrust.nativeops;

import dev.nd4jrust.memory.Gpus;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.nativeblas.RustCuda;

/**
 * What a stream's handle stands for: a device's queue of work. A GPU has one, which all threads and streams share. The
 * CPU's is always empty, since its ops return when they are done.
 */
final class DeviceQueue {
    final int device = DeviceMemory.current();

    /** Returns the queue of a stream, or this thread's for a null one. */
    static DeviceQueue of(Pointer stream) {
        return Pointer.isNull(stream) ? new DeviceQueue() : Handles.get(stream, DeviceQueue.class);
    }

    void await() {
        if (Gpus.IN_USE) {
            RustCuda.synchronise(device);
        }
    }
}
