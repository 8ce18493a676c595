import { computeHash } from '../../lib/contract/hash';
import { CUSTOM_ROLE_PREFIX, OWNER_TAG, TemplateSource } from '../../lib/contract/resource-properties';
import { StackSetDefinitionSpec } from './specs';

/** The inputs of CreateStackSet and UpdateStackSet that affect the stacks of a stack set. */
export type Definition = Pick<StackSetDefinitionSpec,
  | 'template' | 'parameters' | 'secretParameters' | 'noEcho' | 'capabilities' | 'description' | 'tags'
  | 'administrationRoleArn' | 'executionRoleName' | 'executionRoleTemplate'>;

export interface AutoDeployment {
  readonly retainStacks: boolean;
  /** Stack set ARNs. */
  readonly dependsOn: string[];
}

/** AWS returns this in place of a NoEcho value. As a parameter value of a `Definition`, it means UsePreviousValue. */
export const MASKED_VALUE = '****';

/** As the template of a `Definition`, it means UsePreviousTemplate. */
export const PREVIOUS_TEMPLATE: TemplateSource = { url: '', version: 'previous' };

/** Returns the names of the NoEcho values among `values`, which AWS has returned. */
export function listMaskedNames(values: Record<string, string>): string[] {
  return Object.keys(values).filter((name) => values[name] === MASKED_VALUE);
}

/** The result of DescribeStackSet. */
export interface LiveStackSet {
  readonly id: string;
  readonly arn: string;
  readonly permissionModel: string;
  readonly templateBody: string;
  readonly parameters: Record<string, string>;
  readonly capabilities: string[];
  readonly description?: string;
  readonly tags: Record<string, string>;
  readonly administrationRoleArn?: string;
  readonly executionRoleName?: string;
  readonly autoDeployment?: AutoDeployment;
  readonly managedExecution: boolean;
}

/** A hash of each part of a definition. */
export type DefinitionHashes = Record<'template' | 'parameters' | 'secrets' | 'settings', string>;

/** Differs from every computed hash. */
export const UNKNOWN_HASH = 'unknown';
export const UNKNOWN_DEFINITION_HASHES: DefinitionHashes = {
  template: UNKNOWN_HASH, parameters: UNKNOWN_HASH, secrets: UNKNOWN_HASH, settings: UNKNOWN_HASH,
};

/**
 * The definition that was last sent to AWS. A request cannot be compared with the result of DescribeStackSet, because AWS masks
 * NoEcho values, fills in defaults and replaces some characters of the template. So each is compared with its own earlier hash.
 */
export interface AppliedDefinition {
  readonly requestHashes: DefinitionHashes;
  /** The result of `computeObservedHash` after the request. Absent until the stack set has been described. */
  readonly observedHash?: string;
  /** The result of `computeExecutionRoleHash` for the custom execution role that was last sent. See controller/execution-role.ts. */
  readonly executionRoleHash?: string;
}

/** `externalChange`: someone else changed the stack set. `unknown`: there is no record of the definition that it has. */
export type DefinitionChange = keyof DefinitionHashes | 'externalChange' | 'unknown';

/** Returns the id of the CloudFormation stack that manages `live`, if any. */
export function getOwnerStackId(live: Pick<LiveStackSet, 'tags'>): string | undefined {
  return live.tags[OWNER_TAG];
}

export function withOwnerTag(definition: Definition, stackId: string): Definition {
  return { ...definition, tags: { ...definition.tags, [OWNER_TAG]: stackId } };
}

/** Returns the name of the custom execution role of a service-managed stack set, if it has one. */
export function getCustomRoleName({ permissionModel, executionRoleName }: LiveStackSet): string | undefined {
  return permissionModel === 'SERVICE_MANAGED' && executionRoleName?.startsWith(CUSTOM_ROLE_PREFIX) ? executionRoleName : undefined;
}

/** The version of an asset is the hash of its content, so a different bucket is not a change. */
function getIdentity(source: TemplateSource | undefined): unknown {
  return source && [source.url.split('/').pop(), source.version];
}

/** The role template of `definition` must have its `version`. */
export function computeExecutionRoleHash({ executionRoleName, executionRoleTemplate }: Definition): string {
  return computeHash([executionRoleName, getIdentity(executionRoleTemplate)]);
}

/** Each template of `definition` must have its `version`. `secretValues` maps the names of the secret parameters to their values. */
export function computeDefinitionHashes(definition: Definition, secretValues: Record<string, string>): DefinitionHashes {
  const { template, capabilities, description, tags, administrationRoleArn, executionRoleName, executionRoleTemplate } = definition;
  return {
    template: computeHash(getIdentity(template)),
    parameters: computeHash(definition.parameters),
    secrets: computeSecretsHash(tags[OWNER_TAG], secretValues),
    settings: computeHash([capabilities.toSorted(), description, tags, administrationRoleArn, executionRoleName, getIdentity(executionRoleTemplate)]),
  };
}

export function computeSecretsHash(stackId: string, secretValues: Record<string, string>): string {
  return computeHash([stackId, secretValues]);
}

export function computeObservedHash(live: LiveStackSet): string {
  const { templateBody, parameters, capabilities, description, tags, administrationRoleArn, executionRoleName } = live;
  return computeHash([templateBody, parameters, capabilities.toSorted(), description, tags, administrationRoleArn, executionRoleName]);
}

/** Returns the parts in which `desired` differs from `applied`. Detects an external change only if `live` is given. */
export function listDefinitionChanges(desired: DefinitionHashes, applied: AppliedDefinition | undefined, live?: LiveStackSet): DefinitionChange[] {
  if (!applied || applied.requestHashes.template === UNKNOWN_HASH) return ['unknown'];
  const changedParts = (Object.keys(desired) as (keyof DefinitionHashes)[]).filter((part) => desired[part] !== applied.requestHashes[part]);
  const isExternallyChanged = live && applied.observedHash !== undefined && applied.observedHash !== computeObservedHash(live);
  return isExternallyChanged ? [...changedParts, 'externalChange'] : changedParts;
}

export function isSameAutoDeployment(a: AutoDeployment | undefined, b: AutoDeployment | undefined): boolean {
  const [first, second] = [a, b].map((settings) => computeHash(settings && [settings.retainStacks, settings.dependsOn.toSorted()]));
  return first === second;
}
