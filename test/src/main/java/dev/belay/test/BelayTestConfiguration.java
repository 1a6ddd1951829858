package dev.belay.test;

import dev.belay.Belay;
import dev.belay.spring.BelayCustomizer;
import java.util.Map;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.test.context.event.BeforeTestMethodEvent;

/** The beans of {@link BelayTest}. */
@TestConfiguration(proxyBeanMethods = false)
class BelayTestConfiguration {
  @Bean
  static RecordingReceiver recordingReceiver() {
    return RecordingReceiver.start();
  }

  /** A web server creates Belay before Spring calls a {@code DynamicPropertyRegistrar}. */
  @Bean
  static BeanFactoryPostProcessor recordingReceiverProperties(
      RecordingReceiver receiver, ConfigurableEnvironment environment) {
    Map<String, Object> properties =
        Map.of(
            "recording-receiver.url",
            receiver.getUrl(),
            "belay.outbound.allow-networks",
            "127.0.0.0/8");
    return _ ->
        environment.getPropertySources().addFirst(new MapPropertySource("belayTest", properties));
  }

  @Bean
  TestResources belayTestResources(Environment environment, ObjectProvider<DataSource> dataSource) {
    // Beans are destroyed in reverse order of creation, and dropping the schema needs the pool.
    if (!environment.containsProperty("belay.database")) {
      dataSource.getObject();
    }
    return new TestResources();
  }

  @Bean
  BelayCustomizer belayTestCustomizer(
      TestResources resources, Environment environment, ObjectProvider<DataSource> dataSource) {
    return builder -> {
      builder.loop(resources.loop);
      if (environment.containsProperty("belay.database")) {
        resources.addTemporaryDirectory(builder);
      } else {
        resources.addTemporarySchema(builder, dataSource.getObject());
      }
    };
  }

  @Bean
  TestBelay testBelay(Belay belay, TestResources resources) {
    return new TestBelay(belay, resources);
  }

  @Bean
  ApplicationListener<BeforeTestMethodEvent> belayTestResetter(
      TestBelay belay, RecordingReceiver receiver) {
    return _ -> {
      belay.reset();
      receiver.reset();
    };
  }
}
