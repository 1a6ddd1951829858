locals {
  has_worker = var.handler != null

  all_functions = {
    ingress = { class = "LambdaIngress", timeout = 25, instances = var.ingress_instances }
    sweep   = { class = "LambdaSweep", timeout = 55, instances = var.sweep_instances }
    worker  = { class = "LambdaWorker", timeout = var.worker_timeout_seconds, instances = -1 }
  }

  functions     = { for role, settings in local.all_functions : role => settings if role != "worker" || local.has_worker }
  worker_queues = local.has_worker ? { events = aws_sqs_queue.events.arn, dead = aws_sqs_queue.dead.arn } : {}
}

resource "aws_cloudwatch_log_group" "function" {
  for_each          = local.functions
  name              = "/aws/lambda/${var.name}-${each.key}"
  retention_in_days = 30
}

resource "aws_lambda_function" "function" {
  for_each                       = local.functions
  function_name                  = "${var.name}-${each.key}"
  role                           = aws_iam_role.function[each.key].arn
  handler                        = "dev.belay.aws.${each.value.class}"
  runtime                        = "java25"
  filename                       = var.bundle
  source_code_hash               = filebase64sha256(var.bundle)
  timeout                        = each.value.timeout
  reserved_concurrent_executions = each.value.instances

  # Lambda allocates CPU in proportion to memory, and a cold start is CPU-bound.
  memory_size = 2048

  environment {
    variables = merge(
      {
        BELAY_CONFIG  = file(var.configuration)
        BELAY_SECRETS = aws_secretsmanager_secret.belay.arn
        QUEUE_URL     = aws_sqs_queue.events.url
      },
      each.key == "worker" ? { BELAY_HANDLER = var.handler } : {},
    )
  }

  dynamic "vpc_config" {
    for_each = length(var.subnet_ids) > 0 ? [1] : []

    content {
      subnet_ids         = var.subnet_ids
      security_group_ids = var.security_group_ids
    }
  }

  depends_on = [aws_iam_role_policy.function, aws_iam_role_policy_attachment.network]
}

# The worker function also records the DLQ's messages in the database.
resource "aws_lambda_event_source_mapping" "worker" {
  for_each                = local.worker_queues
  function_name           = aws_lambda_function.function["worker"].arn
  event_source_arn        = each.value
  batch_size              = 10
  function_response_types = ["ReportBatchItemFailures"]

  scaling_config {
    maximum_concurrency = each.key == "events" ? var.worker_instances : 2
  }
}

# A worker sends its key's next event to its own queue. Lambda detects that as a recursive loop, and by
# default stops it after 16 events. The recursion ends when the key's backlog is empty.
resource "aws_lambda_function_recursion_config" "worker" {
  count          = local.has_worker ? 1 : 0
  function_name  = aws_lambda_function.function["worker"].function_name
  recursive_loop = "Allow"
}

resource "aws_cloudwatch_event_rule" "sweep" {
  name                = "${var.name}-sweep"
  schedule_expression = "rate(1 minute)"
}

resource "aws_cloudwatch_event_target" "sweep" {
  rule = aws_cloudwatch_event_rule.sweep.name
  arn  = aws_lambda_function.function["sweep"].arn
}

resource "aws_lambda_permission" "sweep" {
  function_name = aws_lambda_function.function["sweep"].function_name
  action        = "lambda:InvokeFunction"
  principal     = "events.amazonaws.com"
  source_arn    = aws_cloudwatch_event_rule.sweep.arn
}

# The next minute's sweep does the same work, so a failed or delayed invocation can be dropped.
resource "aws_lambda_function_event_invoke_config" "sweep" {
  function_name                = aws_lambda_function.function["sweep"].function_name
  maximum_retry_attempts       = 0
  maximum_event_age_in_seconds = 60
}
