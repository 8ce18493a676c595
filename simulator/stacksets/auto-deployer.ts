import { OrganizationEvent } from '../organization/organization';
import { getDependencyArns } from './auto-deployment-settings';
import { StackSetsContext } from './context';
import { findInstance, Instance, Operation, OperationRequest, StackSet, Target } from './model';
import { Scheduler } from './scheduler';

type Move = NonNullable<OrganizationEvent['move']>;

/**
 * Creates and deletes instances when accounts enter and leave targeted OUs, ignoring account filters, overrides and preferences. A move
 * between two targeted OUs is a delete followed by a create ("Enable or disable automatic deployments", User Guide).
 */
export class AutoDeployer {
  constructor(private readonly context: StackSetsContext, private readonly scheduler: Scheduler) {}

  public handleEvent({ move }: OrganizationEvent): void {
    const { organization, registry, unknowns } = this.context;
    if (!move || move.account === organization.managementAccount) return;
    const sets = registry.listActive().filter((set) => set.autoDeployment?.Enabled);
    const setsToRemove = sets.filter((set) => getUntargetedInstances(set, move).length > 0);
    const setsToDeploy = sets.filter(
      (set) => getNewTargets(set, move).some((target) => setsToRemove.includes(set) || !move.from.includes(target.ouId!)),
    );

    this.enqueueAll(setsToRemove, (set, other) => unknowns.autoRemovalInReverseOrder && getDependencyArns(other).includes(set.arn), (set) => ({
      kind: 'DeleteInstances',
      retainStacks: set.autoDeployment?.RetainStacksOnAccountRemoval ?? false,
      selectTargets: () => getUntargetedInstances(set, move),
    }));
    this.enqueueAll(setsToDeploy, (set, other) => getDependencyArns(set).includes(other.arn), (set) => ({
      kind: 'CreateInstances',
      // An instance with `inOperation` set is still being deleted. Selecting it makes the create queue behind the delete.
      selectTargets: () => getNewTargets(set, move).filter((target) => findInstance(set, target)?.inOperation ?? true),
    }));
  }

  private enqueueAll(
    sets: StackSet[], dependsOn: (set: StackSet, other: StackSet) => boolean, createRequest: (set: StackSet) => OperationRequest,
  ): void {
    const operations = new Map<StackSet, Operation>();
    const enqueue = (set: StackSet): Operation => {
      if (!operations.has(set)) {
        const dependencies = sets.filter((other) => dependsOn(set, other)).map(enqueue);
        operations.set(set, this.scheduler.enqueue(set, { ...createRequest(set), automatic: true, dependencies }));
      }
      return operations.get(set)!;
    };
    sets.forEach(enqueue);
  }
}

/** Returns the moved account's instances whose `ouId` is no longer an ancestor of the account. */
function getUntargetedInstances(set: StackSet, move: Move): Instance[] {
  return [...set.instances.values()].filter((instance) => instance.account === move.account && !move.to.includes(instance.ouId!));
}

/** Returns one target for each region of the targeted OUs that contain the account after `move`. */
function getNewTargets(set: StackSet, move: Move): Target[] {
  const ouIdByRegion = new Map(move.to.toReversed().flatMap((ouId) => [...set.targets.get(ouId) ?? []].map((region) => [region, ouId] as const)));
  return [...ouIdByRegion].map(([region, ouId]) => ({ account: move.account, region, ouId }));
}
