package dev.nd4jrust.tests.wrappers;

import static dev.nd4jrust.tests.wrappers.Namespace.CNN;
import static dev.nd4jrust.tests.wrappers.Namespace.IMAGE;
import static dev.nd4jrust.tests.wrappers.Namespace.NN;
import static dev.nd4jrust.tests.wrappers.Namespace.RNN;
import static dev.nd4jrust.tests.wrappers.Namespace.TRANSFORMS;

import dev.nd4jrust.tests.reference.Values;
import dev.nd4jrust.tests.wrappers.Wrapper.Weights;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.nd4j.enums.DataFormat;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Conv1DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Conv2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Conv3DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.DeConv2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.DeConv3DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.LocalResponseNormalizationConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.PaddingMode;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Pooling2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Pooling3DConfig;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMActivations;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMConfiguration;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMLayerConfig;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.weights.GRUWeights;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.weights.LSTMLayerWeights;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.weights.LSTMWeights;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.weights.SRUWeights;

/** The wrappers of layers. Each window differs along each axis, so that no two arguments can be swapped unseen. */
final class NetworkTables extends Tables {
    private static final Values PLANES = noise(1, 2, 2, 5, 6);
    private static final Values VOLUMES = noise(2, 1, 2, 4, 5, 6);
    private static final Values BIAS = noise(3, 3);
    private static final long[] WINDOW = {2, 3, 1, 2, 1, 0, 2, 1, 0, 0};
    private static final long[] WINDOW_3D = {1, 2, 3, 2, 1, 2, 0, 1, 0, 1, 2, 1, 0};

    @Override
    void define() {
        normalisation();
        convolutions();
        pooling();
        blocks();
        recurrent();
        lstmLayers();
    }

    private void normalisation() {
        Values byColumn = transposed(softmax(transposed(X)));
        call(NN, "softmax", X).gives(softmax(X));
        call(NN, "softmax", X, 0).gives(byColumn);
        call(TRANSFORMS, "softmax", X).gives(softmax(X));
        call(TRANSFORMS, "softmax", X, false).overwriting().gives(softmax(X));
        call(NN, "logSoftmax", X).gives(softmax(X).map(Math::log));
        call(NN, "logSoftmax", X, 0).gives(byColumn.map(Math::log)).throwsIn(Form.LOADED);
        call(NN, "softmaxDerivative", X, Y, 0).gives(op("softmax_bp", X, Y).ints(0));
        call(NN, "biasAdd", X, BIAS, false).gives(zip(X, BIAS, Double::sum));
        call(NN, "biasAdd", PLANES, reals("1 2"), true).gives(zip(PLANES, reals("1 2").reshape(2, 1, 1), Double::sum));
        Values mean = reals("1 0 -1");
        Values variance = reals("3.5 0.5 8.5");
        Values standard = zip(zip(X, mean, (x, m) -> x - m), variance, (x, v) -> x / Math.sqrt(v + 0.5));
        call(NN, "batchNorm", X, mean, variance, reals("2 2 2"), BIAS, 0.5, list(1))
                .gives(zip(standard, BIAS, (x, beta) -> 2 * x + beta));
        call(CNN, "localResponseNormalization", PLANES,
                LocalResponseNormalizationConfig.builder().depth(1).bias(2).alpha(0.5).beta(0.75).build())
                .throwsIn(Form.EAGER).gives(op("lrn", PLANES).ints(1).reals(2, 0.5, 0.75));
        Values[] sequences = {noise(1, 2, 3, 2), noise(2, 2, 3, 4), noise(3, 2, 3, 4)};
        Values[] heads = {noise(4, 2, 5, 3), noise(5, 2, 5, 3), noise(6, 2, 5, 3), noise(7, 10, 3)};
        for (Values mask : all(reals("1 1 0 1; 1 0 0 1"), null)) {
            Values[] masks = mask == null ? all() : all(mask);
            call(NN, "dotProductAttention", sequences[0], sequences[1], sequences[2], mask, true).holding(masks)
                    .gives(op("dot_product_attention", ArrayUtils.addAll(sequences, masks)).ints(1, 0));
            call(NN, "multiHeadDotProductAttention", sequences[0], sequences[1], sequences[2],
                    heads[0], heads[1], heads[2], heads[3], mask, true).holding(masks)
                    .gives(op("multi_head_dot_product_attention",
                            ArrayUtils.addAll(ArrayUtils.addAll(sequences, heads), masks)).ints(1, 0));
        }
    }

    /** Defines a convolution with its bias and without. */
    private void convolution(String name, String opName, Object configuration, long[] ints, Values bias, Values... in) {
        for (Values[] inputs : List.of(in, ArrayUtils.add(in, bias))) {
            Object[] arguments = Arrays.copyOf(inputs, inputs.length + 1, Object[].class);
            arguments[inputs.length] = configuration;
            call(CNN, name, arguments).gives(op(opName, inputs).ints(ints));
        }
    }

    private void convolutions() {
        Conv2DConfig plane = Conv2DConfig.builder().kH(2).kW(3).sH(1).sW(2).pH(1).pW(0).dH(2).dW(1)
                .paddingMode(PaddingMode.VALID).build();
        convolution("conv1d", "conv1d", Conv1DConfig.builder().k(3).s(2).p(1).paddingMode(PaddingMode.VALID).build(),
                shape(3, 2, 1, 1, 0), BIAS, noise(4, 2, 2, 7), noise(5, 3, 2, 3));
        convolution("conv2d", "conv2d", plane, WINDOW, BIAS, PLANES, noise(4, 2, 3, 2, 3));
        convolution("depthWiseConv2d", "depthwise_conv2d", plane, WINDOW, noise(5, 4), PLANES, noise(4, 2, 3, 2, 2));
        convolution("separableConv2d", "sconv2d", plane, WINDOW, BIAS, PLANES, noise(4, 2, 3, 2, 2),
                noise(5, 1, 1, 4, 3));
        convolution("deconv2d", "deconv2d",
                DeConv2DConfig.builder().kH(2).kW(3).sH(1).sW(2).pH(1).pW(0).dH(2).dW(1).build(),
                WINDOW, BIAS, PLANES, noise(4, 2, 3, 3, 2));
        convolution("conv3d", "conv3dnew", Conv3DConfig.builder().kD(1).kH(2).kW(3).sD(2).sH(1).sW(2).pH(1).dH(2)
                .paddingMode(PaddingMode.VALID).dataFormat(Conv3DConfig.NCDHW).build(),
                WINDOW_3D, BIAS, VOLUMES, noise(4, 1, 2, 3, 2, 3));
        convolution("deconv3d", "deconv3d", DeConv3DConfig.builder().kD(1).kH(2).kW(3).sD(2).sH(1).sW(2).pH(1).dH(2)
                .dataFormat(DeConv3DConfig.NCDHW).build(), WINDOW_3D, BIAS, VOLUMES, noise(4, 1, 2, 3, 3, 2));
        call(CNN, "im2Col", PLANES, plane).gives(op("im2col", PLANES).ints(2, 3, 1, 2, 1, 0, 2, 1, 0));
        Values columns = noise(6, 1, 2, 2, 3, 5, 2);
        call(CNN, "col2Im", columns, plane).gives(op("col2im", columns).ints(1, 2, 1, 0, 5, 5, 2, 1, 0));
        Values filter = noise(7, 1, 2, 6);
        call(CNN, "dilation2D", PLANES, filter, list(1, 2), list(2, 1), true).throwsIn(Form.values())
                .gives(op("dilation2d", PLANES, filter).ints(1, 1, 2, 1, 1, 1, 1, 2, 1));
    }

    private void pooling() {
        Pooling2DConfig.Pooling2DConfigBuilder plane = Pooling2DConfig.builder().kH(2).kW(3).sH(1).sW(2).dH(2)
                .paddingMode(PaddingMode.VALID);
        long[] window = {2, 3, 1, 2, 0, 0, 2, 1, 0, 0, 0};
        call(CNN, "avgPooling2d", PLANES, plane.build()).gives(op("avgpool2d", PLANES).ints(window));
        call(CNN, "maxPooling2d", PLANES, plane.build()).gives(op("maxpool2d", PLANES).ints(window));
        call(CNN, "maxPoolWithArgmax", PLANES, plane.build()).gives(() -> op("max_pool_with_argmax", PLANES)
                .ints(window).get().stream().map(values -> values.as(DataType.DOUBLE)).collect(Collectors.toList()));
        Pooling3DConfig.Pooling3DConfigBuilder volume = Pooling3DConfig.builder()
                .kD(1).kH(2).kW(3).sD(2).sH(1).sW(2).dD(1).dH(2).dW(1).isNCDHW(true);
        long[] solid = {1, 2, 3, 2, 1, 2, 0, 0, 0, 1, 2, 1, 0, 0, 0};
        call(CNN, "avgPooling3d", VOLUMES, volume.build()).gives(op("avgpool3dnew", VOLUMES).ints(solid))
                .wrongIn(Form.GRAPH, Form.LOADED);
        call(CNN, "maxPooling3d", VOLUMES, volume.build()).gives(op("maxpool3dnew", VOLUMES).ints(solid))
                .wrongIn(Form.GRAPH, Form.LOADED);
        call(CNN, "upsampling2d", PLANES, 2)
                .gives(tabulate(at -> PLANES.at(at[0], at[1], at[2] / 2, at[3] / 2), 2, 2, 10, 12));
        call(CNN, "upsampling2d", PLANES, 2, 3, false)
                .gives(tabulate(at -> PLANES.at(at[0], at[1] / 2, at[2] / 3, at[3]), 2, 4, 15, 6));
        call(CNN, "upsampling3d", VOLUMES, true, 1, 2, 3)
                .gives(tabulate(at -> VOLUMES.at(0, at[1], at[2], at[3] / 2, at[4] / 3), 1, 2, 4, 10, 18));
        call(CNN, "upsampling3d", VOLUMES, false, 2, 1, 3)
                .gives(tabulate(at -> VOLUMES.at(0, at[1] / 2, at[2], at[3] / 3, at[4]), 1, 4, 4, 15, 6));
        NamedOp patches = op("extract_image_patches", PLANES).ints(2, 3, 1, 2, 1, 1, 1);
        call(CNN, "extractImagePatches", PLANES, 2, 3, 1, 2, 1, 1, true).gives(patches);
        call(IMAGE, "extractImagePatches", PLANES, list(2, 3), list(1, 2), list(1, 1), true).gives(patches);
    }

    private void blocks() {
        Values square = reals("1 2 3 4 5 6 7 8").reshape(1, 2, 4, 1);
        Values deep = reals("1 2 5 6 3 4 7 8").reshape(1, 1, 2, 4);
        call(CNN, "spaceToDepth", square, 2, DataFormat.NHWC).gives(deep);
        call(CNN, "depthToSpace", deep, 2, DataFormat.NHWC).gives(square);
        Values batched = reals("1 3 2 4 5 7 6 8").reshape(4, 1, 2, 1);
        call(CNN, "spaceToBatch", square, list(2, 2), list(0, 0), list(0, 0)).gives(batched).throwsIn(Form.EAGER);
        call(CNN, "batchToSpace", batched, list(2, 2), list(0, 0), list(0, 0)).gives(square);
        Values padded = reals("0 2 4 1 3 0 0 6 8 5 7 0").reshape(4, 1, 3, 1);
        call(CNN, "spaceToBatch", square, list(2, 2), list(0, 0), list(1, 1)).gives(padded).throwsIn(Form.EAGER)
                .wrongIn(Form.GRAPH, Form.LOADED);
        Values columns = reals("1 3 5 7 2 4 6 8").reshape(2, 2, 2, 1);
        call(CNN, "spaceToBatch", square, list(1, 2), list(0, 0), list(0, 0)).gives(columns).throwsIn(Form.EAGER);
        call(CNN, "batchToSpace", columns, list(1, 2), list(0, 0), list(0, 0)).gives(square);
        call(CNN, "batchToSpace", padded, list(2, 2), list(0, 0), list(1, 1)).gives(square);
    }

    private void recurrent() {
        Values step = noise(1, 2, 4);
        Values steps = noise(2, 3, 2, 4);
        Values hidden = noise(3, 2, 2);
        Values state = noise(4, 2, 2);
        Values[] gru = {steps, hidden, noise(5, 4, 6), noise(6, 2, 6), noise(7, 6)};
        call(RNN, "gru", (Object[]) gru).gives(op("gru", gru));
        Values[] gates = {noise(5, 6, 4), noise(6, 6, 2), noise(7, 4), noise(8, 2)};
        call(RNN, "gruCell", step, hidden, new Weights(GRUWeights.class, gates))
                .gives(op("gruCell", ArrayUtils.insert(0, gates, step, hidden)));

        Values[] block = {noise(5, 6, 8), noise(6, 2), noise(7, 2), noise(8, 2), noise(9, 8)};
        Weights weights = new Weights(LSTMWeights.class, block);
        LSTMConfiguration configuration = LSTMConfiguration.builder().peepHole(true).forgetBias(1).build();
        Values longest = intScalar(3).as(DataType.INT64);
        Values zeros = hidden.map(x -> 0);
        call(RNN, "lstmCell", step, state, hidden, weights, configuration)
                .gives(op("lstmBlockCell", ArrayUtils.insert(0, block, step, state, hidden)).ints(1).reals(1, 0));
        call(RNN, "lstmblock", longest, steps, state, hidden, weights, configuration).gives(
                op("lstmBlock", ArrayUtils.insert(0, block, longest, steps, state, hidden)).ints(1, 0).reals(1, 0)
                        .output(6)).throwsInGraph();
        call(RNN, "lstmblock", steps, weights, configuration).gives(
                op("lstmBlock", ArrayUtils.insert(0, block, longest, steps, zeros, zeros)).ints(1, 0).reals(1, 0)
                        .output(6)).throwsIn(Form.values());

        Values sequence = noise(5, 2, 4, 3);
        Values cell = noise(6, 2, 4);
        Values mask = reals("1 0 1 1; 1 1 0 1");
        Values[] simple = {noise(7, 12, 4), noise(8, 8)};
        call(RNN, "sru", sequence, cell, new Weights(SRUWeights.class, simple))
                .gives(op("sru", sequence, simple[0], simple[1], cell).output(0)).throwsInGraph();
        call(RNN, "sru", sequence, cell, mask, new Weights(SRUWeights.class, simple)).holding(mask)
                .gives(op("sru", sequence, simple[0], simple[1], cell, mask).output(0)).throwsIn(Form.values());
        call(RNN, "sruCell", step, cell, new Weights(SRUWeights.class, transposed(simple[0]), simple[1]))
                .gives(op("sruCell", step, cell, transposed(simple[0]), simple[1]).output(0)).throwsInGraph();
    }

    private void lstmLayers() {
        Values x = noise(1, 3, 2, 4);
        Values[] weights = {noise(2, 4, 8), noise(3, 2, 8), noise(4, 6), noise(5, 8)};
        Weights full = new Weights(LSTMLayerWeights.class, weights);
        LSTMLayerConfig plain = LSTMLayerConfig.builder().build();
        call(RNN, "lstmLayer", x, new Weights(LSTMLayerWeights.class, weights[0], weights[1], null, null), plain)
                .gives(op("lstmLayer", x, weights[0], weights[1]).ints(0, 0, 2, 0, 0).reals(0)
                        .bools(false, false, false, false, false, true, false, false));
        LSTMLayerConfig everything = LSTMLayerConfig.builder().retLastH(true).retLastC(true)
                .cellAct(LSTMActivations.SOFTSIGN).build();
        for (int given = 0; given < 8; given++) {
            Values state = given % 2 == 0 ? null : noise(6, 2, 2);
            Values hidden = given / 2 % 2 == 0 ? null : noise(7, 2, 2);
            Values lengths = given / 4 == 0 ? null : ints("3 2");
            Values[] inputs = Stream.of(x, weights[0], weights[1], weights[3], lengths, hidden, state, weights[2])
                    .filter(Objects::nonNull).toArray(Values[]::new);
            call(RNN, "lstmLayer", x, state, hidden, lengths, full, everything)
                    .gives(op("lstmLayer", inputs).ints(0, 0, 2, LSTMActivations.SOFTSIGN.ordinal(), 0).reals(0)
                            .bools(true, lengths != null, hidden != null, state != null, true, true, true, true));
        }
    }
}
