package dev.nd4jrust.tests.nativeops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.bytedeco.javacpp.BooleanPointer;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.Test;
import org.nd4j.autodiff.execution.NativeGraphExecutioner;
import org.nd4j.autodiff.execution.conf.ExecutorConfiguration;
import org.nd4j.autodiff.execution.conf.OutputMode;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.graph.FlatGraph;
import org.nd4j.graph.FlatResult;
import org.nd4j.graph.FlatVariable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.OpaqueContext;
import org.nd4j.nativeblas.OpaqueResultWrapper;
import org.nd4j.nativeblas.OpaqueShapeList;
import org.nd4j.nativeblas.OpaqueVariable;
import org.nd4j.nativeblas.OpaqueVariablesSet;

/** Contexts, named ops and FlatBuffers graphs. */
final class NamedOpCallsTest extends OnNativeOps {
    private final INDArray x = counting(2, 3);
    private final INDArray y = floats(10, 20, 30);

    private static long[] onlyShape(OpaqueShapeList list) {
        assertEquals(1, OPS.getShapeListSize(list), OPS::lastErrorMessage);
        LongPointer info = OPS.getShape(list, 0);
        OPS.deleteShapeList(list);
        return read(info, OPS.lengthForShapeBufferPointer(info));
    }

    @Test
    void everyWayToFillAContextRunsTheSameOp() {
        List<BiConsumer<OpaqueContext, INDArray>> ways = List.of(
                (context, z) -> {
                    OPS.setGraphContextInputArray(context, 0, memory(x), info(x), null, null);
                    OPS.setGraphContextInputBuffer(context, 1, buffer(y), (Pointer) info(y), null);
                    OPS.setGraphContextOutputArray(context, 0, memory(z), info(z), null, null);
                },
                (context, z) -> {
                    OPS.setGraphContextInputArray(context, 1, handle(y));
                    OPS.setGraphContextInputBuffer(context, 0, buffer(x), infoBuffer(x), null);
                    OPS.setGraphContextOutputBuffer(context, 0, buffer(z), (Pointer) info(z), null);
                },
                (context, z) -> {
                    OPS.setGraphContextInputArrays(context, 2, table(this::memory, x, y), table(this::info, x, y), null,
                            null);
                    OPS.setGraphContextOutputArrays(context, 1, table(memory(z)), table(info(z)), null, null);
                },
                (context, z) -> {
                    OPS.setGraphContextInputBuffers(context, 2, table(this::buffer, x, y),
                            table(this::infoBuffer, x, y), null);
                    OPS.setGraphContextOutputBuffers(context, 1, table(buffer(z)), table(infoBuffer(z)), null);
                },
                (context, z) -> {
                    OPS.setGraphContextInputArraysArr(context, 2, table(this::handle, x, y));
                    OPS.setGraphContextOutputArray(context, 0, handle(x.ulike()));
                    OPS.setGraphContextOutputBuffer(context, 0, buffer(x.ulike()), infoBuffer(x), null);
                    OPS.setGraphContextOutputArraysArr(context, 1, table(handle(z)));
                });
        OpaqueContext context = OPS.createGraphContext(1);
        OPS.ctxAllowHelpers(context, false);
        OPS.ctxShapeFunctionOverride(context, true);
        OPS.ctxSetExecutionMode(context, 1);
        OPS.setGraphContextCudaContext(context, OPS.createStream(), null, null);
        for (BiConsumer<OpaqueContext, INDArray> way : ways) {
            INDArray z = x.like();
            way.accept(context, z);
            assertEquals(List.of(2, 1), List.of(OPS.contextNumInputs(context), OPS.contextNumOutputs(context)));
            assertEquals(0, OPS.execCustomOp2(null, hash("add"), context));
            assertHolds(z, 11, 22, 33, 14, 25, 36);
            OPS.ctxPurge(context);
            assertEquals(0, OPS.numInputsNative(context) + OPS.numOutputsNative(context));
        }
        assertFails("add", () -> assertEquals(1, OPS.execCustomOp2(null, hash("add"), context)));
        assertFails("no op has the hash 5", () -> OPS.execCustomOp2(null, 5, context));
    }

    @Test
    void theBackendsOwnContextIsAHandle() {
        OpContext own = Nd4j.getExecutioner().buildContext();
        own.setInputArrays(x, y);
        OpaqueContext context = (OpaqueContext) own.contextPointer();
        OPS.markGraphContextInplace(context, true);
        assertEquals(0, OPS.execCustomOp2(null, hash("multiply"), context));
        assertHolds(x, 10, 40, 90, 40, 100, 180);
        OPS.setGraphContextIArguments(context, longs(4, 5), 2);
        assertEquals(List.of(4L, 5L), own.getIArguments());
        assertFails("cannot be deleted", () -> OPS.deleteGraphContext(context));
    }

    @Test
    void aContextGivesBackWhatItHolds() {
        OpaqueContext context = OPS.createGraphContext(1);
        OPS.setGraphContextIArguments(context, longs(4, 5), 2);
        OPS.setGraphContextTArguments(context, new DoublePointer(0.5, 1.5, 2.5), 3);
        OPS.setGraphContextBArguments(context, new BooleanPointer(false, true), 2);
        OPS.setGraphContextDArguments(context, ints(DataType.INT16.toInt()), 1);
        assertEquals(List.of(2L, 3L, 2L, 1L), List.of(OPS.numIArgumentsNative(context),
                OPS.numTArgumentsNative(context), OPS.numBNative(context), OPS.numDNative(context)));
        assertEquals(5, OPS.iArgumentAtNative(context, 1));
        assertEquals(2.5, OPS.tArgumentNative(context, 2));
        assertTrue(OPS.bArgAtNative(context, 1));
        assertEquals(DataType.INT16.toInt(), OPS.dataTypeNativeAt(context, 0));
        OPS.setGraphContextIArguments(context, null, 0);
        assertFails("no integer argument 0 among 0", () -> OPS.iArgumentAtNative(context, 0));

        OPS.setGraphContextInputArray(context, 0, handle(x));
        OPS.setGraphContextOutputArray(context, 0, handle(y));
        assertEquals(6, OPS.getOpaqueNDArrayLength(OPS.getInputArrayNative(context, 0)));
        assertEquals(3, OPS.getOpaqueNDArrayLength(OPS.getOutputArrayNative(context, 0)));
        assertFails("no position -1", () -> OPS.setGraphContextInputArray(context, -1, handle(x)));
    }

    @Test
    void aContextKeepsIntermediateResults() {
        OpaqueContext context = OPS.createGraphContext(1);
        OPS.pushIntermediateResult(context, buffer(y), infoBuffer(y), 0);
        OPS.setIntermediateResult(context, 1, buffer(x), infoBuffer(x), 0);
        OPS.setIntermediateResult(context, 0, buffer(x), infoBuffer(y), 2);
        assertEquals(2, OPS.numIntermediateResults(context));
        assertEquals(3f, new FloatPointer(OPS.dbPrimaryBuffer(OPS.intermediateResultDataAt(0, context))).get());
        assertArrayEquals(y.shapeInfoJava(), read(OPS.intermediateResultShapeInfoAt(0, context), 6));
        assertEquals(6, OPS.dbBufferLength(OPS.intermediateResults(context)[1]));
        assertArrayEquals(x.shapeInfoJava(), read(OPS.intermediateResultsShapeInfo(context)[1], 8));
        assertFails("overruns", () -> OPS.pushIntermediateResult(context, buffer(x), infoBuffer(y), 4));
    }

    @Test
    void anOpRunsOnTables() {
        INDArray z = Nd4j.create(DataType.FLOAT, 2);
        assertEquals(0, OPS.execCustomOp(null, hash("reduce_sum"), table(memory(x)), table(info(x)), 1,
                table(memory(z)), table(info(z)), 1, null, 0, longs(1, 1), 1, new BooleanPointer(false, false), 1,
                false));
        assertHolds(z, 6, 15);
        assertEquals(0, OPS.execCustomOp(null, hash("clipbyvalue"), table(memory(x)), table(info(x)), 1, null, null, 0,
                new DoublePointer(2, 4), 2, null, 0, null, 0, true));
        assertHolds(x, 2, 2, 3, 4, 4, 4);
    }

    @Test
    void everyShapeQueryGivesTheSameAnswer() {
        long[] sums = counting(2).shapeInfoJava();
        long sum = hash("reduce_sum");
        assertArrayEquals(sums, onlyShape(OPS.calculateOutputShapes(null, sum, table(info(x)), 1, null, 0, longs(1, 1),
                1)));
        assertArrayEquals(sums, onlyShape(OPS.calculateOutputShapes2(null, sum, table(memory(x)), table(info(x)), 1,
                null, 0, longs(1, 1), 1, null, 0, null, 0)));
        assertArrayEquals(sums, onlyShape(OPS.calculateOutputShapes3(null, sum, table(buffer(x)), table(info(x)), 1,
                null, 0, longs(1, 1), 1, null, 0, null, 0)));
        OpaqueContext context = OPS.createGraphContext(1);
        OPS.setGraphContextInputArray(context, 0, handle(x));
        OPS.setGraphContextIArguments(context, longs(1, 1), 1);
        assertArrayEquals(sums, onlyShape(OPS.calculateOutputShapes2(null, sum, context)));
        INDArray axis = Nd4j.createFromArray(1);
        assertFails("depend on the inputs' values",
                () -> OPS.calculateOutputShapes(null, sum, table(this::info, x, axis), 2, null, 0, null, 0));
    }

    @Test
    void theListingsNameEachOp() {
        assertTrue(OPS.getAllCustomOps().contains(";add:" + hash("add") + ":2:1:1:0:0;"));
        assertEquals(Nd4j.getExecutioner().getCustomOperations().size(), OPS.getAllCustomOps().split(";").length);
        assertTrue(OPS.getAllOperations().contains("<<" + hash("add") + ":" + hash("add") + ":add<<"));
    }

    @Test
    void aGraphStateHasNoScopes() {
        Pointer state = OPS.getGraphState(1);
        INDArray z = y.like();
        assertEquals(0, OPS.execCustomOpWithScope(null, state, hash("square"), null, 0, table(memory(y)),
                table(info(y)), 1, table(memory(z)), table(info(z)), 1));
        assertHolds(z, 100, 400, 900);
        assertFails("no scope 7", () -> OPS.execCustomOpWithScope(null, state, hash("square"), new long[] {7}, 1, null,
                null, 0, null, null, 0));
        OPS.deleteGraphState(state);
    }

    private static Pointer flat(SameDiff graph, OutputMode mode) {
        ByteBuffer bytes = graph.asFlatBuffers(ExecutorConfiguration.builder().outputMode(mode).build(), false);
        byte[] copy = new byte[bytes.remaining()];
        bytes.get(copy);
        return new BytePointer(copy);
    }

    @Test
    void aFlatGraphRuns() {
        SameDiff graph = SameDiff.create();
        graph.var("x", x).add("shifted", graph.constant("y", y)).sum("total", 1);
        OpaqueResultWrapper wrapper = OPS.executeFlatGraph(null,
                flat(graph, OutputMode.IMPLICIT));
        Pointer bytes = OPS.getResultWrapperPointer(wrapper).capacity(OPS.getResultWrapperSize(wrapper));
        FlatResult result = FlatResult.getRootAsFlatResult(bytes.asByteBuffer());
        assertEquals(1, result.variablesLength());
        assertEquals("total", result.variables(0).name());
        assertHolds(Nd4j.createFromFlatArray(result.variables(0).ndarray()), 66, 75);
        OPS.deleteResultWrapper(wrapper);
        assertEquals(4, new NativeGraphExecutioner().executeGraph(graph, ExecutorConfiguration.builder()
                .outputMode(OutputMode.VARIABLE_SPACE).build()).length);
        assertFails("cannot be read", () -> assertNull(OPS.executeFlatGraph(null, new BytePointer("no graph at all"))));
    }

    @Test
    void aStoredGraphTakesInputsByIdAndKeepsItsOwn() {
        SameDiff graph = SameDiff.create();
        graph.placeHolder("input", DataType.FLOAT, 3).mul("product", graph.var("weights", y));
        Pointer flat = flat(graph, OutputMode.IMPLICIT);
        FlatGraph described = FlatGraph.getRootAsFlatGraph(flat.asByteBuffer());
        Map<String, Integer> ids = IntStream.range(0, 3).mapToObj(described::variables)
                .collect(Collectors.toMap(FlatVariable::name, variable -> variable.id().first()));
        assertEquals(0, OPS.registerGraph(null, 41, flat));
        assertFails("already registered", () -> OPS.registerGraph(null, 41, flat));
        INDArray input = counting(3);
        for (int count : new int[] {2, 1}) {
            OpaqueVariablesSet set = OPS.executeStoredGraph(null, 41, table(this::memory, input, input),
                    table(this::info, input, input), ints(ids.get("input"), ids.get("weights")), count);
            assertEquals(0, OPS.getVariablesSetStatus(set), OPS::lastErrorMessage);
            assertEquals(1, OPS.getVariablesSetSize(set));
            OpaqueVariable product = OPS.getVariable(set, 0);
            assertEquals(List.of("product", ids.get("product"), 0),
                    List.of(OPS.getVariableName(product), OPS.getVariableId(product), OPS.getVariableIndex(product)));
            assertArrayEquals(y.shapeInfoJava(), read(OPS.getVariableShape(product), 6));
            assertEquals(count == 2 ? 9 : 90, new FloatPointer(OPS.getVariableBuffer(product)).get(2));
            OPS.deleteVariablesSet(set);
            assertFails("has been deleted", () -> OPS.getVariableName(product));
        }
        assertEquals(0, OPS.unregisterGraph(null, 41));
        assertFails("no graph is registered", () -> OPS.executeStoredGraph(null, 41, null, null, null, 0));
    }
}
