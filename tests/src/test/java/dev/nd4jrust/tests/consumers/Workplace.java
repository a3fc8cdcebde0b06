package dev.nd4jrust.tests.consumers;

import dev.nd4jrust.tests.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.FileUtils;

/** A folder outside the checkout where a user's projects are built, with a git and a Maven repository of its own. */
final class Workplace {
    static final Path CHECKOUT = Path.of(System.getProperty("checkout"));

    private static final Path CONSUMERS = CHECKOUT.resolve("tests/consumers");

    private final Path root;
    private final Path gitRepository;
    private final Path mavenRepository;

    /** Commits the checkout's files as they are now, so that changes are tested before they are committed there. */
    Workplace(Path root) {
        this.root = root;
        gitRepository = root.resolve("nd4j-rust.git");
        mavenRepository = root.resolve("maven-repository");

        run(root, List.of("git", "init", "--bare", "--initial-branch=main", gitRepository.toString()));
        List<String> git = List.of("git", "--git-dir=" + gitRepository, "--work-tree=.", "-c", "user.name=test",
            "-c", "user.email=");
        run(CHECKOUT, git, "add", "--all");
        run(CHECKOUT, git, "commit", "--no-gpg-sign", "--no-verify", "--message=Snapshot");
    }

    String gitUrl() {
        return gitRepository.toUri().toString();
    }

    /** Clones nd4j-rust and installs it as the README says, but in this folder's Maven repository. */
    void publish() {
        run(root, List.of("git", "clone", gitUrl(), "clone"));
        gradle(root.resolve("clone"), "publishToMavenLocal");
    }

    /** Finds a published file by its artifact's name and by what follows the version, such as {@code -sources.jar}. */
    Path published(String artifact, String ending) {
        String version = System.getProperty("version");
        return mavenRepository.resolve(Path.of("dev/nd4jrust", artifact, version, artifact + "-" + version + ending));
    }

    /** Makes a project from one of the builds in tests/consumers and one of its programs. */
    Path project(String build, String program) throws IOException {
        Path project = Files.createTempDirectory(root, build);
        FileUtils.copyDirectory(CONSUMERS.resolve(build).toFile(), project.toFile());
        Path sources = Files.createDirectories(project.resolve("src/main/java"));
        Files.copy(CONSUMERS.resolve("programs").resolve(program), sources.resolve(program));
        return project;
    }

    Report gradle(Path project, String... arguments) {
        List<String> gradle = List.of(CHECKOUT.resolve("gradlew").toString(), "--no-daemon", "--warning-mode=fail",
            "-Dmaven.repo.local=" + mavenRepository);
        return new Report(run(project, gradle, arguments));
    }

    Report maven(Path project, String... arguments) {
        List<String> maven = List.of("mvn", "--batch-mode", "--no-transfer-progress",
            "-Dmaven.repo.local=" + mavenRepository);
        return new Report(run(project, maven, arguments));
    }

    private static String run(Path folder, List<String> command, String... arguments) {
        ProcessBuilder builder = new ProcessBuilder(command.toArray(String[]::new)).directory(folder.toFile());
        builder.command().addAll(List.of(arguments));
        return ChildProcess.run(builder, 0);
    }
}
