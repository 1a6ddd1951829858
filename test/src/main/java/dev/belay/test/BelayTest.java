package dev.belay.test;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Import;
import org.springframework.core.annotation.AliasFor;

/**
 * A {@link SpringBootTest} whose Belay has a temporary schema and a {@link TestClock}. It adds the
 * beans {@link TestBelay} and {@link RecordingReceiver}, which are reset before each test, and the
 * property {@code recording-receiver.url}.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Inherited
@SpringBootTest
@Import(BelayTestConfiguration.class)
public @interface BelayTest {
  /** Properties in the form {@code key=value}. */
  @AliasFor(annotation = SpringBootTest.class)
  String[] properties() default {};

  /** The configuration classes. By default, the application's is found. */
  @AliasFor(annotation = SpringBootTest.class)
  Class<?>[] classes() default {};

  /** The kind of web environment. */
  @AliasFor(annotation = SpringBootTest.class)
  SpringBootTest.WebEnvironment webEnvironment() default SpringBootTest.WebEnvironment.MOCK;
}
