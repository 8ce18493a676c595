import { computeHash } from '../../lib/contract/hash';
import { BackupLocation } from '../../lib/contract/resource-properties';
import { computeObservedHash, getCustomRoleName, listMaskedNames, LiveStackSet } from '../model/definition';
import { TerminalError } from '../model/errors';
import { InstanceKey } from '../model/instance-key';
import { filterInstanceKeys } from '../model/inventory';
import { NO_OVERRIDES } from '../model/overrides';
import { AdoptionBackup, StackSetRecord } from '../model/records/stack-set';
import { parseArn } from '../model/stack';
import { findAdoptedSecrets } from '../planner/adopted-secrets';
import { computeLossyTemplateHash } from './lossy-template';
import { readUnknownOverrides } from './observe';
import { StackSetContext } from './stack-set-context';

/**
 * Stores in the undo log what reverts the adoption of `live`. Takes the overrides from the scan that preflight checked, and throws
 * if a stack set of another owner has changed since that scan.
 */
export async function backUpStackSet(context: StackSetContext, live: LiveStackSet, location: BackupLocation): Promise<void> {
  const { record, record: { inventory }, job: { store } } = context;
  const storedScan = await store.getRecord('adoptionScan', record.name);
  const scan = storedScan?.record.stackSetId === live.id ? storedScan : undefined;
  // With `appliedDefinition`, this stack managed the stack set until someone removed its owner tag.
  const isForeign = !context.isOwned(live) && !record.appliedDefinition;
  if (isForeign && scan?.observedHash !== computeObservedHash(live)) rejectUncheckedAdoption(record);

  const backup = record.undoLog!.adoptionBackup ??= await backUpDefinition(context, live, location);
  const { overridesIdByKey, valuesByOverridesId } = backup.instances;
  Object.assign(valuesByOverridesId, scan?.valuesByOverridesId);
  // Overrides change only through an operation that reaches the instance.
  for (const [key, { operationId, overridesId }] of scan?.record.inventory ?? []) {
    const instance = inventory.get(key);
    if (instance && instance.operationId === operationId) inventory.set(key, { ...instance, overridesId });
  }
  // In a staged rollout, the deployment can create an instance before its first update.
  const keys = filterInstanceKeys(inventory, ({ hasStack }, key) => hasStack && !record.undoLog!.createdInstances.has(key));
  await readUnknownOverrides(context, keys, valuesByOverridesId);
  keys.forEach((key) => overridesIdByKey.set(key, inventory.get(key)!.overridesId!));

  const wasChecked = (key: InstanceKey): boolean => [NO_OVERRIDES, scan?.record.inventory.get(key)?.overridesId].includes(overridesIdByKey.get(key));
  if (isForeign && !keys.every(wasChecked)) rejectUncheckedAdoption(record);
  record.adoptedSecrets = findAdoptedSecrets(backup);
}

function rejectUncheckedAdoption({ name, undoLog }: StackSetRecord): never {
  undoLog!.adoptionBackup = undefined;
  throw new TerminalError('AdoptionNotChecked', `Stack set ${name} was created or changed by someone else after the checks of this deployment, `
    + 'so it was not adopted. Change `revision` and deploy again.');
}

/** Stores the template of `live` under `location`, and returns the definition that restores `live`. */
async function backUpDefinition({ job }: StackSetContext, live: LiveStackSet, location: BackupLocation): Promise<AdoptionBackup> {
  const { putObject } = await import('../aws/s3-objects.js');
  const version = computeHash(live.templateBody);
  // `cdk gc` keeps an object if a template contains its key up to the first dot, and the stack's template contains `location.key`.
  const key = `${location.key}.${version}.template`;
  await putObject(job.clients.options, { bucket: location.bucket, key }, live.templateBody);
  const isSelfManaged = live.permissionModel === 'SELF_MANAGED';
  return {
    autoDeployment: live.autoDeployment,
    lossyTemplateHash: computeLossyTemplateHash(live.templateBody),
    instances: { overridesIdByKey: new Map(), valuesByOverridesId: { [NO_OVERRIDES]: {} } },
    definition: {
      template: { url: `https://s3.${parseArn(job.stackId).region}.${location.urlSuffix}/${location.bucket}/${key}`, version },
      parameters: live.parameters,
      secretParameters: {},
      noEcho: listMaskedNames(live.parameters),
      capabilities: live.capabilities,
      description: live.description,
      tags: Object.fromEntries(Object.entries(live.tags).filter(([name]) => !name.startsWith('aws:'))),
      administrationRoleArn: isSelfManaged ? live.administrationRoleArn : undefined,
      executionRoleName: isSelfManaged ? live.executionRoleName : getCustomRoleName(live),
    },
  };
}
