import { formatSuggestion } from '../../lib/contract/suggestion';
import { Attempt } from '../../simulator';
import { CommandError } from '../error-codes';
import { FailureOptions } from '../options';
import { Scenario } from './scenario';

/** Validates `--fail`, `--fail-in` and `--fail-at`, and selects the instance attempts that fail. */
export class FailureInjector {
  /** The 1-based number of the step in which attempts fail. */
  public readonly stepNumber: number;
  public hasInjectedFailure = false;
  private readonly accountIds: string[];

  constructor({ steps, organization }: Scenario, private readonly options: FailureOptions) {
    const { fail: selectors = [], failIn, failAt } = options;
    if (selectors.length === 0 && (failIn !== undefined || (failAt !== undefined && options.fireAlarm === undefined))) {
      throw new CommandError('InvalidArgument', '--fail-in and --fail-at require an account. Specify the account with --fail.');
    }
    this.stepNumber = failAt ?? steps.findLastIndex((step) => step.stacks) + 1;
    if (this.stepNumber > steps.length) {
      throw new CommandError('InvalidArgument', `--fail-at is ${this.stepNumber}, but the last step is number ${steps.length}.`);
    }

    const stackSetNames = steps.flatMap((step) => step.stacks ?? []).flatMap((stack) => stack.stackSets).map(({ name }) => name);
    if (failIn !== undefined && !stackSetNames.includes(failIn)) {
      const hint = formatSuggestion(failIn, stackSetNames) || ' Check the name.';
      throw new CommandError('InvalidArgument', `--fail-in is invalid, because no stack set is named ${failIn}.${hint}`);
    }

    const accountNames = organization.accounts.map(({ name }) => name);
    const exampleName = organization.accounts.findLast((account) => !account.closed)?.name;
    this.accountIds = selectors.flatMap((selector) => {
      const matches = organization.accounts.filter(({ id, name, email }) => [id, name, email].includes(selector));
      if (matches.length === 0) {
        const hint = formatSuggestion(selector, accountNames) || ` It has, for example, ${exampleName}.`;
        throw new CommandError('AccountNotInOrganization', `--fail is invalid, because the organization has no account ${selector}.${hint}`);
      }
      return matches.map(({ id }) => id);
    });
  }

  /** Returns the failure reason for an attempt that `--fail` and `--fail-in` select, and otherwise undefined. */
  public injectFailure({ account, stackSet }: Attempt): string | undefined {
    if (!this.accountIds.includes(account) || (this.options.failIn ?? stackSet) !== stackSet) return undefined;
    this.hasInjectedFailure = true;
    return 'Failure injected by --fail';
  }
}
