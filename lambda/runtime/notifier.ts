import pLimit from 'p-limit';
import { computeHash } from '../../lib/contract/hash';
import { readDeploymentStartTime } from '../aws/parent-stack';
import { startExecution } from '../aws/state-machine';
import { ProviderContext } from '../controller/job-context';
import { describeError } from '../model/errors';
import { EventSink, ProviderEvent } from '../model/events';
import { Notification } from '../model/notification';
import { getStackName } from '../model/stack';
import { buildNotifierInput } from '../reporting/notification-message';
import { convertToNotification, KeyedNotification, listResolvedNotifications } from '../reporting/notifications';
import { LAST_DEPLOYMENT_ID } from '../store/schema/record-kinds';

const REPEAT_INTERVAL_MS = 24 * 3600_000;

/**
 * The event sink for notifications. It hands each to the notifier state machine, which delivers it to EventBridge and the topics.
 * The name of the execution identifies the notification, and Step Functions rejects a name for 90 days, so a replay sends nothing.
 */
export class Notifier {
  private readonly runSerially = pLimit(1);

  /** `reportFailure` receives the event for a notification that could not be handed over. */
  constructor(
    private readonly provider: Pick<ProviderContext, 'clients' | 'store' | 'stackId'>,
    private readonly stateMachineArn: string,
    private readonly reportFailure: (event: ProviderEvent) => void,
  ) {}

  public readonly sink: EventSink = (event) => {
    const notification = convertToNotification(event, getStackName(this.provider.stackId));
    if (notification) this.enqueue(event, () => this.sendNotification(notification, event.job));
    for (const resolved of listResolvedNotifications(event)) {
      this.enqueue(event, () => this.provider.store.deleteRecord('sentNotifications', getRecordId(resolved)));
    }
  };

  /** Resolves when every earlier event has been handled. It never rejects. */
  public async flush(): Promise<void> {
    await this.runSerially(() => {});
  }

  private enqueue({ job, type }: ProviderEvent, task: () => Promise<void>): void {
    void this.runSerially(() => task().catch((error) => (
      this.reportFailure({ type: 'notification-failed', job, cause: type, reason: describeError(error) })
    )));
  }

  private async sendNotification(notification: KeyedNotification, jobId: string): Promise<void> {
    const { scope } = notification.deduplication;
    if (scope === 'daily') return this.sendUnlessRecent(notification, jobId);
    await this.startDelivery(notification, scope === 'job' ? jobId : await this.identifyDeployment(scope));
  }

  private async sendUnlessRecent(notification: KeyedNotification, jobId: string): Promise<void> {
    const { store } = this.provider;
    const recordId = getRecordId(notification);
    const causeHash = computeHash(notification.deduplication.key);
    const recentEntries = Object.entries(await store.getRecord('sentNotifications', recordId) ?? {})
      .filter(([, sentAt]) => Date.now() - sentAt < REPEAT_INTERVAL_MS);
    if (recentEntries.some(([hash]) => hash === causeHash)) return;
    await this.startDelivery(notification, jobId);
    await store.putRecord('sentNotifications', recordId, Object.fromEntries([...recentEntries, [causeHash, Date.now()]]));
  }

  /** Returns the start time of the stack operation. A rollback uses the stored one, because it may change the stack's timestamp. */
  private async identifyDeployment(scope: 'deployment' | 'lastDeployment'): Promise<number> {
    const { clients, store, stackId } = this.provider;
    const stored = await store.getRecord('notifiedDeployment', LAST_DEPLOYMENT_ID);
    if (stored && scope === 'lastDeployment') return stored.startedAt;
    const startedAt = await readDeploymentStartTime(clients.cloudFormation, stackId);
    if (startedAt !== stored?.startedAt) await store.putRecord('notifiedDeployment', LAST_DEPLOYMENT_ID, { startedAt });
    return startedAt;
  }

  private startDelivery(notification: KeyedNotification, scopeId: string | number): Promise<void> {
    const { clients, stackId } = this.provider;
    const name = `${notification.type}-${computeHash([scopeId, notification.deduplication.key])}`;
    return startExecution(clients.stepFunctions, this.stateMachineArn, name, buildNotifierInput(notification, stackId));
  }
}

function getRecordId({ type, construct }: Pick<Notification, 'type' | 'construct'>): string {
  return construct ? `${type}/${construct}` : type;
}
