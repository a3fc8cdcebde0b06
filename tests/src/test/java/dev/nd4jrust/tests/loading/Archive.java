package dev.nd4jrust.tests.loading;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Writes a jar as the plainest builder of fat jars does: of files with one name it keeps the first. */
final class Archive implements Closeable {
    private final Set<String> names = new HashSet<>(Set.of(JarFile.MANIFEST_NAME));
    private final JarOutputStream jar;

    Archive(Path file, Map<String, String> attributes) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        attributes.forEach(manifest.getMainAttributes()::putValue);
        jar = new JarOutputStream(new BufferedOutputStream(Files.newOutputStream(file)), manifest);
    }

    /** Writes the files of a class path that are wanted into one jar. */
    static Path fatJar(Path file, Class<?> main, List<Path> classPath, Predicate<String> wanted) throws IOException {
        try (Archive archive = new Archive(file, Map.of("Main-Class", main.getName()))) {
            for (Path entry : classPath) {
                archive.addContents("", entry, wanted);
            }
        }
        return file;
    }

    /** Returns the jar or folder from which a class was loaded. */
    static Path sourceOf(Class<?> type) {
        try {
            return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Adds the wanted files of a jar or a folder, under a prefix. */
    void addContents(String prefix, Path source, Predicate<String> wanted) throws IOException {
        if (Files.isDirectory(source)) {
            try (Stream<Path> all = Files.walk(source)) {
                for (Path file : all.filter(Files::isRegularFile).collect(Collectors.toList())) {
                    String name = source.toUri().relativize(file.toUri()).getPath();
                    if (wanted.test(name)) {
                        add(prefix + name, Files.readAllBytes(file));
                    }
                }
            }
            return;
        }
        try (ZipFile zip = new ZipFile(source.toFile())) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                if (wanted.test(entry.getName())) {
                    add(prefix + entry.getName(), zip.getInputStream(entry).readAllBytes());
                }
            }
        }
    }

    /** Adds a file without compression, which is quick, and which Spring Boot requires of nested jars. */
    void add(String name, byte[] contents) throws IOException {
        if (!names.add(name)) {
            return;
        }
        CRC32 checksum = new CRC32();
        checksum.update(contents);
        ZipEntry entry = new ZipEntry(name);
        entry.setMethod(ZipEntry.STORED);
        entry.setSize(contents.length);
        entry.setCrc(checksum.getValue());
        jar.putNextEntry(entry);
        jar.write(contents);
    }

    @Override
    public void close() throws IOException {
        jar.close();
    }
}
