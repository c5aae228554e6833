package dev.countersign.system.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.countersign.cli.Main;
import dev.countersign.system.Rig;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Runs commands in this JVM on one home folder, for tests that bring their own servers or none. */
record Shell(Path home) {
  Rig.Output run(String... words) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int status =
        Main.run(
            List.of(words),
            Map.of("COUNTERSIGN_HOME", home.toString()),
            InputStream.nullInputStream(),
            new PrintStream(out, true, UTF_8),
            new PrintStream(err, true, UTF_8));
    return new Rig.Output(status, out.toString(UTF_8), err.toString(UTF_8));
  }
}
