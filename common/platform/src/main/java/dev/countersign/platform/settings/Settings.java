package dev.countersign.platform.settings;

import dev.countersign.model.policy.Policy;
import dev.countersign.store.DatabaseUrl;
import dev.countersign.store.Installation;
import java.util.List;

/**
 * countersign.yaml, checked and with its defaults filled in.
 *
 * @param policy the file's draft; services act on the version recorded in the database
 */
public record Settings(
    DatabaseUrl database,
    KafkaSettings kafka,
    HttpSettings http,
    AdmissionSettings admission,
    List<WebhookSettings> webhooks,
    AuthSettings auth,
    Policy policy) {

  public Installation installation() {
    return Installation.of(database.database());
  }
}
