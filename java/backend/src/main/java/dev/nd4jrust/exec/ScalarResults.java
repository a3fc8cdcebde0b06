package dev.nd4jrust.exec;

import dev.nd4jrust.buffer.RustBuffer;
import org.nd4j.linalg.api.buffer.DataType;

/** One thread's outputs for results of one element. A new buffer for each would cost a third of a small op. */
final class ScalarResults {
    private final RustBuffer[] byType = new RustBuffer[DataType.values().length];

    RustBuffer of(DataType type) {
        if (byType[type.ordinal()] == null) {
            byType[type.ordinal()] = RustBuffer.allocate(type, 1, false, null);
        }
        return byType[type.ordinal()];
    }
}
