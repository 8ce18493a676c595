import type { Roles } from '../../iam/roles';
import { formatArn } from '../../partitions';
import type { SimulationState } from '../../simulation-state';
import { getPhysicalName, type ResourceType, type ResourceTypes } from '../resource-type';

export function createIamTypes(roles: Roles, simulation: SimulationState): ResourceTypes {
  const inlinePolicy: ResourceType = {
    put({ stack, logicalId, properties, previous }) {
      const physicalId = previous?.physicalId ?? stack.generatePhysicalName(logicalId);
      const roleNames = [properties.Roles ?? properties.RoleName ?? []].flat();
      roles.putGrant(physicalId, { account: stack.account, roleNames, inline: [properties.PolicyDocument] });
      return { physicalId };
    },
    delete: ({ physicalId }) => roles.deleteGrant(physicalId),
  };
  return {
    'AWS::IAM::Policy': inlinePolicy,
    'AWS::IAM::RolePolicy': inlinePolicy,
    'AWS::IAM::Role': {
      put(change) {
        const { stack, properties: { Path = '/', Policies = [], ManagedPolicyArns } } = change;
        const name = getPhysicalName(change, 'RoleName');
        const inline = Policies.map(({ PolicyDocument }: any) => PolicyDocument);
        roles.putGrant(`${stack.account}/${name}`, { account: stack.account, roleNames: [name], inline, managedPolicyArns: ManagedPolicyArns });
        roles.add(stack.account, name);
        simulation.putRole(stack.account, name, stack.id);
        return { physicalId: name, attributes: { Arn: formatArn('iam', stack, `role${Path}${name}`) } };
      },
      delete({ physicalId: name }, { account }) {
        roles.deleteGrant(`${account}/${name}`);
        roles.remove(account, name);
        simulation.deleteRole(account, name);
      },
    },
    'AWS::IAM::ManagedPolicy': {
      put({ stack, logicalId, properties, previous }) {
        const policyArn = previous?.physicalId
          ?? formatArn('iam', stack, `policy/${properties.ManagedPolicyName ?? stack.generatePhysicalName(logicalId)}`);
        roles.putManagedPolicy(policyArn, properties.PolicyDocument);
        roles.putGrant(policyArn, { account: stack.account, roleNames: properties.Roles ?? [], managedPolicyArns: [policyArn] });
        return { physicalId: policyArn, attributes: { PolicyArn: policyArn } };
      },
      delete: ({ physicalId }) => roles.deleteGrant(physicalId),
    },
  };
}
