package dev.nd4jrust.exec;

import org.nd4j.nativeblas.RustOps;

/** The tables of ND4J's numbered ops, in the order of Rust's {@code Family}. Each numbers its ops anew. */
public enum OpFamily {
    TRANSFORM_SAME,
    TRANSFORM_STRICT,
    TRANSFORM_FLOAT,
    TRANSFORM_BOOL,
    TRANSFORM_ANY,
    PAIRWISE_TRANSFORM,
    PAIRWISE_BOOL,
    PAIRWISE_INT,
    SCALAR,
    SCALAR_BOOL,
    SCALAR_INT,
    BROADCAST,
    BROADCAST_BOOL,
    BROADCAST_INT,
    REDUCE_SAME,
    REDUCE_FLOAT,
    REDUCE_BOOL,
    REDUCE_LONG,
    REDUCE3,
    INDEX_REDUCE,
    SUMMARY_STATS,
    RANDOM;

    private static final int TABLE_SIZE = 64;

    /** Filled on demand. A race only repeats a lookup, since a {@link NativeOp} is immutable. */
    private final NativeOp[] ops = new NativeOp[TABLE_SIZE];

    /** Returns the op with this number. If there is none, its {@link NativeOp#call()} throws. */
    public NativeOp op(int number) {
        if (number < 0 || number >= TABLE_SIZE) {
            return lookUp(number);
        }
        NativeOp op = ops[number];
        if (op == null) {
            op = lookUp(number);
            ops[number] = op;
        }
        return op;
    }

    private NativeOp lookUp(int number) {
        return new NativeOp(this + " " + number, RustOps.numbered(ordinal(), number));
    }
}
