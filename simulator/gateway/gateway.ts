import type { CloudContext } from '../context';
import type { Call } from '../event-log';
import type { Principal } from '../iam/sessions';
import { type Service, ServiceError } from '../service';
import { createConnectionResetError } from '../wire/http';
import { PageFaultInjector } from './page-faults';
import type { RateLimits } from './rate-limits';

export const CALL_SECONDS = 0.1;

/** Dispatches every API call, and applies logging, rate limits, fault injection, IAM authorization and latency. */
export class Gateway {
  private readonly pages: PageFaultInjector;

  constructor(
    private readonly context: CloudContext,
    private readonly services: Readonly<Record<string, Service>>,
    private readonly limits: RateLimits,
    private readonly authorize: (call: Call, principal: Principal) => void,
  ) {
    this.pages = new PageFaultInjector(context);
  }

  /** The call takes effect immediately, and the response arrives after `CALL_SECONDS`. */
  public async call(service: string, operation: string, input: unknown, principal: Principal): Promise<any> {
    const { clock, eventLog, faults } = this.context;
    const { source, account, region } = principal;
    let waitSeconds = this.limits.acquireToken(service, operation, principal);
    // A client of `endpoint()` backs off in real time, which refills no token in virtual time, so its calls wait for a token.
    while (waitSeconds > 0 && source === 'administrator') {
      await clock.sleep(waitSeconds);
      waitSeconds = this.limits.acquireToken(service, operation, principal);
    }
    const call: Call = { service, operation, input, time: clock.now, source, account, region };
    eventLog.calls.push(call);
    const injectsFaults = source !== 'native';
    let output: unknown;
    try {
      if (waitSeconds > 0 || (injectsFaults && faults.shouldInject('throttling'))) throw createThrottlingError(service);
      if (injectsFaults && faults.shouldInject('serverErrors')) throw new ServiceError('InternalFailure', 'An internal error occurred', 500);
      const errorCode = faults.settings.refuseCall?.(call);
      if (errorCode) throw new ServiceError(errorCode, `${operation} was refused with ${errorCode}`);
      output = await this.dispatchCall(call, principal);
    } catch (error) {
      if (error instanceof ServiceError) call.error = error.code;
      else this.context.abort(error);
      throw error;
    } finally {
      await clock.sleep(CALL_SECONDS);
    }
    if (injectsFaults && faults.shouldInject('lostReplies')) throw createConnectionResetError();
    return output;
  }

  private dispatchCall(call: Call, principal: Principal): unknown {
    const operations = this.services[call.service] ?? {};
    if (!Object.hasOwn(operations, call.operation)) {
      throw new ServiceError('InvalidAction', `The simulator does not model ${call.service}:${call.operation}`);
    }
    this.authorize(call, principal);
    const invokeOperation = (input: unknown): any => operations[call.operation](input, principal);
    const isPaginated = call.operation.startsWith('List') && call.service !== 's3';
    return isPaginated && call.source !== 'native' ? this.pages.readPage(call, invokeOperation) : invokeOperation(call.input);
  }
}

function createThrottlingError(service: string): ServiceError {
  switch (service) {
    case 'cloudformation':
    case 'monitoring':
    case 'sts': return new ServiceError('Throttling', 'Rate exceeded');
    case 'organizations': return new ServiceError('TooManyRequestsException', 'You have sent too many requests in too short a period of time');
    case 's3': return new ServiceError('SlowDown', 'Please reduce your request rate.', 503);
    default: return new ServiceError('ThrottlingException', 'Rate exceeded');
  }
}
