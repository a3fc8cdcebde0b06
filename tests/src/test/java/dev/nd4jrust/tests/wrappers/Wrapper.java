package dev.nd4jrust.tests.wrappers;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.nd4jrust.tests.reference.Agreement;
import dev.nd4jrust.tests.reference.Values;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.commons.lang3.ClassUtils;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * One call of a wrapper, and what its Javadoc says it gives. Among the arguments, a {@link Values} stands for an array
 * or a variable, as the form needs. Their types pick the overload.
 */
final class Wrapper {
    final Namespace namespace;
    final String name;
    final Object[] arguments;
    final Set<Form> forms = EnumSet.allOf(Form.class);
    /** The forms that are out of a backend's reach, and how each fails. docs/differences.md has the causes. */
    final Map<Form, Class<? extends Throwable>> failures = new HashMap<>();
    final List<Values> constants = new ArrayList<>();
    boolean overwrites;
    private Consumer<List<Values>> check;

    Wrapper(Namespace namespace, String name, Object... arguments) {
        this.namespace = namespace;
        this.name = name;
        this.arguments = arguments.clone();
        if (namespace.graphClass == null) {
            forms.retainAll(Set.of(Form.EAGER));
        }
    }

    /** The results' shapes and elements. Their types must match too, unless the expected one is DOUBLE. */
    Wrapper gives(Values... expected) {
        return gives(() -> List.of(expected));
    }

    Wrapper gives(Supplier<List<Values>> expected) {
        return satisfies(results -> assertResults(expected.get(), results));
    }

    Wrapper satisfies(Consumer<List<Values>> assertions) {
        check = assertions;
        return this;
    }

    /** Leaves real arguments, such as labels and masks, out of the gradient. */
    Wrapper holding(Values... fixed) {
        constants.addAll(List.of(fixed));
        return this;
    }

    /** For a result that is random, or no function of the reals given. */
    Wrapper withoutGradient() {
        forms.removeAll(Set.of(Form.GRADIENT, Form.AS_LOSS));
        return this;
    }

    /** For a wrapper that is documented to write into an argument. */
    Wrapper overwriting() {
        overwrites = true;
        return this;
    }

    Wrapper throwsIn(Form... refused) {
        Arrays.stream(refused).forEach(form -> failures.put(form, RuntimeException.class));
        return this;
    }

    Wrapper throwsInGraph() {
        return throwsIn(Form.GRAPH, Form.LOADED, Form.GRADIENT, Form.AS_LOSS);
    }

    Wrapper wrongGradient() {
        return wrongIn(Form.GRADIENT, Form.AS_LOSS);
    }

    Wrapper wrongIn(Form... wrong) {
        Arrays.stream(wrong).forEach(form -> failures.put(form, AssertionError.class));
        return this;
    }

    void check(List<Values> results) {
        check.accept(results);
    }

    private static void assertResults(List<Values> expected, List<Values> results) {
        assertEquals(expected.size(), results.size(), "number of results");
        for (int k = 0; k < expected.size(); k++) {
            Values want = expected.get(k);
            Values got = results.get(k);
            assertArrayEquals(want.shape(), got.shape(), "result " + k + " is " + got + ", not " + want);
            if (want.type() != DataType.DOUBLE) {
                assertEquals(want.type(), got.type(), "type of result " + k);
            }
            Agreement.assertReals("result " + k, want.reals(), got.reals(), 1e-5);
        }
    }

    Method eagerMethod() {
        return overload(namespace.eagerClass, INDArray.class, 0);
    }

    Method graphMethod(boolean named) {
        return overload(namespace.graphClass, SDVariable.class, named ? 1 : 0);
    }

    private Method overload(Class<?> owner, Class<?> arrayClass, int skipped) {
        List<Method> matches = Arrays.stream(owner.getDeclaredMethods())
                .filter(method -> method.getName().equals(name) && accepts(method, arrayClass, skipped))
                .collect(Collectors.toList());
        assertEquals(1, matches.size(), () -> this + " fits " + matches);
        return matches.get(0);
    }

    private boolean accepts(Method method, Class<?> arrayClass, int skipped) {
        Class<?>[] types = method.getParameterTypes();
        boolean fits = types.length == skipped + arguments.length
                && (skipped == 0 || types[0] == String.class || types[0] == String[].class);
        for (int k = 0; fits && k < arguments.length; k++) {
            Class<?> type = types[skipped + k];
            Object argument = arguments[k];
            if (argument == null || argument instanceof Values) {
                fits = type == arrayClass;
            } else if (argument instanceof Values[]) {
                fits = type.getComponentType() == arrayClass;
            } else if (argument instanceof Weights) {
                fits = type == ((Weights) argument).type;
            } else {
                fits = ClassUtils.primitiveToWrapper(type).isInstance(argument);
            }
        }
        return fits;
    }

    /** Calls an overload, with an array or variable from {@code make} for each {@link Values}. */
    <T> List<T> invoke(Method method, Object receiver, Object label, Class<T> arrayClass, Function<Values, T> make)
            throws Throwable {
        List<Object> bound = new ArrayList<>();
        if (label != null) {
            bound.add(label);
        }
        for (Object argument : arguments) {
            bound.add(bind(argument, arrayClass, make));
        }
        try {
            Object result = method.invoke(receiver, bound.toArray());
            if (method.getReturnType() == void.class) {
                result = bound.get(0);
            } else if (result instanceof Number) {
                result = Tables.scalar(((Number) result).doubleValue()).toArray();
            }
            Object[] results = result instanceof Object[] ? (Object[]) result : new Object[] {result};
            return Arrays.stream(results).filter(Objects::nonNull).map(arrayClass::cast).collect(Collectors.toList());
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private static <T> Object bind(Object argument, Class<T> arrayClass, Function<Values, T> make)
            throws ReflectiveOperationException {
        if (argument instanceof Values) {
            return make.apply((Values) argument);
        }
        if (argument instanceof Values[]) {
            return Arrays.stream((Values[]) argument).map(make)
                    .toArray(length -> (Object[]) Array.newInstance(arrayClass, length));
        }
        if (argument instanceof int[]) {
            return ((int[]) argument).clone();
        }
        return argument instanceof Weights ? ((Weights) argument).bind(arrayClass, make) : argument;
    }

    @Override
    public String toString() {
        return Arrays.stream(arguments).map(argument -> Arrays.deepToString(new Object[] {argument}))
                .map(text -> text.substring(1, Math.min(text.length() - 1, 32)))
                .collect(Collectors.joining(", ", namespace + " " + name + "(", ")"));
    }

    /** The weights of a recurrent op. Each such class has a variable and then an array for every weight. */
    static final class Weights {
        private final Class<?> type;
        private final Values[] values;

        Weights(Class<?> type, Values... values) {
            this.type = type;
            this.values = values.clone();
        }

        private Object bind(Class<?> arrayClass, Function<Values, ?> make) throws ReflectiveOperationException {
            Object[] fields = new Object[2 * values.length];
            for (int k = 0; k < values.length; k++) {
                fields[2 * k + (arrayClass == INDArray.class ? 1 : 0)] =
                        values[k] == null ? null : make.apply(values[k]);
            }
            Constructor<?> constructor = type.getDeclaredConstructors()[0];
            constructor.setAccessible(true);
            return constructor.newInstance(fields);
        }
    }
}
