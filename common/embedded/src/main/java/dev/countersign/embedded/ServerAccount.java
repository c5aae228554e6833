package dev.countersign.embedded;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs PostgreSQL's programs on a folder. They refuse to run as root, so root hands the folder to
 * an unprivileged user. If that user cannot reach it, as under /root, the programs inherit it as an
 * open descriptor: the data stays where it was asked for, and no other permission changes.
 */
final class ServerAccount {
  private static final String INHERITED = "/proc/self/fd/9";

  private final Path folder;
  private final @Nullable String user;
  private final boolean reachable;

  ServerAccount(Path folder) throws IOException {
    this.folder = folder;
    this.user = Programs.ROOT ? unprivilegedUser() : null;
    own(folder);
    this.reachable =
        user == null || Programs.run(as(user, List.of("test", "-w", folder.toString()))).ok();
    if (!reachable && !Files.isDirectory(Path.of("/proc/self/fd"))) {
      throw new LocalServerException(
          "PostgreSQL must run as %s, who cannot reach %s. Choose another folder, or do not run as root."
              .formatted(user, folder));
    }
  }

  /** How the programs must name a file of the folder. */
  String path(String name) {
    return (reachable ? folder.toString() : INHERITED) + "/" + name;
  }

  void own(Path file) throws IOException {
    if (user != null) {
      Files.setOwner(
          file, file.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(user));
    }
  }

  Programs.Result run(List<String> command) {
    if (user == null) {
      return Programs.run(command);
    }
    List<String> whole = new ArrayList<>();
    if (!reachable) {
      whole.addAll(List.of("sh", "-c", "exec \"$@\" 9<\"$0\"", folder.toString()));
    }
    whole.addAll(as(user, command));
    return Programs.run(whole);
  }

  private static String unprivilegedUser() {
    return Stream.of("postgres", "nobody")
        .filter(name -> Programs.run(List.of("id", name)).ok())
        .findFirst()
        .orElseThrow(
            () ->
                new LocalServerException(
                    "PostgreSQL does not run as root, and there is no user postgres or nobody. Run as another user."));
  }

  private static List<String> as(String user, List<String> command) {
    List<String> whole = new ArrayList<>();
    if (Programs.onPath("runuser").isPresent()) {
      whole.addAll(List.of("runuser", "-u", user, "--"));
    } else {
      whole.addAll(List.of("su", "-s", "/bin/sh", "-c", "exec \"$0\" \"$@\"", "--", user));
    }
    whole.addAll(command);
    return whole;
  }
}
