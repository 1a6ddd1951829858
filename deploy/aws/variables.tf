variable "name" {
  description = "The prefix of every resource name."
  type        = string
  default     = "belay"
}

variable "region" {
  type = string
}

variable "configuration" {
  description = "The path of belay.yaml. It reads the queue's URL from $${QUEUE_URL}, and holds no secret."
  type        = string

  validation {
    condition     = length(file(var.configuration)) <= 3500
    error_message = "Lambda limits environment variables to 4 KB in total. Shorten the file, or put its text in the secret as BELAY_CONFIG and pass an empty file here."
  }
}

variable "bundle" {
  description = "The zip file that mvn package creates, with your handler's jars added to lib/."
  type        = string
  default     = "../../aws/target/belay-lambda.zip"
}

variable "handler" {
  description = "The class of your Handler or TransactionalHandler. Null if the worker runs elsewhere, such as on ECS."
  type        = string
  default     = null
}

variable "fifo" {
  type    = bool
  default = true
}

variable "subnet_ids" {
  description = "Private subnets that reach the database, SQS and Secrets Manager. Empty for a database on the internet."
  type        = list(string)
  default     = []
}

variable "security_group_ids" {
  type    = list(string)
  default = []
}

variable "requests_per_second" {
  description = "The rate limit above which API Gateway responds with 429. The burst limit is twice this value."
  type        = number
  default     = 200
}

variable "ingress_instances" {
  description = "Reserved concurrency, which is also the maximum; -1 reserves none. Each instance holds a few database connections."
  type        = number
  default     = 20

  validation {
    condition     = var.ingress_instances == -1 || var.ingress_instances >= 1
    error_message = "ingress_instances must be 1 or more, or -1 to reserve none. With 0, Lambda rejects every request."
  }
}

variable "sweep_instances" {
  description = "Reserved concurrency of the sweep; -1 reserves none."
  type        = number
  default     = 1

  validation {
    condition     = var.sweep_instances == -1 || var.sweep_instances >= 1
    error_message = "sweep_instances must be 1 or more, or -1 to reserve none. With 0, the sweep never runs."
  }
}

variable "worker_instances" {
  description = "The maximum number of concurrent workers, from 2 to 1000."
  type        = number
  default     = 5
}

variable "worker_timeout_seconds" {
  description = "The timeout of a whole batch. Set it well above the handler's timeout."
  type        = number
  default     = 60
}

variable "operator_email" {
  description = "The recipient of alarm notifications."
  type        = string
}
