package dev.nd4jrust.tests.storage;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.AbstractList;
import org.deeplearning4j.datasets.iterator.ExistingDataSetIterator;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.AsyncDataSetIterator;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.factory.Nd4j;

/** Batches made in a prefetching thread's circular workspace, which spills and regrows as they get larger. */
final class PrefetchTest {
    private static final int BATCHES = 60;

    /** Doubles twice along the way, and ends beyond the workspace's least size. */
    private static int rows(int batch) {
        return 600 << batch / 20;
    }

    private static DataSet batch(int number) {
        INDArray features = Nd4j.valueArrayOf(new long[] {rows(number), 512}, number, DataType.FLOAT);
        return new DataSet(features, Nd4j.zeros(DataType.FLOAT, rows(number), 1));
    }

    @Test
    void everyBatchArrivesWhole() {
        Iterable<DataSet> lazy = new AbstractList<>() {
            @Override
            public DataSet get(int number) {
                return batch(number);
            }

            @Override
            public int size() {
                return BATCHES;
            }
        };
        AsyncDataSetIterator prefetching = new AsyncDataSetIterator(new ExistingDataSetIterator(lazy), 2, true);
        try {
            for (int epoch = 0; epoch < 2; epoch++) {
                consume(prefetching);
                prefetching.reset();
            }
        } finally {
            prefetching.shutdown();
        }
    }

    private static void consume(DataSetIterator batches) {
        for (int number = 0; number < BATCHES; number++) {
            assertTrue(batches.hasNext());
            INDArray features = batches.next().getFeatures();
            assertTrue(features.isAttached());
            assertEquals(rows(number), features.rows());
            assertEquals(number, features.getDouble(0));
            assertEquals(number, features.getDouble(features.length() - 1));
        }
    }
}
