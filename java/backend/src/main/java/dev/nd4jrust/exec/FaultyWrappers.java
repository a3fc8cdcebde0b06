package dev.nd4jrust.exec;

import dev.nd4jrust.gradient.LstmGradient;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.RandomOp;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.ops.impl.controlflow.Where;
import org.nd4j.linalg.api.ops.impl.controlflow.WhereNumpy;
import org.nd4j.linalg.api.ops.impl.controlflow.compat.Merge;
import org.nd4j.linalg.api.ops.impl.controlflow.compat.Switch;
import org.nd4j.linalg.api.ops.impl.indexaccum.custom.ArgMax;
import org.nd4j.linalg.api.ops.impl.indexaccum.custom.ArgMin;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.GRUCell;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.LSTMBlock;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.LSTMBlockCell;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.LSTMLayer;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.SRUCell;
import org.nd4j.linalg.api.ops.impl.reduce.custom.BatchMmul;
import org.nd4j.linalg.api.ops.impl.reduce.floating.Norm2;
import org.nd4j.linalg.api.ops.impl.shape.ConfusionMatrix;
import org.nd4j.linalg.api.ops.impl.shape.Linspace;
import org.nd4j.linalg.api.ops.impl.shape.OneHot;
import org.nd4j.linalg.api.ops.impl.shape.Permute;
import org.nd4j.linalg.api.ops.impl.shape.Split;
import org.nd4j.linalg.api.ops.impl.shape.tensorops.EmbeddingLookup;
import org.nd4j.linalg.api.ops.impl.transforms.custom.Assign;
import org.nd4j.linalg.api.ops.impl.transforms.custom.LayerNorm;
import org.nd4j.linalg.api.ops.impl.transforms.custom.LogSoftMax;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Carries out what the wrappers on arrays ({@code NDBase}, {@code NDMath} and so on) document, where they build another
 * op: most often through a constructor that takes one of their inputs for its output.
 */
final class FaultyWrappers {
    /** Each gives the results that are meant, or null if this instance has no fault. */
    private static final Map<Class<?>, Function<DynamicCustomOp, INDArray[]>> NAMED = Map.ofEntries(
            Map.entry(ArgMax.class, op -> renamed(op, "iamax", "argamax")),
            Map.entry(ArgMin.class, op -> renamed(op, "iamin", "argamin")),
            Map.entry(Assign.class, FaultyWrappers::assign),
            Map.entry(BatchMmul.class, FaultyWrappers::batchMmul),
            Map.entry(ConfusionMatrix.class, FaultyWrappers::weightedConfusion),
            Map.entry(EmbeddingLookup.class, op -> outputAsInput(op, "embeddingLookup", 1)),
            Map.entry(GRUCell.class, FaultyWrappers::cell),
            Map.entry(LayerNorm.class, op -> outputAsInput(op, "layerNorm", 2)),
            Map.entry(Linspace.class, FaultyWrappers::linspace),
            Map.entry(LogSoftMax.class, FaultyWrappers::logSoftmax),
            Map.entry(LSTMBlock.class, FaultyWrappers::lstmBlock),
            Map.entry(LSTMBlockCell.class, FaultyWrappers::cell),
            Map.entry(LSTMLayer.class, FaultyWrappers::lstmLayer),
            Map.entry(Merge.class, op -> new INDArray[] {op.getInputArgument(0).dup()}),
            Map.entry(OneHot.class, FaultyWrappers::oneHot),
            Map.entry(Permute.class, op -> op.numIArguments() == 0 ? outputAsInput(op, "permute", 1) : null),
            Map.entry(Split.class, FaultyWrappers::split),
            Map.entry(SRUCell.class, FaultyWrappers::cell),
            Map.entry(Switch.class, FaultyWrappers::switchOp),
            Map.entry(Where.class, FaultyWrappers::whereTrue),
            Map.entry(WhereNumpy.class, FaultyWrappers::select));

    private FaultyWrappers() {
    }

    /** Returns the results that a named op's wrapper promises, or null if the op gives them as it is. */
    static INDArray[] results(CustomOp op) {
        Function<DynamicCustomOp, INDArray[]> repair = NAMED.get(op.getClass());
        return repair == null ? null : repair.apply((DynamicCustomOp) op);
    }

    /**
     * Takes from a numbered op an output that its wrapper meant as an input. Returns whether an element-wise wrapper
     * built the op: all of those work in place, although none says so.
     */
    static boolean detachOutput(Op op) {
        if (op instanceof ReduceOp) {
            if (op.z() != null || op instanceof Norm2) {
                takeAxes((ReduceOp) op);
            }
            return false;
        }
        INDArray x = op.x();
        boolean inPlace = x != null && x == op.z() && !(op instanceof RandomOp && op.y() != null);
        if (!inPlace || Callers.wrapper() == null) {
            return false;
        }
        op.setZ(op instanceof RandomOp ? x.ulike() : null);
        return true;
    }

    /** Given axes as an array, most reductions take it for their output, and {@code norm2} drops it. */
    private static void takeAxes(ReduceOp op) {
        StackWalker.StackFrame wrapper = Callers.wrapper();
        if (wrapper == null || op.y() != null || wrapper.getMethodType().parameterCount() < 2
                || wrapper.getMethodType().parameterType(1) != INDArray.class) {
            return;
        }
        if (op.z() == null) {
            throw new UnsupportedOperationException(
                    "nd4j-api drops the dimensions of " + op.opName() + " if they are an INDArray: pass them as ints");
        }
        op.setDimensions(op.z().ravel().toIntVector());
        op.setZ(null);
    }

    /** Runs a named op on other inputs and into new arrays, with the arguments of {@code model}. */
    private static INDArray[] runAs(String name, DynamicCustomOp model, List<INDArray> inputs) {
        return run(name, model, inputs, model.iArgs());
    }

    private static INDArray[] run(String name, DynamicCustomOp model, List<INDArray> inputs, long... ints) {
        DynamicCustomOp op = new DynamicCustomOp(name, inputs.toArray(new INDArray[0]), null);
        op.addIArgument(ints);
        op.addTArgument(model.tArgs());
        op.addBArgument(model.bArgs());
        op.addDArgument(model.dArgs());
        return Nd4j.exec(op);
    }

    private static INDArray[] renamed(DynamicCustomOp op, String wrapper, String name) {
        return Callers.isWrapper(wrapper) ? runAs(name, op, op.inputArguments()) : null;
    }

    private static INDArray[] outputAsInput(DynamicCustomOp op, String wrapper, int position) {
        if (op.outputArguments().size() != 1 || !Callers.isWrapper(wrapper)) {
            return null;
        }
        List<INDArray> inputs = new ArrayList<>(op.inputArguments().subList(0, position));
        inputs.addAll(op.outputArguments());
        return runAs(op.opName(), op, inputs);
    }

    /** The op's constructor has the source first, and the wrapper the target. */
    private static INDArray[] assign(DynamicCustomOp op) {
        if (!Callers.isWrapper("assign")) {
            return null;
        }
        return new INDArray[] {op.getInputArgument(1).assign(op.getInputArgument(0))};
    }

    /** It leaves out the factors that the op takes first. */
    private static INDArray[] batchMmul(DynamicCustomOp op) {
        int count = op.getNumOutputs();
        if (op.numInputArguments() != 2 * count || op.numOutputArguments() > 0) {
            return null;
        }
        DataType type = op.getInputArgument(0).dataType();
        op.inputArguments().addAll(0, List.of(Nd4j.ones(type, count), Nd4j.zeros(type, count)));
        return null;
    }

    /** It asks for INT, although the weights may be real. */
    private static INDArray[] weightedConfusion(DynamicCustomOp op) {
        if (op.numInputArguments() < 3 || !op.getInputArgument(2).isR() || !Callers.isWrapper("confusionMatrix")) {
            return null;
        }
        DynamicCustomOp real = new DynamicCustomOp(op.opName(), op.inputArguments().toArray(new INDArray[0]), null);
        real.addIArgument(op.iArgs());
        real.addDArgument(op.getInputArgument(2).dataType());
        return Nd4j.exec(real);
    }

    /** The op takes its type from its first input, where it has one. */
    private static INDArray[] linspace(DynamicCustomOp op) {
        if (op.numInputArguments() == 0 || !Callers.isWrapper("linspace")) {
            return null;
        }
        return new INDArray[] {runAs(op.opName(), op, op.inputArguments())[0].castTo(op.dArgs()[0])};
    }

    /** One constructor keeps the dimension to itself, and another works in place. */
    private static INDArray[] logSoftmax(DynamicCustomOp op) {
        Integer dimension = Fields.read(op, "dimension", Integer.class);
        if (dimension != null && op.numIArguments() == 0) {
            op.addIArgument(dimension.intValue());
        }
        boolean inPlace = op.numOutputArguments() == 1 && op.getOutputArgument(0) == op.getInputArgument(0);
        return inPlace && Callers.isWrapper("logSoftmax") ? runAs(op.opName(), op, op.inputArguments()) : null;
    }

    /** The recurrent ops' constructors hand all their arrays over as outputs. */
    private static boolean takeOutputsAsInputs(DynamicCustomOp op) {
        boolean misplaced = op.numInputArguments() == 0;
        if (misplaced) {
            op.inputArguments().addAll(op.outputArguments());
            op.outputArguments().clear();
        }
        return misplaced;
    }

    private static INDArray[] cell(DynamicCustomOp op) {
        takeOutputsAsInputs(op);
        return null;
    }

    /** The wrapper also has the order wrong, and would return the input gate. */
    private static INDArray[] lstmBlock(DynamicCustomOp op) {
        if (!takeOutputsAsInputs(op) || !Callers.isWrapper("lstmblock")) {
            return null;
        }
        Collections.rotate(op.inputArguments().subList(0, 4), -1);
        INDArray[] results = runAs(op.opName(), op, op.inputArguments());
        return new INDArray[] {results[results.length - 1]};
    }

    /** Of those that are given, the arrays come as lengths, weights, x, state, output and peepholes. */
    private static INDArray[] lstmLayer(DynamicCustomOp op) {
        if (takeOutputsAsInputs(op)) {
            List<INDArray> inputs = op.inputArguments();
            boolean[] has = op.bArgs();
            int afterWeights = has[0] ? 3 : 2;
            if (has[1]) {
                Collections.swap(inputs, 0, afterWeights + 1);
            } else {
                Collections.rotate(inputs.subList(0, afterWeights + 1), 1);
            }
            if (has[2] && has[3]) {
                int first = LstmGradient.firstState(op);
                Collections.swap(inputs, first, first + 1);
            }
        }
        return null;
    }

    /** The overload without an axis promises the last, but passes 0. */
    private static INDArray[] oneHot(DynamicCustomOp op) {
        StackWalker.StackFrame wrapper = Callers.wrapper();
        if (wrapper == null || wrapper.getMethodType().parameterCount() != 2) {
            return null;
        }
        return run(op.opName(), op, op.inputArguments(), -1, op.getIArgument(1));
    }

    /** With two inputs, the op takes the second for the axis and its argument for the count. */
    private static INDArray[] split(DynamicCustomOp op) {
        if (op.numInputArguments() != 2 || !Callers.isWrapper("split")) {
            return null;
        }
        return run(op.opName(), op, op.inputArguments().subList(0, 1),
                op.getInputArgument(1).getLong(0), op.getIArgument(0));
    }

    /** As in a graph, the branch that is not taken has no array. */
    private static INDArray[] switchOp(DynamicCustomOp op) {
        INDArray[] branches = new INDArray[2];
        branches[op.getInputArgument(1).getLong(0) == 0 ? 0 : 1] = op.getInputArgument(0).dup();
        return branches;
    }

    /** The wrapper promises to select, but has the condition last and names the op that is NumPy's place. */
    private static INDArray[] select(DynamicCustomOp op) {
        if (!Callers.isWrapper("whereNumpy")) {
            return null;
        }
        INDArray condition = op.getInputArgument(2).castTo(DataType.BOOL);
        return runAs("Where", op, List.of(condition, op.getInputArgument(0), op.getInputArgument(1)));
    }

    /** The elements of x where the condition holds: the op has no such form. */
    private static INDArray[] whereTrue(DynamicCustomOp op) {
        if (op.numInputArguments() != 2) {
            return null;
        }
        INDArray places = runAs(op.opName(), op, op.inputArguments().subList(0, 1))[0];
        return runAs("gather_nd", op, List.of(op.getInputArgument(1), places));
    }
}
