resource "azurerm_log_analytics_workspace" "belay" {
  name                = "${var.name}-logs"
  resource_group_name = local.group
  location            = local.location
  retention_in_days   = 30
}

resource "azurerm_application_insights" "belay" {
  name                = var.name
  resource_group_name = local.group
  location            = local.location
  workspace_id        = azurerm_log_analytics_workspace.belay.id
  application_type    = "java"
}

resource "azurerm_monitor_action_group" "operator" {
  name                = var.name
  short_name          = "belay"
  resource_group_name = local.group

  email_receiver {
    name          = "operator"
    email_address = var.operator_email
  }
}

locals {
  queue_alarm_defaults = {
    scope       = azurerm_servicebus_namespace.belay.id
    namespace   = "Microsoft.ServiceBus/namespaces"
    aggregation = "Minimum"
    window      = "PT15M"
    dimension   = "EntityName"
    values      = [azurerm_servicebus_queue.events.name]
  }

  edge_alarm_defaults = {
    scope       = azurerm_api_management.edge.id
    namespace   = "Microsoft.ApiManagement/service"
    aggregation = "Total"
    window      = "PT5M"
    metric      = "Requests"
    threshold   = 0
  }

  alarms = {
    backlog = merge(local.queue_alarm_defaults, {
      description = "Messages are waiting. The worker is down, or too slow."
      metric      = "ActiveMessages"
      threshold   = var.backlog_alarm
    })
    dead-letter-queue = merge(local.queue_alarm_defaults, {
      description = "Messages remain in the dead-letter queue. Belay did not send them, or the worker is down."
      metric      = "DeadletteredMessages"
      threshold   = 0
    })
    ingress-errors = merge(local.edge_alarm_defaults, {
      description = "Providers are receiving 5xx. Check the database; some providers do not retry."
      dimension   = "GatewayResponseCodeCategory"
      values      = ["5xx"]
    })
    throttled = merge(local.edge_alarm_defaults, {
      description = "Senders are receiving 429. If they are providers, increase requests_per_minute."
      dimension   = "GatewayResponseCode"
      values      = ["429"]
    })
  }
}

resource "azurerm_monitor_metric_alert" "alarm" {
  for_each            = local.alarms
  name                = "${var.name}-${each.key}"
  resource_group_name = local.group
  description         = each.value.description
  scopes              = [each.value.scope]
  window_size         = each.value.window
  severity            = 1

  criteria {
    metric_namespace = each.value.namespace
    metric_name      = each.value.metric
    aggregation      = each.value.aggregation
    operator         = "GreaterThan"
    threshold        = each.value.threshold

    dimension {
      name     = each.value.dimension
      operator = "Include"
      values   = each.value.values
    }
  }

  action {
    action_group_id = azurerm_monitor_action_group.operator.id
  }
}

resource "azurerm_monitor_scheduled_query_rules_alert_v2" "sweep" {
  name                    = "${var.name}-sweep"
  resource_group_name     = local.group
  location                = local.location
  description             = "No sweep has succeeded for 15 minutes, so retries are not being relayed."
  scopes                  = [azurerm_application_insights.belay.id]
  evaluation_frequency    = "PT5M"
  window_duration         = "PT15M"
  severity                = 1
  auto_mitigation_enabled = true

  criteria {
    query                   = "requests | where name has 'sweep' and tobool(success)"
    time_aggregation_method = "Count"
    operator                = "LessThan"
    threshold               = 1
  }

  action {
    action_groups = [azurerm_monitor_action_group.operator.id]
  }
}
