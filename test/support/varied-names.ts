import type { Stack } from 'aws-cdk-lib';
import { computeSha256 } from '../../lib/contract/hash';
import { createEmptyStack, createStack, createTemplate } from './fixtures';

const FIRST_LETTERS = 'abcdefghijklmnopqrstuvwxyz';

/** Returns a stack set name of 12 to 48 characters. Different indexes share no long prefix. */
export function getVariedName(index: number): string {
  return FIRST_LETTERS[index % FIRST_LETTERS.length] + computeSha256(String(index)).slice(0, 11 + index % 37);
}

export interface VariedNamesOptions {
  readonly stackSetCount: number;
  readonly constructCount: number;
  /** The stack sets with a lower index have `adopt: true`. */
  readonly adoptedCount: number;
  /** The stack sets with a lower index are omitted. */
  readonly firstIndex?: number;
}

/** Adds the constructs `Sets0`, `Sets1`, ... to `stack`. Each has up to five distinct templates. */
export function createStackWithVariedNames(options: VariedNamesOptions, stack = createEmptyStack()): Stack {
  const stackSets = Array.from({ length: options.stackSetCount }, (_, index) => ({
    name: getVariedName(index), adopt: index < options.adoptedCount, template: createTemplate({ version: index % 5 }),
  })).slice(options.firstIndex);
  for (const [constructIndex, group] of Map.groupBy(stackSets, (_, index) => index % options.constructCount)) {
    createStack(group, {}, stack, `Sets${constructIndex}`);
  }
  return stack;
}
