resource "aws_sns_topic" "alarms" {
  name = "${var.name}-alarms"
}

resource "aws_sns_topic_subscription" "operator" {
  topic_arn = aws_sns_topic.alarms.arn
  protocol  = "email"
  endpoint  = var.operator_email
}

# Belay's dead letters are stored in the database, not in the DLQ, so this metric counts them in the log.
resource "aws_cloudwatch_log_metric_filter" "trouble" {
  for_each       = local.functions
  name           = "${var.name}-${each.key}-trouble"
  log_group_name = aws_cloudwatch_log_group.function[each.key].name
  pattern        = "?\"a dead letter\" ?\"Broker unavailable\""

  metric_transformation {
    namespace = "Belay/${var.name}"
    name      = "Trouble"
    value     = "1"
  }
}

locals {
  alarms = merge(
    {
      door = {
        description = "Webhook requests are receiving 5xx responses"
        namespace   = "AWS/ApiGateway", metric = "5xx", statistic = "Sum", above = 0
        dimensions  = { ApiId = aws_apigatewayv2_api.door.id }
      }
      backlog = {
        description = "A message has waited for a worker for 15 minutes"
        namespace   = "AWS/SQS", metric = "ApproximateAgeOfOldestMessage", statistic = "Maximum", above = 900
        dimensions  = { QueueName = aws_sqs_queue.events.name }
      }
      dlq = {
        description = "The DLQ has messages that are not being recorded in the database"
        namespace   = "AWS/SQS", metric = "ApproximateAgeOfOldestMessage", statistic = "Maximum", above = 300
        dimensions  = { QueueName = aws_sqs_queue.dead.name }
      }
      trouble = {
        description = "There is a new dead letter, or sending to SQS fails. Run belay status"
        namespace   = "Belay/${var.name}", metric = "Trouble", statistic = "Sum", above = 0
        dimensions  = {}
      }
    },
    {
      for role in keys(local.functions) : role => {
        description = "The ${role} function is failing"
        namespace   = "AWS/Lambda", metric = "Errors", statistic = "Sum", above = 0
        dimensions  = { FunctionName = "${var.name}-${role}" }
      }
    },
  )
}

resource "aws_cloudwatch_metric_alarm" "alarm" {
  for_each            = local.alarms
  alarm_name          = "${var.name}-${each.key}"
  alarm_description   = each.value.description
  namespace           = each.value.namespace
  metric_name         = each.value.metric
  dimensions          = each.value.dimensions
  statistic           = each.value.statistic
  comparison_operator = "GreaterThanThreshold"
  threshold           = each.value.above
  period              = 300
  evaluation_periods  = 1
  treat_missing_data  = "notBreaching"
  alarm_actions       = [aws_sns_topic.alarms.arn]
}

resource "aws_cloudwatch_metric_alarm" "no_sweep" {
  alarm_name          = "${var.name}-no-sweep"
  alarm_description   = "The sweep has not run for ten minutes"
  namespace           = "AWS/Lambda"
  metric_name         = "Invocations"
  dimensions          = { FunctionName = aws_lambda_function.function["sweep"].function_name }
  statistic           = "Sum"
  comparison_operator = "LessThanThreshold"
  threshold           = 1
  period              = 600
  evaluation_periods  = 1
  treat_missing_data  = "breaching"
  alarm_actions       = [aws_sns_topic.alarms.arn]
}
