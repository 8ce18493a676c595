import type { Call } from './event-log';
import { RandomSequence } from './random-sequence';
import { UsageError } from './usage-errors';

/** The probability of each fault, from 0 to 1. The seed determines when a fault occurs. */
export interface FaultRates {
  /** A call is throttled although it is within the rate limit. */
  readonly throttling?: number;
  /** A call returns status 500 and has no effect. */
  readonly serverErrors?: number;
  /** A call takes effect, but the connection is reset before the response arrives. */
  readonly lostReplies?: number;
  /** A List call returns an empty page with a NextToken. */
  readonly emptyPages?: number;
  /** An eventually consistent List call repeats a response from the last two minutes. */
  readonly stalePages?: number;
  /** The Lambda function crashes after a call. */
  readonly crashes?: number;
  /** A custom resource request is delivered twice, the second time immediately or up to ten minutes later. */
  readonly duplicateRequests?: number;
  /** A custom resource request reuses the RequestId of the previous request for that resource. */
  readonly reusedRequestIds?: number;
  /** A response or signal does not reach CloudFormation. */
  readonly failedResponses?: number;
}

export interface Faults extends FaultRates {
  /** The Lambda function crashes once, after this many calls. The count restarts when the faults are set. */
  readonly crashAfterCall?: number;
  /** Returns an error code to reject `call` with, or undefined to accept it. */
  readonly refuseCall?: (call: Call) => string | undefined;
}

export class FaultInjector {
  private faults: Faults = {};
  private lambdaCallCount = 0;
  private readonly random: RandomSequence;

  constructor(seed: number) {
    this.random = new RandomSequence(seed, 'faults');
  }

  public get settings(): Faults {
    return this.faults;
  }

  public set settings(faults: Faults) {
    const { crashAfterCall, refuseCall, ...rates } = faults;
    for (const [name, rate] of Object.entries(rates)) {
      if (rate < 0 || rate > 1) throw new UsageError('InvalidFaultRate', `faults.${name} is ${rate}. Use a probability from 0 to 1.`);
    }
    this.faults = faults;
    this.lambdaCallCount = 0;
  }

  public shouldInject(fault: keyof FaultRates): boolean {
    const rate = this.faults[fault];
    return !!rate && this.random.nextNumber() < rate;
  }

  /** Counts one call by a Lambda function, and returns true if the function crashes after it. */
  public shouldCrashAfterCall(): boolean {
    return ++this.lambdaCallCount === this.faults.crashAfterCall || this.shouldInject('crashes');
  }
}
