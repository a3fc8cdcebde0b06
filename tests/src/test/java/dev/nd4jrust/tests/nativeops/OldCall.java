package dev.nd4jrust.tests.nativeops;

import dev.nd4jrust.tests.reference.Reference;
import java.io.Serializable;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.javacpp.indexer.HalfIndexer;

/**
 * One call of a per-type method of release 0.9, which runs by reflection on our class or on that release's own. A
 * {@code double[]} stands for memory of the element type, a {@code Double} for a scalar of it, and an {@code Object[]}
 * for a table.
 */
final class OldCall implements Reference.Task<double[][]> {
    private static final long serialVersionUID = 1L;
    private static final int EXTRA_POINTERS = 32;

    final String name;
    private final Object[] arguments;

    /** Makes a pointer that no array describes. It may call {@code memory} for the arrays that it points to. */
    interface Special extends Serializable {
        Object make(Object ops, String element, Function<Object, Pointer> memory) throws ReflectiveOperationException;
    }

    /** The name lacks the element type, and the arguments the extra pointers. */
    OldCall(String name, Object... arguments) {
        this.name = name;
        this.arguments = arguments;
    }

    static Object ops() {
        try {
            return Class.forName("org.nd4j.nativeblas.Nd4jCpu$NativeOps").getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The overloads that take these arguments, for Float, Double or Half. */
    List<Method> overloads(Object ops, String element) {
        return Arrays.stream(ops.getClass().getMethods())
                .filter(method -> method.getName().equals(name + element)
                        && method.getParameterCount() == arguments.length + 1)
                .filter(method -> IntStream.range(0, arguments.length)
                        .allMatch(at -> fits(arguments[at], method.getParameterTypes()[at + 1])))
                .collect(Collectors.toList());
    }

    private static boolean fits(Object argument, Class<?> type) {
        if (argument == null) {
            return !type.isPrimitive();
        }
        if (argument instanceof Object[]) {
            return type == PointerPointer.class;
        }
        if (argument instanceof Special) {
            return type == Pointer.class;
        }
        String kind = type.getSimpleName().toLowerCase(Locale.ROOT);
        if (argument.getClass().isArray()) {
            String stored = argument instanceof double[] ? "float|double|short" : argument.getClass().getComponentType()
                    .getName();
            return kind.matches("(" + stored + ")(\\[\\]|buffer|pointer)|pointer");
        }
        boolean scalar = argument instanceof Double && type == float.class;
        return scalar || MethodType.methodType(argument.getClass()).unwrap().returnType() == type;
    }

    /** Runs the Double overload on pointers. */
    @Override
    public double[][] run() {
        Object ops = ops();
        Predicate<Method> onPointers = method -> Arrays.stream(method.getParameterTypes())
                .allMatch(type -> type.isPrimitive() || Pointer.class.isAssignableFrom(type));
        return run(ops, overloads(ops, "Double").stream().filter(onPointers).findFirst().orElseThrow(), "Double");
    }

    /** Returns the result, if any, and then what each array holds afterwards. The first is always there. */
    double[][] run(Object ops, Method method, String element) {
        Memory memory = new Memory(element);
        try {
            Object[] passed = new Object[arguments.length + 1];
            passed[0] = new PointerPointer<>(new Pointer[EXTRA_POINTERS]);
            for (int at = 0; at < arguments.length; at++) {
                Object argument = arguments[at];
                passed[at + 1] = argument instanceof Special
                        ? ((Special) argument).make(ops, element, array -> (Pointer) memory.pass(array, Pointer.class))
                        : memory.pass(argument, method.getParameterTypes()[at + 1]);
            }
            Number result = (Number) method.invoke(ops, passed);
            Stream<double[]> returned = Stream.of(result == null ? new double[0] : new double[] {result.doubleValue()});
            return Stream.concat(returned, memory.readers.stream().map(Supplier::get)).toArray(double[][]::new);
        } catch (InvocationTargetException e) {
            throw new IllegalStateException(method + " threw " + e.getCause(), e.getCause());
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public String toString() {
        return name + Arrays.stream(arguments)
                .filter(argument -> argument instanceof Number || argument instanceof Boolean)
                .map(String::valueOf)
                .collect(Collectors.joining(", ", "(", ") of " + arguments.length));
    }

    /** The copies of one run's arrays. An array that is given twice is copied once. */
    private static final class Memory {
        final List<Supplier<double[]>> readers = new ArrayList<>();
        private final Map<Object, Object> passed = new IdentityHashMap<>();
        private final String element;

        Memory(String element) {
            this.element = element;
        }

        Object pass(Object argument, Class<?> type) {
            if (argument instanceof Object[]) {
                Stream<Object> entries = Arrays.stream((Object[]) argument).map(entry -> pass(entry, Pointer.class));
                return new PointerPointer<>(entries.toArray(Pointer[]::new));
            }
            if (argument == null || !argument.getClass().isArray()) {
                return argument instanceof Double && type == float.class ? (Object) ((Double) argument)
                        .floatValue() : argument;
            }
            if (!type.isInstance(passed.get(argument))) {
                passed.put(argument, copy(stored(argument), type));
            }
            return passed.get(argument);
        }

        private Object stored(Object values) {
            int length = Array.getLength(values);
            boolean narrowed = values instanceof double[] && !element.equals("Double");
            Class<?> narrow = element.equals("Half") ? short.class : float.class;
            Object stored = Array.newInstance(narrowed ? narrow : values.getClass().getComponentType(), length);
            for (int index = 0; index < length; index++) {
                if (!narrowed) {
                    Array.set(stored, index, Array.get(values, index));
                } else if (narrow == short.class) {
                    Array.setShort(stored, index,
                            (short) HalfIndexer.fromFloat((float) Array.getDouble(values, index)));
                } else {
                    Array.setFloat(stored, index, (float) Array.getDouble(values, index));
                }
            }
            return stored;
        }

        private Object copy(Object stored, Class<?> type) {
            try {
                if (!Pointer.class.isAssignableFrom(type)) {
                    readers.add(() -> widened(stored));
                    return type.isArray() ? stored : type.getMethod("wrap", stored.getClass()).invoke(null, stored);
                }
                String primitive = stored.getClass().getComponentType().getName();
                Class<?> pointerType = Class.forName("org.bytedeco.javacpp."
                        + Character.toUpperCase(primitive.charAt(0)) + primitive.substring(1) + "Pointer");
                Object pointer = pointerType.getConstructor(stored.getClass()).newInstance(stored);
                Method read = pointerType.getMethod("get", stored.getClass());
                readers.add(() -> {
                    try {
                        read.invoke(pointer, stored);
                    } catch (ReflectiveOperationException e) {
                        throw new IllegalStateException(e);
                    }
                    return widened(stored);
                });
                return pointer;
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        }

        private static double[] widened(Object stored) {
            double[] values = new double[Array.getLength(stored)];
            Arrays.setAll(values, index -> stored instanceof short[]
                    ? HalfIndexer.toFloat(((short[]) stored)[index])
                    : Array.getDouble(stored, index));
            return values;
        }
    }
}
