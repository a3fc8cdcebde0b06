package dev.nd4jrust.memory;

import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.concurrency.BasicAffinityManager;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Says where arrays live. There is one device, and its memory is the host's. */
public final class RustAffinityManager extends BasicAffinityManager {
    @Override
    public void touch(INDArray array) {
        // It is already where it is used.
    }

    @Override
    public void touch(DataBuffer buffer) {
        // It is already where it is used.
    }
}
