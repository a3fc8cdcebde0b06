package dev.nd4jrust.exec;

import dev.nd4jrust.nativeops.Context;
import dev.nd4jrust.random.RandomState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.ExecutionMode;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.shade.guava.primitives.Booleans;
import org.nd4j.shade.guava.primitives.Doubles;
import org.nd4j.shade.guava.primitives.Longs;

/** An op's arrays and arguments, held apart from the op. It owns nothing native. */
public final class RustOpContext implements OpContext, RandomState {
    private static final long[] NO_INTS = {};
    private static final double[] NO_REALS = {};
    private static final boolean[] NO_BOOLS = {};
    private static final DataType[] NO_TYPES = {};

    private final List<INDArray> inputs = new ArrayList<>(4);
    private final List<INDArray> outputs = new ArrayList<>(2);
    private long[] ints = NO_INTS;
    private double[] reals = NO_REALS;
    private boolean[] bools = NO_BOOLS;
    private DataType[] types = NO_TYPES;
    private long rootState = ThreadLocalRandom.current().nextLong();
    private long nodeState = ThreadLocalRandom.current().nextLong();
    private boolean inPlace;
    private ExecutionMode executionMode = ExecutionMode.UNDEFINED;
    private Pointer handle;

    /** Makes an empty context, with an unseeded generator. */
    public RustOpContext() {
    }

    /** Returns the context as one of ours. */
    static RustOpContext of(OpContext context) {
        if (context instanceof RustOpContext) {
            return (RustOpContext) context;
        }
        throw new IllegalArgumentException("An OpContext must come from buildContext(), not be " + context);
    }

    /** The inputs up to the first gap, without a copy. */
    List<INDArray> inputs() {
        return beforeGap(inputs);
    }

    /** The outputs up to the first gap, without a copy. */
    List<INDArray> outputs() {
        return beforeGap(outputs);
    }

    boolean isInPlace() {
        return inPlace;
    }

    /** Runs the op with this name on the context's arrays and arguments, as they are. */
    public void run(String name) {
        OpCall call = start(name).random(this);
        outputs().forEach(call::out);
        if (inPlace) {
            CustomOps.completeInPlace(name, call, inputs(), outputs().size());
        }
        call.run();
    }

    /** Returns the types and shapes of the outputs that the op with this name needs. */
    public List<LongShapeDescriptor> outputShapes(String name) {
        return start(name).outputShapes();
    }

    /** Starts a call with everything but the outputs. */
    OpCall start(String name) {
        OpCall call = NativeOp.named(name).call();
        List<INDArray> given = inputs();
        for (int index = 0; index < given.size(); index++) {
            call.in(given.get(index));
        }
        return call.ints(ints).reals(reals).bools(bools).types(types);
    }

    /** Takes the integer arguments. Unlike {@link #setIArguments}, it takes an empty list too. */
    public void replace(long[] arguments) {
        ints = arguments;
    }

    /** The same, for the floating-point arguments. */
    public void replace(double[] arguments) {
        reals = arguments;
    }

    /** The same, for the boolean arguments. */
    public void replace(boolean[] arguments) {
        bools = arguments;
    }

    /** The same, for the data-type arguments. */
    public void replace(DataType[] arguments) {
        types = arguments;
    }

    @Override
    public void setIArguments(long... arguments) {
        if (arguments.length > 0) {
            ints = arguments.clone();
        }
    }

    @Override
    public List<Long> getIArguments() {
        return Longs.asList(ints);
    }

    @Override
    public int numIArguments() {
        return ints.length;
    }

    @Override
    public void setTArguments(double... arguments) {
        if (arguments.length > 0) {
            reals = arguments.clone();
        }
    }

    @Override
    public List<Double> getTArguments() {
        return Doubles.asList(reals);
    }

    @Override
    public int numTArguments() {
        return reals.length;
    }

    @Override
    public void setDArguments(DataType... arguments) {
        if (arguments.length > 0) {
            types = arguments.clone();
        }
    }

    @Override
    public List<DataType> getDArguments() {
        return Arrays.asList(types);
    }

    @Override
    public int numDArguments() {
        return types.length;
    }

    @Override
    public void setBArguments(boolean... arguments) {
        if (arguments.length > 0) {
            bools = arguments.clone();
        }
    }

    @Override
    public List<Boolean> getBArguments() {
        return Booleans.asList(bools);
    }

    @Override
    public int numBArguments() {
        return bools.length;
    }

    @Override
    public void setArgs(INDArray[] arrays, long[] iArgs, DataType[] dArgs, double[] tArgs, boolean[] bArgs) {
        if (arrays != null) {
            setInputArrays(arrays);
        }
        setIArguments(iArgs == null ? NO_INTS : iArgs);
        setDArguments(dArgs == null ? NO_TYPES : dArgs);
        setTArguments(tArgs == null ? NO_REALS : tArgs);
        setBArguments(bArgs == null ? NO_BOOLS : bArgs);
    }

    @Override
    public long rootState() {
        return rootState;
    }

    @Override
    public long nodeState() {
        return nodeState;
    }

    @Override
    public void setStates(long root, long node) {
        rootState = root;
        nodeState = node;
    }

    @Override
    public void setRngStates(long root, long node) {
        setStates(root, node);
    }

    @Override
    public Pair<Long, Long> getRngStates() {
        return Pair.makePair(rootState, nodeState);
    }

    @Override
    public void setInputArray(int index, INDArray array) {
        set(inputs, index, array);
    }

    @Override
    public void setInputArrays(List<INDArray> arrays) {
        setAll(inputs, arrays);
    }

    @Override
    public void setInputArrays(INDArray... arrays) {
        setAll(inputs, Arrays.asList(arrays));
    }

    @Override
    public List<INDArray> getInputArrays() {
        return new ArrayList<>(inputs());
    }

    @Override
    public int numInputArguments() {
        return count(inputs);
    }

    @Override
    public INDArray getInputArray(int index) {
        return get(inputs, index);
    }

    @Override
    public void setOutputArray(int index, INDArray array) {
        set(outputs, index, array);
    }

    @Override
    public void setOutputArrays(List<INDArray> arrays) {
        setAll(outputs, arrays);
    }

    @Override
    public void setOutputArrays(INDArray... arrays) {
        setAll(outputs, Arrays.asList(arrays));
    }

    @Override
    public List<INDArray> getOutputArrays() {
        return new ArrayList<>(outputs());
    }

    @Override
    public INDArray getOutputArray(int index) {
        return get(outputs, index);
    }

    @Override
    public int numOutputArguments() {
        return count(outputs);
    }

    /** Returns the handle by which {@code NativeOps} uses this context. */
    @Override
    public Pointer contextPointer() {
        if (handle == null) {
            handle = Context.lend(this);
        }
        return handle;
    }

    @Override
    public void markInplace(boolean reallyInplace) {
        inPlace = reallyInplace;
    }

    /** Has no effect: an op has one implementation, with no oneDNN or cuDNN variant to choose. */
    @Override
    public void allowHelpers(boolean reallyAllow) {
    }

    /** Has no effect: outputs are always checked, since an op trusts their shapes. */
    @Override
    public void shapeFunctionOverride(boolean reallyOverride) {
    }

    @Override
    public ExecutionMode getExecutionMode() {
        return executionMode;
    }

    @Override
    public void setExecutionMode(ExecutionMode mode) {
        executionMode = Objects.requireNonNull(mode, "mode");
    }

    @Override
    public void purge() {
        inputs.clear();
        outputs.clear();
    }

    /** Does nothing: a closed context stays usable, as on nd4j-native. */
    @Override
    public void close() {
    }

    private static void set(List<INDArray> arrays, int index, INDArray array) {
        Objects.requireNonNull(array, "array");
        while (arrays.size() <= index) {
            arrays.add(null);
        }
        arrays.set(index, array);
    }

    private static void setAll(List<INDArray> arrays, List<INDArray> values) {
        for (int index = 0; index < values.size(); index++) {
            set(arrays, index, values.get(index));
        }
    }

    private static INDArray get(List<INDArray> arrays, int index) {
        return index >= 0 && index < arrays.size() ? arrays.get(index) : null;
    }

    private static int count(List<INDArray> arrays) {
        int count = 0;
        for (int index = 0; index < arrays.size(); index++) {
            count += arrays.get(index) == null ? 0 : 1;
        }
        return count;
    }

    private static List<INDArray> beforeGap(List<INDArray> arrays) {
        int gap = arrays.indexOf(null);
        return gap < 0 ? arrays : arrays.subList(0, gap);
    }
}
