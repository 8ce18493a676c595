import { getLocationKey } from '../instance-location';
import { getPage, type Paging } from '../paging';
import { Service, ServiceError } from '../service';
import { isNoEcho } from '../template';
import { checkAtMost, createValidationError } from '../validation';
import { toParameterList, toTagList } from '../views';
import { StackSetsContext } from './context';
import { LAG_SECONDS } from './history';
import { findInstance, Instance, InstanceState, StackSet } from './model';
import { describeOperation, summarizeOperation } from './operation-views';
import { getOperation } from './scheduler';
import { createInstanceNotFoundError } from './selection';
import { getRequiredCapabilities, parseAndValidateTemplate, readTemplateText } from './templates';

const PAGING: Paging = { size: 100, errorCode: 'ValidationError' };

type Filters = Array<{ Name: string; Values: string }>;

/** The read-only API operations of StackSets. */
export function createReadApi(context: StackSetsContext): Service {
  const { clock, registry, unknowns } = context;
  const getReadTime = (lags: boolean): number => clock.now - (lags ? LAG_SECONDS : 0);

  return {
    // Trusted access is always enabled, so activating it changes nothing.
    ActivateOrganizationsAccess(_input, caller) {
      if (caller.account !== context.organization.managementAccount) {
        throw new ServiceError('InvalidOperationException', 'Only the management account can activate trusted access.');
      }
    },

    DescribeOrganizationsAccess(input, caller) {
      registry.getAdminLocation(input, caller);
      return { Status: 'ENABLED' };
    },

    DescribeStackSet: (input, caller) => ({ StackSet: describeStackSet(registry.get(input, caller, { orDeleted: true })) }),

    ListStackSets: (input, caller) => getSummaryPage(input, registry.listVisible(input, caller), (set) =>
      (input.Status ?? getSetStatus(set)) === getSetStatus(set) ? summarizeStackSet(set) : undefined),

    ListStackSetAutoDeploymentTargets: (input, caller) => getSummaryPage(input, [...registry.get(input, caller).targets], ([ouId, regions]) =>
      ({ OrganizationalUnitId: ouId, Regions: [...regions] })),

    DescribeStackInstance(input, caller) {
      const set = registry.get(input, caller);
      const location = { account: input.StackInstanceAccount, region: input.StackInstanceRegion };
      const instance = findInstance(set, location);
      if (!instance) throw createInstanceNotFoundError(set, location);
      const ParameterOverrides = toParameterList(set.definition.template, instance.overrides);
      return { StackInstance: { ...summarizeInstance(set, instance, instance.state.current), ParameterOverrides } };
    },

    ListStackInstances(input, caller) {
      const set = registry.get(input, caller);
      const filters = validateFilters(input.Filters, ['DETAILED_STATUS', 'LAST_OPERATION_ID', 'DRIFT_STATUS']);
      const time = getReadTime(unknowns.instanceListLags);
      return getSummaryPage(input, set.allInstances, (instance) => {
        const { account, region } = instance;
        if ((input.StackInstanceAccount ?? account) !== account || (input.StackInstanceRegion ?? region) !== region) return undefined;
        const state = instance.state.getValueAt(time);
        if (!state || state.status === 'REMOVED') return undefined;
        const { detailedStatus, lastOperationId, driftStatus = 'NOT_CHECKED' } = state;
        const values = { DETAILED_STATUS: detailedStatus, LAST_OPERATION_ID: lastOperationId, DRIFT_STATUS: driftStatus };
        return matchesFilters(filters, values) ? summarizeInstance(set, instance, state) : undefined;
      });
    },

    DescribeStackSetOperation(input, caller) {
      return { StackSetOperation: describeOperation(getOperation(registry.get(input, caller), input.OperationId)) };
    },

    ListStackSetOperations(input, caller) {
      const { operations } = registry.get(input, caller);
      return getSummaryPage(input, unknowns.operationsListedNewestFirst ? operations.toReversed() : operations, (operation) => {
        const status = operation.status.getValueAt(getReadTime(unknowns.operationListsLag));
        return status && summarizeOperation(operation, status);
      });
    },

    ListStackSetOperationResults(input, caller) {
      const filters = validateFilters(input.Filters, ['OPERATION_RESULT_STATUS']);
      return getSummaryPage(input, getOperation(registry.get(input, caller), input.OperationId).tasks, ({ instance, result }) => {
        const visibleResult = result.getValueAt(getReadTime(unknowns.operationListsLag));
        // The API has no result status for an instance that was skipped.
        const Status = visibleResult?.status === 'SKIPPED' ? 'CANCELLED' : visibleResult?.status;
        if (!visibleResult || !matchesFilters(filters, { OPERATION_RESULT_STATUS: Status })) return undefined;
        return {
          Account: instance.account,
          Region: instance.region,
          OrganizationalUnitId: instance.ouId,
          Status,
          StatusReason: visibleResult.reason,
        };
      });
    },

    ListStackInstanceResourceDrifts(input, caller) {
      const set = registry.get(input, caller);
      const location = { account: input.StackInstanceAccount, region: input.StackInstanceRegion };
      if (!findInstance(set, location)) throw createInstanceNotFoundError(set, location);
      const { drifts, creationTime } = getOperation(set, input.OperationId);
      const drift = drifts?.get(getLocationKey(location));
      const isRequested = drift && (input.StackInstanceResourceDriftStatuses?.includes(drift.StackResourceDriftStatus) ?? true);
      return getSummaryPage(input, isRequested ? [drift] : [], (summary) => ({ ...summary, Timestamp: creationTime }));
    },

    GetTemplateSummary: (input, caller) => summarizeTemplate(
      readTemplateText(context, caller, input.TemplateBody, input.TemplateURL) ?? registry.get(input, caller).definition.templateText,
    ),

    ValidateTemplate(input, caller) {
      const text = readTemplateText(context, caller, input.TemplateBody, input.TemplateURL);
      if (text === undefined) throw createValidationError('Either Template URL or Template Body must be specified.');
      return summarizeTemplate(text);
    },
  };
}

function summarizeTemplate(text: string): object {
  const template = parseAndValidateTemplate(text);
  return {
    Description: template.Description,
    Capabilities: getRequiredCapabilities(template),
    ResourceTypes: [...new Set(Object.values(template.Resources).flatMap((resource) => resource?.Type ?? []))],
    DeclaredTransforms: [template.Transform ?? []].flat(),
    Parameters: Object.entries(template.Parameters ?? {}).map(([key, parameter]) => ({
      ParameterKey: key,
      ParameterType: parameter.Type,
      DefaultValue: parameter.Default?.toString(),
      NoEcho: isNoEcho(parameter),
      Description: parameter.Description,
    })),
  };
}

function getSummaryPage<T>(input: object, items: readonly T[], toView: (item: T) => object | undefined): object {
  const [Summaries, NextToken] = getPage(PAGING, input, items, toView);
  return { Summaries, NextToken };
}

function validateFilters(provided: Filters | undefined, names: string[]): Filters {
  const filters = provided ?? [];
  checkAtMost(filters.length, names.length, 'filters');
  const unknown = filters.find((filter) => !names.includes(filter.Name));
  if (unknown) throw createValidationError(`Filter name ${unknown.Name} must be one of [${names.join(', ')}]`);
  return filters;
}

function matchesFilters(filters: Filters, values: Record<string, string | undefined>): boolean {
  return filters.every((filter) => values[filter.Name] === filter.Values);
}

function getSetStatus(set: StackSet): string {
  return set.deleted ? 'DELETED' : 'ACTIVE';
}

function summarizeStackSet(set: StackSet): object {
  return {
    StackSetName: set.name,
    StackSetId: set.id,
    Description: set.definition.description,
    Status: getSetStatus(set),
    PermissionModel: set.definition.serviceManaged ? 'SERVICE_MANAGED' : 'SELF_MANAGED',
    AutoDeployment: set.autoDeployment && { ...set.autoDeployment },
    ManagedExecution: { Active: set.managedExecution },
  };
}

function describeStackSet(set: StackSet): object {
  const { definition } = set;
  return {
    ...summarizeStackSet(set),
    StackSetARN: set.arn,
    // AWS deploys characters outside ASCII correctly, but returns each as `?` (cloudformation-coverage-roadmap 814, for GetTemplate).
    TemplateBody: definition.templateText.replace(/\P{ASCII}/gu, '?'),
    Parameters: toParameterList(definition.template, definition.parameters),
    Capabilities: definition.capabilities,
    Tags: toTagList(definition.tags),
    ...!definition.serviceManaged && { AdministrationRoleARN: definition.administrationRoleArn, ExecutionRoleName: definition.executionRoleName },
    ...definition.roleTemplate !== undefined && { ExecutionRoleName: definition.executionRoleName },
    OrganizationalUnitIds: [...set.targets.keys()],
    Regions: [...new Set(Array.from(set.instances.values(), (instance) => instance.region))],
  };
}

function summarizeInstance(set: StackSet, instance: Instance, state: InstanceState): object {
  return {
    StackSetId: set.id,
    Account: instance.account,
    Region: instance.region,
    OrganizationalUnitId: instance.ouId,
    StackId: state.stackId,
    Status: state.status,
    StatusReason: state.reason,
    StackInstanceStatus: { DetailedStatus: state.detailedStatus },
    LastOperationId: state.lastOperationId,
    DriftStatus: state.driftStatus ?? 'NOT_CHECKED',
  };
}
