package org.nd4j.nativeblas;

import dev.nd4jrust.memory.Gpus;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.jcudnn.cudnnAlgorithmPerformance;
import jcuda.jcudnn.cudnnConvolutionBwdDataAlgoPerf;
import jcuda.jcudnn.cudnnConvolutionBwdFilterAlgoPerf;
import jcuda.jcudnn.cudnnConvolutionFwdAlgoPerf;
import jcuda.runtime.cudaDeviceProp;

/** Turns the arguments of one of JCuda's methods into those that {@link CudnnFrame} takes, and their results back. */
final class JCudaArguments {
    /** The numbers in an algorithm's result: the algorithm, status, time, memory, determinism and math type. */
    private static final int RESULT_FIELDS = 6;

    private final CudnnCall call;
    private final Object[] values;
    private final List<Runnable> deliveries = new ArrayList<>();

    JCudaArguments(CudnnCall call, long[] numbers, Object[] objects) {
        this.call = call;
        values = new Object[objects.length];
        for (int position = 0; position < values.length; position++) {
            char kind = call.kinds.charAt(position);
            if (kind == 'I' || kind == 'J') {
                values[position] = numbers[position];
            } else if (kind == 'F' || kind == 'D') {
                values[position] = Double.longBitsToDouble(numbers[position]);
            } else if (objects[position] != null) {
                values[position] = kind == CudnnCall.RESULT ? place(objects[position]) : input(objects[position]);
            }
        }
    }

    Object[] values() {
        return values;
    }

    /** Hands the results of a call that has succeeded to JCuda's objects. */
    void deliver() {
        deliveries.forEach(Runnable::run);
        if (call.name.equals("cudaMemGetInfo")) {
            long[] memory = memory();
            ((long[]) values[0])[0] = memory[0];
            ((long[]) values[1])[0] = memory[1];
        }
    }

    private Object input(Object object) {
        if (object instanceof Pointer) {
            Pointer pointer = (Pointer) object;
            if (JCudaPointers.buffer(pointer) != null) {
                return HostMemory.ofBuffer(JCudaPointers.buffer(pointer), JCudaPointers.offset(pointer));
            }
            if (JCudaPointers.pointers(pointer) != null) {
                return HostMemory.ofArray(handles(JCudaPointers.pointers(pointer)), JCudaPointers.offset(pointer));
            }
        }
        if (object instanceof NativePointerObject) {
            long value = JCudaPointers.value((NativePointerObject) object);
            return value == 0 ? null : value;
        }
        if (object instanceof NativePointerObject[]) {
            return handles((NativePointerObject[]) object);
        }
        // What is left is a list of integers, or belongs to a callback, which no call looks at.
        return object instanceof int[] ? object : null;
    }

    /** Returns the objects' values. Each that the call changes goes back to its object. */
    private long[] handles(NativePointerObject... objects) {
        long[] before = Arrays.stream(objects).mapToLong(JCudaPointers::value).toArray();
        long[] after = before.clone();
        deliveries.add(() -> {
            for (int index = 0; index < objects.length; index++) {
                if (after[index] != before[index]) {
                    if (objects[index] == null && objects instanceof cudnnAlgorithmPerformance[]) {
                        objects[index] = new cudnnAlgorithmPerformance();
                    }
                    if (objects[index] != null) {
                        JCudaPointers.setValue(objects[index], after[index]);
                    }
                }
            }
        });
        return after;
    }

    private Object place(Object object) {
        if (object instanceof NativePointerObject) {
            long[] value = new long[1];
            deliveries.add(() -> store((NativePointerObject) object, value[0]));
            return value;
        }
        if (object instanceof NativePointerObject[]) {
            return handles((NativePointerObject[]) object);
        }
        if (object instanceof cudaDeviceProp) {
            int[] name = new int[((cudaDeviceProp) object).name.length];
            deliveries.add(() -> describe((cudaDeviceProp) object, name));
            return name;
        }
        if (object instanceof Object[]) {
            double[] results = new double[RESULT_FIELDS * Array.getLength(object)];
            Arrays.fill(results, -1);
            deliveries.add(() -> storeRanking((Object[]) object, results));
            return results;
        }
        return object;
    }

    private void store(NativePointerObject object, long value) {
        if (call.name.equals("cudaMallocHost") || call.name.equals("cudaHostAlloc")) {
            ByteBuffer buffer = ByteBuffer.allocateDirect((int) value).order(ByteOrder.nativeOrder());
            JCudaPointers.setBuffer((Pointer) object, buffer);
        } else {
            JCudaPointers.setValue(object, value);
        }
    }

    private static void describe(cudaDeviceProp properties, int[] name) {
        for (int index = 0; index < name.length; index++) {
            properties.name[index] = (byte) name[index];
        }
        properties.totalGlobalMem = memory()[1];
    }

    /** Returns the device's free bytes, and its total. */
    private static long[] memory() {
        if (Gpus.IN_USE) {
            return RustCuda.memory(Gpus.current());
        }
        return new long[] {
            org.bytedeco.javacpp.Pointer.availablePhysicalBytes(), org.bytedeco.javacpp.Pointer.totalPhysicalBytes(),
        };
    }

    private static void storeRanking(Object[] ranking, double[] results) {
        for (int index = 0; index < ranking.length && results[RESULT_FIELDS * index] >= 0; index++) {
            int at = RESULT_FIELDS * index;
            int algorithm = (int) results[at];
            int status = (int) results[at + 1];
            float time = (float) results[at + 2];
            long memory = (long) results[at + 3];
            int determinism = (int) results[at + 4];
            int math = (int) results[at + 5];
            int[] reserved = new int[3];
            if (ranking instanceof cudnnConvolutionFwdAlgoPerf[]) {
                ranking[index] = new cudnnConvolutionFwdAlgoPerf(
                        algorithm, status, time, memory, determinism, math, reserved);
            } else if (ranking instanceof cudnnConvolutionBwdDataAlgoPerf[]) {
                ranking[index] = new cudnnConvolutionBwdDataAlgoPerf(
                        algorithm, status, time, memory, determinism, math, reserved);
            } else {
                ranking[index] = new cudnnConvolutionBwdFilterAlgoPerf(
                        algorithm, status, time, memory, determinism, math, reserved);
            }
        }
    }
}
