import {
  hasUnknown, listSelectors, parseArn, parsePlanProperties, parseWaveProperties, PlanSpec, replaceUnknowns, StageSpec,
} from '../../lambda/api';
import { findEntries } from '../../lib/config/yaml/template-structure';
import { NATIVE_STACK_SET_TYPE, OutputProperties, RESOURCE_TYPES } from '../../lib/contract/resource-properties';
import { ASSUMED_VALUE, Template } from '../../simulator';
import { findAssetPath, NESTED_STACK_TYPE, SynthesizedStack } from '../assembly/assembly';
import { isSsmParameter, TemplateValues } from '../assembly/template-values';
import { RehearseOptions } from '../options';
import { convertNativeStackSet, convertOrderedStackSet, listNativeTargets, RehearsedStackSet } from './rehearsed-stack-set';

/** Replaces a value that exists only in the real account. */
export const PLACEHOLDER = ASSUMED_VALUE;

/** Matches the keys of the account and OU lists in a stack set's targets. */
const SELECTOR_LIST_KEY = /(ccounts|Units)$/;

/** A Number that is not only a stack set's parameter value may be an option such as `allowedFailures`, which needs a real number. */
function createPlaceholder(template: Template, name: string): unknown {
  const { Type, AllowedValues, MinValue, MaxValue } = template.Parameters![name];
  const needsNumber = Type === 'Number' && findEntries(template.Resources, (key) => key === 'Ref')
    .some(({ value, path }) => value === name && !path.includes('parameters') && !path.includes('inputs'));
  return AllowedValues?.[0] ?? (needsNumber ? MinValue ?? Math.min(1, Number(MaxValue ?? 1)) : PLACEHOLDER);
}

/** A synthesized stack with the account, region and parameter values that the rehearsal deploys it with. */
export class RehearsedStack {
  /** The parameter values that are passed to the deployment. */
  public readonly parameters: Record<string, string> = {};
  /** The parameters that have neither a default nor a `--parameter` value. */
  public readonly placeholderParameterNames: string[] = [];
  /** The values of the stack's template, and of the templates of its nested stacks. */
  private readonly values: TemplateValues[];

  constructor(
    public readonly synthesized: SynthesizedStack, public readonly account: string, public readonly region: string, options: RehearseOptions,
  ) {
    const resolvedParameters = Object.entries(synthesized.template.Parameters ?? {}).map(([name, definition]) => {
      const optionValue = options.parameter?.[name];
      if (optionValue === undefined && definition.Default === undefined) this.placeholderParameterNames.push(name);
      const value = String(optionValue ?? definition.Default ?? createPlaceholder(synthesized.template, name));
      if (optionValue !== undefined || definition.Default === undefined) this.parameters[name] = value;
      return [name, isSsmParameter(definition) ? options.ssm?.[value] ?? PLACEHOLDER : value];
    });
    this.values = this.createValues(synthesized, Object.fromEntries(resolvedParameters), options);
  }

  public get name(): string {
    return this.synthesized.name;
  }

  /** The properties of the plan resources, with `PLACEHOLDER` for each unknown. An unknown list of accounts or OUs becomes `[PLACEHOLDER]`. */
  public get plans(): PlanSpec[] {
    return this.resolveResources(RESOURCE_TYPES.plan).map((properties) => {
      const plan = replaceUnknowns(parsePlanProperties(properties), undefined, () => PLACEHOLDER);
      const targets = JSON.stringify({ stackSets: plan.stackSets, stages: plan.stages });
      return { ...plan, ...JSON.parse(targets, (key, value) => (SELECTOR_LIST_KEY.test(key) ? [value].flat() : value)) };
    });
  }

  public get stackSets(): RehearsedStackSet[] {
    return [
      ...this.resolveResources(RESOURCE_TYPES.wave).flatMap((properties) => parseWaveProperties(properties).stackSets).map(convertOrderedStackSet),
      ...this.resolveResources(NATIVE_STACK_SET_TYPE).map(convertNativeStackSet),
    ];
  }

  public get stages(): (StageSpec & { readonly construct: string })[] {
    return this.plans.flatMap(({ planId, stages = [] }) => stages.map((stage) => ({ ...stage, construct: planId })));
  }

  /** The alarms of the stages, except those whose ARN is a deploy-time value. A template creates those. */
  public get externalAlarmArns(): string[] {
    return this.stages.flatMap(({ alarmArns }) => alarmArns).filter((arn) => /^arn:[^:]+:cloudwatch:[^:]+:\d+:alarm:/.test(arn));
  }

  public get outputs(): OutputProperties[] {
    return this.resolveResources(RESOURCE_TYPES.output) as OutputProperties[];
  }

  /** The OU paths and ids in the targets of the stack sets. */
  public get ouSelectors(): string[] {
    return [...this.plans.flatMap((plan) => [...listSelectors(plan).organizationalUnits.keys()]), ...this.listKnownNativeTargets('OrganizationalUnitIds')];
  }

  /** The account ids, names and email addresses in the targets of the stack sets, and the other accounts that have an alarm. */
  public get accountSelectors(): string[] {
    return [
      ...this.plans.flatMap((plan) => [...listSelectors(plan).accounts.keys()]),
      ...this.listKnownNativeTargets('Accounts'),
      ...this.externalAlarmArns.map((arn) => parseArn(arn).accountId).filter((accountId) => accountId !== this.account),
    ];
  }

  /** Returns the local path of the file asset that is published at `url`. */
  public findAssetPath(url: string): string | undefined {
    return findAssetPath(this.synthesized, url);
  }

  private listKnownNativeTargets(targetField: 'Accounts' | 'OrganizationalUnitIds'): string[] {
    return this.resolveResources(NATIVE_STACK_SET_TYPE).flatMap((properties) => listNativeTargets(properties, targetField))
      .filter((id) => !hasUnknown(id));
  }

  private resolveResources(type: string): Record<string, any>[] {
    return this.values.flatMap((values) => values.listLogicalIds(type).map((logicalId) => values.resolveProperties(logicalId)));
  }

  private createValues(stack: SynthesizedStack, parameters: Record<string, string | undefined>, options: RehearseOptions): TemplateValues[] {
    const values = new TemplateValues(stack.template, { account: this.account, region: this.region, stackName: stack.name }, parameters);
    return [values, ...values.listLogicalIds(NESTED_STACK_TYPE).flatMap((logicalId) => {
      const nested = stack.nestedStacks.get(logicalId);
      if (!nested) return [];
      const passedValues = values.resolveProperties(logicalId).Parameters ?? {};
      return this.createValues(nested, Object.fromEntries(Object.entries(nested.template.Parameters ?? {}).map(([name, definition]) => {
        const value = passedValues[name] ?? definition.Default?.toString();
        return [name, isSsmParameter(definition) ? options.ssm?.[value] ?? PLACEHOLDER : value];
      })), options);
    })];
  }
}
