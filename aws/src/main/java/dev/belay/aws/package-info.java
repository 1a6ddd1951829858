/** SQS destinations and workers, and AWS Lambda functions. */
@NullMarked
package dev.belay.aws;

import org.jspecify.annotations.NullMarked;
