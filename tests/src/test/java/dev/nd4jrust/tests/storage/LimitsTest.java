package dev.nd4jrust.tests.storage;

import static dev.nd4jrust.tests.storage.NpyTest.npy;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.tests.ChildJvm;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.random.impl.BinomialDistribution;
import org.nd4j.linalg.factory.Nd4j;

/** Each limit that docs/reliability.md states, from both sides, in a JVM with little memory. */
final class LimitsTest {
    @Test
    void whatIsPastALimitIsRefusedWithLittleMemoryAndTime(@TempDir Path folder) {
        ChildJvm jvm = ChildJvm.with("-Xmx64m", "-Dorg.bytedeco.javacpp.maxbytes=64m");
        assertEquals("12.0", jvm.run(Program.class, folder.toString()).strip());
    }

    /** Goes past each limit, and then shows that the backend still computes. */
    static final class Program {
        /** Without its check, each of these calls takes hours. */
        private static final Duration PATIENCE = Duration.ofMinutes(1);

        private final Path folder;

        private Program(Path folder) {
            this.folder = folder;
        }

        public static void main(String[] args) throws Exception {
            Program program = new Program(Path.of(args[0]));
            program.ranks();
            program.counts();
            program.headers();
            program.archives();
            program.streams();
            System.out.println(Nd4j.createFromArray(1f, 2f, 3f).mul(2).sumNumber().doubleValue());
        }

        private void ranks() throws IOException {
            assertEquals(64, reshapeToRank(64).rank());
            assertRefused(() -> reshapeToRank(65), "reshape", "rank 65", "64");
            assertRefused(() -> reshapeToRank(200_000), "reshape", "rank 200000", "64");
            assertEquals(64, read(npy(1, "'|u1'", false, "(" + "1,".repeat(64) + ")", 7)).rank());
            assertRefused(() -> read(npy(1, "'|u1'", false, "(" + "1,".repeat(65) + ")", 7)), "array.npy", "rank 65");
        }

        private static INDArray reshapeToRank(int rank) {
            long[] shape = new long[rank];
            Arrays.fill(shape, 1);
            return run("reshape", Nd4j.scalar(1f), Nd4j.createFromArray(shape));
        }

        private void counts() {
            INDArray two = Nd4j.createFromArray(2L);
            assertEquals(1e10, run("random_poisson", two, Nd4j.scalar(1e10)).getDouble(0), 1e6);
            assertRefused(() -> run("random_poisson", two, Nd4j.scalar(1e19)), "random_poisson", "rate", "1e10");
            assertRefused(
                    () -> Nd4j.getExecutioner().exec(new BinomialDistribution(Nd4j.zeros(9), Integer.MAX_VALUE, 0.5)),
                    "Binomial", "trials", "2147483647");
            INDArray vast = Nd4j.createFromArray(1L << 32, 1L << 32);
            assertRefused(() -> run("fill", vast, Nd4j.scalar(1f)), "fill", "4294967296", "too many elements");
        }

        private void headers() throws IOException {
            assertEquals(7, read(npy(2, "'|u1'", false, "()" + " ".repeat(9900), 7)).getInt(0));
            byte[] endless = npy(2, "'|u1'", false, "()", 7);
            Arrays.fill(endless, 8, 12, (byte) -1);
            assertRefused(() -> read(endless), "array.npy", "4294967295 bytes", "10000");
            assertRefused(() -> read(npy(1, "{".repeat(15), false, "")), "array.npy", "structured");
            assertRefused(() -> read(npy(1, "'<f8'", false, "(1000000000000,)")), "array.npy", "truncated");
            assertRefused(() -> read(new byte[0]), "array.npy", "truncated");
            assertRefused(() -> Nd4j.createNpyFromByteArray(new byte[0]), "npy data");
        }

        private void archives() throws Exception {
            int zeros = 10_000_000;
            byte[] honest = archive(zeros, zeros);
            assertTrue(zeros / honest.length > 1000, "zeros shrink as far as anything can");
            assertEquals(zeros, readArchive(honest).length());

            int claimed = 2_000_000_000;
            byte[] lying = archive(claimed, 1000);
            ByteBuffer fields = ByteBuffer.wrap(lying).order(ByteOrder.LITTLE_ENDIAN);
            // The last record ends with the directory's offset and a comment's length. The size is at byte 24.
            fields.putInt(fields.getInt(lying.length - 6) + 24, claimed + 1000);
            assertRefused(() -> readArchive(lying), "arrays.npz", "2000001000", "1032 times");
        }

        /** Returns an archive of one vector of zero bytes, whose header need not tell the truth. */
        private static byte[] archive(int claimed, int length) throws IOException {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
                zip.putNextEntry(new ZipEntry("x.npy"));
                zip.write(npy(1, "'|u1'", false, "(" + claimed + ",)"));
                zip.write(new byte[length]);
            }
            return bytes.toByteArray();
        }

        /** ND4J's own format, whose reader is nd4j-api's but for the elements. */
        private void streams() throws IOException {
            ByteArrayOutputStream stream = new ByteArrayOutputStream();
            Nd4j.write(stream, Nd4j.ones(DataType.FLOAT, 2, 3));
            byte[] whole = stream.toByteArray();
            ByteArrayInputStream cut = new ByteArrayInputStream(whole, 0, whole.length - 1);
            assertRefused(() -> Nd4j.read(cut), "6 FLOAT", "truncated");
        }

        private INDArray read(byte[] bytes) throws IOException {
            return Nd4j.createFromNpyFile(Files.write(folder.resolve("array.npy"), bytes).toFile());
        }

        private INDArray readArchive(byte[] bytes) throws Exception {
            return Nd4j.createFromNpzFile(Files.write(folder.resolve("arrays.npz"), bytes).toFile()).get("x");
        }

        private static INDArray run(String op, INDArray... inputs) {
            return Nd4j.exec(DynamicCustomOp.builder(op).addInputs(inputs).build())[0];
        }

        private static void assertRefused(Executable call, String... words) {
            String message =
                    assertTimeoutPreemptively(PATIENCE, () -> assertThrows(RuntimeException.class, call)).getMessage();
            assertTrue(Arrays.stream(words).allMatch(message::contains), message);
            assertTrue(message.length() < 1000, "a message stays readable");
        }
    }
}
