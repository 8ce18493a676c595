import { summarizeTemplate } from '../../lib/config/yaml/template-summary';
import { computeHash } from '../../lib/contract/hash';
import { computeAsciiTemplateHash } from '../../lib/contract/template-hash';

/**
 * Returns a hash of `templateBody` if deploying it could write a wrong `?` into a stack, and otherwise undefined.
 *
 * AWS returns `?` in place of each character outside ASCII, which cannot be distinguished from a real `?`. One in a comment, or in
 * `Metadata` or `Parameters`, reaches no resource: a rollback sends the value of every parameter.
 */
export function computeLossyTemplateHash(templateBody: string): string | undefined {
  if (!templateBody.includes('?')) return undefined;
  try {
    const { document } = summarizeTemplate(templateBody);
    return JSON.stringify({ ...document, Metadata: undefined, Parameters: undefined }).includes('?') ? computeAsciiTemplateHash(document) : undefined;
  } catch {
    // `?` is an indicator in YAML, so the substitution can make a template invalid.
    return computeHash(templateBody);
  }
}
