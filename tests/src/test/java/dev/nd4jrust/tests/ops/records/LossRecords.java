package dev.nd4jrust.tests.ops.records;

import dev.nd4jrust.tests.ops.Forward;
import dev.nd4jrust.tests.ops.Input;
import dev.nd4jrust.tests.ops.OpRecord;
import dev.nd4jrust.tests.ops.Records;
import dev.nd4jrust.tests.reference.Values;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;

/** The losses and their gradients. */
final class LossRecords extends Records {
    private static final int UNREDUCED = 0;
    private static final int SUM = 1;
    private static final int MEAN_BY_WEIGHT = 2;
    private static final int MEAN_BY_COUNT = 3;

    @Override
    protected void define() {
        pointwise();
        vectors();
        softmax();
        op("l2_loss").in(reals(grow(3), 4));
        op("weighted_cross_entropy_with_logits").in(probabilities(grow(2), 3), reals(grow(2), 3), positive(3));
        op("weighted_cross_entropy_with_logits").in(mask(grow(2), 3), reals(grow(2), 3), scalar(1.5));
    }

    private void pointwise() {
        Input predictions = reals(grow(3), 4);
        Input fractions = reals(grow(3), 4).between(0.125, 0.875);
        weighted("absolute_difference_loss", predictions, predictions);
        weighted("mean_sqerr_loss", predictions, predictions);
        weighted("hinge_loss", predictions, mask(grow(3), 4));
        weighted("huber_loss", predictions, predictions, 0.75);
        weighted("log_loss", fractions, fractions, 0.0078125);
        weighted("log_poisson_loss", predictions, positive(grow(3), 4));
        weighted("sigm_cross_entropy_loss", predictions, fractions, 0.25);
        withGradient(op("log_poisson_loss").in(predictions, scalar(1), positive(grow(3), 4)).ints(UNREDUCED, 1),
                "log_poisson_loss");
        op("log_poisson_loss").in(realsOf(0), scalar(1), realsOf(0)).ints(UNREDUCED, 1).expect(realsOf(1));

        op("mean_sqerr_loss").in(predictions, mask(grow(3), 4), predictions).ints(MEAN_BY_COUNT);
        op("mean_sqerr_loss").in(predictions, scalar(0), predictions).ints(MEAN_BY_WEIGHT);
        op("mean_sqerr_loss").in(reals(3, 4), reals(2, 4), reals(3, 4)).ints(SUM).refused("weights");
        op("mean_sqerr_loss").in(reals(3, 4), scalar(1), reals(4, 3)).ints(SUM).refused("labels");
        op("mean_sqerr_loss").in(reals(3), scalar(1), reals(3)).ints(4).refused("reduction");
    }

    /** Each reduction, each with another shape of weights. The unreduced loss and the sum have the same gradient. */
    private void weighted(String name, Input predictions, Input labels, double... reals) {
        op(name).in(predictions, positive(grow(3), 1), labels).ints(UNREDUCED).reals(reals);
        withGradient(op(name).in(predictions, positive(grow(3), 4), labels).ints(SUM).reals(reals), name);
        withGradient(op(name).in(predictions, positive(1, 4), labels).ints(MEAN_BY_WEIGHT).reals(reals), name);
        withGradient(op(name).in(predictions, scalar(0.5), labels).ints(MEAN_BY_COUNT).reals(reals), name);
    }

    private static OpRecord withGradient(OpRecord loss, String name) {
        return loss.lossGradient(name + "_grad");
    }

    private void vectors() {
        String cosine = "cosine_distance_loss";
        Input vectors = reals(grow(2), 3, 4).between(-1, 1);
        withGradient(op(cosine).in(vectors, positive(grow(2), 1, 4), vectors).ints(UNREDUCED, 1), cosine);
        withGradient(op(cosine).in(vectors, positive(1, 3, 1), vectors).ints(MEAN_BY_WEIGHT, -1), cosine);
        // nd4j-native leaves an example whose distance is zero out of the count.
        op(cosine).in(realsOf(1, 0, 1, 0).shaped(2, 2), realsOf(1, 1).shaped(2, 1), realsOf(1, 0, 0, 1).shaped(2, 2))
                .ints(MEAN_BY_COUNT, 1).expect(scalar(0.5));

        String pairwise = "mean_pairwssqerr_loss";
        Input rows = reals(grow(3), 5);
        withGradient(op(pairwise).in(rows, positive(grow(3), 1), rows).ints(UNREDUCED), pairwise);
        withGradient(op(pairwise).in(rows, scalar(0.5), rows).ints(MEAN_BY_COUNT), pairwise);
        Input images = reals(grow(2), 2, 3);
        withGradient(op(pairwise).in(images, scalar(1), images).ints(UNREDUCED).expect(LossRecords::pairwiseErrors),
                pairwise).expectFiniteDifferences();
    }

    /** Twice the mean, over the ordered pairs of an example's elements, of the squared difference of their errors. */
    private static Values pairwiseErrors(List<Values> in) {
        int size = in.get(0).size(1) * in.get(0).size(2);
        return Values.tabulate(in.get(0).type(), new long[] {in.get(0).size(0), 1, 1}, index -> {
            double[] errors = new double[size];
            for (int k = 0; k < size; k++) {
                errors[k] = in.get(0).real((int) index[0] * size + k) - in.get(2).real((int) index[0] * size + k);
            }
            double sum = 0;
            for (double first : errors) {
                for (double second : errors) {
                    sum += (first - second) * (first - second);
                }
            }
            return 2 * sum / (size * (size - 1));
        });
    }

    private void softmax() {
        String name = "softmax_cross_entropy_loss";
        Input logits = reals(grow(3), 5);
        withGradient(op(name).in(logits, scalar(0.5), oneHot(grow(3), 5).as(DataType.INT32)).ints(UNREDUCED).reals(0),
                name);
        withGradient(op(name).in(logits, positive(grow(3)), probabilities(grow(3), 5)).ints(MEAN_BY_WEIGHT).reals(0.25),
                name);
        // Equal logits cost the logarithm of the number of classes for each unit of the labels' total.
        op(name).in(realsOf(0, 0, 0).shaped(1, 1, 3), scalar(1), realsOf(0, 1, 0).shaped(1, 1, 3)).ints(SUM).reals(0.5)
                .expect(scalar(Math.log(3)));
        op(name + "_grad").in(reals(grow(2), 2, 3), positive(1, 2), oneHot(grow(2), 2, 3)).ints(MEAN_BY_COUNT)
                .reals(0.25).gradientOf(name).expectFiniteDifferences();

        String unweighted = name + "_with_logits";
        withGradient(op(unweighted).in(logits, probabilities(grow(3), 5)), unweighted);
        withGradient(op(unweighted).in(reals(3, grow(4)), positive(3, grow(4))).ints(0), unweighted);

        String sparse = "sparse_" + unweighted;
        withGradient(op(sparse).in(indices(5, grow(2), 3), reals(grow(2), 3, 5)), sparse)
                .gradientOf(Forward.op(sparse).withRespectTo(1));
        op(sparse).in(intsOf(1, 3), reals(2, 3)).refused("index 3");
        op(sparse + "_grad").in(intsOf(-1, 0), reals(2, 3)).refused("index -1");
    }
}
