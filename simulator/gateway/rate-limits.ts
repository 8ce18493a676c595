import type { Clock } from '../clock';
import type { InstanceLocation } from '../instance-location';

interface Limit {
  readonly key: string;
  readonly perSecond: number;
  readonly burst: number;
}

/** `[requests per second, burst]` per account, then per organization, from the Organizations quotas page. */
const ORGANIZATIONS_LIMITS: Record<string, number[][]> = {
  ListAccountsForParent: [[5, 8], [6, 10]],
  ListOrganizationalUnitsForParent: [[5, 8], [6, 10]],
  ListParents: [[5, 8], [6, 10]],
  ListDelegatedAdministrators: [[5, 8], [6, 10]],
  ListAccounts: [[8, 12]],
  ListRoots: [[1, 2]],
  DescribeOrganization: [[1, 2]],
};

/** Requests per second for each account and region, by `service:operation`. The burst is one second of requests. */
const REGIONAL_LIMITS: Record<string, number> = {
  'monitoring:DescribeAlarms': 9,
  'monitoring:DescribeAlarmHistory': 20,
};

const ROUNDING_SECONDS = 1e-6;

/**
 * Token buckets, each stored as the time at which it will be full again.
 *
 * Example, with `perSecond` 2 and `burst` 2: each call adds 0.5 s to `fullAt`, which may be at most `burst / perSecond` = 1 s ahead. Two calls
 * at time 0 move it to 1. A third would move it to 1.5, so that call has to wait 0.5 s.
 */
export class RateLimits {
  private readonly fullAt = new Map<string, number>();

  constructor(private readonly clock: Clock, private readonly isStackSetsCall: (operation: string) => boolean, private readonly pooled: boolean) {}

  /** Takes a token and returns 0, or returns the number of seconds until a token is available. */
  public acquireToken(service: string, operation: string, caller: InstanceLocation): number {
    const now = this.clock.now;
    const buckets = this.getLimits(service, operation, caller)
      .map((limit) => ({ ...limit, fullAt: Math.max(now, this.fullAt.get(limit.key) ?? 0) + 1 / limit.perSecond }));
    const waitSeconds = Math.max(0, ...buckets.map((bucket) => bucket.fullAt - now - bucket.burst / bucket.perSecond));
    if (waitSeconds > ROUNDING_SECONDS) return waitSeconds;
    for (const bucket of buckets) this.fullAt.set(bucket.key, bucket.fullAt);
    return 0;
  }

  private getLimits(service: string, operation: string, { account, region }: InstanceLocation): Limit[] {
    if (service === 'organizations') {
      const scopes = [account, 'organization'];
      return (ORGANIZATIONS_LIMITS[operation] ?? []).map(([perSecond, burst], index) => ({ key: `${scopes[index]}/${operation}`, perSecond, burst }));
    }
    const regionalLimit = REGIONAL_LIMITS[`${service}:${operation}`];
    if (regionalLimit) return [{ key: `${account}/${region}/${operation}`, perSecond: regionalLimit, burst: regionalLimit }];
    if (service !== 'cloudformation' || !this.isStackSetsCall(operation)) return [];
    return [{ key: `${account}/${region}/${this.pooled ? 'StackSets' : operation}`, perSecond: 2, burst: 2 }];
  }
}
