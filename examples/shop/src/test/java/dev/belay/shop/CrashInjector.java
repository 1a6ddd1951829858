package dev.belay.shop;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.springframework.aop.Advisor;
import org.springframework.aop.support.NameMatchMethodPointcutAdvisor;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;

/**
 * Intercepts {@code markPaid} in the shop's process, after its writes and before their commit, to
 * halt the JVM on request.
 */
@Configuration(proxyBeanMethods = false)
class CrashInjector {
  /** If a file with this name exists, the next payment deletes it and halts the JVM. */
  static final String CRASH_TRIGGER_FILE = "crash-trigger";

  /** The file that contains the id of the process that handled the latest payment. */
  static final String HANDLER_PID_FILE = "handled-by";

  static final int EXIT_CODE = 42;

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static Advisor createCrashAdvisor() {
    MethodInterceptor advice = CrashInjector::interceptPayment;
    var advisor = new NameMatchMethodPointcutAdvisor(advice);
    advisor.setMappedName("markPaid");
    return advisor;
  }

  private static Object interceptPayment(MethodInvocation invocation) throws Throwable {
    Object result = invocation.proceed();
    if (Files.deleteIfExists(Path.of(CRASH_TRIGGER_FILE))) {
      Runtime.getRuntime().halt(EXIT_CODE);
    }
    Path temporaryFile = Files.createTempFile(Path.of("."), HANDLER_PID_FILE, "");
    Files.writeString(temporaryFile, Long.toString(ProcessHandle.current().pid()));
    Files.move(temporaryFile, Path.of(HANDLER_PID_FILE), StandardCopyOption.ATOMIC_MOVE);
    return result;
  }
}
