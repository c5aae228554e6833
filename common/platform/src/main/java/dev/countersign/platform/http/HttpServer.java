package dev.countersign.platform.http;

import com.codahale.metrics.NoopMetricRegistry;
import com.codahale.metrics.health.HealthCheckRegistry;
import dev.countersign.model.Failure;
import dev.countersign.model.Json;
import dev.countersign.platform.Health;
import dev.countersign.platform.MemoryBudget;
import dev.countersign.platform.Metrics;
import dev.countersign.platform.settings.HttpSettings;
import io.dropwizard.core.Configuration;
import io.dropwizard.core.server.DefaultServerFactory;
import io.dropwizard.core.setup.Environment;
import io.dropwizard.jersey.validation.Validators;
import io.dropwizard.jetty.HttpConnectorFactory;
import io.dropwizard.request.logging.ExternalRequestLogFactory;
import io.dropwizard.util.DataSize;
import io.dropwizard.util.Duration;
import java.io.IOException;
import java.util.List;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Server;
import org.jspecify.annotations.Nullable;

/** Dropwizard on one port, with no admin port and no request log. */
public final class HttpServer implements AutoCloseable {
  private final HttpSettings settings;
  private final Environment environment;
  private @Nullable Server server;

  public HttpServer(HttpSettings settings, Health health, Metrics metrics) {
    this.settings = settings;
    environment =
        new Environment(
            "countersign",
            Json.MAPPER.copy(),
            Validators.newValidatorFactory(),
            new NoopMetricRegistry(),
            HttpServer.class.getClassLoader(),
            new HealthCheckRegistry(),
            new Configuration());
    environment.jersey().register(new Problems(metrics, health));
    environment
        .jersey()
        .register(new RequestAdmission(new MemoryBudget(Runtime.getRuntime().maxMemory() / 6)));
    environment.jersey().register(new StatusResource(health, metrics));
    environment.jersey().register(new OpenApiResource());
  }

  public Environment environment() {
    return environment;
  }

  public void start() {
    Server built = factory().build(environment);
    built.setStopAtShutdown(false);
    built.setErrorHandler(
        (request, response, callback) -> {
          response.getHeaders().put(HttpHeader.CONTENT_TYPE, Problems.MEDIA_TYPE);
          Content.Sink.write(
              response, true, Json.write(Problems.ofStatus(response.getStatus())), callback);
          return true;
        });
    server = built;
    try {
      built.start();
    } catch (IOException e) {
      throw Failure.usage(
          "Cannot listen on "
              + settings.localUrl()
              + ": "
              + (e.getCause() == null ? e : e.getCause()).getMessage()
              + ". Stop what uses that port, or change http.host or http.port in countersign.yaml.");
    } catch (Exception e) {
      throw new IllegalStateException("the HTTP server did not start", e);
    }
  }

  private DefaultServerFactory factory() {
    HttpConnectorFactory connector = new HttpConnectorFactory();
    connector.setBindHost(settings.host());
    connector.setPort(settings.port());
    // A JWT from Entra ID that lists 200 groups is longer than Jetty's usual 8 KiB.
    connector.setMaxRequestHeaderSize(DataSize.kibibytes(64));
    connector.setAcceptQueueSize(1024);
    connector.setIdleTimeout(Duration.seconds(90));
    ExternalRequestLogFactory requestLog = new ExternalRequestLogFactory();
    requestLog.setEnabled(false);
    DefaultServerFactory factory = new DefaultServerFactory();
    factory.setApplicationConnectors(List.of(connector));
    factory.setAdminConnectors(List.of());
    factory.setRequestLogFactory(requestLog);
    factory.setRegisterDefaultExceptionMappers(false);
    factory.setEnableThreadNameFilter(false);
    factory.setShutdownGracePeriod(Duration.seconds(5));
    factory.getGzipFilterFactory().setEnabled(false);
    return factory;
  }

  /** Lets the requests in hand finish, for a few seconds. */
  @Override
  public void close() throws Exception {
    if (server != null) {
      server.stop();
    }
  }
}
