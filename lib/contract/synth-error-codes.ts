import { CodedError } from './errors';

/** The codes of the errors that the constructs report during synthesis. docs/errors/synth.md explains each. */
export const SYNTH_ERROR_CODES = [
  'ConflictingParameterSources',
  'CrossStackSetStackReference',
  'DependencyInLaterWave',
  'DuplicateExecutionRoleName',
  'DuplicateStackSetName',
  'InvalidExecutionRoleTemplate',
  'InvalidOptionType',
  'InvalidOptionValue',
  'InvalidOutputRegion',
  'InvalidParameterValue',
  'InvalidPermissionModel',
  'InvalidRegion',
  'InvalidStackSetName',
  'InvalidStage',
  'InvalidTag',
  'InvalidTargets',
  'InvalidTemplate',
  'MissingCapability',
  'MissingOutputRole',
  'MissingParameterValue',
  'MissingTargets',
  'MissingTemplate',
  'NotABarrier',
  'OrderViolation',
  'PolicyTooLarge',
  'SecretWithoutNoEcho',
  'SecureReferenceInParameter',
  'StackSetDependencyCycle',
  'SynthLimitExceeded',
  'UnknownOption',
  'UnknownStackSetDependency',
  'UnknownTemplateOutput',
  'UnknownTemplateParameter',
  'UnknownWave',
  'UnsupportedTemplateStack',
  'ValueNotYetAvailable',
] as const;

export type SynthErrorCode = typeof SYNTH_ERROR_CODES[number];

export class SynthError extends CodedError<SynthErrorCode> {
  /** Returns a copy whose message starts with `subject`, such as the stack set that the error is about. */
  public withSubject(subject: string): SynthError {
    return new SynthError(this.code, `${subject}: ${this.detail}`, { cause: this.cause });
  }
}

/** Throws one error that lists each distinct message of `errors`, unless `errors` is empty. */
export function throwIfAny(errors: SynthError[]): void {
  if (errors.length > 0) throw new Error([...new Set(errors.map((error) => error.message))].join('\n'));
}
