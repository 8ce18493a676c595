import type { Clock } from '../clock';
import { parseRoleArn, type Roles } from '../iam/roles';
import type { Principal, Sessions } from '../iam/sessions';
import { formatArn } from '../partitions';
import { type Service, ServiceError } from '../service';
import type { SimulationState } from '../simulation-state';

const BOOTSTRAP_ROLE = /^cdk-\w+-[a-z-]+-role-\d{12}-/;
const SESSION_MILLISECONDS = 3_600_000;

/** A role that no parent stack deployed is limited only by its session policy. */
export function createStsService(clock: Clock, simulation: SimulationState, roles: Roles, sessions: Sessions): Service {
  return {
    GetCallerIdentity: (_input, caller) => ({
      Account: caller.account,
      Arn: (caller as Principal).roleArn ?? formatArn('iam', caller, 'user/administrator'),
      UserId: 'SIMULATED',
    }),
    AssumeRole(input, caller) {
      const { account, name } = parseRoleArn(input.RoleArn);
      if (!simulation.canAssumeRole(account, name, caller as Principal) && !BOOTSTRAP_ROLE.test(name)) {
        throw new ServiceError('AccessDenied', `User is not authorized to perform: sts:AssumeRole on resource: ${input.RoleArn}`, 403);
      }
      const sessionPolicy = input.Policy ? [[JSON.parse(input.Policy)]] : [];
      const credentials = sessions.createCredentials({
        source: (caller as Principal).source,
        account,
        roleArn: input.RoleArn,
        getPolicySets: () => roles.has(account, name) ? [roles.getPolicies(input.RoleArn), ...sessionPolicy] : sessionPolicy,
      });
      // A client of `endpoint()` compares the expiration with its real clock.
      const now = (caller as Principal).source === 'administrator' ? Date.now() : clock.date.getTime();
      return {
        Credentials: { ...credentials, Expiration: new Date(now + SESSION_MILLISECONDS) },
        AssumedRoleUser: { Arn: input.RoleArn, AssumedRoleId: `SIMULATED:${input.RoleSessionName}` },
      };
    },
  };
}
