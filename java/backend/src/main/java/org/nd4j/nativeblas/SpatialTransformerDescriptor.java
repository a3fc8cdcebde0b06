package org.nd4j.nativeblas;

import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * A spatial transformer. Its affine maps are {@code [batch, 2, 3]}, and its grids {@code [batch, height, width, 2]}
 * with x before y. The centres of an image's corner pixels lie at -1 and 1.
 */
public final class SpatialTransformerDescriptor extends CudnnDescriptor {
    private final Cudnn cudnn;

    /** Describes a transformer by the images that it gives. */
    public SpatialTransformerDescriptor(Cudnn cudnn, DataType type, int batch, int channels, int height, int width) {
        super("cudnnCreateSpatialTransformerDescriptor");
        this.cudnn = cudnn;
        int[] shape = {batch, channels, height, width};
        initialise(() -> Cudnn.call("cudnnSetSpatialTransformerNdDescriptor", this, 0, type, shape.length, shape));
    }

    /** Stores the grid of the affine maps {@code theta}. */
    public void grid(INDArray theta, INDArray grid) {
        Cudnn.call("cudnnSpatialTfGridGeneratorForward", cudnn, this, theta, grid);
    }

    /** Stores the gradient of {@link #grid}. */
    public void gridBackward(INDArray dgrid, INDArray dtheta) {
        Cudnn.call("cudnnSpatialTfGridGeneratorBackward", cudnn, this, dgrid, dtheta);
    }

    /** Blends in {@code x} sampled bilinearly at a grid's points. It is zero outside. */
    public void sample(double alpha, INDArray x, INDArray grid, double beta, INDArray y) {
        Cudnn.call("cudnnSpatialTfSamplerForward", cudnn, this, alpha, x, x, grid, beta, y, y);
    }

    /** Blends in both gradients of {@link #sample}. */
    public void sampleBackward(
            double alpha, INDArray x, INDArray grid, INDArray dy, double beta, INDArray dx, INDArray dgrid) {
        Cudnn.call("cudnnSpatialTfSamplerBackward", cudnn, this, alpha, x, x, beta, dx, dx, alpha, dy, dy, grid, beta,
                dgrid);
    }
}
