import type { CallSource } from '../event-log';
import type { InstanceLocation } from '../instance-location';
import type { PolicyDocument } from './policy';

interface Session {
  readonly source: CallSource;
  readonly account: string;
  readonly roleArn?: string;
  /** Each of the returned policy sets must allow a call. An administrator has no sets, so every call is allowed. */
  getPolicySets(): PolicyDocument[][];
}

export type Principal = Session & InstanceLocation;

export function createAdministratorSession(source: CallSource, account: string): Session {
  return { source, account, getPolicySets: () => [] };
}

/** Maps access key ids to sessions. An unknown access key id authenticates as an administrator of the management account. */
export class Sessions {
  private readonly sessions = new Map<string, Session>();

  constructor(private readonly managementAccount: string) {}

  public createCredentials(session: Session): { AccessKeyId: string; SecretAccessKey: string; SessionToken: string } {
    const AccessKeyId = `SIMULATED${String(this.sessions.size).padStart(11, '0')}`;
    this.sessions.set(AccessKeyId, session);
    return { AccessKeyId, SecretAccessKey: 'simulated', SessionToken: 'simulated' };
  }

  public getPrincipal(accessKeyId: string, region: string): Principal {
    return { ...this.sessions.get(accessKeyId) ?? createAdministratorSession('administrator', this.managementAccount), region };
  }
}
