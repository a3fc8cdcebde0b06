package dev.nd4jrust.memory;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/** The memory that there is. It is read late, because the management classes would slow every small program's start. */
final class Machine {
    /** The container's limit, if there is one. */
    static final long MEMORY_BYTES =
            ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalPhysicalMemorySize();

    /** A sixteenth is left for the kernel, for the heap's growth, and for requests too small to be checked. */
    static final long USABLE_BYTES = MEMORY_BYTES - MEMORY_BYTES / 16;

    static final long GPU_BYTES = Gpus.IN_USE ? Gpus.count() * GpuHeap.of(Gpus.current()).totalBytes() : 0;

    private Machine() {
    }
}
