package dev.nd4jrust.tests.loading;

import static dev.nd4jrust.tests.loading.Outcome.assertMentions;
import static dev.nd4jrust.tests.loading.Outcome.assertWithin;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs as users other than root, each time in a mount namespace with a {@code /var/tmp} of its own. */
@Tag("deployment")
@EnabledOnOs(OS.LINUX)
@EnabledIfSystemProperty(named = "user.name", matches = "root", disabledReason = "Only root can mount and change user")
final class UnprivilegedTest {
    /** Users who have no account, as in many containers. */
    private static final int USER = 54321;
    private static final int STRANGER = 54322;

    private static final int NOBODY = 65534;
    private static final int OPEN_AND_STICKY = 01777;
    private static final int EMPTY_DIR = 0777;
    private static final int EMPTY_DIR_OF_FS_GROUP = 02777;

    private static Path jar;

    private UserJvm jvm;

    /** Other users cannot read root's class path. */
    @BeforeAll
    static void pack(@TempDir Path shared) throws IOException {
        jar = Archive.fatJar(UserJvm.folder(shared).resolve("app.jar"), Sum.class, UserJvm.BACKEND, name -> true);
        UserJvm.mode(jar, "rw-r--r--");
    }

    @BeforeEach
    void prepare(@TempDir Path folder) throws IOException {
        jvm = new UserJvm(UserJvm.folder(folder)).onClassPath(List.of(jar));
        // The scripts name the folders by these variables, so no path needs quoting.
        jvm.setting("HOME", jvm.home.toString()).setting("TMP", jvm.temporary.toString());
        Files.setAttribute(jvm.temporary, "unix:mode", OPEN_AND_STICKY);
        own(jvm.home, USER);
    }

    @Test
    void aUserWithNoAccountAndNoHome() throws IOException {
        own(jvm.working, USER);
        Outcome outcome = Outcome.of(as(USER).with("-Duser.home=?"));
        assertEquals(jvm.temporary.resolve("nd4j-rust-" + USER), outcome.privateFolder());
        assertWithin(outcome.privateFolder(), outcome.javaCpp());
        assertArrayEquals(new String[0], jvm.working.toFile().list(), "JavaCPP would make a folder named ?");
    }

    @Test
    void aReadOnlyHomeAndAFolderPlantedForJavaCpp() throws IOException {
        own(jvm.home, NOBODY);
        Path planted = own(UserJvm.folder(jvm.temporary.resolve(".javacpp-nobody/cache")), STRANGER);
        UserJvm.mode(planted, "rwxrwxrwx");
        Outcome outcome = Outcome.of(as(NOBODY, remount("HOME", "ro")));
        assertEquals(jvm.temporary.resolve("nd4j-rust-nobody"), outcome.privateFolder());
        assertWithin(outcome.privateFolder(), outcome.javaCpp());
    }

    @Test
    void noexecFoldersArePassedOverUntilNoneIsLeft() throws IOException {
        String temporary = remount("TMP", "noexec");
        assertWithin(jvm.home.resolve(".cache"), Outcome.of(as(USER, temporary)).library());

        String home = remount("HOME", "noexec");
        Outcome outcome = Outcome.of(as(USER, temporary, home));
        assertWithin(Path.of("/var/tmp"), outcome.library());
        assertWithin(outcome.privateFolder(), outcome.javaCpp());

        as(USER, temporary, home, "mount -o remount,noexec /var/tmp");
        assertMentions(jvm.fail(Sum.class), "Set -Dnd4j.rust.cache", jvm.temporary + ": it is mounted noexec");
        jvm.with("-Dnd4j.rust.cache=" + own(jvm.working, USER));
        assertWithin(jvm.working, Outcome.of(jvm).library());
    }

    /** Root can read any folder, so only the owner tells that it is not root's. */
    @Test
    void aCopyThatAnotherUserPlantedIsNotLoaded() throws IOException {
        Path planted = Outcome.of(as(STRANGER)).privateFolder();
        planted = Files.move(planted, planted.resolveSibling("nd4j-rust-root"));
        own(jvm.home, 0);
        assertWithin(jvm.home.resolve(".cache"), Outcome.of(as(0)).library());

        UserJvm.mode(Files.move(planted, planted.resolveSibling("nd4j-rust-" + USER)), "rwxrwxrwx");
        assertWithin(Path.of("/var/tmp"), Outcome.of(as(USER)).library());
    }

    /** A sticky folder's owner may still rename what is in it. */
    @Test
    void aTemporaryFolderOfAnotherUserIsPassedOver() throws IOException {
        own(jvm.temporary, STRANGER);
        assertWithin(jvm.home.resolve(".cache"), Outcome.of(as(USER)).library());
    }

    @ParameterizedTest
    @ValueSource(ints = {EMPTY_DIR, EMPTY_DIR_OF_FS_GROUP})
    void aPodWhoseOnlyWritableFolderIsAnEmptyDir(int mode) throws IOException {
        Files.setAttribute(jvm.temporary, "unix:gid", USER);
        assertNothingCanBePlanted(inPod(USER, mode));
        try (Stream<Path> left = Files.list(jvm.temporary)) {
            assertEquals(0, left.filter(Files::isRegularFile).count());
        }
    }

    @Test
    void aTemporaryFolderInsideAnEmptyDir() throws IOException {
        Path inner = own(UserJvm.folder(jvm.temporary.resolve("inner")), USER);
        assertNothingCanBePlanted(inPod(USER, EMPTY_DIR).with("-Djava.io.tmpdir=" + inner, "-Duser.home=" + inner));
    }

    @Test
    void aStrangerCannotKeepAPodFromStarting() throws IOException {
        own(UserJvm.folder(jvm.temporary.resolve("nd4j-rust-" + USER)), STRANGER);
        assertNothingCanBePlanted(inPod(USER, OPEN_AND_STICKY));
    }

    /** As root, since other users may be unable to read these JDKs and jars. */
    @ParameterizedTest
    @MethodSource("dev.nd4jrust.tests.loading.VersionsTest#pairs")
    void twoClassLoadersInAPod(Path jdk, String javaCpp) throws IOException {
        inPod(0, EMPTY_DIR).onJava(jdk).onClassPath(VersionsTest.classPath(javaCpp));
        Outcome outcome = new Outcome(jvm.run(Container.class, "together"));
        for (String label : List.of("Library", "JavaCPP")) {
            Set<String> files = Set.copyOf(outcome.values(label));
            assertEquals(2, files.size(), outcome.printed);
            files.forEach(file -> assertWithin(Path.of("/proc/self/fd"), Path.of(file)));
        }
    }

    /** Two files are mapped, our library and JavaCPP's, and no file can have the name that their links lead to. */
    private static void assertNothingCanBePlanted(UserJvm pod) {
        Outcome outcome = new Outcome(pod.setting("LC_ALL", "C").run(MappedFiles.class, pod.temporary.toString()));
        assertEquals(List.of("File name too long", "File name too long"), outcome.values("Mapped"));
    }

    private UserJvm inPod(int user, int modeOfTemporary) throws IOException {
        Files.setAttribute(jvm.temporary, "unix:mode", modeOfTemporary);
        return as(user, remount("HOME", "ro"), "mount -o remount,ro /var/tmp");
    }

    private UserJvm as(int user, String... mounts) {
        String script = "mount -t tmpfs tmpfs /var/tmp\n" + String.join("\n", mounts)
                + "\nexec setpriv --reuid " + user + " --regid " + user + " --clear-groups \"$@\"";
        return jvm.under("unshare", "--mount", "sh", "-ec", script, "sh");
    }

    private static String remount(String variable, String option) {
        return String.format("mount --bind %1$s %1$s\nmount -o remount,bind,%2$s %1$s", "\"$" + variable + '"', option);
    }

    private static Path own(Path path, int user) throws IOException {
        return Files.setAttribute(path, "unix:uid", user);
    }
}
