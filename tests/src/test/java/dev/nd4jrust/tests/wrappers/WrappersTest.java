package dev.nd4jrust.tests.wrappers;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.nd4jrust.tests.reference.Agreement;
import dev.nd4jrust.tests.reference.Values;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.function.Executable;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.validation.OpValidation;
import org.nd4j.autodiff.validation.TestCase;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Calls every overload of nd4j-api's wrappers, on arrays and in SameDiff. {@code -Dops=REGEX} picks some by name. */
final class WrappersTest {
    private static final List<Wrapper> WRAPPERS = Stream.of(new ElementwiseTables(), new ReductionTables(),
                    new ShapeTables(), new AlgebraTables(), new LossTables(), new NetworkTables(), new ImageTables())
            .flatMap(tables -> tables.wrappers().stream())
            .collect(Collectors.toList());

    /** The wrappers whose ops have no gradient in nd4j-api, in some overloads at least. */
    private static final String NO_GRADIENT = "adjust(Contrast|Hue|Saturation)|cholesky|clipByAvgNorm|col2Im"
            + "|embeddingLookup|extractImagePatches|gatherNd|(gru|lstm)Cell|(hsv|yiq|yuv)ToRgb|rgbTo(Hsv|Yiq|Yuv)"
            + "|imageResize|logdet|lstsq|lu|matrixBandPart|matrixDeterminant|normalizeMoments|qr|repeat"
            + "|resizeBi(Cubic|Linear)|(sigmoid|softmax)Derivative|solve|splitV|svd|tensorMmul|topK|triangularSolve"
            + "|where";

    @TestFactory
    Stream<DynamicTest> eachGivesWhatItsJavadocSays() {
        return WRAPPERS.stream()
                .filter(wrapper -> wrapper.name.matches(System.getProperty("ops", ".*")))
                .flatMap(wrapper -> wrapper.forms.stream()
                        .filter(form -> applies(wrapper, form))
                        .map(form -> test(wrapper, form)));
    }

    @Test
    void everyOverloadIsCalled() {
        Set<Method> called = new HashSet<>();
        for (Wrapper wrapper : WRAPPERS) {
            called.add(wrapper.eagerMethod());
            if (wrapper.namespace.graphClass != null) {
                called.addAll(List.of(wrapper.graphMethod(false), wrapper.graphMethod(true)));
            }
        }
        // Nd4j's other methods create, read and write arrays, and have tests of their own.
        List<String> missed = Arrays.stream(Namespace.values()).filter(namespace -> namespace != Namespace.ND4J)
                .flatMap(namespace -> Stream.of(namespace.eagerClass, namespace.graphClass))
                .filter(owner -> owner != null)
                .flatMap(owner -> Arrays.stream(owner.getDeclaredMethods()))
                .filter(method -> Modifier.isPublic(method.getModifiers()) && !called.contains(method))
                .map(Method::toString)
                .collect(Collectors.toList());
        assertEquals(List.of(), missed);
    }

    /** nd4j-api's validation insists that a graph is loaded with the classes that it was built from. */
    @Test
    void aGraphWithARepairedGradientPassesOpValidation() {
        SameDiff graph = SameDiff.create();
        graph.gather("y", graph.var("x", Nd4j.createFromArray(5f, 6f)), new int[] {1, 1, 0}, 0);
        assertNull(OpValidation.validate(new TestCase(graph).gradientCheck(false)
                .expected("y", Nd4j.createFromArray(6f, 6f, 5f))));
    }

    /** Only real results of real variables have gradients. */
    private static boolean applies(Wrapper wrapper, Form form) {
        if (form != Form.GRADIENT && form != Form.AS_LOSS || wrapper.failures.containsKey(form)) {
            return true;
        }
        Graph graph = assertDoesNotThrow(() -> new Graph(wrapper, null), wrapper::toString);
        return !graph.variables.isEmpty() && graph.outputs.stream().anyMatch(output -> output.dataType().isFPType());
    }

    private static DynamicTest test(Wrapper wrapper, Form form) {
        Executable run = Map.<Form, Executable>of(
                Form.EAGER, () -> checkEager(wrapper),
                Form.GRAPH, () -> checkGraph(wrapper),
                Form.LOADED, () -> checkLoaded(wrapper),
                Form.GRADIENT, () -> checkGradient(wrapper, true),
                Form.AS_LOSS, () -> checkGradient(wrapper, false)).get(form);
        Class<? extends Throwable> failure = wrapper.failures.get(form);
        return dynamicTest(form + " " + wrapper, failure == null ? run : () -> assertThrows(failure, run));
    }

    private static void checkEager(Wrapper wrapper) throws Throwable {
        List<Values> given = new ArrayList<>();
        List<INDArray> arrays = new ArrayList<>();
        Nd4j.getRandom().setSeed(1);
        List<INDArray> results = wrapper.invoke(wrapper.eagerMethod(), wrapper.namespace.eager.get(), null,
                INDArray.class, values -> {
                    given.add(values);
                    arrays.add(values.toArray());
                    return arrays.get(arrays.size() - 1);
                });
        wrapper.check(Values.ofAll(results.toArray(new INDArray[0])));
        for (int k = 0; k < given.size() && !wrapper.overwrites; k++) {
            Agreement.assertAgree("array " + k + " afterwards", given.get(k), Values.of(arrays.get(k)));
        }
    }

    private static void checkGraph(Wrapper wrapper) throws Throwable {
        Graph unnamed = new Graph(wrapper, null);
        wrapper.check(unnamed.evaluate());
        String[] names = IntStream.range(0, unnamed.outputs.size()).mapToObj(k -> "y" + k).toArray(String[]::new);
        boolean several = wrapper.graphMethod(true).getParameterTypes()[0] == String[].class;
        Graph named = new Graph(wrapper, several ? names : names[0]);
        wrapper.check(named.evaluate());
        if (!wrapper.overwrites) {
            named.variables.forEach((variable, values) ->
                    Agreement.assertAgree(variable.name() + " afterwards", values, Values.of(variable.getArr())));
        }
    }

    private static void checkLoaded(Wrapper wrapper) throws Throwable {
        Graph graph = new Graph(wrapper, null);
        wrapper.check(graph.evaluate(SameDiff.fromFlatBuffers(graph.sameDiff.asFlatBuffers(false))));
    }

    private static void checkGradient(Wrapper wrapper, boolean weighted) throws Throwable {
        Graph graph = new Graph(wrapper, null);
        List<Values> results = graph.evaluate();
        SDVariable loss = null;
        for (int k = 0; k < results.size(); k++) {
            SDVariable output = graph.outputs.get(k);
            if (output.dataType().isFPType() && !weighted) {
                loss = output;
            } else if (output.dataType().isFPType()) {
                Values weights = Tables.noise(k + 1, results.get(k).shape()).as(output.dataType());
                SDVariable term = output.mul(graph.sameDiff.constant(weights.toArray())).sum();
                loss = loss == null ? term : loss.add(term);
            }
        }
        try {
            Gradients.assertMatchDifferences(loss, graph.variables.keySet().toArray(new SDVariable[0]));
        } catch (UnsupportedOperationException undefined) {
            // This is how an op of nd4j-api says that it has no gradient.
            if (!wrapper.name.matches(NO_GRADIENT) || !undefined.getStackTrace()[0].getMethodName().equals("doDiff")) {
                throw undefined;
            }
        }
    }

    /** A graph that holds one call. */
    private static final class Graph {
        final SameDiff sameDiff = SameDiff.create();
        final Map<SDVariable, Values> variables = new LinkedHashMap<>();
        final List<SDVariable> outputs;

        Graph(Wrapper wrapper, Object label) throws Throwable {
            outputs = wrapper.invoke(wrapper.graphMethod(label != null), wrapper.namespace.inGraph.apply(sameDiff),
                    label, SDVariable.class, values -> {
                        if (values.type() != DataType.DOUBLE || wrapper.constants.contains(values)) {
                            return sameDiff.constant(values.toArray());
                        }
                        SDVariable variable = sameDiff.var("x" + variables.size(), values.toArray());
                        variables.put(variable, values);
                        return variable;
                    });
        }

        List<Values> evaluate() {
            return evaluate(sameDiff);
        }

        List<Values> evaluate(SameDiff copy) {
            Nd4j.getRandom().setSeed(1);
            String[] names = outputs.stream().map(SDVariable::name).toArray(String[]::new);
            Map<String, INDArray> results = copy.output(Map.of(), names);
            return Arrays.stream(names).map(results::get).filter(Objects::nonNull).map(Values::of)
                    .collect(Collectors.toList());
        }
    }
}
