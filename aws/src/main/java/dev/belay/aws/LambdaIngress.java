package dev.belay.aws;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import dev.belay.model.Answer;
import java.io.InputStream;
import java.io.OutputStream;
import tools.jackson.databind.json.JsonMapper;

/**
 * The Lambda handler behind API Gateway. It verifies, commits and relays an event, and then
 * responds.
 */
public final class LambdaIngress implements RequestStreamHandler {
  private final AwsBelay belay = AwsBelay.open();

  @Override
  public void handleRequest(InputStream input, OutputStream output, Context context) {
    var event = ApiGatewayEvent.parse(JsonMapper.shared().readTree(input));
    Answer response = belay.getHosted().receive(event.path(), event.request());
    JsonMapper.shared().writeValue(output, ApiGatewayEvent.formatResponse(response));
  }
}
