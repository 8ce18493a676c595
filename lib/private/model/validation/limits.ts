import { Token } from 'aws-cdk-lib';
import { MAX_TIMEOUT_SECONDS } from '../../../contract/resource-properties';
import { SynthError } from '../../../contract/synth-error-codes';
import { DeploymentDeclaration, formatStackSet } from '../declarations';
import { formatValue } from '../tokens';

const MAX_STACK_SETS = 500;
const MAX_WAVES = 50;
const MAX_ACCOUNT_LOOKUPS = 50;
const MIN_TIMEOUT_SECONDS = 60;
// An Update request contains both the old and the new properties, and Lambda's payload limit is 1 MB.
const MAX_PROPERTIES_BYTES = 400_000;
// The same for 256 KB, Lambda's former limit, which CloudFormation may still apply.
export const SAFE_PROPERTIES_BYTES = 125_000;

/** `resolvedPlan` and `resolvedWaves` (by `runOrder`) are the resource properties as they appear in the template. */
export function* validateLimits(
  declaration: DeploymentDeclaration, resolvedPlan: object, resolvedWaves: Record<string, object>,
): Iterable<SynthError> {
  yield* validateCount('stack sets', declaration.stackSets.length, MAX_STACK_SETS);
  yield* validateCount('waves', Object.keys(resolvedWaves).length, MAX_WAVES);
  yield* validateCount('account lookups by name or email', Object.keys(declaration.accountLookups).length, MAX_ACCOUNT_LOOKUPS);
  yield* validatePropertiesSize('The targets of all stack sets', resolvedPlan);
  for (const [runOrder, wave] of Object.entries(resolvedWaves)) yield* validatePropertiesSize(`The stack sets of wave ${runOrder}`, wave);
  yield* validateDurations(declaration);
  yield* validateDeletionOptions(declaration);
}

/** Returns a warning if one of `resolvedProperties` may be too large for an Update request. */
export function getPropertiesSizeWarning(resolvedProperties: object[]): string | undefined {
  const byteCount = Math.max(...resolvedProperties.map(getByteCount));
  if (byteCount <= SAFE_PROPERTIES_BYTES) return undefined;
  return `The properties of one resource take ${byteCount} bytes. An update sends them twice, and AWS does not document whether CloudFormation `
    + `delivers requests over 256 KB. To stay under ${SAFE_PROPERTIES_BYTES} bytes, target OUs instead of accounts, or split the largest wave.`;
}

function getByteCount(properties: object): number {
  return Buffer.byteLength(JSON.stringify(properties));
}

function* validateCount(itemLabel: string, count: number, maxCount: number): Iterable<SynthError> {
  if (count <= maxCount) return;
  yield new SynthError('SynthLimitExceeded', `The construct has ${count} ${itemLabel}, and the limit is ${maxCount}. Move some to another stack.`);
}

function* validatePropertiesSize(subject: string, properties: object): Iterable<SynthError> {
  const byteCount = getByteCount(properties);
  if (byteCount <= MAX_PROPERTIES_BYTES) return;
  yield new SynthError('SynthLimitExceeded', `${subject} take ${byteCount} bytes, and the limit is ${MAX_PROPERTIES_BYTES}. `
    + 'Target OUs instead of accounts, shorten parameter values, or move some stack sets to another stack.');
}

function* validateDurations({ stackSets, timeoutSeconds }: DeploymentDeclaration): Iterable<SynthError> {
  if (!(timeoutSeconds >= MIN_TIMEOUT_SECONDS && timeoutSeconds <= MAX_TIMEOUT_SECONDS)) {
    const timeout = Token.isUnresolved(timeoutSeconds) ? formatValue(timeoutSeconds) : `${timeoutSeconds} seconds`;
    yield new SynthError('InvalidOptionValue', `The option timeout is ${timeout}. Specify a duration from one minute to 12 hours.`);
    return;
  }
  for (const stackSet of stackSets) {
    const bakeSeconds = stackSet.canary._settings?.bakeSeconds ?? 0;
    if (bakeSeconds >= timeoutSeconds) {
      yield new SynthError('InvalidOptionValue', `${formatStackSet(stackSet)}: The canary's bakeTime is ${bakeSeconds} seconds, `
        + `but its wave times out after ${timeoutSeconds} seconds. Reduce bakeTime, or increase timeout.`);
    }
  }
}

function* validateDeletionOptions({ maxDeletedStacks = 0, confirmationToken = '', accountChanges }: DeploymentDeclaration): Iterable<SynthError> {
  if (!Token.isUnresolved(maxDeletedStacks) && !(Number.isSafeInteger(maxDeletedStacks) && maxDeletedStacks >= 0)) {
    yield new SynthError('InvalidOptionValue', `The option maxDeletedStacks is ${formatValue(maxDeletedStacks)}. Specify an integer of 0 or more.`);
  }
  if (typeof confirmationToken !== 'string') {
    yield new SynthError('InvalidOptionType', `The option confirmationToken is ${formatValue(confirmationToken)}. Specify it as a string, in quotes.`);
  }
  if (accountChanges._deleteAfterSeconds === undefined) return;
  if (!accountChanges._follow) {
    yield new SynthError('InvalidOptionValue', 'AccountChanges.ignore() has no schedule that could apply deleteAfter. Remove it, or use follow().');
  }
  if (accountChanges._retainStacks) {
    yield new SynthError('InvalidOptionValue', 'The options deleteAfter and retainStacksOnAccountRemoval contradict each other. Remove one.');
  }
}
