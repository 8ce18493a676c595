/** The keys of a template parameter that restrict its value. */
export interface ParameterConstraints {
  readonly Type: string;
  readonly AllowedValues?: unknown[];
  readonly AllowedPattern?: unknown;
  readonly MinLength?: unknown;
  readonly MaxLength?: unknown;
  readonly MinValue?: unknown;
  readonly MaxValue?: unknown;
  readonly ConstraintDescription?: unknown;
}

/** Returns the requirement that `value` violates, such as `must be a number not greater than 365`, or `undefined` if CloudFormation accepts it. */
export function findViolatedConstraint(constraints: ParameterConstraints, value: string): string | undefined {
  const isList = constraints.Type === 'CommaDelimitedList' || constraints.Type.startsWith('List<');
  // CloudFormation applies the constraints of a list to each of its items.
  const items = isList ? value.split(',').map((item) => item.trim()).filter(Boolean) : [value];
  return items.map((item) => validateItem(constraints, item)).find(Boolean);
}

function validateItem(constraints: ParameterConstraints, item: string): string | undefined {
  const { Type, AllowedValues, AllowedPattern, MinLength, MaxLength, MinValue, MaxValue } = constraints;
  const isNumeric = Type === 'Number' || Type === 'List<Number>';
  if (isNumeric && !Number.isFinite(parseNumber(item))) return 'must be a number';
  if (Array.isArray(AllowedValues) && !AllowedValues.some((allowed) => isNumeric ? Number(allowed) === Number(item) : String(allowed) === item)) {
    return `must be one of AllowedValues: ${AllowedValues.join(', ')}`;
  }
  // An absent limit is NaN, for which every comparison is false.
  if (Type === 'Number' && Number(item) < parseNumber(MinValue)) return `must be a number not less than ${MinValue}`;
  if (Type === 'Number' && Number(item) > parseNumber(MaxValue)) return `must be a number not greater than ${MaxValue}`;
  if (Type === 'String' && item.length < parseNumber(MinLength)) return `must contain at least ${MinLength} characters`;
  if (Type === 'String' && item.length > parseNumber(MaxLength)) return `must contain at most ${MaxLength} characters`;
  const pattern = (Type === 'String' || Type === 'CommaDelimitedList') && typeof AllowedPattern === 'string' && compileJavaPattern(AllowedPattern);
  return pattern && !pattern.test(item) ? `must match pattern ${AllowedPattern}` : undefined;
}

function parseNumber(value: unknown): number {
  return String(value ?? '').trim() === '' ? NaN : Number(value);
}

/**
 * Compiles a Java regular expression that must match a whole value. Returns `undefined` if JavaScript has no equivalent syntax,
 * as for `[a-z&&[^b]]`, `\A` or `a++`, which leaves that check to CloudFormation.
 */
function compileJavaPattern(pattern: string): RegExp | undefined {
  if (pattern.includes('&&')) return undefined;
  // The `u` flag rejects Java-only syntax instead of misreading it. It also rejects `\_` and `[\w-.]`, so that punctuation becomes `\xHH`.
  const source = pattern.replace(/^\(\?i\)/, '').replace(/(\\[wdsWDS])(-)|\\([\s\S])/g, (match, characterClass = '', hyphen, escaped) => {
    const character = hyphen ?? escaped;
    return /[ -/:-@[-`{-~]/.test(character) ? `${characterClass}\\x${character.charCodeAt(0).toString(16)}` : match;
  });
  try {
    return new RegExp(`^(?:${source})$`, pattern.startsWith('(?i)') ? 'iu' : 'u');
  } catch {
    return undefined;
  }
}
