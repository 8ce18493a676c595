// Reads existing stack sets before their adoption. In a job, the progress is stored, so the reads can span invocations and jobs.

import { StackSetCallOptions } from '../../lib/contract/resource-properties';
import { listStackSetIds } from '../aws/stack-set-reader';
import { computeObservedHash } from '../model/definition';
import { TerminalError } from '../model/errors';
import { filterInstanceKeys } from '../model/inventory';
import { OrganizationIndex } from '../model/organization';
import { NO_OVERRIDES } from '../model/overrides';
import { awaitAllOrThrow } from '../model/promises';
import { AdoptionScan } from '../model/records/adoption-scan';
import { createRunState } from '../model/records/run-state';
import { createStackSetRecord, StackSetRecord } from '../model/records/stack-set';
import { JobContext, StackContext } from './job-context';
import { computeLossyTemplateHash } from './lossy-template';
import { observeStackSet, readUnknownOverrides, refreshInventory } from './observe';
import { StackSetView } from './stack-set-view';

const EXTERNAL_OPERATION_POLL_MS = 20_000;
const SCAN_RUN_ID = 'scan';

export type ScannedStackSetOptions = Pick<StackSetCallOptions, 'name' | 'callAs'> & { readonly adopt: boolean };

/** Thrown if the job is cancelled or times out. The progress is stored. */
export class ScanInterruptedError extends TerminalError {
  constructor(name: string) {
    super('AdoptionScanIncomplete', `The overrides of stack set ${name} were not read in time, because AWS returns those of two instances `
      + 'a second or because an operation is running on it. Deploy again, or adopt fewer stack sets in one deployment.');
  }
}

/** Returns a scan, by name, of each of `stackSets` that exists and that `records` do not cover. `job` is absent in a preview. */
export async function scanUnmanagedStackSets(
  stack: StackContext, stackSets: ScannedStackSetOptions[], records: StackSetRecord[], job?: JobContext,
): Promise<Map<string, AdoptionScan>> {
  // An adoption that has changed nothing yet starts again.
  const managedIds = new Map(records.filter(({ undoLog }) => undoLog?.origin !== 'adopted' || undoLog.hasUpdates)
    .map(({ name, stackSetId }) => [name, stackSetId]));
  // With `adopt`, a managed stack set is listed too: someone may have replaced it by another with the same name.
  const candidates = stackSets.filter(({ name, adopt }) => adopt || !managedIds.get(name));
  const liveIdsByCallAs = new Map(await awaitAllOrThrow(Array.from(
    new Set(candidates.map(({ callAs }) => callAs)),
    async (callAs) => [callAs, await listStackSetIds(stack.clients.cloudFormation, callAs)] as const,
  )));

  const scans = new Map<string, AdoptionScan>();
  for (const stackSet of candidates) {
    const liveId = liveIdsByCallAs.get(stackSet.callAs)!.get(stackSet.name);
    const scan = liveId && liveId !== managedIds.get(stackSet.name) ? await scanStackSet(stack, stackSet, job) : undefined;
    if (scan) scans.set(stackSet.name, scan);
  }
  return scans;
}

async function scanStackSet(stack: StackContext, options: ScannedStackSetOptions, job?: JobContext): Promise<AdoptionScan | undefined> {
  const stored = await job?.store.getRecord('adoptionScan', options.name);
  if (job && stored?.completedByJobId === job.record.id) return stored;

  const record = stored?.record ?? createStackSetRecord(options.name, SCAN_RUN_ID);
  const runId = job?.record.id ?? SCAN_RUN_ID;
  // Each job lists the instances again, because the listing of an earlier job may have lagged.
  if (record.run.runId !== runId) Object.assign(record, { run: createRunState(runId), partialListing: undefined, externalOperationsHash: undefined });
  const view = new ScanView(stack, options, record, job);
  await view.yieldIfTimeExpired();
  const live = await view.describeStackSet();
  if (!live) return undefined;
  if (live.id !== record.stackSetId) view.resetInventory();
  record.stackSetId = live.id;

  const { parameters, tags, autoDeployment, permissionModel } = live;
  const scan: AdoptionScan = {
    parameters,
    tags,
    autoDeployment,
    permissionModel,
    lossyTemplateHash: computeLossyTemplateHash(live.templateBody),
    observedHash: computeObservedHash(live),
    record,
    valuesByOverridesId: { ...stored?.valuesByOverridesId, [NO_OVERRIDES]: {} },
  };
  try {
    if (options.adopt || view.isOwned(live)) await readInstances(view, scan, job);
    scan.completedByJobId = job?.record.id;
    return scan;
  } finally {
    await job?.store.putRecord('adoptionScan', options.name, scan);
  }
}

/** Reads the overrides of only those instances that an operation has reached since `scan` last read them. */
async function readInstances(view: StackSetView, scan: AdoptionScan, job?: JobContext): Promise<void> {
  while (!await observeStackSet(view) && job) await job.sleepOrRequeue(EXTERNAL_OPERATION_POLL_MS);
  if (!view.run.observation.inventoryRefreshed && !job) await refreshInventory(view);
  await readUnknownOverrides(view, filterInstanceKeys(view.record.inventory, ({ hasStack }) => hasStack), scan.valuesByOverridesId);
}

class ScanView extends StackSetView {
  /** A scan records the effect of no operation, so it treats each as external. No operation id contains a space. */
  public readonly operationIdPrefix = ' ';

  constructor(stack: StackContext, { name, callAs }: ScannedStackSetOptions, record: StackSetRecord, private readonly job?: JobContext) {
    // A scan starts no operation, so it needs neither the remaining call options nor the organization.
    const organization = new OrganizationIndex({ accounts: [], organizationalUnits: [] }, { ouIds: {}, accountIds: {} });
    super(stack, { name, callAs, permissionModel: 'SELF_MANAGED', preferences: {}, dependsOn: [] }, organization, record);
  }

  public async yieldIfTimeExpired(): Promise<void> {
    await this.job?.yieldIfTimeExpired();
    if (this.job?.record.cancellationReason) throw new ScanInterruptedError(this.record.name);
  }
}
