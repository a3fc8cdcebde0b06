package dev.nd4jrust.tests.cudnn;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.ConvolutionDescriptor;
import org.nd4j.nativeblas.CtcLossDescriptor;
import org.nd4j.nativeblas.Cudnn;
import org.nd4j.nativeblas.CudnnDescriptor;
import org.nd4j.nativeblas.CudnnException;
import org.nd4j.nativeblas.DropoutDescriptor;
import org.nd4j.nativeblas.TensorDescriptor;

/** What descriptors store, and what the queries say of them. */
final class DescriptorsTest extends CudnnChecks {
    /** An argument that a getter takes as it is, and does not store. */
    private static final class Given {
        final Object value;

        Given(Object value) {
            this.value = value;
        }
    }

    /** Calls a getter with a place for each of {@code expected}, and compares what it stores. */
    private static void assertGets(String getter, Object... expected) {
        Object[] arguments = Arrays.stream(expected).map(value -> {
            if (value instanceof Given) {
                return ((Given) value).value;
            }
            if (value instanceof int[]) {
                return new double[((int[]) value).length];
            }
            return value instanceof Number ? new double[1] : value;
        }).toArray();
        Cudnn.call("cudnn" + getter, arguments);
        for (int position = 0; position < expected.length; position++) {
            Object value = expected[position];
            if (value instanceof Number || value instanceof int[]) {
                double[] numbers = value instanceof Number
                        ? new double[] {((Number) value).doubleValue()}
                        : Arrays.stream((int[]) value).asDoubleStream().toArray();
                assertArrayEquals(numbers, (double[]) arguments[position], getter + ", argument " + position);
            }
        }
    }

    /** Sets a descriptor, and expects its getter to give back the same arguments. */
    private static void assertRoundTrip(String setter, Object... arguments) {
        Cudnn.call("cudnn" + setter, arguments);
        assertGets(setter.replace("Set", "Get"), arguments);
    }

    private static Given given(Object value) {
        return new Given(value);
    }

    @Test
    void tensorsAndFilters() {
        CudnnDescriptor tensor = create("TensorDescriptor");
        Cudnn.call("cudnnSetTensor4dDescriptor", tensor, 1, 9, 2, 3, 4, 5);
        assertGets("GetTensor4dDescriptor", tensor, 9, 2, 3, 4, 5, 60, 1, 15, 3);
        Cudnn.call("cudnnSetTensor4dDescriptorEx", tensor, 1, 2, 3, 4, 5, 200, 50, 10, 2);
        assertGets("GetTensorNdDescriptor", tensor, given(3), 1, 4, ints(2, 3, 4, 0), ints(200, 50, 10, 0));
        assertGets("GetTensorSizeInBytes", tensor, 8 * 339);
        assertEquals(4 * 8, own(new TensorDescriptor(DataType.FLOAT, ints(2, 2), ints(6, 1))).bytes());

        CudnnDescriptor filter = create("FilterDescriptor");
        assertRoundTrip("SetFilter4dDescriptor", filter, 2, 1, 6, 3, 2, 1);
        Cudnn.call("cudnnSetFilterNdDescriptor", filter, 0, 0, 5, ints(1, 2, 3, 4, 5));
        assertGets("GetFilterNdDescriptor", filter, given(8), 0, 0, 5, ints(1, 2, 3, 4, 5));
        assertGets("GetFilterSizeInBytes", filter, 480);

        CudnnDescriptor transform = create("TensorTransformDescriptor");
        Cudnn.call("cudnnSetTensorTransformDescriptor", transform, 3, 1, ints(1, 2, 3), null, ints(4), 1);
        assertGets("GetTensorTransformDescriptor", transform, given(3), 1, ints(1, 2, 3), ints(0, 0, 0), ints(4), 1);
        assertRoundTrip("SetOpTensorDescriptor", create("OpTensorDescriptor"), 3, 2, 1);
        assertRoundTrip("SetReduceTensorDescriptor", create("ReduceTensorDescriptor"), 4, 1, 0, 1, 2);
    }

    @Test
    void layers() {
        CudnnDescriptor convolution = create("ConvolutionDescriptor");
        assertRoundTrip("SetConvolutionGroupCount", convolution, 3);
        assertRoundTrip("SetConvolutionMathType", convolution, 2);
        assertRoundTrip("SetConvolutionReorderType", convolution, 1);
        assertRoundTrip("SetConvolution2dDescriptor", convolution, 0, 1, 2, 3, 4, 5, 1, 2);
        assertGets("GetConvolutionNdDescriptor", convolution, given(2), 2, ints(0, 1), ints(2, 3), ints(4, 5), 1, 2);
        INDArray x = Nd4j.create(2, 6, 9, 10);
        assertGets("GetConvolution2dForwardOutputDim", convolution, given(x), given(Nd4j.create(9, 2, 2, 2)), 2, 9, 3,
                3);

        CudnnDescriptor pooling = create("PoolingDescriptor");
        assertRoundTrip("SetPooling2dDescriptor", pooling, 3, 1, 4, 5, 0, 1, 2, 3);
        assertGets("GetPoolingNdDescriptor", pooling, given(2), 3, 1, 2, ints(4, 5), ints(0, 1), ints(2, 3));
        assertGets("GetPooling2dForwardOutputDim", pooling, given(x), 2, 6, 3, 3);

        CudnnDescriptor activation = create("ActivationDescriptor");
        assertRoundTrip("SetActivationDescriptor", activation, 3, 1, 0.1);
        assertRoundTrip("SetActivationDescriptorSwishBeta", activation, 0.3);
        assertGets("GetLRNDescriptor", create("LRNDescriptor"), 5, 1e-4, 0.75, 2);
        assertRoundTrip("SetLRNDescriptor", create("LRNDescriptor"), 4, 0.1, 0.2, 0.3);
        assertGets("GetDropoutDescriptor", own(new DropoutDescriptor(cudnn, 0.25, 12)), cudnn, 0.25, 0, 12);

        CudnnDescriptor ctc = create("CTCLossDescriptor");
        assertRoundTrip("SetCTCLossDescriptor", ctc, 1);
        assertRoundTrip("SetCTCLossDescriptorEx", ctc, 0, 1, 0);
        assertRoundTrip("SetCTCLossDescriptor_v8", ctc, 1, 0, 1, 77);
    }

    @Test
    void recurrentNetworks() {
        CudnnDescriptor rnn = create("RNNDescriptor");
        assertRoundTrip("SetRNNDescriptor_v6", cudnn, rnn, 8, 3, null, 1, 0, 2, 1, 2);
        assertRoundTrip("SetRNNProjectionLayers", cudnn, rnn, 5, 0);
        assertRoundTrip("SetRNNMatrixMathType", rnn, 1);
        assertRoundTrip("SetRNNBiasMode", rnn, 3);
        assertRoundTrip("SetRNNPaddingMode", rnn, 1);
        assertRoundTrip("RNNSetClip", cudnn, rnn, 1, 0, -0.1, 0.2);
        assertRoundTrip("RNNSetClip_v8", rnn, 0, 1, -0.3, 0.4);
        CudnnDescriptor dropout = own(new DropoutDescriptor(cudnn, 0.5, 1));
        Cudnn.call("cudnnSetRNNDescriptor_v8", rnn, 2, 2, 1, 1, 0, 2, 0, 3, 7, 6, 5, 4, dropout, 1);
        long[] handle = new long[1];
        assertGets("GetRNNDescriptor_v8", rnn, 2, 2, 1, 1, 0, 2, 0, 3, 7, 6, 5, 4, given(handle), 1);
        assertEquals(dropout.handle(), handle[0]);

        CudnnDescriptor plan = create("PersistentRNNPlan", rnn, 4, 0);
        Cudnn.call("cudnnSetPersistentRNNPlan", rnn, plan);
        Cudnn.call("cudnnBuildRNNDynamic", cudnn, rnn, 4);
        Cudnn.call("cudnnSetRNNAlgorithmDescriptor", cudnn, rnn, create("AlgorithmDescriptor"));
        for (String pass : List.of("ForwardInference", "ForwardTraining", "BackwardData", "BackwardWeights")) {
            assertGets("GetRNN" + pass + "AlgorithmMaxCount", cudnn, rnn, 1);
        }

        CudnnDescriptor data = create("RNNDataDescriptor");
        Cudnn.call("cudnnSetRNNDataDescriptor", data, 0, 2, 5, 3, 4, ints(2, 5, 0), new float[] {1.5f});
        float[] fill = new float[1];
        assertGets("GetRNNDataDescriptor", data, 0, 2, 5, 3, 4, given(3), ints(2, 5, 0), given(fill));
        assertEquals(1.5, fill[0]);
    }

    @Test
    void attentionAndPacks() {
        assertRoundTrip("SetAttnDescriptor", create("AttnDescriptor"), 3, 2, 0.1, 2, 0, 1, null, null, 4, 5, 6, 7, 7, 8,
                9, 10, 11, 12, 13);
        CudnnDescriptor data = create("SeqDataDescriptor");
        Cudnn.call("cudnnSetSeqDataDescriptor", data, 1, 4, ints(5, 2, 1, 3), ints(2, 0, 1, 3), 2, ints(4, 5), null);
        assertGets("GetSeqDataDescriptor", data, 1, 4, given(4), ints(5, 2, 1, 3), ints(2, 0, 1, 3), 2, given(2),
                ints(4, 5), null);

        CudnnDescriptor constants = create("FusedOpsConstParamPack", 0);
        CudnnDescriptor copy = create("TensorDescriptor");
        assertGets("GetFusedOpsConstParamPackAttribute", constants, given(0), copy, 1);
        Cudnn.call("cudnnSetFusedOpsConstParamPackAttribute", constants, 0,
                own(new TensorDescriptor(DataType.FLOAT, TensorDescriptor.Format.NCHW, 2, 3)));
        assertGets("GetFusedOpsConstParamPackAttribute", constants, given(0), copy, 0);
        assertGets("GetTensorSizeInBytes", copy, 24);
        CudnnDescriptor variants = create("FusedOpsVariantParamPack", 0);
        double[] epsilon = {0};
        Cudnn.call("cudnnSetFusedOpsVariantParamPackAttribute", variants, 103, new double[] {0.1});
        Cudnn.call("cudnnGetFusedOpsVariantParamPackAttribute", variants, 103, epsilon);
        assertEquals(0.1, epsilon[0]);
    }

    @Test
    void algorithmsAreCopiedSavedAndRated() {
        CudnnDescriptor[] algorithms = new CudnnDescriptor[3];
        Arrays.setAll(algorithms, index -> create("AlgorithmDescriptor"));
        assertRoundTrip("SetAlgorithmDescriptor", algorithms[0], 6);
        Cudnn.call("cudnnCopyAlgorithmDescriptor", algorithms[0], algorithms[1]);
        byte[] space = new byte[(int) ask("cudnnGetAlgorithmSpaceSize", cudnn, algorithms[1])];
        assertRefused(CudnnException.Status.BAD_PARAM, "does not hold",
                () -> Cudnn.call("cudnnRestoreAlgorithm", cudnn, space, space.length, algorithms[2]));
        Cudnn.call("cudnnSaveAlgorithm", cudnn, algorithms[1], space, space.length);
        Cudnn.call("cudnnRestoreAlgorithm", cudnn, space, space.length, algorithms[2]);
        assertGets("GetAlgorithmDescriptor", algorithms[2], 6);

        long[] performances = new long[2];
        Cudnn.call("cudnnCreateAlgorithmPerformance", performances, 2);
        Cudnn.call("cudnnSetAlgorithmPerformance", performances[1], algorithms[2], 9, 0.5, 100);
        assertGets("GetAlgorithmPerformance", given(performances[1]), null, 9, 0.5, 100);
        Cudnn.call("cudnnDestroyAlgorithmPerformance", performances, 2);
    }

    @Test
    void everyConvolutionAlgorithmIsOffered() {
        CudnnDescriptor convolution = own(new ConvolutionDescriptor(cudnn, ints(0, 0), ints(1, 1), ints(1, 1)));
        INDArray x = Nd4j.create(1, 2, 3, 3);
        INDArray w = Nd4j.create(4, 2, 2, 2);
        INDArray y = Nd4j.create(1, 4, 2, 2);
        Map<String, INDArray[]> passes = Map.of("Forward", new INDArray[] {x, w, y},
                "BackwardData", new INDArray[] {w, y, x}, "BackwardFilter", new INDArray[] {x, y, w});
        Map<String, Integer> counts = Map.of("Forward", 8, "BackwardData", 6, "BackwardFilter", 7);
        passes.forEach((pass, in) -> {
            int count = counts.get(pass);
            assertGets("GetConvolution" + pass + "AlgorithmMaxCount", cudnn, count);
            assertEquals(0, ask("cudnnGetConvolution" + pass + "WorkspaceSize", cudnn, in[0], in[1], convolution, in[2],
                    count - 1));
            assertGets("GetConvolution" + pass + "Algorithm_v7", cudnn, given(in[0]), given(in[1]), convolution,
                    given(in[2]), given(2), 2, ints(0, 0, -1, 0, 1, 0, 1, 0, -1, 0, 1, 0));
            double[] timed = new double[6 * count];
            assertGets("FindConvolution" + pass + "Algorithm", cudnn, given(in[0]), given(in[1]), convolution,
                    given(in[2]), given(100), count, given(timed));
            assertTrue(timed[2] > 0);
            assertGets("FindConvolution" + pass + "AlgorithmEx", cudnn, given(in[0]), given(in[0]), given(in[1]),
                    given(in[1]), convolution, given(in[2]), given(in[2]), given(1), 1, given(timed), null, given(0));
        });
    }

    @Test
    void noCallNeedsAWorkspace() {
        Given x = given(Nd4j.create(2, 3, 4));
        Given one = given(1);
        CudnnDescriptor reduction = create("ReduceTensorDescriptor");
        Cudnn.call("cudnnSetReduceTensorDescriptor", reduction, 3, 0, 0, 1, 0);
        CudnnDescriptor ctc = own(new CtcLossDescriptor(cudnn, CtcLossDescriptor.Scores.LOGITS));
        assertGets("GetReductionIndicesSize", cudnn, reduction, x, given(Nd4j.create(2, 1, 4)), 32);
        assertGets("GetReductionWorkspaceSize", cudnn, reduction, x, x, 0);
        assertGets("GetBatchNormalizationForwardTrainingExWorkspaceSize", cudnn, one, one, x, null, x, x, null, 0);
        assertGets("GetBatchNormalizationBackwardExWorkspaceSize", cudnn, one, one, x, null, x, null, x, x, null, 0);
        assertGets("GetNormalizationForwardTrainingWorkspaceSize", cudnn, one, one, one, x, null, x, x, null, x, 0,
                one);
        assertGets("GetNormalizationBackwardWorkspaceSize", cudnn, one, one, one, x, null, x, null, x, x, null, x, 0,
                one);
        Given ones = given(ints(1, 1, 1));
        assertGets("GetCTCLossWorkspaceSize", cudnn, x, null, ones, ones, ones, one, ctc, 0);
        assertGets("GetCTCLossWorkspaceSize_v8", cudnn, one, ctc, x, null, 0);
    }

    @Test
    void versionsAndStatuses() {
        assertEquals(8302L, Cudnn.call("cudnnGetVersion"));
        assertEquals(11060L, Cudnn.call("cudnnGetCudartVersion"));
        assertGets("GetProperty", given(1), 3);
        assertEquals("CUDNN_STATUS_NOT_SUPPORTED", Cudnn.call("cudnnGetErrorString", 9));
        assertEquals("CUDNN_UNKNOWN_STATUS", Cudnn.call("cudnnGetErrorString", -1));
        assertGets("QueryRuntimeError", cudnn, 0, given(2), null);
    }

    @Test
    void reorderingKeepsTheOrder() {
        INDArray w = draw(2, 3, 2, 2).toArray();
        INDArray bias = draw(2).toArray();
        INDArray[] copies = {output(DataType.DOUBLE, w.shape()), output(DataType.DOUBLE, 2)};
        Cudnn.call("cudnnReorderFilterAndBias", cudnn, w, 0, w, copies[0], 1, bias, copies[1]);
        assertArrayEquals(new INDArray[] {w, bias}, copies);
    }
}
