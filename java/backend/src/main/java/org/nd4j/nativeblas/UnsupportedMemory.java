package org.nd4j.nativeblas;

import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;

/** The methods of {@code NativeOps} on libnd4j's own buffers, and on CUDA's memory, streams and events. */
@SuppressWarnings("rawtypes") // NativeOps declares PointerPointer raw.
abstract class UnsupportedMemory extends UnsupportedStructures {
    @Override
    public Pointer mallocDevice(long a, int b, int c) {
        throw unsupported();
    }

    @Override
    public int freeDevice(Pointer a, int b) {
        throw unsupported();
    }

    @Override
    public Pointer createContext() {
        throw unsupported();
    }

    @Override
    public Pointer createStream() {
        throw unsupported();
    }

    @Override
    public Pointer createEvent() {
        throw unsupported();
    }

    @Override
    public int registerEvent(Pointer a, Pointer b) {
        throw unsupported();
    }

    @Override
    public int destroyEvent(Pointer a) {
        throw unsupported();
    }

    @Override
    public int streamSynchronize(Pointer a) {
        throw unsupported();
    }

    @Override
    public int eventSynchronize(Pointer a) {
        throw unsupported();
    }

    @Override
    public void setVedaDeviceLibFolder(String a) {
        throw unsupported();
    }

    @Override
    public int memcpySync(Pointer a, Pointer b, long c, int d, Pointer e) {
        throw unsupported();
    }

    @Override
    public int memcpyAsync(Pointer a, Pointer b, long c, int d, Pointer e) {
        throw unsupported();
    }

    @Override
    public int memcpyConstantAsync(long a, Pointer b, long c, int d, Pointer e) {
        throw unsupported();
    }

    @Override
    public int memsetSync(Pointer a, int b, long c, int d, Pointer e) {
        throw unsupported();
    }

    @Override
    public int memsetAsync(Pointer a, int b, long c, int d, Pointer e) {
        throw unsupported();
    }

    @Override
    public Pointer getConstantSpace() {
        throw unsupported();
    }

    @Override
    public void setGridLimit(int a) {
        throw unsupported();
    }

    @Override
    public void enableP2P(boolean a) {
        throw unsupported();
    }

    @Override
    public void checkP2P() {
        throw unsupported();
    }

    @Override
    public LongPointer mmapFile(PointerPointer a, String b, long c) {
        throw unsupported();
    }

    @Override
    public void munmapFile(PointerPointer a, LongPointer b, long c) {
        throw unsupported();
    }

    @Override
    public void deleteIntArray(Pointer a) {
        throw unsupported();
    }

    @Override
    public void deleteLongArray(Pointer a) {
        throw unsupported();
    }

    @Override
    public void deletePointerArray(Pointer a) {
        throw unsupported();
    }

    @Override
    public void tryPointer(Pointer a, Pointer b, int c) {
        throw unsupported();
    }

    @Override
    public OpaqueConstantDataBuffer constantBufferDouble(int a, DoublePointer b, int c) {
        throw unsupported();
    }

    @Override
    public OpaqueConstantDataBuffer constantBufferLong(int a, LongPointer b, int c) {
        throw unsupported();
    }

    @Override
    public Pointer getConstantDataBufferPrimary(OpaqueConstantDataBuffer a) {
        throw unsupported();
    }

    @Override
    public Pointer getConstantDataBufferSpecial(OpaqueConstantDataBuffer a) {
        throw unsupported();
    }

    @Override
    public long getConstantDataBufferLength(OpaqueConstantDataBuffer a) {
        throw unsupported();
    }

    @Override
    public void deleteConstantDataBuffer(OpaqueConstantDataBuffer a) {
        throw unsupported();
    }

    @Override
    public OpaqueLaunchContext defaultLaunchContext() {
        throw unsupported();
    }

    @Override
    public Pointer lcScalarPointer(OpaqueLaunchContext a) {
        throw unsupported();
    }

    @Override
    public Pointer lcReductionPointer(OpaqueLaunchContext a) {
        throw unsupported();
    }

    @Override
    public Pointer lcAllocationPointer(OpaqueLaunchContext a) {
        throw unsupported();
    }

    @Override
    public Pointer lcExecutionStream(OpaqueLaunchContext a) {
        throw unsupported();
    }

    @Override
    public Pointer lcCopyStream(OpaqueLaunchContext a) {
        throw unsupported();
    }

    @Override
    public Pointer lcBlasHandle(OpaqueLaunchContext a) {
        throw unsupported();
    }

    @Override
    public Pointer lcSolverHandle(OpaqueLaunchContext a) {
        throw unsupported();
    }

    @Override
    public boolean isBlasVersionMatches(int a, int b, int c) {
        throw unsupported();
    }

    @Override
    public int binaryLevel() {
        throw unsupported();
    }

    @Override
    public int optimalLevel() {
        throw unsupported();
    }

    @Override
    public OpaqueDataBuffer allocateDataBuffer(long a, int b, boolean c) {
        throw unsupported();
    }

    @Override
    public OpaqueDataBuffer dbAllocateDataBuffer(long a, int b, boolean c) {
        throw unsupported();
    }

    @Override
    public OpaqueDataBuffer dbCreateExternalDataBuffer(long a, int b, Pointer c, Pointer d) {
        throw unsupported();
    }

    @Override
    public OpaqueDataBuffer dbCreateView(OpaqueDataBuffer a, long b, long c) {
        throw unsupported();
    }

    @Override
    public Pointer dbPrimaryBuffer(OpaqueDataBuffer a) {
        throw unsupported();
    }

    @Override
    public Pointer dbSpecialBuffer(OpaqueDataBuffer a) {
        throw unsupported();
    }

    @Override
    public void dbExpandBuffer(OpaqueDataBuffer a, long b) {
        throw unsupported();
    }

    @Override
    public void dbAllocatePrimaryBuffer(OpaqueDataBuffer a) {
        throw unsupported();
    }

    @Override
    public void dbAllocateSpecialBuffer(OpaqueDataBuffer a) {
        throw unsupported();
    }

    @Override
    public void dbSetPrimaryBuffer(OpaqueDataBuffer a, Pointer b, long c) {
        throw unsupported();
    }

    @Override
    public void dbSetSpecialBuffer(OpaqueDataBuffer a, Pointer b, long c) {
        throw unsupported();
    }

    @Override
    public void dbSyncToSpecial(OpaqueDataBuffer a) {
        throw unsupported();
    }

    @Override
    public void dbSyncToPrimary(OpaqueDataBuffer a) {
        throw unsupported();
    }

    @Override
    public void dbTickHostRead(OpaqueDataBuffer a) {
        throw unsupported();
    }

    @Override
    public void dbTickHostWrite(OpaqueDataBuffer a) {
        throw unsupported();
    }

    @Override
    public void dbTickDeviceRead(OpaqueDataBuffer a) {
        throw unsupported();
    }

    @Override
    public void dbTickDeviceWrite(OpaqueDataBuffer a) {
        throw unsupported();
    }

    @Override
    public void deleteDataBuffer(OpaqueDataBuffer a) {
        throw unsupported();
    }

    @Override
    public void dbClose(OpaqueDataBuffer a) {
        throw unsupported();
    }

    @Override
    public int dbLocality(OpaqueDataBuffer a) {
        throw unsupported();
    }

    @Override
    public int dbDeviceId(OpaqueDataBuffer a) {
        throw unsupported();
    }

    @Override
    public int dbUseCount(OpaqueDataBuffer a) {
        throw unsupported();
    }

    @Override
    public void dbSetDeviceId(OpaqueDataBuffer a, int b) {
        throw unsupported();
    }

    @Override
    public void dbExpand(OpaqueDataBuffer a, long b) {
        throw unsupported();
    }
}
