package dev.nd4jrust.tests.ops.records;

import dev.nd4jrust.tests.ops.Forward;
import dev.nd4jrust.tests.ops.Records;
import dev.nd4jrust.tests.reference.Values;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;

/** Pooling, patches and upsampling. The integers of a window are as in {@link ConvolutionRecords}. */
final class WindowRecords extends Records {
    @Override
    protected void define() {
        pooling();
        argmax();
        patches();
        upsampling();
    }

    private void pooling() {
        op("maxpool2d").in(reals(grow(2), 3, 5, 6)).ints(3, 2, 2, 1, 1, 0, 1, 2, 0, 0).backward("maxpool2d_bp");
        op("maxpool2d").in(reals(grow(2), 5, 4, 3)).ints(2, 2, 2, 2, 0, 0, 1, 1, 1, 0, 1).backward("maxpool2d_bp");
        op("maxpool2d").in(integers(grow(2), 2, 4, 5).between(-9, -1)).ints(2, 3, 1, 2, 1, 1, 1, 1, 0);
        op("maxpool3dnew").in(reals(grow(1), 2, 4, 3, 5)).ints(2, 2, 3, 2, 1, 1, 0, 0, 0, 1, 1, 1, 1, 0)
                .backward("maxpool3dnew_bp");
        for (int countsPadding = 0; countsPadding < 2; countsPadding++) {
            op("avgpool2d").in(reals(grow(2), 3, 5, 6)).ints(3, 2, 2, 1, 1, 1, 1, 2, 0, countsPadding)
                    .backward("avgpool2d_bp");
            op("avgpool3dnew").in(reals(grow(1), 4, 3, 5, 2))
                    .ints(2, 2, 3, 2, 1, 1, 0, 0, 0, 1, 1, 1, 1, countsPadding, 1).backward("avgpool3dnew_bp");
        }
        op("pnormpool2d").in(reals(grow(2), 2, 5, 4)).ints(3, 2, 2, 1, 1, 0, 1, 1, 0, 3)
                .backward("pnormpool2d_bp").reals(0);
        op("pnormpool2d").in(reals(grow(2), 5, 4, 2)).ints(2, 2, 2, 2, 0, 0, 1, 1, 1, 2, 1)
                .backward("pnormpool2d_bp").reals(0);

        // With this much padding the CPU's own kernels decline, and the form composed from primitives runs.
        long[] sparse = {2, 3, 1, 1, 0, 0, 1, 70_000, 1, 0};
        op("maxpool2d").in(reals(1, 1, 3, 2)).ints(sparse).backward("maxpool2d_bp");
        op("avgpool2d").in(reals(1, 1, 3, 2)).ints(sparse).backward("avgpool2d_bp");

        op("maxpool2d").in(realsOf(1, Double.NaN, 3, 2).shaped(1, 1, 1, 4)).ints(1, 2, 1, 2, 0, 0, 1, 1, 0)
                .expect(realsOf(Double.NaN, 3).shaped(1, 1, 1, 2));
        op("pnormpool2d_bp").in(realsOf(0, 0).shaped(1, 1, 1, 2), realsOf(1).shaped(1, 1, 1, 1))
                .ints(1, 2, 1, 1, 0, 0, 1, 1, 0, 2).reals(0).expect(realsOf(0, 0).shaped(1, 1, 1, 2));
        op("maxpool2d").in(reals(2, 4, 4)).ints(2, 2, 1, 1, 0, 0, 1, 1, 0).refused("rank 4");
        op("avgpool2d").in(reals(1, 1, 4, 4)).ints(2, 2, 1, 1, 0, 0, 0, 1, 0, 0).refused("dilation");
        op("pnormpool2d").in(reals(1, 1, 4, 4)).ints(2, 2, 1, 1, 0, 0, 1, 1, 0, 0).refused("p must be positive");
    }

    /** nd4j-native gives these outputs the input's shape, and numbers the indices in order. */
    private void argmax() {
        op("max_pool_with_argmax").in(reals(grow(2), 3, 1, 6)).ints(1, 2, 1, 2, 0, 0, 1, 1, 0).expectAll(in -> {
            Values x = in.get(0);
            long[] shape = {x.size(0), 3, 1, 3};
            return List.of(Values.tabulate(x.type(), shape, at -> x.at(at[0], at[1], 0, greaterOfPair(x, at))),
                    Values.tabulate(DataType.INT64, shape, at -> at[1] * 6 + greaterOfPair(x, at)));
        });
        op("max_pool_with_argmax").in(realsOf(1, 8, 5, 2, 3, 4).shaped(1, 1, 3, 2))
                .ints(1, 2, 1, 2, 0, 0, 1, 1, 1, 0, 1).types(DataType.INT32)
                .expect(realsOf(5, 8, 3, 4).shaped(1, 1, 2, 2), intsOf(2, 1, 4, 5).shaped(1, 1, 2, 2));
    }

    private static long greaterOfPair(Values x, long[] at) {
        long first = 2 * at[3];
        return x.at(at[0], at[1], 0, first + 1) > x.at(at[0], at[1], 0, first) ? first + 1 : first;
    }

    private void patches() {
        op("im2col").in(reals(grow(2), 2, 5, 4)).ints(3, 2, 2, 1, 1, 1, 1, 2, 0).reals(0.25).backward("im2col_bp");
        op("im2col").in(reals(grow(2), 2, 5, 4)).ints(2, 2, 2, 1, 0, 0, 1, 1, 1).backward("im2col_bp");
        op("im2col").in(reals(grow(2), 3, 4, 4)).ints(2, 3, 1, 1, 1, 0, 1, 1, 0);
        op("col2im").in(reals(grow(2), 2, 3, 2, 3, 4)).ints(2, 1, 1, 1, 5, 4, 1, 2, 0);
        op("extract_image_patches").in(reals(grow(2), 6, 5, 2)).ints(2, 3, 2, 1, 2, 1, 0);
        op("extract_image_patches").in(integers(grow(2), 4, 5, 2)).ints(3, 2, 1, 1, 1, 1, 1);
        // nd4j-native never pads by more than one.
        op("extract_image_patches").in(realsOf(1, 2).shaped(1, 1, 2, 1)).ints(1, 5, 1, 1, 1, 1, 1)
                .expect(realsOf(0, 0, 1, 2, 0, 0, 1, 2, 0, 0).shaped(1, 1, 2, 5));
        op("dilation2d").in(reals(grow(2), 6, 5, 2), reals(3, 2, 2)).ints(1, 1, 1, 2, 1, 1, 2, 1, 1);
        op("dilation2d").in(reals(grow(2), 6, 5, 2), reals(2, 2, 2), intsOf(1, 2, 1, 1), intsOf(1, 1, 2, 1)).ints(0);
        op("dilation2d").in(reals(1, 6, 5, 2), reals(2, 2, 2)).ints(0, 1, 1).refused("four rates");
    }

    private void upsampling() {
        op("upsampling2d").in(reals(grow(2), 3, 2, 4)).ints(2, 3);
        op("upsampling2d").in(reals(grow(2), 3, 2, 4)).ints(3, 1, 1);
        op("upsampling3d").in(reals(grow(2), 2, 3, 2, 2)).ints(2, 1, 3, 1);
        op("upsampling2d_bp").in(reals(grow(2), 3, 2, 4), gradient()).ints(1)
                .gradientOf(Forward.op("upsampling2d").ints(2, 3, 1));
        op("upsampling3d_bp").in(reals(grow(2), 2, 3, 2, 2), gradient())
                .gradientOf(Forward.op("upsampling3d").ints(2, 1, 3));
        op("upsampling2d_bp").in(reals(1, 2, 2, 1), reals(1, 5, 4, 1)).refused("not an upsampling");
    }
}
