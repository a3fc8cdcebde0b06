package dev.nd4jrust.tests.graph;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.RnnOutputLayer;
import org.deeplearning4j.nn.conf.layers.SelfAttentionLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.autodiff.listeners.At;
import org.nd4j.autodiff.listeners.BaseListener;
import org.nd4j.autodiff.listeners.Operation;
import org.nd4j.autodiff.samediff.InferenceFactory;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.internal.SameDiffOp;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.impl.reduce.same.Sum;
import org.nd4j.linalg.dataset.api.MultiDataSet;
import org.nd4j.linalg.exception.ND4JOpProfilerException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Sgd;
import org.nd4j.linalg.lossfunctions.LossFunctions;
import org.nd4j.linalg.profiler.OpProfiler;
import org.nd4j.linalg.profiler.ProfilerConfig;

/** A session that has a plan behaves like one that has none. */
final class SessionTest {
    private final SameDiff graph = SameDiff.create();
    private final Map<String, INDArray> input = Map.of("x", Nd4j.randn(DataType.FLOAT, 3, 3));

    SessionTest() {
        SDVariable x = graph.placeHolder("x", DataType.FLOAT, -1, 3);
        SDVariable product = x.mmul("product", graph.var("w", Nd4j.randn(DataType.FLOAT, 3, 3)));
        SDVariable shifted = product.add("shifted", graph.constant("shift", Nd4j.scalar(1f)));
        SDVariable scaled = shifted.mul("scaled", 2).mul(graph.constant("scale", 3f).add(1));
        graph.nn().softmax("y", scaled.div(10), 1);
    }

    static Stream<Arguments> edits() {
        return Stream.of(
                edit("values in place", sd -> sd.getVariable("w").getArr().muli(2)),
                edit("another array", sd -> sd.getVariable("w").setArray(Nd4j.randn(DataType.FLOAT, 3, 3).dup('f'))),
                edit("another shape", sd -> sd.getVariable("w").setArray(Nd4j.randn(DataType.FLOAT, 3, 5))),
                edit("a constant", sd -> sd.getVariable("shift").setArray(Nd4j.createFromArray(1f, 2f, 3f))),
                edit("a folded constant in place", sd -> sd.getVariable("scale").getArr().assign(7)),
                edit("a scalar", sd -> ((ScalarOp) sd.getVariableOutputOp("scaled")).setScalar(Nd4j.scalar(5f))),
                edit("an argument", sd -> ((CustomOp) sd.getVariableOutputOp("product")).addTArgument(0.0)),
                edit("an input", sd -> sd.replaceArgFor(0, sd.getVariable("x"), sd.getVariableOutputOp("shifted"))),
                edit("swapped names", sd -> {
                    sd.renameVariable("y", "old");
                    sd.renameVariable("scaled", "y");
                }),
                edit("a frozen variable", sd -> sd.getVariable("w").convertToConstant()),
                edit("a type", sd -> sd.getVariable("y").setDataType(DataType.DOUBLE)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("edits")
    void anEditIsSeenAtOnce(String name, Consumer<SameDiff> edit) {
        Twin twin = new Twin(graph, "y");
        assertTrue(twin.settles(input));
        edit.accept(graph);
        assertTrue(twin.settles(input));
    }

    /** These values never reach the op as arrays: Java reads them, and passes arguments. */
    @Test
    void changedAxesAndCutoffsAreSeen() {
        SDVariable axes = graph.constant(Nd4j.createFromArray(0));
        SDVariable sums = new Sum(graph, graph.nn().relu("cut", graph.getVariable("x"), -0.5), axes, false)
                .outputVariable();
        Twin twin = new Twin(graph, sums.name());
        assertTrue(twin.settles(input));
        axes.getArr().assign(1);
        assertTrue(twin.settles(input));
        ((ScalarOp) graph.getVariableOutputOp("cut")).scalar().assign(9);
        assertTrue(twin.settles(input));
    }

    @Test
    void oneArrayForTwoPlaceholdersStaysTwoInputs() {
        graph.getVariable("x").sub("difference", graph.placeHolder("z", DataType.FLOAT, -1, 3));
        Twin twin = new Twin(graph, "difference");
        assertTrue(twin.settles(Map.of("x", input.get("x"), "z", input.get("x"))));
        assertTrue(twin.check(Map.of("x", input.get("x"), "z", input.get("x").add(1))));
    }

    @Test
    void outputsAndCastInputsAreNeverWrittenLater() {
        List<INDArray> held = new ArrayList<>();
        List<INDArray> copies = new ArrayList<>();
        for (int run = 0; run < 8; run++) {
            INDArray x = Nd4j.randn(DataType.DOUBLE, 3, 3);
            held.add(x);
            held.addAll(graph.output(Map.of("x", x), "y", "product").values());
            held.subList(copies.size(), held.size()).forEach(array -> copies.add(array.dup()));
        }
        assertEquals(copies, held);
        assertNotSame(held.get(held.size() - 1), held.get(held.size() - 4));
    }

    @Test
    void aVariableThatWasNotAskedForCanStillBeRead() {
        graph.setEnableCache(false);
        graph.nn().dropout("dropped", graph.getVariable("product"), 0.5).add("z", 0);
        INDArray last = null;
        for (int run = 0; run < 5; run++) {
            last = graph.outputSingle(Map.of("x", Nd4j.randn(DataType.FLOAT, 9, 3)), "z");
        }
        assertEquals(last, graph.getVariable("z").getArr());
        assertEquals(last, graph.getVariable("dropped").getArr());
        assertTrue(new Twin(graph, "z").settles(Map.of("x", Nd4j.randn(DataType.FLOAT, 9, 3))));
    }

    @Test
    void aListenerSeesEveryOpAndAPanicIsRaised() {
        Twin twin = new Twin(graph, "y");
        assertTrue(twin.settles(input));
        Map<String, INDArray> invalid = Map.of("x", Nd4j.valueArrayOf(new long[] {3, 3}, Float.NaN));
        ProfilerConfig config = OpProfiler.getInstance().getConfig();
        Nd4j.getExecutioner().setProfilingConfig(ProfilerConfig.builder().checkForNAN(true).build());
        try {
            assertThrows(ND4JOpProfilerException.class, () -> graph.output(invalid, "y"));
        } finally {
            Nd4j.getExecutioner().setProfilingConfig(config);
        }
        Names names = new Names();
        graph.addListeners(names);
        assertFalse(twin.check(input));
        assertEquals(graph.ops().length, names.seen.size());
    }

    @Test
    void aFailingOpIsNamedByItsNode() {
        SDVariable rows = graph.placeHolder("rows", DataType.INT32, 1);
        graph.gather("picked", graph.getVariable("w"), rows, 0);
        assertTrue(new Twin(graph, "picked").settles(Map.of("rows", Nd4j.createFromArray(2))));
        RuntimeException failure = assertThrows(RuntimeException.class,
                () -> graph.output(Map.of("rows", Nd4j.createFromArray(3)), "picked"));
        assertTrue(failure.getMessage().contains("at graph node"), failure.getMessage());
    }

    @Test
    void theLeastRecentPlanMakesRoom() {
        Twin twin = new Twin(graph, "y");
        assertTrue(twin.settles(input));
        IntStream.range(4, 104).forEach(rows -> graph.output(Map.of("x", Nd4j.ones(DataType.FLOAT, rows, 3)), "y"));
        assertFalse(twin.check(input));
    }

    @Test
    void manyThreadsShareAGraph() {
        List<CompletableFuture<Void>> threads = IntStream.range(0, 4).mapToObj(thread -> CompletableFuture.runAsync(
                () -> {
                    Twin twin = new Twin(graph, "y");
                    for (int run = 0; run < 30; run++) {
                        INDArray x = Nd4j.randn(DataType.FLOAT, 3, 3).addi(thread);
                        assertEquals(run >= Twin.RUNS_TO_PLAN, twin.check(Map.of("x", x)));
                    }
                }, work -> new Thread(work).start())).collect(Collectors.toList());
        threads.forEach(CompletableFuture::join);
    }

    @Test
    void theSessionsOfEndedThreadsGo() throws InterruptedException {
        for (int count = 0; count < 5; count++) {
            Thread thread = new Thread(() -> graph.output(input, "y"));
            thread.start();
            thread.join();
        }
        assertEquals(2, graph.getSessions().size(), "this thread's session, and the last one");
    }

    @Test
    void theInterpreterForgetsWhatItFreed() throws IllegalAccessException {
        graph.addListeners(new Names());
        for (int run = 0; run < 600; run++) {
            graph.output(input, "y");
        }
        Object session = graph.getSessions().get(Thread.currentThread().getId());
        int remembered = ((Collection<?>) FieldUtils.readField(session, "freedArrays", true)).size();
        assertTrue(remembered < 1200, "ids of freed arrays: " + remembered);
    }

    @Test
    void aSameDiffLayerTrainsAlike() {
        InferenceFactory planning = SameDiff.getInferenceFactory();
        INDArray expected;
        SameDiff.bindInferenceFactory(new SameDiff.DefaultInferenceFactory());
        try {
            expected = trainedAttention();
        } finally {
            SameDiff.bindInferenceFactory(planning);
        }
        Twin.assertSameValues("parameters", expected, trainedAttention());
    }

    private static INDArray trainedAttention() {
        MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1).dataType(DataType.DOUBLE).updater(new Sgd(0.1)).list()
                .layer(new SelfAttentionLayer.Builder().nOut(4).nHeads(2).projectInput(true).build())
                .layer(new RnnOutputLayer.Builder(LossFunctions.LossFunction.MSE).activation(Activation.TANH).nOut(2)
                        .build())
                .setInputType(InputType.recurrent(3)).build());
        network.init();
        for (int step = 0; step < 6; step++) {
            network.fit(Nd4j.randn(DataType.DOUBLE, 2, 3, 5), Nd4j.randn(DataType.DOUBLE, 2, 2, 5));
        }
        return network.params();
    }

    private static Arguments edit(String name, Consumer<SameDiff> edit) {
        return Arguments.of(name, edit);
    }

    private static final class Names extends BaseListener {
        private final List<String> seen = new ArrayList<>();

        @Override
        public boolean isActive(Operation operation) {
            return true;
        }

        @Override
        public void activationAvailable(SameDiff sd, At at, MultiDataSet batch, SameDiffOp op, String name,
                INDArray activation) {
            seen.add(name);
        }
    }
}
