import { CUSTOM_ROLE_PREFIX, StackSetCallOptions } from '../../lib/contract/resource-properties';
import { formatProviderError } from '../model/errors';
import { getAccountId, getRegion, InstanceKey } from '../model/instance-key';
import { INOPERABLE_REASON, isNameConflict } from '../model/inventory';
import { isImportFailure } from '../model/retained-stack';

export interface RemediationContext {
  /** The stack sets that the deployment drops. They still exist while its waves run. */
  readonly droppedStackSetNames: string[];
  /** The result of `formatDetachCommand` for the failed instance. */
  readonly detachCommand: string;
  /** True if the provider repeats the failed run by itself. */
  readonly willRetry?: boolean;
}

/** Returns the AWS CLI command that deletes the instance `key` and retains its stack. `homeRegion` is the region of the stack set. */
export function formatDetachCommand(callOptions: StackSetCallOptions, key: InstanceKey, ouId: string | undefined, homeRegion: string): string {
  const targets = callOptions.permissionModel === 'SELF_MANAGED'
    ? `--accounts ${getAccountId(key)}`
    : `--deployment-targets OrganizationalUnitIds=${ouId},Accounts=${getAccountId(key)},AccountFilterType=INTERSECTION`;
  const callAs = callOptions.callAs === 'SELF' ? '' : ` --call-as ${callOptions.callAs}`;
  return `aws cloudformation delete-stack-instances --region ${homeRegion} --stack-set-name ${callOptions.name} ${targets} `
    + `--regions ${getRegion(key)} --retain-stacks${callAs}`;
}

/** Returns the remediation for an instance whose create or update failed with `reason`. */
export function getDeploymentRemediation(reason: string, { droppedStackSetNames, detachCommand, willRetry }: RemediationContext): string {
  const deployAgain = willRetry ? '' : ' and deploy again';
  if (isImportFailure(reason)) return getImportRemediation();
  if (reason.startsWith(INOPERABLE_REASON)) {
    return formatProviderError('InstanceInoperable', `Delete the stack in that account, then run \`${detachCommand}\`${deployAgain}.`);
  }
  if (isNameConflict(reason) && reason.includes(CUSTOM_ROLE_PREFIX)) {
    return formatProviderError('ExecutionRoleNameConflict', 'StackSets keeps the role stack of a deleted stack set, and shares none between '
      + 'stack sets. Use another roleName, or delete the unused role stack in that account.');
  }
  if (isNameConflict(reason)) {
    // If the reason names the conflicting stack, only the stack set of that stack is a candidate.
    const candidates = droppedStackSetNames.filter((name) => !reason.includes('StackSet-') || reason.includes(`StackSet-${name}-`));
    if (candidates.length === 0) {
      return formatProviderError('ResourceNameConflict', `Exclude the account or use another name in the template${deployAgain}.`);
    }
    return formatProviderError('RenamedStackSetConflict', `The resource may belong to a dropped stack set (${candidates.slice(0, 3).join(', ')}), `
      + 'which is removed only after success. Use two deployments: drop the old name in the first, and add the new one in the second.');
  }
  if (/Unable to fetch parameters|No export named/.test(reason)) {
    return formatProviderError('InstanceInputMissing', 'Give the stack set that writes this value the same targets and a lower runOrder.');
  }
  if (/role with trust relationship/.test(reason)) {
    return formatProviderError('ExecutionRoleMissing', 'Create the execution role in that account, for example with addExecutionRole().');
  }
  return formatProviderError('InstanceFailed', `Fix the cause${deployAgain}, or hold the account back with allowedFailures.`);
}

/** Returns the remediation for a name conflict in an account that has pending deletions in the stack `stackName`. */
export function getPendingDeletionRemediation(stackName: string): string {
  return formatProviderError('PendingDeletionConflict', 'The account is held back: it still has stacks of its previous targets, as pending deletions. '
    + `To replace them, run \`ordered-stacksets approve ${stackName} --deletions\`. To keep them, move the account back.`);
}

/** Returns the remediation for an account whose retained stack is not imported. */
export function getImportRemediation(): string {
  return formatProviderError('RetainedStackNotImported', 'The retained stack is unchanged, and the account is held back. Fix the cause and '
    + 'deploy again, or exclude the account from this stack set. AWS imports no stack that has a NoEcho parameter.');
}

/** Returns the remediation for an instance whose delete failed. */
export function getRemovalRemediation({ detachCommand, willRetry }: RemediationContext): string {
  return formatProviderError('InstanceDeleteFailed',
    `Fix the cause${willRetry ? '' : ' and try again'}. To leave the stack in that account instead, first run \`${detachCommand}\`.`);
}

/** Returns the remediation for a failed destroy of the stack `stackName`, in which CloudFormation may delete the provider. */
export function getDestroyRemediation(stackName: string): string {
  return `If CloudFormation has deleted the provider, \`ordered-stacksets destroy ${stackName}\` lists the remaining stack sets and finishes the destroy.`;
}

/** Returns the remediation for the stack `stackName`, whose provider CloudFormation has deleted in a failed destroy. */
export function getDeletedProviderRemediation(stackName: string): string {
  return `CloudFormation has deleted the provider and its state table. \`ordered-stacksets destroy ${stackName}\` lists the remaining stack sets, `
    + 'and finishes the destroy with --yes. Its option --unprotect overrides the termination protection of a stack set.';
}
