package dev.countersign.cli.audit;

import dev.countersign.audit.chain.AuditKeys;
import dev.countersign.audit.chain.Flaw;
import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.audit.log.AuditLog;
import dev.countersign.audit.log.AuditTopic;
import dev.countersign.audit.log.ExportFile;
import dev.countersign.audit.log.Ranges;
import dev.countersign.cli.operator.OperatorCommand;
import dev.countersign.model.Failure;
import dev.countersign.platform.settings.SettingsFile;
import dev.countersign.platform.settings.TextFile;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that reads the audit log, and believes only what a trusted key has signed. */
abstract class LogCommand extends OperatorCommand {

  @Option(
      names = "--key",
      paramLabel = "FILE",
      order = 80,
      description = "The public keys to trust, from `audit key`. Default: the home folder's.")
  private @Nullable Path keyFile;

  private boolean warned;

  final TrustedKeys keys() {
    if (keyFile == null) {
      return AuditKeys.trusted(home());
    }
    try {
      return TrustedKeys.parse(TextFile.read(keyFile));
    } catch (IllegalArgumentException e) {
      throw Failure.usage(
          "Cannot use %s: %s. Give the file that `countersign audit key` wrote."
              .formatted(keyFile, e.getMessage()));
    }
  }

  final AuditTopic topic(AuditLog.Progress progress) {
    return new AuditTopic(settings(SettingsFile.Part.KAFKA).kafka(), progress);
  }

  final AuditLog log(@Nullable Path export, AuditLog.Progress progress) {
    return export == null ? topic(progress) : new ExportFile(export, progress);
  }

  /** Says what an erasure or an expiry could not reach. */
  final void describeInline(Ranges seqs) {
    if (!seqs.isEmpty()) {
      terminal()
          .line(
              ("Cannot reach %s on the audit topic, written before the log was erasable: seq %s."
                      + " Run `countersign audit migrate`, which drops what is marked to go.")
                  .formatted(count(seqs.size(), "record"), seqs.inWords()));
    }
  }

  /** Says once that the log has a flaw. */
  final void warn(Flaw flaw) {
    if (!warned) {
      terminal().note("Warning: passing over a flaw in the log, at " + flaw + ".");
    }
    warned = true;
  }

  static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }
}
