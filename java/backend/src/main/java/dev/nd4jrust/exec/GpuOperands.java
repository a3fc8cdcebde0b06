package dev.nd4jrust.exec;

import dev.nd4jrust.buffer.RustBuffer;
import dev.nd4jrust.memory.GpuAccess;
import dev.nd4jrust.memory.Gpus;
import java.util.ArrayList;
import java.util.List;

/**
 * The arrays of a call that runs on a GPU. The frame first gets their host addresses. Where they really are is settled
 * only when the call runs, since other code may use them while it is put together.
 */
final class GpuOperands {
    private final Frame frame;
    private final GpuAccess access = new GpuAccess();
    private final List<Entry> entries = new ArrayList<>();

    GpuOperands(Frame frame) {
        this.frame = frame;
    }

    /** Notes the array that the frame gets next. */
    void add(RustBuffer buffer, long offset, long[] shape, long[] strides, boolean written) {
        long first = offset;
        long last = offset;
        for (int axis = 0; axis < shape.length; axis++) {
            long reach = (shape[axis] - 1) * strides[axis];
            first += Math.min(reach, 0);
            last += Math.max(reach, 0);
        }
        GpuAccess.Operand operand = buffer.addTo(access, first, last + 1, written);
        entries.add(new Entry(frame.nextRecord(), buffer.operandAddress(), operand));
    }

    /** Runs work on the frame while it holds the arrays' real addresses. */
    void run(boolean writing, Runnable work) {
        int gpu = Gpus.current();
        access.run(gpu, writing, () -> {
            frame.setGpu(gpu);
            for (Entry entry : entries) {
                frame.place(entry.record, entry.hostAddress + entry.operand.displacement(), entry.operand.isOnHost());
            }
            work.run();
        });
    }

    void clear() {
        access.clear();
        entries.clear();
    }

    private static final class Entry {
        final int record;
        final long hostAddress;
        final GpuAccess.Operand operand;

        Entry(int record, long hostAddress, GpuAccess.Operand operand) {
            this.record = record;
            this.hostAddress = hostAddress;
            this.operand = operand;
        }
    }
}
