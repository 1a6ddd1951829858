package dev.belay.spring;

import dev.belay.Belay;
import dev.belay.BelayBuilder;
import dev.belay.http.Network;
import dev.belay.internal.concurrent.MonotonicClock;
import dev.belay.internal.ingest.MemoryBoundedIngress;
import dev.belay.model.operations.Alert;
import java.util.List;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.PriorityOrdered;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.json.JsonMapper;

/** Builds a {@link Belay} from the {@code belay.*} properties and the annotated handlers. */
@AutoConfiguration
@ConditionalOnBooleanProperty(name = "belay.enabled", matchIfMissing = true)
@Import(ObservabilityConfiguration.class)
public final class BelayAutoConfiguration {
  private final Supplier<JsonMapper> jsonMapper;
  private final Supplier<DataSource> dataSource;
  private final SpringUnitOfWork unitOfWork;

  /** Resolves each dependency lazily, so that any bean can depend on Belay without a cycle. */
  BelayAutoConfiguration(
      ObjectProvider<JsonMapper> mapperProvider,
      ObjectProvider<DataSource> dataSourceProvider,
      ObjectProvider<PlatformTransactionManager> transactionManagerProvider) {
    jsonMapper =
        SingletonSupplier.of(() -> mapperProvider.getIfAvailable(JsonMapper::shared))::obtain;
    dataSource = SingletonSupplier.of(dataSourceProvider::getObject)::obtain;
    unitOfWork =
        new SpringUnitOfWork(
            dataSource, SingletonSupplier.of(transactionManagerProvider::getObject)::obtain);
  }

  @Bean
  HandlerMethodScanner belayHandlers(ConfigurableListableBeanFactory beanFactory) {
    return HandlerMethodScanner.scan(beanFactory, jsonMapper);
  }

  @Bean
  BelayProperties belayProperties(
      ConfigurableEnvironment environment, HandlerMethodScanner handlers) {
    return BelayProperties.read(environment, handlers.listNames());
  }

  @Bean
  Belay belay(
      BelayProperties properties,
      HandlerMethodScanner handlers,
      Environment environment,
      ObjectProvider<BelayCustomizer> customizers) {
    BelayBuilder builder =
        Belay.builder()
            .applicationName(environment.getProperty("spring.application.name", "application"));
    if (properties.usesApplicationDatabase()) {
      builder.dataSource(dataSource.get()).unitOfWork(unitOfWork);
    }
    handlers
        .methods()
        .forEach(handler -> handler.registerWith(builder, properties.usesApplicationDatabase()));
    properties.applyTo(builder);
    customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
    return builder.build();
  }

  @Bean
  BelayLifecycle belayLifecycle(
      Belay belay, HandlerMethodScanner handlers, ApplicationContext context) {
    return new BelayLifecycle(belay, handlers, context);
  }

  @Bean
  WebhookOutbox webhookOutbox(Belay belay, BelayProperties properties) {
    return new WebhookOutbox(
        properties.wrapWithApplicationDatabaseCheck(() -> belay), unitOfWork, jsonMapper);
  }

  @Bean
  WebhookInbox webhookInbox(Belay belay, BelayProperties properties) {
    return new WebhookInbox(properties.wrapWithApplicationDatabaseCheck(belay::inbox), unitOfWork);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  static class IngressConfiguration {
    @Bean
    FilterRegistrationBean<WebhookIngressFilter> belayIntakeFilter(
        Belay belay, BelayProperties properties) {
      var registration = new PriorityFilterRegistration();
      registration.setFilter(
          new WebhookIngressFilter(
              (MemoryBoundedIngress) belay.reception(),
              properties.getPathPrefix(),
              new BoundedBodyReader(MonotonicClock::getMillis)));
      registration.addUrlPatterns(properties.getPathPrefix() + "*");
      registration.setOrder(PriorityOrdered.HIGHEST_PRECEDENCE);
      return registration;
    }

    /**
     * Implements {@link PriorityOrdered} to run before other filters that have the highest
     * precedence.
     */
    private static final class PriorityFilterRegistration
        extends FilterRegistrationBean<WebhookIngressFilter> implements PriorityOrdered {}
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(Network.class)
  static class HttpDeliveryConfiguration {
    @Bean
    Network belayNetwork() {
      return Network.start();
    }

    @Bean
    @Order(0) // Before the application's customizers, which may replace the loop.
    BelayCustomizer belayHttpTransportCustomizer(Network network) {
      return builder -> builder.transport(network.transport()).loop(network.loop());
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(HealthIndicator.class)
  static class HealthConfiguration {
    @Bean
    @ConditionalOnEnabledHealthIndicator("belay")
    HealthIndicator belayHealthIndicator(Belay belay) {
      return () -> {
        Health.Builder health =
            belay
                .unready()
                .map(reason -> Health.down().withDetail("reason", reason))
                .orElseGet(Health::up);
        // Unserved work does not make the status DOWN: this instance can still store events, and a
        // restart would not help.
        List<String> unservedWork =
            belay.watching().getUnservedWorkAlerts().stream().map(Alert::summary).toList();
        return (unservedWork.isEmpty() ? health : health.withDetail("unservedWork", unservedWork))
            .build();
      };
    }
  }
}
