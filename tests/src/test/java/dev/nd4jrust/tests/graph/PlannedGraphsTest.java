package dev.nd4jrust.tests.graph;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.autodiff.samediff.SDIndex;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.VariableType;
import org.nd4j.enums.PadMode;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Conv2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Pooling2DConfig;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.conditions.Conditions;

/** Plans give what SameDiff's own interpreter gives. Each graph takes a matrix {@code x} of 12 columns. */
final class PlannedGraphsTest {
    private static final int WIDTH = 12;

    /** Builds a graph on {@code x}, and returns its result. */
    private interface Body extends BiFunction<SameDiff, SDVariable, SDVariable> {
    }

    static Stream<Arguments> differentiable() {
        return Stream.of(
                graph("perceptron", (sd, x) -> sd.nn().softmax(dense(sd.nn().relu(dense(x, WIDTH), 0), 5), 1)),
                graph("chain", (sd, x) -> sd.math().tanh(x.mul(0.5).add(weights(x, WIDTH))).rsub(1).div(3)),
                graph("diamond", (sd, x) -> {
                    SDVariable shared = x.add(weights(x, 1, WIDTH));
                    return shared.mul(sd.nn().sigmoid(shared)).sub(sd.math().square(shared));
                }),
                graph("normalised", (sd, x) -> sd.nn().layerNorm(x, weights(x, WIDTH), weights(x, WIDTH), true, 1)),
                graph("moments", (sd, x) -> x.sub(x.mean(true, 1)).mul(weights(x, WIDTH)).div(x.norm2(true, 1))),
                graph("joined", (sd, x) -> sd.concat(1, dense(x, 3), x.neg(), sd.math().exp(x))),
                graph("transposed", (sd, x) -> sd.transpose(x.mul(weights(x, WIDTH))).mmul(x).add(1)),
                graph("attention", PlannedGraphsTest::attention),
                graph("convolution", PlannedGraphsTest::convolution),
                graph("recurrence", PlannedGraphsTest::recurrence));
    }

    static Stream<Arguments> forwardOnly() {
        return Stream.of(
                graph("mask", (sd, x) -> x.gt(0).castTo(x.dataType()).mul(x).sum(1)),
                graph("half", (sd, x) -> x.mul(1000).castTo(DataType.FLOAT16).castTo(x.dataType()).add(x)),
                graph("integers", (sd, x) -> x.mul(300).castTo(DataType.INT8).castTo(DataType.INT64).mul(3).add(1)),
                graph("positions", (sd, x) -> sd.oneHot(x.mul(2).argmax(1), WIDTH, -1, 1, 0, x.dataType()).mul(x)),
                graph("own shape", (sd, x) -> sd.reshape(sd.transpose(x), sd.shape(x)).add(sd.onesLike(x))),
                graph("reversed", (sd, x) -> sd.reverse(x, 1).sub(sd.cumsum(x, false, false, 1))),
                graph("tiled", (sd, x) -> sd.tile(x.sum(true, 1), 1, WIDTH).mul(x)),
                graph("padded", (sd, x) -> sd.nn().pad(x.add(1),
                        sd.constant(Nd4j.createFromArray(new int[][] {{1, 0}, {2, 1}})), PadMode.CONSTANT, 7)),
                graph("embedding", (sd, x) -> sd.gather(weights(x, 4, WIDTH), new int[] {3}, 0).mul(x)),
                graph("pieces", (sd, x) -> {
                    SDVariable[] thirds = sd.split(x.mul(2), 3, 1);
                    return thirds[0].mul(thirds[2]);
                }),
                graph("a view", (sd, x) -> sd.identity(sd.transpose(sd.identity(x)))),
                graph("dropout", (sd, x) -> sd.nn().dropout(sd.nn().dropout(x.add(1), 0.7).mul(2), 0.6)),
                graph("noise", (sd, x) -> sd.random().normal(0, 1, x.dataType(), 1, WIDTH).mul(x)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource({"differentiable", "forwardOnly"})
    void resultsAgree(String name, Body body) {
        for (DataType type : List.of(DataType.FLOAT, DataType.DOUBLE)) {
            SameDiff graph = SameDiff.create();
            assertPlanned(new Twin(graph, body.apply(graph, graph.placeHolder("x", type, -1, WIDTH)).name()), type);
        }
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("differentiable")
    void gradientsAgree(String name, Body body) {
        SameDiff graph = SameDiff.create();
        SDVariable result = body.apply(graph, graph.placeHolder("x", DataType.DOUBLE, -1, WIDTH));
        graph.setLossVariables(graph.math().square(result).sum());
        graph.createGradFunction("x");
        String[] gradients = graph.variables().stream()
                .filter(variable -> variable.getVariableType() == VariableType.VARIABLE || variable.isPlaceHolder())
                .map(variable -> variable.getGradient().name()).toArray(String[]::new);
        assertPlanned(new Twin(graph.getFunction("grad"), gradients), DataType.DOUBLE);
    }

    /** Random webs of the ops that are fused or become views, of which random variables are asked for. */
    @Test
    void randomGraphsAgree() {
        for (int seed = 0; seed < 60; seed++) {
            Random random = new Random(seed);
            SameDiff graph = SameDiff.create();
            List<SDVariable> pool = new ArrayList<>(List.of(graph.placeHolder("x", DataType.DOUBLE, 4, 4)));
            for (int op = 0; op < 16; op++) {
                SDVariable recent = pool.get(Math.max(0, pool.size() - 1 - random.nextInt(2)));
                pool.add(randomOp(random, recent, pool.get(random.nextInt(pool.size()))));
            }
            IntStream chosen = IntStream.concat(IntStream.of(pool.size() - 1), random.ints(2, 0, pool.size()));
            Twin twin = new Twin(graph, chosen.mapToObj(index -> pool.get(index).name()).toArray(String[]::new));
            assertTrue(twin.settles(Map.of("x", Nd4j.randn(DataType.DOUBLE, 4, 4))), "seed " + seed);
            assertTrue(twin.check(Map.of("x", Nd4j.randn(DataType.DOUBLE, 4, 4))), "seed " + seed);
        }
    }

    @Test
    void opsWithTheirOwnGeneratorsKeepDrawing() {
        SameDiff graph = SameDiff.create();
        SDVariable shape = graph.constant(Nd4j.createFromArray(8L));
        String name = graph.random().exponential(1, DataType.FLOAT, 8).add(shape.castTo(DataType.FLOAT)).name();
        INDArray previous = null;
        for (int run = 0; run < 6; run++) {
            INDArray drawn = graph.outputSingle(Map.of(), name);
            assertNotEquals(previous, drawn);
            previous = drawn;
        }
    }

    @Test
    void shapesThatDependOnValuesAreFollowed() {
        SameDiff graph = SameDiff.create();
        SDVariable x = graph.placeHolder("x", DataType.FLOAT, 4);
        Twin twin = new Twin(graph, graph.where(graph.matchCondition(x, Conditions.greaterThan(0))).add(1).name());
        assertTrue(twin.settles(Map.of("x", Nd4j.createFromArray(1f, -1f, 1f, -1f))));
        assertTrue(twin.check(Map.of("x", Nd4j.createFromArray(-1f, 1f, -1f, 1f))));
        assertFalse(twin.check(Map.of("x", Nd4j.createFromArray(1f, 1f, 1f, -1f))));
        assertFalse(twin.check(Map.of("x", Nd4j.createFromArray(-1f, -1f, 1f, -1f))));
    }

    @Test
    void bothBranchesOfAConditionRun() {
        SameDiff graph = SameDiff.create();
        SDVariable x = graph.placeHolder("x", DataType.FLOAT);
        String name = graph.ifCond(sd -> x.gt(0), sd -> x.mul(2), sd -> x.sub(10)).name();
        for (float value : new float[] {1, 2, 3, 4, -1, 5}) {
            float result = graph.outputSingle(Map.of("x", Nd4j.scalar(value)), name).getFloat(0);
            assertEquals(value > 0 ? 2 * value : value - 10, result);
        }
    }

    @Test
    void aLoopRunsAsOftenAsEachCallAsks() {
        SameDiff graph = SameDiff.create();
        SDVariable[] start = {graph.placeHolder("count", DataType.FLOAT), graph.constant(0f)};
        SDVariable[] end = graph.whileLoop(start, (sd, state) -> state[0].gt(0),
                (sd, state) -> new SDVariable[] {state[0].sub(1), state[1].add(state[0])});
        for (float count : new float[] {3, 3, 3, 5, 2, 4}) {
            INDArray sum = graph.outputSingle(Map.of("count", Nd4j.scalar(count)), end[1].name());
            assertEquals(count * (count + 1) / 2, sum.getFloat(0));
        }
    }

    @Test
    void stringsAreInterpreted() {
        SameDiff graph = SameDiff.create();
        String name = graph.reshape(graph.placeHolder("x", DataType.UTF8, 2), 1, 2).name();
        for (int run = 0; run < 5; run++) {
            assertEquals("b" + run, graph.outputSingle(Map.of("x", Nd4j.create("a", "b" + run)), name).getString(1));
        }
    }

    private static void assertPlanned(Twin twin, DataType type) {
        for (int run = 0; run < Twin.RUNS_TO_PLAN + 2; run++) {
            for (INDArray x : List.of(Nd4j.randn(type, 1, WIDTH), Nd4j.randn(type, 70, WIDTH).dup('f'))) {
                assertEquals(run >= Twin.RUNS_TO_PLAN, twin.check(Map.of("x", x)), "planned in run " + run);
            }
        }
    }

    private static SDVariable randomOp(Random random, SDVariable x, SDVariable other) {
        SameDiff sd = x.getSameDiff();
        List<SDVariable> ops = List.of(x.add(other), x.mul(other), sd.math().tanh(x), x.rsub(0.5), sd.transpose(x),
                sd.math().tanh(x.reshape(2, 8)).reshape(4, 4), x.reshape(2, 2, 4).permute(1, 0, 2).reshape(4, 4),
                x.sub(other.mean(true, 0)), x.mmul(other).div(4), x.gt(other).castTo(x.dataType()), sd.identity(x),
                sd.concat(1, x.get(SDIndex.all(), SDIndex.interval(1, 4)), other.max(true, 1)));
        return ops.get(random.nextInt(ops.size()));
    }

    private static SDVariable attention(SameDiff sd, SDVariable x) {
        SDVariable heads = dense(x, WIDTH).reshape(-1, 2, 3, 2).permute(0, 2, 1, 3);
        SDVariable scores = sd.nn().softmax(sd.mmul(heads, heads, false, true, false).mul(0.25), 3);
        return sd.nn().gelu(sd.mmul(scores, heads).permute(0, 2, 1, 3).reshape(-1, WIDTH).add(x));
    }

    private static SDVariable convolution(SameDiff sd, SDVariable x) {
        SDVariable maps = sd.cnn().conv2d(x.reshape(-1, 1, 3, 4), weights(x, 2, 2, 1, 3), weights(x, 3),
                Conv2DConfig.builder().kH(2).kW(2).build());
        return sd.cnn().maxPooling2d(sd.nn().relu(maps, 0), Pooling2DConfig.builder().kH(2).kW(2).build());
    }

    private static SDVariable recurrence(SameDiff sd, SDVariable x) {
        SDVariable recurrent = weights(x, 4, 4);
        SDVariable[] steps = sd.unstack(x.reshape(-1, 3, 4), 1, 3);
        SDVariable state = steps[0];
        for (SDVariable step : steps) {
            state = sd.math().tanh(state.mmul(recurrent).add(step));
        }
        return state;
    }

    private static SDVariable dense(SDVariable x, int outputs) {
        return x.mmul(weights(x, WIDTH, outputs)).add(weights(x, outputs));
    }

    private static SDVariable weights(SDVariable x, long... shape) {
        return x.getSameDiff().var(Nd4j.randn(x.dataType(), shape).divi(2));
    }

    private static Arguments graph(String name, Body body) {
        return Arguments.of(name, body);
    }
}
