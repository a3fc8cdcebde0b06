package dev.nd4jrust.tests.ops;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.nd4jrust.tests.graph.Twin;
import dev.nd4jrust.tests.reference.Values;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** Each record's op gives the same in a planned SameDiff graph as in an interpreted one. */
final class PlannedOpsTest {
    /** These read the root word of their generator, which SameDiff's sessions each choose at random, or they print. */
    private static final Set<String> LEFT_OUT =
            Set.of("get_seed", "random_poisson", "print_affinity", "print_variable");

    @TestFactory
    Stream<DynamicTest> records() {
        return Records.families().stream().flatMap(family -> family.records().stream())
                .filter(record -> record.refusal == null && !LEFT_OUT.contains(record.name))
                .filter(record -> suitsAGraph(record.call(record.floatTypes.get(0), 1)))
                .map(record -> dynamicTest(record.toString(), () -> {
                    check(record, input -> false);
                    check(record, input -> !input.type().isFPType());
                    check(record, input -> true);
                }));
    }

    /** Plans have no strings and no empty results, and SameDiff gives an op its own generator, with any seed. */
    private static boolean suitsAGraph(OpCall call) {
        if (call.updated() > 0 || !call.given().isEmpty()) {
            return false;
        }
        List<Values> results = call.runUnchecked();
        long afterwards = Nd4j.getRandom().nodeState();
        Nd4j.getRandom().setSeed(Nd4j.getRandom().rootState());
        boolean draws = afterwards != Nd4j.getRandom().nodeState();
        return !draws && !results.isEmpty() && results.stream().allMatch(result -> result.length() > 0)
                && Stream.concat(call.inputs().stream(), results.stream())
                        .noneMatch(array -> array.type() == DataType.UTF8);
    }

    /** The inputs that are no constants reach the op through a permutation, which a plan makes a view. */
    private static void check(OpRecord record, Predicate<Values> constant) {
        OpCall call = record.call(record.floatTypes.get(0), 1);
        SameDiff graph = SameDiff.create();
        Map<String, INDArray> placeholders = new HashMap<>();
        SDVariable[] inputs = new SDVariable[call.inputs().size()];
        for (int k = 0; k < inputs.length; k++) {
            INDArray array = call.inputs().get(k).toArray();
            if (constant.test(call.inputs().get(k))) {
                inputs[k] = graph.constant(array);
            } else if (array.rank() < 2 || array.isEmpty()) {
                inputs[k] = graph.placeHolder("in" + k, array.dataType());
                placeholders.put("in" + k, array);
            } else {
                int[] reversed = IntStream.range(0, array.rank()).map(axis -> array.rank() - 1 - axis).toArray();
                inputs[k] = graph.placeHolder("in" + k, array.dataType()).permute(reversed);
                placeholders.put("in" + k, array.permute(reversed).dup('c'));
            }
        }
        SDVariable[] outputs = node(record.name, call, graph, inputs).outputVariables();
        Twin twin = new Twin(graph, Arrays.stream(outputs).map(SDVariable::name).toArray(String[]::new));
        assertTrue(twin.settles(placeholders), "planned");
    }

    private static DynamicCustomOp node(String name, OpCall call, SameDiff graph, SDVariable[] inputs) {
        List<DataType> types = call.runUnchecked().stream().map(Values::type).collect(Collectors.toList());
        DynamicCustomOp op = new DynamicCustomOp(name, graph, inputs, false) {
            @Override
            public String opName() {
                return name;
            }

            @Override
            public int getNumOutputs() {
                return types.size();
            }

            @Override
            public List<DataType> calculateOutputDataTypes(List<DataType> inputTypes) {
                return types;
            }
        };
        op.addIArgument(call.arguments().ints);
        op.addTArgument(call.arguments().reals);
        op.addBArgument(call.arguments().bools);
        op.addDArgument(call.arguments().types);
        return op;
    }
}
