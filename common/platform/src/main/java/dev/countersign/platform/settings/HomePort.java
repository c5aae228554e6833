package dev.countersign.platform.settings;

import dev.countersign.model.Coded;
import dev.countersign.model.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;

/**
 * A port that is chosen free when countersign.yaml does not set it. The choice is kept in the home
 * folder's {@code ports/}, so that it holds for other commands and after a restart.
 */
public enum HomePort implements Coded {
  HTTP(8420),
  BROKER(8421),
  /** No setting gives it, and any free number will do. */
  BROKER_SIGN_IN(0);

  private final int usual;

  HomePort(int usual) {
    this.usual = usual;
  }

  /** The number that is chosen if it is free. */
  public int usual() {
    return usual;
  }

  /** The number to use where no setting gives one. */
  public int in(Home home) {
    return chosen(home).orElse(usual);
  }

  public Optional<Integer> chosen(Home home) {
    try {
      return Optional.of(Integer.valueOf(Files.readString(file(home)).strip()));
    } catch (NoSuchFileException none) {
      return Optional.empty();
    } catch (IOException | NumberFormatException e) {
      throw Failure.usage(
          "Cannot read a port number from " + file(home) + ". Delete it to have one chosen anew.");
    }
  }

  public void choose(Home home, int port) {
    Path file = file(home);
    try {
      Path folder = Files.createDirectories(file.resolveSibling(""));
      Path draft = Files.writeString(Files.createTempFile(folder, code(), ".new"), port + "\n");
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw Home.unwritable(file, e);
    }
  }

  public void forget(Home home) {
    try {
      Files.deleteIfExists(file(home));
    } catch (IOException e) {
      throw Home.unwritable(file(home), e);
    }
  }

  private Path file(Home home) {
    return home.folder().resolve("ports").resolve(code());
  }
}
