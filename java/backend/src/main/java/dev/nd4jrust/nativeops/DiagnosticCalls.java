package dev.nd4jrust.nativeops;

import static dev.nd4jrust.profile.Tracked.ARRAYS;
import static dev.nd4jrust.profile.Tracked.CONTEXTS;
import static dev.nd4jrust.profile.Tracked.DATA_BUFFERS;
import static dev.nd4jrust.profile.Tracked.GPU_BLOCKS;
import static dev.nd4jrust.profile.Tracked.SHAPE_BUFFERS;
import static dev.nd4jrust.profile.Tracked.TAD_PACKS;

import dev.nd4jrust.memory.NativeHeap;
import dev.nd4jrust.profile.Ledger;
import dev.nd4jrust.profile.Reports;
import dev.nd4jrust.profile.Tracked;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.bytedeco.javacpp.BooleanPointer;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.nd4j.nativeblas.OpaqueConstantShapeBuffer;
import org.nd4j.nativeblas.OpaqueContext;
import org.nd4j.nativeblas.OpaqueDataBuffer;
import org.nd4j.nativeblas.OpaqueNDArray;
import org.nd4j.nativeblas.OpaqueTadPack;
import org.nd4j.nativeblas.RustProfile;

/** Op traces, logs, lifecycle tracking and leak reports, on what {@code dev.nd4jrust.profile} uses too. */
public abstract class DiagnosticCalls extends GraphCalls {
    private static final int PRINTED_LINES = 20;

    private interface IoAction {
        void run() throws IOException;
    }

    private interface IoQuery {
        String get() throws IOException;
    }

    /** For {@code Nd4jCpu}. */
    protected DiagnosticCalls() {
    }

    /** Starts or stops keeping the latest 10,000 calls of ops, with their arguments. */
    public void toggleOpTrace(boolean enabled) {
        RustProfile.keepCalls(enabled);
    }

    /** Forgets the op traces, which ends their handles. */
    public void purgeOpTrace() {
        OpTrace.purge();
    }

    /** Prints the op traces, one a line. */
    public void printOpTrace() {
        attempt(() -> OpTrace.list().forEach(System.out::println));
    }

    /** Returns the op traces' handles, the oldest first. The table's limit is their number. */
    public PointerPointer<Pointer> listOpTraces() {
        return attempt(null, () -> table(OpTrace.list().stream().map(trace -> trace.handle)));
    }

    /** Returns a traced op's name. */
    public BytePointer opName(Pointer trace) {
        return attempt(null, () -> new BytePointer(OpTrace.of(trace).op));
    }

    /** Returns the number of a traced call's inputs. */
    public int numInputs(Pointer trace) {
        return attempt(0, () -> OpTrace.of(trace).inputs.size());
    }

    /** Returns the number of a traced call's outputs. */
    public int numOutputs(Pointer trace) {
        return attempt(0, () -> OpTrace.of(trace).outputs.size());
    }

    /** Returns the shape information of a traced call's inputs. */
    public PointerPointer<Pointer> inputShapeBuffers(Pointer trace) {
        return attempt(null, () -> shapeTable(OpTrace.of(trace).inputs));
    }

    /** Returns the shape information of a traced call's outputs. */
    public PointerPointer<Pointer> outputShapeBuffers(Pointer trace) {
        return attempt(null, () -> shapeTable(OpTrace.of(trace).outputs));
    }

    /** Returns a traced call's integer arguments. The pointer's limit is their number. */
    public LongPointer iArgs(Pointer trace) {
        return attempt(null, () -> new LongPointer(OpTrace.of(trace).ints));
    }

    /** Returns a traced call's real arguments. The pointer's limit is their number. */
    public DoublePointer tArgs(Pointer trace) {
        return attempt(null, () -> new DoublePointer(OpTrace.of(trace).reals));
    }

    /** Returns a traced call's boolean arguments. The pointer's limit is their number. */
    public BooleanPointer bArgs(Pointer trace) {
        return attempt(null, () -> new BooleanPointer(OpTrace.of(trace).bools));
    }

    /** Returns a traced call's data-type arguments. The pointer's limit is their number. */
    public IntPointer dArgs(Pointer trace) {
        return attempt(null, () -> new IntPointer(OpTrace.of(trace).types));
    }

    /** Returns an empty table, as no op of this release takes string arguments. */
    public PointerPointer<Pointer> sArgs(Pointer trace) {
        return succeeds(() -> OpTrace.of(trace)) ? table(Stream.empty()) : null;
    }

    /** Starts noting each op in a file before it runs. */
    public void enableOpExecutionLogging() {
        attemptIo(() -> LogFile.setLogsOps(true));
    }

    /** Stops noting ops. The file stays. */
    public void disableOpExecutionLogging() {
        attemptIo(() -> LogFile.setLogsOps(false));
    }

    /** Tells whether ops are being noted. */
    public boolean isOpExecutionLoggingEnabled() {
        return LogFile.logsOps();
    }

    /** Returns the op log's file name, or an empty string before there is one. */
    public String getOpExecutionLogPath() {
        return LogFile.OPS.path();
    }

    /** Returns the first or last {@code maxBytes} of the op log, or all of it if that is 0. */
    public String getOpExecutionLogContents(long maxBytes, boolean fromEnd) {
        return attempt(null, () -> unchecked(() -> LogFile.OPS.read(maxBytes, fromEnd)));
    }

    /** Waits until the op log is on the disk. Fails if any line could not be written. */
    public void dumpOpExecutionLog() {
        attemptIo(LogFile.OPS::sync);
    }

    /** Adds a message, which may be null, and the bytes in use to the op log. */
    public void dumpOpExecutionState(String message) {
        String line = "state: " + NativeHeap.liveBytes() + " bytes in use" + (message == null ? "" : ": " + message);
        attemptIo(() -> RustProfile.note(LogFile.OPS.open(), line));
    }

    /** Starts a log of what is tracked, and returns its file name; or an empty string if nothing is tracked. */
    public String getAllocationLogPath() {
        return attempt(null, () -> unchecked(Lifecycle::logAllocations));
    }

    /** Starts noting who makes arrays. */
    public void enableNDArrayTracking() {
        ledger(ARRAYS).setTracking(true);
    }

    /** Stops noting new arrays. */
    public void disableNDArrayTracking() {
        ledger(ARRAYS).setTracking(false);
    }

    /** Starts noting who makes data buffers and blocks on GPUs. */
    public void enableDataBufferTracking() {
        ledger(DATA_BUFFERS).setTracking(true);
        ledger(GPU_BLOCKS).setTracking(true);
    }

    /** Stops noting new data buffers and blocks on GPUs. */
    public void disableDataBufferTracking() {
        ledger(DATA_BUFFERS).setTracking(false);
        ledger(GPU_BLOCKS).setTracking(false);
    }

    /** Starts noting who makes cached TAD packs. */
    public void enableTADCacheTracking() {
        ledger(TAD_PACKS).setTracking(true);
    }

    /** Stops noting new cached TAD packs. */
    public void disableTADCacheTracking() {
        ledger(TAD_PACKS).setTracking(false);
    }

    /** Starts noting who makes cached shape buffers. */
    public void enableShapeCacheTracking() {
        ledger(SHAPE_BUFFERS).setTracking(true);
    }

    /** Stops noting new cached shape buffers. */
    public void disableShapeCacheTracking() {
        ledger(SHAPE_BUFFERS).setTracking(false);
    }

    /** Starts noting who makes op contexts. */
    public void enableOpContextTracking() {
        ledger(CONTEXTS).setTracking(true);
    }

    /** Stops noting new op contexts. */
    public void disableOpContextTracking() {
        ledger(CONTEXTS).setTracking(false);
    }

    /** Labels what this thread makes with an op's name. Null clears the label. */
    public void setLifecycleOpContext(String op) {
        Ledger.setLabel(op == null ? "" : op);
    }

    /** Clears this thread's label. */
    public void clearLifecycleOpContext() {
        setLifecycleOpContext(null);
    }

    /** Returns this thread's label, which is empty if there is none. */
    public String getLifecycleOpContext() {
        return Ledger.label();
    }

    /** The same as {@link #setLifecycleOpContext}. */
    public void setAllocationContext(String op) {
        setLifecycleOpContext(op);
    }

    /** The same as {@link #clearLifecycleOpContext}. */
    public void clearAllocationContext() {
        clearLifecycleOpContext();
    }

    /** Replaces a tracked array's stack by one in the form that Java prints. */
    public void updateAllocationJavaStackTrace(OpaqueNDArray array, String stack) {
        attempt(() -> Lifecycle.of(ARRAYS).setStack(array, required(stack, "the stack trace")));
    }

    /** Tracks an array, unless it is tracked already. A view counts with no bytes. */
    public void recordJavaNDArrayAllocation(OpaqueNDArray array, long bytes, int type, boolean view) {
        attempt(() -> Lifecycle.of(ARRAYS).record(array, view ? 0 : bytes));
    }

    /** Stops tracking an array. */
    public void recordJavaNDArrayDeallocation(OpaqueNDArray array) {
        attempt(() -> Lifecycle.of(ARRAYS).recordFreed(array));
    }

    /** Tracks a data buffer, unless it is tracked already. One in a workspace counts with no bytes. */
    public void recordJavaDataBufferAllocation(OpaqueDataBuffer buffer, long bytes, int type, boolean inWorkspace) {
        attempt(() -> Lifecycle.of(DATA_BUFFERS).record(buffer, inWorkspace ? 0 : bytes));
    }

    /** Stops tracking a data buffer. */
    public void recordJavaDataBufferDeallocation(OpaqueDataBuffer buffer) {
        attempt(() -> Lifecycle.of(DATA_BUFFERS).recordFreed(buffer));
    }

    /** Tracks a context, unless it is tracked already. It counts with no bytes, whatever it refers to. */
    public void recordJavaOpContextAllocation(OpaqueContext context, int node, long inputs, long outputs,
            long intermediates, long handles, boolean hasWorkspace, boolean fastPath) {
        attempt(() -> Lifecycle.of(CONTEXTS).record(context, 0));
    }

    /** Stops tracking a context. */
    public void recordJavaOpContextDeallocation(OpaqueContext context) {
        attempt(() -> Lifecycle.of(CONTEXTS).recordFreed(context));
    }

    /** Prints the stack that made a data buffer, if it is tracked. */
    public void dbPrintAllocationTrace(OpaqueDataBuffer buffer) {
        if (succeeds(() -> BufferView.of(buffer))) {
            System.out.print(ledger(DATA_BUFFERS).stackOf(buffer.address()));
        }
    }

    /** Returns the stack that first asked for a TAD pack, or an empty string if it is not tracked. */
    public String getTadPackStackTrace(OpaqueTadPack pack) {
        return attempt(null, () -> ledger(TAD_PACKS).stackOf(Handles.get(pack, TadPack.class).address()));
    }

    /** Returns the stack that first asked for a shape buffer, or an empty string if it is not tracked. */
    public String getConstantShapeBufferStackTrace(OpaqueConstantShapeBuffer buffer) {
        return attempt(null, () -> ledger(SHAPE_BUFFERS).stackOf(Handles.get(buffer, Constant.class).address()));
    }

    /** Returns the counts of tracked arrays as JSON. */
    public String getNDArrayLifecycleStats() {
        return Lifecycle.arrayStatistics();
    }

    /** Returns the counts of tracked data buffers and GPU blocks as JSON. */
    public String getDataBufferLifecycleStats() {
        return Lifecycle.bufferStatistics();
    }

    /** Draws the stacks that made all the tracked arrays. */
    public void generateNDArrayAllocationFlamegraph(String file) {
        attemptIo(() -> ledger(ARRAYS).everMade().writeFlameGraph(path(file)));
    }

    /** Draws the stacks that made all the tracked data buffers (0) or GPU blocks (1). */
    public void generateDataBufferAllocationFlamegraph(String file, int bufferType) {
        attemptIo(() -> Lifecycle.buffersOn(bufferType).everMade().writeFlameGraph(path(file)));
    }

    /** Draws the stacks that made the tracked arrays that are gone. */
    public void generateNDArrayDeallocationFlamegraph(String file) {
        attemptIo(() -> ledger(ARRAYS).gone().writeFlameGraph(path(file)));
    }

    /** Draws the stacks that made the tracked data buffers (0) or GPU blocks (1) that are gone. */
    public void generateDataBufferDeallocationFlamegraph(String file, int bufferType) {
        attemptIo(() -> Lifecycle.buffersOn(bufferType).gone().writeFlameGraph(path(file)));
    }

    /** Prints the lines that made the most of what is tracked and alive. */
    public void triggerLeakCheck() {
        System.out.print(leakReport(PRINTED_LINES));
    }

    /** Writes every line that made something that is tracked and alive. */
    public void generateLifecycleLeakReport(String file) {
        attemptIo(() -> Reports.write(path(file), leakReport(Integer.MAX_VALUE)));
    }

    /** Writes {@code comprehensive_leak_report.txt} in a folder, or the current one, and prints its first lines. */
    public void generateComprehensiveLeakAnalysis(String folder) {
        attemptIo(() -> {
            Path file = Path.of(folder == null ? "" : folder, "comprehensive_leak_report.txt");
            Reports.write(file, leakReport(Integer.MAX_VALUE));
            triggerLeakCheck();
        });
    }

    /** Writes the live arrays by their age, in windows of {@code seconds}. */
    public void generateNDArrayTemporalLeakReport(String file, int windows, double seconds) {
        attemptIo(() -> Reports.write(path(file), Lifecycle.of(ARRAYS).reportByAge(windows, seconds)));
    }

    /** Takes a snapshot of the live arrays, and returns its number. */
    public long captureNDArrayLeakSnapshot() {
        return Lifecycle.of(ARRAYS).capture();
    }

    /** Writes the change between two snapshots of arrays. */
    public void generateNDArraySnapshotDiff(long from, long to, String file) {
        attemptIo(() -> Lifecycle.of(ARRAYS).change(from, to).write(path(file)));
    }

    /** Forgets the snapshots of arrays. */
    public void clearNDArraySnapshots() {
        Lifecycle.of(ARRAYS).clearSnapshots();
    }

    /** Writes the live TAD packs by their age, in windows of {@code seconds}. */
    public void generateTADCacheTemporalLeakReport(String file, int windows, double seconds) {
        attemptIo(() -> Reports.write(path(file), Lifecycle.of(TAD_PACKS).reportByAge(windows, seconds)));
    }

    /** Takes a snapshot of the live TAD packs, and returns its number. */
    public long captureTADCacheLeakSnapshot() {
        return Lifecycle.of(TAD_PACKS).capture();
    }

    /** Writes the change between two snapshots of TAD packs. */
    public void generateTADCacheSnapshotDiff(long from, long to, String file) {
        attemptIo(() -> Lifecycle.of(TAD_PACKS).change(from, to).write(path(file)));
    }

    /** Forgets the snapshots of TAD packs. */
    public void clearTADCacheSnapshots() {
        Lifecycle.of(TAD_PACKS).clearSnapshots();
    }

    /** Takes {@code DeallocatorService}'s own counts for the leak reports, if that is enabled. */
    public void recordDeallocatorServiceSnapshot(
            long made, long freed, long bytesMade, long bytesFreed, long peakLive, long peakBytes) {
        DeallocatorCounts.LATEST.record(made - freed, bytesMade - bytesFreed, peakLive, peakBytes);
    }

    /** Starts taking {@code DeallocatorService}'s counts. */
    public void enableDeallocatorServiceTracking() {
        DeallocatorCounts.LATEST.setEnabled(true);
    }

    /** Stops taking {@code DeallocatorService}'s counts. */
    public void disableDeallocatorServiceTracking() {
        DeallocatorCounts.LATEST.setEnabled(false);
    }

    /** Tells whether {@code DeallocatorService}'s counts are taken. */
    public boolean isDeallocatorServiceTrackingEnabled() {
        return DeallocatorCounts.LATEST.isEnabled();
    }

    /** Returns the objects that {@code DeallocatorService} last said it holds. */
    public long getDeallocatorServiceLiveCount() {
        return DeallocatorCounts.LATEST.live();
    }

    /** Returns the bytes that {@code DeallocatorService} last said it holds. */
    public long getDeallocatorServiceBytesInUse() {
        return DeallocatorCounts.LATEST.bytes();
    }

    /** Frees what {@link #opName} returned, without waiting for the collector. Other strings are Java's own. */
    public void freeString(BytePointer text) {
        if (text != null) {
            text.close();
        }
    }

    /** Does nothing. The JVM's own handlers report a crash, and the op log needs none to survive one. */
    public void initializeLifecycleCrashHandlers() {
    }

    private static Ledger ledger(Tracked kind) {
        return Lifecycle.of(kind).ledger;
    }

    private static String leakReport(int mostLines) {
        return Lifecycle.leakReport(mostLines) + DeallocatorCounts.LATEST.report();
    }

    private static PointerPointer<Pointer> shapeTable(List<Form> forms) {
        return table(forms.stream().map(form -> Constant.shape(form.words()).pointer()));
    }

    private static PointerPointer<Pointer> table(Stream<Pointer> pointers) {
        return new PointerPointer<>(pointers.toArray(Pointer[]::new));
    }

    private static Path path(String file) {
        return Path.of(required(file, "the path"));
    }

    private static String required(String text, String name) {
        if (text == null) {
            throw new IllegalArgumentException(name + " is null");
        }
        return text;
    }

    private static void attemptIo(IoAction action) {
        attempt(() -> unchecked(() -> {
            action.run();
            return "";
        }));
    }

    private static String unchecked(IoQuery query) {
        try {
            return query.get();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
