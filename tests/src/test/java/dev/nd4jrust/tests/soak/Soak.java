package dev.nd4jrust.tests.soak;

import dev.nd4jrust.tests.reliability.Footprint;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Sixteen threads mix training, inference, workspaces, races and bad calls under forced collections. The first wrong
 * result, hang or growth of memory ends the program with an error.
 */
public final class Soak {
    private static final PrintStream OUTPUT = System.out;
    private static final int THREADS = 16;
    private static final int REPORTS = 30;
    private static final int MOST_MILLIS_BETWEEN_COLLECTIONS = 1000;
    private static final int COLLECTIONS_PER_SAMPLE = 4;
    private static final Duration HANG = Duration.ofMinutes(5);

    /** A shorter run is all warm-up: the compiler and the allocators are still growing. */
    private static final Duration SETTLED = Duration.ofMinutes(10);

    private static final long MOST_GROWTH_MEGABYTES = 64;
    private static final long MOST_LEFT_MEGABYTES = 16;

    private final Checks checks = new Checks();
    private final Models models = new Models(checks);
    private final Churn churn = new Churn(checks);
    private final List<FutureTask<Void>> workers = new ArrayList<>();
    private final AtomicLongArray rounds = new AtomicLongArray(THREADS);
    private final AtomicLongArray lastProgress = new AtomicLongArray(THREADS);
    private final List<Long> samples = new ArrayList<>();
    private long peakMegabytes;
    private volatile boolean stopping;

    private Soak() {
    }

    /** Takes the length of the run in seconds. */
    public static void main(String[] args) throws InterruptedException, ExecutionException {
        // nd4j-api prints a line for each op that it differentiates.
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        new Soak().run(Duration.ofSeconds(Long.parseLong(args[0])));
    }

    private void run(Duration length) throws InterruptedException, ExecutionException {
        long heldBefore = Footprint.settledOffHeapMegabytes();
        List<Thread> threads = new ArrayList<>();
        for (int number = 0; number < THREADS; number++) {
            threads.add(start(number));
        }
        watch(length);
        stopping = true;
        for (Thread thread : threads) {
            thread.join(HANG.toMillis());
            checks.require(!thread.isAlive(), thread.getName() + " hangs");
        }
        rethrowFailures();
        churn.dropShared();
        long left = Footprint.settledOffHeapMegabytes() - heldBefore;
        checks.require(left <= MOST_LEFT_MEGABYTES, left + " MB are still held off the heap");
        if (length.compareTo(SETTLED) >= 0) {
            long growth = median(3) - median(1);
            OUTPUT.printf("Resident memory peaked at %d MB. Less the cache, by quarter: %d, %d, %d and %d MB%n",
                    peakMegabytes, median(0), median(1), median(2), median(3));
            checks.require(growth <= MOST_GROWTH_MEGABYTES, "resident memory grew by " + growth + " MB");
        }
        OUTPUT.printf("Passed: %d rounds, %d checks, %d MB still held%n", totalRounds(), checks.count(), left);
    }

    private Thread start(int number) {
        FutureTask<Void> worker = new FutureTask<>(() -> work(number), null);
        Thread thread = new Thread(worker, "soak-" + number);
        thread.setDaemon(true);
        workers.add(worker);
        lastProgress.set(number, System.nanoTime());
        thread.start();
        return thread;
    }

    private void work(int number) {
        Random random = new Random(number);
        List<Runnable> activities = new ArrayList<>(List.of(
                () -> models.trainAndInfer(random),
                () -> models.inferOnSharedGraph(random),
                () -> churn.dropArrays(random),
                () -> churn.nestWorkspaces(random),
                () -> churn.prefetch(random),
                () -> churn.closeWhatOthersUse(random),
                () -> BadCalls.makeAll(checks)));
        do {
            Collections.shuffle(activities, random);
            activities.forEach(Runnable::run);
            rounds.incrementAndGet(number);
            lastProgress.set(number, System.nanoTime());
        } while (!stopping);
    }

    private void watch(Duration length) throws InterruptedException, ExecutionException {
        Random random = new Random(THREADS);
        long start = System.nanoTime();
        OUTPUT.println("seconds     rounds       checks  resident MB  off-heap MB");
        for (int collections = 0, report = 1; report <= REPORTS; collections++) {
            Thread.sleep(1 + random.nextInt(MOST_MILLIS_BETWEEN_COLLECTIONS));
            long resident = Footprint.residentMegabytes();
            peakMegabytes = Math.max(peakMegabytes, resident);
            if (collections % COLLECTIONS_PER_SAMPLE == 0) {
                // The cache of freed blocks follows the load, within its bound, and would drown a slow leak.
                Nd4j.getMemoryManager().purgeCaches();
                samples.add(Footprint.residentMegabytes());
            }
            System.gc();
            rethrowFailures();
            requireProgress();
            Duration elapsed = Duration.ofNanos(System.nanoTime() - start);
            if (elapsed.multipliedBy(REPORTS).compareTo(length.multipliedBy(report)) >= 0) {
                report = (int) elapsed.multipliedBy(REPORTS).dividedBy(length) + 1;
                OUTPUT.printf("%7d %10d %12d %12d %12d%n", elapsed.toSeconds(), totalRounds(), checks.count(),
                        resident, Nd4j.getMemoryManager().allocatedMemory(0) >> 20);
            }
        }
    }

    private void rethrowFailures() throws InterruptedException, ExecutionException {
        for (FutureTask<Void> worker : workers) {
            if (worker.isDone()) {
                worker.get();
            }
        }
    }

    private void requireProgress() {
        for (int number = 0; number < THREADS; number++) {
            if (System.nanoTime() - lastProgress.get(number) > HANG.toNanos()) {
                throw new AssertionError("soak-" + number + " has finished no round in " + HANG);
            }
        }
    }

    private long totalRounds() {
        return IntStream.range(0, THREADS).mapToLong(rounds::get).sum();
    }

    private long median(int quarter) {
        int size = samples.size() / 4;
        return samples.subList(quarter * size, (quarter + 1) * size).stream().sorted().skip(size / 2).findFirst().get();
    }
}
