package dev.nd4jrust.nativeops;

import dev.nd4jrust.buffer.Buffers;
import dev.nd4jrust.buffer.RustBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;

/**
 * The methods of release 0.9 that have no type in their names, and whose signatures or meanings differ today. A
 * device's number is passed as a pointer's address.
 */
public abstract class OldCalls extends GraphCalls {
    /** For {@code Nd4jCpu.NativeOps}. */
    protected OldCalls() {
    }

    /** Release 0.9 has no arrays of rank 0 or 1, and an unused offset where the type is today. */
    private static RustBuffer narrowInfo(Form form) {
        long[] shape = form.shape;
        long[] strides = form.strides;
        if (shape.length < 2) {
            shape = new long[] {1, form.count()};
            strides = new long[] {1, strides.length == 0 ? 1 : strides[0]};
        }
        long[] words = Form.of(form.type, shape, strides, form.order).words();
        words[words.length - 3] = 0;
        words[words.length - 2] = words[words.length - 2] == 0 ? -1 : words[words.length - 2];
        return Buffers.of(Arrays.stream(words).mapToInt(Math::toIntExact).toArray(), DataType.INT32, null);
    }

    /** Allocates on a device. */
    public Pointer mallocDevice(long bytes, Pointer device, int flags) {
        return mallocDevice(bytes, getDeviceId(device), flags);
    }

    /** Frees a device's memory. */
    public int freeDevice(Pointer memory, Pointer device) {
        return freeDevice(memory, getDeviceId(device));
    }

    /** Has this thread's ops run on a device. */
    public int setDevice(Pointer device) {
        return setDevice(getDeviceId(device));
    }

    /** Returns a GPU's free bytes. */
    public long getDeviceFreeMemory(Pointer device) {
        return getDeviceFreeMemory(getDeviceId(device));
    }

    /** Returns all of a GPU's bytes. */
    public long getDeviceTotalMemory(Pointer device) {
        return getDeviceTotalMemory(getDeviceId(device));
    }

    /** Returns the first number of a GPU's compute capability. */
    public int getDeviceMajor(Pointer device) {
        return getDeviceMajor(getDeviceId(device));
    }

    /** Returns the second number of a GPU's compute capability. */
    public int getDeviceMinor(Pointer device) {
        return getDeviceMinor(getDeviceId(device));
    }

    /** Returns a device's name. */
    public String getDeviceName(Pointer device) {
        return getDeviceName(getDeviceId(device));
    }

    /** The same as {@link #memcpySync}. */
    public int memcpy(Pointer target, Pointer source, long bytes, int direction, Pointer stream) {
        return memcpySync(target, source, bytes, direction, stream);
    }

    /** The same as {@link #memsetSync}. */
    public int memset(Pointer target, int value, long bytes, int flags, Pointer stream) {
        return memsetSync(target, value, bytes, flags, stream);
    }

    /** Returns 32-bit shape information, for {@link #deleteIntArray} to free. */
    @Override
    public Pointer shapeBufferForNumpy(Pointer file) {
        return attempt(null, () -> OwnedMemory.handOver(narrowInfo(new NpyBytes(file).form)));
    }

    /** Takes 32-bit shape information. */
    @Override
    public int lengthForShapeBufferPointer(Pointer info) {
        return attempt(0, () -> Form.length(CallerMemory.ints(info, 1, "the shape information")[0]));
    }

    /** Writes the 32-bit shape information that the tensors along the dimensions share, and their offsets. */
    public void tadOnlyShapeInfo(IntPointer info, IntPointer dimensions, int count, IntPointer tadInfo,
            LongPointer offsets) {
        describeTensors(info, dimensions, count, tadInfo, offsets);
    }

    /** The same, in direct or heap buffers. */
    public void tadOnlyShapeInfo(IntBuffer info, IntBuffer dimensions, int count, IntBuffer tadInfo,
            LongBuffer offsets) {
        describeTensors(info, dimensions, count, tadInfo, offsets);
    }

    /** The same, in arrays. */
    public void tadOnlyShapeInfo(int[] info, int[] dimensions, int count, int[] tadInfo, long[] offsets) {
        describeTensors(info, dimensions, count, tadInfo, offsets);
    }

    private static void describeTensors(Object info, Object dimensions, int count, Object tadInfo, Object offsets) {
        try (Staging staging = new Staging()) {
            Form array = Form.readNarrow(staging.of(info), DataType.FLOAT);
            int[] kept = TadPack.keptAxes(array, CallerMemory.ints(staging.of(dimensions), count, "the dimensions"));
            RustBuffer words = narrowInfo(TadPack.tensorForm(array, kept));
            RustBuffer target = CallerMemory.buffer(staging.of(tadInfo), DataType.INT32, words.length(),
                    "the TAD shape");
            target.setData(words.asInt());
            CallerMemory.write(TadPack.offsets(array, kept), staging.of(offsets), "the offsets");
        }
    }
}
