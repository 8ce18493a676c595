type OneOrMany<T> = T | T[];

interface Statement {
  readonly Effect: 'Allow' | 'Deny';
  readonly Action?: OneOrMany<string>;
  readonly NotAction?: OneOrMany<string>;
  readonly Resource?: OneOrMany<string>;
  readonly NotResource?: OneOrMany<string>;
  readonly Condition?: Record<string, Record<string, OneOrMany<string | boolean>>>;
}

export interface PolicyDocument {
  readonly Statement: OneOrMany<Statement>;
}

/** One action on one resource. `resource` is `*` for an action that has no resource type. */
export interface Permission {
  readonly action: string;
  readonly resource: string;
  readonly conditionKeys?: Readonly<Record<string, string | undefined>>;
}

export const ALLOW_ALL_POLICY: PolicyDocument = { Statement: { Effect: 'Allow', Action: '*', Resource: '*' } };

export function isAllowed(policies: readonly PolicyDocument[], permission: Permission): boolean {
  const matching = policies.flatMap((policy) => policy.Statement).filter((statement) => matchesStatement(statement, permission));
  return matching.length > 0 && matching.every((statement) => statement.Effect === 'Allow');
}

function matchesStatement(statement: Statement, { action, resource, conditionKeys = {} }: Permission): boolean {
  return matchesElement(statement.Action, statement.NotAction, (pattern) => matchesWildcard(pattern.toLowerCase(), action.toLowerCase()))
    && matchesElement(statement.Resource, statement.NotResource, (pattern) => matchesWildcard(pattern, resource))
    && Object.entries(statement.Condition ?? {}).every(([operator, conditions]) =>
      Object.entries(conditions).every(
        ([key, expectedValues]) => evaluateCondition(operator, [expectedValues].flat().map(String), conditionKeys[key]),
      ));
}

function matchesElement(
  included: OneOrMany<string> | undefined, excluded: OneOrMany<string> | undefined, matches: (pattern: string) => boolean,
): boolean {
  return excluded ? ![excluded].flat().some(matches) : [included ?? []].flat().some(matches);
}

function evaluateCondition(operator: string, expectedValues: string[], actual: string | undefined): boolean {
  // Every modelled condition key has at most one value.
  if (operator.startsWith('ForAllValues:')) return evaluateCondition(`${operator.replace('ForAllValues:', '')}IfExists`, expectedValues, actual);
  if (operator.endsWith('IfExists')) return actual === undefined || evaluateCondition(operator.replace('IfExists', ''), expectedValues, actual);
  switch (operator) {
    case 'Null': return expectedValues.includes(String(actual === undefined));
    case 'StringEquals': return actual !== undefined && expectedValues.includes(actual);
    case 'StringLike':
    case 'ArnEquals':
    case 'ArnLike': return actual !== undefined && expectedValues.some((pattern) => matchesWildcard(pattern, actual));
    case 'StringNotEquals':
    case 'StringNotLike':
    case 'ArnNotLike': return !evaluateCondition(operator.replace('Not', ''), expectedValues, actual);
    default: throw new Error(`The simulator does not model the IAM condition operator ${operator}.`);
  }
}

const wildcardExpressions = new Map<string, RegExp>();

function matchesWildcard(pattern: string, value: string): boolean {
  if (!/[*?]/.test(pattern)) return pattern === value;
  return wildcardExpressions.getOrInsertComputed(pattern, compileWildcard).test(value);
}

function compileWildcard(pattern: string): RegExp {
  const segments = pattern.split('*').map((segment) => segment.split('?').map(RegExp.escape).join('.'));
  return new RegExp(`^${segments.join('.*')}$`);
}
