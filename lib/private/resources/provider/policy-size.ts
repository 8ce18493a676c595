import { aws_iam as iam } from 'aws-cdk-lib';
import { SynthError } from '../../../contract/synth-error-codes';

/**
 * IAM limits the inline policies of a role to 10,240 characters in total. A third each is reserved for the provider's fixed policies,
 * and for the old and the new deployment policy, which both exist during an update.
 */
export const MAX_POLICY_LENGTH = 3400;

/** The assumed length of an ARN that is not known at synth. */
export const ESTIMATED_ARN_LENGTH = 75;

/** The assumed length of a partition, account id or region. */
const ESTIMATED_PSEUDO_PARAMETER_LENGTH = 10;

export function validatePolicySize(statements: iam.PolicyStatement[]): SynthError[] {
  const length = estimatePolicyLength(statements);
  return length <= MAX_POLICY_LENGTH ? [] : [new SynthError('PolicyTooLarge',
    `The provider's policy would take about ${length} characters, and the limit is ${MAX_POLICY_LENGTH}. `
    + 'Use fewer distinct secrets, roles and buckets, or move some stack sets to another stack.')];
}

/** Validates that the shared role can hold all `policies` of a stack, plus a second copy of the largest while that one is replaced. */
export function validateTotalPolicySize(policies: iam.PolicyStatement[][]): SynthError[] {
  const lengths = policies.map(estimatePolicyLength);
  const peakLength = lengths.reduce((total, length) => total + length, Math.max(...lengths));
  const maxLength = 2 * MAX_POLICY_LENGTH;
  return policies.length === 1 || peakLength <= maxLength ? [] : [new SynthError('PolicyTooLarge',
    `The policies for the ${policies.length} OrderedStackSets of this stack would take about ${peakLength} characters during an update, `
    + `and the limit is ${maxLength}. Merge some of the constructs, or move some to another stack.`)];
}

/** Returns the JSON length of `statements`, with each token replaced by an estimate. */
export function estimatePolicyLength(statements: iam.PolicyStatement[]): number {
  return JSON.stringify(statements.map((statement) => statement.toStatementJson()))
    .replace(/\$\{Token\[([^\]]*)\]\}/g, (_, label: string) => (
      'x'.repeat(/^AWS\.(Partition|AccountId|Region)/.test(label) ? ESTIMATED_PSEUDO_PARAMETER_LENGTH : ESTIMATED_ARN_LENGTH)
    ))
    .length;
}
