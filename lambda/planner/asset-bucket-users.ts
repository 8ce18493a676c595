import { ASSET_PARAMETER } from '../../lib/contract/resource-properties';
import { getRegion } from '../model/instance-key';
import { AssetBucketRecord } from '../model/records/asset-bucket';
import { getLatestTargetSpec, getPreviousSpec, getTargetSpec, isActivePlan } from '../model/records/plan';
import { StateSnapshot } from '../model/records/state-snapshot';
import { listPlanWaves } from '../model/records/wave';

export interface AssetUsageInput extends Pick<StateSnapshot, 'plans' | 'waves' | 'stackSets'> {
  /** True in the cleanup phase of a successful deployment, when the removal policy of the previous revision also applies. */
  readonly isAfterDeployment: boolean;
  /** Given in a rollback. Assets that this revision added are not retained. */
  readonly rolledBackRevision?: string;
}

/** Returns the users of `bucket` that may still need its files. */
export function getRemainingBucketUsers({ region, users }: AssetBucketRecord, input: AssetUsageInput): AssetBucketRecord['users'] {
  return Object.fromEntries(Object.entries(users).flatMap(([name, user]) => {
    const hasRetainPolicy = getRetainPolicy(name, input);
    const retained = input.rolledBackRevision ? user.retained : hasRetainPolicy ?? user.retained;
    const remains = retained || (hasRetainPolicy && user.firstRevision !== input.rolledBackRevision) || isUsingAssets(name, region, input);
    return remains ? [[name, { ...user, retained }]] : [];
  }));
}

/** Returns undefined if no plan has a current or previous spec of the stack set `name`. */
function getRetainPolicy(name: string, { plans, isAfterDeployment }: AssetUsageInput): boolean | undefined {
  return (isAfterDeployment && plans.some((plan) => getPreviousSpec(plan, name)?.retain)) || getLatestTargetSpec(plans, name)?.retain;
}

function isUsingAssets(name: string, region: string, { plans, waves, stackSets }: AssetUsageInput): boolean {
  const record = stackSets.find((candidate) => candidate.name === name);
  if (!record) return false;
  const instances = [...record.inventory].filter(([key]) => getRegion(key) === region).map(([, instance]) => instance);
  const plan = plans.filter(isActivePlan).find((candidate) => getTargetSpec(candidate, name)?.regions.includes(region));
  if (!plan) return instances.length > 0;
  const definition = listPlanWaves(plan, waves).flatMap((wave) => wave.stackSets).find((candidate) => candidate.name === name);
  // An outdated stack runs an older template, and a failure of its next update rolls it back to that template's assets.
  return !definition || ASSET_PARAMETER in definition.parameters || instances.some(({ state, hasStack }) => hasStack && state !== 'current');
}
