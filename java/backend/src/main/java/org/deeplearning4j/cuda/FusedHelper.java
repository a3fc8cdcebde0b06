package org.deeplearning4j.cuda;

import java.util.Map;
import org.deeplearning4j.nn.layers.LayerHelper;
import org.nd4j.linalg.api.buffer.DataType;

/**
 * What the helpers that fuse DL4J's layers share.
 *
 * <p>DL4J finds a helper by its class name, and calls a public constructor that takes an {@code Object[]}. So the
 * names speak of CUDA and cuDNN, although these helpers run on whichever device the backend uses.
 */
public abstract class FusedHelper implements LayerHelper {
    /** For subclasses. */
    protected FusedHelper() {
    }

    @Override
    public Map<String, Long> helperMemoryUse() {
        return Map.of();
    }

    @Override
    public boolean checkSupported() {
        return true;
    }

    /** Returns the type in which intermediate results are kept: FLOAT for the half types. */
    protected static DataType widened(DataType type) {
        return type == DataType.DOUBLE ? type : DataType.FLOAT;
    }
}
