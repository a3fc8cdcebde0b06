package dev.nd4jrust.tests.soak;

import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.transforms.same.Abs;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.factory.ops.NDBase;

/** Calls that have no right answer. */
final class BadCalls {
    private BadCalls() {
    }

    static void makeAll(Checks checks) {
        INDArray table = Nd4j.ones(DataType.FLOAT, 40, 30);
        INDArray small = Nd4j.zeros(DataType.FLOAT, 2, 2);
        INDArray closed = table.dup();
        closed.close();
        NDBase base = new NDBase();
        checks.requireRefused("an index out of range", () -> base.gather(table, Nd4j.createFromArray(1, 1 << 30), 0));
        checks.requireRefused("an axis out of range", () -> table.sum(5));
        checks.requireRefused("an element out of range", () -> table.putScalar(40, 0, 2));
        checks.requireRefused("an output that is too small", () -> Nd4j.exec(new Abs(table, small)));
        checks.requireRefused("a product of unfit shapes", () -> table.mmul(table));
        checks.requireRefused("a negative size", () -> Nd4j.zeros(DataType.FLOAT, -3, -4));
        checks.requireRefused("an impossible size", () -> Nd4j.zeros(DataType.FLOAT, 1L << 25, 1L << 20));
        checks.requireRefused("an integer division by zero", () -> Nd4j.createFromArray(8, 9).div(0));
        checks.requireRefused("a closed operand", () -> table.addi(closed));
        checks.requireRefused(
                "a view past its buffer",
                () -> Nd4j.create(table.data(), new long[] {2, 2}, new long[] {1L << 40, 1}, 0, 'c').sum());
        checks.requireEveryElement(1, table, "the operand of the refused calls");
        checks.requireEveryElement(0, small, "the refused output");
    }
}
