package dev.nd4jrust.exec;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.nativeblas.RustOps;

/**
 * An op written in Rust. Look it up once and keep it; each call is then one JNI crossing.
 *
 * <pre>{@code
 * static final NativeOp SORT = NativeOp.named("rust.sort");
 * SORT.call().in(x).out(z).ints(1, 0).bools(true).run();
 * }</pre>
 */
public final class NativeOp {
    private static final Map<String, NativeOp> NAMED = new ConcurrentHashMap<>();
    private static final Map<Long, String> NAMES = new ConcurrentHashMap<>();

    /** The strided copy, with broadcast and cast. */
    public static final NativeOp COPY = named("rust.copy");

    private final String name;
    private final long handle;

    NativeOp(String name, long handle) {
        this.name = name;
        this.handle = handle;
        NAMES.putIfAbsent(handle, name);
    }

    /** Returns the name by which an op was first looked up. */
    static String nameOf(long handle) {
        return NAMES.get(handle);
    }

    /** Returns the op with this name or synonym. If there is none, {@link #call()} throws. */
    public static NativeOp named(String name) {
        NativeOp op = NAMED.get(name);
        if (op == null) {
            op = new NativeOp(name, RustOps.named(name));
            if (op.handle != 0) {
                NAMED.put(name, op);
            }
        }
        return op;
    }

    /** Starts a call. It belongs to this thread, and ends with its run or its query. */
    public OpCall call() {
        if (handle == 0) {
            throw new ND4JIllegalStateException("Op name " + name + " is missing!");
        }
        return OpCall.start(handle);
    }

    @Override
    public String toString() {
        return name;
    }
}
