import { isAssumed } from '../template';

/** The principal that assumes a role. `roleArn` is absent for an administrator of `account`. */
export interface TrustedCaller {
  readonly account: string;
  readonly roleArn?: string;
}

/** Returns true if an Allow statement of the trust policy `document` names `caller`. Conditions and unknown values are assumed to match. */
export function isTrusted(document: any, caller: TrustedCaller): boolean {
  if (!document?.Statement) return true;
  const principals = [document.Statement].flat()
    .filter((statement) => statement?.Effect !== 'Deny')
    .flatMap((statement) => (typeof statement === 'string' ? statement : statement?.Principal?.AWS ?? statement?.Principal ?? []))
    .filter((principal) => typeof principal === 'string');
  return principals.some((principal) => isAssumed(principal)
    || ['*', caller.account, caller.roleArn].includes(principal) || principal.endsWith(`:iam::${caller.account}:root`));
}
