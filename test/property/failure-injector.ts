import type { Attempt } from '../../simulator';
import { getAccountId } from '../support/fixtures';
import { SECRET } from './invariants';
import type { RunState } from './run-state';

export interface InjectedFailure {
  readonly stackSet: string;
  /** An account index. If absent, attempts fail in every account. */
  readonly account?: number;
  readonly actions: Attempt['action'][];
  /** `transient` fails each instance once, `version` fails creates and updates only while the waves run, and `always` fails every attempt. */
  readonly kind: 'transient' | 'version' | 'always';
}

/** Fails the attempts of one deployment that match `failure`. */
export class FailureInjector {
  private readonly failedAttemptKeys = new Set<string>();

  constructor(private readonly failure: InjectedFailure, private readonly state: RunState) {}

  /** Returns undefined if `attempt` succeeds. */
  getFailureReason({ stackSet, account, region, action }: Attempt): string | undefined {
    const { failure, state } = this;
    const isAccountMatch = !failure.account || getAccountId(failure.account) === account;
    const isMatch = isAccountMatch && failure.stackSet === stackSet && failure.actions.includes(action);
    if (!isMatch || state.stage === 'preparing') return undefined;
    if (failure.kind === 'transient') {
      const key = [account, region, action].join();
      if (this.failedAttemptKeys.has(key)) return undefined;
      this.failedAttemptKeys.add(key);
      return 'Internal Failure';
    }
    if (action === 'DELETE') return 'broken';
    if (failure.kind === 'version' && state.stage !== 'waves') return undefined;
    state.failedAccounts.add(account);
    // The reason quotes a NoEcho value, which the provider must redact.
    return state.hasNoEchoParameter ? `broken by ${SECRET}` : 'broken';
  }
}
