import { CfnResource } from 'aws-cdk-lib';
import { IConstruct } from 'constructs';

/** The metadata key that `Validations.acknowledge` writes. That method is newer than the oldest supported aws-cdk-lib. */
const ACKNOWLEDGED_RULES_KEY = 'aws:cdk:acknowledged-rules';

/** The findings of cdk-nag's AwsSolutions pack that are accepted, with the reason that appears in the template. */
const ACCEPTED_FINDINGS = {
  providerRole: {
    IAM5: 'The list calls have no resource to scope to. Any stack set can be read, but is created and removed under a condition on the owner tag. '
      + 'Backups of adopted templates have hashed keys.',
  },
  updatePolicy: {
    IAM5: 'Stack sets are updated under a condition on the owner tag.',
  },
  adoptionPolicy: {
    IAM5: 'Each stack set is named exactly. AWS assigns its id, and conditions restrict its region and account.',
  },
  deploymentPolicy: {
    IAM5: 'The wildcards stand for ids that AWS assigns, for hashed asset keys and for target accounts. KMS keys are limited by kms:ViaService.',
  },
  administrationPolicy: {
    IAM5: 'Target accounts are known only at deploy time. The name of the role is fixed.',
  },
  encryptionKey: {
    SMG4: 'The secret is an encryption key, not a credential. A new value could not decrypt the stored records.',
  },
  handler: {
    L1: 'The runtime is fixed by the release of this library, which brings its own AWS SDK.',
  },
  stateMachineRole: {
    IAM5: 'The key of an encrypted notification topic can be unknown at synth. kms:ViaService limits its use to SNS.',
  },
  notifier: {
    SF1: 'Each execution delivers one notification, and its history shows the result.',
    SF2: 'The execution calls only EventBridge and SNS, so a trace would add nothing to its history.',
  },
  stateMachine: {
    SF1: 'The state is only the id of a job. The function logs each step.',
    SF2: 'The loop calls one function, so a trace would add nothing to its log.',
  },
} as const;

/** Suppresses findings on the resource of `construct` but not on its children, so that cdk-nag still checks the grants that users add. */
export function suppressNagFindings(construct: IConstruct, kind: keyof typeof ACCEPTED_FINDINGS): void {
  const resource = construct.node.defaultChild ?? construct;
  // With `Role.customizeRoles`, a role has no resource.
  if (!CfnResource.isCfnResource(resource)) return;
  const rules = Object.entries(ACCEPTED_FINDINGS[kind]).map(([rule, reason]) => ({ id: `AwsSolutions-${rule}`, reason }));
  // cdk-nag 3 reads the construct's metadata, and cdk-nag 2 reads the resource's metadata in the template.
  for (const { id, reason } of rules) resource.node.addMetadata(ACKNOWLEDGED_RULES_KEY, { [`Annotation::${id}`]: reason });
  resource.addMetadata('cdk_nag', { rules_to_suppress: rules });
}
