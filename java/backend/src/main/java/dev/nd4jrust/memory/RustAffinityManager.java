package dev.nd4jrust.memory;

import dev.nd4jrust.buffer.RustBuffer;
import java.lang.ref.Reference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.concurrency.BasicAffinityManager;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Says where threads compute and where arrays live. The CPU is one device, number 0, whose memory is the host's. With
 * CUDA each GPU is a device: every thread starts on the selected one, and an array follows the thread that uses it.
 */
public final class RustAffinityManager extends BasicAffinityManager {
    @Override
    public int getNumberOfDevices() {
        return Gpus.IN_USE ? Gpus.count() : 1;
    }

    @Override
    public Integer getDeviceForCurrentThread() {
        return Gpus.IN_USE ? Gpus.current() : 0;
    }

    @Override
    public Integer getDeviceForThread(long threadId) {
        return Gpus.IN_USE ? Gpus.ofThread(threadId) : 0;
    }

    @Override
    public void unsafeSetDevice(Integer device) {
        if (Gpus.IN_USE) {
            Gpus.setCurrent(device);
        }
    }

    @Override
    public Integer getDeviceForArray(INDArray array) {
        return ask(bufferOf(array), Residency::home, getDeviceForCurrentThread());
    }

    @Override
    public Location getActiveLocation(INDArray array) {
        return ask(bufferOf(array), RustAffinityManager::location, Location.EVERYWHERE);
    }

    private static Location location(Residency residency) {
        if (!residency.isOnHost()) {
            return Location.DEVICE;
        }
        return residency.isOn(residency.home()) ? Location.EVERYWHERE : Location.HOST;
    }

    @Override
    public void touch(INDArray array) {
        touch(bufferOf(array));
    }

    @Override
    public void touch(DataBuffer buffer) {
        tell(buffer, residency -> residency.updateGpu(Gpus.current(), 0, residency.bytes()));
    }

    @Override
    public void ensureLocation(INDArray array, Location location) {
        if (location != Location.DEVICE) {
            tell(bufferOf(array), Residency::updateHost);
        }
        if (location != Location.HOST) {
            touch(array);
        }
    }

    @Override
    public void tagLocation(INDArray array, Location location) {
        tagLocation(bufferOf(array), location);
    }

    /** Only the host can be written behind our back: no address on a GPU is ever handed out. */
    @Override
    public void tagLocation(DataBuffer buffer, Location location) {
        if (location == Location.HOST) {
            tell(buffer, Residency::tagHost);
        }
    }

    @Override
    public INDArray replicateToDevice(Integer device, INDArray array) {
        if (!Gpus.IN_USE || array == null) {
            return super.replicateToDevice(device, array);
        }
        MemoryWorkspace outside = Nd4j.getMemoryManager().scopeOutOfWorkspaces();
        try (outside) {
            INDArray copy = array.dup(array.ordering());
            handOver(bufferOf(copy), device);
            return copy;
        }
    }

    @Override
    public DataBuffer replicateToDevice(Integer device, DataBuffer buffer) {
        if (!Gpus.IN_USE || buffer == null) {
            return super.replicateToDevice(device, buffer);
        }
        DataBuffer copy = buffer.dup();
        handOver(copy, device);
        return copy;
    }

    /** The bytes go over at their first use. SameDiff replicates to every GPU, and would otherwise start them all. */
    private static void handOver(DataBuffer copy, int gpu) {
        Gpus.checked(gpu);
        tell(copy, residency -> residency.setHome(gpu));
    }

    private static DataBuffer bufferOf(INDArray array) {
        return array == null || array.isEmpty() ? null : array.data();
    }

    static void tell(DataBuffer buffer, Consumer<Residency> action) {
        ask(buffer, residency -> {
            action.accept(residency);
            return null;
        }, null);
    }

    /** Strings, compressed data and everything on the CPU have no residency, and get {@code otherwise}. */
    static <T> T ask(DataBuffer buffer, Function<Residency, T> question, T otherwise) {
        if (!Gpus.IN_USE || !(buffer instanceof RustBuffer)) {
            return otherwise;
        }
        Object pin = ((RustBuffer) buffer).pin();
        Residency residency = ((RustBuffer) buffer).residency();
        residency.lock.lock();
        try {
            return question.apply(residency);
        } finally {
            residency.lock.unlock();
            Reference.reachabilityFence(pin);
        }
    }
}
