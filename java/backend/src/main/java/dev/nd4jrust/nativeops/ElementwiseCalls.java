package dev.nd4jrust.nativeops;

import dev.nd4jrust.exec.OpFamily;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.nd4j.nativeblas.OpaqueDataBuffer;
import org.nd4j.nativeblas.OpaqueNDArray;

/**
 * The numbered ops that give one result for each element, on data buffers with shape information and on array handles.
 * Ops walk strides and find a GPU's copy by themselves, so the TAD and special arguments are not needed.
 */
@SuppressWarnings("rawtypes")
public abstract class ElementwiseCalls extends RandomCalls {
    /** For {@code Nd4jCpu}. */
    protected ElementwiseCalls() {
    }

    static NumberedCall call(OpFamily family, int op) {
        return new NumberedCall(family, op);
    }

    @Override
    public void execTransformSame(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial, Pointer parameters) {
        attempt(() -> call(OpFamily.TRANSFORM_SAME, op).in(array(x, xInfo)).into(array(z, zInfo), parameters));
    }

    /** Writes a function of each element of x to z. */
    public void execTransformSame(PointerPointer extras, int op, OpaqueNDArray x, Pointer parameters, OpaqueNDArray z) {
        attempt(() -> call(OpFamily.TRANSFORM_SAME, op).in(array(x)).into(array(z), parameters));
    }

    @Override
    public void execTransformStrict(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial, Pointer parameters) {
        attempt(() -> call(OpFamily.TRANSFORM_STRICT, op).in(array(x, xInfo)).into(array(z, zInfo), parameters));
    }

    /** Writes a function of each element of x to z. */
    public void execTransformStrict(PointerPointer extras, int op, OpaqueNDArray x, Pointer parameters,
            OpaqueNDArray z) {
        attempt(() -> call(OpFamily.TRANSFORM_STRICT, op).in(array(x)).into(array(z), parameters));
    }

    @Override
    public void execTransformFloat(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial, Pointer parameters) {
        attempt(() -> call(OpFamily.TRANSFORM_FLOAT, op).in(array(x, xInfo)).into(array(z, zInfo), parameters));
    }

    /** Writes a function of each element of x to z. */
    public void execTransformFloat(PointerPointer extras, int op, OpaqueNDArray x, Pointer parameters,
            OpaqueNDArray z) {
        attempt(() -> call(OpFamily.TRANSFORM_FLOAT, op).in(array(x)).into(array(z), parameters));
    }

    @Override
    public void execTransformBool(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial, Pointer parameters) {
        attempt(() -> call(OpFamily.TRANSFORM_BOOL, op).in(array(x, xInfo)).into(array(z, zInfo), parameters));
    }

    /** Writes a function of each element of x to z. */
    public void execTransformBool(PointerPointer extras, int op, OpaqueNDArray x, Pointer parameters, OpaqueNDArray z) {
        attempt(() -> call(OpFamily.TRANSFORM_BOOL, op).in(array(x)).into(array(z), parameters));
    }

    @Override
    public void execTransformAny(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial, Pointer parameters) {
        attempt(() -> call(OpFamily.TRANSFORM_ANY, op).in(array(x, xInfo)).into(array(z, zInfo), parameters));
    }

    /** Writes a function of each element of x to z. */
    public void execTransformAny(PointerPointer extras, int op, OpaqueNDArray x, Pointer parameters, OpaqueNDArray z) {
        attempt(() -> call(OpFamily.TRANSFORM_ANY, op).in(array(x)).into(array(z), parameters));
    }

    @Override
    public void execPairwiseTransform(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, OpaqueDataBuffer y, LongPointer yInfo, LongPointer ySpecial, OpaqueDataBuffer z,
            LongPointer zInfo, LongPointer zSpecial, Pointer parameters) {
        attempt(() -> call(OpFamily.PAIRWISE_TRANSFORM, op).in(array(x, xInfo)).in(array(y, yInfo))
                .into(array(z, zInfo), parameters));
    }

    /** Writes a function of each pair of elements to z. */
    public void execPairwiseTransform(PointerPointer extras, int op, OpaqueNDArray x, OpaqueNDArray y, OpaqueNDArray z,
            Pointer parameters) {
        attempt(() -> call(OpFamily.PAIRWISE_TRANSFORM, op).in(array(x)).in(array(y)).into(array(z), parameters));
    }

    @Override
    public void execPairwiseTransformBool(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, OpaqueDataBuffer y, LongPointer yInfo, LongPointer ySpecial, OpaqueDataBuffer z,
            LongPointer zInfo, LongPointer zSpecial, Pointer parameters) {
        attempt(() -> call(OpFamily.PAIRWISE_BOOL, op).in(array(x, xInfo)).in(array(y, yInfo))
                .into(array(z, zInfo), parameters));
    }

    /** Writes a test of each pair of elements to z. */
    public void execPairwiseTransformBool(PointerPointer extras, int op, OpaqueNDArray x, OpaqueNDArray y,
            Pointer parameters, OpaqueNDArray z) {
        attempt(() -> call(OpFamily.PAIRWISE_BOOL, op).in(array(x)).in(array(y)).into(array(z), parameters));
    }

    @Override
    public void execScalar(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo, LongPointer xSpecial,
            OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial, OpaqueDataBuffer scalar,
            LongPointer scalarInfo, LongPointer scalarSpecial, Pointer parameters) {
        attempt(() -> call(OpFamily.SCALAR, op).in(array(x, xInfo)).in(array(scalar, scalarInfo))
                .into(array(z, zInfo), parameters));
    }

    /** Writes a function of each element and the scalar to z. */
    public void execScalar(PointerPointer extras, int op, OpaqueNDArray x, OpaqueNDArray z, OpaqueNDArray scalar,
            Pointer parameters) {
        attempt(() -> call(OpFamily.SCALAR, op).in(array(x)).in(array(scalar)).into(array(z), parameters));
    }

    @Override
    public void execScalarTad(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial, OpaqueDataBuffer scalar,
            LongPointer scalarInfo, LongPointer scalarSpecial, Pointer parameters, OpaqueDataBuffer dimensions,
            LongPointer dimensionInfo, LongPointer dimensionSpecial, LongPointer xTadInfo, LongPointer xOffsets,
            LongPointer zTadInfo, LongPointer zOffsets) {
        attempt(() -> call(OpFamily.SCALAR, op).in(array(x, xInfo)).in(array(scalar, scalarInfo))
                .along(array(dimensions, dimensionInfo)).into(array(z, zInfo), parameters));
    }

    /** The same, with a scalar for each tensor along the dimensions. */
    public void execScalarTad(PointerPointer extras, int op, OpaqueNDArray x, OpaqueNDArray z, OpaqueNDArray scalar,
            Pointer parameters, OpaqueNDArray dimensions) {
        attempt(() -> call(OpFamily.SCALAR, op).in(array(x)).in(array(scalar)).along(array(dimensions))
                .into(array(z), parameters));
    }

    @Override
    public void execScalarBool(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial, OpaqueDataBuffer scalar,
            LongPointer scalarInfo, LongPointer scalarSpecial, Pointer parameters) {
        attempt(() -> call(OpFamily.SCALAR_BOOL, op).in(array(x, xInfo)).in(array(scalar, scalarInfo))
                .into(array(z, zInfo), parameters));
    }

    /** Writes a test of each element and the scalar to z. */
    public void execScalarBool(PointerPointer extras, int op, OpaqueNDArray x, OpaqueNDArray z, OpaqueNDArray scalar,
            Pointer parameters) {
        attempt(() -> call(OpFamily.SCALAR_BOOL, op).in(array(x)).in(array(scalar)).into(array(z), parameters));
    }

    @Override
    public void execScalarBoolTad(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial, OpaqueDataBuffer scalar,
            LongPointer scalarInfo, LongPointer scalarSpecial, Pointer parameters, OpaqueDataBuffer dimensions,
            LongPointer dimensionInfo, LongPointer dimensionSpecial, LongPointer xTadInfo, LongPointer xOffsets,
            LongPointer zTadInfo, LongPointer zOffsets) {
        attempt(() -> call(OpFamily.SCALAR_BOOL, op).in(array(x, xInfo)).in(array(scalar, scalarInfo))
                .along(array(dimensions, dimensionInfo)).into(array(z, zInfo), parameters));
    }

    /** The same, with a scalar for each tensor along the dimensions. */
    public void execScalarBoolTad(PointerPointer extras, int op, OpaqueNDArray x, OpaqueNDArray z, OpaqueNDArray scalar,
            Pointer parameters, OpaqueNDArray dimensions) {
        attempt(() -> call(OpFamily.SCALAR_BOOL, op).in(array(x)).in(array(scalar)).along(array(dimensions))
                .into(array(z), parameters));
    }

    @Override
    public void execBroadcast(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, OpaqueDataBuffer y, LongPointer yInfo, LongPointer ySpecial, OpaqueDataBuffer z,
            LongPointer zInfo, LongPointer zSpecial, OpaqueDataBuffer dimensions, LongPointer dimensionInfo,
            LongPointer dimensionSpecial) {
        attempt(() -> call(OpFamily.BROADCAST, op).in(array(x, xInfo)).in(array(y, yInfo))
                .along(array(dimensions, dimensionInfo)).into(array(z, zInfo), null));
    }

    /** Writes a function of y and each tensor of x along the dimensions to z. */
    public void execBroadcast(PointerPointer extras, int op, OpaqueNDArray x, OpaqueNDArray y, OpaqueNDArray z,
            Pointer parameters, OpaqueNDArray dimensions) {
        attempt(() -> call(OpFamily.BROADCAST, op).in(array(x)).in(array(y)).along(array(dimensions))
                .into(array(z), parameters));
    }

    @Override
    public void execBroadcastBool(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, OpaqueDataBuffer y, LongPointer yInfo, LongPointer ySpecial, OpaqueDataBuffer z,
            LongPointer zInfo, LongPointer zSpecial, Pointer parameters, OpaqueDataBuffer dimensions,
            LongPointer dimensionInfo, LongPointer dimensionSpecial) {
        attempt(() -> call(OpFamily.BROADCAST_BOOL, op).in(array(x, xInfo)).in(array(y, yInfo))
                .along(array(dimensions, dimensionInfo)).into(array(z, zInfo), parameters));
    }

    /** Writes a test of y and each tensor of x along the dimensions to z. */
    public void execBroadcastBool(PointerPointer extras, int op, OpaqueNDArray x, OpaqueNDArray y, OpaqueNDArray z,
            Pointer parameters, OpaqueNDArray dimensions) {
        attempt(() -> call(OpFamily.BROADCAST_BOOL, op).in(array(x)).in(array(y)).along(array(dimensions))
                .into(array(z), parameters));
    }
}
