package dev.nd4jrust.memory;

import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.abstracts.DummyWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.memory.enums.DebugMode;
import org.nd4j.linalg.api.memory.provider.BasicWorkspaceManager;

/** Makes each thread's workspaces, and finds them by name. */
public final class RustWorkspaceManager extends BasicWorkspaceManager {
    /** Every allocation reads this, and the base class keeps its own behind a lock that all threads share. */
    private volatile DebugMode mode = DebugMode.DISABLED;

    @Override
    public DebugMode getDebugMode() {
        return mode;
    }

    @Override
    public void setDebugMode(DebugMode newMode) {
        mode = newMode == null ? DebugMode.DISABLED : newMode;
    }

    @Override
    public MemoryWorkspace createNewWorkspace() {
        return createNewWorkspace(defaultConfiguration);
    }

    @Override
    public MemoryWorkspace createNewWorkspace(WorkspaceConfiguration configuration) {
        return createNewWorkspace(configuration, MemoryWorkspace.DEFAULT_ID);
    }

    @Override
    public MemoryWorkspace createNewWorkspace(WorkspaceConfiguration configuration, String id) {
        return createNewWorkspace(configuration, id, 0);
    }

    @Override
    public MemoryWorkspace createNewWorkspace(WorkspaceConfiguration configuration, String id, Integer deviceId) {
        MemoryWorkspace workspace = mode == DebugMode.BYPASS_EVERYTHING
                ? new DummyWorkspace()
                : new RustWorkspace(configuration, id, deviceId);
        setWorkspaceForCurrentThread(workspace, id);
        return workspace;
    }

    @Override
    public MemoryWorkspace getWorkspaceForCurrentThread(WorkspaceConfiguration configuration, String id) {
        ensureThreadExistense();
        MemoryWorkspace workspace = backingMap.get().get(id);
        return workspace == null ? createNewWorkspace(configuration, id) : workspace;
    }

    @Override
    protected void pickReference(MemoryWorkspace workspace) {
        // A workspace's blocks free themselves.
    }
}
