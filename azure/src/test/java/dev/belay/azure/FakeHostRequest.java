package dev.belay.azure;

import com.microsoft.azure.functions.HttpMethod;
import com.microsoft.azure.functions.HttpRequestMessage;
import com.microsoft.azure.functions.HttpResponseMessage;
import com.microsoft.azure.functions.HttpStatus;
import com.microsoft.azure.functions.HttpStatusType;
import java.net.URI;
import java.util.Map;
import java.util.Optional;

/** A request as the Functions host passes it: lower-case header names, each with one value. */
record FakeHostRequest<T>(HttpMethod method, String url, Map<String, String> headers, T body)
    implements HttpRequestMessage<T> {

  static <T> FakeHostRequest<Optional<T>> createPost(
      String path, Map<String, String> headers, T body) {
    return new FakeHostRequest<>(
        HttpMethod.POST, "https://app.test" + path, headers, Optional.ofNullable(body));
  }

  @Override
  public URI getUri() {
    return URI.create(url);
  }

  @Override
  public HttpMethod getHttpMethod() {
    return method;
  }

  @Override
  public Map<String, String> getHeaders() {
    return headers;
  }

  @Override
  public Map<String, String> getQueryParameters() {
    throw new UnsupportedOperationException("Signatures cover the raw query.");
  }

  @Override
  public T getBody() {
    return body;
  }

  @Override
  public HttpResponseMessage.Builder createResponseBuilder(HttpStatus status) {
    return new FakeHostResponse().status(status);
  }

  @Override
  public HttpResponseMessage.Builder createResponseBuilder(HttpStatusType status) {
    return new FakeHostResponse().status(status);
  }
}
