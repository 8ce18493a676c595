terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

variable "name" { type = string }
variable "root_id" { type = string }
variable "template" { type = string }

data "aws_organizations_organizational_units" "top_level" {
  parent_id = var.root_id
}

resource "aws_cloudformation_stack_set" "topic" {
  name             = "topic"
  permission_model = "SERVICE_MANAGED"
  template_body    = var.template
  parameters       = { Name = var.name }

  auto_deployment {
    enabled = true
  }
}

resource "aws_cloudformation_stack_set_instance" "topic" {
  stack_set_name            = aws_cloudformation_stack_set.topic.name
  stack_set_instance_region = "eu-west-1"

  deployment_targets {
    organizational_unit_ids = data.aws_organizations_organizational_units.top_level.children[*].id
  }
}
