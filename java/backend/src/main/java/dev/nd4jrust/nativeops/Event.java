package dev.nd4jrust.nativeops;

import dev.nd4jrust.memory.Gpus;
import org.nd4j.nativeblas.RustNativeOps;

/** A point in a device's queue that the host can wait for. On the CPU it has always been reached. */
final class Event {
    private final int device = DeviceMemory.current();
    /** The driver's event, or 0 on the CPU and once it is destroyed. */
    private long event = Gpus.IN_USE ? RustNativeOps.createEvent(device) : 0;

    synchronized void record(DeviceQueue queue) {
        if (queue.device != device) {
            throw new IllegalArgumentException("the event is of device " + device + ", but the stream is of device "
                    + queue.device);
        }
        if (event != 0) {
            RustNativeOps.recordEvent(event);
        }
    }

    synchronized void await() {
        if (event != 0) {
            RustNativeOps.awaitEvent(event);
        }
    }

    synchronized void destroy() {
        if (event != 0) {
            RustNativeOps.destroyEvent(event);
            event = 0;
        }
    }
}
