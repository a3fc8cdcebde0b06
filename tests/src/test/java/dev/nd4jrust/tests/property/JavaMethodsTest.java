package dev.nd4jrust.tests.property;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.nd4jrust.tests.ChildJvm;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.blas.Lapack;
import org.nd4j.linalg.api.blas.Level1;
import org.nd4j.linalg.api.blas.Level2;
import org.nd4j.linalg.api.blas.Level3;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.NDArrayFactory;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Calls each method of the interfaces that the backend implements with seeded random arguments, valid and not. It may
 * return or throw. It must not panic, print, write outside its arrays, or write and then throw.
 */
final class JavaMethodsTest {
    @Test
    void noArgumentsDoHarm() {
        ChildJvm jvm = ChildJvm.with("-Xmx256m", "-Dorg.bytedeco.javacpp.maxbytes=64m", "-XX:TieredStopAtLevel=1");
        assertEquals("", jvm.run(Program.class, "0", "100"));
    }

    @Test
    void aRunningSumTakesAnyShapeAndIsExact() {
        INDArray rows = Nd4j.createFromArray(1.0, 2, 3, 4, 5, 6).reshape(1, 1, 2, 3);
        assertEquals(Nd4j.createFromArray(1.0, 3, 6, 4, 9, 15).reshape(1, 1, 2, 3), rows.cumsum(3));
        assertEquals(Nd4j.createFromArray(1.0, 2, 3, 5, 7, 9).reshape(1, 1, 2, 3), rows.cumsum(2));
        assertEquals(rows, rows.cumsum(1));
        assertEquals(Nd4j.createFromArray(1.0, 3, 6, 10, 15, 21), rows.cumsum(Integer.MAX_VALUE));
        assertEquals((1L << 60) + 1, Nd4j.createFromArray(1L << 60, 1L).reshape(1, 2).cumsum(0).getLong(0, 1));
    }

    @Test
    void anAxisBeforeTheFirstHasNoSize() {
        INDArray matrix = Nd4j.zeros(2, 3);
        assertEquals(2, matrix.size(-2));
        assertThrows(IllegalArgumentException.class, () -> matrix.size(-3));
    }

    /** Prints the first fault of each method. It takes the first case's number, and the cases for each method. */
    static final class Program {
        /**
         * The first five change what memory an array stands for, and {@code putScalarUnsafe} addresses its buffer.
         * {@code putWhere} uses an argument for its mask, and {@code toString} takes any number of digits.
         */
        private static final Set<String> LEFT_OUT = Set.of("setShape", "setStride", "setShapeAndStride", "setOrder",
                "markAsCompressed", "putScalarUnsafe", "putWhere", "toString");

        private static long returned;
        private static long threw;

        private Program() {
        }

        public static void main(String[] args) throws IllegalAccessException {
            int first = Integer.parseInt(args[0]);
            int cases = Integer.parseInt(args[1]);
            for (Class<?> type : List.of(INDArray.class, NDArrayFactory.class, Level1.class, Level2.class,
                    Level3.class, Lapack.class)) {
                for (Method method : methods(type)) {
                    for (int number = first; number < first + cases; number++) {
                        if (!behaves(method, number)) {
                            break;
                        }
                    }
                }
            }
            System.err.println(returned + " calls returned, and " + threw + " threw");
        }

        private static List<Method> methods(Class<?> type) {
            return Arrays.stream(type.getMethods())
                    .filter(method -> !Modifier.isStatic(method.getModifiers()) && method.getParameterCount() > 0)
                    .filter(method -> !LEFT_OUT.contains(method.getName()))
                    .filter(method -> Arrays.stream(method.getParameterTypes()).allMatch(RandomArguments::canMake))
                    .sorted(Comparator.comparing(Method::toString))
                    .collect(Collectors.toList());
        }

        private static Object receiver(Class<?> type, RandomArguments source) {
            if (type == INDArray.class) {
                return source.make(type);
            }
            List<Object> services = List.of(Nd4j.factory(), Nd4j.getBlasWrapper().level1(),
                    Nd4j.getBlasWrapper().level2(), Nd4j.getBlasWrapper().level3(), Nd4j.getBlasWrapper().lapack());
            return services.stream().filter(type::isInstance).findFirst().orElseThrow();
        }

        private static boolean behaves(Method method, int number) throws IllegalAccessException {
            RandomArguments source = new RandomArguments(method.toString().hashCode() + number);
            Object receiver = receiver(method.getDeclaringClass(), source);
            Object[] arguments;
            try {
                arguments = Arrays.stream(method.getParameterTypes()).map(source::make).toArray();
            } catch (IllegalArgumentException | IllegalStateException | ArithmeticException refusedByNdArrayIndex) {
                return true;
            }
            String call = describe(receiver) + "." + method.getName() + describe(arguments);
            String fault = fault(method, receiver, arguments, source.arrays());
            if (fault != null) {
                System.out.println("Case " + number + ", " + call + ": " + fault);
            }
            return fault == null;
        }

        private static String fault(Method method, Object receiver, Object[] arguments, List<GuardedArray> arrays)
                throws IllegalAccessException {
            try {
                method.invoke(receiver, arguments);
                returned++;
            } catch (InvocationTargetException wrapper) {
                threw++;
                Throwable thrown = wrapper.getCause();
                if (String.valueOf(thrown.getMessage()).contains("internal error")) {
                    return "panicked: " + thrown;
                }
                if (arrays.stream().anyMatch(array -> array.hasChanged(true))) {
                    return "wrote before it threw " + thrown;
                }
            }
            return arrays.stream().anyMatch(array -> array.hasChanged(false)) ? "wrote outside an array" : null;
        }

        private static String describe(Object value) {
            if (value instanceof INDArray) {
                INDArray array = (INDArray) value;
                return array.dataType() + Arrays.toString(array.shape()) + Arrays.toString(array.stride());
            }
            if (value instanceof Object[]) {
                return Arrays.stream((Object[]) value)
                        .map(Program::describe)
                        .collect(Collectors.joining(", ", "(", ")"));
            }
            return value.getClass().isArray() ? Arrays.deepToString(new Object[] {value}) : value.toString();
        }
    }
}
