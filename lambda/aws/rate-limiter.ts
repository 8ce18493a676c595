import { setTimeout as sleep } from 'node:timers/promises';
import { isThrottlingError } from '../model/errors';

export interface RateLimit {
  readonly callsPerSecond: number;
  readonly burstSize: number;
}

interface SdkClient {
  readonly middlewareStack: { add(middleware: any, options: { step: 'finalizeRequest'; priority: 'low' }): void };
}

/** Delays the requests of an SDK client, including retries and pages, to stay within the rate limit of each API action. */
export class RateLimiter {
  /** If true, all limited actions count against one limit. */
  public usesSharedRateLimit = false;
  private readonly nextSlotTimes = new Map<string, number>();

  /**
   * AWS does not document whether the StackSets actions share one limit. With `mayShareRateLimit`, the first throttling error
   * sets `usesSharedRateLimit`.
   */
  constructor(
    private readonly getRateLimit: (apiAction: string) => RateLimit | undefined,
    private readonly options: { readonly mayShareRateLimit?: boolean } = {},
  ) {}

  public attachToClient<T extends SdkClient>(client: T): T {
    client.middlewareStack.add((next: (args: unknown) => Promise<unknown>, context: { commandName: string }) => async (args: unknown) => {
      await this.waitForSlot(context.commandName.replace(/Command$/, ''));
      try {
        return await next(args);
      } catch (error) {
        if (this.options.mayShareRateLimit && isThrottlingError(error)) this.usesSharedRateLimit = true;
        throw error;
      }
    }, { step: 'finalizeRequest', priority: 'low' });
    return client;
  }

  private async waitForSlot(apiAction: string): Promise<void> {
    const limit = this.getRateLimit(apiAction);
    if (!limit) return;
    const limitKey = this.usesSharedRateLimit ? 'all' : apiAction;
    const intervalMs = 1000 / limit.callsPerSecond;
    const now = Date.now();
    const slotTime = Math.max(this.nextSlotTimes.get(limitKey) ?? 0, now - (limit.burstSize - 1) * intervalMs);
    // 2 to 6 percent of jitter keeps the rate below the limit.
    this.nextSlotTimes.set(limitKey, slotTime + intervalMs * (1.02 + 0.04 * Math.random()));
    if (slotTime > now) await sleep(slotTime - now);
  }
}
