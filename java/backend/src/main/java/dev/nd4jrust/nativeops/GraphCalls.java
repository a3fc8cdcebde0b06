package dev.nd4jrust.nativeops;

import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.nativeblas.OpaqueResultWrapper;
import org.nd4j.nativeblas.OpaqueVariable;
import org.nd4j.nativeblas.OpaqueVariablesSet;

/** FlatBuffers graphs, run at once or stored under an id. A method that returns a status gives 0 for success. */
@SuppressWarnings("rawtypes")
public abstract class GraphCalls extends NumpyCalls {
    /** For {@code Nd4jCpu}. */
    protected GraphCalls() {
    }

    private static FlatGraphRunner.Result variable(Pointer handle) {
        return Handles.get(handle, FlatGraphRunner.Result.class);
    }

    private static FlatGraphRunner stored(FlatGraphRunner found, long id) {
        if (found == null) {
            throw new IllegalArgumentException("no graph is registered under id " + id);
        }
        return found;
    }

    @Override
    public OpaqueResultWrapper executeFlatGraph(PointerPointer extras, Pointer graph) {
        return attempt(null, () -> {
            BytePointer result = new BytePointer(new FlatGraphRunner(graph).runToFlatResult());
            return new OpaqueResultWrapper(Handles.add(new ResultWrapper(result)));
        });
    }

    @Override
    public long getResultWrapperSize(OpaqueResultWrapper result) {
        return attempt(0L, () -> Handles.get(result, ResultWrapper.class).bytes.limit());
    }

    @Override
    public Pointer getResultWrapperPointer(OpaqueResultWrapper result) {
        return attempt(null, () -> CallerMemory.pointer(Handles.get(result, ResultWrapper.class).bytes.address()));
    }

    @Override
    public void deleteResultWrapper(Pointer result) {
        attempt(() -> Handles.remove(result, ResultWrapper.class));
    }

    @Override
    public int registerGraph(PointerPointer extras, long id, Pointer graph) {
        return opStatus(() -> {
            if (FlatGraphRunner.STORED.putIfAbsent(id, new FlatGraphRunner(graph)) != null) {
                throw new IllegalArgumentException("a graph is already registered under id " + id);
            }
        });
    }

    @Override
    public int unregisterGraph(PointerPointer extras, long id) {
        return opStatus(() -> stored(FlatGraphRunner.STORED.remove(id), id));
    }

    @Override
    public OpaqueVariablesSet executeStoredGraph(PointerPointer extras, long id, PointerPointer inputs,
            PointerPointer inputInfos, IntPointer inputIds, int count) {
        return attempt(null, () -> {
            FlatGraphRunner graph = stored(FlatGraphRunner.STORED.get(id), id);
            long[] ids = CallerMemory.ints(inputIds, count, "the inputs' ids");
            return new OpaqueVariablesSet(Handles.add(new VariablesSet(graph.run(ids,
                    Form.arraysAt(inputs, inputInfos, count)))));
        });
    }

    @Override
    public long getVariablesSetSize(OpaqueVariablesSet set) {
        return attempt(0, () -> Handles.get(set, VariablesSet.class).results.size());
    }

    /** A run that fails gives no set, so only a bad handle has a status other than 0. */
    @Override
    public int getVariablesSetStatus(OpaqueVariablesSet set) {
        return opStatus(() -> Handles.get(set, VariablesSet.class));
    }

    @Override
    public OpaqueVariable getVariable(OpaqueVariablesSet set, long index) {
        return attempt(null, () -> {
            List<Pointer> handles = Handles.get(set, VariablesSet.class).handles;
            return new OpaqueVariable(handles.get(CallerMemory.index(index, handles.size(), "variable")));
        });
    }

    @Override
    public void deleteVariablesSet(OpaqueVariablesSet set) {
        attempt(() -> Optional.ofNullable(Handles.remove(set, VariablesSet.class))
                .ifPresent(deleted -> deleted.handles.forEach(Handles::recall)));
    }

    @Override
    public int getVariableId(OpaqueVariable variable) {
        return attempt(0, () -> variable(variable).node);
    }

    @Override
    public int getVariableIndex(OpaqueVariable variable) {
        return attempt(0, () -> variable(variable).index);
    }

    @Override
    public String getVariableName(OpaqueVariable variable) {
        return attempt(null, () -> variable(variable).name);
    }

    @Override
    public LongPointer getVariableShape(OpaqueVariable variable) {
        return attempt(null, () -> Constant.shape(variable(variable).array.shapeInfoJava()).longPointer());
    }

    @Override
    public Pointer getVariableBuffer(OpaqueVariable variable) {
        return attempt(null, () -> {
            INDArray array = variable(variable).array;
            return array.isEmpty() ? null : CallerMemory.pointer(array.data().addressPointer().address());
        });
    }

    /** Returns a state without scopes: only libnd4j's C++ classes can add any. */
    @Override
    public Pointer getGraphState(long id) {
        return Handles.add(new GraphState());
    }

    @Override
    public void deleteGraphState(Pointer state) {
        attempt(() -> Handles.remove(state, GraphState.class));
    }

    /** Runs a named op without arguments. It fails if it is given a scope, since a state has none. */
    @Override
    public int execCustomOpWithScope(PointerPointer extras, Pointer state, long hash, long[] scopes, int scopeCount,
            PointerPointer inputs, PointerPointer inputInfos, int inputCount, PointerPointer outputs,
            PointerPointer outputInfos, int outputCount) {
        int status = opStatus(() -> {
            Handles.get(state, GraphState.class);
            if (scopeCount != 0) {
                throw new IllegalArgumentException("the graph state has no scope " + scopes[0]);
            }
        });
        return status != 0 ? status : execCustomOp(extras, hash, inputs, inputInfos, inputCount, outputs, outputInfos,
                outputCount, null, 0, null, 0, null, 0, false);
    }

    private static final class GraphState {
    }

    private static final class ResultWrapper {
        final BytePointer bytes;

        ResultWrapper(BytePointer bytes) {
            this.bytes = bytes;
        }
    }

    private static final class VariablesSet {
        final List<FlatGraphRunner.Result> results;
        final List<Pointer> handles;

        VariablesSet(List<FlatGraphRunner.Result> results) {
            this.results = results;
            handles = results.stream().map(Handles::lend).collect(Collectors.toList());
        }
    }
}
