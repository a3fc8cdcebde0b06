package dev.nd4jrust.tests.nativeops;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.indexer.HalfIndexer;

/** A batch of aggregate calls, laid out as ND4J's executioner does. It needs only JavaCPP, of any version. */
final class AxpyBatch {
    private static final int ROOM = 512;

    private AxpyBatch() {
    }

    /** Adds x to y once for each factor. The limits are two arrays, one int and one real a call. */
    static Pointer of(int realBytes, int length, Pointer x, Pointer y, double... factors) {
        int ints = 5 * Integer.BYTES * ROOM;
        int reals = ints + Integer.BYTES * ROOM;
        int arrays = reals + realBytes * ROOM;
        ByteBuffer batch = ByteBuffer.allocate(arrays + 2 * Long.BYTES * ROOM).order(ByteOrder.nativeOrder());
        for (int call = 0; call < factors.length; call++) {
            batch.position(5 * Integer.BYTES * call).putInt(2).putInt(0).putInt(1).putInt(1).putInt(0);
            batch.putInt(ints + Integer.BYTES * call, length);
            batch.position(reals + realBytes * call);
            if (realBytes == Double.BYTES) {
                batch.putDouble(factors[call]);
            } else if (realBytes == Float.BYTES) {
                batch.putFloat((float) factors[call]);
            } else {
                batch.putShort((short) HalfIndexer.fromFloat((float) factors[call]));
            }
            batch.position(arrays + 2 * Long.BYTES * call).putLong(x.address()).putLong(y.address());
        }
        return new BytePointer(batch.array());
    }
}
