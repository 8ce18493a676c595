import { getSectionEntries, isRecord, listMacros } from '../../lib/config/yaml/template-structure';
import { ASSUMED_VALUE, AssumptionListener, isAssumed } from './assumed-value';
import { SUB_VARIABLE } from './dependencies';
import { FunctionContext, PURE_FUNCTIONS, requireList, requireScalar, TemplateError } from './functions';
import { createMissingSsmError, isList, ParameterValues, splitListValue } from './parameters';
import { isTrue } from './scalars';
import { OutputDefinition, StackFailure, StackOutput, Template } from './template';

/** The values of the stack in which a template is evaluated. */
export interface EvaluationContext extends FunctionContext {
  /** The parameter values, with defaults applied and SSM parameters resolved. */
  readonly parameters: ParameterValues;
  readonly partition: string;
  readonly account: string;
  readonly stackName: string;
  readonly stackId: string;
  /** If true, a condition that compares an assumed value is unknown. Otherwise it compares the text of that value. */
  readonly allowsUnknownConditions?: boolean;
  readonly onAssumption?: AssumptionListener;
  ref(logicalId: string): unknown;
  getAtt(logicalId: string, attribute: string): unknown;
  importValue(name: string): string | undefined;
  /** Resolves `{{resolve:ssm:name}}`. `ssm-secure` and `secretsmanager` references are not resolved. */
  ssmParameter(name: string): string | undefined;
}

/** The value of a condition. `undefined` means that it is unknown. */
type Truth = boolean | undefined;

const SSM_REFERENCE = /\{\{resolve:ssm:([^:}]+)(?::\d+)?\}\}/g;

const macrosByTemplate = new WeakMap<Template, string[]>();

/** Includes the types of modules, which add resources to the template like a macro. */
export function getMacros(template: Template): string[] {
  return macrosByTemplate.getOrInsertComputed(template, () => [
    ...listMacros(template),
    ...getSectionEntries(template.Resources).map(([, { Type }]) => String(Type)).filter((type) => type.endsWith('::MODULE')),
  ]);
}

/** Evaluates intrinsic functions. Throws a StackFailure where CloudFormation would fail. An assumed value never causes a failure. */
export class Evaluator {
  private readonly pendingConditions = new Set<string>();

  constructor(private readonly context: EvaluationContext) {}

  /** Resolves the functions and SSM references in `value`. `AWS::NoValue` is removed from lists and objects. */
  public evaluate(value: unknown): any {
    return this.resolveSsmReferences(this.resolve(value));
  }

  /** Returns true if the resource or output `entry` has no condition or its condition is true, and `undefined` if that is unknown. */
  public isIncluded(entry: { readonly Condition?: string }): Truth {
    return entry.Condition === undefined || this.evaluateNamedCondition(entry.Condition);
  }

  public evaluateOutputs(): StackOutput[] {
    return getSectionEntries(this.context.template.Outputs).filter(([, output]) => this.isIncluded(output))
      .map(([key, output]) => this.evaluateOutput(key, output));
  }

  public evaluateOutput(key: string, output: Partial<OutputDefinition>): StackOutput {
    const exported = output.Export && this.evaluate(output.Export);
    return {
      OutputKey: key,
      OutputValue: String(this.evaluate(output.Value)),
      ...exported && { ExportName: String(exported.Name ?? ASSUMED_VALUE) },
    };
  }

  private evaluateNamedCondition(name: string): Truth {
    const definition = this.context.template.Conditions?.[name];
    if (this.pendingConditions.has(name)) throw new StackFailure(`Template format error: Circular dependency in condition ${name}`);
    this.pendingConditions.add(name);
    try {
      if (definition === undefined) throw new TemplateError(`Template format error: Unresolved condition dependency ${name}`);
      const result = this.evaluateCondition(definition);
      if (result === undefined) this.context.onAssumption?.('condition', name);
      return result;
    } catch (error) {
      this.rethrowUnlessMacroApplies(error);
      return undefined;
    } finally {
      this.pendingConditions.delete(name);
    }
  }

  private evaluateCondition(expression: any): Truth {
    const [functionName, argument] = isRecord(expression) ? Object.entries(expression)[0] ?? [] : [];
    switch (functionName) {
      case 'Condition': return this.evaluateNamedCondition(argument);
      case 'Fn::Not': {
        const operand = this.evaluateCondition(requireList(functionName, argument, 1)[0]);
        return operand === undefined ? undefined : !operand;
      }
      case 'Fn::And': return this.evaluateJunction(requireList(functionName, argument), false);
      case 'Fn::Or': return this.evaluateJunction(requireList(functionName, argument), true);
    }
    const operands = (functionName === 'Fn::Equals' ? requireList(functionName, argument, 2) : [expression]).map((operand) => this.resolve(operand));
    if (this.context.allowsUnknownConditions && isAssumed(operands)) return undefined;
    return functionName === 'Fn::Equals' ? String(operands[0]) === String(operands[1]) : isTrue(operands[0]);
  }

  /** One operand that equals `decisiveValue` determines the result: false for `Fn::And`, and true for `Fn::Or`. */
  private evaluateJunction(operands: unknown[], decisiveValue: boolean): Truth {
    let hasUnknownOperand = false;
    for (const operand of operands) {
      const result = this.evaluateCondition(operand);
      if (result === decisiveValue) return decisiveValue;
      hasUnknownOperand ||= result === undefined;
    }
    return hasUnknownOperand ? undefined : !decisiveValue;
  }

  private resolve(value: any): any {
    const keys = isRecord(value) ? Object.keys(value) : [];
    if (keys.length !== 1 || !(keys[0] === 'Ref' || keys[0].startsWith('Fn::'))) return mapChildren(value, (child) => this.resolve(child));
    try {
      return this.callFunction(keys[0], value[keys[0]]);
    } catch (error) {
      this.rethrowUnlessMacroApplies(error);
      return ASSUMED_VALUE;
    }
  }

  /** A macro may add the resource, mapping or condition that a `TemplateError` reports as missing, or rewrite the invalid expression. */
  private rethrowUnlessMacroApplies(error: unknown): void {
    if (!(error instanceof TemplateError) || getMacros(this.context.template).length === 0) throw error;
  }

  private callFunction(name: string, unresolved: any): unknown {
    if (name === 'Fn::Transform') return ASSUMED_VALUE;
    if (name === 'Fn::If') {
      const [conditionName, valueIfTrue, valueIfFalse] = requireList(name, unresolved, 3);
      const condition = this.evaluateNamedCondition(conditionName);
      return condition === undefined ? ASSUMED_VALUE : this.resolve(condition ? valueIfTrue : valueIfFalse);
    }
    const argument = this.resolve(unresolved);
    switch (name) {
      case 'Ref': return this.resolveRef(requireScalar(name, argument));
      case 'Fn::GetAtt': return this.resolveGetAtt([argument].flat().join('.'));
      case 'Fn::Sub': return Array.isArray(argument) ? this.substitute(argument[0], argument[1] ?? {}) : this.substitute(argument, {});
      case 'Fn::ImportValue': return isAssumed(argument) ? ASSUMED_VALUE
        : this.context.importValue(requireScalar(name, argument)) ?? throwStackFailure(`No export named ${argument} found`);
    }
    const pureFunction = PURE_FUNCTIONS.get(name);
    if (pureFunction) return pureFunction(argument, this.context);
    this.context.onAssumption?.('function', name);
    return ASSUMED_VALUE;
  }

  private resolveRef(name: string): unknown {
    const { template, parameters, partition, account, region, stackName, stackId } = this.context;
    switch (name) {
      case 'AWS::AccountId': return account;
      case 'AWS::Region': return region;
      case 'AWS::Partition': return partition;
      case 'AWS::StackName': return stackName;
      case 'AWS::StackId': return stackId;
      case 'AWS::URLSuffix': return partition === 'aws-cn' ? 'amazonaws.com.cn' : 'amazonaws.com';
      case 'AWS::NotificationARNs': return [];
      case 'AWS::NoValue': return undefined;
    }
    if (isAssumed(name)) return ASSUMED_VALUE;
    const parameter = Object.hasOwn(template.Parameters ?? {}, name) && template.Parameters![name];
    if (parameter) return isList(parameter) ? splitListValue(parameter, parameters[name]) : parameters[name];
    return this.context.ref(this.requireResource(name));
  }

  private resolveGetAtt(path: string): unknown {
    const [logicalId, ...attribute] = path.split('.');
    return isAssumed(path) ? ASSUMED_VALUE : this.context.getAtt(this.requireResource(logicalId), attribute.join('.'));
  }

  private requireResource(logicalId: string): string {
    const { Resources } = this.context.template;
    if (Object.hasOwn(Resources, logicalId) && isRecord(Resources[logicalId]) && this.isIncluded(Resources[logicalId]) !== false) return logicalId;
    throw new TemplateError(`Template format error: Unresolved resource dependencies [${logicalId}] in the Resources block of the template`);
  }

  private substitute(text: unknown, variables: Record<string, unknown>): string {
    return requireScalar('Fn::Sub', text).replace(SUB_VARIABLE, (_match, variable: string) => {
      if (variable.startsWith('!')) return `\${${variable.slice(1)}}`;
      const name = variable.trim();
      if (Object.hasOwn(variables, name)) return String(variables[name]);
      return String(this.resolve(name.includes('.') ? { 'Fn::GetAtt': name } : { Ref: name }) ?? '');
    });
  }

  // Dynamic references are resolved last, because Fn::Join and Fn::Sub can build them.
  private resolveSsmReferences(value: unknown): unknown {
    if (typeof value !== 'string') return mapChildren(value, (child) => this.resolveSsmReferences(child));
    return value.replace(SSM_REFERENCE, (_match, name: string) => {
      const found = isAssumed(name) ? ASSUMED_VALUE : this.context.ssmParameter(name);
      if (found === undefined) throw createMissingSsmError([name]);
      return found;
    });
  }
}

function mapChildren(value: unknown, map: (child: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map(map).filter((child) => child !== undefined);
  if (typeof value !== 'object' || value === null) return value;
  const mapped: Record<string, unknown> = {};
  for (const [key, child] of Object.entries(value)) {
    const result = map(child);
    if (result !== undefined) mapped[key] = result;
  }
  return mapped;
}

function throwStackFailure(reason: string): never {
  throw new StackFailure(reason);
}
