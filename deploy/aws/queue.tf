locals {
  suffix             = var.fifo ? ".fifo" : ""
  visibility_seconds = 6 * var.worker_timeout_seconds
  retention_seconds  = 1209600 # 14 days, the maximum
}

resource "aws_sqs_queue" "events" {
  name                       = "${var.name}${local.suffix}"
  fifo_queue                 = var.fifo
  deduplication_scope        = var.fifo ? "messageGroup" : null
  fifo_throughput_limit      = var.fifo ? "perMessageGroupId" : null
  max_message_size           = 1048576
  message_retention_seconds  = local.retention_seconds
  visibility_timeout_seconds = local.visibility_seconds
  sqs_managed_sse_enabled    = true

  # Belay's retry schedule decides when to dead-letter. This limit applies if a worker cannot run at all.
  redrive_policy = jsonencode({
    deadLetterTargetArn = aws_sqs_queue.dead.arn
    maxReceiveCount     = 20
  })
}

resource "aws_sqs_queue" "dead" {
  name                       = "${var.name}-dead${local.suffix}"
  fifo_queue                 = var.fifo
  max_message_size           = 1048576
  message_retention_seconds  = local.retention_seconds
  visibility_timeout_seconds = local.visibility_seconds
  sqs_managed_sse_enabled    = true
}
