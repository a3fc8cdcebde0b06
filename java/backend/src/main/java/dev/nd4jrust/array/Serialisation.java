package dev.nd4jrust.array;

import com.google.flatbuffers.FlatBufferBuilder;
import dev.nd4jrust.buffer.BaseBuffer;
import dev.nd4jrust.buffer.Buffers;
import java.nio.ByteOrder;
import org.nd4j.autodiff.samediff.serde.FlatBuffersMapper;
import org.nd4j.graph.FlatArray;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.BaseNDArrayProxy;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.options.ArrayOptionsHelper;

/** Writes arrays in the forms that nd4j-api's readers, which a backend cannot replace, read back rightly. */
final class Serialisation {
    private Serialisation() {
    }

    /** The proxy stores no strides and needs a buffer, so it gets a compact array that has one. */
    static BaseNDArrayProxy proxy(StridedArray array) {
        if (array.elements() == null) {
            DataBuffer nothing = BaseBuffer.allocateAny(array.dataType(), 0, false, null);
            return new BaseNDArrayProxy(new NDArray(nothing, array.shapeInfoJava()));
        }
        return new BaseNDArrayProxy(array.compact(array.ordering()));
    }

    /**
     * Returns the shape buffer of {@code Nd4j.empty}. {@code Nd4j.write} writes no data buffer for that array, yet
     * {@code Nd4j.read} expects one, so the shape brings an empty one along.
     */
    static DataBuffer shapeWithoutData(long[] shapeInfo) {
        BaseBuffer shape = Buffers.of(shapeInfo, DataType.INT64, null);
        shape.setConstant(true);
        shape.setTrailer(BaseBuffer.allocateAny(ArrayOptionsHelper.dataType(shapeInfo), 0, false, null));
        return shape;
    }

    /** Returns whether {@code Nd4j.createFromFlatArray} will ignore the stored strides and byte order. */
    static boolean isReadRaw(INDArray array) {
        DataType type = array.dataType();
        boolean raw = type == DataType.UINT8 || type == DataType.UINT16 || type == DataType.BFLOAT16 || array.isS();
        return raw && !array.isEmpty();
    }

    /** Writes the elements by rows and in the platform's byte order. */
    static int rawFlatArray(INDArray array, FlatBufferBuilder builder) {
        INDArray rows = array.dup('c');
        int shape = FlatArray.createShapeVector(builder, rows.shapeInfoJava());
        int elements = builder.createByteVector(rows.data().asNio());
        byte type = FlatBuffersMapper.getDataTypeAsByte(rows.dataType());
        boolean bigEndian = ByteOrder.nativeOrder() == ByteOrder.BIG_ENDIAN;
        byte byteOrder = bigEndian ? org.nd4j.graph.ByteOrder.BE : org.nd4j.graph.ByteOrder.LE;
        return FlatArray.createFlatArray(builder, shape, elements, type, byteOrder);
    }
}
