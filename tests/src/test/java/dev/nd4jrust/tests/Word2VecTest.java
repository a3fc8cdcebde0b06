package dev.nd4jrust.tests;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.deeplearning4j.models.embeddings.learning.impl.elements.CBOW;
import org.deeplearning4j.models.embeddings.learning.impl.elements.SkipGram;
import org.deeplearning4j.models.word2vec.Word2Vec;
import org.deeplearning4j.text.sentenceiterator.CollectionSentenceIterator;
import org.deeplearning4j.text.tokenization.tokenizerfactory.DefaultTokenizerFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Several threads train the same tables at once. */
final class Word2VecTest {
    private static final List<String> TOPICS = List.of("fruit", "tool", "tune");
    private static final int WORDS_PER_TOPIC = 6;

    @ParameterizedTest
    @CsvSource({"false, 0", "true, 5"})
    void wordsOfOneTopicEndUpTogether(boolean bagOfWords, int negatives) {
        Word2Vec model = new Word2Vec.Builder()
                .elementsLearningAlgorithm(bagOfWords ? new CBOW<>() : new SkipGram<>())
                .useHierarchicSoftmax(negatives == 0)
                .negativeSample(negatives)
                .iterate(new CollectionSentenceIterator(sentences()))
                .tokenizerFactory(new DefaultTokenizerFactory())
                .minWordFrequency(1)
                .layerSize(20)
                .windowSize(3)
                .learningRate(0.05)
                .workers(3)
                .seed(1)
                .build();
        model.fit();
        for (String topic : TOPICS) {
            Collection<String> nearest = model.wordsNearest(topic + 0, WORDS_PER_TOPIC - 1);
            assertTrue(nearest.size() > 1 && nearest.stream().allMatch(word -> word.startsWith(topic)),
                    topic + ": " + nearest);
        }
    }

    private static List<String> sentences() {
        Random random = new Random(1);
        List<String> sentences = new ArrayList<>();
        for (int index = 0; index < 900; index++) {
            String topic = TOPICS.get(index % TOPICS.size());
            sentences.add(
                    random.ints(8, 0, WORDS_PER_TOPIC).mapToObj(word -> topic + word).collect(Collectors.joining(" ")));
        }
        return sentences;
    }
}
