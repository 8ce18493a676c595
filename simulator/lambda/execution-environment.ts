import type { CloudContext } from '../context';
import type { HttpRequest, HttpResponse, Network } from '../wire/http';
import { NamedError } from './named-error';
import { loadBundle } from './sandbox';

const COLD_START_SECONDS = 0.5;

/** The bundle loader of every execution environment. The benchmark replaces `load` to instrument functions. */
export const runtime = { load: loadBundle };

export interface FunctionDefinition {
  readonly name: string;
  readonly arn: string;
  readonly source: string;
  readonly handlerName: string;
  readonly timeoutSeconds: number;
  readonly environment: Record<string, string>;
}

/** A Lambda execution environment. It runs one invocation at a time, is frozen between invocations, and is discarded after a crash. */
export class ExecutionEnvironment {
  public alive = true;
  private exports?: Record<string, any>;
  private failInvocation?: (error: Error) => void;
  private readonly deferredCallbacks: (() => void)[] = [];

  constructor(private readonly context: CloudContext, private readonly definition: FunctionDefinition, private readonly network: Network) {}

  public async invoke(event: unknown): Promise<unknown> {
    const { clock, random } = this.context;
    const { name, arn, environment, handlerName, timeoutSeconds } = this.definition;
    if (!this.exports) await clock.sleep(COLD_START_SECONDS);
    const deadline = clock.now + timeoutSeconds;
    const cancelTimeout = clock.schedule(
      timeoutSeconds, () => this.kill('Sandbox.Timedout', `Task timed out after ${timeoutSeconds.toFixed(2)} seconds`),
    );
    const lambdaContext = {
      functionName: name,
      invokedFunctionArn: arn,
      awsRequestId: random.nextUuid(),
      logGroupName: environment.AWS_LAMBDA_LOG_GROUP_NAME,
      logStreamName: environment.AWS_LAMBDA_LOG_STREAM_NAME,
      getRemainingTimeInMillis: () => Math.floor((deadline - clock.now) * 1000),
    };
    try {
      return cloneAsJson(await new Promise((resolve, reject) => {
        this.failInvocation = reject;
        this.exports ??= this.loadHandlerModule();
        this.deferredCallbacks.splice(0).forEach((callback) => callback());
        Promise.resolve(this.exports[handlerName](cloneAsJson(event), lambdaContext)).then(resolve, reject);
      }));
    } catch (error) {
      this.log('ERROR', `Invoke Error ${error}`);
      throw error;
    } finally {
      this.failInvocation = undefined;
      cancelTimeout();
    }
  }

  private loadHandlerModule(): Record<string, any> {
    const { clock, random } = this.context;
    return runtime.load(this.definition.source, {
      clock,
      random,
      environment: this.definition.environment,
      network: (request) => this.sendRequest(request),
      schedule: (seconds, action) => clock.schedule(seconds, () => this.runOrDefer(action)),
      log: (level, message) => this.runOrDefer(() => this.log(level, message)),
    });
  }

  private sendRequest(request: HttpRequest): Promise<HttpResponse> {
    return new Promise((resolve, reject) => this.runOrDefer(() => {
      this.network(request).then((response) => this.runOrDefer(() => resolve(response)), (error) => this.runOrDefer(() => reject(error)));
      if (this.context.faults.shouldCrashAfterCall()) this.kill('Runtime.ExitError', 'Runtime exited with error: signal: killed');
    }));
  }

  private runOrDefer(callback: () => void): void {
    if (!this.alive) return;
    if (this.failInvocation) callback();
    else this.deferredCallbacks.push(callback);
  }

  private kill(errorType: string, message: string): void {
    this.alive = false;
    this.failInvocation?.(new NamedError(errorType, message));
  }

  private log(level: string, message: string): void {
    this.context.eventLog.addLogLine({ time: this.context.clock.now, functionName: this.definition.name, level, message });
  }
}

function cloneAsJson(payload: unknown): unknown {
  return JSON.parse(JSON.stringify(payload ?? null));
}
