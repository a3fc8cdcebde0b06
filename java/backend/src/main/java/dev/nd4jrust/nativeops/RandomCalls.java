package dev.nd4jrust.nativeops;

import dev.nd4jrust.exec.OpFamily;
import dev.nd4jrust.random.RandomState;
import dev.nd4jrust.random.RustRandom;
import java.util.function.Function;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.nd4j.nativeblas.OpaqueDataBuffer;
import org.nd4j.nativeblas.OpaqueNDArray;
import org.nd4j.nativeblas.OpaqueRandomGenerator;
import org.nd4j.nativeblas.RustNativeOps;

/**
 * Random generators and the numbered random ops. A generator is a handle from here, a context's, or the state pointer
 * of one of the backend's own.
 */
@SuppressWarnings("rawtypes")
public abstract class RandomCalls extends ShapeCalls {
    /** For {@code Nd4jCpu}. */
    protected RandomCalls() {
    }

    private static RandomState state(Pointer generator) {
        return Handles.get(generator, RandomState.class);
    }

    /** A root of 0 asks for one from the clock. */
    private static void seed(RandomState state, long root, long node) {
        state.setStates(root == 0 ? System.currentTimeMillis() : root, RustRandom.advancing(node));
    }

    /** Makes one draw as the backend's own generator would from the same state, and advances the state. */
    private static <T> T next(Pointer generator, Function<RustRandom, T> draw) {
        RandomState state = state(generator);
        if (state instanceof RustRandom) {
            return draw.apply((RustRandom) state);
        }
        RustRandom copy = new RustRandom();
        copy.setStates(state.rootState(), state.nodeState());
        T value = draw.apply(copy);
        state.setStates(copy.rootState(), copy.nodeState());
        return value;
    }

    @Override
    public OpaqueRandomGenerator createRandomGenerator(long root, long node) {
        RandomState generator = new RustRandom();
        seed(generator, root, node);
        return new OpaqueRandomGenerator(Handles.add(generator));
    }

    /** The generator is counter-based, and does not use the buffer. */
    @Override
    public Pointer initRandom(PointerPointer extras, long seed, long bufferLength, Pointer buffer) {
        return createRandomGenerator(seed, seed);
    }

    @Override
    public void deleteRandomGenerator(OpaqueRandomGenerator generator) {
        destroyRandom(generator);
    }

    @Override
    public void destroyRandom(Pointer generator) {
        attempt(() -> Handles.remove(generator, RandomState.class));
    }

    @Override
    public void setRandomGeneratorStates(OpaqueRandomGenerator generator, long root, long node) {
        attempt(() -> seed(state(generator), root, node));
    }

    @Override
    public void reSeedBuffer(PointerPointer extras, long seed, Pointer generator) {
        attempt(() -> seed(state(generator), seed, 0));
    }

    @Override
    public void refreshBuffer(PointerPointer extras, long seed, Pointer generator) {
        reSeedBuffer(extras, seed, generator);
    }

    @Override
    public long getRandomGeneratorRootState(OpaqueRandomGenerator generator) {
        return attempt(0L, () -> state(generator).rootState());
    }

    @Override
    public long getRandomGeneratorNodeState(OpaqueRandomGenerator generator) {
        return attempt(0L, () -> state(generator).nodeState());
    }

    @Override
    public int getRandomGeneratorRelativeInt(OpaqueRandomGenerator generator, long index) {
        return attempt(0, () -> RustNativeOps.intAt(state(generator).rootState(), state(generator).nodeState(), index));
    }

    @Override
    public long getRandomGeneratorRelativeLong(OpaqueRandomGenerator generator, long index) {
        return attempt(0L,
                () -> RustNativeOps.longAt(state(generator).rootState(), state(generator).nodeState(), index));
    }

    @Override
    public float getRandomGeneratorRelativeFloat(OpaqueRandomGenerator generator, long index) {
        return attempt(0f,
                () -> RustNativeOps.floatAt(state(generator).rootState(), state(generator).nodeState(), index));
    }

    /** nd4j-native's doubles are its floats, widened. */
    @Override
    public double getRandomGeneratorRelativeDouble(OpaqueRandomGenerator generator, long index) {
        return getRandomGeneratorRelativeFloat(generator, index);
    }

    @Override
    public int getRandomGeneratorNextInt(OpaqueRandomGenerator generator) {
        return attempt(0, () -> next(generator, RustRandom::nextInt));
    }

    @Override
    public long getRandomGeneratorNextLong(OpaqueRandomGenerator generator) {
        return attempt(0L, () -> next(generator, RustRandom::nextLong));
    }

    @Override
    public float getRandomGeneratorNextFloat(OpaqueRandomGenerator generator) {
        return attempt(0f, () -> next(generator, RustRandom::nextFloat));
    }

    @Override
    public double getRandomGeneratorNextDouble(OpaqueRandomGenerator generator) {
        return attempt(0d, () -> next(generator, RustRandom::nextDouble));
    }

    private static NumberedCall random(int op, Pointer generator) {
        return new NumberedCall(OpFamily.RANDOM, op).drawingFrom(generator);
    }

    @Override
    public void execRandom(PointerPointer extras, int op, Pointer generator, OpaqueDataBuffer z, LongPointer zInfo,
            LongPointer zSpecial, Pointer parameters) {
        attempt(() -> random(op, generator).into(array(z, zInfo), parameters));
    }

    /** Fills z. */
    public void execRandom(PointerPointer extras, int op, Pointer generator, OpaqueNDArray z, Pointer parameters) {
        attempt(() -> random(op, generator).into(array(z), parameters));
    }

    @Override
    public void execRandom2(PointerPointer extras, int op, Pointer generator, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial, Pointer parameters) {
        attempt(() -> random(op, generator).in(array(x, xInfo)).into(array(z, zInfo), parameters));
    }

    /** Fills z from x. */
    public void execRandom2(PointerPointer extras, int op, Pointer generator, OpaqueNDArray x, OpaqueNDArray z,
            Pointer parameters) {
        attempt(() -> random(op, generator).in(array(x)).into(array(z), parameters));
    }

    @Override
    public void execRandom3(PointerPointer extras, int op, Pointer generator, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, OpaqueDataBuffer y, LongPointer yInfo, LongPointer ySpecial, OpaqueDataBuffer z,
            LongPointer zInfo, LongPointer zSpecial, Pointer parameters) {
        attempt(() -> random(op, generator).in(array(x, xInfo)).in(array(y, yInfo)).into(array(z, zInfo), parameters));
    }

    /** Fills z from x and y. */
    public void execRandom3(PointerPointer extras, int op, Pointer generator, OpaqueNDArray x, OpaqueNDArray y,
            OpaqueNDArray z, Pointer parameters) {
        attempt(() -> random(op, generator).in(array(x)).in(array(y)).into(array(z), parameters));
    }
}
