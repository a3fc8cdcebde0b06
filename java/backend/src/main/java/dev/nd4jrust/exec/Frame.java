package dev.nd4jrust.exec;

import dev.nd4jrust.array.ShapeInfo;
import dev.nd4jrust.memory.RawMemory;
import dev.nd4jrust.memory.Storage;
import java.lang.ref.Reference;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.factory.Nd4j;

/**
 * A call written off the heap as 64-bit words, in the format that {@code rust/jni/src/frame.rs} describes and reads.
 * It grows as needed, and the collector frees it. Its owner keeps it reachable while it is in use.
 */
final class Frame {
    static final int INPUT = 0;
    static final int OUTPUT = 1;
    static final int SCALAR = 2;
    static final int INTS = 3;
    static final int REALS = 4;
    static final int BOOLS = 5;
    static final int TYPES = 6;

    private static final int OP_WORD = 0;
    private static final int LENGTH_WORD = 1;
    private static final int CAPACITY_WORD = 2;
    private static final int ROOT_WORD = 3;
    private static final int NODE_WORD = 4;
    private static final int GPU_WORD = 5;
    private static final int HEADER_WORDS = 6;
    private static final int ARRAY_WORDS = 4;
    private static final int FIRST_CAPACITY = 128;
    private static final int MOST_KEPT_CAPACITY = 1 << 15;

    private static final int TYPE_SHIFT = 8;
    private static final int COUNT_SHIFT = 32;
    private static final long SHAPELESS = 1 << 16;
    private static final long COLUMN_MAJOR = 1 << 17;
    private static final long ON_HOST = 1 << 18;

    private Storage storage;
    private long address;
    private int capacity;
    private int length;

    Frame() {
        grow(FIRST_CAPACITY);
        setGpu(-1);
    }

    void begin(long op) {
        length = HEADER_WORDS;
        put(OP_WORD, op);
    }

    long op() {
        return get(OP_WORD);
    }

    /** Tells whether an unusual call has made the frame too large to keep. */
    boolean isOversized() {
        return capacity > MOST_KEPT_CAPACITY;
    }

    /** Completes the header, and returns the address to hand to Rust. */
    long seal() {
        put(LENGTH_WORD, length);
        return address;
    }

    /** Has calls run on a GPU, or on the CPU if it is negative. */
    void setGpu(int gpu) {
        put(GPU_WORD, gpu);
    }

    void setRandomState(long root, long node) {
        put(ROOT_WORD, root);
        put(NODE_WORD, node);
    }

    long rootState() {
        return get(ROOT_WORD);
    }

    long nodeState() {
        return get(NODE_WORD);
    }

    void addArray(int kind, DataType type, long memory, long bytes, long offset, long[] shape, long[] strides) {
        int rank = shape.length;
        int at = append(ARRAY_WORDS + 2 * rank);
        put(at, head(kind, type, rank));
        put(at + 1, memory);
        put(at + 2, bytes);
        put(at + 3, offset);
        for (int axis = 0; axis < rank; axis++) {
            put(at + ARRAY_WORDS + axis, shape[axis]);
            put(at + ARRAY_WORDS + rank + axis, strides[axis]);
        }
    }

    /** Returns the position of the record that is added next. */
    int nextRecord() {
        return length;
    }

    /** Returns the number of records of one kind. It walks the frame, and is for messages. */
    int count(int wanted) {
        int count = 0;
        for (int at = HEADER_WORDS; at < length; at += wordsOf(get(at))) {
            count += (byte) get(at) == wanted ? 1 : 0;
        }
        return count;
    }

    private static int wordsOf(long head) {
        int count = (int) (head >>> COUNT_SHIFT);
        boolean isArray = (byte) head <= OUTPUT && (head & SHAPELESS) == 0;
        return isArray ? ARRAY_WORDS + 2 * count : 1 + count;
    }

    /** Says where a GPU's op finds the array whose record is at a position. */
    void place(int record, long memory, boolean onHost) {
        put(record, onHost ? get(record) | ON_HOST : get(record) & ~ON_HOST);
        put(record + 1, memory);
    }

    /** Adds {@code Nd4j.empty(type)}. */
    void addShapeless(int kind, DataType type) {
        put(append(1), head(kind, type, 0) | SHAPELESS);
    }

    /** Adds an input of rank 0. The element is the low bytes of {@code bits}. */
    void addScalar(DataType type, long bits) {
        int at = append(2);
        put(at, head(SCALAR, type, 1));
        put(at + 1, bits);
    }

    /** Adds a list of arguments, and returns the position from which to {@link #put} them. */
    int addList(int kind, int count) {
        int at = append(1 + count);
        put(at, (long) count << COUNT_SHIFT | kind);
        return at + 1;
    }

    void put(int position, long word) {
        RawMemory.putLong(address + (long) position * Long.BYTES, word);
    }

    /** Grows to hold {@code words}, and tells whether it had to. */
    boolean growTo(int words) {
        if (words <= capacity) {
            return false;
        }
        grow(words);
        return true;
    }

    /** Reads the answer to a shape query, which follows the call. */
    LongShapeDescriptor[] readOutputs() {
        int at = length;
        LongShapeDescriptor[] outputs = new LongShapeDescriptor[(int) get(at++)];
        for (int output = 0; output < outputs.length; output++) {
            long head = get(at++);
            DataType type = ShapeInfo.typeOf(head >> TYPE_SHIFT & 0xff);
            long[] shape = new long[(int) (head >>> COUNT_SHIFT)];
            boolean empty = (head & SHAPELESS) != 0;
            for (int axis = 0; axis < shape.length; axis++) {
                shape[axis] = get(at++);
                empty |= shape[axis] == 0;
            }
            char order = (head & COLUMN_MAJOR) != 0 ? 'f' : 'c';
            long[] strides = Nd4j.getStrides(shape, order);
            outputs[output] = LongShapeDescriptor.fromShape(shape, strides, 1, order, type, empty);
        }
        return outputs;
    }

    private long get(int position) {
        return RawMemory.getLong(address + (long) position * Long.BYTES);
    }

    private static long head(int kind, DataType type, int count) {
        return (long) count << COUNT_SHIFT | type.toInt() << TYPE_SHIFT | kind;
    }

    private int append(int words) {
        int at = length;
        int end = Math.addExact(at, words);
        growTo(end);
        length = end;
        return at;
    }

    private void grow(int words) {
        int larger = Math.max(words, 2 * capacity);
        Storage old = storage;
        Storage fresh = Storage.allocate((long) larger * Long.BYTES, false);
        RawMemory.copy(address, fresh.address(), (long) length * Long.BYTES);
        Reference.reachabilityFence(old);
        storage = fresh;
        address = fresh.address();
        capacity = larger;
        put(CAPACITY_WORD, capacity);
    }
}
