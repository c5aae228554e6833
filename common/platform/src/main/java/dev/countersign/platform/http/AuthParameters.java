package dev.countersign.platform.http;

import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Caller;
import dev.countersign.platform.Health;
import dev.countersign.platform.identity.Authenticator;
import java.sql.SQLException;
import java.util.function.Function;
import org.glassfish.jersey.internal.inject.AbstractBinder;
import org.glassfish.jersey.server.ContainerRequest;
import org.glassfish.jersey.server.model.Parameter;
import org.glassfish.jersey.server.spi.internal.ValueParamProvider;
import org.jspecify.annotations.Nullable;

/** Fills the parameters that are marked {@link Auth}. */
public final class AuthParameters extends AbstractBinder {
  private final Authenticator authenticator;
  private final Health health;

  public AuthParameters(Authenticator authenticator, Health health) {
    this.authenticator = authenticator;
    this.health = health;
  }

  @Override
  protected void configure() {
    bind(new ValueParamProvider() {
          @Override
          public @Nullable Function<ContainerRequest, ?> getValueProvider(Parameter parameter) {
            return parameter.isAnnotationPresent(Auth.class)
                ? request -> caller(request, parameter.getRawType())
                : null;
          }

          @Override
          public PriorityType getPriority() {
            return Priority.HIGH;
          }
        })
        .to(ValueParamProvider.class);
  }

  private Caller caller(ContainerRequest request, Class<?> wanted) {
    // Refuses at once while there is no database to ask.
    health.require(Health.POSTGRES);
    health.require(Health.SERVICES);
    Caller caller;
    try {
      caller = authenticator.authenticate(request::getHeaderString);
    } catch (SQLException e) {
      throw new Refusal(Problems.of(e, health));
    }
    if (!wanted.isInstance(caller)) {
      throw new Refusal(
          Reason.FORBIDDEN,
          caller instanceof Agent
              ? "Only a reviewer may do this, and this token is an agent's."
              : "Only an agent may do this, and this token is a reviewer's.",
          "Use a token of the other kind.");
    }
    return caller;
  }
}
