package org.nd4j.nativeblas;

import org.bytedeco.javacpp.BooleanPointer;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;

/** The methods of {@code NativeOps} on libnd4j's own graphs, contexts, shapes, strings and NumPy arrays. */
@SuppressWarnings("rawtypes") // NativeOps declares PointerPointer raw.
abstract class UnsupportedStructures extends UnsupportedComputation {
    @Override
    public OpaqueTadPack tadOnlyShapeInfo(LongPointer a, IntPointer b, int c) {
        throw unsupported();
    }

    @Override
    public LongPointer getPrimaryShapeInfo(OpaqueTadPack a) {
        throw unsupported();
    }

    @Override
    public LongPointer getPrimaryOffsets(OpaqueTadPack a) {
        throw unsupported();
    }

    @Override
    public LongPointer getSpecialShapeInfo(OpaqueTadPack a) {
        throw unsupported();
    }

    @Override
    public LongPointer getSpecialOffsets(OpaqueTadPack a) {
        throw unsupported();
    }

    @Override
    public long getNumberOfTads(OpaqueTadPack a) {
        throw unsupported();
    }

    @Override
    public int getShapeInfoLength(OpaqueTadPack a) {
        throw unsupported();
    }

    @Override
    public void deleteTadPack(OpaqueTadPack a) {
        throw unsupported();
    }

    @Override
    public Pointer numpyFromNd4j(Pointer a, Pointer b, long c) {
        throw unsupported();
    }

    @Override
    public int elementSizeForNpyArrayHeader(Pointer a) {
        throw unsupported();
    }

    @Override
    public Pointer dataPointForNumpyStruct(Pointer a) {
        throw unsupported();
    }

    @Override
    public Pointer numpyHeaderForNd4j(Pointer a, Pointer b, long c, LongPointer d) {
        throw unsupported();
    }

    @Override
    public Pointer loadNpyFromHeader(Pointer a) {
        throw unsupported();
    }

    @Override
    public Pointer dataPointForNumpyHeader(Pointer a) {
        throw unsupported();
    }

    @Override
    public Pointer shapeBufferForNumpyHeader(Pointer a) {
        throw unsupported();
    }

    @Override
    public Pointer dataPointForNumpy(Pointer a) {
        throw unsupported();
    }

    @Override
    public Pointer shapeBufferForNumpy(Pointer a) {
        throw unsupported();
    }

    @Override
    public void releaseNumpy(Pointer a) {
        throw unsupported();
    }

    @Override
    public Pointer numpyFromFile(BytePointer a) {
        throw unsupported();
    }

    @Override
    public int lengthForShapeBufferPointer(Pointer a) {
        throw unsupported();
    }

    @Override
    public int elementSizeForNpyArray(Pointer a) {
        throw unsupported();
    }

    @Override
    public Pointer mapFromNpzFile(BytePointer a) {
        throw unsupported();
    }

    @Override
    public int getNumNpyArraysInMap(Pointer a) {
        throw unsupported();
    }

    @Override
    public String getNpyArrayNameFromMap(Pointer a, int b, BytePointer c) {
        throw unsupported();
    }

    @Override
    public Pointer getNpyArrayFromMap(Pointer a, int b) {
        throw unsupported();
    }

    @Override
    public Pointer getNpyArrayData(Pointer a) {
        throw unsupported();
    }

    @Override
    public LongPointer getNpyArrayShape(Pointer a) {
        throw unsupported();
    }

    @Override
    public int getNpyArrayRank(Pointer a) {
        throw unsupported();
    }

    @Override
    public char getNpyArrayOrder(Pointer a) {
        throw unsupported();
    }

    @Override
    public int getNpyArrayElemSize(Pointer a) {
        throw unsupported();
    }

    @Override
    public OpaqueResultWrapper executeFlatGraph(PointerPointer a, Pointer b) {
        throw unsupported();
    }

    @Override
    public long getResultWrapperSize(OpaqueResultWrapper a) {
        throw unsupported();
    }

    @Override
    public Pointer getResultWrapperPointer(OpaqueResultWrapper a) {
        throw unsupported();
    }

    @Override
    public long getShapeListSize(OpaqueShapeList a) {
        throw unsupported();
    }

    @Override
    public LongPointer getShape(OpaqueShapeList a, long b) {
        throw unsupported();
    }

    @Override
    public int registerGraph(PointerPointer a, long b, Pointer c) {
        throw unsupported();
    }

    @Override
    public OpaqueVariablesSet executeStoredGraph(
            PointerPointer a, long b, PointerPointer c, PointerPointer d, IntPointer e, int f) {
        throw unsupported();
    }

    @Override
    public long getVariablesSetSize(OpaqueVariablesSet a) {
        throw unsupported();
    }

    @Override
    public int getVariablesSetStatus(OpaqueVariablesSet a) {
        throw unsupported();
    }

    @Override
    public OpaqueVariable getVariable(OpaqueVariablesSet a, long b) {
        throw unsupported();
    }

    @Override
    public int getVariableId(OpaqueVariable a) {
        throw unsupported();
    }

    @Override
    public int getVariableIndex(OpaqueVariable a) {
        throw unsupported();
    }

    @Override
    public String getVariableName(OpaqueVariable a) {
        throw unsupported();
    }

    @Override
    public LongPointer getVariableShape(OpaqueVariable a) {
        throw unsupported();
    }

    @Override
    public Pointer getVariableBuffer(OpaqueVariable a) {
        throw unsupported();
    }

    @Override
    public void deleteResultWrapper(Pointer a) {
        throw unsupported();
    }

    @Override
    public void deleteShapeList(Pointer a) {
        throw unsupported();
    }

    @Override
    public int unregisterGraph(PointerPointer a, long b) {
        throw unsupported();
    }

    @Override
    public void deleteNPArrayStruct(Pointer a) {
        throw unsupported();
    }

    @Override
    public void deleteNPArrayMap(Pointer a) {
        throw unsupported();
    }

    @Override
    public void deleteVariablesSet(OpaqueVariablesSet a) {
        throw unsupported();
    }

    @Override
    public Pointer getGraphState(long a) {
        throw unsupported();
    }

    @Override
    public void deleteGraphState(Pointer a) {
        throw unsupported();
    }

    @Override
    public Pointer createUtf8String(PointerPointer a, String b, int c) {
        throw unsupported();
    }

    @Override
    public long getUtf8StringLength(PointerPointer a, Pointer b) {
        throw unsupported();
    }

    @Override
    public BytePointer getUtf8StringBuffer(PointerPointer a, Pointer b) {
        throw unsupported();
    }

    @Override
    public void deleteUtf8String(PointerPointer a, Pointer b) {
        throw unsupported();
    }

    @Override
    public int dataTypeFromNpyHeader(Pointer a) {
        throw unsupported();
    }

    @Override
    public OpaqueConstantShapeBuffer shapeBuffer(
            int a, LongPointer b, LongPointer c, int d, char e, long f, boolean g) {
        throw unsupported();
    }

    @Override
    public OpaqueConstantShapeBuffer shapeBufferEx(int a, LongPointer b, LongPointer c, int d, char e, long f, long g) {
        throw unsupported();
    }

    @Override
    public Pointer getConstantShapeBufferPrimary(OpaqueConstantShapeBuffer a) {
        throw unsupported();
    }

    @Override
    public Pointer getConstantShapeBufferSpecial(OpaqueConstantShapeBuffer a) {
        throw unsupported();
    }

    @Override
    public void deleteConstantShapeBuffer(OpaqueConstantShapeBuffer a) {
        throw unsupported();
    }

    @Override
    public OpaqueContext createGraphContext(int a) {
        throw unsupported();
    }

    @Override
    public void markGraphContextInplace(OpaqueContext a, boolean b) {
        throw unsupported();
    }

    @Override
    public void setGraphContextCudaContext(OpaqueContext a, Pointer b, Pointer c, Pointer d) {
        throw unsupported();
    }

    @Override
    public void setGraphContextInputArray(OpaqueContext a, int b, Pointer c, Pointer d, Pointer e, Pointer f) {
        throw unsupported();
    }

    @Override
    public void setGraphContextOutputArray(OpaqueContext a, int b, Pointer c, Pointer d, Pointer e, Pointer f) {
        throw unsupported();
    }

    @Override
    public void setGraphContextInputBuffer(OpaqueContext a, int b, OpaqueDataBuffer c, Pointer d, Pointer e) {
        throw unsupported();
    }

    @Override
    public void setGraphContextOutputBuffer(OpaqueContext a, int b, OpaqueDataBuffer c, Pointer d, Pointer e) {
        throw unsupported();
    }

    @Override
    public void setGraphContextTArguments(OpaqueContext a, DoublePointer b, int c) {
        throw unsupported();
    }

    @Override
    public void setGraphContextIArguments(OpaqueContext a, LongPointer b, int c) {
        throw unsupported();
    }

    @Override
    public void setGraphContextDArguments(OpaqueContext a, IntPointer b, int c) {
        throw unsupported();
    }

    @Override
    public void setGraphContextBArguments(OpaqueContext a, BooleanPointer b, int c) {
        throw unsupported();
    }

    @Override
    public void ctxAllowHelpers(OpaqueContext a, boolean b) {
        throw unsupported();
    }

    @Override
    public void ctxSetExecutionMode(OpaqueContext a, int b) {
        throw unsupported();
    }

    @Override
    public void ctxShapeFunctionOverride(OpaqueContext a, boolean b) {
        throw unsupported();
    }

    @Override
    public void ctxPurge(OpaqueContext a) {
        throw unsupported();
    }

    @Override
    public void deleteGraphContext(OpaqueContext a) {
        throw unsupported();
    }
}
