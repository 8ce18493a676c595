import { LzaOrganization } from '../../lib/config/lza/config';
import { generateAccountId } from './generated-organization';
import { AccountEntry, OrganizationFile } from './organization-file';

/**
 * Merges the accounts and OUs of `configs`, or returns undefined if they list no account.
 * Accounts are matched by email address, and the first entry is used. An account that has no id in any entry gets a generated id.
 */
export function mergeLzaOrganizations(configs: LzaOrganization[]): OrganizationFile | undefined {
  const entriesByEmail = Map.groupBy(configs.flatMap((config) => config.accounts ?? []), ({ email }) => email.toLowerCase());
  if (entriesByEmail.size === 0) return undefined;
  return {
    accounts: [...entriesByEmail.values()].map((entries, index): AccountEntry => (
      { ...entries[0], id: entries.find(({ id }) => id)?.id ?? generateAccountId(index) }
    )),
    organizationalUnits: configs.flatMap((config) => config.organizationalUnits).map((path) => ({ path })),
  };
}
