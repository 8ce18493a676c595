import { Arn, ArnFormat, aws_iam as iam, CfnResource, Lazy, Stack } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { isAccountId } from '../../contract/identifiers';
import { DeploymentDeclaration } from '../model/declarations';
import { ResolvedConfiguration } from '../model/resolved-configuration';
import { findReferencedConstructs } from '../model/tokens';
import { BoundTemplate } from '../template/bound-template';
import { formatRoleArn } from './arns';
import { getAssetArns } from './assets-resource';
import { RolePolicy } from './customized-roles';
import { computePolicyHash } from './deployment-policy-hash';
import { appendHashToLogicalId } from './lazy-resources';
import { suppressNagFindings } from './nag-suppressions';
import { buildDeploymentStatements, buildPolicyDocument, getRootStack, PolicyResources } from './provider/policies';
import { Provider } from './provider/provider';

/** Above this count, the policy grants whole buckets instead of single template objects. */
const MAX_TEMPLATE_OBJECT_ARNS = 5;
/** The constructs of a stack share the size limit of one role, so each gets at most an equal part of this count. */
const MAX_TEMPLATE_OBJECT_ARNS_PER_STACK = 20;

interface RenderedPolicy {
  readonly statements: iam.PolicyStatement[];
  readonly document: object;
  readonly hash: string;
}

/**
 * The provider's permissions for the templates, assets, roles and secrets of one `OrderedStackSets`.
 *
 * A change replaces the policy instead of updating it. CloudFormation deletes the old policy after the old cleanup resource, so the
 * provider keeps access to what a removed stack set uses until that stack set is deleted. During a rollback the same holds for the new policy.
 */
export class DeploymentPolicy {
  public readonly resource: CfnResource;

  private readonly stack: Stack;
  private readonly policiesByConfiguration = new WeakMap<ResolvedConfiguration, RenderedPolicy>();

  constructor(scope: Construct, id: string, provider: Provider, private readonly getConfiguration: () => ResolvedConfiguration) {
    this.stack = Stack.of(scope);
    this.resource = new RolePolicy(scope, id, provider.role, () => this.statements, {
      policyName: Lazy.uncachedString({ produce: () => `StackSets${this.policy.hash}` }),
      policyDocument: Lazy.uncachedAny({ produce: () => this.policy.document }),
    });
    appendHashToLogicalId(this.resource, () => this.policy.hash);
    suppressNagFindings(this.resource, 'deploymentPolicy');
  }

  public get statements(): iam.PolicyStatement[] {
    return this.policy.statements;
  }

  private get policy(): RenderedPolicy {
    const configuration = this.getConfiguration();
    const policy = this.policiesByConfiguration.get(configuration) ?? renderPolicy(this.stack, configuration);
    this.policiesByConfiguration.set(configuration, policy);
    return policy;
  }
}

function renderPolicy(stack: Stack, configuration: ResolvedConfiguration): RenderedPolicy {
  const statements = buildDeploymentStatements(stack, collectPolicyResources(stack, configuration));
  return { statements, document: buildPolicyDocument(statements), hash: computePolicyHash(stack, configuration, statements) };
}

function collectPolicyResources(stack: Stack, { stackSets, declaration }: ResolvedConfiguration): PolicyResources {
  const templates = stackSets.flatMap((stackSet) => [stackSet.boundTemplate ?? [], stackSet.boundRoleTemplate ?? []].flat());
  return {
    templateArns: getTemplateArns(stack, templates, declaration.constructCount),
    ...getAssetArns(stack, stackSets),
    administrationRoleArns: stackSets.flatMap((stackSet) => stackSet.administrationRoleArn ?? []),
    // The plan resource resolves account names, but it depends on this policy. An account name therefore needs a wildcard.
    outputRoleArns: declaration.outputs.map(({ account, roleName }) => formatRoleArn(stack, isAccountId(account) ? account : '*', roleName)),
    ...getGateArns(stack, declaration),
    secretArns: stackSets.flatMap((stackSet) => Object.values(stackSet.secretParameters ?? {}).map((secret) => secret._formatArn(stack))),
    protectedStackArns: stackSets.some((stackSet) => stackSet.terminationProtection) ? [getRootStack(stack).stackId] : [],
  };
}

function getGateArns(stack: Stack, declaration: DeploymentDeclaration): Pick<PolicyResources, 'alarmArns' | 'alarmRoleArns' | 'calendarArns'> {
  const { stages = [], changeCalendars = [], alarmRoleName } = declaration;
  const alarmArns = stages.flatMap((stage) => stage.alarmArns);
  const formatAlarmRoleArn = (arn: string): string => formatRoleArn(stack, Arn.split(arn, ArnFormat.COLON_RESOURCE_NAME).account!, alarmRoleName);
  return {
    alarmArns,
    alarmRoleArns: alarmRoleName ? alarmArns.map(formatAlarmRoleArn) : [],
    calendarArns: changeCalendars.map((name) => (name.startsWith('arn:') ? name : stack.formatArn({ service: 'ssm', resource: 'document', resourceName: name }))),
  };
}

function getTemplateArns(stack: Stack, templates: BoundTemplate[], constructCount: number): string[] {
  const objectArns = deduplicateArns(stack, templates.map((template) => template.objectArn));
  if (objectArns.length <= Math.min(MAX_TEMPLATE_OBJECT_ARNS, MAX_TEMPLATE_OBJECT_ARNS_PER_STACK / constructCount)) return objectArns;
  return deduplicateArns(stack, templates.map((template) => template.bucketObjectsArn ?? template.objectArn));
}

/**
 * Compares `arns` by resolved value, because each asset has a different token for the same bucket.
 * It also compares the referenced constructs, because buckets in two other stacks can have the same logical id.
 */
function deduplicateArns(stack: Stack, arns: string[]): string[] {
  const getKey = (arn: string): string => JSON.stringify([stack.resolve(arn), [...findReferencedConstructs(arn)].map(({ node }) => node.path)]);
  return [...new Map(arns.map((arn) => [getKey(arn), arn])).values()];
}
