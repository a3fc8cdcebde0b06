package dev.nd4jrust.nativeops;

import com.google.flatbuffers.FlatBufferBuilder;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.VariableType;
import org.nd4j.autodiff.samediff.serde.FlatBuffersMapper;
import org.nd4j.graph.FlatGraph;
import org.nd4j.graph.FlatResult;
import org.nd4j.graph.FlatVariable;
import org.nd4j.graph.IntPair;
import org.nd4j.graph.OutputMode;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * A FlatBuffers graph, which SameDiff reads and runs. Unlike the others in this package, its arrays are those of the
 * backend that ND4J has chosen.
 */
final class FlatGraphRunner {
    static final Map<Long, FlatGraphRunner> STORED = new ConcurrentHashMap<>();

    private final long id;
    private final SameDiff graph;
    private final Map<String, int[]> variableIds = new LinkedHashMap<>();
    private final List<String> outputs;

    /** A variable's value after a run. */
    static final class Result {
        final String name;
        final int node;
        final int index;
        final INDArray array;

        Result(String name, int[] id, INDArray array) {
            this.name = name;
            node = id[0];
            index = id[1];
            this.array = array;
        }
    }

    /** FlatBuffers do not say how long they are, so a pointer without a limit is trusted. */
    FlatGraphRunner(Pointer flatBuffer) {
        CallerMemory.checked(flatBuffer, 1, Long.BYTES, "the graph");
        ByteBuffer bytes = CallerMemory.bytes(flatBuffer, Math.min(CallerMemory.room(flatBuffer), Integer.MAX_VALUE),
                "the graph");
        try {
            FlatGraph flat = FlatGraph.getRootAsFlatGraph(bytes.duplicate());
            id = flat.id();
            for (int variable = 0; variable < flat.variablesLength(); variable++) {
                IntPair pair = flat.variables(variable).id();
                variableIds.put(flat.variables(variable).name(), new int[] {pair.first(), pair.second()});
            }
            graph = SameDiff.fromFlatBuffers(bytes, false);
            outputs = outputsOf(flat);
        } catch (IOException | RuntimeException cause) {
            throw new IllegalArgumentException("the graph cannot be read: " + cause, cause);
        } finally {
            Reference.reachabilityFence(flatBuffer);
        }
    }

    /** Every variable, or those that the graph lists, or those that no op reads, as its configuration says. */
    private List<String> outputsOf(FlatGraph flat) {
        byte mode = flat.configuration() == null ? OutputMode.IMPLICIT : flat.configuration().outputMode();
        boolean explicit = mode == OutputMode.EXPLICIT || mode == OutputMode.EXPLICIT_AND_IMPLICIT;
        Set<String> listed = new HashSet<>();
        for (int output = 0; explicit && output < flat.outputsLength(); output++) {
            listed.add(nameOf(flat.outputs(output).first(), flat.outputs(output).second()));
        }
        Predicate<String> wanted = name -> mode == OutputMode.VARIABLE_SPACE || listed.contains(name)
                || mode != OutputMode.EXPLICIT && isLeaf(name);
        return variableIds.keySet().stream().filter(wanted).collect(Collectors.toList());
    }

    private boolean isLeaf(String name) {
        List<String> readers = graph.getVariables().get(name).getInputsForOp();
        return graph.getVariable(name).getVariableType() == VariableType.ARRAY
                && (readers == null || readers.isEmpty());
    }

    private String nameOf(long node, int index) {
        return variableIds.entrySet().stream()
                .filter(entry -> entry.getValue()[0] == node && entry.getValue()[1] == index)
                .map(Map.Entry::getKey)
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("the graph has no variable " + node + ":" + index));
    }

    /** Runs the graph with other values for the variables that have these ids. The graph keeps its own. */
    synchronized List<Result> run(long[] inputIds, INDArray[] inputs) {
        Map<String, INDArray> placeholders = new HashMap<>();
        Map<String, INDArray> replaced = new HashMap<>();
        MemoryWorkspace outside = Nd4j.getMemoryManager().scopeOutOfWorkspaces();
        try (outside) {
            for (int input = 0; input < inputs.length; input++) {
                SDVariable variable = graph.getVariable(nameOf(inputIds[input], 0));
                if (variable.isPlaceHolder()) {
                    placeholders.put(variable.name(), chosenBackends(inputs[input]));
                } else if (variable.getVariableType() == VariableType.ARRAY) {
                    throw new IllegalArgumentException("variable " + variable.name()
                            + " is an op's output, not an input");
                } else {
                    replaced.putIfAbsent(variable.name(), variable.getArr().dup());
                    graph.associateArrayWithVariable(chosenBackends(inputs[input]), variable);
                }
            }
            Map<String, INDArray> values = outputs.isEmpty() ? Map.of() : graph.output(placeholders, outputs);
            return outputs.stream()
                    .map(name -> new Result(name, variableIds.get(name), values.get(name).dup('c')))
                    .collect(Collectors.toList());
        } finally {
            replaced.forEach((name, array) -> graph.associateArrayWithVariable(array, name));
        }
    }

    private static INDArray chosenBackends(INDArray input) {
        INDArray copy = Nd4j.createUninitialized(input.dataType(), input.shape(), 'c');
        if (!input.isEmpty()) {
            Movement.copy(input, Form.packed(input.dataType(), input.shape())
                    .outputAt(copy.data().addressPointer(), "an input"));
        }
        return copy;
    }

    /** Returns a {@code FlatResult} of a run on the graph's own values. */
    byte[] runToFlatResult() {
        FlatBufferBuilder builder = new FlatBufferBuilder();
        List<Result> results = run(new long[0], new INDArray[0]);
        int[] written = results.stream().mapToInt(result -> write(builder, result)).toArray();
        int variables = FlatResult.createVariablesVector(builder, written);
        builder.finish(FlatResult.createFlatResult(builder, id, variables, 0, 0, 0));
        return builder.sizedByteArray();
    }

    private static int write(FlatBufferBuilder builder, Result result) {
        int id = IntPair.createIntPair(builder, result.node, result.index);
        int name = builder.createString(result.name);
        int array = result.array.toFlatArray(builder);
        FlatVariable.startFlatVariable(builder);
        FlatVariable.addId(builder, id);
        FlatVariable.addName(builder, name);
        FlatVariable.addDtype(builder, FlatBuffersMapper.getDataTypeAsByte(result.array.dataType()));
        FlatVariable.addNdarray(builder, array);
        return FlatVariable.endFlatVariable(builder);
    }
}
