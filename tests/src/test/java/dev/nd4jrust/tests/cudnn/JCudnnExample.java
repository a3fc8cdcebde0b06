package dev.nd4jrust.tests.cudnn;

import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnDataType;
import jcuda.jcudnn.cudnnHandle;
import jcuda.jcudnn.cudnnNanPropagation;
import jcuda.jcudnn.cudnnPoolingDescriptor;
import jcuda.jcudnn.cudnnPoolingMode;
import jcuda.jcudnn.cudnnTensorDescriptor;
import jcuda.jcudnn.cudnnTensorFormat;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaMemcpyKind;

/** The example of docs/cudnn.md for the stock JCudnn classes. */
public final class JCudnnExample {
    private JCudnnExample() {
    }

    /** Returns the greatest of each 2 x 2 block of a 4 x 4 image. */
    public static float[] pool(float[] image) {
        JCuda.setExceptionsEnabled(true);
        JCudnn.setExceptionsEnabled(true);
        cudnnHandle handle = new cudnnHandle();
        JCudnn.cudnnCreate(handle);

        int nchw = cudnnTensorFormat.CUDNN_TENSOR_NCHW;
        cudnnTensorDescriptor xDesc = new cudnnTensorDescriptor();
        JCudnn.cudnnCreateTensorDescriptor(xDesc);
        JCudnn.cudnnSetTensor4dDescriptor(xDesc, nchw, cudnnDataType.CUDNN_DATA_FLOAT, 1, 1, 4, 4);
        cudnnTensorDescriptor yDesc = new cudnnTensorDescriptor();
        JCudnn.cudnnCreateTensorDescriptor(yDesc);
        JCudnn.cudnnSetTensor4dDescriptor(yDesc, nchw, cudnnDataType.CUDNN_DATA_FLOAT, 1, 1, 2, 2);
        cudnnPoolingDescriptor pooling = new cudnnPoolingDescriptor();
        JCudnn.cudnnCreatePoolingDescriptor(pooling);
        JCudnn.cudnnSetPooling2dDescriptor(pooling, cudnnPoolingMode.CUDNN_POOLING_MAX,
                cudnnNanPropagation.CUDNN_PROPAGATE_NAN, 2, 2, 0, 0, 2, 2);

        Pointer x = new Pointer();
        Pointer y = new Pointer();
        JCuda.cudaMalloc(x, 16 * Sizeof.FLOAT);
        JCuda.cudaMalloc(y, 4 * Sizeof.FLOAT);
        JCuda.cudaMemcpy(x, Pointer.to(image), 16 * Sizeof.FLOAT, cudaMemcpyKind.cudaMemcpyHostToDevice);
        Pointer alpha = Pointer.to(new float[] {1});
        Pointer beta = Pointer.to(new float[] {0});
        JCudnn.cudnnPoolingForward(handle, pooling, alpha, xDesc, x, beta, yDesc, y);
        float[] result = new float[4];
        JCuda.cudaMemcpy(Pointer.to(result), y, 4 * Sizeof.FLOAT, cudaMemcpyKind.cudaMemcpyDeviceToHost);

        JCuda.cudaFree(x);
        JCuda.cudaFree(y);
        JCudnn.cudnnDestroyPoolingDescriptor(pooling);
        JCudnn.cudnnDestroyTensorDescriptor(xDesc);
        JCudnn.cudnnDestroyTensorDescriptor(yDesc);
        JCudnn.cudnnDestroy(handle);
        return result;
    }
}
