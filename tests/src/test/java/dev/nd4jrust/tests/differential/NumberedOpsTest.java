package dev.nd4jrust.tests.differential;

import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.nd4jrust.tests.reference.Agreement;
import dev.nd4jrust.tests.reference.Layout;
import dev.nd4jrust.tests.reference.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;
import org.nd4j.linalg.api.buffer.DataType;

/**
 * Compares the numbered ops with nd4j-native, through ND4J's op classes, over types, layouts and axes. The system
 * property {@code ops} narrows that to the ops that a regular expression matches.
 */
final class NumberedOpsTest {
    private static final long[] SMALL = {3, 4, 5};
    /** Enough elements for threads, in sizes that leave SIMD tails. */
    private static final long[] LARGE = {37, 61, 63};

    private static final int[][] NO_AXES = {{}};
    private static final int[][] BROADCAST_AXES = {{0}, {2}, {1}, {0, 1}, {0, 2}, {1, 2}};
    private static final int[][] REDUCTION_AXES = {{0}, {-1}, {}, {1}, {0, 1}, {0, 2}, {1, 2}, {0, 1, 2}};
    private static final int LARGE_AXES = 3;

    @TestFactory
    Stream<DynamicNode> transforms() {
        return tests(new TransformTable());
    }

    @TestFactory
    Stream<DynamicNode> binaryOps() {
        return tests(new BinaryTable());
    }

    @TestFactory
    Stream<DynamicNode> reductions() {
        return tests(new ReductionTable());
    }

    private static Stream<DynamicNode> tests(Table table) {
        return table.ops().stream()
                .filter(op -> op.toString().matches(System.getProperty("ops", ".*")))
                .map(op -> dynamicContainer(op.toString(), tests(op)));
    }

    private static List<DynamicNode> tests(NumberedOp op) {
        int[][] allAxes = axesOf(op.kind());
        List<DynamicNode> tests = new ArrayList<>();
        for (DataType type : op.types()) {
            tests.add(dynamicTest(type.name(), () -> Stream.of(allAxes).forEach(axes -> small(op, type, axes))));
        }
        if (op.runsLarge()) {
            Stream<int[]> firstAxes = Stream.of(allAxes).limit(LARGE_AXES);
            tests.add(dynamicTest("large", () -> firstAxes.forEach(axes -> large(op, axes))));
        }
        return tests;
    }

    private static int[][] axesOf(NumberedOp.Kind kind) {
        switch (kind) {
            case BROADCAST:
                return BROADCAST_AXES;
            case REDUCTION:
                return REDUCTION_AXES;
            default:
                return NO_AXES;
        }
    }

    private static void small(NumberedOp op, DataType type, int[] axes) {
        List<Values> operands = op.operands(type, SMALL, axes);
        Values x = operands.get(0);
        Values y = operands.get(1);
        Values expected = op.expected(x, y, axes);
        String what = "axes " + Arrays.toString(axes) + ", ";
        for (Layout layout : Layout.values()) {
            Agreement.assertAgree(what + layout, expected, op.run(x, y, axes, layout, 0));
            Agreement.assertAgree(what + "mixed from " + layout, expected, op.run(x, y, axes, layout, 1));
        }
        if (op.runsInPlace()) {
            Agreement.assertAgree(what + "in place", expected, op.runInPlace(x, y, axes));
        }
    }

    private static void large(NumberedOp op, int[] axes) {
        List<Values> operands = op.operands(DataType.FLOAT, LARGE, axes);
        Values x = operands.get(0);
        Values y = operands.get(1);
        Values expected = op.expected(x, y, axes);
        String what = "axes " + Arrays.toString(axes);
        Agreement.assertAgree(what, expected, op.run(x, y, axes, Layout.C_ORDER, 0));
        Agreement.assertAgree(what + ", mixed", expected, op.run(x, y, axes, Layout.F_ORDER, 1));
    }
}
