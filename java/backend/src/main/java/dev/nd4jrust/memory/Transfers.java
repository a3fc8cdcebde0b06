package dev.nd4jrust.memory;

/** A count of copies between the host and a GPU. */
public final class Transfers {
    private final long uploads;
    private final long uploadedBytes;
    private final long downloads;
    private final long downloadedBytes;

    Transfers(long uploads, long uploadedBytes, long downloads, long downloadedBytes) {
        this.uploads = uploads;
        this.uploadedBytes = uploadedBytes;
        this.downloads = downloads;
        this.downloadedBytes = downloadedBytes;
    }

    /** Returns the number of copies to the GPU. */
    public long uploads() {
        return uploads;
    }

    /** Returns the bytes copied to the GPU. */
    public long uploadedBytes() {
        return uploadedBytes;
    }

    /** Returns the number of copies from the GPU. Each waits for all earlier work. */
    public long downloads() {
        return downloads;
    }

    /** Returns the bytes copied from the GPU. */
    public long downloadedBytes() {
        return downloadedBytes;
    }

    /** Returns the copies made after an earlier count. */
    public Transfers since(Transfers earlier) {
        return new Transfers(
                uploads - earlier.uploads,
                uploadedBytes - earlier.uploadedBytes,
                downloads - earlier.downloads,
                downloadedBytes - earlier.downloadedBytes);
    }

    @Override
    public String toString() {
        return uploads + " up (" + uploadedBytes + " bytes), " + downloads + " down (" + downloadedBytes + " bytes)";
    }
}
