import { computeHash } from '../../lib/contract/hash';
import { CanarySettings } from '../../lib/contract/resource-properties';
import { TerminalError } from '../model/errors';
import { getAccountId, getAccountIds, InstanceKey } from '../model/instance-key';
import { runsAppliedDefinition } from '../model/records/stack-set';
import { selectCanaryKeys } from '../planner/canary';
import { DesiredStackSet } from '../planner/desired-stack-set';
import { InstanceComparison, listChangedKeys, listUnreachedKeys } from '../planner/instance-changes';
import { ApplyMode } from './apply-mode';
import { StackSetContext } from './stack-set-context';
import { resetStallDetection } from './stall-detection';

/** Decides which of the eligible instances a run converges next: first the canary, and then the others. */
export class InstanceSelection {
  private readonly canary?: CanarySettings;
  /** The accounts of `Canary.targets`. */
  private readonly namedAccountIds?: Set<string>;

  constructor(private readonly context: StackSetContext, private readonly desired: DesiredStackSet, private readonly mode: ApplyMode) {
    this.canary = mode.kind === 'rollback' ? undefined : mode.canary;
    this.namedAccountIds = this.canary?.targets && context.organization.selectAccountIds(this.canary.targets);
  }

  public get isCanaryRunning(): boolean {
    return Boolean(this.context.run.apply.canaryCandidates?.size);
  }

  /** Stores the changed instances and the canary's candidates in the run state, unless an earlier iteration has. */
  public recordChanges(comparison: InstanceComparison): void {
    const { context: { run: { apply } }, mode } = this;
    if (apply.changedKeys || mode.kind === 'rollback') return;
    const changedKeys = listChangedKeys(comparison, new Set(mode.kind === 'deploy' ? mode.catchUpAccounts : []));
    if (changedKeys.size > 0 && mode.kind === 'deploy' && mode.hasSkippedGates) {
      throw new TerminalError('StageChangedLate', 'The approval or calendar was skipped because there was nothing to change, '
        + 'but a secret, a template object or an instance has changed since. Deploy again.');
    }
    const isUntested = comparison.definitionChanged || comparison.record.undoLog?.origin === 'created';
    if (isUntested && mode.kind === 'deploy' && mode.stage?.isHeldBack && !mode.stage.isLast) {
      throw new TerminalError('StageFailed', `Every account of stage ${mode.stage.name} is held back by an earlier failure, `
        + 'so the change cannot be tested there. Fix that failure, or add an account to the stage.');
    }
    apply.changedKeys = changedKeys;
    if (!this.canary || changedKeys.size === 0) return;
    apply.canaryCandidates = this.listCanaryCandidates(comparison, changedKeys);
    if (this.isCanaryRunning) this.assertCanaryIsAvailable(apply.canaryCandidates);
  }

  /** Returns the instances to converge now. With per-account ordering, that can be none while `waitingAccounts` is not empty. */
  public selectInstances(comparison: InstanceComparison, waitingAccounts: Set<string>): Map<InstanceKey, string> {
    const isReady = (key: InstanceKey): boolean => !waitingAccounts.has(getAccountId(key));
    const selected = this.selectCanaryOrAll(comparison, isReady);
    if (waitingAccounts.size === 0) return selected;
    if (this.isCanaryRunning) return selected.keys().every(isReady) ? selected : new Map();
    const ready = [...selected].filter(([key]) => isReady(key));
    const exists = ([key]: [InstanceKey, string]): boolean => comparison.record.inventory.has(key);
    // No other operation can run beside UpdateStackSet, so it targets a single instance.
    return new Map(comparison.definitionChanged && selected.entries().some(exists) ? ready.filter(exists).slice(0, 1) : ready);
  }

  private selectCanaryOrAll(comparison: InstanceComparison, isReady: (key: InstanceKey) => boolean): Map<InstanceKey, string> {
    const { context: { run: { apply }, record }, mode } = this;
    if (mode.kind === 'deploy') record.undoLog!.provenChangeHash = this.isCanaryRunning ? undefined : this.computeChangeHash();
    const eligibleKeys = [...comparison.desired.keys()];
    const selectEntries = (keys: InstanceKey[]): Map<InstanceKey, string> => new Map(keys.map((key) => [key, comparison.desired.get(key)!]));
    if (this.isCanaryRunning) {
      // An instance that an earlier iteration selected stays the canary when further accounts become ready.
      const getRank = (key: InstanceKey): number => (apply.canaryKeys?.has(key) ? 0 : isReady(key) ? 1 : 2);
      const candidateKeys = eligibleKeys.filter((key) => apply.canaryCandidates!.has(key)).sort((a, b) => getRank(a) - getRank(b));
      const canaryKeys = selectCanaryKeys(candidateKeys, record.inventory, this.namedAccountIds);
      apply.canaryKeys = new Set(canaryKeys.filter(isReady));
      return selectEntries(canaryKeys);
    }
    if (!mode.skipsUnreachedInstances) return comparison.desired;
    const unreachedKeys = listUnreachedKeys(comparison);
    const keys = eligibleKeys.filter((key) => !unreachedKeys.has(key));
    // UpdateStackSet must target an instance.
    const needsTarget = comparison.definitionChanged && !keys.some((key) => record.inventory.has(key));
    return selectEntries(needsTarget ? [...keys, ...unreachedKeys.values().take(1)] : keys);
  }

  /** Called when the `canaryCount` instances of the canary have converged. The bake time applies if it protects another instance. */
  public finishCanary(canaryCount: number): void {
    const { context, context: { run }, mode } = this;
    const hasOtherChanges = run.apply.canaryCandidates!.size > canaryCount || (mode.kind === 'deploy' && mode.stage?.isLast === false);
    run.apply.canaryCandidates = new Set();
    resetStallDetection(run);
    if (!hasOtherChanges || canaryCount === 0) return;
    const bakeSeconds = mode.kind === 'deploy' ? this.canary!.bakeSeconds : 0;
    run.wait = { reason: 'canaryBake', until: Date.now() + bakeSeconds * 1000 };
    context.emit({ type: 'canary-passed', instances: canaryCount, bakeSeconds });
  }

  /** Throws if an instance of `Canary.targets` has failed. No other instance replaces it, whatever `allowedFailures` is. */
  public assertNamedCanaryHasNotFailed(): void {
    const { context: { run, organization }, namedAccountIds } = this;
    if (!this.isCanaryRunning || !namedAccountIds) return;
    const [accountId] = getAccountIds(run.instances.failures.keys()).intersection(namedAccountIds);
    if (!accountId) return;
    throw new TerminalError('CanaryFailed',
      `The canary in ${organization.formatAccount(accountId)} failed, which stops the rollout whatever allowedFailures is.`);
  }

  /** Throws if the stage changed instances and all of them failed, whatever `allowedFailures` is. */
  public assertStageHasNotFailed(desiredOverridesIds: Map<InstanceKey, string>): void {
    const { context: { run, record: { inventory } }, desired, mode } = this;
    if (mode.kind !== 'deploy' || !mode.stage) return;
    const changedKeys = [...run.apply.changedKeys ?? []];
    const hasSucceeded = (key: InstanceKey): boolean => !run.instances.failures.has(key)
      && inventory.get(key)?.state === 'current' && inventory.get(key)!.overridesId === desiredOverridesIds.get(key);
    // A blocked instance fails in every deployment, for a cause other than the change, and holds back only its account.
    const hasFailed = (key: InstanceKey): boolean => run.instances.failures.has(key)
      && !desired.isBlockedFailure(key, run.instances.failures.get(key)!);
    if (!changedKeys.some(hasFailed) || changedKeys.some(hasSucceeded)) return;
    throw new TerminalError('StageFailed',
      `No changed instance succeeded in stage ${mode.stage.name}, which stops the rollout whatever allowedFailures is.`);
  }

  /** Returns the instances from which the canary is selected, or none if the change needs no canary. */
  private listCanaryCandidates({ record, desired, definitionChanged }: InstanceComparison, changedKeys: Set<InstanceKey>): Set<InstanceKey> {
    const { inventory, undoLog } = record;
    if (definitionChanged || !inventory.values().some((instance) => runsAppliedDefinition(record, instance))) return changedKeys;
    if (this.mode.kind !== 'deploy' || undoLog?.provenChangeHash === this.computeChangeHash()) return new Set();
    // A failed deployment interrupted the canary. A named canary that already has the change bakes again.
    if (undoLog?.hasUpdates && !undoLog.provenChangeHash) {
      return changedKeys.union(new Set(desired.keys().filter((key) => this.namedAccountIds?.has(getAccountId(key)))));
    }
    // New instances of a definition that already runs elsewhere need no canary.
    return changedKeys.values().some((key) => inventory.get(key)?.hasStack) ? changedKeys : new Set();
  }

  private computeChangeHash(): string {
    const { context: { record }, desired } = this;
    return computeHash([desired.definition, desired.getInstances(record).valuesByOverridesId]);
  }

  private assertCanaryIsAvailable(candidateKeys: Set<InstanceKey>): void {
    const { context: { organization }, desired, namedAccountIds = new Set<string>() } = this;
    const [accountId] = getAccountIds(desired.heldBackKeys ?? []).intersection(namedAccountIds);
    if (!accountId || !getAccountIds(candidateKeys).isDisjointFrom(namedAccountIds)) return;
    throw new TerminalError('CanaryFailed', `The canary in ${organization.formatAccount(accountId)} is held back by an earlier failure, `
      + 'and no other account replaces it. Fix that failure, or change Canary.targets.');
  }
}
