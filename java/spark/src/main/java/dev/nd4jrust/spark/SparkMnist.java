package dev.nd4jrust.spark;

import dev.nd4jrust.examples.Mnist;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.serializer.KryoSerializer;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.weights.WeightInit;
import org.deeplearning4j.spark.api.RDDTrainingApproach;
import org.deeplearning4j.spark.impl.multilayer.SparkDl4jMultiLayer;
import org.deeplearning4j.spark.impl.paramavg.ParameterAveragingTrainingMaster;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.kryo.Nd4jRegistrator;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;

/**
 * Trains a convolutional network on 4,000 MNIST digits by parameter averaging, and tests it on 1,000 others. It is a
 * plain DL4J program: the master and the executors' settings come from {@code spark.*} system properties.
 */
public final class SparkMnist {
    static final int EPOCHS = 4;

    private static final int BATCH_SIZE = 50;
    private static final int TRAINING_BATCHES = 80;
    private static final int BATCHES_BETWEEN_AVERAGES = 10;

    final List<DataSet> training;
    final List<DataSet> heldOut;

    SparkMnist() throws IOException {
        List<DataSet> batches = Mnist.batches(BATCH_SIZE, new Random(1));
        training = new ArrayList<>(batches.subList(0, TRAINING_BATCHES));
        heldOut = new ArrayList<>(batches.subList(TRAINING_BATCHES, batches.size()));
    }

    /** Takes no arguments. */
    public static void main(String[] args) throws IOException {
        System.out.println("Backend:  " + Nd4j.getBackend().getClass().getSimpleName());
        try (JavaSparkContext spark = new JavaSparkContext(settings())) {
            Evaluation evaluation = new SparkMnist().trainAndTest(spark);
            System.out.printf("Accuracy: %.1f%% on %d held-out digits%n",
                    100 * evaluation.accuracy(), evaluation.getNumRowCounter());
        }
    }

    static SparkConf settings() {
        return new SparkConf()
                .setAppName("MNIST")
                .set("spark.serializer", KryoSerializer.class.getName())
                .set("spark.kryo.registrator", Nd4jRegistrator.class.getName());
    }

    static MultiLayerConfiguration layers() {
        return new NeuralNetConfiguration.Builder()
                .seed(1)
                .weightInit(WeightInit.RELU)
                .activation(Activation.RELU)
                .convolutionMode(ConvolutionMode.Same)
                .updater(new Adam(2e-3))
                .list()
                .layer(new ConvolutionLayer.Builder(3, 3).nOut(32).build())
                .layer(new SubsamplingLayer.Builder().kernelSize(2, 2).stride(2, 2).build())
                .layer(new ConvolutionLayer.Builder(3, 3).nOut(64).build())
                .layer(new SubsamplingLayer.Builder().kernelSize(2, 2).stride(2, 2).build())
                .layer(new DenseLayer.Builder().nOut(64).build())
                .layer(new OutputLayer.Builder().nOut(10).activation(Activation.SOFTMAX).build())
                .setInputType(InputType.convolutionalFlat(28, 28, 1))
                .build();
    }

    Evaluation trainAndTest(JavaSparkContext spark) {
        ParameterAveragingTrainingMaster master = new ParameterAveragingTrainingMaster.Builder(BATCH_SIZE)
                .batchSizePerWorker(BATCH_SIZE)
                .averagingFrequency(BATCHES_BETWEEN_AVERAGES)
                // Otherwise Adam starts afresh after each average.
                .saveUpdater(true)
                .rddTrainingApproach(RDDTrainingApproach.Direct)
                .rngSeed(1)
                .build();
        SparkDl4jMultiLayer network = new SparkDl4jMultiLayer(spark, layers(), master);
        JavaRDD<DataSet> digits = spark.parallelize(training);
        for (int epoch = 1; epoch <= EPOCHS; epoch++) {
            long start = System.nanoTime();
            network.fit(digits);
            double seconds = (System.nanoTime() - start) / 1e9;
            System.out.printf("Epoch %d of %d: last loss %.4f, %.2f s%n", epoch, EPOCHS, network.getScore(), seconds);
        }
        return network.evaluate(spark.parallelize(heldOut));
    }
}
