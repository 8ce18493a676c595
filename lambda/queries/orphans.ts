import { Stack } from '@aws-sdk/client-cloudformation';
import { StackSetCallOptions } from '../../lib/contract/resource-properties';
import { readOrganizationForPlans } from '../aws/organizations';
import { readDeploymentHistory } from '../aws/parent-stack';
import { listStackSetIds, StackSetReader } from '../aws/stack-set-reader';
import { StackContext } from '../controller/job-context';
import { refreshInventory } from '../controller/observe';
import { StackSetView } from '../controller/stack-set-view';
import { getOwnerStackId, LiveStackSet } from '../model/definition';
import { IMPORT_ID_SUFFIX } from '../model/operation';
import { NO_RESOLVED_SELECTORS, OrganizationIndex } from '../model/organization';
import { listAccountsWithInstances, StackSetRecord } from '../model/records/stack-set';
import { EMPTY_SNAPSHOT } from '../model/records/state-snapshot';
import { StackSetTargetSpec } from '../model/specs';
import { decideOrphanAction, DeletionSettings, OrphanDecision, OrphanOrigin } from '../planner/orphan-actions';
import { createStackSetView } from './provider';

const EMPTY_ORGANIZATION = new OrganizationIndex({ accounts: [], organizationalUnits: [] }, NO_RESOLVED_SELECTORS);

/** A stack set in the template of the stack. */
export interface StackSetDeclaration {
  readonly spec: StackSetTargetSpec;
  readonly settings: DeletionSettings;
  /** The index of its wave in an order in which CloudFormation can create the waves of all constructs. */
  readonly waveIndex: number;
}

/** A stack set that has the owner tag of a stack whose provider has been deleted. */
export interface Orphan {
  readonly record: StackSetRecord;
  readonly declaration?: StackSetDeclaration;
  readonly decision: OrphanDecision;
}

export interface OrphanOverrides {
  readonly retainedNames: string[];
  readonly unprotectedNames: string[];
}

/** Returns the stack sets with the owner tag of `stack`, last wave first. It reads neither the state table nor the provider. */
export async function listOrphans(
  context: StackContext, stack: Stack, declarations: StackSetDeclaration[], overrides: OrphanOverrides,
): Promise<Orphan[]> {
  const { cloudFormation } = context.clients;
  const history = await readDeploymentHistory(cloudFormation, stack);
  const orphansById = new Map<string, Orphan>();
  for (const callAs of new Set<StackSetCallOptions['callAs']>(['SELF', ...declarations.map(({ spec }) => spec.callAs)])) {
    for (const name of (await listStackSetIds(cloudFormation, callAs)).keys()) {
      const live = await new StackSetReader(cloudFormation, { name, callAs }).describeStackSet();
      if (!live || getOwnerStackId(live) !== context.stackId) continue;
      const declaration = declarations
        .find(({ spec }) => spec.name === name && spec.callAs === callAs && spec.permissionModel === live.permissionModel);
      const callOptions = { name, callAs, permissionModel: live.permissionModel, preferences: {}, dependsOn: [] } as StackSetCallOptions;
      const view = createStackSetView(context, EMPTY_SNAPSHOT, callOptions, EMPTY_ORGANIZATION);
      const decision = decideOrphanAction({
        ...await readOrigin(view, live),
        settings: declaration?.settings,
        isRetainRequested: overrides.retainedNames.includes(name),
        isUnprotectRequested: overrides.unprotectedNames.includes(name),
      }, history);
      orphansById.set(live.id, { record: view.record, declaration, decision });
    }
  }
  return [...orphansById.values()].sort((a, b) => (b.declaration?.waveIndex ?? -1) - (a.declaration?.waveIndex ?? -1));
}

/** Reads the accounts of `orphans`, whose state determines whether a stack can be deleted. */
export async function readOrphanOrganization({ clients }: StackContext, orphans: Orphan[]): Promise<OrganizationIndex> {
  const plan = { stackSets: orphans.flatMap(({ declaration }) => declaration?.spec ?? []), accountLookups: {} };
  const accountIds = listAccountsWithInstances(orphans.map(({ record }) => record));
  return new OrganizationIndex(await readOrganizationForPlans(clients.organizations, [plan], accountIds), NO_RESOLVED_SELECTORS);
}

/** Lists the instances of `live` into `view.record`, and returns what its operations show about who created them. */
async function readOrigin(view: StackSetView, live: LiveStackSet): Promise<OrphanOrigin> {
  Object.assign(view.record, { stackSetId: live.id, arn: live.arn });
  await refreshInventory(view);
  const operations = (await view.api.listOperations()).sort((a, b) => Number(a.CreationTimestamp) - Number(b.CreationTimestamp));
  const firstOwnOperation = operations.find(({ OperationId }) => OperationId!.startsWith(view.operationIdPrefix));
  return {
    isCreatedByStack: operations.length === 0
      ? view.record.inventory.size === 0
      : firstOwnOperation === operations[0] && firstOwnOperation.Action === 'CREATE',
    firstOwnOperationTime: firstOwnOperation?.CreationTimestamp?.getTime(),
    lastImportTime: operations.findLast(({ OperationId }) => OperationId!.endsWith(IMPORT_ID_SUFFIX))?.CreationTimestamp!.getTime(),
  };
}
