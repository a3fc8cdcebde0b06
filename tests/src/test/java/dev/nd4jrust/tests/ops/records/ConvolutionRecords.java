package dev.nd4jrust.tests.ops.records;

import dev.nd4jrust.tests.ops.Records;

/**
 * Convolutions of every kind. The integers are sizes, strides, paddings and dilations for each axis, then the padding
 * mode, the flag for channels last, and the weight format.
 */
final class ConvolutionRecords extends Records {
    @Override
    protected void define() {
        plain();
        transposed();
        depthwise();
        refusals();
    }

    private void plain() {
        op("conv1d").in(reals(grow(2), 3, 9), reals(3, 3, 4), reals(4)).ints(3, 2, 1, 1, 0).backward("conv1d_bp");
        op("conv1d").in(reals(grow(2), 9, 3), reals(2, 3, 4)).ints(2, 1, 0, 3, 2, 1).backward("conv1d_bp");
        // The windows are so sparse that centring them skips the first element.
        op("conv1d").in(reals(grow(2), 3, 8), reals(1, 3, 2)).ints(1, 4, 0, 1, 1).backward("conv1d_bp");

        op("conv2d").in(reals(grow(2), 2, 6, 5), reals(3, 2, 2, 3), reals(3)).ints(3, 2, 1, 1, 1, 0, 1, 2, 0)
                .backward("conv2d_bp");
        op("conv2d").in(reals(grow(1), 5, 4, 9), reals(4, 9, 2, 3)).ints(2, 3, 2, 1, 0, 0, 1, 1, 1, 1, 1)
                .backward("conv2d_bp");
        op("conv2d").in(reals(grow(1), 16, 4, 3), reals(2, 3, 3, 16), reals(2)).ints(3, 3, 1, 1, 0, 0, 1, 1, 1, 0, 2)
                .backward("conv2d_bp");
        // The large run is big enough for Winograd's algorithm.
        op("conv2d").in(reals(grow(1), 16, 4, 4), reals(3, 3, 16, 16), reals(16)).ints(3, 3, 1, 1, 0, 0, 1, 1, 1);
        op("pointwise_conv2d").in(reals(grow(2), 3, 4, 5), reals(1, 1, 3, 2), reals(2));
        op("pointwise_conv2d").in(reals(grow(2), 4, 5, 3), reals(2, 3, 1, 1)).ints(1, 1);

        op("conv3dnew").in(reals(grow(1), 2, 4, 3, 5), reals(2, 2, 3, 2, 3), reals(3))
                .ints(2, 2, 3, 1, 1, 2, 1, 0, 1, 2, 1, 1, 0).backward("conv3dnew_bp");
        op("conv3dnew").in(reals(grow(1), 3, 4, 3, 2), reals(3, 2, 2, 2, 2))
                .ints(2, 2, 2, 1, 2, 1, 0, 0, 0, 1, 1, 1, 1, 1, 2).backward("conv3dnew_bp");
    }

    private void transposed() {
        op("deconv2d").in(reals(grow(2), 3, 3, 4), reals(3, 2, 2, 3), reals(2)).ints(3, 2, 2, 1, 1, 0, 1, 2, 0)
                .backward("deconv2d_bp");
        op("deconv2d").in(reals(grow(2), 3, 2, 4), reals(4, 7, 3, 3)).ints(3, 3, 2, 2, 0, 0, 1, 1, 1, 1, 1)
                .backward("deconv2d_bp");
        op("deconv3d").in(reals(grow(1), 2, 2, 3, 2), reals(2, 2, 3, 3, 2), reals(3))
                .ints(2, 2, 3, 2, 1, 2, 0, 0, 1, 1, 1, 1, 0).backward("deconv3d_bp");
        op("conv2d_input_bp").in(intsOf(grow(2), 2, 6, 5), reals(3, 2, 2, 3), reals(grow(2), 3, 2, 4))
                .ints(3, 2, 2, 1, 0, 0, 1, 1, 0);
        op("deconv2d_tf").in(intsOf(grow(2), 6, 4, 2), reals(3, 2, 2, 3), reals(grow(2), 3, 4, 3))
                .ints(3, 2, 2, 1, 0, 0, 1, 1, 1, 1);
    }

    private void depthwise() {
        op("depthwise_conv2d").in(reals(grow(2), 3, 5, 4), reals(3, 2, 3, 1), reals(3)).ints(3, 2, 1, 2, 1, 0, 1, 1, 0)
                .backward("depthwise_conv2d_bp");
        op("depthwise_conv2d").in(reals(grow(2), 4, 5, 3), reals(2, 3, 2, 2)).ints(2, 2, 1, 1, 0, 0, 2, 1, 1, 1, 1)
                .backward("depthwise_conv2d_bp");

        long[] window = {2, 3, 1, 2, 0, 0, 1, 1, 1};
        op("sconv2d").in(reals(grow(2), 2, 4, 5), reals(2, 3, 2, 2), reals(1, 1, 4, 3), reals(3)).ints(window);
        op("sconv2d").in(reals(grow(2), 2, 4, 5), reals(2, 3, 2, 2), reals(4)).ints(window);
        op("sconv2d_bp").in(reals(grow(2), 2, 4, 5), gradient(), reals(2, 3, 2, 2), reals(1, 1, 4, 3), reals(3))
                .ints(window).gradientOf("sconv2d");
        op("sconv2d_bp").in(reals(grow(2), 2, 4, 5), gradient(), reals(2, 3, 2, 1), reals(2))
                .ints(window).gradientOf("sconv2d");
    }

    private void refusals() {
        long[] window = {2, 2, 1, 1, 0, 0, 1, 1, 0};
        op("conv2d").in(reals(1, 3, 4, 4), reals(2, 2, 2, 3)).ints(window).refused("2 channels, but the image has 3");
        op("conv2d").in(reals(1, 2, 4, 4), reals(3, 2, 2, 3)).ints(window).refused("[3, 2] taps");
        op("conv2d").in(reals(1, 2, 4, 4), reals(2, 2, 2, 3), reals(4)).ints(window).refused("3 elements");
        op("conv2d").in(reals(1, 2, 4, 4), reals(2, 2, 2, 3)).ints(2, 2, 0, 1, 0, 0, 1, 1, 0).refused("stride");
        op("conv2d").in(reals(1, 2, 4, 4), reals(2, 2, 2, 3)).ints(2, 2, 1, 1, 0, 0, 9, 1, 0).refused("does not fit");
        op("conv2d_bp").in(reals(1, 2, 4, 4), reals(2, 2, 2, 3), reals(1, 3, 4, 4)).ints(window)
                .refused("dOutput must have shape [1, 3, 3, 3]");
        op("deconv2d").in(reals(1, 3, 1, 1), reals(2, 2, 2, 3)).ints(2, 2, 1, 1, 4, 0, 1, 1, 0).refused("into -6");
    }
}
