package dev.nd4jrust.tests.ops.records;

import dev.nd4jrust.tests.ops.Forward;
import dev.nd4jrust.tests.ops.Input;
import dev.nd4jrust.tests.ops.Records;
import dev.nd4jrust.tests.reference.Values;

/** Softmax, the norms and attention. */
final class NormalisationRecords extends Records {
    @Override
    protected void define() {
        softmax();
        batchNorm();
        layerNorm();
        attention();
        op("lrn").in(reals(grow(2), 2, 3, 7)).ints(2).reals(1.5, 0.5, 0.75)
                .backward("lrn_bp").expectFiniteDifferences();
        op("lrn").in(reals(grow(2), 1, 2, 3)).ints(5).reals(1, 2, 0.5).backward("lrn_bp").expectFiniteDifferences();
        op("lrn").in(reals(2, 3)).ints(1).reals(1, 1, 1).refused("rank 4");
    }

    private void softmax() {
        for (String name : new String[] {"softmax", "log_softmax"}) {
            op(name).in(reals(grow(3), grow(5))).backward(name + "_bp");
            op(name).in(reals(2, grow(3), grow(4))).ints(1).backward(name + "_bp");
            op(name).in(reals(2, 3)).ints(2).refused("axis 2");
        }
        // nd4j-native takes the logarithm of a probability that has underflowed.
        op("log_softmax").in(realsOf(0, -1024, 0, -2048).shaped(2, 2)).expect(realsOf(0, -1024, 0, -2048).shaped(2, 2));
    }

    private void batchNorm() {
        op("batchnorm").in(reals(grow(2), 3, 4, 5), reals(3), positive(3), reals(3), reals(3))
                .ints(1, 1, 1).reals(0.125);
        op("batchnorm").in(reals(grow(6), 5), reals(5), positive(5), reals(5)).ints(0, 1).reals(0.125);
        op("batchnorm").in(reals(2, grow(3), 4), reals(2, 1, 4), positive(2, 1, 4)).ints(0, 0, 0, 2).reals(0.125);
        op("batchnorm").in(reals(2, 3), reals(2), positive(3)).ints(0, 0).reals(0.125).refused("mean");
        // This is a derivative only if the statistics are those of x. The tests of the fused layer cover that.
        op("batchnorm_bp").in(reals(grow(2), 3, 4), reals(3), positive(3), reals(3), reals(3), reals(grow(2), 3, 4))
                .ints(1, 1, 1).reals(0.125);
        op("batchnorm_bp").in(reals(grow(8), 5), reals(5), positive(5), reals(5), reals(grow(8), 5))
                .ints(1, 0).reals(0.125);
        op("fused_batch_norm").in(reals(grow(2), 3, 2, 4), reals(4), reals(4)).ints(0, 1).notForEmpty();
        op("fused_batch_norm").in(reals(grow(2), 3, 2, 4), reals(3), reals(3), reals(3), positive(3))
                .ints(1, 0).reals(0.125);
    }

    private void layerNorm() {
        op("standardize").in(reals(grow(3), 7)).ints(1).backward("standardize_bp");
        op("standardize").in(reals(3, grow(2), 4), intsOf(0, 2));
        op("standardize_bp").in(reals(3, grow(2), 4), intsOf(0, 2), gradient())
                .gradientOf(Forward.op("standardize").withRespectTo(0));
        op("standardize").in(realsOf(0.1, 0.1, 0.1)).ints(0).expect(realsOf(0, 0, 0));
        op("standardize").in(reals(2, 3)).refused("axes");
        op("layer_norm").in(reals(grow(3), 19), reals(19), reals(19)).ints(1).backward("layer_norm_bp");
        op("layer_norm").in(reals(grow(2), 5, 3), reals(5)).ints(1).backward("layer_norm_bp");
        op("layer_norm").in(reals(grow(2), 3, 2, 4), reals(4), reals(4)).ints(1, 2, 3).bools(false)
                .backward("layer_norm_bp");
    }

    private void attention() {
        Input mask = mask(grow(2), 4).then(NormalisationRecords::keepingFirstKey);
        Input[] single = {reals(grow(2), 3, 2), reals(grow(2), 3, 4), reals(grow(2), 5, 4)};
        op("dot_product_attention").in(single).ints(1, 0).backward("dot_product_attention_bp");
        Input[] heads = {reals(grow(2), 2, 3, 2), reals(grow(2), 2, 3, 4), reals(grow(2), 2, 5, 4)};
        op("dot_product_attention").in(heads[0], heads[1], heads[2], mask).ints(0, 1);
        op("dot_product_attention_bp").in(heads[0], heads[1], heads[2], gradient(), mask).ints(0, 0)
                .gradientOf("dot_product_attention");
        op("dot_product_attention").in(reals(2, 3, 2), reals(2, 4, 4), reals(2, 5, 4)).ints(1, 0).refused("features");

        Input wq = reals(2, 3, 3).between(-1, 1);
        Input wv = reals(2, 2, 5).between(-1, 1);
        Input wo = reals(4, 3);
        String name = "multi_head_dot_product_attention";
        op(name).in(single[0], single[1], single[2], wq, wq, wv, wo).ints(1, 0).backward(name + "_bp");
        op(name).in(single[0], single[1], single[2], wq, wq, wv, wo, mask).ints(0, 1);
        op(name + "_bp").in(single[0], single[1], single[2], wq, wq, wv, wo, gradient(), mask).ints(1, 0)
                .gradientOf(name);
    }

    /** With every key masked, rounding decides the weights. */
    private static Values keepingFirstKey(Values mask) {
        return Values.tabulate(mask.type(), mask.shape(), index -> index[1] == 0 ? 1 : mask.at(index));
    }
}
