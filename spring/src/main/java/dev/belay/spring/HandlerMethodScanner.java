package dev.belay.spring;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import tools.jackson.databind.json.JsonMapper;

/** Finds and holds the application's {@link WebhookHandler} methods. */
record HandlerMethodScanner(List<HandlerMethod> methods) {

  /** Scans bean types without instantiating them, so that a handler's bean can depend on Belay. */
  static HandlerMethodScanner scan(
      ConfigurableListableBeanFactory beanFactory, Supplier<JsonMapper> jsonMapper) {
    var handlerMethods = new ArrayList<HandlerMethod>();
    for (String beanName : beanFactory.getBeanNamesForType(Object.class, true, false)) {
      Class<?> type = AutoProxyUtils.determineTargetClass(beanFactory, beanName);
      if (type == null
          || type.getName().startsWith("org.springframework.")
          || ScopedProxyUtils.isScopedTarget(beanName)) {
        continue;
      }
      MethodIntrospector.MetadataLookup<WebhookHandler> annotationLookup =
          method -> AnnotatedElementUtils.findMergedAnnotation(method, WebhookHandler.class);
      for (Map.Entry<Method, WebhookHandler> method :
          MethodIntrospector.selectMethods(type, annotationLookup).entrySet()) {
        handlerMethods.add(
            new HandlerMethod(
                method.getValue(),
                method.getKey(),
                () -> beanFactory.getBean(beanName),
                jsonMapper));
      }
    }
    return new HandlerMethodScanner(List.copyOf(handlerMethods));
  }

  List<String> listNames() {
    return methods.stream().map(HandlerMethod::getName).toList();
  }
}
