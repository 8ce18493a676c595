import type { ParameterConstraints } from '../../lib/config/yaml/parameter-constraints';

export interface ParameterDefinition extends ParameterConstraints {
  readonly Default?: unknown;
  readonly NoEcho?: boolean | string;
  readonly Description?: string;
}

interface ResourceDefinition {
  readonly Type: string;
  readonly Properties?: Record<string, any>;
  readonly Condition?: string;
  readonly DependsOn?: string | string[];
  readonly DeletionPolicy?: string;
  readonly UpdateReplacePolicy?: string;
  readonly Metadata?: Record<string, any>;
}

export interface OutputDefinition {
  readonly Value: unknown;
  readonly Condition?: string;
  readonly Export?: { readonly Name: unknown };
}

export interface Template {
  readonly Description?: string;
  readonly Transform?: unknown;
  readonly Parameters?: Record<string, ParameterDefinition>;
  readonly Mappings?: Record<string, Record<string, Record<string, unknown>>>;
  readonly Rules?: Record<string, unknown>;
  readonly Conditions?: Record<string, unknown>;
  readonly Resources: Record<string, ResourceDefinition>;
  readonly Outputs?: Record<string, OutputDefinition>;
}

/** An evaluated output, as DescribeStacks shows it. */
export interface StackOutput {
  readonly OutputKey: string;
  readonly OutputValue: string;
  readonly ExportName?: string;
}

/** The failure of a stack operation. The message imitates CloudFormation's status reason. */
export class StackFailure extends Error {}
