package dev.nd4jrust.examples;

import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.ConvolutionDescriptor;
import org.nd4j.nativeblas.Cudnn;

/** Recovers Sobel's edge filter from its effect on noise, by gradient descent through cuDNN's calls. */
public final class LearnFilter {
    private LearnFilter() {
    }

    /** Prints the filter. */
    public static void main(String[] args) {
        System.out.println(learn());
    }

    /** Returns the filter. */
    public static INDArray learn() {
        int[] ones = {1, 1};
        try (Cudnn cudnn = new Cudnn();
                ConvolutionDescriptor convolution = new ConvolutionDescriptor(cudnn, ones, ones, ones)) {
            INDArray images = Nd4j.randn(DataType.FLOAT, 8, 1, 16, 16);
            INDArray sobel = Nd4j.createFromArray(1f, 0, -1, 2, 0, -2, 1, 0, -1).reshape(1, 1, 3, 3);
            INDArray edges = convolution.forward(images, sobel);

            INDArray filter = Nd4j.zeros(DataType.FLOAT, 1, 1, 3, 3);
            for (int step = 0; step < 20; step++) {
                // error = convolution - edges
                INDArray error = edges.dup();
                convolution.forward(1, images, filter, -1, error);
                // filter = filter - rate * gradient
                convolution.backwardFilter(-0.5 / error.length(), images, error, 1, filter);
            }
            return filter;
        }
    }
}
