package dev.nd4jrust.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.deeplearning4j.models.embeddings.learning.ElementsLearningAlgorithm;
import org.deeplearning4j.models.embeddings.learning.impl.elements.CBOW;
import org.deeplearning4j.models.embeddings.learning.impl.elements.SkipGram;
import org.deeplearning4j.models.word2vec.VocabWord;
import org.deeplearning4j.models.word2vec.Word2Vec;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.text.sentenceiterator.CollectionSentenceIterator;
import org.deeplearning4j.text.tokenization.tokenizerfactory.DefaultTokenizerFactory;
import org.deeplearning4j.zoo.model.ResNet50;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Whole programs: the zoo's ResNet50, Word2Vec, and a JVM's start. */
final class ProgramWorkloads {
    private static final int TOPICS = 20;
    private static final int WORDS_PER_TOPIC = 250;
    private static final int SENTENCES = 10_000;
    private static final int SENTENCE_LENGTH = 15;

    private ProgramWorkloads() {
    }

    static List<Workload> resNet() {
        return List.of(resNet(1), resNet(8));
    }

    static List<Workload> wordVectors() {
        return List.of(wordVectors("skip-gram", SkipGram::new), wordVectors("CBOW", CBOW::new));
    }

    static List<Workload> startUp() {
        return List.of(new Workload("JVM start to first result", () -> ProgramWorkloads::runFirstResult));
    }

    private static Workload resNet(int batchSize) {
        return new Workload("224x224 images, batch " + batchSize, () -> {
            ComputationGraph graph = ResNet50.builder().numClasses(1000).build().init();
            // The zoo's untrained weights are so large that the activations overflow.
            graph.paramTable().forEach((name, weights) -> {
                if (name.endsWith("_W")) {
                    long inputs = weights.rank() == 2 ? weights.size(0) : weights.length() / weights.size(0);
                    float bound = (float) Math.sqrt(3.0 / inputs);
                    weights.assign(Operands.uniform(name.hashCode(), -bound, bound, weights.shape()));
                }
            });
            INDArray images = Operands.uniform(1, -1, 1, batchSize, 3, 224, 224);
            return () -> graph.outputSingle(images);
        });
    }

    private static Workload wordVectors(String name, Supplier<ElementsLearningAlgorithm<VocabWord>> algorithm) {
        return new Workload(name + ", " + SENTENCES * SENTENCE_LENGTH + " words", () -> {
            List<String> sentences = sentences();
            return () -> {
                Word2Vec vectors = new Word2Vec.Builder()
                        .iterate(new CollectionSentenceIterator(sentences))
                        .tokenizerFactory(new DefaultTokenizerFactory())
                        .elementsLearningAlgorithm(algorithm.get())
                        // The parallel count of the vocabulary mostly sleeps, on any backend.
                        .allowParallelTokenization(false)
                        .minWordFrequency(1)
                        .layerSize(100)
                        .windowSize(5)
                        .seed(1)
                        .build();
                vectors.fit();
                Supplier<Long> topicsLearnt = () -> IntStream.range(0, TOPICS).filter(k -> learnt(vectors, k)).count();
                return topicsLearnt;
            };
        });
    }

    /** Each sentence keeps to one topic, whose first words are its commonest. */
    private static List<String> sentences() {
        Random random = new Random(1);
        List<String> sentences = new ArrayList<>();
        while (sentences.size() < SENTENCES) {
            int topic = random.nextInt(TOPICS);
            sentences.add(random.doubles(SENTENCE_LENGTH)
                    .mapToObj(draw -> word(topic, (int) Math.pow(WORDS_PER_TOPIC + 1, draw) - 1))
                    .collect(Collectors.joining(" ")));
        }
        return sentences;
    }

    private static String word(int topic, int rank) {
        return "topic" + topic + "word" + rank;
    }

    /** Training races between threads, so the vectors themselves never repeat. */
    private static boolean learnt(Word2Vec vectors, int topic) {
        String commonest = word(topic, 0);
        return vectors.similarity(commonest, word(topic, 1))
                > vectors.similarity(commonest, word((topic + 1) % TOPICS, 1));
    }

    private static Double runFirstResult() {
        List<String> command = Contestant.java(System.getProperty("java.class.path"), FirstResult.class.getName());
        try {
            Process process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
            String printed = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            return Double.valueOf(printed.strip());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** The shortest program that computes with ND4J. */
    public static final class FirstResult {
        private FirstResult() {
        }

        /** Prints the sum of a small product. */
        public static void main(String[] args) {
            INDArray matrix = Nd4j.createFromArray(new float[][] {{1, 2}, {3, 4}});
            System.out.println(matrix.mmul(matrix).sumNumber());
        }
    }
}
