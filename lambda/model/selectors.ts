import { ROOT_OU } from '../../lib/contract/identifiers';
import { Targets } from '../../lib/contract/resource-properties';
import { PlanSpec } from './specs';

export type PlanSelectors = Pick<PlanSpec, 'stackSets' | 'accountLookups' | 'stages'>;

/** Each map goes from a selector to a description of its first use, such as `stack set roles`, for error messages. */
export interface SelectorUses {
  readonly organizationalUnits: Map<string, string>;
  readonly accounts: Map<string, string>;
}

/** Returns every OU selector and account selector in `plan`. */
export function listSelectors(plan: PlanSelectors): SelectorUses {
  const organizationalUnits = new Map<string, string>();
  const accounts = new Map(Object.values(plan.accountLookups).map((selector) => [selector, 'an account lookup']));
  for (const [use, targets] of listTargetUses(plan).toReversed()) {
    listOuSelectors(targets).forEach((selector) => organizationalUnits.set(selector, use));
    [...targets.accounts ?? [], ...targets.excludedAccounts ?? []].forEach((selector) => accounts.set(selector, use));
  }
  return { organizationalUnits, accounts };
}

/** Returns true if the targets of `plan` depend on the parent OU of an account. `Root` with its nested OUs does not. */
export function needsOuTree(plan: PlanSelectors): boolean {
  const dependsOnTree = (targets: Targets): boolean => listOuSelectors(targets).some((ou) => ou !== ROOT_OU || targets.includeNested === false);
  return listTargetUses(plan).some(([, targets]) => dependsOnTree(targets));
}

function listTargetUses({ stackSets, stages = [] }: PlanSelectors): (readonly [use: string, targets: Targets])[] {
  return [
    ...stackSets.flatMap(({ name, targets, secondarySelectors }) => [targets, ...secondarySelectors].map((used) => [`stack set ${name}`, used] as const)),
    ...stages.map(({ name, targets = {} }) => [`stage ${name}`, targets] as const),
  ];
}

function listOuSelectors(targets: Targets): string[] {
  return [...targets.organizationalUnits ?? [], ...targets.excludedOrganizationalUnits ?? []];
}
