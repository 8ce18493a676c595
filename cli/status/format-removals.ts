import { InstanceLocation, OutstandingRemovals, PendingRemoval, StackSetPendingDeletions } from '../../lambda/api';
import { formatAccount, formatCount, truncateList } from '../output/format';
import { Line, TextStyle } from '../output/terminal';

const MAX_LISTED_ACCOUNTS = 20;

/** Returns the sections with which `status` and `plan` list the untargeted instances of the stack `stackName`. */
export function formatOutstandingRemovals(stackName: string, { pendingDeletions, pendingRemovals }: OutstandingRemovals): Line[] {
  const instruction = `  Their accounts left the targets. Move them back to keep the stacks, or run: ordered-stacksets approve ${stackName} --deletions`;
  return [
    ...formatSection('Pending deletions', 'warning', pendingDeletions.length > 0 ? [...pendingDeletions.flatMap(formatPendingDeletion), instruction] : []),
    ...formatSection('Awaiting removal', 'warning', pendingRemovals.map(formatPendingRemoval)),
  ];
}

export function formatPendingDeletion({ stackSet, instances }: StackSetPendingDeletions): string[] {
  const accountLines = Array.from(Map.groupBy(instances, ({ account }) => account).values(), (group) => (
    `    ${formatLocations(group)[0]}${group[0].deleteAt ? `, deleteAfter expires at ${group[0].deleteAt}` : ''}`
  ));
  return [`  ${stackSet}: ${formatCount(instances.length, 'instance')}`, ...truncateAccountLines(accountLines)];
}

function formatPendingRemoval({ stackSet, deletesStackSet, instances }: PendingRemoval): string {
  const locations = instances.length > 0 ? `: ${truncateList(formatLocations(instances), 3)}` : '';
  return `  ${stackSet}: ${deletesStackSet ? 'the stack set, with ' : ''}${formatCount(instances.length, 'instance')}${locations}`;
}

export function formatSection(title: string, style: TextStyle, lines: string[]): Line[] {
  return lines.length > 0 ? ['', { text: title, style }, ...lines] : [];
}

/** Returns one text for each account, such as `111122223333 (Shop) us-east-1+eu-west-1`. */
export function formatLocations(locations: InstanceLocation[]): string[] {
  return Array.from(Map.groupBy(locations, ({ account }) => account).values(), (group) => (
    `${formatAccount(group[0])} ${group.map(({ region }) => region).join('+')}`
  ));
}

export function truncateAccountLines(lines: string[]): string[] {
  const omittedCount = lines.length - MAX_LISTED_ACCOUNTS;
  return omittedCount <= 0 ? lines : [...lines.slice(0, MAX_LISTED_ACCOUNTS), `    and ${omittedCount} more accounts, which --json lists`];
}
