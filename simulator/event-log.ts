/** The caller: a Lambda function (`provider`), a native stack set or a state machine (`native`), or a client of `endpoint()` (`administrator`). */
export type CallSource = 'provider' | 'native' | 'administrator';

export interface Call {
  /** The service's signing name, or `presigned` for a response or signal sent to CloudFormation. */
  readonly service: string;
  readonly operation: string;
  readonly input: any;
  readonly time: number;
  readonly source: CallSource;
  readonly account: string;
  readonly region: string;
  /** The error code of the response, if the call failed. */
  error?: string;
}

export interface StackEvent {
  readonly time: number;
  readonly stackId: string;
  readonly stackName: string;
  /** The id of the stack in which this stack is nested, if any. */
  readonly parentId?: string;
  readonly logicalId: string;
  readonly resourceType: string;
  readonly physicalId?: string;
  readonly status: string;
  readonly reason?: string;
}

export interface LogLine {
  readonly time: number;
  readonly functionName: string;
  readonly level: string;
  readonly message: string;
}

export interface Execution {
  readonly name: string;
  readonly stateMachineArn: string;
  readonly input: any;
  readonly start: number;
  end?: number;
  status: 'RUNNING' | 'SUCCEEDED' | 'FAILED' | 'TIMED_OUT' | 'ABORTED';
  error?: string;
  historyEvents: number;
  /** The JSON inputs and outputs that the execution history contains. */
  readonly payloads: string[];
}

/** An event that was sent to EventBridge. `type` is its `detail-type`. */
export interface Notification {
  readonly type: string;
  readonly time: number;
  readonly detail: any;
}

export interface Listeners {
  /** Called with each line that a Lambda function logs. */
  readonly onLog?: (line: LogLine) => void;
  /** Called with each stack event. */
  readonly onEvent?: (event: StackEvent) => void;
}

/** Records API calls, stack events, log lines and executions in order. Times are seconds since the simulation began. */
export class EventLog {
  public readonly calls: Call[] = [];
  public readonly events: StackEvent[] = [];
  public readonly logs: LogLine[] = [];
  public readonly executions: Execution[] = [];
  public readonly notifications: Notification[] = [];
  public readonly listeners = new Set<Listeners>();

  public addLogLine(line: LogLine): void {
    this.logs.push(line);
    for (const listener of this.listeners) listener.onLog?.(line);
  }

  public addStackEvent(event: StackEvent): void {
    this.events.push(event);
    for (const listener of this.listeners) listener.onEvent?.(event);
  }
}
