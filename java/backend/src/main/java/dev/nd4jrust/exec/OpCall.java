package dev.nd4jrust.exec;

import dev.nd4jrust.array.Strides;
import dev.nd4jrust.buffer.RustBuffer;
import dev.nd4jrust.buffer.StringsBuffer;
import dev.nd4jrust.memory.Gpus;
import dev.nd4jrust.random.RandomState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.RustOps;

/**
 * One call of a {@link NativeOp}, as it is put together. Each method appends to the list of its kind, and kinds may
 * come in any order. Running it or asking for its {@link #outputShapes} ends the call, and the object must not be
 * used after them: its thread reuses it. Other calls may be made while one is being put together.
 */
public final class OpCall {
    private static final ThreadLocal<Spares> SPARES = ThreadLocal.withInitial(Spares::new);
    private static final long[] NO_AXES = {};

    private final Frame frame = new Frame();
    private final GpuOperands gpuOperands = Gpus.IN_USE ? new GpuOperands(frame) : null;
    private final Spares spares;
    private OpCall nextSpare;

    /** The frame holds only addresses: these keep the memory alive. */
    private Object[] pins = new Object[8];

    private int pinCount;
    private StringTable strings;
    private RandomState random;

    private OpCall(Spares spares) {
        this.spares = spares;
    }

    static OpCall start(long op) {
        Spares spares = SPARES.get();
        OpCall call = spares.first;
        if (call == null) {
            call = new OpCall(spares);
        } else {
            spares.first = call.nextSpare;
        }
        call.frame.begin(op);
        return call;
    }

    /** Has this thread's calls go to a diversion, until it is set to null. */
    public static void divert(Diversion diversion) {
        SPARES.get().diversion = diversion;
    }

    /** Adds an input. */
    public OpCall in(INDArray array) {
        return add(Frame.INPUT, array);
    }

    /** Adds a strided view of a buffer as an input. The offset and the strides count elements. */
    public OpCall in(DataBuffer buffer, long offset, long[] shape, long[] strides) {
        return add(Frame.INPUT, buffer, offset, shape, strides);
    }

    /** Adds an input of rank 0, converted as by {@code Nd4j.scalar}, without making an array for it. */
    public OpCall in(DataType type, Number value) {
        switch (type) {
            case DOUBLE:
                frame.addScalar(type, Double.doubleToRawLongBits(value.doubleValue()));
                return this;
            case FLOAT:
                frame.addScalar(type, Float.floatToRawIntBits(value.floatValue()));
                return this;
            case INT:
                frame.addScalar(type, value.intValue());
                return this;
            case LONG:
                frame.addScalar(type, value.longValue());
                return this;
            default:
                RustBuffer element = RustBuffer.allocate(type, 1, false, null);
                if (type.isIntType()) {
                    element.put(0, value.longValue());
                } else {
                    element.put(0, value.doubleValue());
                }
                return in(element, 0, NO_AXES, NO_AXES);
        }
    }

    /** Adds an output. */
    public OpCall out(INDArray array) {
        return add(Frame.OUTPUT, array);
    }

    /** Adds a strided view of a buffer as an output. The offset and the strides count elements. */
    public OpCall out(DataBuffer buffer, long offset, long[] shape, long[] strides) {
        return add(Frame.OUTPUT, buffer, offset, shape, strides);
    }

    /** Adds integer arguments. */
    public OpCall ints(long... values) {
        int at = frame.addList(Frame.INTS, values.length);
        for (long value : values) {
            frame.put(at++, value);
        }
        return this;
    }

    /** Adds integer arguments. */
    public OpCall ints(int[] values) {
        int at = frame.addList(Frame.INTS, values.length);
        for (int value : values) {
            frame.put(at++, value);
        }
        return this;
    }

    /** Adds floating-point arguments. */
    public OpCall reals(double... values) {
        int at = frame.addList(Frame.REALS, values.length);
        for (double value : values) {
            frame.put(at++, Double.doubleToRawLongBits(value));
        }
        return this;
    }

    /** Adds boolean arguments. */
    public OpCall bools(boolean... values) {
        int at = frame.addList(Frame.BOOLS, values.length);
        for (boolean value : values) {
            frame.put(at++, value ? 1 : 0);
        }
        return this;
    }

    /** Adds data-type arguments. */
    OpCall types(DataType... values) {
        int at = frame.addList(Frame.TYPES, values.length);
        for (DataType value : values) {
            frame.put(at++, value.toInt());
        }
        return this;
    }

    /** Gives the op a generator, which its draws advance. */
    public OpCall random(RandomState generator) {
        random = generator;
        return this;
    }

    /** Runs the op into the outputs that were added. */
    public void run() {
        try {
            if (random == null) {
                execute();
            } else {
                frame.setRandomState(random.rootState(), random.nodeState());
                execute();
                random.setStates(frame.rootState(), frame.nodeState());
            }
        } finally {
            end();
        }
    }

    /** Runs the op into one element of this type, and returns it. */
    public double runToDouble(DataType type) {
        RustBuffer result = spares.scalars.of(type);
        out(result, 0, NO_AXES, NO_AXES).run();
        return result.getDouble(0);
    }

    /** Runs the op into new arrays, in the current workspace if there is one. */
    public INDArray[] results() {
        INDArray[] outputs = allocateOutputs();
        for (INDArray output : outputs) {
            out(output);
        }
        run();
        return outputs;
    }

    /** Returns the types and shapes of the op's outputs, and does not run it. */
    public List<LongShapeDescriptor> outputShapes() {
        try {
            return new ArrayList<>(Arrays.asList(describeOutputs()));
        } finally {
            end();
        }
    }

    /** Makes the arrays that the op needs as outputs, and leaves the call open. */
    INDArray[] allocateOutputs() {
        LongShapeDescriptor[] descriptors = describeOutputs();
        INDArray[] outputs = new INDArray[descriptors.length];
        for (int index = 0; index < outputs.length; index++) {
            outputs[index] = Nd4j.create(descriptors[index], false);
        }
        return outputs;
    }

    /** Returns the number of outputs that the op needs, and leaves the call open. */
    int countOutputs() {
        return describeOutputs().length;
    }

    private void execute() {
        if (Gpus.IN_USE) {
            gpuOperands.run(true, this::executeFrame);
        } else {
            executeFrame();
        }
        if (strings != null) {
            strings.storeOutputs();
        }
    }

    private void executeFrame() {
        if (strings != null) {
            strings.replace(RustOps.executeWithStrings(frame.seal(), strings.toArray()));
        } else if (spares.diversion != null) {
            spares.diversion.execute(frame.seal(), random);
        } else {
            RustOps.execute(frame.seal());
        }
    }

    private LongShapeDescriptor[] describeOutputs() {
        if (Gpus.IN_USE) {
            gpuOperands.run(false, this::queryFrame);
        } else {
            queryFrame();
        }
        return frame.readOutputs();
    }

    private void queryFrame() {
        String[] table = strings == null ? null : strings.toArray();
        int needed;
        do {
            needed = RustOps.describeOutputs(frame.seal(), table);
        } while (frame.growTo(needed));
    }

    /** A call that is abandoned never gets here. It is collected, and the thread makes another. */
    private void end() {
        for (int index = 0; index < pinCount; index++) {
            pins[index] = null;
        }
        pinCount = 0;
        if (Gpus.IN_USE) {
            gpuOperands.clear();
        }
        strings = null;
        random = null;
        if (!frame.isOversized()) {
            nextSpare = spares.first;
            spares.first = this;
        }
    }

    private OpCall add(int kind, INDArray array) {
        Objects.requireNonNull(array, kind == Frame.INPUT ? "An op's input is null" : "An op's output is null");
        if (array.isCompressed()) {
            Nd4j.getCompressor().decompressi(array);
        }
        if (spares.diversion != null) {
            spares.diversion.added(array, kind == Frame.OUTPUT);
        }
        long[] shape = array.shape();
        if (!array.isEmpty()) {
            return add(kind, array.data(), 0, shape, array.stride());
        }
        if (Arrays.stream(shape).noneMatch(length -> length == 0)) {
            frame.addShapeless(kind, array.dataType());
        } else {
            frame.addArray(kind, array.dataType(), 0, 0, 0, shape, array.stride());
        }
        return this;
    }

    private OpCall add(int kind, DataBuffer buffer, long offset, long[] shape, long[] strides) {
        boolean written = kind == Frame.OUTPUT;
        RustBuffer memory = buffer instanceof RustBuffer
                ? (RustBuffer) buffer
                : standIn(buffer, offset, shape, strides, written);
        if (pinCount == pins.length) {
            pins = Arrays.copyOf(pins, 2 * pinCount);
        }
        pins[pinCount++] = pin(memory, kind);
        if (Gpus.IN_USE) {
            gpuOperands.add(memory, offset, shape, strides, written);
        }
        long address = memory.operandAddress();
        frame.addArray(kind, buffer.dataType(), address, memory.operandCapacity(), offset, shape, strides);
        return this;
    }

    private Object pin(RustBuffer memory, int kind) {
        try {
            return memory.pin();
        } catch (IllegalStateException | ND4JIllegalStateException gone) {
            throw naming(kind, gone);
        }
    }

    /** Returns the same kind of exception, with the op and the argument that is being added. */
    private RuntimeException naming(int kind, RuntimeException gone) {
        String argument = kind == Frame.OUTPUT
                ? "output " + frame.count(kind)
                : "input " + (frame.count(kind) + frame.count(Frame.SCALAR));
        String message = "Op [" + NativeOp.nameOf(frame.op()) + "], " + argument + ": " + gone.getMessage();
        return gone instanceof IllegalStateException
                ? new IllegalStateException(message)
                : new ND4JIllegalStateException(message);
    }

    private RustBuffer standIn(DataBuffer buffer, long offset, long[] shape, long[] strides, boolean written) {
        if (!(buffer instanceof StringsBuffer)) {
            String kind = buffer == null ? "no buffer" : "a " + buffer.getClass().getName();
            throw new IllegalArgumentException("An op cannot take an array that has " + kind);
        }
        if (strings == null) {
            strings = new StringTable();
        }
        return strings.index((StringsBuffer) buffer, offset + Strides.reach(shape, strides) + 1, written);
    }

    /** A thread's finished calls, linked through {@code nextSpare}, and where its calls go. */
    private static final class Spares {
        private final ScalarResults scalars = new ScalarResults();
        private OpCall first;
        private Diversion diversion;
    }
}
