package dev.nd4jrust.random;

import dev.nd4jrust.nativeops.Handles;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.nd4j.nativeblas.OpaqueRandomGenerator;
import org.nd4j.nativeblas.RustOps;
import org.nd4j.rng.NativeRandom;

/** ND4J's random generator. A seed gives the same numbers as on nd4j-native. */
public final class RustRandom extends NativeRandom implements RandomState {
    private static final int ROOT = 0;
    private static final int NODE = 1;
    /** An int, so that it is sign-extended as nd4j-native's is. */
    private static final int NODE_MASK = 0xdeadbeef;
    /** Stands in for a node word of 0, which would never advance. */
    private static final long DEFAULT_NODE = 1298567341L;

    /** Off-heap, where Rust advances it. Set by {@link #init()}, from the super constructor. */
    private LongBuffer state;

    private Pointer handle;

    /** Makes a generator seeded from the clock. */
    public RustRandom() {
    }

    /** Makes a generator with a seed. */
    public RustRandom(long seed) {
        super(seed);
    }

    /** Makes a generator with a seed. {@code RandomFactory} needs this form; the size means nothing. */
    public RustRandom(long seed, long size) {
        super(seed, size);
    }

    /** Returns the node word, or another if it is the one that would never advance. */
    public static long advancing(long nodeState) {
        return nodeState == 0 ? DEFAULT_NODE : nodeState;
    }

    /** Returns the handle by which {@code NativeOps} draws from this generator. */
    @Override
    public synchronized Pointer getStatePointer() {
        if (handle == null) {
            handle = new OpaqueRandomGenerator(Handles.lend(this));
        }
        return handle;
    }

    @Override
    public void init() {
        ByteBuffer bytes = ByteBuffer.allocateDirect(2 * Long.BYTES).order(ByteOrder.nativeOrder());
        state = bytes.asLongBuffer();
        statePointer = new Pointer(bytes);
        setSeed(seed);
    }

    @Override
    public PointerPointer<?> getExtraPointers() {
        return null;
    }

    @Override
    public void setSeed(long newSeed) {
        seed = newSeed;
        currentPosition.set(0);
        setStates(newSeed, newSeed ^ NODE_MASK);
    }

    @Override
    public long getSeed() {
        return seed;
    }

    @Override
    public int nextInt() {
        int value = RustOps.nextInt(statePointer.address());
        Reference.reachabilityFence(this);
        return value;
    }

    @Override
    public long nextLong() {
        long value = RustOps.nextLong(statePointer.address());
        Reference.reachabilityFence(this);
        return value;
    }

    @Override
    public float nextFloat() {
        float value = RustOps.nextFloat(statePointer.address());
        Reference.reachabilityFence(this);
        return value;
    }

    /** nd4j-native's doubles are its floats, widened. */
    @Override
    public double nextDouble() {
        return nextFloat();
    }

    @Override
    public long rootState() {
        return state.get(ROOT);
    }

    @Override
    public long nodeState() {
        return state.get(NODE);
    }

    @Override
    public void setStates(long rootState, long nodeState) {
        state.put(ROOT, rootState);
        state.put(NODE, advancing(nodeState));
    }

    /** Does nothing: the collector frees the state. */
    @Override
    public void close() {
    }
}
