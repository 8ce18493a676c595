import { RemovalPolicy, Token } from 'aws-cdk-lib';
import { isStackSetName } from '../../../contract/identifiers';
import { validateOperationPreferences } from '../../../contract/operation-preferences';
import { OWNER_TAG } from '../../../contract/resource-properties';
import { SynthError } from '../../../contract/synth-error-codes';
import { BoundStackSet } from '../bound-stack-set';
import { formatStackSet, isValidRunOrder } from '../declarations';
import { formatValue } from '../tokens';
import { validateExecutionRole } from './execution-role';
import { validateParameters } from './parameters';
import { validateCapabilities, validatePermissionModel } from './permissions';
import { validateTargetsAndRegions } from './targets';

// AWS allows 50 tags, and the provider adds the owner tag.
const MAX_USER_TAGS = 49;
const MAX_DESCRIPTION_LENGTH = 1024;

/** Returns the errors of `stackSet` that do not depend on other stack sets. Each message starts with the name of the stack set. */
export function validateStackSet(stackSet: BoundStackSet): SynthError[] {
  const preferenceErrors = validateOperationPreferences(stackSet.operationPreferences ?? {}, Token.isUnresolved);
  return [
    ...validateName(stackSet.name),
    ...validateScalarOptions(stackSet),
    ...stackSet.templateErrors,
    ...validateTargetsAndRegions(stackSet),
    ...validateParameters(stackSet),
    ...validateCapabilities(stackSet),
    ...validatePermissionModel(stackSet),
    ...validateExecutionRole(stackSet),
    ...preferenceErrors.map(({ message }) => new SynthError('InvalidOptionValue', message)),
    ...validateTags(stackSet.tags),
  ].map((error) => error.withSubject(formatStackSet(stackSet)));
}

function* validateName(name: string | undefined): Iterable<SynthError> {
  if (Token.isUnresolved(name)) {
    yield new SynthError('InvalidStackSetName', 'The name is a deploy-time value. Specify a literal name.');
  } else if (!isStackSetName(name ?? '')) {
    yield new SynthError('InvalidStackSetName', 'The name must start with a letter and contain only letters, digits and hyphens, 128 at most.');
  }
}

function* validateScalarOptions(stackSet: BoundStackSet): Iterable<SynthError> {
  if (!isValidRunOrder(stackSet.runOrder)) {
    yield new SynthError('InvalidOptionValue', `The option runOrder is ${formatValue(stackSet.runOrder)}. Specify a positive integer.`);
  }
  const allowedFailures = stackSet.allowedFailures ?? 0;
  if (!Number.isSafeInteger(allowedFailures) || allowedFailures < 0) {
    yield new SynthError('InvalidOptionValue', `The option allowedFailures is ${formatValue(allowedFailures)}. Specify an integer of 0 or more.`);
  }
  if (stackSet.removalPolicy === RemovalPolicy.SNAPSHOT) {
    yield new SynthError('InvalidOptionValue', 'The option removalPolicy is SNAPSHOT, which stack sets do not support. Use DESTROY or RETAIN.');
  }
  const descriptionLength = stackSet.description?.length ?? 0;
  if (descriptionLength > MAX_DESCRIPTION_LENGTH) {
    yield new SynthError('InvalidOptionValue', `The description has ${descriptionLength} characters. Shorten it to ${MAX_DESCRIPTION_LENGTH}.`);
  }
}

function* validateTags(tags: Record<string, string>): Iterable<SynthError> {
  const entries = Object.entries(tags);
  if (entries.length > MAX_USER_TAGS) {
    yield new SynthError('InvalidTag',
      `There are ${entries.length} tags, and the limit is ${MAX_USER_TAGS} because the provider adds the tag "${OWNER_TAG}". Remove some.`);
  }
  for (const [key, value] of entries) {
    if (key === OWNER_TAG || /^aws:/i.test(key)) yield new SynthError('InvalidTag', `The tag key "${key}" is reserved. Use another key.`);
    if (!/^.{1,128}$/u.test(key) || !(Token.isUnresolved(value) || /^.{1,256}$/su.test(value))) {
      yield new SynthError('InvalidTag', `The tag "${key}" must have a key of 1 to 128 characters and a value of 1 to 256 characters.`);
    }
  }
}
