package dev.belay.spring;

import dev.belay.BelayBuilder;
import dev.belay.model.Message;
import java.lang.annotation.Annotation;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.sql.Connection;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.util.ReflectionUtils;
import tools.jackson.databind.json.JsonMapper;

/** Validates one {@link WebhookHandler} method, and invokes it through its bean's proxy. */
final class HandlerMethod {
  private static final Set<Integer> NON_JOINING_PROPAGATIONS =
      Set.of(
          TransactionDefinition.PROPAGATION_REQUIRES_NEW,
          TransactionDefinition.PROPAGATION_NOT_SUPPORTED,
          TransactionDefinition.PROPAGATION_NEVER);

  private final WebhookHandler annotation;
  private final Method method;
  private final Supplier<Object> beanSupplier;
  private final HandlerArgumentResolver argumentResolver;

  HandlerMethod(
      WebhookHandler annotation,
      Method method,
      Supplier<Object> beanSupplier,
      Supplier<JsonMapper> jsonMapper) {
    this.annotation = annotation;
    this.method = method;
    this.beanSupplier = beanSupplier;
    this.argumentResolver = new HandlerArgumentResolver(method, jsonMapper);
    validateDeclaration();
  }

  String getName() {
    return annotation.value();
  }

  /**
   * Registers this method as a destination.
   *
   * @param usesApplicationDatabase whether Belay's tables are in the application's database
   */
  void registerWith(BelayBuilder builder, boolean usesApplicationDatabase) {
    if (annotation.transactional()) {
      requireValid(
          usesApplicationDatabase,
          "requires Belay's tables in the application's PostgreSQL database. Remove belay.database, or set transactional = false.");
      builder.transactionalHandler(getName(), this::invokeHandler);
    } else {
      builder.handler(getName(), message -> invokeHandler(message, null));
    }
    if (annotation.types().length > 0) {
      builder.destination(getName(), options -> options.types(annotation.types()));
    }
  }

  /**
   * Throws at startup, instead of at the first event, if the method cannot be invoked through the
   * bean's proxy.
   */
  void validateProxy() {
    Object target = beanSupplier.get();
    requireValid(
        !AopUtils.isCglibProxy(target) || !Modifier.isFinal(method.getModifiers()),
        "is final, so its bean's proxy cannot delegate to it. Remove final.");
    selectInvocableMethod(target);
  }

  private Method selectInvocableMethod(Object target) {
    Method invocable = AopUtils.selectInvocableMethod(method, target.getClass());
    ReflectionUtils.makeAccessible(invocable);
    return invocable;
  }

  private @Nullable String invokeHandler(Message message, @Nullable Connection connection)
      throws Exception {
    Object target = beanSupplier.get();
    try {
      Object outcome =
          selectInvocableMethod(target)
              .invoke(target, argumentResolver.resolveArguments(message, connection));
      return outcome == null ? null : outcome.toString();
    } catch (InvocationTargetException exception) {
      ReflectionUtils.rethrowException(exception.getTargetException());
      throw exception;
    }
  }

  private void validateDeclaration() {
    Class<?> returnType = method.getReturnType();
    requireValid(
        returnType == void.class || returnType == String.class || returnType.isEnum(),
        "must finish its work before it returns, and return void, a String or an enum.");
    requireValid(
        !hasAnnotation(Async.class),
        "is @Async, so its event would count as delivered before the work is done. Remove @Async: handlers have their own threads.");
    if (annotation.transactional()) {
      TransactionDefinition transactionDefinition =
          new AnnotationTransactionAttributeSource(false)
              .getTransactionAttribute(method, method.getDeclaringClass());
      requireValid(
          transactionDefinition == null
              || !NON_JOINING_PROPAGATIONS.contains(transactionDefinition.getPropagationBehavior()),
          "would leave Belay's transaction, so its writes could repeat. Remove the propagation from @Transactional, or set transactional = false.");
    } else {
      requireValid(
          !List.of(method.getParameterTypes()).contains(Connection.class),
          "takes a Connection, which only a transactional handler has.");
    }
  }

  private boolean hasAnnotation(Class<? extends Annotation> type) {
    return AnnotatedElementUtils.hasAnnotation(method, type)
        || AnnotatedElementUtils.hasAnnotation(method.getDeclaringClass(), type);
  }

  private void requireValid(boolean condition, String errorMessage) {
    if (!condition) {
      throw new IllegalStateException(
          "The @WebhookHandler %s.%s %s"
              .formatted(
                  method.getDeclaringClass().getSimpleName(), method.getName(), errorMessage));
    }
  }
}
