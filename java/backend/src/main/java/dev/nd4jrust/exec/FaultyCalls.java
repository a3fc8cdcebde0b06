package dev.nd4jrust.exec;

import java.lang.invoke.MethodType;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.impl.reduce.bp.CumProdBp;
import org.nd4j.linalg.api.ops.impl.reduce.bp.CumSumBp;
import org.nd4j.linalg.api.ops.impl.shape.OneHot;
import org.nd4j.linalg.api.ops.impl.transforms.custom.CumProd;
import org.nd4j.linalg.api.ops.impl.transforms.custom.CumSum;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.factory.ops.NDBase;

/** Corrects the calls of named ops in which nd4j-api asks for something other than it documents. */
final class FaultyCalls {
    /** More frames than lie between this class and the method of nd4j-api that built the op. */
    private static final int CALLER_DEPTH = 16;
    private static final String WHERE = descriptor(INDArray[].class, INDArray.class, INDArray.class, INDArray.class);
    private static final String SHORT_ONE_HOT = descriptor(INDArray.class, INDArray.class, int.class);

    private FaultyCalls() {
    }

    /** The op that is meant. {@code Nd4j.where} promises to select, but names the op that is NumPy's place. */
    static String name(CustomOp op) {
        String name = op.opName();
        boolean selects = "where_np".equals(name) && op.numInputArguments() == 3
                && calledFrom(Nd4j.class, "where", WHERE);
        return selects ? "Where" : name;
    }

    /** The integer arguments that are meant, or null if the op's own are right. */
    static long[] ints(CustomOp op) {
        if (op instanceof CumSumBp || op instanceof CumProdBp) {
            return intsOfForwardScan((DifferentialFunction) op);
        }
        if (op instanceof OneHot && ((OneHot) op).getSameDiff() == null
                && calledFrom(NDBase.class, "oneHot", SHORT_ONE_HOT)) {
            // It promises the last axis, but passes axis 0.
            long depth = op.getIArgument(1);
            return new long[] {-1, depth};
        }
        return null;
    }

    /** SameDiff garbles a scan's axes and direction when it copies a graph, but the forward op still has them. */
    private static long[] intsOfForwardScan(DifferentialFunction backward) {
        SameDiff graph = backward.getSameDiff();
        if (graph == null || backward.args().length != 2) {
            return null;
        }
        for (String user : graph.getVariables().get(backward.arg(0).name()).getInputsForOp()) {
            DifferentialFunction forward = graph.getOpById(user);
            if (forward instanceof CumSum || forward instanceof CumProd) {
                SDVariable gradient = graph.getVariables().get(forward.outputVariable().name()).getGradient();
                boolean twins = forward instanceof CumSum == backward instanceof CumSumBp;
                if (twins && gradient != null && gradient.name().equals(backward.arg(1).name())) {
                    return ((CustomOp) forward).iArgs();
                }
            }
        }
        return null;
    }

    /** The faulty calls look just like right ones, so only the stack tells them apart. */
    private static boolean calledFrom(Class<?> owner, String method, String descriptor) {
        StackWalker walker = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
        return walker.walk(frames -> frames.limit(CALLER_DEPTH).anyMatch(frame -> frame.getDeclaringClass() == owner
                && frame.getMethodName().equals(method) && frame.getDescriptor().equals(descriptor)));
    }

    private static String descriptor(Class<?> result, Class<?>... parameters) {
        return MethodType.methodType(result, parameters).toMethodDescriptorString();
    }
}
