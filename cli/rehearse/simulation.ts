import { AssemblyStack, getPartition, Run, SimulatedOrganization, StackEvent } from '../../simulator';
import { CommandError } from '../error-codes';
import { RehearseOptions } from '../options';
import { Assumptions } from './assumptions';
import { FailureInjector } from './failure-injector';
import { GateOperator, validateAlarmStage } from './gate-operator';
import { RehearsedStack } from './rehearsed-stack';
import { RehearsalPhase, RehearsalReport, RunReport } from './report';
import { Scenario } from './scenario';
import { StageRecorder } from './stage-recorder';
import { stageAssembly } from './staging';
import { buildWaveReports, getEventPhase, roundToTenths } from './wave-reports';

const SUCCESS_STATUSES = ['CREATE_COMPLETE', 'UPDATE_COMPLETE', 'DELETE_COMPLETE'];
const JOB_POLL_INTERVAL_SECONDS = 10;
const JOB_TIMEOUT_SECONDS = 86_400;
/** The end of a job's failure message. It is removed, because neither the schedule nor the log group exists after a rehearsal. */
const LOG_LOCATION_SUFFIX = / (The run repeats by itself|Full report: log group) .*$/;

/** Receives the progress of a rehearsal. `time` is in simulated seconds since the start of the current run. */
export interface SimulationObserver {
  onRunStart(stepNumber: number, source: string, stack: RehearsedStack): void;
  onPhaseChange(time: number, phase: RehearsalPhase): void;
  /** `entry` is a parsed JSON line of the provider's log. */
  onLogEntry(time: number, entry: Record<string, any>): void;
  onRunEnd(report: RunReport): void;
}

interface RunState {
  readonly stepNumber: number;
  readonly startTime: number;
  readonly stageRecorder: StageRecorder;
  phase: RehearsalPhase;
  /** The message of the first provider job that failed. */
  jobFailure?: string;
}

/** Runs a scenario on the simulator. */
export class Simulation {
  private readonly organization: SimulatedOrganization;
  private readonly assumptions: Assumptions;
  private readonly failureInjector: FailureInjector;
  /** Maps each OU id of the scenario to the id that the simulator assigned to that OU. */
  private readonly simulatedOuIds: Map<string, string>;
  /** The most recent run order of each ordered stack set, by name. */
  private readonly runOrders = new Map<string, number>();
  /** Keyed by account, region and stack name, in the order of first deployment. */
  private readonly deployedStacks = new Map<string, { stack: RehearsedStack; assembly: AssemblyStack }>();
  private readonly runs: RunReport[] = [];
  private currentRun: RunState = { stepNumber: 0, startTime: 0, stageRecorder: new StageRecorder(), phase: 'deploy' };
  private gateOperator?: GateOperator;
  private hasFiredAlarm = false;

  constructor(private readonly scenario: Scenario, private readonly options: RehearseOptions, private readonly observer?: SimulationObserver) {
    const { accounts, organizationalUnits } = scenario.organization;
    const stacks = scenario.steps.flatMap((step) => step.stacks ?? []);
    this.failureInjector = new FailureInjector(scenario, options);
    validateAlarmStage(options.fireAlarm, scenario.steps[this.failureInjector.stepNumber - 1].stacks ?? []);
    this.assumptions = new Assumptions(stacks, options.ssm);
    this.organization = new SimulatedOrganization({
      accounts,
      organizationalUnits: organizationalUnits.map(({ path }) => path),
      seed: options.seed,
      partition: getPartition(stacks[0].region).name,
      delegatedAdministrators: scenario.delegatedAdministrators,
      executionRoles: this.assumptions.roleNames,
      assumeExternalValues: (kind, name) => this.replaceOuIds(this.assumptions.getExternalValue(kind, name)),
      isAssumedAccount: (accountId) => scenario.generatedAccountIds.has(accountId),
      onAssumption: (kind, name) => this.assumptions.recordAssumption(kind, name),
      instanceFailure: (attempt) => (this.isFailureInjectionEnabled() ? this.failureInjector.injectFailure(attempt) : undefined),
      onEvent: (event) => this.handleStackEvent(event),
      onLog: ({ time, message }) => this.handleLogMessage(time, message),
    });
    this.simulatedOuIds = new Map(organizationalUnits.flatMap(({ id, path }) => (id ? [[id, this.organization.organizationalUnitId(path)]] : [])));
    accounts.filter(({ closed }) => closed).forEach(({ id }) => this.organization.closeAccount(id));
    this.assumptions.createPlaceholders(this.organization);
  }

  /** Continues after a failed step, because the next step may fix the failure. */
  public async runScenario(): Promise<RehearsalReport> {
    const { scenario: { steps, organization, organizationOrigin }, runs, failureInjector } = this;
    for (const [index, { stacks }] of steps.entries()) await (stacks ? this.deployStacks(index + 1, stacks) : this.destroyStacks(index + 1));
    const succeeded = runs.every((run) => run.succeeded);
    if (this.options.fail && !failureInjector.hasInjectedFailure && succeeded) {
      throw new CommandError('FailureNotInjected', `--fail had no effect, because step ${failureInjector.stepNumber} changes no matching instance `
        + `in ${this.options.fail.join(' or ')}. Specify another account, stack set or step.`);
    }
    if (this.options.fireAlarm !== undefined && !this.hasFiredAlarm && succeeded) {
      throw new CommandError('FailureNotInjected', `--fire-alarm had no effect, because step ${failureInjector.stepNumber} changes no instance `
        + `in stage ${this.options.fireAlarm}. Specify another stage or step.`);
    }
    return {
      simulated: true,
      succeeded,
      organization: { origin: organizationOrigin, accounts: organization.accounts.length },
      assumptions: [...this.assumptions.listDescriptions(), ...this.scenario.assumptions],
      warnings: this.scenario.warnings,
      runs,
    };
  }

  private async deployStacks(stepNumber: number, stacks: RehearsedStack[]): Promise<void> {
    for (const stack of stacks) {
      const assembly = stageAssembly(stack, (json) => this.replaceOuIds(json));
      this.deployedStacks.set([stack.account, stack.region, stack.name].join(), { stack, assembly });
      stack.stackSets.forEach(({ name }) => this.runOrders.delete(name));
      stack.plans.flatMap((plan) => plan.stackSets).forEach(({ name, runOrder }) => this.runOrders.set(name, runOrder));
      const parameters = JSON.parse(this.replaceOuIds(JSON.stringify(stack.parameters)));
      const alarmStageName = stepNumber === this.failureInjector.stepNumber ? this.options.fireAlarm : undefined;
      this.gateOperator = new GateOperator(this.organization, this.assumptions, stack, alarmStageName);
      const { succeeded } = await this.recordRun(stepNumber, stack, () => this.deployWithSimulatedToken(stack, assembly, parameters));
      this.hasFiredAlarm ||= this.gateOperator.firedAlarmArn !== undefined;
      this.gateOperator.resetAlarm();
      if (!succeeded) return;
    }
  }

  /**
   * A confirmation token depends on the history of the real stack, so the simulated provider asks for a different one.
   * If the construct sets a token, it is assumed to be right, and the deployment is repeated with the simulated one.
   */
  private async deployWithSimulatedToken(stack: RehearsedStack, assembly: AssemblyStack, parameters: Record<string, string>): Promise<Run> {
    const tokensByPlanId = new Map<string, string>();
    let run = await this.organization.deploy(assembly, { parameters });
    for (;;) {
      const planId = run.events.find(({ status }) => status.endsWith('_FAILED'))?.logicalId ?? '';
      const token = /\[ConfirmationRequired\].*confirmationToken: '(\w+)'/.exec(run.reason ?? '')?.[1];
      if (!token || tokensByPlanId.has(planId) || !stack.plans.find((plan) => plan.planId === planId)?.confirmationToken) return run;
      tokensByPlanId.set(planId, token);
      const message = `The confirmationToken of ${planId} is the one that the real stack asks for.`;
      this.scenario.assumptions.push(message);
      this.observer?.onLogEntry(this.organization.now - this.currentRun.startTime, { event: 'notice', message: `Deploying again. Assumed: ${message}` });
      this.resetRunState(this.currentRun.stepNumber, stack);
      run = await this.organization.deploy(stageAssembly(stack, (json) => {
        const template = JSON.parse(this.replaceOuIds(json));
        for (const [id, confirmationToken] of tokensByPlanId) Object.assign(template.Resources?.[id]?.Properties ?? {}, { confirmationToken });
        return JSON.stringify(template);
      }), { parameters });
    }
  }

  private async destroyStacks(stepNumber: number): Promise<void> {
    for (const [key, { stack, assembly }] of [...this.deployedStacks].reverse()) {
      const { succeeded } = await this.recordRun(stepNumber, stack, () => this.organization.destroy(assembly));
      if (!succeeded) return;
      this.deployedStacks.delete(key);
    }
  }

  private resetRunState(stepNumber: number, stack: RehearsedStack): void {
    const stageRecorder = new StageRecorder(this.scenario.steps[stepNumber - 1].stacks ? stack.stages : []);
    this.currentRun = { stepNumber, startTime: this.organization.now, stageRecorder, phase: 'deploy' };
  }

  private async recordRun(stepNumber: number, stack: RehearsedStack, runStackOperation: () => Promise<Run>): Promise<RunReport> {
    const { source } = this.scenario.steps[stepNumber - 1];
    this.resetRunState(stepNumber, stack);
    this.observer?.onRunStart(stepNumber, source, stack);
    const result = await runStackOperation().then(
      async (run) => this.buildRunResult(await this.waitForJobs(run)),
      (error: Error) => ({ status: 'NOT_STARTED', succeeded: false, reason: error.message, seconds: 0, waves: [] }),
    );
    const report = { step: stepNumber, source, stack: stack.name, ...result, instances: this.organization.instances().length };
    this.runs.push(report);
    this.observer?.onRunEnd(report);
    return report;
  }

  /**
   * Waits for the provider jobs that outlast the stack operation, and adds their attempts to `run`. A construct's first deployment has
   * no cleanup phase, so the instances of an adopted stack set that are outside its targets are deleted after the stack operation ends.
   */
  private async waitForJobs(run: Run): Promise<Run> {
    const attempts = [...run.attempts];
    const deadline = this.organization.now + JOB_TIMEOUT_SECONDS;
    while (run.executions.some(({ status }) => status === 'RUNNING') && this.organization.now < deadline) {
      attempts.push(...(await this.organization.advance(JOB_POLL_INTERVAL_SECONDS)).attempts);
    }
    return { ...run, attempts };
  }

  private buildRunResult(run: Run): Pick<RunReport, 'status' | 'succeeded' | 'reason' | 'seconds' | 'waves' | 'stages'> {
    // Without events, `run.status` is the previous stack status, which can be that of an earlier failure.
    if (run.events.length === 0) return { status: 'NO_CHANGES', succeeded: true, seconds: 0, waves: [] };
    // CloudFormation reports UPDATE_COMPLETE even if a removal in the cleanup phase failed.
    const { jobFailure, stageRecorder } = this.currentRun;
    const succeeded = SUCCESS_STATUSES.includes(run.status) && jobFailure === undefined;
    const accountNames = new Map(this.scenario.organization.accounts.map(({ id, name }) => [id, name]));
    const waves = buildWaveReports(run, this.runOrders, accountNames, (stackSet, time) => stageRecorder.findStageName(stackSet, time));
    const reason = succeeded ? undefined : jobFailure ?? run.reason;
    return { status: run.status, succeeded, reason, seconds: roundToTenths(run.seconds), waves, stages: stageRecorder.listReports(run.seconds) };
  }

  /** No failure is injected into a rollback, because the purpose of `--fail` is to show that rollback. */
  private isFailureInjectionEnabled(): boolean {
    return this.currentRun.stepNumber === this.failureInjector.stepNumber && this.currentRun.phase !== 'rollback';
  }

  private replaceOuIds<T extends string | undefined>(text: T): T {
    return text?.replace(/\b(r|ou-[0-9a-z]+)-[0-9a-z]+\b/g, (id) => this.simulatedOuIds.get(id) ?? id) as T;
  }

  private handleStackEvent(event: StackEvent): void {
    const phase = getEventPhase(event);
    if (!phase || phase === this.currentRun.phase) return;
    this.currentRun.phase = phase;
    this.observer?.onPhaseChange(event.time - this.currentRun.startTime, phase);
  }

  private handleLogMessage(time: number, message: string): void {
    if (!message.startsWith('{')) return;
    const entry = JSON.parse(message);
    if (entry.event === 'job-failed') this.currentRun.jobFailure ??= entry.failure.replace(LOG_LOCATION_SUFFIX, '');
    this.currentRun.stageRecorder.handleLogEntry(time - this.currentRun.startTime, entry);
    this.observer?.onLogEntry(time - this.currentRun.startTime, entry);
    this.gateOperator?.handleLogEntry(entry);
  }
}
