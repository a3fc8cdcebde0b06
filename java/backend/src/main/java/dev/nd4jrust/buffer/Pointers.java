package dev.nd4jrust.buffer;

import org.bytedeco.javacpp.BooleanPointer;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.ShortPointer;
import org.bytedeco.javacpp.indexer.Bfloat16Indexer;
import org.bytedeco.javacpp.indexer.BooleanIndexer;
import org.bytedeco.javacpp.indexer.ByteIndexer;
import org.bytedeco.javacpp.indexer.DoubleIndexer;
import org.bytedeco.javacpp.indexer.FloatIndexer;
import org.bytedeco.javacpp.indexer.HalfIndexer;
import org.bytedeco.javacpp.indexer.Indexer;
import org.bytedeco.javacpp.indexer.IntIndexer;
import org.bytedeco.javacpp.indexer.LongIndexer;
import org.bytedeco.javacpp.indexer.ShortIndexer;
import org.bytedeco.javacpp.indexer.UByteIndexer;
import org.bytedeco.javacpp.indexer.UIntIndexer;
import org.bytedeco.javacpp.indexer.UShortIndexer;
import org.nd4j.linalg.api.buffer.DataType;

/** The JavaCPP pointer and indexer classes that callers expect for each data type. */
final class Pointers {
    private Pointers() {
    }

    static Pointer pointer(DataType type, Pointer untyped, long length) {
        return typed(type, untyped).capacity(length);
    }

    private static Pointer typed(DataType type, Pointer untyped) {
        switch (type) {
            case DOUBLE:
                return new DoublePointer(untyped);
            case FLOAT:
                return new FloatPointer(untyped);
            case LONG:
            case UINT64:
                return new LongPointer(untyped);
            case INT:
            case UINT32:
                return new IntPointer(untyped);
            case HALF:
            case BFLOAT16:
            case SHORT:
            case UINT16:
                return new ShortPointer(untyped);
            case BOOL:
                return new BooleanPointer(untyped);
            default:
                return new BytePointer(untyped);
        }
    }

    static Indexer indexer(DataType type, Pointer pointer) {
        switch (type) {
            case DOUBLE:
                return DoubleIndexer.create((DoublePointer) pointer);
            case FLOAT:
                return FloatIndexer.create((FloatPointer) pointer);
            case HALF:
                return HalfIndexer.create((ShortPointer) pointer);
            case BFLOAT16:
                return Bfloat16Indexer.create((ShortPointer) pointer);
            case LONG:
            case UINT64:
                return LongIndexer.create((LongPointer) pointer);
            case INT:
                return IntIndexer.create((IntPointer) pointer);
            case UINT32:
                return UIntIndexer.create((IntPointer) pointer);
            case SHORT:
                return ShortIndexer.create((ShortPointer) pointer);
            case UINT16:
                return UShortIndexer.create((ShortPointer) pointer);
            case UBYTE:
                return UByteIndexer.create((BytePointer) pointer);
            case BOOL:
                return BooleanIndexer.create((BooleanPointer) pointer);
            default:
                return ByteIndexer.create((BytePointer) pointer);
        }
    }
}
