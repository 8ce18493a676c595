// The rules are those of the CloudFormation User Guide, "Configure a custom execution role template for StackSets".
import { Stack, Token } from 'aws-cdk-lib';
import { getSectionEntries } from '../../../config/yaml/template-structure';
import { TemplateSummary } from '../../../config/yaml/template-summary';
import { CUSTOM_ROLE_PREFIX } from '../../../contract/resource-properties';
import { SynthError } from '../../../contract/synth-error-codes';
import { evaluateExpression, UNKNOWN_TEXT } from '../../template/evaluate-expression';
import { BoundStackSet } from '../bound-stack-set';
import { buildOrderCheckInput } from '../order-check/order-check-input';
import { Certainty, computeTargetOverlap } from '../order-check/overlap';

const MAX_ROLE_NAME_LENGTH = 64;
const TRUSTED_ROLE_NAME = 'AWSServiceRoleForCloudFormationStackSetsOrgAdmin';
const ROLE_NAME_OUTPUT = 'StackSetExecutionRoleName';

/** Validates the name and the template of the custom execution role of `stackSet`, as far as they are known at synth. */
export function* validateExecutionRole(stackSet: BoundStackSet): Iterable<SynthError> {
  const roleName = getLiteralRoleName(stackSet);
  if (roleName && !roleName.startsWith(CUSTOM_ROLE_PREFIX)) {
    yield new SynthError('InvalidPermissionModel', `The execution role is named "${roleName}". Start the name with ${CUSTOM_ROLE_PREFIX}.`);
  }
  if (roleName && (roleName.length > MAX_ROLE_NAME_LENGTH || !/^[\w+=,.@-]+$/.test(roleName))) {
    yield new SynthError('InvalidPermissionModel',
      `The execution role is named "${roleName}". Use at most ${MAX_ROLE_NAME_LENGTH} letters, digits and characters of _+=,.@-.`);
  }
  const summary = stackSet.boundRoleTemplate?.summary;
  for (const message of summary ? validateRoleTemplate(summary, roleName) : []) {
    yield new SynthError('InvalidExecutionRoleTemplate', `The template of the execution role ${message}`);
  }
}

/** Yields the end of a sentence for each violated rule. */
function* validateRoleTemplate({ document, parameters, outputs }: TemplateSummary, roleName: string | undefined): Iterable<string> {
  if (!outputs.includes(ROLE_NAME_OUTPUT)) yield `has no output ${ROLE_NAME_OUTPUT}. Add one whose value is the role's name.`;
  for (const [name] of Object.entries(parameters).filter(([, { defaultValue }]) => defaultValue === undefined)) {
    yield `has the parameter "${name}" without a Default, and StackSets takes no parameter values for this template. Add a Default.`;
  }
  const resources = getSectionEntries(document.Resources).map(([, resource]) => resource);
  if (resources.length !== 1 || resources[0].Type !== 'AWS::IAM::Role') {
    yield `has the resources [${resources.map(({ Type }) => Type).join(', ')}]. Declare exactly one, an AWS::IAM::Role with its policies inline.`;
    return;
  }

  const evaluate = (expression: unknown): string => evaluateExpression(expression, (name) => parameters[name]?.defaultValue);
  const { Path, RoleName, AssumeRolePolicyDocument } = resources[0].Properties ?? {};
  if (Path !== undefined) yield 'sets Path. Remove it.';
  const declaredName = RoleName === undefined ? undefined : evaluate(RoleName);
  if (roleName && declaredName !== roleName && !declaredName?.includes(UNKNOWN_TEXT)) {
    yield `has ${declaredName === undefined ? 'no RoleName' : `the RoleName "${declaredName}"`}. Set it to the value of roleName, "${roleName}".`;
  }
  const statements = [AssumeRolePolicyDocument?.Statement ?? []].flat();
  const principals = statements.flatMap((statement) => statement?.Principal?.AWS ?? []).map(evaluate);
  const mayBeTrustedRole = (arn: string): boolean => arn.endsWith(`/${TRUSTED_ROLE_NAME}`) || arn.endsWith(UNKNOWN_TEXT);
  if (statements.length !== 1 || !principals.some(mayBeTrustedRole)) {
    yield `has another trust policy than AWS requires. Give it exactly one statement, for the management account's role ${TRUSTED_ROLE_NAME}.`;
  }
}

/**
 * StackSets creates the role in a separate stack for each stack set and account. So two stack sets with one role name conflict in
 * every account that both target, in any region.
 */
export function* validateUniqueRoleNames(stack: Stack, stackSets: BoundStackSet[]): Iterable<SynthError> {
  for (const [roleName, group] of Map.groupBy(stackSets.filter(getLiteralRoleName), getLiteralRoleName)) {
    const inputs = group.map((stackSet) => buildOrderCheckInput(stack, stackSet));
    for (const [index, { name, targets }] of inputs.entries()) {
      const other = inputs.slice(0, index).find((earlier) => computeTargetOverlap(earlier.targets, targets) !== Certainty.NEVER);
      if (!other) continue;
      yield new SynthError('DuplicateExecutionRoleName', `The stack sets "${other.name}" and "${name}" can have an account in common, and each `
        + `would create the execution role "${roleName}" there. Give each its own permissionModel, with a different roleName.`);
    }
  }
}

function getLiteralRoleName({ permissionModel }: BoundStackSet): string | undefined {
  const roleName = permissionModel._serviceManaged?.executionRole?.roleName;
  return Token.isUnresolved(roleName) ? undefined : roleName;
}
