import { SynthError } from '../../../contract/synth-error-codes';
import type { Capability } from '../../../options';
import { BoundStackSet } from '../bound-stack-set';

type CapabilityName = keyof typeof Capability;

const CAPABILITY_VALUES: string[] = ['CAPABILITY_IAM', 'CAPABILITY_NAMED_IAM', 'CAPABILITY_AUTO_EXPAND'] satisfies `${Capability}`[];

export function* validateCapabilities(stackSet: BoundStackSet): Iterable<SynthError> {
  const capabilities: string[] = stackSet.capabilities ?? [];
  for (const capability of capabilities.filter((value) => !CAPABILITY_VALUES.includes(value))) {
    yield new SynthError('InvalidOptionValue', `The capability "${capability}" is unknown. Use one of ${CAPABILITY_VALUES.join(', ')}.`);
  }

  const hasCapability = (name: CapabilityName): boolean => capabilities.includes(`CAPABILITY_${name}`);
  function* requireCapability(name: CapabilityName, reason: string): Iterable<SynthError> {
    if (!hasCapability(name)) yield new SynthError('MissingCapability', `${reason} Add Capability.${name} (CAPABILITY_${name}) to capabilities.`);
  }
  if (stackSet.permissionModel._serviceManaged?.executionRole) {
    yield* requireCapability('NAMED_IAM', 'The permission model has a custom execution role.');
    yield* requireCapability('AUTO_EXPAND', 'The permission model has a custom execution role.');
    return;
  }
  const summary = stackSet.boundTemplate?.summary;
  if (summary?.iam === 'named') yield* requireCapability('NAMED_IAM', 'The template has IAM resources with custom names.');
  if (summary?.iam === 'unnamed' && !hasCapability('NAMED_IAM')) yield* requireCapability('IAM', 'The template has IAM resources.');
  if (summary?.hasTransform) yield* requireCapability('AUTO_EXPAND', 'The template has a transform.');
}

export function* validatePermissionModel({ permissionModel, boundTemplate }: BoundStackSet): Iterable<SynthError> {
  const { _serviceManaged: serviceManaged, _selfManaged: selfManaged } = permissionModel;
  const customRoleName = serviceManaged?.executionRole?.roleName;
  if (serviceManaged && !customRoleName && (boundTemplate?.summary?.hasTransform || boundTemplate?.summary?.hasNestedStacks)) {
    yield new SynthError('InvalidPermissionModel', 'The default service-managed role cannot run the transform or nested stack in the template. '
      + 'Pass an executionRole to PermissionModel.serviceManaged(), or use PermissionModel.selfManaged().');
  }
  if (selfManaged?.executionRoleName?.startsWith('arn:')) {
    yield new SynthError('InvalidPermissionModel',
      'The option executionRoleName is an ARN. Specify only the role name, which is the same in every account.');
  }
  if (selfManaged?.administrationRole && selfManaged.createAdministrationRole) {
    yield new SynthError('InvalidPermissionModel',
      'The permission model has both administrationRole and createAdministrationRole. Remove one of them.');
  }
}
