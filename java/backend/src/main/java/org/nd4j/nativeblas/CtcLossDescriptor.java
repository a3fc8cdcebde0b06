package org.nd4j.nativeblas;

import java.util.Arrays;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** The loss of connectionist temporal classification. Scores are {@code [time, batch, classes]}; class 0 is blank. */
public final class CtcLossDescriptor extends CudnnDescriptor {
    private final Cudnn cudnn;

    /** Describes the loss of one kind of scores. */
    public CtcLossDescriptor(Cudnn cudnn, Scores scores) {
        super("cudnnCreateCTCLossDescriptor");
        this.cudnn = cudnn;
        initialise(() -> Cudnn.call("cudnnSetCTCLossDescriptorEx", this, DataType.FLOAT, scores, 0));
    }

    /**
     * Returns each example's loss. It is infinite, with a zero gradient, if the frames are too few for the labels.
     *
     * @param labels each example's labels
     * @param lengths each example's number of frames
     * @param gradient null, or an array like the scores for their gradient
     */
    public INDArray loss(INDArray scores, int[][] labels, int[] lengths, INDArray gradient) {
        int[] joined = Arrays.stream(labels).flatMapToInt(Arrays::stream).toArray();
        int[] counts = Arrays.stream(labels).mapToInt(example -> example.length).toArray();
        INDArray losses = Cudnn.uninitialised(scores.dataType(), scores.size(1));
        Cudnn.call("cudnnCTCLoss", cudnn, scores, scores, joined, counts, lengths, losses, gradient, gradient, 0, this,
                null, 0);
        return losses;
    }

    /** What the scores are. The gradient of probabilities is for them as they were before they were normalised. */
    public enum Scores { PROBABILITIES, LOGITS }
}
