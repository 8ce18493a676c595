import { InstanceChange } from '../../lambda/api';
import { formatAccount, formatCount, truncateList } from '../output/format';

/** If more accounts than this have the same action and reason, they are grouped by OU. */
const MAX_LISTED_ACCOUNTS = 10;
const MAX_NAMES_PER_OU = 3;

export function formatLocations(changes: InstanceChange[], listsAllAccounts: boolean): string[] {
  const accounts = Array.from(Map.groupBy(changes, ({ account }) => account).values(), (accountChanges) => (
    { ...accountChanges[0], regions: [...new Set(accountChanges.map(({ region }) => region))].sort().join(', ') }
  ));
  if (listsAllAccounts || accounts.length <= MAX_LISTED_ACCOUNTS) return accounts.map((entry) => `${formatAccount(entry)} in ${entry.regions}`);
  return Array.from(Map.groupBy(accounts, ({ organizationalUnit, regions }) => `${organizationalUnit} ${regions}`).values(), (group) => {
    const names = truncateList(group.map(({ account, accountName }) => accountName ?? account), MAX_NAMES_PER_OU);
    return `${group[0].organizationalUnit ?? '(no OU)'}: ${formatCount(group.length, 'account')} in ${group[0].regions} (${names})`;
  }).sort();
}
