package dev.nd4jrust.tests.ops.records;

import dev.nd4jrust.tests.ops.Input;
import dev.nd4jrust.tests.ops.Records;
import java.util.List;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Activations, special functions, clipping and quantisation. */
final class ActivationRecords extends Records {
    @Override
    protected void define() {
        activations();
        specialFunctions();
        clipping();
        quantisation();
    }

    private void activations() {
        Input x = reals(grow(3), 5);
        for (String name : List.of("sigmoid", "hardsigmoid", "tanh", "hardtanh", "rationaltanh", "rectifiedtanh",
                "softplus", "softsign", "selu", "cube", "elu", "crelu")) {
            op(name).in(x.between(-3, 3)).backward(name + "_bp");
        }
        for (String name : List.of("elu", "lrelu", "thresholdedrelu")) {
            op(name).in(x).reals(0.25).backward(name + "_bp");
        }
        for (String name : List.of("relu", "relu6")) {
            op(name).in(x.between(-4, 9)).reals(0).backward(name + "_bp");
            op(name).in(x.between(-4, 9)).reals(1.5).backward(name + "_bp").expectFiniteDifferences();
        }
        op("lrelu").in(x).expectEach(value -> value < 0 ? 0.01 * value : value);
        op("relu").in(integers(9)).reals(0);
        op("relu").in(realsOf(Double.NaN, -1)).reals(0).expect(realsOf(Double.NaN, 0));
        op("softplus").in(realsOf(-1000, 1000)).expect(realsOf(0, 1000));
        op("softplus_bp").in(realsOf(-1000, 1000), realsOf(2, 2)).expect(realsOf(0, 2));
        op("tanh").in(integers(3)).refused("floating-point");
        op("prelu").in(reals(grow(2), 3, 4), reals(3, 4));
        op("prelu").in(reals(2, 3, 4), reals(3, 4)).backward("prelu_bp");
        op("prelu").in(reals(grow(2), 3, 4), reals(3)).ints(2).backward("prelu_bp").expectFiniteDifferences();
        op("prelu").in(reals(2, 3, 4), reals(5)).ints(2).refused("[5]");
    }

    private void specialFunctions() {
        Input x = positive(grow(3), 5);
        op("Floor").in(reals(grow(3), 5)).expectEach(Math::floor);
        op("rint").in(reals(grow(3), 5)).expectEach(Math::rint);
        op("rint").in(realsOf(-1.5, 0.5, 1.5, 2.5)).expect(realsOf(-2, 0, 2, 2));
        op("square").in(reals(grow(3), 5)).expectEach(value -> value * value);
        op("Log1p").in(x).expectEach(Math::log1p);
        op("lgamma").in(x.between(3, 20));
        op("digamma").in(x.between(2, 9));
        op("igamma").in(x, x).broadcastable();
        op("igammac").in(x, x).broadcastable();
        op("polygamma").in(x.between(0, 4).then(values -> values.map(Math::rint)), x.between(2, 9));
        op("polygamma").in(realsOf(1, -2), positive(2)).refused("-2");
        op("zeta").in(x.between(1.5, 4), x);
        op("zeta").in(realsOf(2, 0.5), positive(2)).refused("0.5");
        op("betainc").in(x, x, x.between(0.1, 0.9));
        op("betainc").in(positive(2), positive(2), realsOf(0.5, 1.5)).refused("1.5");
    }

    private void clipping() {
        Input x = reals(grow(3), 5);
        op("clipbyvalue").in(x).reals(-0.5, 1);
        op("clipbyvalue").in(x, scalar(-0.5), scalar(1));
        op("clipbyvalue").in(x).reals(1, -1).refused("-1");
        op("clipbynorm").in(x).reals(1.5).backward("clipbynorm_bp").expectFiniteDifferences();
        op("clipbynorm").in(x).ints(1).reals(2.5).backward("clipbynorm_bp").expectFiniteDifferences();
        op("clipbyavgnorm").in(x).ints(1).reals(0.5).expectComposed(in -> {
            INDArray norms = in[0].norm2(true, 1);
            return new INDArray[] {in[0].div(Transforms.max(norms.div(5 * 0.5), 1))};
        }).backward("clipbyavgnorm_bp").expectFiniteDifferences();
        op("clip_by_global_norm").in(x, reals(4)).reals(1.5);
        op("clip_by_global_norm").in(reals(2, 3), reals(4)).reals(50);
    }

    private void quantisation() {
        // Eighths lie clear of the borders between levels, whatever type computes them.
        Input x = reals(grow(3), 3).then(values -> values.map(value -> Math.floor(4 * value) / 4 + 0.125));
        op("fake_quant_with_min_max_vars").in(x, scalar(-1.25), scalar(2.25)).ints(3);
        op("fake_quant_with_min_max_vars").in(x).reals(-1, 2).ints(3).bools(true);
        op("fake_quant_with_min_max_vars").in(x).reals(-1, 2).ints(17).refused("17");
        op("fake_quant_with_min_max_vars_per_channel").in(x, realsOf(-1, 0, -4), realsOf(2.5, 7, 3)).ints(3);
    }
}
