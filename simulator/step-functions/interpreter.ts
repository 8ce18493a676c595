import type { CloudContext } from '../context';
import type { Execution } from '../event-log';
import { NamedError } from '../lambda/named-error';
import { applyParameters, applyResultPath, createUnsupportedError, findPath, selectPath } from './data';

export const MAX_PAYLOAD_BYTES = 256 * 1024;
const MAX_HISTORY_EVENTS = 25_000;
/** States.ALL does not match these (Step Functions guide, "Handling errors"). */
const TERMINAL_ERRORS = ['States.Runtime', 'States.DataLimitExceeded'];
/** Any other field fails the execution, because ignoring it could hide a bug in the state machine. */
const MODELLED_FIELDS = [
  'StartAt', 'States', 'Type', 'Next', 'Resource', 'Parameters', 'SecondsPath', 'Choices', 'Variable', 'BooleanEquals', 'Default',
  'Retry', 'Catch', 'ErrorEquals', 'IntervalSeconds', 'BackoffRate', 'MaxDelaySeconds', 'MaxAttempts', 'ResultPath', 'IsPresent', 'Error',
];

export interface StateMachineDefinition {
  readonly StartAt: string;
  readonly States: Record<string, any>;
}

interface Transition {
  readonly output: unknown;
  readonly next?: string;
}

/** Runs one execution of a Standard workflow. It supports only the subset of the States Language that the provider uses. */
export class Interpreter {
  constructor(
    private readonly context: CloudContext,
    private readonly execution: Execution,
    private readonly invoke: (resource: string, payload: unknown) => Promise<unknown>,
  ) {}

  public async run(definition: StateMachineDefinition): Promise<void> {
    try {
      checkFields(definition);
      let transition: Transition = { output: this.execution.input, next: definition.StartAt };
      this.recordEvents(1, transition.output);
      while (transition.next) {
        this.recordEvents(1);
        transition = await this.runState(definition.States[transition.next], transition.output);
        this.recordEvents(1, transition.output);
      }
      this.endExecution('SUCCEEDED');
    } catch (error) {
      this.endExecution('FAILED', String(error));
    }
  }

  public endExecution(status: Execution['status'], error?: string): void {
    if (this.execution.status !== 'RUNNING') return;
    Object.assign(this.execution, { status, error, end: this.context.clock.now, historyEvents: this.execution.historyEvents + 1 });
  }

  private async runState(state: any, input: unknown): Promise<Transition> {
    switch (state.Type) {
      case 'Succeed': return { output: input };
      case 'Fail': throw new NamedError(state.Error, 'The execution reached a Fail state');
      case 'Wait': {
        const seconds = selectPath(state.SecondsPath, input);
        if (!Number.isInteger(seconds) || seconds < 0) throw new NamedError('States.Runtime', `A Wait state needs whole seconds, not ${seconds}`);
        await this.context.clock.sleep(seconds);
        return { output: input, next: state.Next };
      }
      case 'Choice': {
        const next = state.Choices.find((rule: any) => matchesRule(rule, input))?.Next ?? state.Default;
        if (!next) throw new NamedError('States.NoChoiceMatched', 'No choice rule matched, and there is no Default');
        return { output: input, next };
      }
      case 'Task':
        try {
          const result = await this.runWithRetries(state, applyParameters(state.Parameters, input));
          return { output: applyResultPath(state.ResultPath ?? '$', input, result), next: state.Next };
        } catch (error) {
          const catcher = findHandler(state.Catch, error as Error);
          if (!catcher) throw error;
          return { output: applyResultPath(catcher.ResultPath ?? '$', input, toErrorOutput(error as Error)), next: catcher.Next };
        }
      default: throw createUnsupportedError(`${state.Type} states`);
    }
  }

  private async runWithRetries(state: any, input: unknown): Promise<unknown> {
    const retries = new Map<object, number>();
    for (;;) {
      try {
        this.recordEvents(2, input);
        const result = await this.invoke(state.Resource, input);
        this.recordEvents(1, result);
        return result;
      } catch (error) {
        this.recordEvents(1, toErrorOutput(error as Error));
        const retrier = findHandler(state.Retry, error as Error);
        const count = retries.get(retrier) ?? 0;
        if (!retrier || count >= (retrier.MaxAttempts ?? 3)) throw error;
        retries.set(retrier, count + 1);
        const delay = Math.min((retrier.IntervalSeconds ?? 1) * (retrier.BackoffRate ?? 2) ** count, retrier.MaxDelaySeconds ?? Infinity);
        await this.context.clock.sleep(delay);
      }
    }
  }

  /** Adds `eventCount` events to the history. Throws if the execution has ended, so that an aborted execution runs no further state. */
  private recordEvents(eventCount: number, payload?: unknown): void {
    const { execution } = this;
    if (execution.status !== 'RUNNING') throw new NamedError('States.Runtime', 'The execution has ended');
    execution.historyEvents += eventCount;
    if (execution.historyEvents >= MAX_HISTORY_EVENTS) {
      throw new NamedError('States.Runtime', `The execution reached the maximum number of history events (${MAX_HISTORY_EVENTS}).`);
    }
    if (payload === undefined) return;
    const text = JSON.stringify(payload);
    if (Buffer.byteLength(text) > MAX_PAYLOAD_BYTES) {
      throw new NamedError(
        'States.DataLimitExceeded', 'The state/task returned a result with a size exceeding the maximum number of bytes service limit.',
      );
    }
    if (text !== execution.payloads.at(-1)) execution.payloads.push(text);
  }
}

function checkFields(definition: StateMachineDefinition): void {
  const parts = Object.values(definition.States).flatMap((state) => [state, state.Choices ?? [], state.Retry ?? [], state.Catch ?? []].flat());
  const unknown = [definition, ...parts].flatMap(Object.keys).find((field) => !MODELLED_FIELDS.includes(field));
  if (unknown) throw createUnsupportedError(`the field ${unknown}`);
}

function matchesRule({ Variable, IsPresent, BooleanEquals }: any, input: unknown): boolean {
  return IsPresent === undefined ? selectPath(Variable, input) === BooleanEquals : (findPath(Variable, input) !== undefined) === IsPresent;
}

function findHandler(handlers: { ErrorEquals: string[] }[] | undefined, { name }: Error): any {
  if (name === 'States.Runtime') return undefined;
  const matching = TERMINAL_ERRORS.includes(name) ? [name] : [name, 'States.ALL', 'States.TaskFailed'];
  return handlers?.find((handler) => handler.ErrorEquals.some((listed) => matching.includes(listed)));
}

function toErrorOutput({ name, message }: Error): object {
  return { Error: name, Cause: JSON.stringify({ errorType: name, errorMessage: message }) };
}
