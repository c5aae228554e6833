package dev.countersign.runtime.http;

import dev.countersign.rules.Reason;
import dev.countersign.rules.Refusal;
import dev.countersign.rules.identity.Agent;
import dev.countersign.rules.identity.Caller;
import java.sql.SQLException;
import java.util.function.Function;
import org.glassfish.jersey.internal.inject.AbstractBinder;
import org.glassfish.jersey.server.ContainerRequest;
import org.glassfish.jersey.server.model.Parameter;
import org.glassfish.jersey.server.spi.internal.ValueParamProvider;
import org.jspecify.annotations.Nullable;

/** Fills the parameters that are marked {@link Auth}. */
final class AuthParameters extends AbstractBinder {
  private final Door door;

  AuthParameters(Door door) {
    this.door = door;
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
    Caller caller;
    try {
      caller = door.authenticate(request::getHeaderString);
    } catch (SQLException e) {
      throw new Refusal(Problems.of(e));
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
