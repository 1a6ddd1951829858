package dev.belay.spring;

import dev.belay.model.Event;
import dev.belay.model.EventId;
import dev.belay.model.Headers;
import dev.belay.model.Message;
import dev.belay.model.PermanentFailureException;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.sql.Connection;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** Resolves the arguments of a handler method from a message, by parameter type. */
final class HandlerArgumentResolver {
  private static final Map<Type, Function<Message, Object>> EXTRACTORS_BY_TYPE =
      Map.of(
          Message.class,
          message -> message,
          Event.class,
          Message::event,
          EventId.class,
          Message::id,
          Headers.class,
          message -> message.event().payload().headers(),
          // Copied, because other destinations share the array.
          byte[].class,
          message -> message.event().payload().body().clone(),
          String.class,
          Message::text);

  private final Type[] parameterTypes;
  private final Supplier<JsonMapper> jsonMapper;

  HandlerArgumentResolver(Method method, Supplier<JsonMapper> jsonMapper) {
    this.parameterTypes = method.getGenericParameterTypes();
    this.jsonMapper = jsonMapper;
  }

  @Nullable Object[] resolveArguments(Message message, @Nullable Connection connection) {
    @Nullable Object[] arguments = new Object[parameterTypes.length];
    for (int i = 0; i < parameterTypes.length; i++) {
      Function<Message, Object> extractor = EXTRACTORS_BY_TYPE.get(parameterTypes[i]);
      if (extractor != null) {
        arguments[i] = extractor.apply(message);
      } else {
        arguments[i] =
            parameterTypes[i] == Connection.class
                ? connection
                : parseBody(message, parameterTypes[i]);
      }
    }
    return arguments;
  }

  /**
   * Parses the body as JSON. A failure is permanent, because a retry would parse the same bytes.
   */
  private Object parseBody(Message message, Type type) {
    JsonMapper mapper = jsonMapper.get();
    String errorPrefix = "its body cannot be read as " + type.getTypeName() + ": ";
    try {
      Object value = mapper.readValue(message.text(), mapper.constructType(type));
      if (value == null) {
        throw new PermanentFailureException(errorPrefix + "it is null");
      }
      return value;
    } catch (JacksonException exception) {
      throw new PermanentFailureException(errorPrefix + exception.getOriginalMessage(), exception);
    }
  }
}
