package org.nd4j.nativeblas;

import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * A batch norm, on the caller's parameters and running statistics. Those have the shape {@code [1, channels, 1...]}, or
 * that of one example in the mode {@code PER_ACTIVATION}. They are DOUBLE for DOUBLE inputs, and else FLOAT.
 */
public final class BatchNormalization {
    private final Cudnn cudnn;
    private final Mode mode;
    private final double epsilon;
    private final INDArray scale;
    private final INDArray bias;

    /** Describes a norm. It keeps the arrays, not copies of them. */
    public BatchNormalization(Cudnn cudnn, Mode mode, double epsilon, INDArray scale, INDArray bias) {
        this.cudnn = cudnn;
        this.mode = mode;
        this.epsilon = epsilon;
        this.scale = scale;
        this.bias = bias;
    }

    /** Blends in {@code x} normalised by a given mean and variance. */
    public void infer(double alpha, INDArray x, INDArray mean, INDArray variance, double beta, INDArray y) {
        Cudnn.call("cudnnBatchNormalizationForwardInference", cudnn, mode, alpha, beta, x, x, y, y, scale, scale, bias,
                mean, variance, epsilon);
    }

    /**
     * Stores {@code x} normalised by its own statistics in {@code y}, and moves the running ones towards them.
     *
     * @param factor the share of this batch in the running mean and the running unbiased variance, which may be null
     * @return this batch's statistics, for {@link #backward}
     */
    public Saved train(INDArray x, double factor, INDArray runningMean, INDArray runningVariance, INDArray y) {
        Saved saved = new Saved(scale);
        Cudnn.call("cudnnBatchNormalizationForwardTraining", cudnn, mode, 1.0, 0.0, x, x, y, y, scale, scale, bias,
                factor, runningMean, runningVariance, epsilon, saved.mean, saved.inverseDeviation);
        return saved;
    }

    /** Stores the gradients of a training pass. */
    public void backward(INDArray x, Saved saved, INDArray dy, INDArray dx, INDArray dscale, INDArray dbias) {
        Cudnn.call("cudnnBatchNormalizationBackward", cudnn, mode, 1.0, 0.0, 1.0, 0.0, x, x, dy, dy, dx, dx, scale,
                scale, dscale, dbias, epsilon, saved.mean, saved.inverseDeviation);
    }

    /** Whether the statistics are taken over the batch alone, or over the batch and space. */
    public enum Mode { PER_ACTIVATION, SPATIAL }

    /** The statistics of one batch. */
    public static final class Saved {
        private final INDArray mean;
        private final INDArray inverseDeviation;

        private Saved(INDArray model) {
            mean = Cudnn.uninitialised(model.dataType(), model.shape());
            inverseDeviation = Cudnn.uninitialised(model.dataType(), model.shape());
        }

        /** Returns the mean. */
        public INDArray mean() {
            return mean;
        }

        /** Returns {@code 1 / sqrt(variance + epsilon)}. */
        public INDArray inverseDeviation() {
            return inverseDeviation;
        }
    }
}
