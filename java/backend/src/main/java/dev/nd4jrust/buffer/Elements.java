package dev.nd4jrust.buffer;

import dev.nd4jrust.memory.RawMemory;
import org.bytedeco.javacpp.indexer.Bfloat16Indexer;
import org.bytedeco.javacpp.indexer.HalfIndexer;
import org.nd4j.linalg.api.buffer.DataType;

/** Loads and stores single elements of any numeric type. Integers never pass through a double. */
final class Elements {
    private static final double TWO_TO_THE_63 = 0x1p63;

    private Elements() {
    }

    static double getDouble(DataType type, long address) {
        if (type == DataType.FLOAT) {
            return RawMemory.getFloat(address);
        }
        return type == DataType.DOUBLE ? RawMemory.getDouble(address) : getOtherAsDouble(type, address);
    }

    private static double getOtherAsDouble(DataType type, long address) {
        switch (type) {
            case HALF:
                return HalfIndexer.toFloat(RawMemory.getShort(address));
            case BFLOAT16:
                return Bfloat16Indexer.toFloat(RawMemory.getShort(address));
            case UINT64:
                return unsignedToDouble(RawMemory.getLong(address));
            default:
                return getLong(type, address);
        }
    }

    /** Halves a value that is beyond a signed long, and keeps its lowest bit so that it still rounds rightly. */
    private static double unsignedToDouble(long bits) {
        return bits >= 0 ? bits : 2.0 * (bits >>> 1 | bits & 1);
    }

    static long getLong(DataType type, long address) {
        switch (type) {
            case LONG:
            case UINT64:
                return RawMemory.getLong(address);
            case INT:
                return RawMemory.getInt(address);
            case UINT32:
                return Integer.toUnsignedLong(RawMemory.getInt(address));
            case SHORT:
                return RawMemory.getShort(address);
            case UINT16:
                return Short.toUnsignedLong(RawMemory.getShort(address));
            case BYTE:
                return RawMemory.getByte(address);
            case UBYTE:
                return Byte.toUnsignedLong(RawMemory.getByte(address));
            case BOOL:
                return RawMemory.getByte(address) == 0 ? 0 : 1;
            default:
                return (long) getDouble(type, address);
        }
    }

    static void putDouble(DataType type, long address, double value) {
        if (type == DataType.FLOAT) {
            RawMemory.putFloat(address, (float) value);
        } else if (type == DataType.DOUBLE) {
            RawMemory.putDouble(address, value);
        } else {
            putDoubleAsOther(type, address, value);
        }
    }

    private static void putDoubleAsOther(DataType type, long address, double value) {
        switch (type) {
            case HALF:
                RawMemory.putShort(address, (short) HalfIndexer.fromFloat((float) value));
                break;
            case BFLOAT16:
                RawMemory.putShort(address, (short) Bfloat16Indexer.fromFloat((float) value));
                break;
            case BOOL:
                putLong(type, address, value == 0 ? 0 : 1);
                break;
            case UINT64:
                putLong(type, address, doubleToUnsigned(value));
                break;
            case LONG:
            case UINT32:
                putLong(type, address, (long) value);
                break;
            default:
                putLong(type, address, (int) value);
                break;
        }
    }

    private static long doubleToUnsigned(double value) {
        return value >= TWO_TO_THE_63 ? (long) (value - TWO_TO_THE_63) | Long.MIN_VALUE : (long) value;
    }

    static void putLong(DataType type, long address, long value) {
        switch (type) {
            case LONG:
            case UINT64:
                RawMemory.putLong(address, value);
                break;
            case INT:
            case UINT32:
                RawMemory.putInt(address, (int) value);
                break;
            case SHORT:
            case UINT16:
                RawMemory.putShort(address, (short) value);
                break;
            case BYTE:
            case UBYTE:
                RawMemory.putByte(address, (byte) value);
                break;
            case BOOL:
                RawMemory.putByte(address, (byte) (value == 0 ? 0 : 1));
                break;
            default:
                putDouble(type, address, value);
                break;
        }
    }
}
