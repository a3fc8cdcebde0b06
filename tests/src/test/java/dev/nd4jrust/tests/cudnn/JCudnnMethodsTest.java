package dev.nd4jrust.tests.cudnn;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnHandle;
import jcuda.jcudnn.cudnnRuntimeTag;
import jcuda.jcudnn.cudnnStatus;
import jcuda.jcudnn.cudnnTensorDescriptor;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaEvent_t;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Every method of the stock JCudnn class, with arguments that must not bring the JVM down. */
final class JCudnnMethodsTest {
    private static final List<Method> METHODS = Stream.of(JCudnn.class.getMethods())
            .filter(method -> method.getName().startsWith("cudnn"))
            .sorted(Comparator.comparing(Method::getName))
            .collect(Collectors.toList());

    /** They can only report that they are not supported. */
    private static final Set<String> CALLBACKS = Set.of("cudnnSetCallback", "cudnnGetCallback");

    private static final int RANDOM_ROUNDS = 20;
    private static final int[] NUMBERS = {0, 0, 1, 1, 1, 1, 2, 3, 4, -1, Integer.MAX_VALUE, Integer.MIN_VALUE};

    /** A descriptor of each class, set to something where a single call can do that. */
    private final Map<Class<?>, NativePointerObject> live = new HashMap<>();

    private final Pointer memory = new Pointer();

    @BeforeEach
    void allocate() {
        JCudnn.setExceptionsEnabled(false);
        JCuda.cudaMalloc(memory, 4096);
        JCuda.cudaMemset(memory, 0, 4096);
    }

    @AfterEach
    void free() {
        JCuda.cudaFree(memory);
    }

    private static boolean isDescriptor(Class<?> type) {
        return NativePointerObject.class.isAssignableFrom(type) && type.getName().contains("jcudnn")
                && type != cudnnRuntimeTag.class;
    }

    private static boolean takes(Method method, Predicate<Class<?>> kind) {
        return Stream.of(method.getParameterTypes()).anyMatch(kind) && !CALLBACKS.contains(method.getName());
    }

    private static Object invoke(Method method, Function<Class<?>, Object> argument) {
        try {
            return method.invoke(null, Stream.of(method.getParameterTypes()).map(argument).toArray());
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(method.getName() + " threw", e);
        }
    }

    private static Object number(Class<?> type, int value) {
        return type.isPrimitive() ? value : null;
    }

    /** Returns an object of a descriptor's class that holds the handle of another. */
    private static NativePointerObject holding(Class<?> type, NativePointerObject other) {
        try {
            NativePointerObject object = (NativePointerObject) type.getConstructor().newInstance();
            Field handle = NativePointerObject.class.getDeclaredField("nativePointer");
            handle.setAccessible(true);
            handle.setLong(object, handle.getLong(other));
            return object;
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    private NativePointerObject liveOf(Class<?> type) {
        if (!live.containsKey(type)) {
            NativePointerObject created = holding(type, new Pointer());
            live.put(type, created);
            for (String verb : List.of("Create", "Set")) {
                METHODS.stream()
                        .filter(method -> method.getName().contains(verb) && takes(method, type::equals))
                        .filter(method -> subject(method) == type)
                        .forEach(method -> invoke(method, this::plausible));
            }
        }
        return live.get(type);
    }

    /** Returns the class of what a method creates, which is its last descriptor, or else of its first parameter. */
    private static Class<?> subject(Method method) {
        Stream<Class<?>> types = Stream.of(method.getParameterTypes());
        return method.getName().contains("Create")
                ? types.filter(JCudnnMethodsTest::isDescriptor).reduce((first, second) -> second).orElseThrow()
                : types.findFirst().orElseThrow();
    }

    /** Returns an argument with which many calls succeed: 1 is DOUBLE, and fits most enums and sizes. */
    private Object plausible(Class<?> type) {
        if (type == Pointer.class) {
            return memory.withByteOffset(0);
        }
        if (type.isArray()) {
            return filled(type, 8);
        }
        return isDescriptor(type) ? liveOf(type) : number(type, 1);
    }

    private Object filled(Class<?> type, int length) {
        Object array = Array.newInstance(type.getComponentType(), length);
        IntStream.range(0, length).forEach(index -> Array.set(array, index, plausible(type.getComponentType())));
        return array;
    }

    @Test
    void nullsAreRefusedOrDestroyNothing() {
        assertEquals(263, METHODS.size());
        for (Method method : METHODS) {
            Object status = invoke(method, type -> number(type, 0));
            String name = method.getName();
            if (CALLBACKS.contains(name)) {
                assertEquals(cudnnStatus.CUDNN_STATUS_NOT_SUPPORTED, status);
            } else if (method.getReturnType() == int.class) {
                boolean harmless = name.endsWith("VersionCheck")
                        || name.contains("Destroy") && !name.endsWith("Performance");
                assertEquals(harmless ? cudnnStatus.CUDNN_STATUS_SUCCESS : cudnnStatus.CUDNN_STATUS_BAD_PARAM, status,
                        name);
            }
        }
    }

    @Test
    void destroyedAndMistypedDescriptorsAreRefused() {
        cudnnTensorDescriptor destroyed = new cudnnTensorDescriptor();
        JCudnn.cudnnCreateTensorDescriptor(destroyed);
        JCudnn.cudnnDestroyTensorDescriptor(destroyed);
        cudaEvent_t event = new cudaEvent_t();
        JCuda.cudaEventCreate(event);
        for (NativePointerObject bad : List.of(destroyed, event)) {
            for (Method method : METHODS) {
                if (takes(method, JCudnnMethodsTest::isDescriptor) && !method.getName().contains("Create")) {
                    Object status = invoke(method, type -> isDescriptor(type) ? holding(type, bad) : plausible(type));
                    assertEquals(cudnnStatus.CUDNN_STATUS_BAD_PARAM, status, method.getName());
                }
            }
        }
        JCuda.cudaEventDestroy(event);
    }

    @Test
    void emptyArraysAreRefused() {
        for (Method method : METHODS) {
            if (takes(method, Class::isArray)) {
                Object status = invoke(method, type -> type.isArray() ? filled(type, 0) : plausible(type));
                assertNotEquals(cudnnStatus.CUDNN_STATUS_SUCCESS, status, method.getName());
            }
        }
    }

    @Test
    void buffersTooSmallForTheirDescriptorsAreRefused() {
        for (Method method : METHODS) {
            if (takes(method, Pointer.class::equals) && takes(method, cudnnTensorDescriptor.class::equals)
                    && !method.getName().equals("cudnnGetMultiHeadAttnWeights")) {
                Object status = invoke(method,
                        type -> type == Pointer.class ? memory.withByteOffset(4095) : plausible(type));
                assertEquals(cudnnStatus.CUDNN_STATUS_BAD_PARAM, status, method.getName());
            }
        }
    }

    /** A panic would come out as an exception, and fail this. */
    @Test
    void randomArgumentsGiveAStatus() {
        Random random = new Random(1);
        Set<Object> statuses = Set.of(cudnnStatus.CUDNN_STATUS_SUCCESS, cudnnStatus.CUDNN_STATUS_NOT_INITIALIZED,
                cudnnStatus.CUDNN_STATUS_BAD_PARAM, cudnnStatus.CUDNN_STATUS_NOT_SUPPORTED);
        for (int round = 0; round < RANDOM_ROUNDS; round++) {
            live.clear();
            List<Method> order = new ArrayList<>(METHODS);
            Collections.shuffle(order, random);
            order.removeIf(method -> method.getReturnType() != int.class);
            order.removeIf(method -> method.getName().matches(".*(Create|Destroy).*"));
            for (Method method : order) {
                Object status = invoke(method, type -> randomOf(type, random));
                assertTrue(statuses.contains(status), method.getName() + " gave " + status + " in round " + round);
            }
        }
    }

    private Object randomOf(Class<?> type, Random random) {
        if (random.nextInt(4) > 0) {
            // Some of the pointers must lead to the host for a call to get past its scaling factors.
            return type == Pointer.class && random.nextInt(3) == 0 ? Pointer.to(new double[] {1}) : plausible(type);
        }
        if (type == int[].class) {
            return random.ints(random.nextInt(9), 0, NUMBERS.length).map(index -> NUMBERS[index]).toArray();
        }
        if (type == Pointer.class) {
            return memory.withByteOffset(NUMBERS[random.nextInt(NUMBERS.length)]);
        }
        return type == cudnnHandle.class ? liveOf(type) : number(type, NUMBERS[random.nextInt(NUMBERS.length)]);
    }
}
