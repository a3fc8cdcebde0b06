package dev.nd4jrust.tests.cudnn;

import static jcuda.runtime.cudaError.cudaErrorInvalidValue;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDefault;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import jcuda.CudaException;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.jcublas.cublasOperation;
import jcuda.jcublas.cublasStatus;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnBackendAttributeType;
import jcuda.jcudnn.cudnnBackendDescriptor;
import jcuda.jcudnn.cudnnConvolutionBwdDataAlgoPerf;
import jcuda.jcudnn.cudnnConvolutionDescriptor;
import jcuda.jcudnn.cudnnDataType;
import jcuda.jcudnn.cudnnDeterminism;
import jcuda.jcudnn.cudnnDropoutDescriptor;
import jcuda.jcudnn.cudnnFilterDescriptor;
import jcuda.jcudnn.cudnnHandle;
import jcuda.jcudnn.cudnnPointwiseMode;
import jcuda.jcudnn.cudnnRNNDescriptor;
import jcuda.jcudnn.cudnnRNNMode;
import jcuda.jcudnn.cudnnStatus;
import jcuda.jcudnn.cudnnTensorDescriptor;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaDeviceProp;
import jcuda.runtime.cudaError;
import jcuda.runtime.cudaEvent_t;
import jcuda.runtime.cudaMemcpyKind;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.factory.Nd4j;

/** What is peculiar to JCuda's classes: their pointers, structs and handles, the runtime and cuBLAS. */
final class JCudaTest {
    private final cudnnHandle handle = new cudnnHandle();

    @BeforeEach
    void start() {
        throwOnFailure(true);
        JCudnn.cudnnCreate(handle);
    }

    @AfterEach
    void end() {
        JCudnn.cudnnDestroy(handle);
        JCuda.cudaDeviceReset();
    }

    private static void throwOnFailure(boolean enabled) {
        JCuda.setExceptionsEnabled(enabled);
        JCudnn.setExceptionsEnabled(enabled);
        JCublas2.setExceptionsEnabled(enabled);
    }

    private static Pointer upload(float... values) {
        Pointer pointer = new Pointer();
        JCuda.cudaMalloc(pointer, (long) values.length * Sizeof.FLOAT);
        JCuda.cudaMemcpy(pointer, Pointer.to(values), (long) values.length * Sizeof.FLOAT, cudaMemcpyDefault);
        return pointer;
    }

    private static float[] download(Pointer pointer, int count) {
        float[] values = new float[count];
        JCuda.cudaMemcpy(Pointer.to(values), pointer, (long) count * Sizeof.FLOAT, cudaMemcpyDefault);
        return values;
    }

    private static cudnnTensorDescriptor tensor(int... shape) {
        cudnnTensorDescriptor tensor = new cudnnTensorDescriptor();
        JCudnn.cudnnCreateTensorDescriptor(tensor);
        JCudnn.cudnnSetTensorNdDescriptorEx(tensor, 0, cudnnDataType.CUDNN_DATA_FLOAT, shape.length, shape);
        return tensor;
    }

    private static cudnnFilterDescriptor filter(int... shape) {
        cudnnFilterDescriptor filter = new cudnnFilterDescriptor();
        JCudnn.cudnnCreateFilterDescriptor(filter);
        JCudnn.cudnnSetFilterNdDescriptor(filter, cudnnDataType.CUDNN_DATA_FLOAT, 0, shape.length, shape);
        return filter;
    }

    @Test
    void copiesBetweenEveryKindOfMemory() {
        float[] values = new float[100_000];
        IntStream.range(0, values.length).forEach(index -> values[index] = index);
        Pointer device = upload(values);
        assertArrayEquals(values, download(device, values.length));

        Pointer pinned = new Pointer();
        JCuda.cudaMallocHost(pinned, 12);
        JCuda.cudaMemset(device.withByteOffset(12), 0, 4);
        JCuda.cudaMemcpy(device, device.withByteOffset(8), 12, cudaMemcpyKind.cudaMemcpyDeviceToDevice);
        JCuda.cudaMemcpyAsync(pinned, device, 12, cudaMemcpyKind.cudaMemcpyDeviceToHost, null);
        assertEquals(FloatBuffer.wrap(new float[] {2, 0, 4}), pinned.getByteBuffer().asFloatBuffer());
        JCuda.cudaFreeHost(pinned);

        JCuda.cudaHostAlloc(pinned, 4, JCuda.cudaHostAllocDefault);
        JCuda.cudaMemsetAsync(device, 0x1ab, 4, null);
        JCuda.cudaDeviceSynchronize();
        JCuda.cudaMemcpy(pinned, device, 4, cudaMemcpyDefault);
        assertEquals(0xabababab, pinned.getByteBuffer().getInt());
    }

    @Test
    void copiesOutsideMemoryAreRefused() {
        Pointer device = upload(1, 2);
        Pointer host = Pointer.to(new float[2]);
        throwOnFailure(false);
        List<Pointer> bad = List.of(device.withByteOffset(1), device.withByteOffset(-4), host.withByteOffset(1),
                host.withByteOffset(-1), host.withByteOffset(Long.MAX_VALUE), Pointer.to(ByteBuffer.allocateDirect(7)),
                Pointer.to(ByteBuffer.allocateDirect(8).asReadOnlyBuffer()), new Pointer());
        bad.forEach(to ->
                assertEquals(cudaErrorInvalidValue, JCuda.cudaMemcpy(to, device, 8, cudaMemcpyDefault), "" + to));
        assertEquals(cudaErrorInvalidValue, JCuda.cudaMemcpy(host, device, 8, cudaMemcpyKind.cudaMemcpyHostToDevice));
        assertEquals(cudaError.cudaErrorMemoryAllocation, JCuda.cudaMalloc(new Pointer(), Long.MAX_VALUE));
        assertEquals(cudaError.cudaSuccess, JCuda.cudaFree(device));
        assertEquals(cudaErrorInvalidValue, JCuda.cudaFree(device));
        assertEquals(cudnnStatus.CUDNN_STATUS_BAD_PARAM,
                JCudnn.cudnnScaleTensor(handle, tensor(1, 2, 1), device, host));
        assertEquals(cudnnStatus.CUDNN_STATUS_BAD_PARAM, JCudnn.cudnnScaleTensor(handle, tensor(1, 2, 1), host, host));
        assertEquals("cudaErrorInvalidValue", JCuda.cudaGetErrorName(JCuda.cudaGetLastError()));
        assertEquals("invalid argument", JCuda.cudaGetErrorString(cudaErrorInvalidValue));
        assertEquals(cudaError.cudaSuccess, JCuda.cudaPeekAtLastError());
    }

    @Test
    void describesItsDevice() {
        int[][] answers = {{-1}, {-1}, {-1}, {-1}};
        JCuda.cudaGetDeviceCount(answers[0]);
        JCuda.cudaGetDevice(answers[1]);
        JCuda.cudaRuntimeGetVersion(answers[2]);
        JCuda.cudaDriverGetVersion(answers[3]);
        assertArrayEquals(new int[][] {{1}, {0}, {11060}, {11060}}, answers);
        JCuda.cudaSetDevice(0);
        assertThrows(CudaException.class, () -> JCuda.cudaSetDevice(1));
        cudaDeviceProp properties = new cudaDeviceProp();
        JCuda.cudaGetDeviceProperties(properties, 0);
        String name = new String(properties.name, StandardCharsets.UTF_8).trim();
        assertTrue(Nd4j.getBackend().buildInfo().endsWith(" on " + name), name);
        long[] free = new long[1];
        long[] total = new long[1];
        JCuda.cudaMemGetInfo(free, total);
        assertTrue(0 < free[0] && free[0] <= total[0] && total[0] == properties.totalGlobalMem);
    }

    @Test
    void streamsAndEvents() {
        cudaStream_t stream = new cudaStream_t();
        cudaStream_t given = new cudaStream_t();
        JCuda.cudaStreamCreate(stream);
        JCudnn.cudnnSetStream(handle, stream);
        JCudnn.cudnnGetStream(handle, given);
        assertEquals(stream, given);

        cudaEvent_t[] events = {new cudaEvent_t(), new cudaEvent_t()};
        JCuda.cudaEventCreate(events[0]);
        JCuda.cudaEventCreateWithFlags(events[1], JCuda.cudaEventBlockingSync);
        JCuda.cudaEventRecord(events[0], stream);
        JCuda.cudaStreamWaitEvent(null, events[0], 0);
        JCuda.cudaEventRecord(events[1], null);
        JCuda.cudaEventSynchronize(events[1]);
        JCuda.cudaStreamSynchronize(stream);
        assertEquals(cudaError.cudaSuccess, JCuda.cudaEventQuery(events[1]));
        assertEquals(cudaError.cudaSuccess, JCuda.cudaStreamQuery(stream));
        float[] milliseconds = {-1};
        JCuda.cudaEventElapsedTime(milliseconds, events[0], events[1]);
        assertTrue(milliseconds[0] >= 0);
        Arrays.stream(events).forEach(JCuda::cudaEventDestroy);
        assertThrows(CudaException.class, () -> JCuda.cudaEventQuery(events[0]));
        JCuda.cudaStreamDestroy(stream);
        assertThrows(CudaException.class, () -> JCuda.cudaStreamSynchronize(stream));
    }

    @Test
    void cublasIsColumnMajor() {
        cublasHandle blas = new cublasHandle();
        JCublas2.cublasCreate(blas);
        Pointer one = Pointer.to(new float[] {1});
        // The matrix [[1, 3, 5], [2, 4, 6]], with a third row that is not part of it.
        Pointer a = upload(1, 2, Float.NaN, 3, 4, Float.NaN, 5, 6);
        Pointer y = upload(100, 200);
        JCublas2.cublasSgemv(blas, cublasOperation.CUBLAS_OP_N, 2, 3, one, a, 3, upload(0, 1, 10), -1, one, y, 1);
        assertArrayEquals(new float[] {113, 224}, download(y, 2));
        Pointer c = upload(0, 0, 0, 1);
        JCublas2.cublasSgemm(blas, cublasOperation.CUBLAS_OP_N, cublasOperation.CUBLAS_OP_T, 2, 2, 3, one, a, 3, a, 3,
                one, c, 2);
        assertArrayEquals(new float[] {35, 44, 44, 57}, download(c, 4));
        throwOnFailure(false);
        assertEquals(cublasStatus.CUBLAS_STATUS_INVALID_VALUE,
                JCublas2.cublasSgemm(blas, 0, 0, 3, 3, 3, one, a, 3, a, 3, one, c, 3));
        JCublas2.cublasDestroy(blas);
    }

    @Test
    void cublasHasDoublesAndAStream() {
        cublasHandle blas = new cublasHandle();
        JCublas2.cublasCreate(blas);
        cudaStream_t[] streams = {new cudaStream_t(), new cudaStream_t()};
        JCuda.cudaStreamCreateWithFlags(streams[0], JCuda.cudaStreamNonBlocking);
        JCublas2.cublasSetStream(blas, streams[0]);
        JCublas2.cublasGetStream(blas, streams[1]);
        assertEquals(streams[0], streams[1]);

        // A column of 1 and 2, and then its products with its transpose, both ways round.
        double[] values = {1, 2, 0, 0, 0, 0, 0};
        Pointer a = new Pointer();
        JCuda.cudaMalloc(a, 56);
        JCuda.cudaMemcpy(a, Pointer.to(values), 56, cudaMemcpyDefault);
        Pointer alpha = Pointer.to(new double[] {3});
        Pointer zero = Pointer.to(new double[1]);
        int transposed = cublasOperation.CUBLAS_OP_T;
        JCublas2.cublasDgemv(blas, transposed, 2, 1, alpha, a, 2, a, 1, zero, a.withByteOffset(16), 1);
        JCublas2.cublasDgemm(blas, 0, transposed, 2, 2, 1, alpha, a, 2, a, 2, zero, a.withByteOffset(24), 2);
        JCuda.cudaMemcpy(Pointer.to(values), a, 56, cudaMemcpyDefault);
        assertArrayEquals(new double[] {1, 2, 15, 3, 6, 6, 12}, values);
        JCublas2.cublasDestroy(blas);
    }

    @Test
    void rankingsAreStructs() {
        cudnnConvolutionDescriptor convolution = new cudnnConvolutionDescriptor();
        JCudnn.cudnnCreateConvolutionDescriptor(convolution);
        JCudnn.cudnnSetConvolution2dDescriptor(convolution, 0, 0, 1, 1, 1, 1, 1, 0);
        cudnnConvolutionBwdDataAlgoPerf[] ranking = new cudnnConvolutionBwdDataAlgoPerf[3];
        JCudnn.cudnnFindConvolutionBackwardDataAlgorithm(handle, filter(1, 1, 2, 2), tensor(1, 1, 2, 2), convolution,
                tensor(1, 1, 3, 3), 2, new int[1], ranking);
        assertEquals(1, ranking[1].algo);
        assertEquals(cudnnDeterminism.CUDNN_DETERMINISTIC, ranking[1].determinism);
        assertNull(ranking[2]);
    }

    @Test
    @SuppressWarnings("deprecation")
    void theOldCallsPointIntoTheWeights() {
        cudnnRNNDescriptor rnn = new cudnnRNNDescriptor();
        JCudnn.cudnnCreateRNNDescriptor(rnn);
        JCudnn.cudnnSetRNNDescriptor_v6(handle, rnn, 1, 1, null, 0, 0, cudnnRNNMode.CUDNN_RNN_TANH, 0, 0);
        cudnnTensorDescriptor[] steps = {tensor(1, 2, 1)};
        long[] size = {-1};
        JCudnn.cudnnGetRNNWorkspaceSize(handle, rnn, 1, steps, size);
        assertEquals(0, size[0]);
        Pointer weights = upload(1, 2, 3, 4, 5);
        Pointer part = new Pointer();
        JCudnn.cudnnGetRNNLinLayerMatrixParams(handle, rnn, 0, steps[0], filter(5, 1, 1), weights, 1, filter(1), part);
        assertArrayEquals(new float[] {3}, download(part, 1));
        JCudnn.cudnnGetRNNLinLayerBiasParams(handle, rnn, 0, steps[0], filter(5, 1, 1), weights, 1, filter(1), part);
        assertArrayEquals(new float[] {5}, download(part, 1));
    }

    @Test
    void aRestoredDropoutGoesOnFromItsStates() {
        long[] size = new long[1];
        JCudnn.cudnnDropoutGetStatesSize(handle, size);
        float[] ones = new float[64];
        Arrays.fill(ones, 1);
        Pointer states = upload(ones);
        cudnnDropoutDescriptor dropout = new cudnnDropoutDescriptor();
        JCudnn.cudnnCreateDropoutDescriptor(dropout);
        Supplier<float[]> draw = () -> {
            Pointer x = upload(ones);
            JCudnn.cudnnDropoutForward(handle, dropout, tensor(1, 64), x, tensor(1, 64), x, upload(ones), 256);
            return download(x, 64);
        };
        JCudnn.cudnnSetDropoutDescriptor(dropout, handle, 0.5f, states, size[0], 3);
        float[] first = draw.get();
        float[] second = draw.get();
        assertFalse(Arrays.equals(first, second));
        JCudnn.cudnnSetDropoutDescriptor(dropout, handle, 0.5f, states, size[0], 3);
        assertArrayEquals(first, draw.get());
        JCudnn.cudnnRestoreDropoutDescriptor(dropout, handle, 0.5f, states, size[0], 3);
        assertArrayEquals(second, draw.get());
    }

    /** Makes a finalised descriptor from attributes, each given as its number, its type and one element. */
    private static cudnnBackendDescriptor backend(int kind, Object... attributes) {
        cudnnBackendDescriptor descriptor = new cudnnBackendDescriptor();
        JCudnn.cudnnBackendCreateDescriptor(kind, descriptor);
        for (int at = 0; at < attributes.length; at += 3) {
            Object value = attributes[at + 2];
            // The low bytes of a long are also an int.
            Pointer element = value instanceof Integer
                    ? Pointer.to(new long[] {(Integer) value})
                    : Pointer.to((NativePointerObject) value);
            JCudnn.cudnnBackendSetAttribute(descriptor, (int) attributes[at], (int) attributes[at + 1], 1, element);
        }
        JCudnn.cudnnBackendFinalize(descriptor);
        return descriptor;
    }

    @Test
    void aGraphTakesPointersToHandlesAndToPointers() {
        int link = cudnnBackendAttributeType.CUDNN_TYPE_BACKEND_DESCRIPTOR;
        int number = cudnnBackendAttributeType.CUDNN_TYPE_INT64;
        cudnnBackendDescriptor vector = backend(17, 901, 1, 0, 902, number, 2, 903, number, 1, 906, number, 7);
        cudnnBackendDescriptor root = backend(0, 0, 14, cudnnPointwiseMode.CUDNN_POINTWISE_SQRT);
        cudnnBackendDescriptor operation = backend(13, 750, link, root, 751, link, vector, 753, link, vector);
        cudnnBackendDescriptor engine = backend(2, 1300, link, backend(15, 800, 0, handle, 801, link, operation));
        Pointer data = upload(1, 4, 9);
        cudnnBackendDescriptor pack = backend(16, 1000, number, 7, 1001, 6, data.withByteOffset(4));
        JCudnn.cudnnBackendExecute(handle, backend(5, 401, link, backend(3, 300, link, engine)), pack);
        assertArrayEquals(new float[] {1, 2, 3}, download(data, 3));

        Pointer given = new Pointer();
        JCudnn.cudnnBackendGetAttribute(pack, 1001, 6, 1, null, Pointer.to(given));
        assertArrayEquals(new float[] {2, 3}, download(given, 2));
    }
}
