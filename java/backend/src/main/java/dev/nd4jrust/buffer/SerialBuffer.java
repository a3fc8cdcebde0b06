package dev.nd4jrust.buffer;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.Serializable;
import org.nd4j.common.primitives.Triple;
import org.nd4j.linalg.api.buffer.BaseDataBuffer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataBuffer.AllocationMode;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.compression.CompressedDataBuffer;

/** Stands in for a buffer in Java serialisation. */
final class SerialBuffer implements Serializable {
    private static final long serialVersionUID = 1;

    private final byte[] contents;

    SerialBuffer(DataBuffer buffer) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        buffer.write(bytes);
        contents = bytes.toByteArray();
    }

    private Object readResolve() {
        DataInputStream input = new DataInputStream(new ByteArrayInputStream(contents));
        Triple<AllocationMode, Long, DataType> header = BaseDataBuffer.readHeader(input);
        return CompressedDataBuffer.readUnknown(input, header.getLeft(), header.getMiddle(), header.getRight());
    }
}
