import type { Call } from '../event-log';
import { ServiceError } from '../service';
import type { S3 } from '../services/s3';
import type { Secrets } from '../services/secrets';
import type { SimulationState } from '../simulation-state';
import { createValidationError } from '../validation';
import { isAllowed, type Permission } from './policy';
import { getCopiedMetadataPermissions, getServicePermissions } from './service-permissions';
import type { Principal } from './sessions';
import { getStackSetPermissions } from './stack-set-permissions';

/** The services whose error code is AccessDenied. The others use AccessDeniedException. */
const ACCESS_DENIED_SERVICES = ['cloudformation', 'monitoring', 'sts', 's3'];

/** Returns a function that throws unless the currently deployed policies of `principal` allow `call`. */
export function createAuthorizer(simulation: SimulationState, s3: S3, secrets: Secrets): (call: Call, principal: Principal) => void {
  return (call, principal) => {
    const policySets = principal.getPolicySets();
    if (policySets.length === 0) return;
    const isDenied = (permission: Permission): boolean => policySets.some((policies) => !isAllowed(policies, permission));

    if (call.input.CallAs === 'DELEGATED_ADMIN' && isDenied({ action: 'organizations:ListDelegatedAdministrators', resource: '*' })) {
      throw createValidationError('Account used is not a delegated administrator');
    }
    const isStackSetsCall = call.service === 'cloudformation' && call.operation in simulation.stackSetsService;
    const denied = [
      ...isStackSetsCall ? getStackSetPermissions(call, simulation, s3) : getServicePermissions(call, s3, secrets),
      ...simulation.unknowns.copyNeedsMetadataPermissions ? getCopiedMetadataPermissions(call, s3) : [],
    ].find(isDenied);
    if (!denied) return;
    const message = `User: ${principal.roleArn} is not authorized to perform: ${denied.action} on resource: ${denied.resource}`;
    throw ACCESS_DENIED_SERVICES.includes(call.service)
      ? new ServiceError('AccessDenied', message, 403)
      : new ServiceError('AccessDeniedException', message);
  };
}
