import { InvalidArgumentError } from 'commander';
import { isRegionName } from '../lib/contract/identifiers';
import { correctRegionName } from '../lib/contract/region-spelling';

/** Parses `text` as `name=value` and adds it to `previous`, the result for the option's earlier occurrences. */
export function collectAssignments(text: string, previous: Record<string, string> = {}): Record<string, string> {
  const separatorIndex = text.indexOf('=');
  if (separatorIndex < 1) throw new InvalidArgumentError('Use the format name=value.');
  return { ...previous, [text.slice(0, separatorIndex)]: text.slice(separatorIndex + 1) };
}

export function collectValues(text: string, previous: string[] = []): string[] {
  return [...previous, text];
}

export function parsePositiveInteger(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Specify an integer from 1 to 999999999.');
  return Number(text);
}

export function parseRegionName(text: string): string {
  const correction = correctRegionName(text);
  if (correction) throw new InvalidArgumentError(`Did you mean "${correction}"?`);
  if (!isRegionName(text)) throw new InvalidArgumentError('Specify a region name such as us-east-1.');
  return text;
}

export function parseRoleArn(value: string): string {
  if (/^arn:[a-z-]+:iam::\d{12}:role\/\S+$/.test(value)) return value;
  throw new InvalidArgumentError('Give the ARN of a role, such as arn:aws:iam::111122223333:role/Plan.');
}
