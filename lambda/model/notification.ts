import { NotificationType } from '../../lib/contract/notifications';

/** An event for users, which goes to EventBridge and can go to SNS topics. Its text is redacted. */
export interface Notification {
  readonly type: NotificationType;
  /** The logical id of the plan resource of the construct. */
  readonly construct?: string;
  readonly stage?: string;
  /** The `runOrder` of the wave. */
  readonly wave?: number;
  readonly stackSets?: string[];
  /** Account ids. */
  readonly accounts?: string[];
  readonly reason: string;
  readonly remediation?: string;
}

/** When each cause of one recurring notification was last sent, by the hash of the cause. */
export type SentTimes = Record<string, number>;
