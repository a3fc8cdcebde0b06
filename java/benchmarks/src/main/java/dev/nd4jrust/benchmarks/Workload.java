package dev.nd4jrust.benchmarks;

import java.util.List;
import java.util.function.Supplier;
import org.nd4j.linalg.api.ndarray.INDArray;

/** A row of the table: a name, and the call to time once its operands are made. */
final class Workload {
    private final String name;
    private final Supplier<Call> setUp;

    /** The timed work. */
    interface Call {
        /**
         * Returns what the backends are compared by: an array, a number, or a {@link Supplier} of either where getting
         * it is no part of the work.
         */
        Object run();

        /** The arrays that {@code pytorch_worker.py} needs to do the same work. None, if it does not have this row. */
        default List<INDArray> operands() {
            return List.of();
        }
    }

    Workload(String name, Supplier<Call> setUp) {
        this.name = name;
        this.setUp = setUp;
    }

    /** A call that PyTorch repeats on the same operands. */
    static Call shared(List<INDArray> operands, Call call) {
        return new Call() {
            @Override
            public Object run() {
                return call.run();
            }

            @Override
            public List<INDArray> operands() {
                return operands;
            }
        };
    }

    String name() {
        return name;
    }

    Call setUp() {
        return setUp.get();
    }
}
