import { InstanceLocation, mayDeleteStacks } from '../../lambda/api';
import { listStackSets } from './changes/compare-stack-sets';
import { hasChanges, mayDeleteResources } from './conditions';
import { Locations, PlanReport, SCHEMA_VERSION, StackReport } from './report-schema';
import { StackPreview } from './stack-preview';

type Instance = InstanceLocation & { readonly organizationalUnit?: string };

/** Returns `previews` in the form of `plan --json`, in which instances are grouped and each account's name appears once. */
export function buildPlanReport(previews: StackPreview[]): PlanReport {
  return { schemaVersion: SCHEMA_VERSION, stacks: previews.map(buildStackReport) };
}

function buildStackReport(preview: StackPreview): StackReport {
  const { waves, pendingDeletions, pendingRemovals } = preview;
  // Only the instances of waves have an OU, so they come last and take precedence.
  const instances = [...pendingDeletions, ...pendingRemovals, ...listStackSets(preview)].flatMap((owner): Instance[] => owner.instances);
  return {
    ...preview,
    waves: waves.map((wave) => ({
      ...wave,
      stackSets: wave.stackSets.map((stackSet) => ({
        ...stackSet,
        hasChanges: hasChanges(stackSet),
        mayDeleteStacks: mayDeleteStacks(stackSet),
        mayDeleteResources: mayDeleteResources(stackSet),
        instances: groupInstances(stackSet.instances),
      })),
    })),
    rollouts: preview.rollouts.map((rollout) => ({
      ...rollout,
      stages: rollout.stages.map((stage) => ({
        ...stage,
        canaries: stage.canaries.map((canary) => ({ ...canary, instances: groupInstances(canary.instances) })),
      })),
    })),
    pendingDeletions: pendingDeletions.map((deletion) => ({ ...deletion, instances: groupInstances(deletion.instances) })),
    pendingRemovals: pendingRemovals.map((removal) => ({ ...removal, instances: groupInstances(removal.instances) })),
    accounts: Object.fromEntries(instances.map(({ account, accountName, organizationalUnit }) => (
      [account, { name: accountName, organizationalUnit }]
    ))),
  };
}

/** Groups `instances` by their fields other than the location, and then the accounts of each group by their regions. */
function groupInstances<T extends Instance>(instances: T[]): (Omit<T, keyof Instance> & Locations)[] {
  const entries = instances.map(({ account, accountName, organizationalUnit, region, ...fields }) => ({ account, region, fields }));
  return [...Map.groupBy(entries, ({ fields }) => JSON.stringify(fields)).values()].flatMap((group) => {
    const regionsByAccount = Array.from(Map.groupBy(group, ({ account }) => account), ([account, accountEntries]) => (
      { account, regions: accountEntries.map(({ region }) => region).sort() }
    ));
    return Array.from(Map.groupBy(regionsByAccount, ({ regions }) => regions.join()).values(), (members) => {
      const [{ regions }] = members;
      return { ...group[0].fields, count: members.length * regions.length, regions, accounts: members.map(({ account }) => account) };
    });
  });
}
