import { StackSetDrift } from '../../lambda/api';
import { formatCount } from '../output/format';
import { Line } from '../output/terminal';
import { formatLocations, truncateAccountLines } from './format-removals';

/** Returns a summary that starts with `title`, followed by each finding with its instances and its remediation. */
export function formatDrift(title: string, results: StackSetDrift[]): Line[] {
  const sum = (getCount: (result: StackSetDrift) => number): number => results.reduce((total, result) => total + getCount(result), 0);
  const driftedCount = sum((result) => result.driftedCount);
  const findingLines = results.flatMap(({ stackSet, findings }) => findings.flatMap(({ description, instances, remediation }): Line[] => [
    `  ${stackSet}: ${description}`,
    ...truncateAccountLines(formatLocations(instances).map((text) => `    ${text}`)),
    { text: `    ${remediation}`, style: 'dim' },
  ]));
  const scope = `${formatCount(sum((result) => result.instanceCount), 'instance')} of ${formatCount(results.length, 'stack set')}`;
  const summary = driftedCount > 0 ? `${driftedCount} drifted` : findingLines.length > 0 ? 'incomplete' : 'no drift';
  return [{ text: `${title}: ${summary}, in ${scope}`, style: findingLines.length > 0 ? 'warning' : 'success' }, ...findingLines];
}

/** Returns the section of `status`, which is empty if no check has run. */
export function formatLastDrift(results: StackSetDrift[] = []): Line[] {
  const oldestTime = results.map(({ checkedAt }) => checkedAt).sort().at(0);
  return oldestTime ? ['', ...formatDrift(`Last drift check (${oldestTime.slice(0, 16).replace('T', ' ')} UTC)`, results)] : [];
}
