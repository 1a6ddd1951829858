# API Management -> Functions ingress -> Service Bus -> worker, with a PostgreSQL event store.
# docs/guides/azure.md describes how to deploy it.

terraform {
  required_version = ">= 1.6"

  required_providers {
    azurerm = {
      source  = "hashicorp/azurerm"
      version = "~> 4.74"
    }
  }
}

provider "azurerm" {
  features {}
  storage_use_azuread = true
}

data "azurerm_client_config" "current" {}

resource "azurerm_resource_group" "belay" {
  name     = var.name
  location = var.location
}

locals {
  group    = azurerm_resource_group.belay.name
  location = azurerm_resource_group.belay.location
  roles    = toset(["ingress", "worker"])
}

resource "azurerm_user_assigned_identity" "role" {
  for_each            = local.roles
  name                = "${var.name}-${each.key}"
  resource_group_name = local.group
  location            = local.location
}
