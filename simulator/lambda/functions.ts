import type { CloudContext } from '../context';
import type { Network } from '../wire/http';
import { ExecutionEnvironment, type FunctionDefinition } from './execution-environment';
import { NamedError } from './named-error';

/** Lambda retries a failed asynchronous invocation after one minute, and again after two. */
const RETRY_DELAYS_SECONDS = [60, 120];
const MAX_ASYNC_PAYLOAD_BYTES = 1024 * 1024;

/** The deployed functions whose code the simulator runs. */
export class Functions {
  private readonly functions = new Map<string, { definition: FunctionDefinition; idleEnvironments: ExecutionEnvironment[] } | undefined>();

  constructor(private readonly context: CloudContext, private readonly network: Network) {}

  /** Creates or updates a function. Running invocations finish with the previous code. */
  public put(definition: FunctionDefinition): void {
    this.functions.set(definition.arn, { definition, idleEnvironments: [] });
  }

  public remove(arn: string): void {
    if (this.wasDeployed(arn)) this.functions.set(arn, undefined);
  }

  public wasDeployed(arn: string): boolean {
    return this.functions.has(arn);
  }

  public async invoke(arn: string, event: unknown): Promise<unknown> {
    const deployed = this.functions.get(arn);
    if (!deployed) throw new NamedError('Lambda.ResourceNotFoundException', `Function not found: ${arn}`);
    const environment = deployed.idleEnvironments.pop() ?? new ExecutionEnvironment(this.context, deployed.definition, this.network);
    try {
      return await environment.invoke(event);
    } finally {
      if (environment.alive) deployed.idleEnvironments.push(environment);
    }
  }

  public invokeAsync(arn: string, event: unknown): void {
    const bytes = Buffer.byteLength(JSON.stringify(event));
    if (bytes > MAX_ASYNC_PAYLOAD_BYTES) {
      throw new NamedError(
        'RequestEntityTooLargeException',
        `${bytes} byte payload is too large for the Event invocation type (limit ${MAX_ASYNC_PAYLOAD_BYTES} bytes)`,
      );
    }
    const invokeWithRetries = (retryCount: number): void => {
      this.invoke(arn, event).catch(() => {
        if (retryCount < RETRY_DELAYS_SECONDS.length) {
          this.context.clock.schedule(RETRY_DELAYS_SECONDS[retryCount], () => invokeWithRetries(retryCount + 1));
        }
      });
    };
    invokeWithRetries(0);
  }
}
