package dev.nd4jrust.exec;

import java.util.List;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.executioner.DefaultOpExecutioner;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.profiler.OpProfiler;
import org.nd4j.linalg.profiler.ProfilerConfig;

/** The checks that ND4J leaves to the executioner, in a form that costs next to nothing while they have no work. */
public final class OpChecks {
    private static final OpProfiler PROFILER = OpProfiler.getInstance();

    private OpChecks() {
    }

    /** Tells whether {@code OpProfiler} wants to see each op, for timing, statistics or a NaN or Inf panic. */
    public static boolean isProfiling() {
        ProfilerConfig config = PROFILER.getConfig();
        return config != null
                && (config.isCheckForNAN() || config.isCheckForINF() || config.isStackTrace()
                        || config.isCheckElapsedTime() || config.isNativeStatistics() || config.isNotOptimalTAD());
    }

    /** Tells whether arrays that have outlived their workspace's scope are refused, as they are by default. */
    public static boolean checksWorkspaces() {
        ProfilerConfig config = PROFILER.getConfig();
        return config != null && config.isCheckWorkspaces();
    }

    /** Throws if the array, which may be null, lies in a workspace that has been closed since it was made. */
    public static void requireInScope(String opName, INDArray array) {
        DataBuffer buffer = array == null ? null : array.data();
        MemoryWorkspace workspace = buffer == null ? null : buffer.getParentWorkspace();
        if (workspace == null) {
            return;
        }
        if (!workspace.isScopeActive() || workspace.getGenerationId() != buffer.getGenerationId()) {
            rejectStale(opName, buffer, workspace);
        }
    }

    static void requireInScope(String opName, List<INDArray> arrays) {
        for (int index = 0; index < arrays.size(); index++) {
            requireInScope(opName, arrays.get(index));
        }
    }

    private static void rejectStale(String opName, DataBuffer buffer, MemoryWorkspace workspace) {
        boolean circular = workspace.getWorkspaceType() == MemoryWorkspace.Type.CIRCULAR;
        if (!checksWorkspaces() || circular || buffer.length() == 0) {
            return;
        }
        String problem = workspace.isScopeActive()
                ? "outdated workspace pointer from workspace [" + workspace.getId() + "]: the array was made in cycle "
                        + buffer.getGenerationId() + ", and this is cycle " + workspace.getGenerationId()
                : "leaked workspace pointer from workspace [" + workspace.getId() + "], which is no longer open";
        throw new ND4JIllegalStateException("Op [" + opName + "] has an argument that uses " + problem
                + ". Open workspaces: " + DefaultOpExecutioner.allOpenWorkspaces());
    }
}
