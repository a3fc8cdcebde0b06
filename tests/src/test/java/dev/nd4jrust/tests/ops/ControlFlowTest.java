package dev.nd4jrust.tests.ops;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.factory.Nd4j;

/** SameDiff's control-flow nodes, which no op record can call. */
final class ControlFlowTest {
    private final SameDiff graph = SameDiff.create();
    private final SDVariable x = graph.placeHolder("x", DataType.DOUBLE);

    @Test
    void aConditionTakesOneBranch() {
        SDVariable result = graph.ifCond(sd -> x.gt(0), sd -> x.mul(2), sd -> x.sub(1));
        assertEquals(6, evaluate(result, 3));
        assertEquals(-4, evaluate(result, -3));
    }

    @Test
    void aLoopRunsUntilItsConditionFails() {
        SDVariable[] results = graph.whileLoop(new SDVariable[] {x},
                (sd, state) -> state[0].lt(100),
                (sd, state) -> new SDVariable[] {state[0].mul(2)});
        assertEquals(192, evaluate(results[0], 3));
    }

    private double evaluate(SDVariable result, double input) {
        return graph.outputSingle(Map.of("x", Nd4j.scalar(input)), result.name()).getDouble(0);
    }
}
