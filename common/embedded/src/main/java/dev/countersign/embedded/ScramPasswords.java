package dev.countersign.embedded;

import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.scram.ScramCredential;
import org.apache.kafka.common.security.scram.ScramCredentialCallback;
import org.apache.kafka.common.security.scram.internals.ScramFormatter;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;

/**
 * Gives the broker its SCRAM users from the listener's JAAS options, as PLAIN has them. Kafka would
 * keep them in its metadata, where they can be set only after the broker has started.
 */
public final class ScramPasswords implements AuthenticateCallbackHandler {
  private final Map<String, ScramCredential> credentials = new HashMap<>();

  @Override
  public void configure(Map<String, ?> configs, String name, List<AppConfigurationEntry> jaas) {
    ScramMechanism mechanism = ScramMechanism.forMechanismName(name);
    try {
      ScramFormatter formatter = new ScramFormatter(mechanism);
      for (Map.Entry<String, ?> option : jaas.get(0).getOptions().entrySet()) {
        if (option.getKey().startsWith("user_")) {
          credentials.put(
              option.getKey(),
              formatter.generateCredential(
                  option.getValue().toString(), mechanism.minIterations()));
        }
      }
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void handle(Callback[] callbacks) throws UnsupportedCallbackException {
    String user = "";
    for (Callback callback : callbacks) {
      if (callback instanceof NameCallback name) {
        user = name.getDefaultName();
      } else if (callback instanceof ScramCredentialCallback wanted) {
        wanted.scramCredential(credentials.get("user_" + user));
      } else {
        throw new UnsupportedCallbackException(callback);
      }
    }
  }

  @Override
  public void close() {}
}
