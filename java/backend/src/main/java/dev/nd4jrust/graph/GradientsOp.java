package dev.nd4jrust.graph;

import dev.nd4jrust.exec.ComposedOp;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.nd4j.autodiff.listeners.At;
import org.nd4j.autodiff.listeners.Operation;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;

/** The one op of a {@link CondensedGraph}: it computes the variables of the same names in the gradient graph. */
final class GradientsOp extends ComposedOp {
    private static final LongShapeDescriptor SCALAR = LongShapeDescriptor.fromShape(new long[0], DataType.FLOAT);

    private final PlanningSession session;
    private final List<String> placeholders;
    private final List<String> results;

    GradientsOp(SameDiff condensed, SameDiff gradients, List<String> placeholders, List<String> results) {
        super(condensed, placeholders.stream().map(condensed::getVariable).toArray(SDVariable[]::new));
        this.session = new PlanningSession(gradients);
        this.placeholders = placeholders;
        this.results = results;
    }

    @Override
    public String opName() {
        return "gradients";
    }

    /** The arrays that SameDiff makes from these are only replaced. */
    @Override
    public List<LongShapeDescriptor> calculateOutputShape(OpContext context) {
        return Collections.nCopies(results.size(), SCALAR);
    }

    @Override
    protected void run(OpContext context) {
        Map<String, INDArray> given = new HashMap<>();
        for (int position = 0; position < placeholders.size(); position++) {
            given.put(placeholders.get(position), context.getInputArray(position));
        }
        Map<String, INDArray> computed =
                session.output(results, given, null, List.of(), List.of(), At.defaultAt(Operation.TRAINING));
        for (int position = 0; position < results.size(); position++) {
            context.setOutputArray(position, computed.get(results.get(position)));
        }
    }
}
