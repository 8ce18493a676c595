import { formatSuggestion } from '../../../contract/suggestion';
import { SynthError, throwIfAny } from '../../../contract/synth-error-codes';

/** Lists every key of `Options`, so that the compiler reports an option that is missing from a list. */
export type OptionKeys<Options> = Record<keyof Options, unknown>;

/** Returns an error for each key of `options` that is not in `keys`, for apps that run without a type check. `subject` starts each message. */
export function validateOptionKeys<Options extends object>(subject: string, options: Options | undefined, keys: OptionKeys<Options>): SynthError[] {
  const validKeys = Object.keys(keys);
  return Object.keys(options ?? {}).filter((key) => !validKeys.includes(key)).map((key) => {
    const remediation = formatSuggestion(key, validKeys) || ` The valid keys are ${validKeys.join(', ')}.`;
    return new SynthError('UnknownOption', `${subject} has the unknown key "${key}".${remediation}`);
  });
}

/** Throws if `options`, the argument of the method `methodName`, has a key that is not in `keys`. */
export function assertOptionKeys<Options extends object>(methodName: string, options: Options | undefined, keys: OptionKeys<Options>): void {
  throwIfAny(validateOptionKeys(`The argument of ${methodName}()`, options, keys));
}

/** Reports only the unknown keys that resemble one of `keys`, for `options` that subclasses and spread objects extend with their own keys. */
export function* validateExtensibleKeys(options: object, keys: object): Iterable<SynthError> {
  for (const key of Object.keys(options).filter((name) => !(name in keys))) {
    const suggestion = formatSuggestion(key, Object.keys(keys));
    if (suggestion) yield new SynthError('UnknownOption', `The option "${key}" is unknown.${suggestion}`);
  }
}
