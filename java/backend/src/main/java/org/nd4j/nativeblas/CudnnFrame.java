package org.nd4j.nativeblas;

import dev.nd4jrust.array.Strides;
import dev.nd4jrust.buffer.RustBuffer;
import dev.nd4jrust.memory.GpuAccess;
import dev.nd4jrust.memory.Gpus;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.util.Arrays;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.BaseNDArray;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * Runs a thread's calls. It writes the arguments as the records that {@code rust/dnn/src/table/frame.rs} describes, and
 * the memory that they lend as the regions of {@code rust/jni/src/dnn/regions.rs}.
 */
final class CudnnFrame {
    private static final int NULL = 0;
    private static final int INTEGERS = 1;
    private static final int REALS = 2;
    private static final int ARRAY = 3;
    private static final int HOST = 4;
    private static final int NEXT = 5;
    private static final int COUNT_SHIFT = 8;
    private static final int ARRAY_WORDS = 4;

    private static final int ON_DEVICE = 0;
    private static final int SMALL_INPUT = 1;
    private static final int JAVA_ARRAY = 2;
    private static final int DIRECT_BUFFER = 3;
    private static final int READ_ONLY_BUFFER = 4;
    private static final int REGION_WORDS = 4;

    /** Enough for usual calls. A frame that has grown past this is not kept. */
    private static final int USUAL_WORDS = 512;

    private static final int USUAL_REGIONS = 8;
    private static final ThreadLocal<CudnnFrame> FRAMES = ThreadLocal.withInitial(CudnnFrame::new);

    private final GpuAccess access = Gpus.IN_USE ? new GpuAccess() : null;
    private CudnnCall call;
    private long[] words = new long[USUAL_WORDS];
    private int length;
    private long[] regions = new long[USUAL_REGIONS * REGION_WORDS];

    /** For each region, an array's pin or the Java object that is the memory. */
    private Object[] holders = new Object[USUAL_REGIONS];

    private GpuAccess.Operand[] operands = new GpuAccess.Operand[USUAL_REGIONS];
    private int regionCount;

    /** Whether {@link #deliver} has anything to do. */
    private boolean delivers;

    private String text;

    private CudnnFrame() {
    }

    /**
     * Runs a call. If it succeeds, the arrays that are given for its results hold them.
     *
     * @return the frame, which has the answer until this thread's next call
     */
    static CudnnFrame run(CudnnCall call, Object[] arguments) {
        int expected = call.kinds.length();
        if (arguments.length != expected) {
            throw new IllegalArgumentException(
                    call.name + " takes " + expected + " arguments, not " + arguments.length);
        }
        CudnnFrame frame = FRAMES.get();
        try {
            frame.write(call, arguments);
            if (Gpus.IN_USE) {
                int gpu = Gpus.current();
                frame.access.run(gpu, true, () -> frame.cross(gpu));
            } else {
                frame.cross(-1);
            }
            if (frame.delivers && frame.number() == 0) {
                frame.deliver(arguments);
            }
        } finally {
            frame.release();
        }
        return frame;
    }

    private void write(CudnnCall next, Object[] arguments) {
        call = next;
        // The first word is for the answer.
        words[0] = 0;
        length = 1;
        delivers = false;
        String kinds = next.kinds;
        for (int position = 0; position < arguments.length; position++) {
            Object value = arguments[position];
            char kind = kinds.charAt(position);
            if (value instanceof Integer && kind != CudnnCall.MEMORY) {
                addNumber(INTEGERS, (Integer) value);
            } else if (value instanceof Double) {
                addNumber(REALS, Double.doubleToRawLongBits((Double) value));
            } else if (value instanceof BaseNDArray && standsForNext(position, arguments)) {
                begin(NEXT, 0);
            } else {
                add(position, kind, value);
            }
        }
    }

    /** Returns whether an argument is in a descriptor's place, and is also the data that follows. */
    private boolean standsForNext(int position, Object[] arguments) {
        int next = position + 1;
        return next < arguments.length && arguments[next] == arguments[position]
                && call.kinds.charAt(position) == CudnnCall.HANDLE && call.kinds.charAt(next) != CudnnCall.HANDLE;
    }

    private void release() {
        for (int region = 0; region < regionCount; region++) {
            holders[region] = null;
            operands[region] = null;
        }
        regionCount = 0;
        if (Gpus.IN_USE) {
            access.clear();
        }
        if (words.length > USUAL_WORDS) {
            FRAMES.remove();
        }
    }

    /** Returns the status, or else the number that the call gives. */
    long number() {
        return words[0];
    }

    /** Returns why the call failed, or else the text that it gives. */
    String text() {
        return text;
    }

    /** Returns the address by which calls know an array's first element, on any device. */
    static long addressOf(INDArray array) {
        return ((RustBuffer) array.data()).operandAddress();
    }

    private void add(int position, char kind, Object value) {
        delivers |= kind == CudnnCall.RESULT || kind == CudnnCall.MEMORY;
        if (value == null) {
            begin(NULL, 0);
        } else if (value instanceof BaseNDArray) {
            // A test for the interface would take far longer to fail.
            addArray(position, kind, (BaseNDArray) value);
        } else if (value instanceof HostMemory) {
            addHost((HostMemory) value);
        } else if (value instanceof Double || value instanceof Float) {
            addNumber(REALS, Double.doubleToRawLongBits(((Number) value).doubleValue()));
        } else if (kind == CudnnCall.MEMORY && !(value instanceof Long)) {
            addMemory(position, value);
        } else if (value instanceof CudnnDescriptor) {
            CudnnDescriptor descriptor = (CudnnDescriptor) value;
            addNumber(INTEGERS, descriptor.handle());
            if (call.usesKeptArrays) {
                descriptor.kept().forEach(array -> lend(position, array, true));
            }
        } else if (value.getClass().isArray()) {
            addList(position, value);
        } else {
            addNumber(INTEGERS, integerOf(position, value));
        }
    }

    private long integerOf(int position, Object value) {
        if (value instanceof Integer || value instanceof Long) {
            return ((Number) value).longValue();
        } else if (value instanceof DataType) {
            return TensorDescriptor.codeOf((DataType) value);
        } else if (value instanceof Enum) {
            return ((Enum<?>) value).ordinal();
        } else if (value instanceof Boolean) {
            return (Boolean) value ? 1 : 0;
        } else if (value instanceof CudnnDescriptor) {
            return ((CudnnDescriptor) value).handle();
        }
        throw refusal(position, value == null ? "an array that holds null" : "a " + value.getClass().getName());
    }

    private void addNumber(int form, long word) {
        int at = begin(form, 1);
        words[at] = word;
    }

    private void addList(int position, Object list) {
        boolean reals = list instanceof float[] || list instanceof double[];
        int count = Array.getLength(list);
        int at = begin(reals ? REALS : INTEGERS, count);
        for (int index = 0; index < count; index++) {
            Object element = Array.get(list, index);
            words[at + index] = reals
                    ? Double.doubleToRawLongBits(((Number) element).doubleValue())
                    : integerOf(position, element);
        }
    }

    private void addMemory(int position, Object value) {
        if (value instanceof Integer) {
            add(position, CudnnCall.MEMORY, ((Integer) value).doubleValue());
        } else if (value instanceof Buffer) {
            addHost(HostMemory.ofBuffer((Buffer) value, 0));
        } else if (value instanceof Object[]) {
            long[] addresses = Arrays.stream((Object[]) value)
                    .mapToLong(element -> element instanceof INDArray
                            ? bufferOf(position, (INDArray) element).operandAddress()
                            : integerOf(position, element))
                    .toArray();
            addHost(HostMemory.ofArray(addresses, 0));
        } else {
            Object array = value.getClass().isArray() ? value : new long[] {integerOf(position, value)};
            addHost(HostMemory.ofArray(array, 0));
        }
    }

    private void addHost(HostMemory memory) {
        int kind = JAVA_ARRAY;
        if (memory.holder instanceof Buffer) {
            kind = ((Buffer) memory.holder).isReadOnly() ? READ_ONLY_BUFFER : DIRECT_BUFFER;
        }
        int at = begin(HOST, 2);
        words[at] = addRegion(kind, memory.holder, memory.offset, memory.bytes);
        words[at + 1] = memory.bytes;
    }

    /** In a descriptor's place, an array gives only its type and layout. */
    private void addArray(int position, char kind, INDArray array) {
        long[] shape = array.shape();
        int at = begin(ARRAY, ARRAY_WORDS + 2 * shape.length);
        words[at] = -1;
        if (kind != CudnnCall.HANDLE) {
            int region = lend(position, array, kind != CudnnCall.SOURCE);
            words[at] = region;
            words[at + 1] = regions[REGION_WORDS * region + 1];
            words[at + 2] = regions[REGION_WORDS * region + 3];
        }
        words[at + 3] = array.dataType().toInt();
        long[] strides = array.stride();
        for (int axis = 0; axis < shape.length; axis++) {
            words[at + ARRAY_WORDS + axis] = shape[axis];
            words[at + ARRAY_WORDS + shape.length + axis] = strides[axis];
        }
    }

    /** Lends the memory from an array's first element to its last, and returns the region's number. */
    private int lend(int position, INDArray array, boolean written) {
        RustBuffer buffer = bufferOf(position, array);
        Object pin = buffer.pin();
        long elements = 1 + Strides.reach(array.shape(), array.stride());
        long bytes = Math.max(0, Math.min(elements * buffer.getElementSize(), buffer.operandCapacity()));
        int region = addRegion(ON_DEVICE, pin, buffer.operandAddress(), bytes);
        if (Gpus.IN_USE) {
            operands[region] = buffer.addTo(access, 0, elements, written);
        }
        return region;
    }

    private int addRegion(int kind, Object holder, long start, long bytes) {
        if (regionCount == holders.length) {
            holders = Arrays.copyOf(holders, 2 * regionCount);
            operands = Arrays.copyOf(operands, holders.length);
            regions = Arrays.copyOf(regions, holders.length * REGION_WORDS);
        }
        int at = REGION_WORDS * regionCount;
        regions[at] = kind;
        regions[at + 1] = start;
        regions[at + 2] = start;
        regions[at + 3] = bytes;
        holders[regionCount] = holder;
        return regionCount++;
    }

    private RustBuffer bufferOf(int position, INDArray array) {
        if (array.isEmpty() || !(array.data() instanceof RustBuffer)) {
            throw refusal(position, "an array that is empty, compressed or made of strings");
        }
        return (RustBuffer) array.data();
    }

    private IllegalArgumentException refusal(int position, String what) {
        return new IllegalArgumentException(call.name + " cannot take " + what + " as argument " + position);
    }

    /** Adds a record, and returns the position of the words that follow its head. */
    private int begin(int form, int count) {
        int at = append(1 + count);
        words[at] = (long) count << COUNT_SHIFT | form;
        return at + 1;
    }

    private int append(int count) {
        int at = length;
        length = Math.addExact(at, count);
        if (length > words.length) {
            words = Arrays.copyOf(words, Math.max(length, 2 * words.length));
        }
        return at;
    }

    private void cross(int gpu) {
        for (int region = 0; Gpus.IN_USE && region < regionCount; region++) {
            if (operands[region] != null) {
                regions[REGION_WORDS * region] = operands[region].isOnHost() ? SMALL_INPUT : ON_DEVICE;
                regions[REGION_WORDS * region + 2] += operands[region].displacement();
            }
        }
        int recordsEnd = append(REGION_WORDS * regionCount);
        System.arraycopy(regions, 0, words, recordsEnd, length - recordsEnd);
        text = RustDnn.run(call.position, gpu, words, recordsEnd, length, holders);
    }

    /** Copies out the results, and has a descriptor keep any arrays whose addresses it has been given. */
    private void deliver(Object[] arguments) {
        int at = 1;
        for (int position = 0; position < arguments.length; position++) {
            Object value = arguments[position];
            char kind = call.kinds.charAt(position);
            if (kind == CudnnCall.RESULT) {
                storeResults(at + 1, value);
            } else if (kind == CudnnCall.MEMORY && (value instanceof INDArray || value instanceof INDArray[])) {
                INDArray[] arrays = value instanceof INDArray ? new INDArray[] {(INDArray) value} : (INDArray[]) value;
                if (arguments[0] instanceof CudnnDescriptor) {
                    ((CudnnDescriptor) arguments[0]).keep(arguments[1], arrays);
                }
            }
            at += 1 + (int) (words[at] >>> COUNT_SHIFT);
        }
    }

    private void storeResults(int at, Object place) {
        if (place instanceof long[]) {
            System.arraycopy(words, at, place, 0, ((long[]) place).length);
        } else if (place instanceof int[]) {
            Arrays.setAll((int[]) place, index -> Math.toIntExact(words[at + index]));
        } else if (place instanceof double[]) {
            Arrays.setAll((double[]) place, index -> Double.longBitsToDouble(words[at + index]));
        } else if (place instanceof float[]) {
            float[] floats = (float[]) place;
            for (int index = 0; index < floats.length; index++) {
                floats[index] = (float) Double.longBitsToDouble(words[at + index]);
            }
        }
    }
}
