package dev.nd4jrust.exec;

import dev.nd4jrust.random.RandomState;
import java.util.Collections;
import java.util.List;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.CustomOpDescriptor;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** Runs named ops. The arrays and arguments come from the context if there is one, else from the op. */
final class CustomOps {
    private CustomOps() {
    }

    /** Runs an op on its own arrays. If it has no outputs, they are allocated and added to it. */
    static void run(CustomOp op) {
        // Several image ops' constructors, and so Nd4j.image()'s methods, add a null where no output is given.
        List<INDArray> outputs = op.outputArguments();
        if (outputs.size() == 1 && outputs.get(0) == null) {
            op.removeOutputArgument(null);
        }
        OpCall call = start(op, null);
        // LayerNorm's numOutputArguments() is a constant.
        if (op.outputArguments().isEmpty() && !op.isInplaceCall()) {
            allocateOutputs(op, call);
        }
        Random random = Nd4j.getRandom();
        if (random instanceof RandomState) {
            call.random((RandomState) random);
        }
        finish(op, call, op.inputArguments(), op.outputArguments(), op.isInplaceCall());
    }

    static void run(CustomOp op, RustOpContext context) {
        finish(op, start(op, context).random(context), context.inputs(), context.outputs(), context.isInPlace());
    }

    /** Returns no shapes for an op that has not been given its inputs yet, as SameDiff expects. */
    static List<LongShapeDescriptor> outputShapes(CustomOp op, RustOpContext context) {
        int inputs = context == null ? op.numInputArguments() : context.numInputArguments();
        if (inputs == 0 && descriptor(op.opName()).getNumInputs() > 0) {
            return Collections.emptyList();
        }
        OpCall call = start(op, context);
        try {
            return call.outputShapes();
        } catch (RuntimeException cause) {
            throw new RuntimeException(describe(op, "shape calculation", cause), cause);
        }
    }

    private static OpCall start(CustomOp op, RustOpContext context) {
        OpCall corrected = FaultyCalls.correctedCall(op, context);
        if (corrected != null) {
            return corrected;
        }
        if (context != null) {
            return context.start(op.opName());
        }
        OpCall call = NativeOp.named(op.opName()).call();
        List<INDArray> inputs = op.inputArguments();
        for (int index = 0; index < inputs.size(); index++) {
            call.in(inputs.get(index));
        }
        if (op.numIArguments() > 0) {
            call.ints(op.iArgs());
        }
        if (op.numTArguments() > 0) {
            call.reals(op.tArgs());
        }
        if (op.numBArguments() > 0) {
            call.bools(op.bArgs());
        }
        if (op.numDArguments() > 0) {
            call.types(op.dArgs());
        }
        return call;
    }

    private static void allocateOutputs(CustomOp op, OpCall call) {
        try {
            op.addOutputArgument(call.allocateOutputs());
        } catch (RuntimeException cause) {
            throw new ND4JIllegalStateException(describe(op, "shape calculation", cause), cause);
        }
    }

    private static void finish(
            CustomOp op, OpCall call, List<INDArray> inputs, List<INDArray> outputs, boolean inPlace) {
        OpChecks.requireInScope(op.opName(), inputs);
        OpChecks.requireInScope(op.opName(), outputs);
        for (int index = 0; index < outputs.size(); index++) {
            call.out(outputs.get(index));
        }
        try {
            if (inPlace) {
                completeInPlace(op.opName(), call, inputs, outputs.size());
            }
            call.run();
        } catch (RuntimeException cause) {
            throw new RuntimeException(describe(op, "execution", cause), cause);
        }
    }

    /** Each output that an in-place call leaves out is the input at the same position. */
    static void completeInPlace(String name, OpCall call, List<INDArray> inputs, int givenOutputs) {
        int declared = descriptor(name).getNumOutputs();
        int needed = declared > 0 ? declared : call.countOutputs();
        for (int index = givenOutputs; index < Math.min(needed, inputs.size()); index++) {
            call.out(inputs.get(index));
        }
    }

    private static CustomOpDescriptor descriptor(String name) {
        CustomOpDescriptor descriptor = OpDescriptors.ALL.get(name);
        if (descriptor == null) {
            throw new ND4JIllegalStateException("Op name " + name + " is missing!");
        }
        return descriptor;
    }

    private static String describe(CustomOp op, String stage, RuntimeException cause) {
        boolean inGraph = op instanceof DifferentialFunction && ((DifferentialFunction) op).getSameDiff() != null;
        String node = inGraph ? " at graph node \"" + ((DifferentialFunction) op).getOwnName() + "\"" : "";
        return "Op [" + op.opName() + "] " + stage + " failed" + node + ": " + cause.getMessage();
    }
}
