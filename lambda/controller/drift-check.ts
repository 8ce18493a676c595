import { computeHash } from '../../lib/contract/hash';
import { DriftDetector } from '../aws/drift-detector';
import { isOperationActive } from '../aws/stack-set-reader';
import { listMaskedNames } from '../model/definition';
import { describeError, ignoreErrors, RequeueSignal } from '../model/errors';
import { getAccountId, InstanceKey } from '../model/instance-key';
import { filterInstanceKeys, getFailureCause, mentionsDeletedStack, updateInstances } from '../model/inventory';
import { addFinding, DriftProgress } from '../model/records/drift';
import { withKeptOverrides } from '../planner/adopted-secrets';
import { DesiredStackSet } from '../planner/desired-stack-set';
import { compareInstances, compareStackSet } from '../planner/drift-comparison';
import { normalizeReason, ReasonSizeLimiter } from '../reporting/reason-limits';
import { computeExternalOperationsHash, MAX_LISTING_LAG_MS, readCurrentInventory, readUnknownOverrides, selectExternalOperations } from './observe';
import { StackSetContext } from './stack-set-context';

const POLL_INTERVAL_MS = 20_000;
const DRAIN_POLL_INTERVAL_MS = 3000;
/** Reading the resources of an instance takes one call, at two calls a second. Further drifted instances are reported without them. */
const MAX_RESOURCE_READS = 200;
/** Keeps the record within DynamoDB's item size. */
const MAX_FINDINGS = 500;
const STACK_MISSING_REASON = 'A drift detection found that the stack was deleted in its account';

/**
 * Compares one stack set with `desired`, runs AWS's drift detection on it, and stores the findings. It changes no stack.
 * If the job is cancelled, it stops the detection, waits for it to end, and keeps the previous findings.
 */
export async function checkDrift(context: StackSetContext, desired: DesiredStackSet, isUnexpected: (key: InstanceKey) => boolean): Promise<void> {
  const { job: { store, record: { id: jobId } }, record: { name } } = context;
  const stored = await store.getRecord('driftProgress', name);
  const progress: DriftProgress = stored?.jobId === jobId
    ? stored
    : { jobId, step: 'compare', findings: [], driftedKeys: new Set(), resourceReadCount: 0 };
  const initialStep = progress.step;
  try {
    await new DriftCheck(context, progress, desired, isUnexpected).runSteps();
  } catch (error) {
    if (error instanceof RequeueSignal || !context.job.isTerminalError(error)) throw error;
    addFinding(progress.findings, { kind: 'notChecked', reason: context.redactor.redactError(describeError(error)) });
    progress.step = 'finished';
  } finally {
    // Polling a detection changes neither record.
    if (initialStep !== 'detect' || progress.step !== 'detect') {
      await context.saveRecord();
      await store.putRecord('driftProgress', name, progress);
    }
  }
  if (progress.step !== 'finished') return;
  const instanceCount = context.record.inventory.size;
  await store.putRecord('drift', name, { name, jobId, checkedAt: Date.now(), instanceCount, findings: progress.findings });
}

class DriftCheck {
  private readonly detector: DriftDetector;
  /** Without `operationIdPrefix`: a detection overwrites each LastOperationId, which must not hide an external change of overrides. */
  private readonly operationId: string;

  constructor(
    private readonly context: StackSetContext,
    private readonly progress: DriftProgress,
    private readonly desired: DesiredStackSet,
    private readonly isUnexpected: (key: InstanceKey) => boolean,
  ) {
    this.detector = new DriftDetector(context.job.clients.cloudFormation, context.callOptions);
    this.operationId = `drift-${computeHash([progress.jobId, context.record.name])}`;
  }

  public async runSteps(): Promise<void> {
    const { context: { job }, progress } = this;
    const steps = {
      compare: () => this.compareConfiguration(),
      detect: () => this.runDetection(),
      listResults: () => this.listResults(),
      readResources: () => this.readResources(),
    };
    while (progress.step !== 'finished') {
      await job.yieldIfTimeExpired();
      if (job.record.cancellationReason) return this.stopDetection();
      const nextStep: DriftProgress['step'] | undefined = await job.limitPlanning(async () => {
        await job.yieldIfTimeExpired();
        return steps[progress.step as keyof typeof steps]();
      });
      if (nextStep) progress.step = nextStep;
      else if (!job.record.cancellationReason) await job.sleepOrRequeue(POLL_INTERVAL_MS);
    }
  }

  // Each step returns the next step, or undefined if it must be repeated after a delay.

  private async compareConfiguration(): Promise<DriftProgress['step'] | undefined> {
    const { context, context: { job, record }, desired, progress: { findings } } = this;
    const live = await context.describeStackSet();
    if (!live || live.id !== record.stackSetId || !context.isOwned(live)) {
      addFinding(findings, { kind: live ? 'stackSetNotOwned' : 'stackSetMissing' });
      return 'finished';
    }
    if (record.activeBatch) {
      addFinding(findings, { kind: 'notChecked', reason: 'An interrupted job has left operations whose results are not verified' });
      return 'finished';
    }
    if (!await readCurrentInventory(context)) return undefined;
    const { overridesIdByKey } = withKeptOverrides(desired.getInstances(record), record, listMaskedNames(live.parameters));
    const activeInstances = new Map(overridesIdByKey.entries().filter(([key]) => this.isAccountActive(key)));
    await readUnknownOverrides(context, filterInstanceKeys(record.inventory, ({ state }, key) => state === 'current' && activeInstances.has(key)));
    const parameters = await job.encryption.decryptParameters(desired.definition.parameters);
    findings.push(
      ...compareStackSet({ ...desired.definition, parameters }, record, live),
      ...compareInstances(activeInstances, record.inventory, (key) => this.isAccountActive(key) && this.isUnexpected(key)),
    );
    return record.inventory.values().some(({ hasStack }) => hasStack) ? 'detect' : 'finished';
  }

  private async runDetection(): Promise<DriftProgress['step'] | undefined> {
    const operation = await this.detector.describeOperation(this.operationId);
    if (operation) return isOperationActive(operation.Status) ? undefined : 'listResults';
    const ignoredErrors = ['OperationInProgressException', 'OperationIdAlreadyExistsException'];
    await ignoreErrors(ignoredErrors, this.detector.startDetection(this.operationId));
    return undefined;
  }

  private async stopDetection(): Promise<void> {
    const { context: { job, api }, operationId } = this;
    for (;;) {
      const status = (await api.describeOperation(operationId))?.Status;
      if (!isOperationActive(status)) return;
      if (status !== 'STOPPING') await api.stopOperation(operationId);
      await job.sleepOrRequeue(DRAIN_POLL_INTERVAL_MS);
    }
  }

  /** The counts of the operation are strongly consistent, so the listings are read until they match them. */
  private async listResults(): Promise<DriftProgress['step'] | undefined> {
    const { context, context: { record }, detector, operationId, progress } = this;
    const { Status, EndTimestamp, StackSetDriftDetectionDetails: details } = await detector.describeOperation(operationId) ?? {};
    const { DriftedStackInstancesCount: driftedCount, FailedStackInstancesCount: failedCount } = details ?? {};
    const driftedKeys = new Set(driftedCount === 0 ? [] : await detector.listDriftedKeys(operationId));
    const failures = failedCount === 0 ? new Map<InstanceKey, string>() : await detector.listFailures(operationId);
    const matchesCounts = driftedKeys.size >= (driftedCount ?? 0) && failures.size >= (failedCount ?? 0);
    if (!matchesCounts && Date.now() - Number(EndTimestamp) < MAX_LISTING_LAG_MS) return undefined;
    if (!matchesCounts || Status !== 'SUCCEEDED') {
      const reason = matchesCounts ? `The drift detection ended as ${Status}` : 'AWS did not list all results of the drift detection';
      addFinding(progress.findings, { kind: 'notChecked', reason });
    }

    await context.describeStackSet();
    const limiter = new ReasonSizeLimiter([]);
    const candidateKeys = [...failures.keys()].filter((key) => mentionsDeletedStack(failures.get(key)!));
    const stackIds = await detector.readStackIds(candidateKeys, record.inventory.size);
    for (const [key, reason] of failures) {
      const instance = record.inventory.get(key);
      if (!instance?.hasStack || instance.failureCause === 'stackNotFound' || !this.isAccountActive(key)) continue;
      if (getFailureCause('failed', reason, stackIds.get(key)) === 'stackNotFound') {
        // AWS still lists the instance as current. With this cause, the planner creates its stack again.
        updateInstances(record.inventory, [key], { state: 'failed', failureCause: 'stackNotFound', reason: STACK_MISSING_REASON });
        addFinding(progress.findings, { kind: 'stackMissing' }, [key]);
      } else {
        const storedReason = limiter.limitReason(normalizeReason(context.redactor.redactReason(reason)));
        addFinding(progress.findings, { kind: 'notChecked', reason: storedReason }, [key]);
      }
    }
    progress.driftedKeys = driftedKeys;
    if (Status === 'SUCCEEDED') await this.recordOperationInInventory();
    return 'readResources';
  }

  /** Lets a later listing tell the instances that an external operation has reached since the detection from all others. */
  private async recordOperationInInventory(): Promise<void> {
    const { context, context: { record: { inventory, externalOperationsHash } }, operationId } = this;
    const externalOperations = selectExternalOperations(context, await context.api.listOperations());
    if (computeExternalOperationsHash(externalOperations) !== externalOperationsHash) return;
    updateInstances(inventory, filterInstanceKeys(inventory, ({ state }) => state !== 'inoperable'), { operationId });
  }

  private async readResources(): Promise<DriftProgress['step'] | undefined> {
    const { context: { job }, detector, operationId, progress, progress: { findings, driftedKeys } } = this;
    for (const key of driftedKeys) {
      if (job.record.cancellationReason) return undefined;
      const readsResources = progress.resourceReadCount < MAX_RESOURCE_READS && findings.length < MAX_FINDINGS;
      const resourceFindings = readsResources ? await detector.listResourceDrifts(operationId, key) : [];
      for (const finding of resourceFindings) addFinding(findings, finding, [key]);
      if (resourceFindings.length === 0) addFinding(findings, { kind: 'resourceModified' }, [key]);
      progress.resourceReadCount++;
      driftedKeys.delete(key);
      await job.yieldIfTimeExpired();
    }
    return 'finished';
  }

  private isAccountActive(key: InstanceKey): boolean {
    return !this.context.organization.isInactive(getAccountId(key));
  }
}
