package dev.nd4jrust.tests.graph;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.internal.InferenceSession;
import org.nd4j.autodiff.samediff.internal.memory.NoOpMemoryMgr;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.factory.Nd4j;

/** Runs a graph on the backend's session and on SameDiff's own, and compares. */
public final class Twin {
    /** The runs that a request takes to be planned, at first. */
    static final int RUNS_TO_PLAN = 2;

    private final SameDiff graph;
    private final List<String> outputs;
    private final CountingMemory memory = new CountingMemory();
    private long seed;

    /** Makes the twin for a request of these outputs. */
    public Twin(SameDiff graph, String... outputs) {
        this.graph = graph;
        this.outputs = List.of(outputs);
    }

    /** Checks one run, and returns whether it was a plan's: only the interpreter asks for arrays by descriptor. */
    boolean check(Map<String, INDArray> placeholders) {
        Nd4j.getRandom().setSeed(++seed);
        InferenceSession own = new InferenceSession(graph);
        own.setMmgr(new CountingMemory());
        Map<String, INDArray> expected = own.output(outputs, placeholders, null, List.of(), List.of(), null);
        long nextDraw = Nd4j.getRandom().nextLong();

        Nd4j.getRandom().setSeed(seed);
        long thread = Thread.currentThread().getId();
        graph.getSessions().computeIfAbsent(thread, id -> SameDiff.getInferenceFactory().create(graph)).setMmgr(memory);
        memory.described = 0;
        Map<String, INDArray> actual = graph.output(placeholders, outputs);
        assertEquals(nextDraw, Nd4j.getRandom().nextLong(), "the generator's state");
        assertEquals(expected.keySet(), actual.keySet());
        expected.forEach((name, array) -> assertSameValues(name, array, actual.get(name)));
        return memory.described == 0;
    }

    /** Checks runs until one is a plan's, and returns whether that came soon. */
    public boolean settles(Map<String, INDArray> placeholders) {
        for (int run = 0; run < 12; run++) {
            if (check(placeholders)) {
                return true;
            }
        }
        return false;
    }

    /** A view in place of a copy may change the order of a sum, and nothing else. */
    static void assertSameValues(String name, INDArray expected, INDArray actual) {
        assertEquals(expected.dataType(), actual.dataType(), name);
        assertArrayEquals(expected.shape(), actual.shape(), name);
        if (!expected.isEmpty()) {
            double[] values = doubles(expected);
            double scale = Arrays.stream(values).filter(Double::isFinite).map(Math::abs).max().orElse(0);
            double tolerance = expected.dataType() == DataType.FLOAT ? 2e-6 : 1e-14;
            assertArrayEquals(values, doubles(actual), scale * tolerance, name);
        }
    }

    private static double[] doubles(INDArray array) {
        return array.castTo(DataType.DOUBLE).dup('c').data().asDouble();
    }

    private static final class CountingMemory extends NoOpMemoryMgr {
        private int described;

        @Override
        public INDArray allocate(boolean detached, LongShapeDescriptor descriptor) {
            described++;
            return descriptor.isEmpty()
                    ? Nd4j.create(descriptor)
                    : allocate(detached, descriptor.dataType(), descriptor.getShape());
        }
    }
}
