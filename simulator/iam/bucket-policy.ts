import { isAllowed } from './policy';

export interface Reader {
  readonly account: string;
  /** Undefined if the account is not in an organization. */
  readonly organizationId?: string;
}

/** Returns true if the bucket policy lets `account` read `objectArn`. A principal matches its whole account, and every call counts as TLS. */
export function isReadAllowed(policy: string, objectArn: string, { account, organizationId }: Reader): boolean {
  const statements = [JSON.parse(policy).Statement].flat()
    .filter(({ Principal }) => [Principal.AWS ?? Principal].flat().some((principal) => principal === '*' || String(principal).includes(account)))
    .map(({ Condition: { Bool, ...otherConditions } = {} as any, ...statement }) => (
      { ...statement, Condition: { ...otherConditions, StringEquals: { ...otherConditions.StringEquals, ...Bool } } }
    ));
  const conditionKeys = { 'aws:PrincipalAccount': account, 'aws:PrincipalOrgID': organizationId, 'aws:SecureTransport': 'true' };
  return isAllowed([{ Statement: statements }], { action: 's3:GetObject', resource: objectArn, conditionKeys });
}
