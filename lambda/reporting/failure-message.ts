import { computeHash } from '../../lib/contract/hash';
import { formatProviderError } from '../model/errors';
import { ProblemFields } from '../model/events';
import { getAccountId, getRegion, InstanceKey } from '../model/instance-key';
import { OrganizationIndex } from '../model/organization';
import { listFailedAccounts, StackSetResult } from '../model/stack-set-result';
import { normalizeReason, REASON_OMITTED } from './reason-limits';
import { getJsonByteLength, joinWithinLimit, MAX_MESSAGE_BYTES, truncateText } from './text-limits';

const MAX_REASON_BYTES = 700;

export interface FailureReport {
  /** Such as `[WaveFailed] Wave 2 failed`. */
  readonly headline: string;
  readonly results: StackSetResult[];
  readonly organization: OrganizationIndex;
  /** Returns the remediation for one failed instance. */
  readonly getRemediation: (stackSetName: string, key: InstanceKey, reason: string) => string;
  /** The sentences that end the message. They are never truncated. */
  readonly footer: string;
}

/**
 * Returns the reason of a failed response, within `MAX_MESSAGE_BYTES`. The most useful parts come first, so that truncation
 * drops the least useful: errors of whole stack sets, instance failures by descending count, and then counts of cancelled work.
 */
export function formatFailureReport({ headline, results, organization, getRemediation, footer }: FailureReport): string {
  const sum = (getCount: (result: StackSetResult) => number): number => results.reduce((total, result) => total + getCount(result), 0);
  const header = `${headline}: ${sum(({ succeededCount }) => succeededCount)} done, ${sum(({ failures }) => failures.size)} failed, `
    + `${sum(({ remainingCount }) => remainingCount)} remaining.`;

  const causes = results
    .flatMap(
      (result) => [...Map.groupBy(result.failures, ([, reason]) => normalizeReason(reason)).values()].map((failures) => ({ result, failures })),
    )
    .map((cause) => ({ ...cause, priority: cause.failures[0][1] === REASON_OMITTED ? 0 : cause.failures.length }))
    .sort((a, b) => Number(a.result.passed) - Number(b.result.passed) || b.priority - a.priority);
  const maxAccountsPerCause = causes.length > 2 ? 3 : 8;
  const unfinishedResults = results.filter(({ passed }) => !passed);
  const sentences = [
    ...results.filter(({ errorMessage }) => errorMessage)
      .map(({ name, errorMessage }) => endSentence(`Stack set ${name}: ${truncateText(errorMessage!, 2 * MAX_REASON_BYTES)}`)),
    ...causes.map(({ result: { name }, failures }) => {
      const [key, reason] = failures.sort(([a], [b]) => (a < b ? -1 : 1))[0];
      const locations = formatLocations(failures.map(([failedKey]) => failedKey), organization, maxAccountsPerCause);
      return `${endSentence(`Stack set ${name} in ${locations}: ${truncateText(reason, MAX_REASON_BYTES)}`)} ${getRemediation(name, key, reason)}`.trim();
    }),
    ...unfinishedResults.filter(({ blockingOperationId }) => blockingOperationId)
      .map(({ name, blockingOperationId }) => `Stack set ${name} was waiting for someone else's operation (${blockingOperationId}).`),
    ...unfinishedResults.filter(({ remainingCount }) => remainingCount > 0)
      .map(({ name, remainingCount }) => `Stack set ${name}: ${remainingCount} cancelled or not started.`),
  ];
  const body = joinWithinLimit(sentences, MAX_MESSAGE_BYTES - getJsonByteLength(`${header}  ${footer}`));
  return [header, body, footer].filter(Boolean).join(' ');
}

/** Returns the fields of the event for `report`. */
export function summarizeFailureReport(report: FailureReport): ProblemFields & { causeHash: string } {
  const withFailures = report.results.filter(({ failures, errorMessage }) => failures.size > 0 || errorMessage);
  const causes = withFailures.flatMap(({ name, failures }) => (
    Array.from(Map.groupBy(failures, ([, reason]) => normalizeReason(reason)), ([rootCause, group]) => ({ name, rootCause, group }))
  ));
  const remediations = new Set(causes.map(({ name, group: [[key, reason]] }) => report.getRemediation(name, key, reason)));
  return {
    stackSets: (withFailures.length > 0 ? withFailures : report.results.filter(({ passed }) => !passed)).map(({ name }) => name),
    accounts: listFailedAccounts(withFailures),
    reason: formatFailureReport({ ...report, getRemediation: () => '', footer: '' }),
    remediation: `${joinWithinLimit([...remediations])} ${report.footer}`.trim(),
    causeHash: computeHash([
      causes.map(({ name, rootCause, group }) => computeHash([name, rootCause, group.map(([key]) => key).sort()])).sort(),
      withFailures.map(({ errorMessage = '' }) => normalizeReason(errorMessage)),
    ]),
  };
}

/** Returns text such as `111122223333 (Shop) us-east-1+eu-west-1 and 2 more accounts`. */
export function formatLocations(keys: InstanceKey[], organization: OrganizationIndex, maxAccounts: number): string {
  const accounts = [...Map.groupBy(keys, getAccountId)];
  const locations = accounts.slice(0, maxAccounts).map(([accountId, accountKeys]) => {
    const regions = accountKeys.map(getRegion);
    const omittedRegions = regions.length > 3 ? `+${regions.length - 3} more` : '';
    return `${truncateText(organization.formatAccount(accountId), 80)} ${regions.slice(0, 3).join('+')}${omittedRegions}`;
  });
  return locations.join(', ') + (accounts.length > maxAccounts ? ` and ${accounts.length - maxAccounts} more accounts` : '');
}

function endSentence(text: string): string {
  return /[.?]$/.test(text) ? text : `${text}.`;
}

/** Returns the rejection of a deployment whose `confirmations` need `token`. It ends with the property to add, and is never truncated there. */
export function formatConfirmationRequest(confirmations: string[], token: string): string {
  const instruction = `If that is intended, deploy again with confirmationToken: '${token}'`;
  return formatProviderError('ConfirmationRequired', `${joinWithinLimit(confirmations, MAX_MESSAGE_BYTES - 300)} ${instruction}`);
}
