// Runs the scenario of one seed on the simulator, and checks the invariants after each attempt and each run.
import assert from 'node:assert';
import { type Attempt, type Run, SimulatedOrganization, type StackEvent } from '../../simulator';
import { getAccountId } from '../support/fixtures';
import { applyEdits, type Configuration, createInitialConfiguration, listEdits } from './configuration';
import { DeletionCauses } from './deletion-causes';
import { checkDriftReport } from './drift';
import { ExternalChanges } from './external-changes';
import { FailureInjector } from './failure-injector';
import { Gates } from './gates';
import { checkAttempt, checkFailedDeployment, checkNoWrites, checkReconciled, checkRun, checkSuccessfulDeployment } from './invariants';
import { getDeployedStacks, listRetainedStacks } from './model';
import { RunState, type Stage } from './run-state';
import { generateScenario, OU_PATHS } from './scenario';
import { synthesizeBaselineStack, synthesizeUnmanagedStack } from './stacks';
import { createRolloutSettings, UNSTAGED } from './stages';

const STAGE_BY_STACK_STATUS: Record<string, Stage> = {
  CREATE_IN_PROGRESS: 'preparing',
  UPDATE_COMPLETE_CLEANUP_IN_PROGRESS: 'cleanup',
  UPDATE_ROLLBACK_IN_PROGRESS: 'rollback',
  ROLLBACK_IN_PROGRESS: 'rollback',
  DELETE_IN_PROGRESS: 'destroy',
};
const RECONCILIATION_SECONDS = 900;
/** Longer than the two minutes for which the fault `stalePages` can repeat a response. */
const STALE_LISTING_SECONDS = 121;
const UPDATE_ONLY_FIELDS_CLEARED = { accountChangeDuring: undefined, externalOperationDuring: undefined, renameConstruct: undefined };

export interface ScenarioOptions {
  /** The cloud assembly directory. Seeds that share it copy the handler asset only once. */
  readonly outdir: string;
  readonly afterSynth?: (assemblyDirectory: string) => void;
  readonly trace?: (line: string) => void;
}

/** Rejects with the first violated invariant. */
export async function runScenario(seed: number, options: ScenarioOptions): Promise<void> {
  const runner = new ScenarioRunner(seed, await generateScenario(seed), options);
  try {
    await runner.runSteps();
  } finally {
    await runner.org.close();
  }
}

class ScenarioRunner {
  readonly org: SimulatedOrganization;
  private readonly state: RunState;
  private readonly externalChanges: ExternalChanges;
  private failureInjector?: FailureInjector;
  private gates?: Gates;
  private firstViolation: unknown;
  private constructId = 'Sets';
  private deploymentCount = 0;
  private deployedRevision = 0;
  private deployedRollout = UNSTAGED;
  private stackStatus = '';
  /** The last token that the provider asked for. It stays in the configuration, as users leave it. */
  private confirmationToken?: string;

  constructor(private readonly seed: number, private readonly scenario, private readonly options: ScenarioOptions) {
    options.trace?.(JSON.stringify({ ...scenario, steps: undefined }));
    const accounts = ['Root', ...scenario.accountOuPaths]
      .map((organizationalUnit, index) => ({ id: getAccountId(index), name: `Account${index}`, organizationalUnit }));
    const membership = Object.fromEntries(accounts.map(({ id, organizationalUnit }) => [id, { ouPath: organizationalUnit }]));
    this.state = new RunState(scenario.selfManaged, scenario.unknowns, membership, new DeletionCauses(scenario));
    this.state.hasNoEchoParameter = scenario.hasNoEchoParameter;
    this.org = new SimulatedOrganization({
      seed,
      accounts,
      organizationalUnits: OU_PATHS.slice(1),
      unknowns: scenario.unknowns,
      instanceSeconds: ({ account, number }) => 1 + (Number(account) * 7 + number * 3 + seed) % 4,
      instanceFailure: (attempt) => this.handleAttempt(attempt),
      onEvent: (event) => this.updateStage(event),
      onLog: ({ time, message }) => {
        options.trace?.(`${time.toFixed(1)} ${message}`);
        this.gates?.handleLogMessage(message);
      },
    });
    this.externalChanges = new ExternalChanges(this.org, this.state, scenario, options.trace);
  }

  async runSteps(): Promise<void> {
    const { scenario, state, seed } = this;
    if (scenario.unmanagedStackSet) await this.deployUnmanagedStackSet(scenario.unmanagedStackSet);
    let configuration = createInitialConfiguration(scenario);
    for (const [index, step] of scenario.steps.entries()) {
      const deployed = state.deployedConfiguration;
      if (index > 0) configuration = step.revert && deployed ? deployed : applyEdits(configuration, listEdits(step));
      if (deployed && index === 1 && scenario.retention) await this.retainStacks(scenario.retention);
      if (deployed) await this.applyExternalChanges(step);
      // Three in four first deployments have no injected failure, so that later steps run against existing stacks.
      const createStep = { ...step, failure: index === 0 && seed % 4 === 0 ? step.failure : undefined, ...UPDATE_ONLY_FIELDS_CLEARED };
      if (index === 0 && seed % 4 !== 0) createStep.gateEvents = { ...step.gateEvents, alarm: undefined, approvalDelaySeconds: 5 };
      await this.deployStep(configuration, deployed ? step : createStep);
      // Only the command `destroy` can continue without the provider. test/cli/destroy.test.ts covers that.
      if (this.stackStatus === 'ROLLBACK_FAILED' && scenario.unknowns.deleteContinuesAfterFailure) return;
    }

    if (!await this.deleteInoperableInstances()) return;
    if (scenario.checksDrift) await checkDriftReport(this.org, state, this.stackStatus, (seconds) => this.advanceAndCheck(seconds));
    if (scenario.finalAction === 'destroy') await this.destroyStack();
    else await this.deployWithoutFaults(state.unmanagedSetName ? applyEdits(configuration, [[state.unmanagedSetName, 'drop']]) : configuration);
  }

  /** Makes the provider detach the instances of `accounts`. The next deployment, or an earlier reconciliation, finds them targeted again. */
  private async retainStacks({ cause, accounts }): Promise<void> {
    if (cause === 'excluded') {
      const entries = Object.entries(this.state.deployedConfiguration!)
        .map(([name, settings]) => [name, { ...settings, retain: true, targets: { ...settings.targets, excludedAccounts: accounts } }]);
      await this.deployStep(Object.fromEntries(entries), {});
      return;
    }
    accounts.forEach((account) => this.externalChanges.changeAccount({ kind: 'leave', account, ouPath: undefined }, this.deploymentCount));
    await this.advanceAndCheck(RECONCILIATION_SECONDS);
    accounts.forEach((account) => this.externalChanges.changeAccount({ kind: 'return', account, ouPath: undefined }, this.deploymentCount));
  }

  /** After any history, a deployment without faults must succeed. If the instances had already converged, it must make no write call. */
  private async deployWithoutFaults(configuration: Configuration): Promise<void> {
    const { isConverged, memberships, externallyModifiedSets, blockedAccounts } = this.state;
    const isUpToDate = blockedAccounts.size === 0 && isConverged && memberships.length === 1 && externallyModifiedSets.size === 0
      && this.stackStatus === 'UPDATE_COMPLETE';
    const hasOutdatedStatus = this.state.hasFailedStagedDeployment && this.org.instances().some(({ status }) => status === 'OUTDATED');
    const run = await this.deployStep(configuration, {});
    if (isUpToDate && !hasOutdatedStatus) checkNoWrites(run);
  }

  private async destroyStack(): Promise<void> {
    const { org, state } = this;
    org.faults = this.scenario.steps[0].faults ?? {};
    const run = await this.runAndCheck(() => org.destroy('Baseline'), 'destroy');
    assert.equal(run.status, 'DELETE_COMPLETE', `liveness: ${run.reason}`);
    const orphanedSets = org.stackSetNames().filter((name) => name !== state.unmanagedSetName && !state.retainableSets.has(name));
    assert.deepEqual(orphanedSets, [], 'no orphans: stack sets remain after destroy');
  }

  private async deployUnmanagedStackSet(settings): Promise<void> {
    const { name, adopt, hasNonAsciiText } = settings;
    const { org, state, scenario, scenario: { hasNoEchoParameter }, options } = this;
    const stackSettings = { ...settings, hasNoEchoParameter, hasSecret: settings.hasSecret && hasNoEchoParameter };
    state.externallyModifiedSets.add(name);
    const isSelfManaged = scenario.selfManaged.includes(name);
    await org.deploy(synthesizeUnmanagedStack(options.outdir, stackSettings, isSelfManaged, org.organizationalUnitId('A')));
    state.externallyModifiedSets.clear();
    state.stableStacks = getDeployedStacks(org);
    state.unstatedValuesByStackId = new Map(org.stacks().map(({ stackId, parameters }) => [stackId, parameters.Unstated]));
    if (hasNonAsciiText) state.lossyTemplateSetName = name;
    state.retainableSets.add(name);
    if (!adopt) state.unmanagedSetName = name;
  }

  /** Applies the remediation that the provider's failure message gives. Returns false if a running operation prevents it. */
  private async deleteInoperableInstances(): Promise<boolean> {
    await this.advanceAndCheck(60);
    return this.org.instances().filter(({ status }) => status === 'INOPERABLE').every((instance) => this.externalChanges.deleteInstance(instance));
  }

  private async applyExternalChanges({ accountChangesBefore, approveDeletions, driftDetectionBefore, manualChange, faults }): Promise<void> {
    const { state, externalChanges } = this;
    accountChangesBefore?.changes.forEach((change) => externalChanges.changeAccount(change, this.deploymentCount));
    if (accountChangesBefore?.wait) {
      await this.advanceAndCheck(RECONCILIATION_SECONDS);
      if (this.scenario.followAccounts && state.isConverged) {
        checkReconciled(this.org, state);
        state.memberships = [state.currentMembership];
      }
    }
    if (approveDeletions && this.stackStatus.endsWith('_COMPLETE')) await this.approveDeletions();
    if (driftDetectionBefore && !manualChange) externalChanges.startDriftDetection(driftDetectionBefore);
    const instance = manualChange && externalChanges.findManagedInstance(manualChange.stackSet);
    if (!instance) return;
    if (manualChange.kind === 'deleteSet') externalChanges.deleteStackSet(instance.stackSet);
    if (manualChange.kind === 'deleteInstance') externalChanges.deleteInstance(instance);
    if (manualChange.kind === 'operation') externalChanges.startOperation(instance.stackSet);
    // The provider cannot detect a deletion while every listing may still be stale.
    if (manualChange.kind === 'deleteInstance' && faults?.stalePages) await this.advanceAndCheck(STALE_LISTING_SECONDS);
  }

  private async approveDeletions(): Promise<void> {
    const { org, state } = this;
    const isReconciled = state.isConverged && state.memberships.length === 1;
    state.deletions.recordApproval(getDeployedStacks(org), state.deployedConfiguration!, state.memberships);
    await org.approve('Baseline', { deletions: true });
    await this.advanceAndCheck(RECONCILIATION_SECONDS);
    if (isReconciled) checkReconciled(org, state, true);
  }

  private async deployStep(configuration: Configuration, step): Promise<Run> {
    const { org, state, scenario, options } = this;
    const { failure, timeoutSeconds, renameConstruct, disableRollback, accountChangeDuring, externalOperationDuring } = step;
    if (renameConstruct && !disableRollback && state.isConverged) this.constructId += 'X';
    // A new revision updates every resource. Reverting a failed update reuses the deployed revision, so CloudFormation skips unchanged waves.
    const isRevert = configuration === state.deployedConfiguration && this.stackStatus === 'UPDATE_FAILED' && !renameConstruct;
    const revision = isRevert ? this.deployedRevision : ++this.deploymentCount;
    const { isPerAccount } = this.scenario;
    const rollout = isRevert ? this.deployedRollout : { ...createRolloutSettings(step.rollout, configuration), isPerAccount };
    const settings = { constructId: this.constructId, revision: String(revision), timeoutSeconds, rollout };
    const deploy = (deployOptions): Promise<Run> => {
      const stack = synthesizeBaselineStack(options.outdir, scenario, configuration, { ...settings, confirmationToken: this.confirmationToken });
      options.afterSynth?.(stack.assemblyDirectory);
      return org.deploy(stack, deployOptions);
    };
    options.trace?.(`\nDEPLOY ${JSON.stringify(configuration)}\n${JSON.stringify({ ...step, edits: undefined })}`);

    const cancelAfterSeconds = state.deployedConfiguration ? step.cancelAfterSeconds : undefined;
    this.failureInjector = failure && new FailureInjector(failure, state);
    state.attemptedConfiguration = configuration;
    state.rollout = rollout;
    const moveAccount = (move) => this.externalChanges.changeAccount({ kind: 'move', ...move }, this.deploymentCount);
    const gates = this.gates = new Gates(org, state, step.gateEvents ?? { approvalDelaySeconds: 5 }, moveAccount);
    state.failedAccounts = new Set();
    state.deletesFail = failure?.actions[0] === 'DELETE' && failure.kind !== 'transient';
    state.restoresFail = failure?.kind === 'always';
    state.mayTimeOut = timeoutSeconds !== undefined;
    state.isInitialAdoption = !state.deployedConfiguration && Boolean(scenario.unmanagedStackSet?.adopt);
    const membershipCountBefore = state.memberships.length;
    const hasInoperableInstance = org.instances().some(({ status }) => status === 'INOPERABLE');

    org.faults = step.faults ?? {};
    let isRunning = true;
    const scheduleChange = ({ afterSeconds }, change: () => void) => org.at(afterSeconds, () => isRunning && change());
    if (accountChangeDuring) {
      scheduleChange(accountChangeDuring, () => this.externalChanges.changeAccount(accountChangeDuring.change, this.deploymentCount));
    }
    if (externalOperationDuring) scheduleChange(externalOperationDuring, () => this.externalChanges.startOperation(externalOperationDuring.stackSet));
    const adoptedName = scenario.unmanagedStackSet?.adopt && !state.deployedConfiguration?.[scenario.unmanagedStackSet.name]
      ? scenario.unmanagedStackSet.name : undefined;
    state.deletions.startDeployment(getDeployedStacks(org), configuration, adoptedName, state.isConverged && !renameConstruct);
    const run = await this.runAndCheck(() => this.deployWithConfirmation(() => deploy({ rollback: !disableRollback, cancelAfterSeconds })), 'preparing');
    state.deletions.finishDeployment(getDeployedStacks(org), run.status);
    isRunning = false;
    gates.close();
    this.gates = undefined;
    org.faults = {};
    this.failureInjector = undefined;

    const hasNameConflict = state.unmanagedSetName !== undefined && state.unmanagedSetName in configuration;
    state.mayFail = state.failedAccounts.size > 0 || cancelAfterSeconds !== undefined || hasNameConflict || hasInoperableInstance || gates.mustFail
      || (state.mayTimeOut && /Wave \d( of stage \S+)? timed out: \d+ done/.test(run.reason ?? ''));
    assert(!gates.mustFail || !isSuccessful(run), 'gates: the deployment succeeded although an alarm fired or an approval was withheld');
    (isSuccessful(run) ? checkSuccessfulDeployment : checkFailedDeployment)(org, run, state);
    if (isSuccessful(run)) this.deployedRevision = revision;
    this.recordDeployment(run, step, membershipCountBefore);
    return run;
  }

  /** Deploys, and deploys again with the token if the provider asks for one. */
  private async deployWithConfirmation(deploy: () => Promise<Run>): Promise<Run> {
    const run = await deploy();
    const token = /confirmationToken: '(\w+)'/.exec(run.reason ?? '')?.[1];
    if (!token) return run;
    assert.notEqual(token, this.confirmationToken, 'confirmation: the provider rejected its own token');
    this.confirmationToken = token;
    this.state.deletions.recordConfirmation();
    this.state.stage = 'preparing';
    return deploy();
  }

  /** Updates `state` with the result of a deployment, at whose start `state.memberships` had `membershipCountBefore` entries. */
  private recordDeployment(run: Run, step, membershipCountBefore: number): void {
    const { state } = this;
    const configuration = state.attemptedConfiguration!;
    this.stackStatus = run.status;
    Object.keys(configuration).filter((name) => configuration[name].retain).forEach((name) => state.retainableSets.add(name));

    const couldConverge = !state.deletesFail && state.memberships.length === membershipCountBefore;
    if (isSuccessful(run)) {
      state.deployedConfiguration = configuration;
      this.deployedRollout = state.rollout;
      state.isConverged = couldConverge && state.failedAccounts.size === 0 && !state.isInitialAdoption;
      state.memberships = state.memberships.slice(membershipCountBefore - 1);
    } else {
      state.hasFailedStagedDeployment ||= state.rollout.stages.length > 0;
      state.isConverged &&= couldConverge && !state.restoresFail && run.status.endsWith('ROLLBACK_COMPLETE') && membershipCountBefore === 1;
      if (step.renameConstruct && run.status === 'UPDATE_ROLLBACK_COMPLETE') this.constructId = this.constructId.replace(/X$/, '');
    }
    if (run.status.endsWith('_COMPLETE')) state.stableStacks = getDeployedStacks(this.org);
    // An external operation during this deployment can leave its stack set outdated until the next deployment.
    state.externallyModifiedSets = state.externallyModifiedSets.intersection(new Set([step.externalOperationDuring?.stackSet]));
  }

  private advanceAndCheck(seconds: number): Promise<Run> {
    return this.runAndCheck(() => this.org.advance(seconds), 'idle');
  }

  private async runAndCheck(action: () => Promise<Run>, initialStage: Stage): Promise<Run> {
    const { org, state } = this;
    state.stage = initialStage;
    state.stacksBeforeRun = getDeployedStacks(org);
    state.retainedStackIds = listRetainedStacks(org).map(({ stackId }) => stackId);
    if (initialStage === 'idle') state.attemptedConfiguration = undefined;
    // A rollback returns to the stacks at the start of its deployment, which include the changes of earlier reconciliations.
    if (initialStage === 'preparing' && state.isConverged) state.stableStacks = state.stacksBeforeRun;
    const run = await action();
    this.options.trace?.(`=> ${run.status} ${run.reason ?? ''}`);
    if (this.firstViolation) throw this.firstViolation;
    checkRun(org, run, state);
    state.stage = 'idle';
    return run;
  }

  private updateStage({ resourceType, status, logicalId, time, reason }: StackEvent): void {
    this.options.trace?.(`${time.toFixed(1)} ${logicalId} ${status} ${reason ?? ''}`);
    const { state } = this;
    if (resourceType === 'AWS::CloudFormation::Stack' && status in STAGE_BY_STACK_STATUS) {
      // A deployment first deletes a stack whose creation failed. That deletion completes the rollback.
      state.stage = state.stage === 'preparing' && status === 'DELETE_IN_PROGRESS' ? 'rollback' : STAGE_BY_STACK_STATUS[status];
    }
    if (resourceType === 'Custom::StackSetPlan' && state.stage === 'preparing' && /^(CREATE|UPDATE)_COMPLETE$/.test(status)) {
      state.stage = 'waves';
      state.deletions.recordDroppedStacks(getDeployedStacks(this.org), state.memberships);
    }
  }

  /** Checks the invariants for `attempt`, and returns its injected failure reason, if any. */
  private handleAttempt(attempt: Attempt): string | undefined {
    this.options.trace?.(`${this.org.now.toFixed(1)} ATTEMPT ${attempt.action} ${attempt.stackSet} ${attempt.account} ${attempt.region}`);
    const reason = this.failureInjector?.getFailureReason(attempt);
    try {
      this.gates?.checkAttempt(attempt, reason?.startsWith('broken') === true);
      checkAttempt(this.org, attempt, this.state);
    } catch (error) {
      // `runAndCheck` rethrows it, so that the simulator does not handle the assertion error.
      this.firstViolation ??= error;
    }
    return reason;
  }
}

function isSuccessful(run: Run): boolean {
  return /^(CREATE|UPDATE)_COMPLETE$/.test(run.status);
}
