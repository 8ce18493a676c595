import { App, Stack } from 'aws-cdk-lib';
import { SynthErrorCode } from '../../lib/contract/synth-error-codes';

/** Synthesizes the app of `stack`, and returns the error message, or an empty string if synthesis succeeds. */
export function getSynthErrors(stack: Stack): string {
  try {
    (stack.node.root as App).synth();
  } catch (error) {
    return (error as Error).message;
  }
  return '';
}

/** Returns a pattern for one error that has `code` and then matches `detail` on the same line. */
export function matchError(code: SynthErrorCode, detail: RegExp): RegExp {
  return new RegExp(`\\[${code}\\] .*${detail.source}`);
}

/** Returns the options of `count` stack sets named `set0`, `set1` and so on. */
export function createStackSetOptions(count: number, getOptions: (index: number) => object = () => ({})): object[] {
  return Array.from({ length: count }, (_, index) => ({ name: `set${index}`, ...getOptions(index) }));
}
