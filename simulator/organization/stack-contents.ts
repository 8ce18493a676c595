import { getSectionEntries } from '../../lib/config/yaml/template-structure';
import type { InstanceLocation } from '../instance-location';
import {
  ASSUMED_VALUE, EvaluationContext, Evaluator, expandLoops, getCreationOrder, getMacros, isAssumed, ParameterValues, resolveSsmParameters,
  StackFailure, StackOutput, Template,
} from '../template';
import { ALARM_TYPES, formatAlarmArn } from './alarms';
import { Environment, Environments, EXPORT, getNameKey, SSM_PARAMETER } from './environments';
import { SimulationOptions } from './options';

const NAME_PROPERTIES: Record<string, string> = {
  [SSM_PARAMETER]: 'Name',
  ...Object.fromEntries(Object.keys(ALARM_TYPES).map((type) => [type, 'AlarmName'])),
  'AWS::IAM::Role': 'RoleName',
  'AWS::S3::Bucket': 'BucketName',
  'AWS::SNS::Topic': 'TopicName',
  'AWS::SQS::Queue': 'QueueName',
};

/** A resource whose physical name must be unique. */
interface NamedResource {
  readonly logicalId: string;
  readonly type: string;
  readonly name: string;
  readonly key: string;
  readonly retained: boolean;
  /** The value, if the resource is an SSM parameter. */
  readonly value?: string;
  /** The trust policy, if the resource is a role. */
  readonly trustPolicy?: unknown;
}

/** The result of evaluating a template in one account and region. */
export interface StackContents {
  readonly namedResources: NamedResource[];
  /** The `getNameKey()` of each resource and export whose condition is unknown. These satisfy readers, and conflict with no other name. */
  readonly possibleNameKeys: string[];
  readonly outputs: StackOutput[];
  readonly imports: string[];
  /** Names and values read through SSM-typed parameters. */
  readonly ssmParameters: Array<[string, string | undefined]>;
  /** Names and values read through `{{resolve:ssm}}`. */
  readonly ssmReferences: Array<[string, string | undefined]>;
}

interface StackIdentity extends InstanceLocation {
  readonly partition: string;
  readonly stackName: string;
  readonly stackId: string;
}

interface Resource {
  readonly type: string;
  /** Contains `ASSUMED_VALUE` if AWS generates the name. */
  readonly name: string;
  readonly properties: Record<string, any>;
}

const creationOrders = new WeakMap<Template, string[]>();

/** Evaluates `template` with the current SSM parameters and exports in `environments`, which it does not modify. */
export function evaluateStack(
  stack: StackIdentity, template: Template, parameters: ParameterValues, environments: Environments, options: SimulationOptions,
): StackContents {
  return new StackEvaluation(stack, environments, options).evaluateTemplate(template, parameters);
}

class StackEvaluation {
  private readonly contents: StackContents = {
    namedResources: [], possibleNameKeys: [], outputs: [], imports: [], ssmParameters: [], ssmReferences: [],
  };
  private readonly resources = new Map<string, Resource>();
  private readonly environment: Environment;

  constructor(private readonly stack: StackIdentity, private readonly environments: Environments, private readonly options: SimulationOptions) {
    this.environment = environments.getEnvironment(stack);
  }

  public evaluateTemplate(source: Template, providedParameters: ParameterValues): StackContents {
    const { contents, options: { onAssumption } } = this;
    const parameters = resolveSsmParameters(source, providedParameters, (name) => this.readSsmParameter(name, contents.ssmParameters));
    const template = expandLoops(source, (collection) => new Evaluator(this.createContext(source, parameters)).evaluate(collection));
    const context = this.createContext(template, parameters);
    const evaluator = new Evaluator(context);

    for (const logicalId of creationOrders.getOrInsertComputed(template, getCreationOrder)) {
      const definition = template.Resources[logicalId];
      const isIncluded = evaluator.isIncluded(definition);
      if (isIncluded) this.addResource(logicalId, definition, evaluator.evaluate(definition.Properties ?? {}) ?? {});
      if (isIncluded === undefined) this.addPossibleName(definition.Type, context, definition.Properties?.[NAME_PROPERTIES[definition.Type]]);
    }
    for (const [key, output] of getSectionEntries(template.Outputs)) {
      const isIncluded = evaluator.isIncluded(output);
      if (isIncluded) contents.outputs.push(evaluator.evaluateOutput(key, output));
      if (isIncluded !== undefined) continue;
      contents.outputs.push({ OutputKey: key, OutputValue: ASSUMED_VALUE });
      this.addPossibleName(EXPORT, context, output.Export?.Name);
    }
    getMacros(template).forEach((name) => onAssumption?.('macro', name));
    Object.keys(template.Rules ?? {}).forEach((name) => onAssumption?.('rule', name));
    return contents;
  }

  private createContext(template: Template, parameters: ParameterValues): EvaluationContext {
    const { stack, resources } = this;
    const { partition, account, region, stackName, stackId } = stack;
    return {
      partition,
      account,
      region,
      stackName,
      stackId,
      template,
      parameters,
      allowsUnknownConditions: true,
      assumedAccountId: this.options.isAssumedAccount?.(account) ? account : undefined,
      onAssumption: this.options.onAssumption,
      ssmParameter: (name) => this.readOwnSsmParameter(name) ?? this.readSsmParameter(name, this.contents.ssmReferences),
      // `resources` lacks a resource whose condition is unknown, and may lack one whose logical id is computed.
      ref: (logicalId) => resources.has(logicalId) ? resolveRef(resources.get(logicalId)!, stack) : ASSUMED_VALUE,
      getAtt: (logicalId, attribute) => resources.has(logicalId) ? getAttribute(resources.get(logicalId)!, attribute, stack) : ASSUMED_VALUE,
      importValue: (name) => this.importValue(name),
    };
  }

  private addResource(logicalId: string, definition: Template['Resources'][string], properties: Record<string, any>): void {
    const { stack, options } = this;
    // Only a template with a macro can have a resource whose Type is not a string.
    const type = String(definition.Type);
    const errorMessage = options.checkResource?.(type, properties, { account: stack.account, region: stack.region });
    if (errorMessage) throw createResourceFailure({ logicalId, type }, errorMessage);
    if (!(type in NAME_PROPERTIES)) options.onAssumption?.('resourceType', type);

    const name = String(properties[NAME_PROPERTIES[type]] ?? `${stack.stackName}-${logicalId}-${ASSUMED_VALUE}`);
    this.resources.set(logicalId, { type, name, properties });
    // The real value of an assumed name may differ in each stack, so it is not required to be unique.
    // An alarm with a generated name is still recorded, so that DescribeAlarms finds it by the name that Ref returns.
    if (isAssumed(name) && !(type in ALARM_TYPES && properties.AlarmName === undefined)) return;
    const retained = String(definition.DeletionPolicy).startsWith('Retain');
    const value = type === SSM_PARAMETER ? String(properties.Value) : undefined;
    const trustPolicy = properties.AssumeRolePolicyDocument;
    this.contents.namedResources.push({ logicalId, type, name, key: getNameKey(type, name, stack), retained, trustPolicy, value });
  }

  /** Records the name of an entry whose condition is unknown. The entry may be absent on AWS, so `nameExpression` must not fail the stack. */
  private addPossibleName(type: string, context: EvaluationContext, nameExpression: unknown): void {
    const evaluator = new Evaluator({ ...context, importValue: () => ASSUMED_VALUE, ssmParameter: () => ASSUMED_VALUE });
    try {
      const name = String(evaluator.evaluate(nameExpression ?? ASSUMED_VALUE));
      if (!isAssumed(name)) this.contents.possibleNameKeys.push(getNameKey(type, name, this.stack));
    } catch (error) {
      if (!(error instanceof StackFailure)) throw error;
    }
  }

  /** Returns the value of the SSM parameter `name` if a resource that precedes the reader in this stack creates it. */
  private readOwnSsmParameter(name: string): string | undefined {
    return this.contents.namedResources.find((resource) => resource.type === SSM_PARAMETER && resource.name === name)?.value;
  }

  private readSsmParameter(name: string, reads: StackContents['ssmParameters']): string | undefined {
    const parameter = this.environment.getParameter(name);
    if (parameter?.secure) throw new StackFailure(`Parameters [${name}] referenced by template have types not supported by CloudFormation.`);
    reads.push([name, parameter?.value]);
    return parameter?.value ?? this.assumeIfPossible(SSM_PARAMETER, name);
  }

  private importValue(name: string): string | undefined {
    const value = this.environment.getExport(name);
    if (value !== undefined) this.contents.imports.push(name);
    return value ?? this.assumeIfPossible(EXPORT, name);
  }

  private assumeIfPossible(type: string, name: string): string | undefined {
    return this.environments.mayExist(getNameKey(type, name, this.stack)) ? ASSUMED_VALUE : undefined;
  }
}

/** Formats a resource's failure as the StatusReason of a stack instance. */
export function createResourceFailure(resource: { logicalId: string; type: string }, reason: string): StackFailure {
  return new StackFailure(`ResourceLogicalId:${resource.logicalId}, ResourceType:${resource.type}, ResourceStatusReason:${reason}.`);
}

function resolveRef(resource: Resource, stack: StackIdentity): string {
  if (resource.type === 'AWS::SNS::Topic') return formatResourceArn(resource, stack);
  if (resource.type === 'AWS::SQS::Queue') return `https://sqs.${stack.region}.amazonaws.com/${stack.account}/${resource.name}`;
  return resource.name;
}

function getAttribute(resource: Resource, attribute: string, stack: StackIdentity): unknown {
  if (attribute.endsWith('Arn')) return formatResourceArn(resource, stack);
  if (attribute === NAME_PROPERTIES[resource.type]) return resource.name;
  return resource.properties[attribute] ?? `${ASSUMED_VALUE}.${attribute}`;
}

function formatResourceArn({ type, name }: Resource, { partition, account, region }: StackIdentity): string {
  if (type === 'AWS::IAM::Role') return `arn:${partition}:iam::${account}:role/${name}`;
  if (type in ALARM_TYPES) return formatAlarmArn(name, { account, region });
  if (type === 'AWS::S3::Bucket') return `arn:${partition}:s3:::${name}`;
  return `arn:${partition}:${type.split('::')[1]?.toLowerCase()}:${region}:${account}:${name}`;
}
