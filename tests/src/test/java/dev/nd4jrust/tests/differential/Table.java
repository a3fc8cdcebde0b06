package dev.nd4jrust.tests.differential;

import java.util.ArrayList;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;

/** A list of {@link NumberedOp}s, and the words for declaring them. */
abstract class Table {
    static final OpBuilder.Slot X = OpBuilder.Slot.X;
    static final OpBuilder.Slot Y = OpBuilder.Slot.Y;
    static final OpBuilder.Slot Z = OpBuilder.Slot.Z;
    static final OpBuilder.Slot AXES = OpBuilder.Slot.AXES;
    static final List<DataType> BOOL = List.of(DataType.BOOL);

    private final List<NumberedOp> ops = new ArrayList<>();

    abstract void define();

    final List<NumberedOp> ops() {
        define();
        return ops;
    }

    /** Adds an op by its class, named relative to {@code org.nd4j.linalg.api.ops.impl}, and a constructor. */
    final NumberedOp op(String className, Object... arguments) {
        StringBuilder name = new StringBuilder(className);
        for (Object argument : arguments) {
            if (!(argument instanceof OpBuilder.Slot)) {
                name.append(' ').append(argument);
            }
        }
        return numbered(name.toString(), OpBuilder.constructor("impl." + className, arguments));
    }

    /** Adds an op whose name starts with its family's. */
    final NumberedOp numbered(String name, OpBuilder builder) {
        NumberedOp.Kind kind = NumberedOp.Kind.ELEMENTWISE;
        if (name.startsWith("broadcast")) {
            kind = NumberedOp.Kind.BROADCAST;
        } else if (name.matches("(reduce|index|summary).*")) {
            kind = NumberedOp.Kind.REDUCTION;
        }
        NumberedOp op = new NumberedOp(name, kind, builder);
        ops.add(op);
        return op;
    }
}
