import { createUnknown } from '../../lambda/api';
import { computeHash } from '../../lib/contract/hash';
import { ASSUMED_VALUE, Evaluator, getPartition, isAssumed, ParameterDefinition, StackFailure, Template } from '../../simulator';

const VOLATILE_PREFIX = 'volatile:';

export interface StackIdentity {
  readonly account: string;
  readonly region: string;
  readonly stackName: string;
  /** Undefined if the stack does not exist yet. */
  readonly stackId?: string;
}

export function isSsmParameter({ Type }: ParameterDefinition): boolean {
  return Type.startsWith('AWS::SSM::Parameter::Value<');
}

/** Returns true if `unknownValue` depends on a dynamic reference, and so can change while the template does not. */
export function isVolatile(unknownValue: string): boolean {
  return unknownValue.includes(VOLATILE_PREFIX);
}

function throwUnresolved(): never {
  throw new StackFailure('The value is known only at deploy time.');
}

/** Evaluates the expressions of a template before it is deployed. An expression that needs deploy-time data evaluates to an unknown. */
export class TemplateValues {
  /** The known results of `Fn::GetAtt`, by logical id and attribute name. */
  public readonly attributes = new Map<string, Record<string, string | undefined>>();
  private readonly evaluator: Evaluator;

  constructor(public readonly template: Template, stack: StackIdentity, private readonly parameters: Record<string, string | undefined>) {
    this.evaluator = new Evaluator({
      ...stack,
      template,
      stackId: stack.stackId ?? createUnknown('stack'),
      partition: getPartition(stack.region).name,
      parameters: new Proxy({}, { get: (_target, name: string) => parameters[name] ?? throwUnresolved() }),
      getAtt: (logicalId, attribute) => this.attributes.get(logicalId)?.[attribute] ?? throwUnresolved(),
      ref: throwUnresolved,
      importValue: throwUnresolved,
      ssmParameter: throwUnresolved,
    });
  }

  /** Lists the resources of `type`, except those whose condition is known to be false. */
  public listLogicalIds(type: string): string[] {
    return Object.entries(this.template.Resources ?? {})
      .filter(([, { Type, Condition }]) => Type === type && (!Condition || this.resolveValue({ 'Fn::If': [Condition, true, false] }) !== 'false'))
      .map(([logicalId]) => logicalId);
  }

  public resolveProperties(logicalId: string): Record<string, any> {
    return this.resolveValue(this.template.Resources[logicalId].Properties ?? {});
  }

  /** Evaluates the intrinsic functions in `value`, and converts every scalar to a string, as CloudFormation does for a custom resource. */
  public resolveValue(value: unknown): any {
    if (Array.isArray(value)) return value.map((item) => this.resolveValue(item)).filter((item) => item !== undefined);
    if (typeof value === 'object' && value !== null && !/^(Ref|Fn::\w+)$/.test(Object.keys(value).join())) {
      const members = Object.entries(value).map(([key, member]) => [key, this.resolveValue(member)]);
      return Object.fromEntries(members.filter(([, member]) => member !== undefined));
    }
    try {
      const json = JSON.stringify(this.evaluator.evaluate(value));
      if (json?.includes(ASSUMED_VALUE) && !isAssumed(this.parameters)) throwUnresolved();
      return json && JSON.parse(json, (_key, member) => (typeof member === 'object' ? member : String(member)));
    } catch (error) {
      if (error instanceof StackFailure) return createUnknown(this.computeIdentity(value));
      throw error;
    }
  }

  /**
   * Hashes `expression` with every resource, parameter, condition and mapping that it references transitively.
   * Every word counts as a reference, which covers `Fn::Sub` strings; a false match can only make two equal unknowns differ.
   */
  private computeIdentity(expression: unknown): string {
    const { Resources, Conditions, Mappings } = this.template;
    const getDefinitions = (word: string): unknown[] => [Resources[word]?.Properties, this.parameters[word], Conditions?.[word], Mappings?.[word]];
    const listWords = (value: unknown): string[] => JSON.stringify(value).match(/\w+/g) ?? [];
    const words = new Set(listWords(expression));
    // `Set.forEach` also visits the words that are added during the iteration.
    words.forEach((word) => listWords(getDefinitions(word)).forEach((referencedWord) => words.add(referencedWord)));
    const hashInput = JSON.stringify([expression, [...words].map(getDefinitions)]);
    return `${hashInput.includes('{{resolve:') ? VOLATILE_PREFIX : ''}${computeHash(hashInput)}`;
  }
}
