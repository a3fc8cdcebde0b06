package dev.nd4jrust.buffer;

import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.cache.BasicConstantHandler;

/** Makes small buffers outside any workspace. A new one costs less than a look-up in a cache would. */
public final class RustConstantHandler extends BasicConstantHandler {
    @Override
    public DataBuffer getConstantBuffer(boolean[] values, DataType type) {
        return Buffers.of(values, type, null);
    }

    @Override
    public DataBuffer getConstantBuffer(int[] values, DataType type) {
        return Buffers.of(values, type, null);
    }

    @Override
    public DataBuffer getConstantBuffer(long[] values, DataType type) {
        return Buffers.of(values, type, null);
    }

    @Override
    public DataBuffer getConstantBuffer(float[] values, DataType type) {
        return Buffers.of(values, type, null);
    }

    @Override
    public DataBuffer getConstantBuffer(double[] values, DataType type) {
        return Buffers.of(values, type, null);
    }

    @Override
    public void purgeConstants() {
        // Nothing is cached.
    }

    @Override
    public long getCachedBytes() {
        return 0;
    }
}
