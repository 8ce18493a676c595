import { CodedError } from '../../lib/contract/errors';
import { formatSuggestion } from '../../lib/contract/suggestion';
import { SynthError, throwIfAny } from '../../lib/contract/synth-error-codes';

test('a CodedError prefixes its message with its code and keeps its cause', () => {
  const cause = new Error('cause');
  expect(new CodedError('Example', 'It failed.', { cause })).toMatchObject({ code: 'Example', detail: 'It failed.', message: '[Example] It failed.', cause });
});

test('withSubject inserts the subject after the code', () => {
  expect(new SynthError('InvalidTag', 'Remove it.').withSubject('Stack set "a"').message).toBe('[InvalidTag] Stack set "a": Remove it.');
});

test('throwIfAny lists each distinct message once, and accepts an empty list', () => {
  const errors = ['A.', 'B.', 'A.'].map((detail) => new SynthError('InvalidTag', detail));
  expect(() => throwIfAny(errors)).toThrow(/^\[InvalidTag\] A\.\n\[InvalidTag\] B\.$/);
  expect(() => throwIfAny([])).not.toThrow();
});

test('formatSuggestion suggests only a close match', () => {
  expect(formatSuggestion('runorder', ['regions', 'runOrder'])).toBe(' Did you mean "runOrder"?');
  expect(formatSuggestion('colour', ['regions', 'runOrder'])).toBe('');
});
