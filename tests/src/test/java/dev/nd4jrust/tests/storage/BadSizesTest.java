package dev.nd4jrust.tests.storage;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.factory.DataBufferFactory;
import org.nd4j.linalg.api.memory.MemoryManager;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.enums.MemoryKind;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.NDArrayFactory;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Calls every method of the factories, the buffers, the arrays and the memory manager that takes a size, an offset or
 * an index, with each in turn negative or vast. It must throw, or return something whose elements all exist; and the
 * memory on either side of its operands must stay as it was.
 */
final class BadSizesTest {
    private static final long[] BAD_LONGS = {-3, Long.MIN_VALUE, Long.MAX_VALUE, (1L << 62) + 1, 1L << 45};

    /** No large positive int: it is a size that can be met, at the price of gigabytes. */
    private static final long[] BAD_INTS = {-3, Integer.MIN_VALUE};

    private static final int MARGIN = 64;
    private static final float UNTOUCHED = 77;

    private final Map<Class<?>, Supplier<Object>> ordinary = new HashMap<>();
    private final DataBuffer fenced = Nd4j.createBuffer(DataType.FLOAT, 2 * MARGIN + 4, false);

    BadSizesTest() {
        ordinary.put(long.class, () -> 2L);
        ordinary.put(int.class, () -> 1);
        ordinary.put(double.class, () -> 1.0);
        ordinary.put(float.class, () -> 1f);
        ordinary.put(Number.class, () -> 1);
        ordinary.put(boolean.class, () -> true);
        ordinary.put(char.class, () -> 'c');
        ordinary.put(long[].class, () -> new long[] {1, 1});
        ordinary.put(int[].class, () -> new int[] {1, 1});
        ordinary.put(short[].class, () -> new short[4]);
        ordinary.put(byte[].class, () -> new byte[32]);
        ordinary.put(boolean[].class, () -> new boolean[4]);
        ordinary.put(float[].class, () -> new float[4]);
        ordinary.put(double[].class, () -> new double[4]);
        ordinary.put(DataType.class, () -> DataType.FLOAT);
        ordinary.put(MemoryKind.class, () -> MemoryKind.HOST);
        ordinary.put(MemoryWorkspace.class, () -> null);
        ordinary.put(ByteBuffer.class, () -> ByteBuffer.allocateDirect(32));
        ordinary.put(Pointer.class, () -> new FloatPointer(4L));
        ordinary.put(FloatPointer.class, () -> new FloatPointer(4L));
        ordinary.put(DoublePointer.class, () -> new DoublePointer(4L));
        ordinary.put(IntPointer.class, () -> new IntPointer(4L));
        ordinary.put(DataBuffer.class, this::buffer);
        ordinary.put(INDArray.class, this::array);
    }

    private DataBuffer buffer() {
        return Nd4j.createBuffer(fenced, MARGIN, 4);
    }

    private INDArray array() {
        return Nd4j.create(buffer(), new long[] {2, 2}, new long[] {2, 1}, MARGIN, 'c');
    }

    @TestFactory
    Stream<DynamicTest> everyMethodIsSafe() {
        return Stream.of(
                test(DataBufferFactory.class, Nd4j::getDataBufferFactory, ".*"),
                test(NDArrayFactory.class, Nd4j::factory, ".*"),
                test(Nd4j.class, () -> null, "(create|zeros|ones|valueArrayOf|rand|eye|linspace|tile|repeat).*"),
                test(MemoryManager.class, Nd4j::getMemoryManager, "allocate"),
                test(DataBuffer.class, this::buffer, ".*"),
                test(INDArray.class, this::array, ".*"));
    }

    private DynamicTest test(Class<?> type, Supplier<Object> receiver, String names) {
        return DynamicTest.dynamicTest(type.getSimpleName(), () -> {
            fenced.assign(UNTOUCHED);
            List<String> faults = new ArrayList<>();
            int calls = 0;
            for (Method method : type.getMethods()) {
                boolean callable = ordinary.keySet().containsAll(List.of(method.getParameterTypes()));
                if (!callable || !method.getName().matches(names)) {
                    continue;
                }
                for (Object[] arguments : badArguments(method.getParameterTypes())) {
                    String call = method + " with " + Arrays.deepToString(arguments);
                    calls++;
                    if (!isSafe(method, receiver.get(), arguments)) {
                        faults.add(call);
                    }
                }
            }
            assertTrue(calls > 0);
            assertEquals("", String.join("\n", faults));
        });
    }

    private List<Object[]> badArguments(Class<?>[] types) {
        List<Object[]> lists = new ArrayList<>();
        for (int position = 0; position < types.length; position++) {
            for (Object bad : badValues(types[position])) {
                Object[] arguments = Arrays.stream(types).map(type -> ordinary.get(type).get()).toArray();
                arguments[position] = bad;
                lists.add(arguments);
            }
        }
        return lists;
    }

    private static List<Object> badValues(Class<?> type) {
        List<Object> values = new ArrayList<>();
        for (long bad : type == long.class || type == long[].class ? BAD_LONGS : BAD_INTS) {
            if (type == long.class) {
                values.add(bad);
            } else if (type == int.class) {
                values.add((int) bad);
            } else if (type == long[].class) {
                values.addAll(List.of(new long[] {bad, 4}, new long[] {bad, bad}));
            } else if (type == int[].class) {
                values.addAll(List.of(new int[] {(int) bad, 4}, new int[] {(int) bad, (int) bad}));
            }
        }
        return values;
    }

    private boolean isSafe(Method method, Object receiver, Object[] arguments) throws IllegalAccessException {
        boolean sound;
        try {
            sound = isSound(method.invoke(receiver, arguments));
        } catch (InvocationTargetException refused) {
            Throwable cause = refused.getCause();
            sound = (cause instanceof RuntimeException || cause instanceof OutOfMemoryError)
                    && !String.valueOf(cause.getMessage()).contains("internal error");
        }
        for (int step = 0; step < MARGIN; step++) {
            sound &= fenced.getFloat(step) == UNTOUCHED && fenced.getFloat(MARGIN + 4 + step) == UNTOUCHED;
        }
        fenced.assign(UNTOUCHED);
        return sound;
    }

    /** Reads the last element, which the process does not survive if the size is a lie. */
    private static boolean isSound(Object result) {
        if (result instanceof DataBuffer) {
            DataBuffer buffer = (DataBuffer) result;
            return buffer.length() == 0 || buffer.dataType() == DataType.UTF8
                    || buffer.length() > 0 && buffer.getNumber(buffer.length() - 1) != null;
        }
        if (result instanceof INDArray) {
            INDArray array = (INDArray) result;
            long[] last = Arrays.stream(array.shape()).map(size -> size - 1).toArray();
            return Arrays.stream(array.shape()).allMatch(size -> size >= 0)
                    && (array.isEmpty() || array.getNumber(last) != null);
        }
        return true;
    }
}
