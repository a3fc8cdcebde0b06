package dev.nd4jrust.exec;

import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.OpContext;

/** A node of a graph that is no op of Rust's: the executioner has it run itself. */
public abstract class ComposedOp extends DynamicCustomOp {
    /** Adds the node to a graph. */
    protected ComposedOp(SameDiff graph, SDVariable[] inputs) {
        super(graph, inputs);
    }

    /** Reads the inputs of a context, and sets its outputs. */
    protected abstract void run(OpContext context);
}
