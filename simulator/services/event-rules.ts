import type { Clock } from '../clock';
import type { InstanceLocation } from '../instance-location';
import type { Functions } from '../lambda/functions';
import type { Organization } from '../organization/organization';
import { getPartition } from '../partitions';

const DELIVERY_SECONDS = 5;
const UNIT_SECONDS: Record<string, number> = { minute: 60, hour: 3600, day: 86_400 };

/** The properties of an `AWS::Events::Rule`, with its account and region. */
export interface Rule extends InstanceLocation {
  readonly ScheduleExpression?: string;
  readonly EventPattern?: object;
  readonly State?: string;
  readonly Targets?: { Arn: string; Input?: string }[];
}

/** EventBridge rules with a rate schedule or a pattern for Organizations events, and Lambda targets. */
export class EventRules {
  /** The `AWS::Lambda::Permission` resources, by physical id. */
  public readonly permissions = new Map<string, { FunctionName: string; SourceArn?: string }>();
  private readonly rules = new Map<string, Rule>();

  constructor(private readonly clock: Clock, private readonly functions: Functions, organization: Organization) {
    organization.onEvent((detail) => {
      const event = { 'source': 'aws.organizations', 'detail-type': 'AWS API Call via CloudTrail', detail };
      for (const [ruleArn, rule] of this.rules) {
        const receivesEvents = rule.account === organization.managementAccount && rule.region === getPartition(rule.region).homeRegion;
        if (receivesEvents && rule.EventPattern && matchesPattern(rule.EventPattern, event)) {
          clock.schedule(DELIVERY_SECONDS, () => this.invokeTargets(ruleArn, event));
        }
      }
    });
  }

  public put(ruleArn: string, rule: Rule): void {
    this.rules.set(ruleArn, rule);
    const rate = /^rate\((\d+) (minute|hour|day)s?\)$/.exec(rule.ScheduleExpression ?? '');
    if (rate) this.scheduleRule(ruleArn, rule, Number(rate[1]) * UNIT_SECONDS[rate[2]]);
  }

  public remove(ruleArn: string): void {
    this.rules.delete(ruleArn);
  }

  private scheduleRule(ruleArn: string, rule: Rule, seconds: number): void {
    this.clock.schedule(seconds, () => {
      if (this.rules.get(ruleArn) !== rule) return;
      this.invokeTargets(ruleArn, { 'source': 'aws.events', 'detail-type': 'Scheduled Event', 'detail': {} });
      this.scheduleRule(ruleArn, rule, seconds);
    });
  }

  private invokeTargets(ruleArn: string, event: object): void {
    const rule = this.rules.get(ruleArn);
    if (!rule || rule.State === 'DISABLED') return;
    for (const { Arn, Input } of rule.Targets ?? []) {
      const permitted = [...this.permissions.values()]
        .some(({ FunctionName, SourceArn = ruleArn }) => Arn.endsWith(FunctionName) && SourceArn === ruleArn);
      if (permitted && this.functions.wasDeployed(Arn)) this.functions.invokeAsync(Arn, Input ? JSON.parse(Input) : event);
    }
  }
}

function matchesPattern(pattern: object, value: any): boolean {
  return Array.isArray(pattern) ? pattern.includes(value) : Object.entries(pattern).every(([key, part]) => matchesPattern(part, value?.[key]));
}
