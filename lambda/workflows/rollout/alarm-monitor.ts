import { listFiringAlarms } from '../../controller/alarms';
import { describeError, TerminalError } from '../../model/errors';
import { joinWithinLimit } from '../../reporting/text-limits';
import { Rollout } from './rollout';

const CHECK_INTERVAL_MS = 30_000;

/** Watches the alarms of every stage that has started. CloudWatch's history also shows an alarm that fired between two checks. */
export class AlarmMonitor {
  private checkedAt = 0;

  constructor(private readonly rollout: Rollout) {}

  /** Like `checkAlarms`, at most every 30 seconds. It ignores a transient error, because the end of each step checks again. */
  public async checkAlarmsIfDue(): Promise<void> {
    if (Date.now() - this.checkedAt < CHECK_INTERVAL_MS) return;
    await this.checkAlarms().catch((error) => this.rollout.job.emit({ type: 'notice', message: `The alarms were not read: ${describeError(error)}` }));
  }

  /** Fails the rollout if an alarm has fired since the start of its stage, or cannot be read. */
  public async checkAlarms(): Promise<void> {
    const { rollout } = this;
    this.checkedAt = Date.now();
    try {
      for (const stageIndex of rollout.stages.keys()) await this.checkStage(stageIndex);
    } catch (error) {
      if (!(error instanceof TerminalError)) throw error;
      rollout.recordFailure(error.message);
    }
  }

  private async checkStage(stageIndex: number): Promise<void> {
    const { job, record, spec, stages, state: { plan } } = this.rollout;
    const { startedAt } = record.stages[stageIndex];
    if (startedAt === undefined || record.failure) return;
    const { name, alarmArns } = stages[stageIndex];
    // A confirmation holds only for the deployment of its revision.
    const confirmedArns = plan.status === 'succeeded' ? [] : plan.current.confirmedAlarmArns;
    const [alarm] = await listFiringAlarms(job, { alarmArns, roleName: spec.alarmRoleName, firedSince: startedAt, confirmedArns });
    if (!alarm) return;
    job.emit({ type: 'alarm-fired', ...this.rollout.describeStage(stageIndex), alarm: alarm.arn, reason: alarm.reason });
    const unreachedNames = record.stages.filter((stage) => stage.startedAt === undefined).map((stage) => stage.name);
    const time = alarm.firedAt === undefined ? 'is firing' : `fired at ${new Date(alarm.firedAt).toISOString()}`;
    throw new TerminalError('AlarmFired', joinWithinLimit([
      `The alarm ${alarm.arn} of stage ${name} ${time}, so the rollout was stopped.`,
      ...unreachedNames.length > 0 ? [`These stages were not started: ${unreachedNames.join(', ')}.`] : [],
      'Fix the cause and deploy again. If the alarm is still firing then, a deployment with a new `revision` offers a confirmationToken.',
      ...alarm.reason ? [`CloudWatch reports: ${alarm.reason}`] : [],
    ]));
  }
}
