import * as cfn from '@aws-sdk/client-cloudformation';
import { StackSetCallOptions } from '../../lib/contract/resource-properties';
import { AutoDeployment, Definition, getCustomRoleName, LiveStackSet, MASKED_VALUE, PREVIOUS_TEMPLATE } from '../model/definition';
import { ignoreErrors, isAccessDeniedError } from '../model/errors';
import { Action, hasAccountLimit, hasSequentialRegions, Operation, OperationTargets } from '../model/operation';
import { OverrideValues } from '../model/overrides';
import { STACK_SET_NOT_FOUND, StackSetReader } from './stack-set-reader';

/** An import changes no resource, so the user's limits do not apply, and a failed stack must not cancel the others. */
const IMPORT_PREFERENCES: cfn.StackSetOperationPreferences = {
  MaxConcurrentPercentage: 100, FailureTolerancePercentage: 100, ConcurrencyMode: 'SOFT_FAILURE_TOLERANCE',
};
const SERIAL_PREFERENCES = { MaxConcurrentCount: 1, FailureToleranceCount: 0, RegionConcurrencyType: 'SEQUENTIAL' } as const;

/** The inputs of an operation, other than its targets. */
export interface OperationPayload {
  /** Its `parameters` include the values of the secret parameters. Absent in a removal. */
  readonly definition?: Definition;
  readonly autoDeployment?: AutoDeployment;
  readonly valuesByOverridesId: Record<string, OverrideValues>;
  readonly regionOrder: string[];
  /** The number of accounts that may fail before AWS starts no more. Used if the operation preferences set no tolerance. */
  readonly defaultFailureTolerance: number;
}

/** The read and write calls of the StackSets API, for one stack set. */
export class StackSetWriter extends StackSetReader {
  constructor(client: cfn.CloudFormationClient, private readonly callOptions: StackSetCallOptions) {
    super(client, callOptions);
  }

  public async createStackSet(clientRequestToken: string, payload: OperationPayload): Promise<void> {
    await this.client.send(new cfn.CreateStackSetCommand({
      ...this.stackSetInput,
      ...buildDefinitionInput(payload.definition!),
      ...buildRoleInput(payload.definition!),
      ClientRequestToken: clientRequestToken,
      PermissionModel: this.callOptions.permissionModel,
      AutoDeployment: this.buildAutoDeploymentInput(payload.autoDeployment),
      // Managed execution runs operations on disjoint instances concurrently, such as one for each group of overrides.
      ManagedExecution: { Active: true },
    }));
  }

  /** Returns the id that AWS gave the operation. */
  public async startOperation({ id, action }: Operation, payload: OperationPayload, live: LiveStackSet): Promise<string> {
    const input = { ...this.stackSetInput, OperationId: id, OperationPreferences: this.buildPreferencesInput(action, payload) };
    return (await this.detectDeletedStackSet(this.sendAction(action, input, payload, live))).OperationId ?? id;
  }

  /** Ignores the error with which AWS rejects stopping an operation that is queued or has just ended. */
  public async stopOperation(operationId: string): Promise<void> {
    const command = new cfn.StopStackSetOperationCommand({ ...this.stackSetInput, OperationId: operationId });
    await ignoreErrors(['InvalidOperationException', 'OperationNotFoundException', STACK_SET_NOT_FOUND], this.detectDeletedStackSet(this.client.send(command)));
  }

  public async deleteStackSet(): Promise<void> {
    await ignoreErrors([STACK_SET_NOT_FOUND], this.detectDeletedStackSet(this.client.send(new cfn.DeleteStackSetCommand(this.stackSetInput))));
  }

  /** A deleted stack set has no owner tag, so IAM denies the write `call` before AWS can report that the stack set does not exist. */
  private async detectDeletedStackSet<T>(call: Promise<T>): Promise<T> {
    try {
      return await call;
    } catch (error) {
      if (!isAccessDeniedError(error) || await this.describeStackSet()) throw error;
      const message = `StackSet ${this.stackSetInput.StackSetName} not found`;
      throw new cfn.StackSetNotFoundException({ message, $metadata: { httpStatusCode: 404 } });
    }
  }

  private sendAction(
    action: Action, input: typeof this.stackSetInput, payload: OperationPayload, live: LiveStackSet,
  ): Promise<{ OperationId?: string }> {
    if (action.kind === 'delete') {
      return this.client.send(
        new cfn.DeleteStackInstancesCommand({ ...input, ...buildTargetsInput(action.targets), RetainStacks: action.retainStacks }),
      );
    }
    if (action.kind === 'import') {
      return this.client.send(new cfn.ImportStacksToStackSetCommand({
        ...input,
        StackIds: action.stackIds,
        OrganizationalUnitIds: action.targets.ouId ? [action.targets.ouId] : undefined,
        OperationPreferences: IMPORT_PREFERENCES,
      }));
    }
    if (action.kind === 'updateStackSet' && action.roleUpdate) {
      return this.client.send(new cfn.UpdateStackSetCommand({ ...input, ...buildRoleUpdateInput(payload.definition!, live) }));
    }
    if (action.kind === 'updateStackSet') {
      const definition = payload.definition!;
      return this.client.send(new cfn.UpdateStackSetCommand({
        ...input,
        ...buildDefinitionInput(definition, live),
        ...definition.template.url === PREVIOUS_TEMPLATE.url && { TemplateURL: undefined, UsePreviousTemplate: true },
        ...this.callOptions.permissionModel === 'SELF_MANAGED' && buildRoleInput(definition),
        // A custom role that is about to be removed still needs its capabilities.
        ...getCustomRoleName(live) && !definition.executionRoleName && { Capabilities: mergeCapabilities(definition, live) },
        ...action.targets ? buildTargetsInput(action.targets) : { AutoDeployment: this.buildAutoDeploymentInput(payload.autoDeployment, live) },
      }));
    }
    const overrides = action.overridesId === undefined ? undefined : buildParametersInput(payload.valuesByOverridesId[action.overridesId], live);
    const instancesInput = { ...input, ...buildTargetsInput(action.targets) };
    return action.kind === 'create'
      ? this.client.send(new cfn.CreateStackInstancesCommand({ ...instancesInput, ParameterOverrides: overrides?.length ? overrides : undefined }))
      : this.client.send(new cfn.UpdateStackInstancesCommand({ ...instancesInput, ParameterOverrides: overrides }));
  }

  private buildAutoDeploymentInput(settings: AutoDeployment | undefined, live?: LiveStackSet): cfn.AutoDeployment | undefined {
    if (this.callOptions.permissionModel === 'SELF_MANAGED') return undefined;
    if (settings) return { Enabled: true, RetainStacksOnAccountRemoval: settings.retainStacks, DependsOn: settings.dependsOn };
    // DependsOn is cleared too, because a remaining entry could prevent the deletion of the stack set that it names.
    return { Enabled: false, DependsOn: live?.autoDeployment?.dependsOn.length ? [] : undefined };
  }

  private buildPreferencesInput(action: Action, payload: OperationPayload): cfn.StackSetOperationPreferences {
    if (action.kind === 'updateStackSet' && action.roleUpdate?.isSerial) return SERIAL_PREFERENCES;
    const { targets } = action;
    const { preferences } = this.callOptions;
    // The count equals 100 % of the targets. If UpdateStackSet ignores the account filter, it limits how many accounts start before the stop.
    const limitsToTargets = action.kind === 'updateStackSet' && targets?.ouId !== undefined && !hasAccountLimit(preferences);
    const maxConcurrentCount = limitsToTargets ? targets.accountIds.length : preferences.maxConcurrentCount;
    const isSequential = hasSequentialRegions(preferences);
    const toleranceCount = preferences.failureToleranceCount ?? payload.defaultFailureTolerance;
    const tolerancePercentage = preferences.failureTolerancePercentage ?? (toleranceCount === Infinity ? 100 : undefined);
    const regionOrder = payload.regionOrder.filter((region) => targets?.regions.includes(region) ?? true);
    return {
      ...maxConcurrentCount === undefined
        ? { MaxConcurrentPercentage: preferences.maxConcurrentPercentage ?? 100 }
        : { MaxConcurrentCount: maxConcurrentCount },
      ...tolerancePercentage === undefined ? { FailureToleranceCount: toleranceCount } : { FailureTolerancePercentage: tolerancePercentage },
      ConcurrencyMode: preferences.concurrencyMode as cfn.ConcurrencyMode | undefined ?? 'SOFT_FAILURE_TOLERANCE',
      RegionConcurrencyType: isSequential ? 'SEQUENTIAL' : 'PARALLEL',
      RegionOrder: isSequential && regionOrder.length > 0 ? regionOrder : undefined,
    };
  }
}

/** Sends every field except the roles, because AWS does not document the effect of omitting a field. */
function buildDefinitionInput(definition: Definition, live?: LiveStackSet): Omit<cfn.CreateStackSetInput, 'StackSetName'> {
  return {
    TemplateURL: definition.template.url,
    Parameters: buildParametersInput(definition.parameters, live),
    Capabilities: definition.capabilities as cfn.Capability[],
    Description: definition.description,
    Tags: Object.entries(definition.tags).map(([Key, Value]) => ({ Key, Value })),
  };
}

function buildRoleInput(definition: Definition): Omit<cfn.CreateStackSetInput, 'StackSetName'> {
  return {
    AdministrationRoleARN: definition.administrationRoleArn,
    ExecutionRoleName: definition.executionRoleName,
    ExecutionRoleTemplateUrl: definition.executionRoleTemplate?.url,
  };
}

/** Sets or removes the custom execution role, and keeps the rest of `live`. Omitted tags are kept. */
function buildRoleUpdateInput(definition: Definition, live: LiveStackSet): Omit<cfn.UpdateStackSetInput, 'StackSetName'> {
  return {
    UsePreviousTemplate: true,
    Parameters: Object.keys(live.parameters).map((ParameterKey) => ({ ParameterKey, UsePreviousValue: true })),
    Description: live.description,
    ...definition.executionRoleName
      ? { ...buildRoleInput(definition), Capabilities: mergeCapabilities(definition, live) }
      : { UseAdminExecutionRole: true, Capabilities: definition.capabilities as cfn.Capability[] },
  };
}

function mergeCapabilities(definition: Definition, live: LiveStackSet): cfn.Capability[] {
  return [...new Set([...definition.capabilities, ...live.capabilities])] as cfn.Capability[];
}

function buildParametersInput(values: Record<string, string>, live: LiveStackSet | undefined): cfn.Parameter[] {
  return Object.entries(values).map(([ParameterKey, ParameterValue]) => (
    ParameterValue === MASKED_VALUE && live ? { ParameterKey, UsePreviousValue: true } : { ParameterKey, ParameterValue }
  ));
}

/** Always sets AccountFilterType, because AWS's default targets every account of the OU. */
function buildTargetsInput(targets: OperationTargets): Pick<cfn.CreateStackInstancesInput, 'Accounts' | 'DeploymentTargets' | 'Regions'> {
  const { ouId, accountIds, regions } = targets;
  return ouId
    ? { Regions: regions, DeploymentTargets: { OrganizationalUnitIds: [ouId], Accounts: accountIds, AccountFilterType: 'INTERSECTION' } }
    : { Regions: regions, Accounts: accountIds };
}
