import { hasUnknown, MASKED_VALUE } from '../../../lambda/api';
import { getSectionEntries, isRecord } from '../../../lib/config/yaml/template-structure';
import { ASSUMED_VALUE, Evaluator, expandLoops, getPartition, isAssumed, StackFailure, Template } from '../../../simulator';
import { isSsmParameter } from '../../assembly/template-values';

/** The inputs with which one stack evaluates a template. */
export interface StackInputs {
  readonly template: Template;
  readonly parameters: Record<string, string | undefined>;
  readonly account: string;
  readonly region: string;
}

export interface ResolvedResource {
  readonly Type: string;
  /** Present only if the condition's result is unknown. It is then the condition's expression with its inputs. */
  readonly Condition?: unknown;
  readonly [attribute: string]: unknown;
}

/**
 * Returns the resources that a stack with `inputs` has, with their conditions, parameters and functions evaluated. A diff of two results
 * therefore shows what a parameter changes, and not what was only written differently.
 *
 * `!Sub '${Bucket.Arn}/${Prefix}'` becomes `<Bucket.Arn>/logs`. If `replacedIds` contains `Bucket`, it becomes `<new Bucket.Arn>/logs`.
 * A function that needs an unknown value keeps its evaluated arguments, so it differs whenever one of them does.
 */
export function resolveResources(inputs: StackInputs, replacedIds: ReadonlySet<string> = new Set()): Record<string, ResolvedResource> {
  const sourceEvaluator = createEvaluator(inputs, replacedIds);
  const template = expandLoops(inputs.template, (collection) => tryEvaluate(() => sourceEvaluator.evaluate(collection), ASSUMED_VALUE));
  const evaluator = createEvaluator({ ...inputs, template }, replacedIds);
  const evaluateCondition = (name?: string): boolean | undefined => tryEvaluate(() => evaluator.isIncluded({ Condition: name }), undefined);

  const resolveCondition = (expression: any, pendingNames: string[] = []): unknown => {
    const [functionName, argument] = isRecord(expression) ? Object.entries<any>(expression)[0] ?? [] : [];
    if (functionName === 'Condition' && !pendingNames.includes(argument)) {
      return resolveCondition(template.Conditions?.[argument], [...pendingNames, argument]);
    }
    const isLogical = ['Fn::And', 'Fn::Or', 'Fn::Not'].includes(functionName!) && Array.isArray(argument);
    return isLogical ? { [functionName!]: argument.map((operand) => resolveCondition(operand, pendingNames)) } : resolveValue(expression);
  };

  const resolveValue = (value: any): any => {
    if (Array.isArray(value)) return value.map(resolveValue).filter((item) => item !== undefined);
    if (!isRecord(value)) return value;
    const functionName = Object.keys(value).join();
    if (!/^(Ref|Fn::\w+)$/.test(functionName)) {
      const members = Object.entries(value).map(([key, member]) => [key, resolveValue(member)]);
      return Object.fromEntries(members.filter(([, member]) => member !== undefined));
    }
    const argument: any = value[functionName];
    if (functionName === 'Fn::If' && Array.isArray(argument)) {
      const [name, ...branches] = argument;
      const condition = evaluateCondition(name);
      if (condition !== undefined) return resolveValue(branches[condition ? 0 : 1]);
      return { 'Fn::If': [resolveCondition({ Condition: name }), ...branches.map(resolveValue)] };
    }
    const result = tryEvaluate(() => evaluator.evaluate(value), ASSUMED_VALUE);
    return isAssumed(result) ? { function: functionName, argument: resolveValue(argument), result } : result;
  };

  return Object.fromEntries(getSectionEntries(template.Resources).flatMap(([logicalId, { Condition, DependsOn, ...resource }]) => {
    const isIncluded = evaluateCondition(Condition);
    if (isIncluded === false) return [];
    return [[logicalId, { ...resolveValue(resource), ...isIncluded ? {} : { Condition: resolveCondition({ Condition }) } }]];
  }));
}

function createEvaluator({ template, parameters, account, region }: StackInputs, replacedIds: ReadonlySet<string>): Evaluator {
  const formatReference = (logicalId: string, suffix = ''): string => `<${replacedIds.has(logicalId) ? 'new ' : ''}${logicalId}${suffix}>`;
  return new Evaluator({
    template,
    account,
    region,
    partition: getPartition(region).name,
    stackName: '<stack name>',
    stackId: '<stack id>',
    allowsUnknownConditions: true,
    parameters: Object.fromEntries(Object.entries(template.Parameters ?? {}).map(([name, definition]) => {
      const value = parameters[name] ?? MASKED_VALUE;
      const isKnown = value !== MASKED_VALUE && !hasUnknown(value) && !isSsmParameter(definition);
      return [name, isKnown ? value : `${ASSUMED_VALUE}(${value === MASKED_VALUE ? name : value})`];
    })),
    ref: formatReference,
    getAtt: (logicalId, attribute) => formatReference(logicalId, `.${attribute}`),
    importValue: (name) => `<export ${name}>`,
    ssmParameter: (name) => `<SSM parameter ${name}>`,
  });
}

function tryEvaluate<T>(evaluate: () => T, fallback: T): T {
  try {
    return evaluate();
  } catch (error) {
    if (error instanceof StackFailure) return fallback;
    throw error;
  }
}
