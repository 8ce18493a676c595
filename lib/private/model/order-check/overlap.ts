import { isAccountId, isOuId, isRootId, normalizeOuPath, ROOT_OU } from '../../../contract/identifiers';
import { Targets } from '../../../contract/resource-properties';
import { OrderCheckInput, PARENT_STACK_REGION } from './order-check-input';

/** Three-valued logic, because the organization is unknown at synth. `Math.min` is AND, and `Math.max` is OR. */
export enum Certainty { NEVER, POSSIBLE, CERTAIN }

const { NEVER, POSSIBLE, CERTAIN } = Certainty;

/**
 * Returns whether the stack sets `a` and `b` have an instance in the same account and region.
 *
 * Given a common region, the OU `Work` overlaps `Work/Dev` certainly, the account `Audit` possibly, and the OU `Sandbox` never.
 */
export function computeOverlap(a: OrderCheckInput, b: OrderCheckInput): Certainty {
  return Math.min(computeRegionOverlap(a.regions, b.regions), computeTargetOverlap(a.targets, b.targets));
}

function computeRegionOverlap(a: string[] | undefined, b: string[] | undefined): Certainty {
  if (!a || !b) return POSSIBLE;
  if (a.some((region) => b.includes(region))) return CERTAIN;
  return a.includes(PARENT_STACK_REGION) || b.includes(PARENT_STACK_REGION) ? POSSIBLE : NEVER;
}

/** If `a` and `b` overlap, both include an account or an OU that one of them lists. So only the listed entries are tested. */
export function computeTargetOverlap(a: Targets | undefined, b: Targets | undefined): Certainty {
  if (!a || !b) return POSSIBLE;
  return Math.max(
    testAny([...a.accounts ?? [], ...b.accounts ?? []], (account) => Math.min(includesAccount(a, account), includesAccount(b, account))),
    testAny([...a.organizationalUnits ?? [], ...b.organizationalUnits ?? []], (ou) => Math.min(includesOu(a, ou), includesOu(b, ou))),
  );
}

function includesAccount(targets: Targets, account: string): Certainty {
  const { includeNested = true } = targets;
  const isListed = (accounts?: string[]): Certainty => testAny(accounts, (other) => isSameAccount(account, other));
  const isInAnyOu = (ous?: string[]): Certainty => testAny(ous, (ou) => (includeNested && normalizeOu(ou) === ROOT_OU ? CERTAIN : POSSIBLE));
  return Math.min(
    Math.max(isListed(targets.accounts), isInAnyOu(targets.organizationalUnits)),
    negateCertainty(isListed(targets.excludedAccounts)),
    negateCertainty(isInAnyOu(targets.excludedOrganizationalUnits)),
  );
}

function includesOu(targets: Targets, ou: string): Certainty {
  const { includeNested = true } = targets;
  const isInAnyOu = (ous?: string[]): Certainty => testAny(ous, (outerOu) => containsOu(normalizeOu(outerOu), normalizeOu(ou), includeNested));
  return Math.min(isInAnyOu(targets.organizationalUnits), negateCertainty(isInAnyOu(targets.excludedOrganizationalUnits)));
}

function containsOu(outerOu: string, innerOu: string, includeNested: boolean): Certainty {
  if (outerOu === innerOu || (includeNested && (outerOu === ROOT_OU || innerOu.startsWith(`${outerOu}/`)))) return CERTAIN;
  if (outerOu === ROOT_OU || innerOu === ROOT_OU) return NEVER;
  // An OU id does not reveal its path: an id and a path may be the same OU, and two different ids may be nested.
  const idCount = [outerOu, innerOu].filter(isOuId).length;
  return idCount === 1 || (idCount === 2 && includeNested) ? POSSIBLE : NEVER;
}

function normalizeOu(ou: string): string {
  return isRootId(ou) ? ROOT_OU : normalizeOuPath(ou);
}

function isSameAccount(a: string, b: string): Certainty {
  const selectorType = getAccountSelectorType(a);
  if (selectorType !== getAccountSelectorType(b)) return POSSIBLE;
  return a === b || (selectorType === 'email' && a.toLowerCase() === b.toLowerCase()) ? CERTAIN : NEVER;
}

function getAccountSelectorType(account: string): 'id' | 'email' | 'name' {
  if (account.includes('@')) return 'email';
  return isAccountId(account) ? 'id' : 'name';
}

/** The three-valued equivalent of `items.some(predicate)`. */
function testAny(items: string[] | undefined, predicate: (item: string) => Certainty): Certainty {
  let result = NEVER;
  for (const item of items ?? []) {
    result = Math.max(result, predicate(item));
    if (result === CERTAIN) break;
  }
  return result;
}

function negateCertainty(certainty: Certainty): Certainty {
  return CERTAIN - certainty;
}
