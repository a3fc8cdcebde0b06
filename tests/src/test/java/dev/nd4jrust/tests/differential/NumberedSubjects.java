package dev.nd4jrust.tests.differential;

import dev.nd4jrust.tests.reference.Values;
import dev.nd4jrust.tests.sweep.Job;
import dev.nd4jrust.tests.sweep.Subject;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.RandomOp;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** The numbered ops, as subjects of the sweep. Each runs on a matrix, along every choice of axes. */
public final class NumberedSubjects {
    private static final int ROWS = 4;
    private static final int COLUMNS = 8;
    private static final int LARGE_SCALE = 65;
    /** Operands repeat this many drawn values, since drawing them all would take longer than the timing. */
    private static final long[] DRAWN = {4_099};

    private NumberedSubjects() {
    }

    /** One for each row of the tables, in FLOAT where the op takes that. */
    public static List<Subject> all() {
        List<Subject> subjects = new ArrayList<>();
        for (Table table : List.of(new TransformTable(), new BinaryTable(), new ReductionTable())) {
            for (NumberedOp op : table.ops()) {
                Arrays.stream(axesOf(op.kind())).forEach(axes -> subjects.add(subject(op, axes)));
            }
        }
        new RandomTable().ops().forEach((name, builder) -> subjects.add(random(name, builder)));
        return subjects;
    }

    private static int[][] axesOf(NumberedOp.Kind kind) {
        switch (kind) {
            case BROADCAST:
                return new int[][] {{0}, {1}};
            case REDUCTION:
                return new int[][] {{0}, {1}, {}};
            default:
                return new int[][] {{}};
        }
    }

    private static Subject subject(NumberedOp op, int[] axes) {
        DataType type = op.types().contains(DataType.FLOAT) ? DataType.FLOAT : op.types().get(0);
        String name = "Numbered: " + op + " " + type + (axes.length == 0 ? "" : " along " + axes[0]);
        return new Subject(name, LARGE_SCALE, op.costExponent(), scale -> {
            List<Values> drawn = op.operands(type, DRAWN, new int[] {0});
            Values first = drawn.get(0);
            Values second = drawn.get(1);
            return () -> {
                long[] shape = shape(scale);
                INDArray x = repeated(first, shape);
                INDArray y = repeated(second, op.shapeOfY(shape, axes));
                Op built = op.build(x, y, axes);
                Nd4j.exec(built);
                return new Job.Call(() -> Nd4j.exec(built), x, built.z());
            };
        });
    }

    private static Subject random(String name, OpBuilder builder) {
        return new Subject("Numbered: " + name, LARGE_SCALE, 1, scale -> () -> {
            INDArray x = Nd4j.rand(DataType.FLOAT, shape(scale));
            RandomOp op = (RandomOp) builder.build(x, x.add(1), x.like(), null);
            return new Job.Call(() -> Nd4j.getExecutioner().exec(op), x);
        });
    }

    private static long[] shape(int scale) {
        return new long[] {(long) ROWS * scale, (long) COLUMNS * scale};
    }

    private static INDArray repeated(Values drawn, long[] shape) {
        int length = Values.lengthOf(shape);
        INDArray[] copies = new INDArray[length / drawn.length() + 1];
        Arrays.fill(copies, drawn.toArray());
        return Nd4j.concat(0, copies).get(NDArrayIndex.interval(0, length)).dup().reshape(shape);
    }
}
