import { setTimeout as sleep } from 'node:timers/promises';
import type { Cloud } from './cloud';
import { UsageError } from './usage-errors';
import { listen, type LocalServer } from './wire/server';

const TICK_SECONDS = 0.05;

export interface EndpointOptions {
  /** Simulated seconds per real second, while the endpoint is open. Default: 0, so that time advances only with requests and with `advance`. */
  readonly timeScale?: number;
}

/** Serves the AWS API of `cloud` on 127.0.0.1, and advances its clock in real time. */
export class Endpoint {
  private readonly server: Promise<LocalServer>;
  private timeScale = 0;
  private ticking?: Promise<void>;

  constructor(private readonly cloud: Cloud) {
    this.server = listen(async (request) => {
      const response = await cloud.runUntilSettled(cloud.network(request));
      // An SDK takes an error with a skewed date for a signature problem, and retries it for minutes.
      return response.status >= 400 ? response : { ...response, headers: { ...response.headers, date: cloud.clock.date.toUTCString() } };
    });
  }

  public async getUrl(): Promise<string> {
    return (await this.server).url;
  }

  public setTimeScale(timeScale: number): void {
    if (!Number.isFinite(timeScale) || timeScale < 0) {
      throw new UsageError('InvalidTimeScale', `The timeScale ${timeScale} is not valid. Use a finite number, 0 or more.`);
    }
    this.timeScale = timeScale;
    if (timeScale > 0) this.ticking ??= this.advanceClock();
  }

  public async close(): Promise<void> {
    this.timeScale = 0;
    await this.ticking;
    await (await this.server).close();
  }

  /** Each step has a fixed length, so a simulation that is slower than `timeScale` runs as fast as it can, without a growing backlog. */
  private async advanceClock(): Promise<void> {
    try {
      while (this.timeScale > 0) {
        await sleep(TICK_SECONDS * 1000);
        await this.cloud.advance(TICK_SECONDS * this.timeScale);
      }
    } catch (error) {
      // No caller awaits this loop, so the next call that advances the clock throws the error.
      this.cloud.abort(error);
    }
    this.ticking = undefined;
  }
}
