import { formatSuggestion } from '../../lib/contract/suggestion';
import { SimulatedOrganization } from '../../simulator';
import { CommandError } from '../error-codes';
import { Assumptions } from './assumptions';
import { RehearsedStack } from './rehearsed-stack';

/** Throws unless one of `stacks` has a stage named `stageName` that has an alarm. */
export function validateAlarmStage(stageName: string | undefined, stacks: RehearsedStack[]): void {
  const names = stacks.flatMap((stack) => stack.stages).filter(({ alarmArns }) => alarmArns.length > 0).map(({ name }) => name);
  if (stageName === undefined || names.includes(stageName)) return;
  const hint = formatSuggestion(stageName, names) || (names.length > 0 ? ` These have one: ${names.join(', ')}.` : ' Add alarms to a stage.');
  throw new CommandError('InvalidArgument', `--fire-alarm is invalid, because no stage named ${stageName} has an alarm in that step.${hint}`);
}

/** Acts on the gates of one simulated deployment of `stack`: approves each stage, and fires an alarm of the stage `alarmStageName`. */
export class GateOperator {
  public firedAlarmArn?: string;
  /** The first alarm of the stage, from the log, because its ARN can be a deploy-time value. */
  private alarmArn?: string;

  constructor(
    private readonly organization: SimulatedOrganization,
    private readonly assumptions: Assumptions,
    private readonly stack: RehearsedStack,
    private readonly alarmStageName: string | undefined,
  ) {}

  /** The alarm fires halfway through the bake time, or after the stage's first wave if the stage has none. */
  public handleLogEntry({ event, stage, gate, alarms }: Record<string, any>): void {
    const { organization, stack } = this;
    if (event === 'gate-waiting' && gate === 'approval') {
      this.assumptions.recordAssumption('approval', stage);
      void organization.approve(stack.name, { stage });
    }
    if (stage === undefined || stage !== this.alarmStageName) return;
    if (event === 'stage-started') this.alarmArn = alarms[0];
    const bakeSeconds = stack.stages.find(({ name }) => name === stage)?.bakeSeconds ?? 0;
    if (event === 'gate-waiting' && gate === 'bake') organization.at(bakeSeconds / 2, () => this.fireAlarm());
    if (event === 'wave-passed' && bakeSeconds === 0) this.fireAlarm();
  }

  /** Returns the alarm to OK, so that it does not reject the next step. */
  public resetAlarm(): void {
    if (this.firedAlarmArn) this.organization.setAlarmState(this.firedAlarmArn, 'OK');
    this.alarmArn = undefined;
  }

  private fireAlarm(): void {
    if (!this.alarmArn) return;
    this.firedAlarmArn = this.alarmArn;
    this.organization.setAlarmState(this.alarmArn, 'ALARM');
  }
}
