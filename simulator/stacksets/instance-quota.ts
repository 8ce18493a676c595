export const MAX_INSTANCES_IN_OPERATION = 10_000;

/** The quota of concurrent instance operations for one administrator account and region. Instances above the quota wait. */
export class InstanceQuota {
  private usedSlotCount = 0;
  private readonly retryCallbacks = new Set<() => void>();

  /** Takes a slot and returns true, or returns false and calls `retry` when a slot is released. */
  public tryAcquire(retry: () => void): boolean {
    if (this.usedSlotCount === MAX_INSTANCES_IN_OPERATION) {
      this.retryCallbacks.add(retry);
      return false;
    }
    this.usedSlotCount++;
    return true;
  }

  public release(): void {
    this.usedSlotCount--;
    for (const retry of this.retryCallbacks) {
      if (this.usedSlotCount === MAX_INSTANCES_IN_OPERATION) return;
      this.retryCallbacks.delete(retry);
      retry();
    }
  }
}
