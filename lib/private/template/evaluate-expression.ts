import { isRecord } from '../../config/yaml/template-structure';

/** The placeholder for a substring that is not known at synth. */
export const UNKNOWN_TEXT = '\0';

/** These have the same value in all stacks of one account and region, so names that contain them can be compared symbolically. */
const SHARED_PSEUDO_PARAMETERS = new Set(['AWS::AccountId', 'AWS::Partition', 'AWS::Region', 'AWS::URLSuffix']);

/** Returns the value of the template parameter `name`, or `undefined` if it is not known at synth. */
export type ParameterLookup = (name: string) => string | undefined;

/**
 * Evaluates an `expression` made of literals, `Ref`, `Fn::Sub` and `Fn::Join`. Any other part becomes `UNKNOWN_TEXT`.
 *
 * With the parameter `Stage` set to `prod`, `!Sub /${Stage}/${AWS::Region}` evaluates to `/prod/${AWS::Region}`.
 */
export function evaluateExpression(expression: unknown, lookUpParameter: ParameterLookup): string {
  if (['string', 'number', 'boolean'].includes(typeof expression)) return String(expression);
  if (!isRecord(expression)) return UNKNOWN_TEXT;

  const evaluateChild = (child: unknown): string => evaluateExpression(child, lookUpParameter);
  const evaluateRef = (name: string): string => (SHARED_PSEUDO_PARAMETERS.has(name) ? `\${${name}}` : lookUpParameter(name) ?? UNKNOWN_TEXT);
  const { 'Ref': ref, 'Fn::Sub': sub, 'Fn::Join': join } = expression;
  if (typeof ref === 'string') return evaluateRef(ref);
  if (Array.isArray(join) && Array.isArray(join[1])) return join[1].map(evaluateChild).join(evaluateChild(join[0]));

  const [text, variables] = Array.isArray(sub) ? sub : [sub];
  if (typeof text !== 'string') return UNKNOWN_TEXT;
  return text.replace(/\$\{([^{}]*)\}/g, (_, name: string) =>
    (isRecord(variables) && Object.hasOwn(variables, name) ? evaluateChild(variables[name]) : evaluateRef(name)));
}
