# API Gateway -> Lambda ingress -> SQS -> Lambda worker, with a PostgreSQL event store.
# docs/guides/aws.md describes how to deploy it.

terraform {
  required_version = ">= 1.6"

  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = "~> 6.46"
    }
  }
}

provider "aws" {
  region = var.region
}

# Creates the secret without a value, so that the Terraform state contains no secret.
resource "aws_secretsmanager_secret" "belay" {
  name        = var.name
  description = "A JSON object of the variables that belay.yaml reads"
}
