import { CodedError } from '../../contract/errors';
import { MAX_DEPTH, MAX_DEPTH_MESSAGE, PLAIN_TAG, Tagged } from './document';
import { YamlErrorCode } from './error-codes';
import { resolvePlainScalar } from './plain-scalar';
import { getLineNumber, YamlError } from './source-location';
import { parseYamlValues } from './tree';

const TYPED_SCALAR_TAGS = new Set([PLAIN_TAG, ...['bool', 'int', 'float'].map((type) => `tag:yaml.org,2002:${type}`)]);
/** The start of a JSON object. It allows comments, so that `parseJson` can name them in its error. */
const JSON_START = /^\s*(\/[/*].*\n\s*)*\{\s*["/]/;
/** Matches a string, or the start of a comment outside a string. */
const JSON_STRING_OR_COMMENT = /"(?:[^"\\\n]|\\.)*"|\/[/*]|#/g;

/** Parses a JSON or YAML CloudFormation template. Short forms such as `!Ref` become long forms, and `resolvePlainScalar` reads unquoted scalars. */
export function parseTemplate(text: string): unknown {
  return JSON_START.test(text) ? validateDepth(parseJson(text), 0) : expandShortForms(parseYamlValues(text));
}

function validateDepth(value: unknown, depth: number): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (depth === MAX_DEPTH) throw new CodedError<YamlErrorCode>('NestingLimitExceeded', MAX_DEPTH_MESSAGE);
  for (const child of Object.values(value)) validateDepth(child, depth + 1);
  return value;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const comment = text.matchAll(JSON_STRING_OR_COMMENT).find(([match]) => !match.startsWith('"'));
    if (comment) {
      throw new YamlError({ line: getLineNumber(text, comment.index) }, 'InvalidJson',
        `JSON does not allow comments. Remove the ${comment[0]} comment.`);
    }
    const message = (error as SyntaxError).message.replace(/\s+/g, ' ');
    // A V8 message either has an offset, or quotes the text around the syntax error.
    const [, reason, offset] = /^(.*) at position (\d+)/.exec(message) ?? [];
    throw reason
      ? new YamlError({ line: getLineNumber(text, Number(offset)) }, 'InvalidJson', `${reason}.`)
      : new CodedError<YamlErrorCode>('InvalidJson', `${message}.`);
  }
}

/** Replaces each `Tagged` in `value` with its long form. Mutates `value`, which avoids copying the many values without a tag. */
function expandShortForms(value: unknown): unknown {
  if (value instanceof Tagged) return buildLongForm(value.tag, expandShortForms(value.value));
  if (typeof value !== 'object' || value === null) return value;
  const members = value as Record<string, unknown>;
  for (const key of Object.keys(members)) {
    if (typeof members[key] === 'object') members[key] = expandShortForms(members[key]);
  }
  return value;
}

function buildLongForm(tag: string, argument: unknown): unknown {
  if (TYPED_SCALAR_TAGS.has(tag) && typeof argument === 'string') return resolvePlainScalar(argument);
  if (!tag.startsWith('!') || tag === '!') return argument;
  const functionName = tag.slice(1);
  if (functionName === 'GetAtt' && typeof argument === 'string') {
    const [logicalId, ...attributePath] = argument.split('.');
    return { 'Fn::GetAtt': [logicalId, attributePath.join('.')] };
  }
  return { [functionName === 'Ref' || functionName === 'Condition' ? functionName : `Fn::${functionName}`]: argument };
}
