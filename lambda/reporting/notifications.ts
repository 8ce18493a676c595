import { ProviderEvent } from '../model/events';
import { Notification } from '../model/notification';
import { normalizeReason } from './reason-limits';

/**
 * Decides when two notifications of one type are duplicates:
 *
 * - `deployment`: they have the same `key`, and belong to the same stack operation.
 * - `lastDeployment`: the same, where the stack operation is the last one that sent a notification.
 * - `job`: they have the same `key`, and belong to the same job.
 * - `daily`: they have the same `key` and construct, and are less than a day apart.
 */
export interface Deduplication {
  readonly scope: 'deployment' | 'lastDeployment' | 'job' | 'daily';
  readonly key?: unknown;
}

export type KeyedNotification = Notification & { readonly deduplication: Deduplication };

const TYPES_BY_CODE = {
  WaveFailed: 'DEPLOYMENT_FAILED',
  RemovalFailed: 'REMOVAL_FAILED',
  RollbackFailed: 'REMOVAL_FAILED',
  ReconciliationFailed: 'RECONCILIATION_FAILED',
} as const;

/** Returns the notification for `event` of the stack `stackName`, if it has one. */
export function convertToNotification(event: ProviderEvent, stackName: string): KeyedNotification | undefined {
  const statusRemediation = `Run \`ordered-stacksets status ${stackName}\` for details.`;
  switch (event.type) {
    case 'deployment-started':
      return {
        type: 'DEPLOYMENT_STARTED',
        construct: event.plan,
        stackSets: event.stackSets,
        reason: 'The deployment has started.',
        deduplication: { scope: 'deployment', key: event.plan },
      };
    case 'deployment-passed':
      return {
        type: 'DEPLOYMENT_SUCCEEDED',
        construct: event.plan,
        stackSets: event.stackSets,
        reason: 'All waves have passed.',
        deduplication: { scope: 'deployment', key: event.plan },
      };
    case 'rollback-started':
      return {
        type: 'DEPLOYMENT_FAILED',
        reason: 'CloudFormation is rolling the stack back, because another resource failed or the update was cancelled.',
        remediation: `Read the events of stack ${stackName} in CloudFormation, and deploy again.`,
        deduplication: { scope: 'lastDeployment' },
      };
    case 'stage-passed':
      return {
        type: 'STAGE_SUCCEEDED',
        construct: event.plan,
        stage: event.stage,
        reason: `Stage ${event.stage} has passed.`,
        deduplication: { scope: 'deployment', key: [event.plan, event.stage] },
      };
    case 'gate-waiting':
      return event.gate !== 'approval' ? undefined : {
        type: 'APPROVAL_REQUIRED',
        construct: event.plan,
        stage: event.stage,
        reason: `Stage ${event.stage} waits for approval. The deployment fails if it is not approved by ${event.until}.`,
        remediation: `Run \`ordered-stacksets approve ${stackName} --stage ${event.stage}\`.`,
        deduplication: { scope: 'deployment', key: [event.plan, event.stage] },
      };
    case 'deletions-need-approval': {
      const { plan, stackSets, accounts, reason, remediation } = event;
      const deduplication = { scope: 'job', key: plan } as const;
      return { type: 'DELETION_PENDING', construct: plan, stackSets, accounts, reason, remediation, deduplication };
    }
    case 'account-provisioned':
      return {
        type: 'ACCOUNT_PROVISIONED',
        construct: event.plan,
        stackSets: event.stackSets,
        accounts: [event.account],
        reason: `Account ${event.account}${event.accountName ? ` (${event.accountName})` : ''} has all its stacks.`,
        deduplication: { scope: 'job', key: [event.plan, event.account] },
      };
    case 'drift-checked': {
      const { plan, stackSets, accounts, reason, remediation } = event;
      const deduplication = { scope: 'daily', key: [reason, accounts] } as const;
      return reason ? { type: 'DRIFT_DETECTED', construct: plan, stackSets, accounts, reason, remediation, deduplication } : undefined;
    }
    case 'workflow-failed': {
      const { code, plan, stage, runOrder, stackSets, accounts, reason, remediation, causeHash } = event;
      const deduplication: Deduplication = code === 'WaveFailed' ? { scope: 'deployment' } : { scope: 'daily', key: causeHash };
      const fields = { construct: plan, stage, wave: runOrder, stackSets, accounts, reason, deduplication };
      return { type: TYPES_BY_CODE[code], ...fields, remediation: `${remediation} ${statusRemediation}`.trim() };
    }
    case 'check-failed':
      return { type: 'RECONCILIATION_FAILED', reason: event.reason, remediation: statusRemediation, deduplication: deduplicateDaily(event.reason) };
    case 'job-failed': {
      const { failure: reason = '', phase, category, plan, stage, runOrder } = event;
      // `workflow-failed` has reported a failure with one of these codes, with more detail.
      if (event.cancellationReason === 'superseded' || Object.keys(TYPES_BY_CODE).some((code) => reason.startsWith(`[${code}]`))) return undefined;
      const fields = { reason, remediation: statusRemediation, deduplication: deduplicateDaily(reason) };
      if (category === 'reconcile') return phase === 'stable' ? { type: 'RECONCILIATION_FAILED', ...fields } : undefined;
      if (category && category !== 'deploy') return { type: 'REMOVAL_FAILED', ...fields };
      if (phase !== 'deploying') return undefined;
      return { type: 'DEPLOYMENT_FAILED', ...fields, construct: plan, stage, wave: runOrder, deduplication: { scope: 'deployment' } };
    }
    default: return undefined;
  }
}

/** Returns the recurring notifications whose cause `event` shows to be gone, so that the next one is sent at once. */
export function listResolvedNotifications(event: ProviderEvent): Pick<Notification, 'type' | 'construct'>[] {
  if (event.type === 'drift-checked' && !event.reason) return [{ type: 'DRIFT_DETECTED', construct: event.plan }];
  if (event.type === 'deployment-started') return [{ type: 'REMOVAL_FAILED' }];
  return event.type === 'reconciliation-passed' ? [{ type: 'RECONCILIATION_FAILED' }, { type: 'REMOVAL_FAILED' }] : [];
}

function deduplicateDaily(reason: string): Deduplication {
  return { scope: 'daily', key: normalizeReason(reason) };
}
