import { getAccountId, getRegion, InstanceKey } from '../model/instance-key';
import { OrganizationIndex } from '../model/organization';

/** The account and region of an instance, as the command prints them. */
export interface InstanceLocation {
  readonly account: string;
  readonly accountName?: string;
  readonly region: string;
}

export function getInstanceLocation(key: InstanceKey, organization: OrganizationIndex): InstanceLocation {
  const account = getAccountId(key);
  return { account, accountName: organization.getAccount(account)?.name || undefined, region: getRegion(key) };
}
