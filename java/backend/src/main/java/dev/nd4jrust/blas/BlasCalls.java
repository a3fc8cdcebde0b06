package dev.nd4jrust.blas;

import dev.nd4jrust.exec.NativeOp;
import dev.nd4jrust.exec.OpCall;
import dev.nd4jrust.exec.OpChecks;
import java.util.Arrays;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.executioner.OpExecutionerUtil;

/** What the BLAS and LAPACK routines share: checks before and after a call, and the meaning of their letters. */
final class BlasCalls {
    private BlasCalls() {
    }

    /** Starts a call that will touch these arrays, of which some may be null. */
    static OpCall start(NativeOp op, INDArray... arrays) {
        for (INDArray array : arrays) {
            OpChecks.requireInScope(op.toString(), array);
        }
        return op.call();
    }

    /** Runs a call into its one output, which is subject to the profiler's NaN and Inf panics. */
    static void finish(OpCall call, INDArray result) {
        call.out(result).run();
        if (OpChecks.isProfiling()) {
            OpExecutionerUtil.checkForAny(result);
        }
    }

    /** Returns a view of a vector as a matrix of one column. */
    static INDArray column(INDArray vector) {
        if (Arrays.stream(vector.shape()).filter(length -> length != 1).count() > 1) {
            throw new IllegalArgumentException("Expected a vector, but got shape " + Arrays.toString(vector.shape()));
        }
        return vector.reshape(vector.length(), 1);
    }

    // Like nd4j-native, these read an unknown letter as upper, not transposed, unit and left.

    static boolean isUpper(char triangle) {
        return Character.toUpperCase(triangle) != 'L';
    }

    static boolean isTransposed(char transpose) {
        return Character.toUpperCase(transpose) == 'T' || Character.toUpperCase(transpose) == 'C';
    }

    static boolean isUnit(char diagonal) {
        return Character.toUpperCase(diagonal) != 'N';
    }

    static boolean isRight(char side) {
        return Character.toUpperCase(side) == 'R';
    }
}
