package dev.nd4jrust.buffer;

import java.util.Arrays;
import org.nd4j.linalg.api.buffer.DataBuffer;

/** The methods of a buffer that follow from reading and writing single doubles and longs. */
public abstract class BulkAccess implements DataBuffer {
    private static final long serialVersionUID = 1;

    BulkAccess() {
    }

    @Override
    public double[] asDouble() {
        return getDoublesAt(0, 1, javaLength());
    }

    @Override
    public double[] getDoublesAt(long start, int count) {
        return getDoublesAt(start, 1, count);
    }

    @Override
    public double[] getDoublesAt(long start, long step, int count) {
        double[] values = new double[available(start, step, count)];
        for (int i = 0; i < values.length; i++) {
            values[i] = getDouble(start + i * step);
        }
        return values;
    }

    @Override
    public float[] asFloat() {
        return getFloatsAt(0, 1, javaLength());
    }

    @Override
    public float[] getFloatsAt(long start, int count) {
        return getFloatsAt(start, 1, count);
    }

    @Override
    public float[] getFloatsAt(long start, long step, int count) {
        float[] values = new float[available(start, step, count)];
        for (int i = 0; i < values.length; i++) {
            values[i] = getFloat(start + i * step);
        }
        return values;
    }

    @Override
    public int[] asInt() {
        return getIntsAt(0, 1, javaLength());
    }

    @Override
    public int[] getIntsAt(long start, int count) {
        return getIntsAt(start, 1, count);
    }

    @Override
    public int[] getIntsAt(long start, long step, int count) {
        int[] values = new int[available(start, step, count)];
        for (int i = 0; i < values.length; i++) {
            values[i] = getInt(start + i * step);
        }
        return values;
    }

    @Override
    public long[] asLong() {
        return getLongsAt(0, 1, javaLength());
    }

    @Override
    public long[] getLongsAt(long start, int count) {
        return getLongsAt(start, 1, count);
    }

    @Override
    public long[] getLongsAt(long start, long step, int count) {
        long[] values = new long[available(start, step, count)];
        for (int i = 0; i < values.length; i++) {
            values[i] = getLong(start + i * step);
        }
        return values;
    }

    /** Returns how many of {@code count} elements, {@code step} apart, lie before the end. */
    private int available(long start, long step, int count) {
        return step < 1 ? count : (int) Math.min(count, Math.max(0, (length() - start + step - 1) / step));
    }

    /** Returns the length, or throws if no Java array can be that long. */
    final int javaLength() {
        if (length() >= Integer.MAX_VALUE) {
            throw new IllegalArgumentException("A Java array cannot hold " + length() + " elements");
        }
        return (int) length();
    }

    @Override
    public void setData(double[] values) {
        requireRoom(values.length);
        for (int i = 0; i < values.length; i++) {
            put(i, values[i]);
        }
    }

    @Override
    public void setData(float[] values) {
        requireRoom(values.length);
        for (int i = 0; i < values.length; i++) {
            put(i, values[i]);
        }
    }

    @Override
    public void setData(int[] values) {
        requireRoom(values.length);
        for (int i = 0; i < values.length; i++) {
            put(i, values[i]);
        }
    }

    @Override
    public void setData(long[] values) {
        requireRoom(values.length);
        for (int i = 0; i < values.length; i++) {
            put(i, values[i]);
        }
    }

    @Override
    public void setData(short[] values) {
        requireRoom(values.length);
        for (int i = 0; i < values.length; i++) {
            put(i, values[i]);
        }
    }

    @Override
    public void setData(byte[] values) {
        requireRoom(values.length);
        for (int i = 0; i < values.length; i++) {
            put(i, values[i]);
        }
    }

    @Override
    public void setData(boolean[] values) {
        requireRoom(values.length);
        for (int i = 0; i < values.length; i++) {
            put(i, values[i]);
        }
    }

    final void requireRoom(long count) {
        if (count > length()) {
            throw new IndexOutOfBoundsException("Cannot put " + count + " values in a buffer of length " + length());
        }
    }

    @Override
    public void assign(Number value) {
        assign(value, 0);
    }

    @Override
    public void assign(Number value, long start) {
        boolean whole = value instanceof Long;
        for (long i = start; i < length(); i++) {
            if (whole) {
                put(i, value.longValue());
            } else {
                put(i, value.doubleValue());
            }
        }
    }

    @Override
    public void assign(long[] indices, float[] values, boolean contiguous) {
        assign(indices, values, contiguous, 1);
    }

    @Override
    public void assign(long[] indices, float[] values, boolean contiguous, long step) {
        requireOneEach(indices, values.length);
        for (int i = 0; i < indices.length; i++) {
            put(indices[i], values[i]);
        }
    }

    @Override
    public void assign(long[] indices, double[] values, boolean contiguous) {
        assign(indices, values, contiguous, 1);
    }

    @Override
    public void assign(long[] indices, double[] values, boolean contiguous, long step) {
        requireOneEach(indices, values.length);
        for (int i = 0; i < indices.length; i += Math.toIntExact(step)) {
            put(indices[i], values[i]);
        }
    }

    private void requireOneEach(long[] indices, int values) {
        if (indices.length != values || values > length()) {
            throw new IllegalArgumentException(
                    "Cannot put " + values + " values at " + indices.length + " indices of a buffer of " + length());
        }
    }

    @Override
    public void assign(DataBuffer source) {
        if (source.length() != length()) {
            throw new IllegalArgumentException(
                    "Cannot assign a buffer of length " + source.length() + " to one of length " + length());
        }
        copyAtStride(source, length(), 1, 1, 0, 0);
    }

    @Override
    public void assign(DataBuffer... sources) {
        long[] steps = new long[sources.length];
        Arrays.fill(steps, 1);
        assign(new long[sources.length], steps, sources);
    }

    @Override
    public void assign(long[] starts, long[] steps, DataBuffer... sources) {
        assign(starts, steps, length(), sources);
    }

    @Override
    public void assign(long[] starts, long[] steps, long count, DataBuffer... sources) {
        if (starts.length != sources.length || steps.length != sources.length) {
            throw new IllegalArgumentException("Each of " + sources.length + " buffers needs an offset and a stride");
        }
        long filled = 0;
        for (int i = 0; i < sources.length; i++) {
            for (long from = starts[i]; from < sources[i].length(); from += steps[i]) {
                copyElement(filled++, sources[i], from);
            }
        }
        if (filled != count) {
            throw new IllegalArgumentException("The buffers gave " + filled + " elements, not " + count);
        }
    }

    @Override
    public void copyAtStride(DataBuffer source, long count, long step, long sourceStep, long start, long sourceStart) {
        for (long i = 0; i < count; i++) {
            copyElement(start + i * step, source, sourceStart + i * sourceStep);
        }
    }

    /** Copies one element of another buffer into this one. Integers keep all their bits. */
    public void copyElement(long index, DataBuffer source, long sourceIndex) {
        if (source.dataType().isIntType() && dataType().isIntType()) {
            put(index, source.getLong(sourceIndex));
        } else {
            put(index, source.getDouble(sourceIndex));
        }
    }

    @Override
    public float getFloat(long index) {
        return (float) getDouble(index);
    }

    @Override
    public int getInt(long index) {
        return dataType().isFPType() ? (int) getDouble(index) : (int) getLong(index);
    }

    @Override
    public Number getNumber(long index) {
        switch (dataType()) {
            case DOUBLE:
                return getDouble(index);
            case INT:
                return getInt(index);
            case LONG:
            case UINT32:
            case UINT64:
                return getLong(index);
            default:
                return getFloat(index);
        }
    }

    @Override
    public void put(long index, float value) {
        put(index, (double) value);
    }

    @Override
    public void put(long index, int value) {
        put(index, (long) value);
    }

    @Override
    public void put(long index, boolean value) {
        put(index, value ? 1L : 0L);
    }
}
