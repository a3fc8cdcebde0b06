package dev.nd4jrust.nativeops;

import dev.nd4jrust.array.ShapeInfo;
import dev.nd4jrust.exec.RustOpContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.bytedeco.javacpp.BooleanPointer;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.nativeblas.OpaqueContext;
import org.nd4j.nativeblas.OpaqueShapeList;

/** Running named ops, and asking for their outputs' shapes. A method that returns a status gives 0 for success. */
@SuppressWarnings("rawtypes")
public abstract class NamedOpCalls extends ContextCalls {
    private static final int OK = 0;
    private static final int BAD_INPUT = 1;

    /** For {@code Nd4jCpu}. */
    protected NamedOpCalls() {
    }

    static int opStatus(Runnable body) {
        return succeeds(body) ? OK : BAD_INPUT;
    }

    private static RustOpContext context(INDArray[] inputs, Pointer reals, int realCount, Pointer ints, int intCount) {
        RustOpContext context = new RustOpContext();
        context.setInputArrays(inputs);
        context.replace(CallerMemory.reals(reals, DataType.DOUBLE, realCount, "the floating-point arguments"));
        context.replace(CallerMemory.longs(ints, intCount, "the integer arguments"));
        return context;
    }

    @Override
    public String getAllCustomOps() {
        return NamedOps.descriptors();
    }

    /** Lists the named ops. */
    @Override
    public String getAllOperations() {
        return NamedOps.tracked();
    }

    @Override
    public int execCustomOp2(PointerPointer extras, long hash, Pointer context) {
        return opStatus(() -> Context.of(context).run(hash));
    }

    @Override
    public int execCustomOp(PointerPointer extras, long hash, PointerPointer inputs, PointerPointer inputInfos,
            int inputCount, PointerPointer outputs, PointerPointer outputInfos, int outputCount, DoublePointer reals,
            int realCount, LongPointer ints, int intCount, BooleanPointer bools, int boolCount, boolean inPlace) {
        return opStatus(() -> {
            Context context = new Context(context(Form.arraysAt(inputs, inputInfos, inputCount), reals, realCount, ints,
                    intCount));
            context.arguments.replace(CallerMemory.bools(bools, boolCount, "the boolean arguments"));
            context.arguments.markInplace(inPlace);
            context.setOutputs(Form.arraysAt(outputs, outputInfos, inPlace ? 0 : outputCount));
            context.run(hash);
        });
    }

    /** Refuses an op whose outputs' shapes are seen to depend on its inputs' values, which are not given. */
    @Override
    public OpaqueShapeList calculateOutputShapes(PointerPointer extras, long hash, PointerPointer inputInfos,
            int inputCount, DoublePointer reals, int realCount, LongPointer ints, int intCount) {
        return attempt(null, () -> {
            Stream<Pointer> infos = Arrays.stream(CallerMemory.pointers(inputInfos, inputCount, "the table of shapes"));
            INDArray[] inputs = infos.map(info -> Form.read(info).allocate()).toArray(INDArray[]::new);
            RustOpContext context = context(inputs, reals, realCount, ints, intCount);
            ShapeList ofOnes = shapesWhenFilled(context, hash, 1);
            if (!ofOnes.shapes.equals(shapesWhenFilled(context, hash, 0).shapes)) {
                throw new IllegalArgumentException(
                        "the shapes depend on the inputs' values: use calculateOutputShapes2");
            }
            return ofOnes.handle();
        });
    }

    private static ShapeList shapesWhenFilled(RustOpContext context, long hash, long value) {
        context.getInputArrays().stream().filter(input -> !input.isS()).forEach(input -> Movement.fill(input, value));
        return new ShapeList(context, hash);
    }

    @Override
    public OpaqueShapeList calculateOutputShapes2(PointerPointer extras, long hash, PointerPointer inputs,
            PointerPointer inputInfos, int inputCount, DoublePointer reals, int realCount, LongPointer ints,
            int intCount, BooleanPointer bools, int boolCount, IntPointer types, int typeCount) {
        return attempt(null, () -> {
            RustOpContext context = context(Form.arraysAt(inputs, inputInfos, inputCount), reals, realCount, ints,
                    intCount);
            return shapes(context, hash, bools, boolCount, types, typeCount);
        });
    }

    /** Returns the shapes of the outputs that an op needs for a context's inputs and arguments. */
    public OpaqueShapeList calculateOutputShapes2(PointerPointer extras, long hash, OpaqueContext context) {
        return attempt(null, () -> new ShapeList(Context.of(context).arguments, hash).handle());
    }

    /** As {@code calculateOutputShapes2}, for a table of data buffers in place of one of memory. */
    public OpaqueShapeList calculateOutputShapes3(PointerPointer extras, long hash, PointerPointer buffers,
            PointerPointer inputInfos, int inputCount, DoublePointer reals, int realCount, LongPointer ints,
            int intCount, BooleanPointer bools, int boolCount, IntPointer types, int typeCount) {
        return attempt(null, () -> {
            Pointer[] data = CallerMemory.pointers(buffers, inputCount, "the table of buffers");
            Pointer[] infos = CallerMemory.pointers(inputInfos, inputCount, "the table of shapes");
            INDArray[] inputs = new INDArray[inputCount];
            Arrays.setAll(inputs, index -> BufferView.array(data[index], Form.read(infos[index]), 0));
            return shapes(context(inputs, reals, realCount, ints, intCount), hash, bools, boolCount, types, typeCount);
        });
    }

    private static OpaqueShapeList shapes(RustOpContext context, long hash, Pointer bools, int boolCount, Pointer types,
            int typeCount) {
        context.replace(CallerMemory.bools(bools, boolCount, "the boolean arguments"));
        context.replace(CallerMemory.types(types, typeCount, "the data-type arguments"));
        return new ShapeList(context, hash).handle();
    }

    @Override
    public long getShapeListSize(OpaqueShapeList list) {
        return attempt(0, () -> Handles.get(list, ShapeList.class).shapes.size());
    }

    @Override
    public LongPointer getShape(OpaqueShapeList list, long index) {
        return attempt(null, () -> {
            List<Constant> shapes = Handles.get(list, ShapeList.class).shapes;
            return shapes.get(CallerMemory.index(index, shapes.size(), "shape")).longPointer();
        });
    }

    @Override
    public void deleteShapeList(Pointer list) {
        attempt(() -> Handles.remove(list, ShapeList.class));
    }

    /** The shape information of an op's outputs. */
    private static final class ShapeList {
        final List<Constant> shapes = new ArrayList<>();

        ShapeList(RustOpContext context, long hash) {
            for (LongShapeDescriptor output : context.outputShapes(NamedOps.name(hash))) {
                long[] info = ShapeInfo.of(output.getShape(), output.getStride(), 1, output.getOrder(),
                        output.getExtras());
                shapes.add(Constant.shape(info));
            }
        }

        OpaqueShapeList handle() {
            return new OpaqueShapeList(Handles.add(this));
        }
    }
}
