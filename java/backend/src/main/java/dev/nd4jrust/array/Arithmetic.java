package dev.nd4jrust.array;

import dev.nd4jrust.exec.NativeOp;
import dev.nd4jrust.exec.OpFamily;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarAdd;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarDivision;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarMultiplication;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarReverseDivision;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarReverseSubtraction;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarSubtraction;

/** The operations of {@link ArithmeticArray}, with the Rust op for each kind of second operand. */
enum Arithmetic {
    ADD("addi", 'a', "add", 0),
    SUBTRACT("subi", 's', "subtract", 1),
    MULTIPLY("muli", 'm', "multiply", 2),
    DIVIDE("divi", 'd', "divide", 3),
    REVERSE_DIVIDE("rdivi", 't', "reversedivide", 4),
    REVERSE_SUBTRACT("rsubi", 'h', "reversesubtract", 5);

    private static final Arithmetic[] ALL = values();

    /** The name of the in-place method, for messages. */
    final String method;

    final NativeOp withArray;
    final NativeOp withScalar;
    final NativeOp withVector;
    private final char code;

    Arithmetic(String method, char code, String name, int number) {
        this.method = method;
        this.code = code;
        withArray = NativeOp.named(name);
        withScalar = OpFamily.SCALAR.op(number);
        withVector = OpFamily.BROADCAST.op(number);
    }

    /** Returns the operation that {@code BaseNDArray} means by a letter, or null if it is not arithmetic. */
    static Arithmetic withCode(char code) {
        for (Arithmetic operation : ALL) {
            if (operation.code == code) {
                return operation;
            }
        }
        return null;
    }

    /** Returns nd4j-api's op object, for the profiler to see. */
    ScalarOp scalarOp(INDArray x, Number value, INDArray result) {
        switch (this) {
            case ADD:
                return new ScalarAdd(x, null, result, value);
            case SUBTRACT:
                return new ScalarSubtraction(x, null, result, value);
            case MULTIPLY:
                return new ScalarMultiplication(x, null, result, value);
            case DIVIDE:
                return new ScalarDivision(x, null, result, value);
            case REVERSE_SUBTRACT:
                return new ScalarReverseSubtraction(x, null, result, value);
            default:
                return new ScalarReverseDivision(x, null, result, value);
        }
    }
}
