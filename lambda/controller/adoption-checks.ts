// The preflight checks for stack sets that change their owner.

import { OWNER_TAG, StackSetCallOptions } from '../../lib/contract/resource-properties';
import { readOwnerStack } from '../aws/owner-stack';
import { StackSetReader } from '../aws/stack-set-reader';
import { getOwnerStackId } from '../model/definition';
import { formatProviderError } from '../model/errors';
import { OrganizationIndex } from '../model/organization';
import { AdoptionScan, ExistingStackSet, getScannedStackSet } from '../model/records/adoption-scan';
import { StateSnapshot } from '../model/records/state-snapshot';
import { PlanSpec } from '../model/specs';
import { getStackName, OwnerStack } from '../model/stack';
import { AdoptionLoss, listAdoptionLosses, listMissingParameters } from '../planner/adoption-losses';
import { listCommittableRecords } from '../planner/plan-transitions';
import { formatProtectedAdoptionError } from '../planner/preflight-checks';
import { MEMO_KEYS } from '../store/schema/memo-keys';
import { JobContext, StackContext } from './job-context';

export interface AdoptionCheckInput {
  readonly spec: PlanSpec;
  readonly snapshot: StateSnapshot;
  readonly scans: Map<string, AdoptionScan>;
  readonly organization: OrganizationIndex;
}

export interface AdoptionCheckResult {
  readonly errors: string[];
  readonly losses: AdoptionLoss[];
  /** The stack sets whose adoption an earlier deployment began, and neither completed nor reverted. */
  readonly resumedNames: string[];
}

export async function checkAdoptions(stack: StackContext, { spec, snapshot, scans, organization }: AdoptionCheckInput): Promise<AdoptionCheckResult> {
  const result: AdoptionCheckResult = { errors: [], losses: [], resumedNames: [] };
  const resumedByName = findResumedAdoptions(snapshot);
  const ownersByStackId = new Map<string, Promise<OwnerStack>>();

  for (const stackSet of spec.stackSets) {
    const { name, adopt } = stackSet;
    const scan = scans.get(name);
    const record = snapshot.stackSets.find((candidate) => candidate.name === name);
    // The parameters of a managed stack set are checked by its wave.
    if (scan || !record) result.errors.push(...listMissingParameters(stackSet, scan?.parameters).map((key) => formatMissingValueError(name, key)));

    const ownerStackId = scan?.tags[OWNER_TAG];
    const isOwned = ownerStackId === stack.stackId;
    // This stack created the stack set, and stopped before it recorded the id.
    if (isOwned && record?.undoLog?.origin === 'created') continue;
    const existing = scan ? getScannedStackSet(scan) : resumedByName.get(name);
    if (!existing || (scan && !adopt && !isOwned)) continue;
    if (!scan) result.resumedNames.push(name);
    result.losses.push(...listAdoptionLosses({ spec, stackSet, existing, organization }));

    if (!ownerStackId || isOwned) continue;
    const owner = await ownersByStackId.getOrInsertComputed(ownerStackId, (id) => readOwnerStack(stack.clients.cloudFormation, id, stack.stackId));
    if (owner.protectedNames.includes(name)) {
      result.errors.push(formatProtectedAdoptionError(name, getStackName(ownerStackId)));
    } else if (owner.unverifiedReason) {
      const description = `Its termination protection cannot be checked, because its stack ${ownerStackId} ${owner.unverifiedReason}.`;
      result.losses.push({ stackSetName: name, description });
    }
  }
  return result;
}

/** After a failure with rollback disabled, a stack set is compared with its backup, so that the confirmation token stays the same. */
function findResumedAdoptions({ plans, stackSets }: StateSnapshot): Map<string, ExistingStackSet> {
  const completed = new Set(plans.flatMap((plan) => listCommittableRecords(plan, stackSets)));
  return new Map(stackSets.filter((record) => !completed.has(record)).flatMap(({ name, undoLog }) => {
    const backup = undoLog?.adoptionBackup;
    return backup ? [[name, { ...backup.definition, ...backup }] as const] : [];
  }));
}

function formatMissingValueError(stackSetName: string, parameterName: string): string {
  return formatProviderError('AdoptedValueMissing', `The NoEcho parameter ${parameterName} of stack set ${stackSetName} has no default and `
    + 'no value, and there is no existing NoEcho value to keep. Specify it in secretParameters.');
}

/** Returns the names of those of `stackSets` that another stack has adopted. In a `job`, the reads can span invocations. */
export async function listMovedStackSets(stack: StackContext, stackSets: StackSetCallOptions[], job?: JobContext): Promise<string[]> {
  const movedNames: string[] = [];
  for (const stackSet of stackSets) {
    const checkMoved = async (): Promise<boolean> => {
      await job?.yieldIfTimeExpired();
      const live = await new StackSetReader(stack.clients.cloudFormation, stackSet).describeStackSet();
      return ![undefined, stack.stackId].includes(live && getOwnerStackId(live));
    };
    if (await (job ? job.memoizeResult(MEMO_KEYS.stackSetMoved(stackSet.name), checkMoved) : checkMoved())) movedNames.push(stackSet.name);
  }
  return movedNames;
}
