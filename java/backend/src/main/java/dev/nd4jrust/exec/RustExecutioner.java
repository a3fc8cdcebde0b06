package dev.nd4jrust.exec;

import dev.nd4jrust.buffer.StringsBuffer;
import dev.nd4jrust.memory.Gpus;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ndarray.INDArrayStatistics;
import org.nd4j.linalg.api.ops.BroadcastOp;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.CustomOpDescriptor;
import org.nd4j.linalg.api.ops.IndexAccumulation;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.RandomOp;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.TransformOp;
import org.nd4j.linalg.api.ops.executioner.DefaultOpExecutioner;
import org.nd4j.linalg.api.ops.impl.scatter.ScatterUpdate;
import org.nd4j.linalg.api.ops.impl.summarystats.Variance;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.api.shape.TadPack;
import org.nd4j.linalg.cache.TADManager;
import org.nd4j.linalg.factory.Nd4j;
import org.slf4j.LoggerFactory;

/** Runs ND4J's op objects on the Rust ops. */
public final class RustExecutioner extends DefaultOpExecutioner {
    /** The key of the backend's name in {@link #getEnvironmentInformation()}. */
    public static final String BACKEND_NAME_KEY = "backend.name";

    /** The key of the device's description in {@link #getEnvironmentInformation()}. */
    public static final String DEVICE_KEY = "backend.device";

    private static final INDArray[] NO_ARRAYS = {};

    private final Tads tads = new Tads();

    /** Called by ND4J as it starts. */
    public RustExecutioner() {
    }

    @Override
    public INDArray exec(Op op) {
        return run(op, null, null, FaultyWrappers.detachOutput(op));
    }

    /** DL4J's activations come this way, and no wrapper does. */
    @Override
    public TransformOp execAndReturn(TransformOp op) {
        run(op, null, null);
        return op;
    }

    @Override
    public INDArray exec(Op op, OpContext context) {
        return run(op, context, null, op instanceof DifferentialFunction
                && ((DifferentialFunction) op).getSameDiff() != null);
    }

    @Override
    public INDArray exec(ReduceOp op) {
        return run(op, null, null);
    }

    @Override
    public INDArray exec(Variance op) {
        return run(op, null, null);
    }

    @Override
    public INDArray exec(IndexAccumulation op) {
        return run(op, null, null);
    }

    @Override
    public INDArray exec(BroadcastOp op) {
        return run(op, null, null);
    }

    @Override
    public INDArray exec(ScalarOp op) {
        return run(op, null, null);
    }

    @Override
    public INDArray exec(RandomOp op, Random random) {
        return run(op, null, Objects.requireNonNull(random, "random"));
    }

    @Override
    public INDArray[] exec(CustomOp op) {
        INDArray[] documented = FaultyWrappers.results(op);
        if (documented != null) {
            return documented;
        }
        boolean watched = isWatched();
        long start = watched ? profilingConfigurableHookIn(op, null) : 0;
        CustomOps.run(op);
        if (watched) {
            profilingConfigurableHookOut(op, null, start);
        }
        return op.outputArguments().toArray(NO_ARRAYS);
    }

    @Override
    public INDArray[] exec(CustomOp op, OpContext context) {
        RustOpContext own = RustOpContext.of(context);
        if (op instanceof ComposedOp) {
            ((ComposedOp) op).run(context);
            return own.outputs().toArray(NO_ARRAYS);
        }
        boolean watched = isWatched();
        long start = watched ? profilingConfigurableHookIn(op, context) : 0;
        CustomOps.run(op, own);
        if (watched) {
            profilingConfigurableHookOut(op, context, start);
        }
        return own.outputs().toArray(NO_ARRAYS);
    }

    @Override
    public List<LongShapeDescriptor> calculateOutputShape(CustomOp op) {
        return CustomOps.outputShapes(op, null);
    }

    @Override
    public List<LongShapeDescriptor> calculateOutputShape(CustomOp op, OpContext context) {
        return CustomOps.outputShapes(op, context == null ? null : RustOpContext.of(context));
    }

    @Override
    public OpContext buildContext() {
        return new RustOpContext();
    }

    @Override
    public Map<String, CustomOpDescriptor> getCustomOperations() {
        return OpDescriptors.ALL;
    }

    @Override
    public void scatterUpdate(
            ScatterUpdate.UpdateOp op, INDArray array, INDArray indices, INDArray updates, int[] axis) {
        int[] dimensions = Shape.normalizeAxis(array.rank(), axis);
        long count = updates.tensorsAlongDimension(dimensions);
        if (count != indices.length()) {
            throw new IllegalStateException(
                    "scatterUpdate has " + count + " updates for " + indices.length() + " indices");
        }
        long[] positions = indices.reshape(count).toLongVector();
        OpCall call = NativeOp.named("scatter_update").call().in(array).in(updates).out(array);
        call.ints(op.ordinal(), dimensions.length).ints(dimensions).ints(count).ints(positions).run();
    }

    @Override
    public INDArrayStatistics inspectArray(INDArray array) {
        return ArrayStatistics.of(array);
    }

    @Override
    public TADManager getTADManager() {
        return tads;
    }

    @Override
    public TadPack tadShapeInfoAndOffsets(INDArray array, int[] dimensions) {
        return Tads.pack(array, dimensions);
    }

    @Override
    public DataBuffer createShapeInfo(
            long[] shape, long[] stride, long elementWiseStride, char order, DataType type, boolean empty) {
        long extras = LongShapeDescriptor.fromShape(shape, stride, elementWiseStride, order, type, empty).getExtras();
        return createShapeInfo(shape, stride, elementWiseStride, order, type, extras);
    }

    @Override
    public DataBuffer createShapeInfo(
            long[] shape, long[] stride, long elementWiseStride, char order, DataType type, long extras) {
        return Nd4j.getShapeInfoProvider()
                .createShapeInformation(shape, stride, elementWiseStride, order, extras)
                .getFirst();
    }

    @Override
    public DataBuffer createConstantBuffer(long[] values, DataType type) {
        return Nd4j.getConstantHandler().getConstantBuffer(values, type);
    }

    @Override
    public DataBuffer createConstantBuffer(double[] values, DataType type) {
        return Nd4j.getConstantHandler().getConstantBuffer(values, type);
    }

    /** Views of a buffer are not counted, so only a view is known to share its memory. */
    @Override
    public int useCount(DataBuffer buffer) {
        return buffer.originalDataBuffer() == null ? 1 : 2;
    }

    @Override
    public String getString(DataBuffer buffer, long index) {
        if (!(buffer instanceof StringsBuffer)) {
            throw new IllegalArgumentException("getString needs a UTF8 buffer, but this one is " + buffer.dataType());
        }
        return ((StringsBuffer) buffer).getString(index);
    }

    @Override
    public Properties getEnvironmentInformation() {
        return EnvironmentInformation.addTo(super.getEnvironmentInformation());
    }

    /** ND4J calls this as it starts. The full information would load JavaCPP's library, which takes 0.1 s. */
    @Override
    public void printEnvironmentInformation() {
        Runtime runtime = Runtime.getRuntime();
        LoggerFactory.getLogger(RustExecutioner.class).info(
                "Backend used: [nd4j-rust]; OS: [{}]; Cores: [{}]; Heap: [{} MB]",
                System.getProperty("os.name"), runtime.availableProcessors(), runtime.maxMemory() >> 20);
    }

    @Override
    public ExecutionerType type() {
        return Gpus.IN_USE ? ExecutionerType.CUDA : ExecutionerType.NATIVE_CPU;
    }

    @Override
    public void enableDebugMode(boolean enable) {
        debug.set(enable);
        Nd4j.getEnvironment().setDebug(enable);
    }

    @Override
    public void enableVerboseMode(boolean enable) {
        verbose.set(enable);
        Nd4j.getEnvironment().setVerbose(enable);
    }

    private boolean isWatched() {
        return OpChecks.isProfiling() || isVerbose();
    }

    private INDArray run(Op op, OpContext context, Random random) {
        return run(op, context, random, false);
    }

    /** Runs a numbered op. A random one draws from this thread's generator if {@code random} is null. */
    private INDArray run(Op op, OpContext context, Random random, boolean wrapped) {
        boolean watched = isWatched();
        long start = watched ? profilingConfigurableHookIn(op) : 0;
        Operands operands = new Operands(op, context, wrapped);
        if (op instanceof ScalarOp) {
            ElementwiseOps.scalar((ScalarOp) op, operands);
        } else if (op instanceof TransformOp) {
            ElementwiseOps.transform((TransformOp) op, operands);
        } else if (op instanceof ReduceOp) {
            ReductionOps.reduce((ReduceOp) op, operands);
        } else if (op instanceof IndexAccumulation) {
            ReductionOps.index((IndexAccumulation) op, operands);
        } else if (op instanceof BroadcastOp) {
            ElementwiseOps.broadcast((BroadcastOp) op, operands);
        } else if (op instanceof RandomOp) {
            ElementwiseOps.random((RandomOp) op, operands, random == null ? Nd4j.getRandom() : random);
        } else {
            throw new UnsupportedOperationException("Ops of class " + op.getClass().getName() + " are not supported");
        }
        if (watched) {
            profilingConfigurableHookOut(op, context, start);
        }
        return operands.z();
    }
}
