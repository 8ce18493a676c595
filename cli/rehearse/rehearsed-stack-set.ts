import { StackSetDefinitionSpec } from '../../lambda/api';

/** The properties that a rehearsal needs from an ordered or a native stack set. */
export interface RehearsedStackSet extends Pick<StackSetDefinitionSpec, 'name' | 'parameters' | 'secretParameters'> {
  readonly templateUrl?: string;
  readonly templateBody?: string;
  readonly overrides: Record<string, string>[];
  /** The names or ARNs of the execution and administration roles of a self-managed stack set. */
  readonly roles: string[];
}

export function convertOrderedStackSet(definition: StackSetDefinitionSpec): RehearsedStackSet {
  return {
    name: definition.name,
    templateUrl: definition.template.url,
    parameters: definition.parameters,
    secretParameters: definition.secretParameters,
    overrides: definition.overrides.map((override) => override.parameters),
    roles: definition.permissionModel === 'SELF_MANAGED' ? [definition.executionRoleName!, definition.administrationRoleArn!] : [],
  };
}

/** `properties` are the resolved properties of an `AWS::CloudFormation::StackSet`. */
export function convertNativeStackSet(properties: Record<string, any>): RehearsedStackSet {
  return {
    name: properties.StackSetName,
    templateUrl: properties.TemplateURL,
    templateBody: properties.TemplateBody,
    parameters: convertParameters(properties.Parameters),
    secretParameters: {},
    overrides: getListOrEmpty(properties.StackInstancesGroup).map((group) => convertParameters(group.ParameterOverrides)),
    roles: [properties.ExecutionRoleName, properties.AdministrationRoleARN].filter(Boolean),
  };
}

/** Lists the ids in the field `targetField` of each instance group of an `AWS::CloudFormation::StackSet`. */
export function listNativeTargets(properties: Record<string, any>, targetField: 'Accounts' | 'OrganizationalUnitIds'): string[] {
  return getListOrEmpty(properties.StackInstancesGroup).flatMap((group) => getListOrEmpty(group.DeploymentTargets?.[targetField]));
}

function convertParameters(parameters: unknown): Record<string, string> {
  return Object.fromEntries(getListOrEmpty(parameters).map(({ ParameterKey, ParameterValue }) => [ParameterKey, ParameterValue]));
}

/** A list property can be undefined, or a single unknown that represents the whole list. */
function getListOrEmpty(value: unknown): any[] {
  return Array.isArray(value) ? value : [];
}
