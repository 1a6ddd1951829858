package dev.belay.aws;

import static java.time.Duration.ofMillis;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import java.io.InputStream;
import java.io.OutputStream;

/**
 * The scheduled Lambda handler. It relays the remaining due deliveries and runs maintenance tasks.
 */
public final class LambdaSweep implements RequestStreamHandler {
  /** The time reserved for one last send and the commit of its result. */
  private static final long TIMEOUT_MARGIN_MILLIS = 8_000;

  private final AwsBelay belay = AwsBelay.open();

  @Override
  public void handleRequest(InputStream input, OutputStream output, Context context) {
    belay
        .getHosted()
        .sweep(ofMillis(Math.max(0, context.getRemainingTimeInMillis() - TIMEOUT_MARGIN_MILLIS)));
  }
}
