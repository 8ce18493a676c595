import { hasUnknown } from '../../lambda/api';
import { SimulatedOrganization } from '../../simulator';
import { truncateList } from '../output/format';
import { ProducedNames } from './produced-names';
import { PLACEHOLDER, RehearsedStack } from './rehearsed-stack';
import { RehearsedStackSet } from './rehearsed-stack-set';

const MAX_LISTED_NAMES = 10;

const DESCRIPTIONS = {
  ssm: 'SSM parameters that no stack set writes exist',
  export: 'Exports that no stack set creates exist',
  role: 'Roles that no stack set creates exist in every account',
  secret: 'Secrets exist',
  alarm: 'Alarms exist, and do not fire without --fire-alarm',
  calendar: 'Change calendars exist, and are open',
  approval: 'Stages are approved at once',
  parameter: 'Stack parameters without a value use a placeholder (see --parameter)',
  template: 'Templates in a bucket cannot be read offline, and are replaced by one that always succeeds',
  code: 'Function code in buckets outside the app exists',
  macro: 'Macros are not run, and succeed',
  function: 'Intrinsic functions that the simulator does not model succeed',
  condition: 'Conditions that depend on an assumed value cause no failure',
  rule: 'Template rules are not checked, and pass',
  resourceType: 'Resources of types that the simulator does not model deploy',
};

type AssumptionKind = keyof typeof DESCRIPTIONS;

/** Provides placeholders for the resources that exist only in the real organization, and records each one for the report. */
export class Assumptions {
  /** The roles that the stacks use and that no stack set creates. */
  public readonly roleNames: string[];
  private readonly producedNames: ProducedNames;
  private readonly namesByKind = new Map<AssumptionKind, Set<string>>();

  constructor(private readonly stacks: RehearsedStack[], private readonly ssmValues: Record<string, string> = {}) {
    this.producedNames = new ProducedNames(stacks);
    const requiredRoles = stacks.flatMap((stack) => [
      ...stack.stackSets.flatMap((stackSet) => stackSet.roles),
      ...stack.outputs.map((output) => output.roleName),
      ...stack.plans.flatMap((plan) => plan.alarmRoleName ?? []),
    ]);
    const names = requiredRoles.filter((role) => !hasUnknown(role)).map((role) => role.split('/').pop()!);
    this.roleNames = [...new Set(names)].filter((name) => !this.producedNames.hasName('role', name));
    this.roleNames.forEach((name) => this.recordAssumption('role', name));
  }

  public listDescriptions(): string[] {
    return [...this.namesByKind].map(([kind, names]) => `${DESCRIPTIONS[kind]}: ${truncateList([...names].sort(), MAX_LISTED_NAMES)}`);
  }

  /** Returns the value to assume for the SSM parameter or export `name`, or undefined if a stack set is expected to create it. */
  public getExternalValue(kind: 'ssm' | 'export', name: string): string | undefined {
    if (kind === 'ssm' && Object.hasOwn(this.ssmValues, name)) return this.ssmValues[name];
    if (this.producedNames.hasName(kind, name)) return undefined;
    this.recordAssumption(kind, name);
    return PLACEHOLDER;
  }

  /** Creates the secrets, alarms, calendars and template objects that the stacks need in `organization`. */
  public createPlaceholders(organization: SimulatedOrganization): void {
    for (const stack of this.stacks) {
      stack.placeholderParameterNames.forEach((name) => this.recordAssumption('parameter', name));
      this.createSecrets(organization, stack);
      this.createGateResources(organization, stack);
      stack.stackSets.forEach((stackSet) => this.createTemplate(organization, stack, stackSet));
    }
  }

  private createGateResources(organization: SimulatedOrganization, { account, region, plans, externalAlarmArns }: RehearsedStack): void {
    for (const arn of externalAlarmArns) {
      organization.setAlarmState(arn, 'OK');
      this.recordAssumption('alarm', arn);
    }
    for (const name of plans.flatMap((plan) => plan.changeCalendars ?? [])) {
      organization.setCalendarState(name, 'OPEN', { account, region });
      this.recordAssumption('calendar', name);
    }
  }

  private createSecrets(organization: SimulatedOrganization, { account, region, stackSets }: RehearsedStack): void {
    const secretIds = stackSets.flatMap((stackSet) => Object.values(stackSet.secretParameters))
      .filter(({ service, id }) => service === 'secretsmanager' && !hasUnknown(id)).map(({ id }) => id);
    const allReferences = this.stacks.flatMap((stack) => stack.stackSets).flatMap((stackSet) => Object.values(stackSet.secretParameters));
    for (const secretId of new Set(secretIds)) {
      const fields = allReferences.flatMap(({ id, jsonField }) => (id === secretId && jsonField ? [[jsonField, PLACEHOLDER]] : []));
      organization.putSecret(secretId, JSON.stringify({ ...Object.fromEntries(fields), [PLACEHOLDER]: PLACEHOLDER }), { account, region });
      this.recordAssumption('secret', secretId);
    }
  }

  /** If `url` is not a file asset of `owner`, stores a template there that declares every parameter and output that its stack sets use. */
  private createTemplate(organization: SimulatedOrganization, owner: RehearsedStack, { templateUrl: url }: RehearsedStackSet): void {
    if (url === undefined || hasUnknown(url) || !URL.canParse(url) || owner.findAssetPath(url)) return;
    const stackSets = this.stacks.flatMap((stack) => stack.stackSets).filter(({ templateUrl }) => templateUrl?.split('?')[0] === url.split('?')[0]);
    const parameterNames = stackSets.flatMap((stackSet) => [stackSet.parameters, stackSet.secretParameters, ...stackSet.overrides])
      .flatMap(Object.keys);
    const outputs = this.stacks.flatMap((stack) => stack.outputs).filter((output) => stackSets.some(({ name }) => name === output.stackSet));
    const isSecret = (name: string): boolean => stackSets.some(({ secretParameters }) => name in secretParameters);
    const { bucket, key } = parseS3Url(new URL(url));
    organization.putObject(bucket, key, JSON.stringify({
      Parameters: Object.fromEntries(parameterNames.map((name) => [name, { Type: 'String', Default: '', NoEcho: isSecret(name) }])),
      Resources: { Placeholder: { Type: 'AWS::SNS::Topic' } },
      Outputs: Object.fromEntries(outputs.map(({ outputName }) => [outputName, { Value: PLACEHOLDER }])),
    }), { account: owner.account, region: owner.region });
    this.recordAssumption('template', `s3://${bucket}/${key}`);
  }

  public recordAssumption(kind: AssumptionKind, name: string): void {
    this.namesByKind.getOrInsert(kind, new Set()).add(name);
  }
}

/** Parses a virtual-hosted-style or path-style S3 URL. */
function parseS3Url({ hostname, pathname }: URL): { bucket: string; key: string } {
  const segments = decodeURIComponent(pathname).split('/').slice(1);
  return { bucket: /^(.+)\.s3[.-]/.exec(hostname)?.[1] ?? segments.shift()!, key: segments.join('/') };
}
