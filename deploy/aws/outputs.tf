output "url" {
  description = "The base URL for providers. Append the source's name."
  value       = "${aws_apigatewayv2_api.door.api_endpoint}/in/"
}

output "queue_url" {
  value = aws_sqs_queue.events.url
}

output "secret_arn" {
  value = aws_secretsmanager_secret.belay.arn
}

output "worker_policy" {
  description = "For the task role of a worker on ECS or Fargate."
  value       = data.aws_iam_policy_document.worker.json
}
