import type { CloudContext } from '../context';
import type { Call } from '../event-log';

const EVENTUALLY_CONSISTENT = new Set(['ListStackInstances', 'ListStackSetOperations', 'ListStackSetOperationResults']);
const STALE_SECONDS = 120;
const EMPTY_PAGE_TOKEN_PREFIX = /^empty-\w+:/;

/** Injects the `emptyPages` and `stalePages` faults into List calls. */
export class PageFaultInjector {
  private readonly cachedPages = new Map<string, { time: number; page: object }>();

  constructor(private readonly context: CloudContext) {}

  public readPage(call: Call, fetchPage: (input: object) => object): object {
    const input = { ...call.input, NextToken: call.input.NextToken?.replace(EMPTY_PAGE_TOKEN_PREFIX, '') || undefined };
    const page = fetchPage(input);
    if (this.context.faults.shouldInject('emptyPages')) {
      const lists = Object.entries(page).filter(([, value]) => Array.isArray(value));
      return {
        ...Object.fromEntries(lists.map(([name]) => [name, []])),
        NextToken: `empty-${this.context.random.nextSuffix()}:${input.NextToken ?? ''}`,
      };
    }
    if (!this.context.faults.settings.stalePages || !EVENTUALLY_CONSISTENT.has(call.operation)) return page;

    const key = JSON.stringify([call.account, call.region, call.operation, input]);
    const previous = this.cachedPages.get(key);
    if (previous && call.time - previous.time <= STALE_SECONDS && this.context.faults.shouldInject('stalePages')) return previous.page;
    this.cachedPages.set(key, { time: call.time, page });
    return page;
  }
}
