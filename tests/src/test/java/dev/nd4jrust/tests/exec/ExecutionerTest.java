package dev.nd4jrust.tests.exec;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.tests.reference.Reference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ndarray.INDArrayStatistics;
import org.nd4j.linalg.api.ops.CustomOpDescriptor;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.impl.reduce.same.Sum;
import org.nd4j.linalg.api.ops.impl.reduce3.ManhattanDistance;
import org.nd4j.linalg.api.ops.impl.scatter.ScatterUpdate;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.AddOp;
import org.nd4j.linalg.api.ops.impl.transforms.same.Square;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.api.shape.TadPack;
import org.nd4j.linalg.factory.Nd4j;

/** The executioner's services: contexts, shape queries, descriptors, and calls of any size from any thread. */
final class ExecutionerTest {
    private static INDArray matrix() {
        return Nd4j.createFromArray(new float[][] {{1, 2, 3}, {4, 5, 6}});
    }

    private static INDArray[] alongFirstAxis(String op, INDArray... inputs) {
        return Nd4j.exec(DynamicCustomOp.builder(op).addInputs(inputs).addIntegerArguments(0).build());
    }

    @Test
    void aContextSuppliesANamedOpsArraysAndArguments() {
        OpContext context = Nd4j.getExecutioner().buildContext();
        DynamicCustomOp op = DynamicCustomOp.builder("reduce_sum").build();
        context.setInputArray(0, matrix());
        context.setIArguments(1);
        context.setBArguments(true);
        List<LongShapeDescriptor> shapes = Nd4j.getExecutioner().calculateOutputShape(op, context);
        assertArrayEquals(new long[] {2, 1}, shapes.get(0).getShape());

        context.setOutputArray(0, Nd4j.create(shapes.get(0)));
        assertEquals(Nd4j.createFromArray(new float[][] {{6}, {15}}), Nd4j.exec(op, context)[0]);
    }

    @Test
    void aContextReceivesANumberedOpsResult() {
        OpContext context = Nd4j.getExecutioner().buildContext();
        context.setInputArray(0, Nd4j.createFromArray(2f, 3f));
        INDArray result = Nd4j.exec(new Square(), context);
        assertEquals(Nd4j.createFromArray(4f, 9f), result);
        assertSame(result, context.getOutputArray(0));
    }

    @Test
    void anInPlaceCallWritesItsInput() {
        INDArray x = Nd4j.createFromArray(1.5f, -1.5f);
        Nd4j.exec(DynamicCustomOp.builder("floor").addInputs(x).callInplace(true).build());
        assertEquals(Nd4j.createFromArray(1f, -2f), x);
    }

    @Test
    void theLastOutputsMayBeLeftOut() {
        INDArray mean = Nd4j.zeros(3);
        Nd4j.exec(new DynamicCustomOp("moments", matrix(), mean, null, new int[] {0}));
        assertEquals(Nd4j.createFromArray(2.5f, 3.5f, 4.5f), mean);
    }

    @Test
    void aLossThatIsNoScalarCountsAsItsSum() {
        SameDiff graph = SameDiff.create();
        SDVariable x = graph.var("x", matrix());
        graph.linalg().triu(x, 1).markAsLoss();
        graph.tile(x, 2, 1).markAsLoss();
        graph.reverse(x, 1).markAsLoss();
        graph.nn().cReLU(x).markAsLoss();
        INDArray gradient = graph.calculateGradients(Map.of(), "x").get("x");
        assertEquals(Nd4j.createFromArray(new float[][] {{4, 5, 5}, {4, 4, 5}}), gradient);
    }

    @Test
    void anOpWithNoInputsYetHasNoShapes() {
        assertTrue(Nd4j.getExecutioner().calculateOutputShape(new AddOp()).isEmpty());
    }

    @Test
    void anArrayWithoutShapeStaysSo() {
        INDArray empty = Nd4j.empty(DataType.FLOAT);
        INDArray result = Nd4j.exec(DynamicCustomOp.builder("identity").addInputs(empty).build())[0];
        assertTrue(result.isEmpty());
        assertEquals(0, result.rank());
    }

    @Test
    void aCallMayHaveThousandsOfInputsOrOutputs() {
        float[] values = new float[5000];
        INDArray[] scalars = new INDArray[values.length];
        for (int index = 0; index < values.length; index++) {
            values[index] = index;
            scalars[index] = Nd4j.scalar(values[index]);
        }
        INDArray stacked = alongFirstAxis("stack", scalars)[0];
        assertArrayEquals(values, stacked.toFloatVector());

        INDArray wide = Nd4j.tile(stacked, 4).reshape(-1, 2);
        INDArray[] rows = alongFirstAxis("unstack", wide);
        assertEquals(10000, rows.length);
        assertEquals(Nd4j.createFromArray(4998f, 4999f), rows[9999]);
    }

    @Test
    void stringsPassThroughOpsThatMoveElements() {
        INDArray first = Nd4j.create("größe", "");
        INDArray second = Nd4j.create("日本", "\uD83E\uDD80\0");
        INDArray joined = alongFirstAxis("concat", first, second)[0];
        String[] strings = new String[4];
        Arrays.setAll(strings, joined::getString);
        assertArrayEquals(new String[] {"größe", "", "日本", "\uD83E\uDD80\0"}, strings);
    }

    @Test
    void allDistancesPairEachRowWithEachRow() {
        INDArray others = Nd4j.createFromArray(new float[][] {{1, 2, 3}, {0, 0, 0}, {4, 4, 4}});
        INDArray distances = Nd4j.exec(new ManhattanDistance(matrix(), others, true, 1));
        assertEquals(Nd4j.createFromArray(new float[][] {{0, 6, 6}, {9, 15, 3}}), distances);
    }

    @Test
    void aReductionOfOneRowDropsItsAxis() {
        assertEquals(Nd4j.createFromArray(1f, 2f), Nd4j.exec(new Sum(Nd4j.createFromArray(new float[][] {{1, 2}}), 0)));
    }

    @Test
    @SuppressWarnings("deprecation") // DL4J's embedding layers still call it.
    void scatterUpdateAddsRepeatedRows() {
        INDArray table = Nd4j.zeros(3, 2);
        INDArray updates = Nd4j.createFromArray(new float[][] {{1, 2}, {3, 4}, {5, 6}});
        INDArray rows = Nd4j.createFromArray(2, 0, 2);
        Nd4j.getExecutioner().scatterUpdate(ScatterUpdate.UpdateOp.ADD, table, rows, updates, new int[] {1});
        assertEquals(Nd4j.createFromArray(new float[][] {{3, 4}, {0, 0}, {6, 8}}), table);
    }

    @Test
    void inspectArrayCountsAndSummarises() {
        INDArrayStatistics finite = Nd4j.getExecutioner().inspectArray(Nd4j.createFromArray(-2, 0, 4, 6));
        assertEquals(-2, finite.getMinValue());
        assertEquals(6, finite.getMaxValue());
        assertEquals(2, finite.getMeanValue());
        assertEquals(Math.sqrt(10), finite.getStdDevValue(), 1e-12);
        assertArrayEquals(
                new long[] {1, 1, 2},
                new long[] {finite.getCountNegative(), finite.getCountZero(), finite.getCountPositive()});

        INDArray odd = Nd4j.createFromArray(Float.NaN, Float.NaN, Float.POSITIVE_INFINITY);
        assertEquals(2, Nd4j.getExecutioner().inspectArray(odd).getCountNaN());
        assertEquals(1, Nd4j.getExecutioner().inspectArray(odd).getCountInf());
    }

    @Test
    void tensorsAlongDimensionsLieAsOnNd4jNative() {
        Reference.Task<String> task = () -> {
            StringBuilder text = new StringBuilder();
            for (char order : new char[] {'c', 'f'}) {
                for (int[] dimensions : new int[][] {{0}, {2}, {0, 2}, {1, 2}, {0, 1, 2}}) {
                    INDArray array = Nd4j.create(DataType.FLOAT, new long[] {2, 3, 4}, order);
                    TadPack pack = Nd4j.getExecutioner().tadShapeInfoAndOffsets(array, dimensions);
                    text.append(Arrays.toString(pack.getTadShapeInfo().asLong()));
                    text.append(Arrays.toString(pack.getTadOffsets().asLong())).append('\n');
                }
            }
            return text.toString();
        };
        assertEquals(Reference.call(task), task.run());
    }

    @Test
    void descriptorsHaveNd4jNativesHashesAndAcceptItsCalls() {
        Reference.Task<TreeMap<String, long[]>> task = () -> {
            TreeMap<String, long[]> table = new TreeMap<>();
            for (Map.Entry<String, CustomOpDescriptor> entry : Nd4j.getExecutioner().getCustomOperations().entrySet()) {
                table.put(entry.getKey(), new long[] {entry.getValue().getHash(), entry.getValue().getNumOutputs()});
            }
            return table;
        };
        TreeMap<String, long[]> theirs = Reference.call(task);
        TreeMap<String, long[]> ours = task.run();
        List<String> wrong = new ArrayList<>();
        theirs.forEach((name, expected) -> {
            long[] actual = ours.get(name);
            // SameDiff makes as many variables for an op as its descriptor has outputs.
            if (actual == null || actual[0] != expected[0] || expected[1] > 0 && actual[1] != expected[1]) {
                wrong.add(name + ": " + Arrays.toString(actual) + ", not " + Arrays.toString(expected));
            }
        });
        assertEquals(List.of(), wrong);
        assertFalse(ours.containsKey("rust.copy"));
    }

    @Test
    void theEnvironmentNamesTheBackend() {
        Properties environment = Nd4j.getExecutioner().getEnvironmentInformation();
        assertEquals(Nd4j.getEnvironment().isCPU() ? "CPU" : "CUDA", environment.getProperty("backend"));
        assertEquals("nd4j-rust", environment.getProperty("backend.name"));
        assertFalse(environment.getProperty("backend.device").isEmpty());
    }

    @Test
    void threadsDoNotDisturbEachOthersCalls() throws Exception {
        int rounds = 2000;
        List<Callable<Long>> tasks = new ArrayList<>();
        for (long step = 1; step <= 8; step++) {
            INDArray steps = Nd4j.valueArrayOf(new long[] {5}, step, DataType.INT64);
            tasks.add(() -> {
                INDArray total = steps.like();
                for (int round = 0; round < rounds; round++) {
                    total = Nd4j.exec(new AddOp(total, steps))[0].addi(1);
                    assertThrows(RuntimeException.class, () -> steps.addi(steps.getScalar(0), Nd4j.scalar(0L)));
                }
                return total.sumNumber().longValue();
            });
        }
        ExecutorService pool = Executors.newFixedThreadPool(tasks.size());
        try {
            long step = 1;
            for (Future<Long> total : pool.invokeAll(tasks)) {
                assertEquals(5 * rounds * (step++ + 1), total.get());
            }
        } finally {
            pool.shutdown();
        }
    }
}
