import type { CloudContext } from './context';

const PROPAGATION_SECONDS = 180;

/** Delays the effect of resources that CloudFormation has already reported as complete. */
export class Propagation {
  private readonly deletionCounts = new Map<string, number>();

  constructor(private readonly context: Pick<CloudContext, 'clock' | 'unknowns'>) {}

  /** Calls `apply` when a change of the resource `id` has propagated, unless `cancelChanges(id)` is called first. */
  public scheduleChange(id: string, apply: () => void): void {
    const { clock, unknowns } = this.context;
    if (!unknowns.slowPropagation) return apply();
    const deletionCount = this.deletionCounts.get(id);
    clock.schedule(PROPAGATION_SECONDS, () => this.deletionCounts.get(id) === deletionCount && apply());
  }

  public cancelChanges(id: string): void {
    this.deletionCounts.set(id, (this.deletionCounts.get(id) ?? 0) + 1);
  }
}
