import { StackSetOperation } from '@aws-sdk/client-cloudformation';
import { ResolvedDefinition } from '../aws/definition-references';
import { OperationPayload } from '../aws/stack-set-writer';
import { computeObservedHash, DefinitionChange, DefinitionHashes, listDefinitionChanges, LiveStackSet, MASKED_VALUE } from '../model/definition';
import { TerminalError } from '../model/errors';
import { getAccountId, getAccountIds, InstanceKey } from '../model/instance-key';
import { INOPERABLE_REASON } from '../model/inventory';
import { Action, OperationBatch } from '../model/operation';
import { DesiredInstances } from '../model/overrides';
import { awaitAllOrThrow } from '../model/promises';
import { isUnconfirmedImport } from '../model/records/stack-set';
import { IMPORT_FAILED_REASON } from '../model/retained-stack';
import { getRunResultFields, StackSetResult } from '../model/stack-set-result';
import { withKeptOverrides, withKeptParameters } from '../planner/adopted-secrets';
import { diffInstances, planActions } from '../planner/apply-actions';
import { DesiredStackSet, getEligibleInstances } from '../planner/desired-stack-set';
import { InstanceComparison, listUnreachedKeys, recordInstanceDefinitions } from '../planner/instance-changes';
import { AccountPipeline, PipelineSource } from './account-pipeline';
import { ApplyMode } from './apply-mode';
import { runControlLoop } from './control-loop';
import { planRoleUpdate } from './execution-role';
import { planImportCleanup, recordUnconfirmedImports, selectImports } from './import';
import { InstanceSelection } from './instance-selection';
import { listKeptSecretNames } from './kept-secrets';
import { observeStackSet, refreshInventory } from './observe';
import { canModifyStackSet, claimStackSet, createStackSet } from './ownership';
import { buildPlannerInput, readEligibleInstances } from './planner-input';
import { resolveDefinition } from './resolve-definition';
import { StackSetContext } from './stack-set-context';
import { resetStallDetection } from './stall-detection';
import { Decision, Strategy } from './strategy';
import { assertValidParameters } from './template-check';
import { recordActionsInUndoLog, updateUndoLog } from './undo-log';

/** Creates and updates instances until the stack set matches `desired`, or too many accounts have failed. Deletes no stack. */
export async function applyStackSet(context: StackSetContext, desired: DesiredStackSet, mode: ApplyMode): Promise<StackSetResult> {
  const strategy = new ApplyStrategy(context, desired, mode);
  await runControlLoop(context, strategy);
  await context.saveRecord();
  return strategy.buildResult();
}

class ApplyStrategy implements Strategy, PipelineSource {
  public readonly validatesInventory = true;
  private resolvedDefinition?: ResolvedDefinition;
  private keptSecretNames?: string[];
  private hasConverged = false;
  private desiredInstances: DesiredInstances;
  private readonly selection: InstanceSelection;
  private readonly pipeline?: AccountPipeline;

  constructor(private readonly context: StackSetContext, private readonly desired: DesiredStackSet, private readonly mode: ApplyMode) {
    this.desiredInstances = desired.getInstances(context.record);
    this.selection = new InstanceSelection(context, desired, mode);
    if (mode.kind === 'deploy' && mode.accountOrder) this.pipeline = new AccountPipeline(context, mode.accountOrder, this);
    context.redactor.registerParameters(desired.definition, Object.values(this.desiredInstances.valuesByOverridesId));
  }

  public async planNextActions(): Promise<Decision> {
    const { context, desired, mode, pipeline } = this;
    const { record, run } = context;
    if (this.hasTooManyFailures() || pipeline?.order.isStale) return 'done';
    const desiredKeys = this.desiredInstances.overridesIdByKey;
    const waitingAccounts = new Set(pipeline?.listWaitingAccounts(desiredKeys.keys()));
    const waitForAccounts = waitingAccounts.size > 0 && ((): Promise<void> => pipeline!.order.waitForAccounts([...waitingAccounts]));
    if (waitForAccounts && waitingAccounts.size === getAccountIds(desiredKeys.keys()).size) return waitForAccounts;
    // The accounts that earlier waves release add work, which is not a stall.
    if (run.apply.hadWaitingAccounts) resetStallDetection(run);
    run.apply.hadWaitingAccounts = waitingAccounts.size > 0 || undefined;

    const isDryRun = mode.kind === 'deploy' && mode.isDryRun;
    const resolved = await this.resolveDefinition();
    const { definition, hashes } = resolved;
    const live = await context.describeStackSet();
    if (!live && mode.kind === 'rollback') return this.markConverged();
    // A dry run neither creates nor adopts a stack set. Its result then has not passed, which counts as a change.
    if (isDryRun && !(live && context.isOwned(live))) return 'done';
    if (!live) {
      record.adoptedSecrets = this.keptSecretNames = undefined;
      await this.checkParameters();
      this.registerSecrets();
      await createStackSet(context, mode, hashes, await this.getPayload());
      return 'replan';
    }
    claimStackSet(context, desired, mode, live);
    if (!await observeStackSet(context)) return context.waitForExternalOperation();
    if (mode.kind === 'deploy' && !isDryRun) await updateUndoLog(context, desired, mode, live);
    const roleUpdate = planRoleUpdate(context, { desired, mode, resolved }, 'beforeDefinition');
    if (roleUpdate) return isDryRun ? 'done' : waitForAccounts || roleUpdate;

    const hasNewDefinition = this.hasRelevantChange(listDefinitionChanges(hashes, record.appliedDefinition, live));
    const forcesUpdate = mode.kind === 'reconcile' && mode.trigger === 'manual' && !run.apply.stackSetUpdated;
    const definitionChanged = hasNewDefinition || forcesUpdate;
    await this.applyKeptSecrets();
    const importCleanup = mode.kind === 'rollback' ? undefined : await planImportCleanup(context, this.desiredInstances);
    if (importCleanup) return importCleanup;
    const eligibility = await readEligibleInstances(context, this.desiredInstances);
    for (const key of eligibility.inoperableKeys) {
      const prefix = isUnconfirmedImport(record, key) ? IMPORT_FAILED_REASON : INOPERABLE_REASON;
      run.instances.failures.set(key, `${prefix} ${record.inventory.get(key)!.reason ?? ''}`);
    }
    if (this.hasTooManyFailures()) return 'done';

    const comparison = this.buildComparison(eligibility.eligible, hasNewDefinition);
    this.selection.recordChanges(comparison);
    if (isDryRun) return this.markConverged();
    pipeline?.releaseAccounts(eligibility.eligible, definitionChanged);
    const canaryOrAll = this.selection.selectInstances(comparison, waitingAccounts);
    if (waitForAccounts && canaryOrAll.size === 0) return waitForAccounts;
    const ready = waitForAccounts ? new Map(
      eligibility.eligible.entries().filter(([key]) => !waitingAccounts.has(getAccountId(key))),
    ) : eligibility.eligible;
    // An import changes no resource, so it does not wait for the canary, which may replace the definition that the stack still matches.
    const selected = selectImports(context, ready) ?? canaryOrAll;
    const isWaiting = pipeline && ((accountId: string): boolean => waitingAccounts.has(accountId));
    const input = buildPlannerInput(context, desired, { eligibility, selected, parameters: definition.parameters, definitionChanged, isWaiting });
    if (definitionChanged && !run.apply.stackSetUpdated) this.reportOverriddenChanges(live, input.isChangedByParameter);
    const actions = planActions(input);
    if (actions.some(({ kind }) => kind === 'updateStackSet')) await this.checkParameters();
    const remainingKeys = Object.values(diffInstances(selected, record.inventory, definitionChanged)).flat();
    if (actions.length > 0) return { actions, remainingKeys, definitionHashes: hashes };
    return this.finishSelection(selected.size, remainingKeys.length, waitForAccounts || undefined);
  }

  public async advanceBatch(batch: OperationBatch, descriptions: StackSetOperation[]): Promise<Action[]> {
    return await this.pipeline?.advanceBatch(batch, descriptions) ?? [];
  }

  public async getDesiredState(): ReturnType<PipelineSource['getDesiredState']> {
    const { context, context: { record } } = this;
    const { hashes } = await this.resolveDefinition();
    if (!context.live) await context.describeStackSet();
    await this.applyKeptSecrets();
    const definitionChanged = this.hasRelevantChange(listDefinitionChanges(hashes, record.appliedDefinition, context.live));
    return { eligible: getEligibleInstances(this.desiredInstances, record).eligible, definitionChanged };
  }

  public async planInstances(instances: Map<InstanceKey, string>): Promise<Action[]> {
    const { context, desired, selection } = this;
    if (selection.isCanaryRunning) return [];
    const eligibility = await readEligibleInstances(context, { ...this.desiredInstances, overridesIdByKey: instances });
    const selected = selection.selectInstances(this.buildComparison(eligibility.eligible, false), new Set());
    const { parameters } = (await this.resolveDefinition()).definition;
    return planActions(buildPlannerInput(context, desired, { eligibility, selected, parameters, definitionChanged: false, isWaiting: () => false }));
  }

  public async getPayload(): Promise<OperationPayload> {
    const { context: { job: { encryption } }, desired, mode } = this;
    const keptSecretNames = await this.applyKeptSecrets();
    const decryptedOverrides = await awaitAllOrThrow(Object.entries(this.desiredInstances.valuesByOverridesId).map(
      async ([overridesId, values]) => [overridesId, await encryption.decryptParameters(values)] as const,
    ));
    return {
      definition: withKeptParameters((await this.resolveDefinition()).definition, keptSecretNames),
      autoDeployment: desired.autoDeployment,
      regionOrder: desired.regionOrder,
      defaultFailureTolerance: mode.kind === 'deploy' ? mode.allowedFailures : Infinity,
      valuesByOverridesId: Object.fromEntries(decryptedOverrides),
    };
  }

  public canModifyStackSet(live: LiveStackSet): boolean {
    return canModifyStackSet(this.context, this.desired, this.mode, live);
  }

  public isInScope(key: InstanceKey): boolean {
    return this.desiredInstances.overridesIdByKey.has(key);
  }

  public hasWrongOverrides(key: InstanceKey): boolean {
    return this.context.record.inventory.get(key)!.overridesId !== this.desiredInstances.overridesIdByKey.get(key);
  }

  public recordActions(actions: Action[]): void {
    if (actions.some(({ kind }) => kind === 'updateStackSet')) this.registerSecrets();
    recordUnconfirmedImports(this.context.record, actions);
    const { record, record: { appliedDefinition }, live } = this.context;
    const isAppliedDefinitionLive = appliedDefinition?.observedHash === computeObservedHash(live!);
    const hashes = isAppliedDefinitionLive ? appliedDefinition!.requestHashes : undefined;
    recordInstanceDefinitions(record.inventory, actions, { hashes, parameterNames: Object.keys(live!.parameters) });
    if (this.mode.kind === 'deploy') recordActionsInUndoLog(record, actions);
  }

  public async buildResult(): Promise<StackSetResult> {
    const { name, inventory, appliedDefinition, run } = this.context.record;
    const { failures } = run.instances;
    const skippedAccounts = new Set(run.instances.skippedAccounts);
    const counted = new Map(
      this.desiredInstances.overridesIdByKey.entries().filter(([key]) => !failures.has(key) && !skippedAccounts.has(getAccountId(key))),
    );
    // If the definition cannot be resolved, `run.error` already reports why.
    const resolved = await this.resolveDefinition().catch(() => undefined);
    const definitionChanged = !resolved || this.hasRelevantChange(listDefinitionChanges(resolved.hashes, appliedDefinition));
    const skippedKeys = resolved && this.mode.skipsUnreachedInstances
      ? listUnreachedKeys(this.buildComparison(counted, definitionChanged)) : new Set();
    const remainingCount = new Set(Object.values(diffInstances(counted, inventory, definitionChanged)).flat()).difference(skippedKeys).size;
    const succeededCount = counted.size - remainingCount;
    const hasChanges = Boolean(run.apply.changedKeys?.size) || undefined;
    return { ...getRunResultFields(run), name, succeededCount, remainingCount, hasChanges, passed: this.hasConverged };
  }

  /** Decides what follows when the planner has no action for the `selectedCount` instances of the canary or the whole stack set. */
  private async finishSelection(selectedCount: number, remainingCount: number, waitForAccounts?: Decision): Promise<Decision> {
    const { context, selection } = this;
    const { run } = context;
    if (!run.observation.inventoryRefreshed) {
      await refreshInventory(context);
      return 'replan';
    }
    if (remainingCount > 0) {
      throw new TerminalError('UpdateBlockedByFailures', `Cannot update stack set ${context.record.name}: UpdateStackSet must target at least one `
        + 'instance, and its instances are in accounts that are held back by earlier failures. Fix those failures and deploy again.');
    }
    if (selection.isCanaryRunning) {
      selection.finishCanary(selectedCount);
      return 'replan';
    }
    if (waitForAccounts) return waitForAccounts;
    selection.assertStageHasNotFailed(this.desiredInstances.overridesIdByKey);
    const roleUpdate = planRoleUpdate(context, { desired: this.desired, mode: this.mode, resolved: await this.resolveDefinition() }, 'afterDefinition');
    if (roleUpdate) return roleUpdate;
    this.deletePreviousSecrets();
    return this.markConverged();
  }

  /** Throws if the limit of failed accounts is not reached, but a named canary has failed. */
  private hasTooManyFailures(): boolean {
    const { context: { run }, desired, mode, selection } = this;
    const isLimited = mode.kind === 'deploy' || (mode.kind === 'reconcile' && selection.isCanaryRunning);
    const countedKeys = run.instances.failures.entries().filter(([key, reason]) => !desired.isBlockedFailure(key, reason)).map(([key]) => key);
    if (isLimited && getAccountIds(countedKeys).size > mode.allowedFailures) return true;
    selection.assertNamedCanaryHasNotFailed();
    return false;
  }

  private buildComparison(desired: Map<InstanceKey, string>, definitionChanged: boolean): InstanceComparison {
    const { context: { record }, mode } = this;
    const desiredHashes = definitionChanged ? this.resolvedDefinition!.hashes : record.appliedDefinition!.requestHashes;
    // A rollback cannot restore a secret or a template object, and must not send the new one to the instances that it had not reached.
    const ignoresReferences = mode.kind !== 'deploy';
    const isDesiredDefinition = (requestHashes: DefinitionHashes): boolean => (
      !this.hasRelevantChange(listDefinitionChanges(desiredHashes, { requestHashes }), ignoresReferences)
    );
    return { record, desired, definitionChanged, isDesiredDefinition };
  }

  private hasRelevantChange(changes: DefinitionChange[], ignoresReferences = this.mode.ignoresReferenceChanges): boolean {
    const isChangeOfReference = (change: DefinitionChange): boolean => change === 'secrets'
      || (change === 'template' && this.desired.definition.template.object !== undefined);
    return changes.some((change) => !(ignoresReferences && isChangeOfReference(change)));
  }

  /** Emits a notice for each changed parameter that some instances override. */
  private reportOverriddenChanges(live: LiveStackSet, isChangedByParameter: Map<string, boolean>): void {
    const { overridesIdByKey, valuesByOverridesId } = this.desiredInstances;
    for (const [name, isChanged] of isChangedByParameter) {
      if (!isChanged || live.parameters[name] === MASKED_VALUE) continue;
      const count = [...overridesIdByKey.values()].filter((overridesId) => name in valuesByOverridesId[overridesId]).length;
      if (count > 0) this.context.emit({ type: 'notice', message: `The new value of ${name} does not reach ${count} instance(s) that override it.` });
    }
  }

  /** Recomputes `desiredInstances` with the adopted NoEcho overrides, and returns the names of the parameters whose values are kept. */
  private async applyKeptSecrets(): Promise<string[]> {
    const { context, context: { record }, desired, mode } = this;
    const keptNames = this.keptSecretNames ??= await listKeptSecretNames(context, desired.definition, mode);
    this.desiredInstances = withKeptOverrides(desired.getInstances(record), record, keptNames ?? []);
    return keptNames ?? [];
  }

  private markConverged(): Decision {
    this.hasConverged = true;
    return 'done';
  }

  private async resolveDefinition(): Promise<ResolvedDefinition> {
    if (this.resolvedDefinition) return this.resolvedDefinition;
    const { job } = this.context;
    const { definition, ...hashFields } = await resolveDefinition(job, this.desired.definition);
    const parameters = await job.encryption.decryptParameters(definition.parameters);
    return this.resolvedDefinition = { definition: { ...definition, parameters }, ...hashFields };
  }

  /** A template in a bucket is checked each time it is sent, because its object can be overwritten. A rollback must not be rejected. */
  private async checkParameters(): Promise<void> {
    const { context: { job }, desired: { definition }, mode } = this;
    if (definition.noEcho || mode.kind === 'rollback') return;
    const overrides = Object.values(this.desiredInstances.valuesByOverridesId).map((parameters) => ({ parameters }));
    await assertValidParameters(job, { ...withKeptParameters(definition, this.keptSecretNames ?? []), overrides });
  }

  /** AWS can quote a previous NoEcho value until every instance has the desired definition and overrides. */
  private deletePreviousSecrets(): void {
    const { record: { inventory, appliedDefinition }, redactor } = this.context;
    const { overridesIdByKey } = this.desiredInstances;
    const isDeployedEverywhere = listDefinitionChanges(this.resolvedDefinition!.hashes, appliedDefinition).length === 0
      && inventory.entries().every(([key, { state, overridesId }]) => state === 'current' && overridesId === overridesIdByKey.get(key));
    if (isDeployedEverywhere) redactor.deletePreviousValues(this.listSecrets());
  }

  /** Called only when the definition is sent, so that rotated values that never reach AWS do not evict the one that did. */
  private registerSecrets(): void {
    this.context.redactor.registerSecrets(this.listSecrets());
  }

  private listSecrets(): string[] {
    const { parameters, secretParameters } = this.resolvedDefinition!.definition;
    return Object.keys(secretParameters).map((name) => parameters[name]);
  }
}
