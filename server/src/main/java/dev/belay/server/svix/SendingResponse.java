package dev.belay.server.svix;

import dev.belay.model.sending.UpsertResult;
import dev.belay.server.http.Response;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Function;
import tools.jackson.databind.json.JsonMapper;

/** A sending API response, which has a JSON body unless its status is 204. */
record SendingResponse(int status, byte[] body) implements Response {
  static final SendingResponse NO_CONTENT = new SendingResponse(204, new byte[0]);

  private static final CharSequence JSON_CONTENT_TYPE =
      HttpHeaders.createOptimized("application/json");

  static SendingResponse of(int status, Object value) {
    return new SendingResponse(status, JsonMapper.shared().writeValueAsBytes(value));
  }

  static <T> SendingResponse ofUpsert(UpsertResult<T> result, Function<T, Object> schemaMapper) {
    return of(result.created() ? 201 : 200, schemaMapper.apply(result.value()));
  }

  static SendingResponse fromBytes(byte[] bytes) {
    return new SendingResponse(
        ByteBuffer.wrap(bytes).getInt(), Arrays.copyOfRange(bytes, Integer.BYTES, bytes.length));
  }

  byte[] toBytes() {
    return ByteBuffer.allocate(Integer.BYTES + body.length).putInt(status).put(body).array();
  }

  @Override
  public void sendTo(HttpServerResponse response) {
    if (status != NO_CONTENT.status) {
      response.putHeader(HttpHeaders.CONTENT_TYPE, JSON_CONTENT_TYPE);
    }
    response.setStatusCode(status).end(Buffer.buffer(body));
  }
}
