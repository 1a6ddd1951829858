package dev.belay.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.net.URI;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;

/**
 * Loads the SDK's classes by sending one message to an in-memory HTTP client. The first real send
 * has a timeout of under two seconds, and would otherwise spend most of that time on class loading.
 */
final class SdkWarmUp implements SdkHttpClient, ExecutableHttpRequest {
  private SdkWarmUp() {}

  static void loadSdkClasses() {
    try (SqsClient client =
        SqsClient.builder()
            .httpClient(new SdkWarmUp())
            .region(Region.US_EAST_1)
            .endpointOverride(URI.create("http://127.0.0.1"))
            .credentialsProvider(
                StaticCredentialsProvider.create(AwsBasicCredentials.create("none", "none")))
            .build()) {
      client.sendMessageBatch(request ->
          request
              .queueUrl("none")
              .entries(SendMessageBatchRequestEntry.builder().id("0").messageBody("-").build()));
    }
  }

  @Override
  public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
    return this;
  }

  @Override
  public HttpExecuteResponse call() {
    return HttpExecuteResponse.builder()
        .response(SdkHttpResponse.builder().statusCode(200).build())
        .responseBody(AbortableInputStream.create(new ByteArrayInputStream("{}".getBytes(UTF_8))))
        .build();
  }

  @Override
  public void abort() {}

  @Override
  public void close() {}
}
