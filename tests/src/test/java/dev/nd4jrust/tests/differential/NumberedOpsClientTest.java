package dev.nd4jrust.tests.differential;

import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.nd4jrust.tests.reference.Agreement;
import dev.nd4jrust.tests.reference.Client;
import dev.nd4jrust.tests.reference.Layout;
import dev.nd4jrust.tests.reference.Values;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.nd4j.linalg.api.buffer.DataType;

/** The numbered ops give the expected values when nd4j-native's classes run them through our {@code NativeOps}. */
final class NumberedOpsClientTest {
    private static final long[] SHAPE = {3, 4, 5};
    private static final Map<NumberedOp.Kind, int[][]> AXES = Map.of(
            NumberedOp.Kind.ELEMENTWISE, new int[][] {{}},
            NumberedOp.Kind.BROADCAST, new int[][] {{1}, {0, 2}},
            NumberedOp.Kind.REDUCTION, new int[][] {{}, {-1}, {0, 2}});

    /** nd4j-api's classes for these ask for the wrong op or arguments, which only our executioner corrects. */
    private static final String FAULTY_CLASSES = ".*\\.(Stabilize|\\w*RelativeError|Eps|bool\\.Not)\\b.*";

    @TestFactory
    Stream<DynamicTest> ops() {
        return Stream.of(new TransformTable(), new BinaryTable(), new ReductionTable())
                .flatMap(table -> table.ops().stream())
                .filter(op -> op.toString().matches(System.getProperty("ops", ".*")))
                .filter(op -> !op.toString().matches(FAULTY_CLASSES))
                .map(op -> dynamicTest(op.toString(), () -> check(op)));
    }

    /** Each type runs in turn with the next layouts and axes. */
    private static void check(NumberedOp op) {
        int[][] allAxes = AXES.get(op.kind());
        for (int turn = 0; turn < Math.max(op.types().size(), allAxes.length); turn++) {
            DataType type = op.types().get(turn % op.types().size());
            int[] axes = allAxes[turn % allAxes.length];
            Layout layout = Layout.C_ORDER.plus(turn);
            List<Values> operands = op.operands(type, SHAPE, axes);
            Values x = operands.get(0);
            Values y = operands.get(1);
            String what = type + ", axes " + Arrays.toString(axes) + ", mixed from " + layout;
            Agreement.assertAgree(what, op.expected(x, y, axes), Client.call(() -> op.run(x, y, axes, layout, 1)));
        }
    }
}
