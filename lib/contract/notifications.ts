// What the constructs and the provider share about notifications. Users' rules match on these names.

export const EVENT_SOURCE = 'ordered-stacksets';

export type NotificationType =
  | 'DEPLOYMENT_STARTED' | 'DEPLOYMENT_SUCCEEDED' | 'DEPLOYMENT_FAILED' | 'STAGE_SUCCEEDED' | 'APPROVAL_REQUIRED' | 'DELETION_PENDING'
  | 'REMOVAL_FAILED' | 'ACCOUNT_PROVISIONED' | 'RECONCILIATION_FAILED' | 'DRIFT_DETECTED';

/** The input of the notifier state machine. */
export interface NotifierInput {
  readonly type: NotificationType;
  readonly detail: object;
  /** Absent if the notification needs no person. `message` is JSON with one text for each SNS protocol. */
  readonly topic?: { readonly subject: string; readonly message: string };
}
