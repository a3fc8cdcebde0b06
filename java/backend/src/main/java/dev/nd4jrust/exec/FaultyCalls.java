package dev.nd4jrust.exec;

import dev.nd4jrust.gradient.LstmGradient;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.impl.layers.ExternalErrorsFunction;
import org.nd4j.linalg.api.ops.impl.layers.convolution.Col2Im;
import org.nd4j.linalg.api.ops.impl.layers.convolution.Pooling3D;
import org.nd4j.linalg.api.ops.impl.layers.convolution.Upsampling2d;
import org.nd4j.linalg.api.ops.impl.layers.convolution.Upsampling2dDerivative;
import org.nd4j.linalg.api.ops.impl.layers.convolution.Upsampling3d;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Conv2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.LSTMLayer;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.LSTMLayerBp;
import org.nd4j.linalg.api.ops.impl.reduce.TensorMmul;
import org.nd4j.linalg.api.ops.impl.reduce.bp.CumProdBp;
import org.nd4j.linalg.api.ops.impl.reduce.bp.CumSumBp;
import org.nd4j.linalg.api.ops.impl.scatter.ScatterUpdate;
import org.nd4j.linalg.api.ops.impl.shape.ConfusionMatrix;
import org.nd4j.linalg.api.ops.impl.shape.Repeat;
import org.nd4j.linalg.api.ops.impl.transforms.clip.ClipByNorm;
import org.nd4j.linalg.api.ops.impl.transforms.custom.BatchToSpace;
import org.nd4j.linalg.api.ops.impl.transforms.custom.CumProd;
import org.nd4j.linalg.api.ops.impl.transforms.custom.CumSum;
import org.nd4j.linalg.api.ops.impl.transforms.custom.SpaceToBatch;
import org.nd4j.linalg.api.ops.impl.transforms.gradient.Relu6Derivative;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.AddOp;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Corrects the op classes of nd4j-api that ask for another named op, or other arguments, than they document. The op
 * object is left alone, so a graph is saved as nd4j-api built it.
 */
final class FaultyCalls {
    /** The ops to which a correction adds integer arguments, so that nd4j-api must not count them beforehand. */
    static final Set<String> LACKING_INTS = Set.of("scatter_update", "upsampling2d");

    private static final List<Fault<?>> FAULTS = List.of(
            new Fault<>(AddOp.class, FaultyCalls::doublesExternalErrors, FaultyCalls::passOn),
            new Fault<>(BatchToSpace.class, op -> hasField(op, "crops"), FaultyCalls::batchToSpace),
            new Fault<>(ClipByNorm.class, op -> op.numInputArguments() == 3, FaultyCalls::axesFromLastInput),
            new Fault<>(Col2Im.class, op -> true, FaultyCalls::imageSize),
            new Fault<>(ConfusionMatrix.class, op -> inGraph(op) && op.args().length == 3, FaultyCalls::wholeWeights),
            new Fault<>(CumProdBp.class, FaultyCalls::inGraph, FaultyCalls::intsOfForwardScan),
            new Fault<>(CumSumBp.class, FaultyCalls::inGraph, FaultyCalls::intsOfForwardScan),
            new Fault<>(LSTMLayer.class, op -> op.getConfiguration() != null, FaultyCalls::lstmLayer),
            new Fault<>(LSTMLayerBp.class, op -> true, (op, call) -> call.pickInts(0, 1, 2, 4, 3)),
            // In a graph, these swapped heights and widths cannot be told from an imported model's right ones.
            new Fault<>(Pooling3D.class, op -> !inGraph(op) && op.numIArguments() == 15,
                    (op, call) -> call.pickInts(0, 2, 1, 3, 5, 4, 6, 8, 7, 9, 11, 10, 12, 13, 14)),
            new Fault<>(Relu6Derivative.class, op -> op.numTArguments() == 0,
                    (op, call) -> call.reals = new double[] {Fields.read(op, "cutoff", Double.class)}),
            // A copy of the op, which is of a subclass, has lost its axis.
            new Fault<>(Repeat.class, op -> op.getClass() == Repeat.class && op.numIArguments() == 0,
                    FaultyCalls::repeat),
            new Fault<>(ScatterUpdate.class, op -> op.numIArguments() == 0, (op, call) -> call.name = "scatter_upd"),
            new Fault<>(SpaceToBatch.class, op -> inGraph(op) && hasField(op, "blocks"), FaultyCalls::spaceToBatch),
            new Fault<>(TensorMmul.class, op -> op.getClass() == TensorMmul.class && op.numBArguments() == 3,
                    FaultyCalls::tensorMmul),
            new Fault<>(Upsampling2d.class, op -> op.numIArguments() == 1,
                    (op, call) -> call.ints = new long[] {call.ints[0], call.ints[0], 1}),
            new Fault<>(Upsampling2dDerivative.class, op -> op.numIArguments() == 3, FaultyCalls::upsamplingFormat),
            new Fault<>(Upsampling3d.class, op -> op.numIArguments() == 5, FaultyCalls::upsampling3d));

    private static final ClassValue<Fault<?>> BY_CLASS = new ClassValue<>() {
        @Override
        protected Fault<?> computeValue(Class<?> type) {
            return FAULTS.stream().filter(fault -> fault.type.isAssignableFrom(type)).findFirst().orElse(null);
        }
    };

    private FaultyCalls() {
    }

    /** Starts the call that the op means, with its inputs and arguments, or returns null if it has no fault. */
    static OpCall correctedCall(CustomOp op, RustOpContext context) {
        Fault<?> fault = BY_CLASS.get(op.getClass());
        boolean faulty = fault != null && fault.appliesTo(op);
        // Nd4j.where promises to select, but names the op that is NumPy's place.
        boolean selects = "where_np".equals(op.opName()) && op.numInputArguments() == 3
                && Callers.isIn(Nd4j.class, "where");
        if (!faulty && !selects) {
            return null;
        }
        NamedCall call = new NamedCall(op, context);
        if (faulty) {
            fault.correct(op, call);
        }
        if (selects) {
            call.name = "Where";
        }
        return call.start();
    }

    private static boolean inGraph(DifferentialFunction op) {
        return op.getSameDiff() != null;
    }

    private static boolean hasField(Object op, String name) {
        return Fields.read(op, name, Object.class) != null;
    }

    /** {@code ExternalErrorsFunction} sets its argument's gradient itself, and SameDiff then adds it once more. */
    private static boolean doublesExternalErrors(AddOp op) {
        if (!inGraph(op)) {
            return false;
        }
        SameDiff graph = op.getSameDiff();
        List<String> names = graph.getOps().get(op.getOwnName()).getInputsToOp();
        String errors = names.get(0);
        if (!errors.equals(names.get(1)) || !errors.endsWith("-grad") || !graph.isPlaceHolder(errors)) {
            return false;
        }
        return Arrays.stream(graph.ops()).filter(ExternalErrorsFunction.class::isInstance)
                .flatMap(external -> Arrays.stream(external.argNames()))
                .map(name -> graph.getVariables().get(name).getGradient())
                .anyMatch(gradient -> gradient != null && isSumFrom(gradient, op));
    }

    /** Whether a gradient is the op's result, or that plus the shares of the variable's other uses. */
    private static boolean isSumFrom(SDVariable gradient, AddOp first) {
        DifferentialFunction sum = first.getSameDiff().getVariableOutputOp(gradient.name());
        return sum == first || sum instanceof AddOp && isSumFrom(sum.arg(0), first);
    }

    private static void passOn(AddOp op, NamedCall call) {
        call.name = "identity";
        call.pickInputs(0);
    }

    private static void batchToSpace(BatchToSpace op, NamedCall call) {
        withBlocks(op, call, "batch_to_space_nd", Nd4j.createFromArray(Fields.read(op, "crops", int[][].class)));
    }

    private static void spaceToBatch(SpaceToBatch op, NamedCall call) {
        withBlocks(op, call, "space_to_batch_nd", call.inputs.get(1));
    }

    /** The op that these classes name takes square blocks only. */
    private static void withBlocks(Object op, NamedCall call, String name, INDArray margins) {
        call.name = name;
        INDArray blocks = Nd4j.createFromArray(Fields.read(op, "blocks", int[].class));
        call.inputs = List.of(call.inputs.get(0), blocks, margins);
        call.pickInts();
    }

    private static void axesFromLastInput(ClipByNorm op, NamedCall call) {
        call.ints = call.inputs.get(2).ravel().toLongVector();
        call.pickInputs(0, 1);
    }

    /** The wrappers put the kernel's size in the image's place. The least image that has such columns is meant. */
    private static void imageSize(Col2Im op, NamedCall call) {
        boolean fromWrapper = call.ints.length == 0 || inGraph(op);
        Conv2DConfig window = op.getConv2DConfig();
        if (call.ints.length == 0 && window != null) {
            call.ints = new long[] {window.getSH(), window.getSW(), window.getPH(), window.getPW(),
                window.getKH(), window.getKW(), window.getDH(), window.getDW(), 0};
        }
        long[] ints = call.ints;
        long[] columns = call.inputs.get(0).shape();
        if (fromWrapper && columns.length == 6 && ints.length > 7 && ints[4] == columns[2] && ints[5] == columns[3]) {
            for (int axis = 0; axis < 2; axis++) {
                long span = (columns[4 + axis] - 1) * ints[axis] + (columns[2 + axis] - 1) * ints[6 + axis] + 1;
                ints[4 + axis] = span - 2 * ints[2 + axis];
            }
        }
    }

    /** The wrappers fix the result's type as INT. */
    private static void wholeWeights(ConfusionMatrix op, NamedCall call) {
        INDArray weights = call.inputs.get(2);
        if (weights.isR() && op.outputVariable().dataType().isIntType() && weights.fmod(1).neq(0).any()) {
            throw new IllegalArgumentException("confusion_matrix has fractional weights, but SameDiff makes its result "
                    + op.outputVariable().dataType());
        }
    }

    /** SameDiff garbles a scan's axes and direction when it copies a graph, but the forward op still has them. */
    private static void intsOfForwardScan(DifferentialFunction backward, NamedCall call) {
        SameDiff graph = backward.getSameDiff();
        if (backward.args().length != 2) {
            return;
        }
        for (String user : graph.getVariables().get(backward.arg(0).name()).getInputsForOp()) {
            DifferentialFunction forward = graph.getOpById(user);
            if (forward instanceof CumSum || forward instanceof CumProd) {
                SDVariable gradient = graph.getVariables().get(forward.outputVariable().name()).getGradient();
                boolean twins = forward instanceof CumSum == backward instanceof CumSumBp;
                if (twins && gradient != null && gradient.name().equals(backward.arg(1).name())) {
                    call.ints = ((CustomOp) forward).iArgs();
                    return;
                }
            }
        }
    }

    /** It swaps the cell's activation with the output's, and in a graph the initial state with the initial output. */
    private static void lstmLayer(LSTMLayer op, NamedCall call) {
        call.pickInts(0, 1, 2, 4, 3);
        if (inGraph(op) && LstmGradient.hasStatesSwapped(op)) {
            int first = LstmGradient.firstState(op);
            Collections.swap(call.inputs, first, first + 1);
        }
    }

    private static void repeat(Repeat op, NamedCall call) {
        if (call.inputs.size() == 2) {
            int axis = Fields.read(op, "jaxis", Integer.class);
            call.ints = ArrayUtils.add(call.inputs.get(1).ravel().toLongVector(), axis);
            call.pickInputs(0);
        }
    }

    /** In a graph it passes only the first axis of each operand. Nothing reads its three flags. */
    private static void tensorMmul(TensorMmul op, NamedCall call) {
        if (ArrayUtils.contains(op.bArgs(), true)) {
            throw new UnsupportedOperationException("tensorMmul cannot transpose, but its flags are "
                    + Arrays.toString(op.bArgs()) + ": permute the operands or the result instead");
        }
        if (call.ints.length < 2 * call.ints[0] + 2) {
            call.ints = Arrays.stream(Fields.read(op, "axes", int[][].class))
                    .flatMapToInt(axes -> IntStream.concat(IntStream.of(axes.length), Arrays.stream(axes)))
                    .asLongStream().toArray();
        }
    }

    /** It sends the factors before the format. The second is unset if the forward op had one, and so is NCHW. */
    private static void upsamplingFormat(Upsampling2dDerivative op, NamedCall call) {
        call.ints = new long[] {call.ints[1] == 0 ? 1 : call.ints[2]};
    }

    /** It repeats a factor before the format. On arrays it inverts the format, and its wrapper turns the factors. */
    private static void upsampling3d(Upsampling3d op, NamedCall call) {
        call.pickInts(0, 1, 2, 4);
        if (!inGraph(op)) {
            call.ints[3] = 1 - call.ints[3];
            if (Callers.isWrapper("upsampling3d")) {
                call.pickInts(1, 2, 0, 3);
            }
        }
    }

    /** A class of op, which of its instances are faulty, and how to correct their calls. */
    private static final class Fault<T> {
        private final Class<T> type;
        private final Predicate<? super T> test;
        private final BiConsumer<? super T, NamedCall> correction;

        Fault(Class<T> type, Predicate<? super T> test, BiConsumer<? super T, NamedCall> correction) {
            this.type = type;
            this.test = test;
            this.correction = correction;
        }

        boolean appliesTo(Object op) {
            return test.test(type.cast(op));
        }

        void correct(Object op, NamedCall call) {
            correction.accept(type.cast(op), call);
        }
    }
}
