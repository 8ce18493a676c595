import type { Clock } from './clock';
import type { EventLog } from './event-log';
import type { FaultInjector } from './faults';
import type { RandomSequence } from './random-sequence';
import type { Unknowns } from './unknowns';

/** The dependencies that all simulated services share. */
export interface CloudContext {
  readonly clock: Clock;
  readonly eventLog: EventLog;
  readonly faults: FaultInjector;
  readonly random: RandomSequence;
  readonly unknowns: Unknowns;
  /** Stops the simulation and throws `internalError`, a bug in the simulator or a hook, to the test. Simulated code cannot catch it. */
  abort(internalError: unknown): void;
}
