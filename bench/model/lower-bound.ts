import { computeSum } from '../statistics';

/** The work on one instance. */
export interface InstanceWork {
  /** The duration in seconds of each attempt. Every attempt except the last fails. */
  readonly attemptSeconds: readonly number[];
  /** The instance waits for the instances of earlier waves that have the same key. */
  readonly orderingKey?: string;
  /** Instances of a wave that have the same key share `maxConcurrentCount`. */
  readonly concurrencyKey?: string;
}

export interface SchedulerLimits {
  /** The limit for all instances of a wave. */
  readonly maxConcurrentInstances: number;
  /** The limit for each `concurrencyKey`. */
  readonly maxConcurrentCount?: number;
  /** The delay before an instance whose earlier waves have ended, and before each retry. */
  readonly operationStartSeconds: number;
}

/**
 * Returns the seconds that a scheduler without latency needs to deploy `waves`.
 *
 * The scheduler starts the instances of a wave in the order in which they become ready, as soon as `limits` allow, and retries a failed
 * attempt immediately. It does not know the durations in advance: with a limit of 2, the durations 10, 10, 20 take 30 s, not 20 s.
 */
export function computeLowerBoundSeconds(waves: readonly (readonly InstanceWork[])[], limits: SchedulerLimits): number {
  const { maxConcurrentInstances, maxConcurrentCount = Infinity, operationStartSeconds } = limits;
  const endTimesByOrderingKey = new Map<string | undefined, number>();
  for (const wave of waves) {
    const queue = wave.map((work) => ({ ...work, readyTime: (endTimesByOrderingKey.get(work.orderingKey) ?? 0) + operationStartSeconds }));
    const waveSlots = new SlotPool(maxConcurrentInstances);
    const slotsByConcurrencyKey = new Map<string | undefined, SlotPool>();
    for (const { attemptSeconds, orderingKey, concurrencyKey, readyTime } of queue.sort((a, b) => a.readyTime - b.readyTime)) {
      const pools = [waveSlots, slotsByConcurrencyKey.getOrInsertComputed(concurrencyKey, () => new SlotPool(maxConcurrentCount))];
      const startTime = Math.max(readyTime, ...pools.map((pool) => pool.acquireSlot()));
      const endTime = startTime + computeSum(attemptSeconds) + (attemptSeconds.length - 1) * operationStartSeconds;
      pools.forEach((pool) => pool.releaseSlotAt(endTime));
      endTimesByOrderingKey.set(orderingKey, Math.max(endTime, endTimesByOrderingKey.get(orderingKey) ?? 0));
    }
  }
  return Math.max(0, ...endTimesByOrderingKey.values());
}

class SlotPool {
  /** In descending order. */
  private readonly releaseTimes: number[] = [];

  constructor(private readonly slotCount: number) {}

  /** Takes the slot that is free first, and returns the time at which it is free. */
  public acquireSlot(): number {
    return this.releaseTimes.length < this.slotCount ? 0 : this.releaseTimes.pop()!;
  }

  public releaseSlotAt(time: number): void {
    this.releaseTimes.splice(findInsertionIndex(this.releaseTimes, time), 0, time);
  }
}

function findInsertionIndex(descendingValues: number[], value: number): number {
  let [low, high] = [0, descendingValues.length];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (descendingValues[middle] > value) low = middle + 1;
    else high = middle;
  }
  return low;
}
