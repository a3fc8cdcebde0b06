package dev.nd4jrust.nativeops;

import dev.nd4jrust.exec.RustOpContext;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.bytedeco.javacpp.BooleanPointer;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.ExecutionMode;
import org.nd4j.nativeblas.OpaqueContext;
import org.nd4j.nativeblas.OpaqueDataBuffer;
import org.nd4j.nativeblas.OpaqueNDArray;
import org.nd4j.nativeblas.OpaqueRandomGenerator;

/** Op contexts: the arrays and arguments of a named op. {@code OpContext.contextPointer()} gives one, too. */
@SuppressWarnings("rawtypes")
public abstract class ContextCalls extends ReductionCalls {
    /** For {@code Nd4jCpu}. */
    protected ContextCalls() {
    }

    private static RustOpContext arguments(Pointer context) {
        return Context.of(context).arguments;
    }

    private static <T> T element(List<T> list, int index, String name) {
        return list.get(CallerMemory.index(index, list.size(), name));
    }

    @Override
    public OpaqueContext createGraphContext(int nodeId) {
        return new OpaqueContext(Handles.add(new Context(new RustOpContext())));
    }

    @Override
    public void deleteGraphContext(OpaqueContext context) {
        attempt(() -> Optional.ofNullable(Handles.remove(context, Context.class)).ifPresent(Context::recallLoans));
    }

    @Override
    public void ctxPurge(OpaqueContext context) {
        attempt(() -> Context.of(context).purge());
    }

    @Override
    public OpaqueRandomGenerator getGraphContextRandomGenerator(OpaqueContext context) {
        return attempt(null, () -> new OpaqueRandomGenerator(Context.of(context).handleOf(arguments(context))));
    }

    @Override
    public void markGraphContextInplace(OpaqueContext context, boolean inPlace) {
        attempt(() -> arguments(context).markInplace(inPlace));
    }

    @Override
    public void ctxAllowHelpers(OpaqueContext context, boolean allowed) {
        attempt(() -> arguments(context).allowHelpers(allowed));
    }

    @Override
    public void ctxShapeFunctionOverride(OpaqueContext context, boolean overridden) {
        attempt(() -> arguments(context).shapeFunctionOverride(overridden));
    }

    @Override
    public void ctxSetExecutionMode(OpaqueContext context, int mode) {
        attempt(() -> arguments(context).setExecutionMode(element(List.of(ExecutionMode.values()), mode, "mode")));
    }

    /** Only checks the handles: every op runs on its device's one stream, with scratch memory of its own. */
    @Override
    public void setGraphContextCudaContext(OpaqueContext context, Pointer stream, Pointer reduction,
            Pointer allocation) {
        attempt(() -> {
            Context.of(context);
            DeviceQueue.of(stream);
        });
    }

    @Override
    public void setGraphContextInputArray(OpaqueContext context, int index, Pointer memory, Pointer info,
            Pointer special, Pointer specialInfo) {
        attempt(() -> Context.of(context).setInput(index, Form.read(info).at(memory, "the input")));
    }

    /** Sets an input to an array. */
    public void setGraphContextInputArray(OpaqueContext context, int index, OpaqueNDArray array) {
        attempt(() -> Context.of(context).setInput(index, array(array)));
    }

    @Override
    public void setGraphContextOutputArray(OpaqueContext context, int index, Pointer memory, Pointer info,
            Pointer special, Pointer specialInfo) {
        attempt(() -> Context.of(context).setOutput(index, Form.read(info).outputAt(memory, "the output")));
    }

    /** Sets an output to an array. */
    public void setGraphContextOutputArray(OpaqueContext context, int index, OpaqueNDArray array) {
        attempt(() -> Context.of(context).setOutput(index, Form.writable(array(array))));
    }

    @Override
    public void setGraphContextInputBuffer(OpaqueContext context, int index, OpaqueDataBuffer buffer, Pointer info,
            Pointer specialInfo) {
        attempt(() -> Context.of(context).setInput(index, array(buffer, info)));
    }

    /** Sets an input whose shape information is held in a data buffer. */
    public void setGraphContextInputBuffer(OpaqueContext context, int index, OpaqueDataBuffer buffer,
            OpaqueDataBuffer info, OpaqueDataBuffer specialInfo) {
        attempt(() -> Context.of(context).setInput(index, BufferView.array(buffer, formIn(info), 0)));
    }

    @Override
    public void setGraphContextOutputBuffer(OpaqueContext context, int index, OpaqueDataBuffer buffer, Pointer info,
            Pointer specialInfo) {
        attempt(() -> Context.of(context).setOutput(index, buffer, Form.read(info)));
    }

    /** Sets an output whose shape information is held in a data buffer. */
    public void setGraphContextOutputBuffer(OpaqueContext context, int index, OpaqueDataBuffer buffer,
            OpaqueDataBuffer info, OpaqueDataBuffer specialInfo) {
        attempt(() -> Context.of(context).setOutput(index, buffer, formIn(info)));
    }

    /** Sets the first {@code count} inputs from tables of memory and of shape information. */
    public void setGraphContextInputArrays(OpaqueContext context, int count, PointerPointer memory,
            PointerPointer infos, PointerPointer special, PointerPointer specialInfos) {
        attempt(() -> arguments(context).setInputArrays(Form.arraysAt(memory, infos, count)));
    }

    /** Sets the first {@code count} outputs from tables of memory and of shape information. */
    public void setGraphContextOutputArrays(OpaqueContext context, int count, PointerPointer memory,
            PointerPointer infos, PointerPointer special, PointerPointer specialInfos) {
        attempt(() -> Context.of(context).setOutputs(Form.arraysAt(memory, infos, count)));
    }

    /** Sets the first {@code count} inputs from tables of data buffers, which hold the shape information too. */
    public void setGraphContextInputBuffers(OpaqueContext context, int count, PointerPointer buffers,
            PointerPointer infos, PointerPointer specialInfos) {
        attempt(() -> {
            Pointer[] data = CallerMemory.pointers(buffers, count, "the table of buffers");
            Pointer[] forms = CallerMemory.pointers(infos, count, "the table of shapes");
            for (int index = 0; index < count; index++) {
                Context.of(context).setInput(index, BufferView.array(data[index], formIn(forms[index]), 0));
            }
        });
    }

    /** Sets the first {@code count} outputs from tables of data buffers, which hold the shape information too. */
    public void setGraphContextOutputBuffers(OpaqueContext context, int count, PointerPointer buffers,
            PointerPointer infos, PointerPointer specialInfos) {
        attempt(() -> {
            Pointer[] data = CallerMemory.pointers(buffers, count, "the table of buffers");
            Pointer[] forms = CallerMemory.pointers(infos, count, "the table of shapes");
            for (int index = 0; index < count; index++) {
                Context.of(context).setOutput(index, data[index], formIn(forms[index]));
            }
        });
    }

    /** Sets the first {@code count} inputs from a table of arrays. */
    public void setGraphContextInputArraysArr(OpaqueContext context, int count, PointerPointer arrays) {
        attempt(() -> arguments(context).setInputArrays(arrays(arrays, count)));
    }

    /** Sets the first {@code count} outputs from a table of arrays. */
    public void setGraphContextOutputArraysArr(OpaqueContext context, int count, PointerPointer arrays) {
        attempt(() -> Context.of(context).setOutputs(arrays(arrays, count)));
    }

    @Override
    public void setGraphContextIArguments(OpaqueContext context, LongPointer values, int count) {
        attempt(() -> arguments(context).replace(CallerMemory.longs(values, count, "the arguments")));
    }

    @Override
    public void setGraphContextTArguments(OpaqueContext context, DoublePointer values, int count) {
        attempt(() -> arguments(context).replace(CallerMemory.reals(values, DataType.DOUBLE, count, "the arguments")));
    }

    @Override
    public void setGraphContextBArguments(OpaqueContext context, BooleanPointer values, int count) {
        attempt(() -> arguments(context).replace(CallerMemory.bools(values, count, "the arguments")));
    }

    @Override
    public void setGraphContextDArguments(OpaqueContext context, IntPointer values, int count) {
        attempt(() -> arguments(context).replace(CallerMemory.types(values, count, "the arguments")));
    }

    /** Returns the number of a context's inputs. */
    public int contextNumInputs(Pointer context) {
        return attempt(0, () -> arguments(context).numInputArguments());
    }

    /** Returns the number of a context's outputs. */
    public int contextNumOutputs(Pointer context) {
        return attempt(0, () -> arguments(context).numOutputArguments());
    }

    /** The same as {@link #contextNumInputs}. */
    public long numInputsNative(OpaqueContext context) {
        return contextNumInputs(context);
    }

    /** The same as {@link #contextNumOutputs}. */
    public long numOutputsNative(OpaqueContext context) {
        return contextNumOutputs(context);
    }

    /** Returns an input. The handle belongs to the context, and ends when that is purged or deleted. */
    public OpaqueNDArray getInputArrayNative(OpaqueContext context, int index) {
        return attempt(null, () -> lend(context, element(arguments(context).getInputArrays(), index, "input")));
    }

    /** Returns an output. The handle belongs to the context, and ends when that is purged or deleted. */
    public OpaqueNDArray getOutputArrayNative(OpaqueContext context, int index) {
        return attempt(null, () -> lend(context, element(arguments(context).getOutputArrays(), index, "output")));
    }

    private static OpaqueNDArray lend(OpaqueContext context, INDArray array) {
        return new OpaqueNDArray(Context.of(context).handleOf(array));
    }

    /** Returns the number of integer arguments. */
    public long numIArgumentsNative(OpaqueContext context) {
        return attempt(0, () -> arguments(context).numIArguments());
    }

    /** Returns the number of floating-point arguments. */
    public long numTArgumentsNative(OpaqueContext context) {
        return attempt(0, () -> arguments(context).numTArguments());
    }

    /** Returns the number of boolean arguments. */
    public long numBNative(OpaqueContext context) {
        return attempt(0, () -> arguments(context).numBArguments());
    }

    /** Returns the number of data-type arguments. */
    public long numDNative(OpaqueContext context) {
        return attempt(0, () -> arguments(context).numDArguments());
    }

    /** Returns an integer argument. */
    public long iArgumentAtNative(OpaqueContext context, int index) {
        return attempt(0L, () -> element(arguments(context).getIArguments(), index, "integer argument"));
    }

    /** Returns a floating-point argument. */
    public double tArgumentNative(OpaqueContext context, int index) {
        return attempt(0d, () -> element(arguments(context).getTArguments(), index, "floating-point argument"));
    }

    /** Returns a boolean argument. */
    public boolean bArgAtNative(OpaqueContext context, int index) {
        return attempt(false, () -> element(arguments(context).getBArguments(), index, "boolean argument"));
    }

    /** Returns the number of a data-type argument's type. */
    public long dataTypeNativeAt(OpaqueContext context, int index) {
        return attempt(0, () -> element(arguments(context).getDArguments(), index, "data-type argument").toInt());
    }

    /** Returns the number of arrays that the caller has kept with a context. Ops keep none there. */
    public int numIntermediateResults(OpaqueContext context) {
        return attempt(0, () -> Context.of(context).intermediates.size());
    }

    /** Keeps one more array with a context. The offset counts elements. */
    public void pushIntermediateResult(OpaqueContext context, OpaqueDataBuffer buffer, OpaqueDataBuffer info,
            long offset) {
        attempt(() -> Context.of(context).intermediates.add(intermediate(buffer, info, offset)));
    }

    /** Replaces an array that is kept with a context, or adds one after the last. */
    public void setIntermediateResult(OpaqueContext context, int index, OpaqueDataBuffer buffer, OpaqueDataBuffer info,
            long offset) {
        attempt(() -> {
            List<Context.Intermediate> results = Context.of(context).intermediates;
            if (index == results.size()) {
                results.add(intermediate(buffer, info, offset));
            } else {
                results.set(CallerMemory.index(index, results.size(), "result"), intermediate(buffer, info, offset));
            }
        });
    }

    private static Context.Intermediate intermediate(OpaqueDataBuffer buffer, OpaqueDataBuffer info, long offset) {
        BufferView view = BufferView.of(buffer);
        Form form = formIn(info);
        view.array(form, offset);
        int width = view.memory().getElementSize();
        BufferView part = new BufferView(view.shared, view.offset + offset * width, form.extent * width);
        return new Context.Intermediate(part, Constant.shape(form.words()));
    }

    /** Returns a kept array's buffer, from its first element on. The handle belongs to the context. */
    public OpaqueDataBuffer intermediateResultDataAt(int index, OpaqueContext context) {
        return attempt(null, () -> {
            Context owner = Context.of(context);
            return new OpaqueDataBuffer(owner.handleOf(element(owner.intermediates, index, "result").buffer));
        });
    }

    /** Returns a kept array's shape information. */
    public LongPointer intermediateResultShapeInfoAt(int index, OpaqueContext context) {
        return attempt(null, () -> element(Context.of(context).intermediates, index, "result").info.longPointer());
    }

    /** Returns each kept array's buffer. */
    public OpaqueDataBuffer[] intermediateResults(OpaqueContext context) {
        return IntStream.range(0, numIntermediateResults(context))
                .mapToObj(index -> intermediateResultDataAt(index, context))
                .toArray(OpaqueDataBuffer[]::new);
    }

    /** Returns each kept array's shape information. */
    public LongPointer[] intermediateResultsShapeInfo(OpaqueContext context) {
        return IntStream.range(0, numIntermediateResults(context))
                .mapToObj(index -> intermediateResultShapeInfoAt(index, context))
                .toArray(LongPointer[]::new);
    }
}
