import { isAccountId, isOuId, isRootId, normalizeOuPath, ROOT_OU } from '../../lib/contract/identifiers';
import { OrganizationalUnitEntry, OrganizationFile } from './organization-file';
import { RehearsedStack } from './rehearsed-stack';

const FIRST_ACCOUNT_ID = 900_000_000_000;
const DEFAULT_ACCOUNTS_PER_OU = 3;
const MANAGEMENT_ACCOUNT_NAME = 'Management';

export const GENERATED_MANAGEMENT_ACCOUNT_ID = generateAccountId(0);
/** The account of a delegated administrator's stack that has no `env`. */
export const GENERATED_DELEGATED_ADMIN_ID = generateAccountId(-1);

export function generateAccountId(index: number): string {
  return String(FIRST_ACCOUNT_ID + index);
}

/** Generates an organization with every account and OU that `stacks` name, and `accountCount` more accounts distributed evenly over the OUs. */
export function generateOrganization(stacks: RehearsedStack[], managementAccountId: string, accountCount?: number): OrganizationFile {
  const organizationalUnits = [...new Set(stacks.flatMap((stack) => stack.ouSelectors))].map(generateOuEntry);
  const ouPaths = [...new Set(organizationalUnits.map(({ path }) => path))];
  const accountSelectors = new Set([...stacks.map(({ account }) => account), ...stacks.flatMap((stack) => stack.accountSelectors)])
    .difference(new Set([managementAccountId, MANAGEMENT_ACCOUNT_NAME]));

  const memberAccounts = [
    ...[...accountSelectors].map((selector) => ({ ...generateAccountIdentity(selector), organizationalUnit: ROOT_OU })),
    ...Array.from({ length: ouPaths.length === 0 ? 0 : accountCount ?? DEFAULT_ACCOUNTS_PER_OU * ouPaths.length }, (_, index) => {
      const path = ouPaths[index % ouPaths.length];
      return { name: `${path === ROOT_OU ? 'Account' : path.split('/').pop()}-${Math.floor(index / ouPaths.length) + 1}`, organizationalUnit: path };
    }),
  ];
  return {
    accounts: [
      { id: managementAccountId, name: MANAGEMENT_ACCOUNT_NAME, organizationalUnit: ROOT_OU },
      ...memberAccounts.map((account, index) => ({ id: generateAccountId(index + 1), ...account })),
    ],
    organizationalUnits,
  };
}

/**
 * `generateOrganization` cannot tell whether an id and a name refer to the same OU or account, so it generates two.
 * A step that replaces a name with its id then appears to move instances. Returns a warning if `stacks` use both ids and names.
 */
export function listGenerationAssumptions(stacks: RehearsedStack[]): string[] {
  const mixesIdsAndNames = (selectors: string[], isId: (selector: string) => boolean): boolean => selectors.some(isId) && !selectors.every(isId);
  const ouSelectors = stacks.flatMap((stack) => stack.ouSelectors).filter((selector) => generateOuEntry(selector).path !== ROOT_OU);
  return mixesIdsAndNames(ouSelectors, isOuId) || mixesIdsAndNames(stacks.flatMap((stack) => stack.accountSelectors), isAccountId)
    ? ['An OU or account that is specified by id differs from all that are specified by name (see --organization)']
    : [];
}

function generateOuEntry(selector: string): OrganizationalUnitEntry {
  if (isRootId(selector)) return { path: ROOT_OU, id: selector };
  return isOuId(selector) ? { path: selector, id: selector } : { path: normalizeOuPath(selector.trim()) };
}

function generateAccountIdentity(selector: string): { id?: string; name: string; email?: string } {
  if (isAccountId(selector)) return { id: selector, name: `Account-${selector}` };
  return selector.includes('@') ? { name: selector.split('@')[0], email: selector } : { name: selector };
}
