import type { UpdateStackSetInput } from '@aws-sdk/client-cloudformation';
import type { InstanceLocation } from '../instance-location';
import { DEFAULT_ADMINISTRATION_ROLE, DEFAULT_EXECUTION_ROLE } from '../organization/environments';
import { applyParameterDefaults, resolveSsmParameters } from '../template';
import { checkAtMost, checkPattern, createValidationError, rethrowAsValidationError } from '../validation';
import { StackSetsContext } from './context';
import { checkRoleTemplate } from './execution-role';
import { Definition, resolveParameterValues } from './model';
import { checkCapabilities, getRequiredCapabilities, hasTransformOrNestedStack, parseAndValidateTemplate, readTemplateText } from './templates';

/** Validates and returns the definition in a CreateStackSet request or, if `previous` is set, in an UpdateStackSet request. */
export function readDefinition(context: StackSetsContext, input: UpdateStackSetInput, caller: InstanceLocation, previous?: Definition): Definition {
  const provided = readTemplateText(context, caller, input.TemplateBody, input.TemplateURL);
  if ((provided !== undefined) === Boolean(previous && input.UsePreviousTemplate)) {
    throw createValidationError('Exactly one of TemplateBody, TemplateURL or UsePreviousTemplate must be specified');
  }
  const text = provided ?? previous!.templateText;
  const template = parseAndValidateTemplate(text);
  const inherited = context.unknowns.omittedSettingsKept ? previous : undefined;
  const roleTemplate = readTemplateText(context, caller, input.ExecutionRoleTemplateBody, input.ExecutionRoleTemplateUrl);
  const serviceManaged = input.PermissionModel ? input.PermissionModel === 'SERVICE_MANAGED' : previous?.serviceManaged ?? false;
  // A custom execution role stays until UseAdminExecutionRole removes it.
  const inheritedRole = serviceManaged ? previous : inherited;

  const definition: Definition = {
    templateText: text,
    template,
    parameters: rethrowAsValidationError(
      () => applyParameterDefaults(template, resolveParameterValues(input.Parameters ?? [], previous?.parameters ?? {})),
    ),
    tags: input.Tags ? Object.fromEntries(input.Tags.map((tag) => [tag.Key, tag.Value])) : previous?.tags ?? {},
    capabilities: input.Capabilities ?? inherited?.capabilities ?? [],
    description: input.Description ?? inherited?.description,
    serviceManaged,
    administrationRoleArn: input.AdministrationRoleARN ?? `arn:${context.partition}:iam::${caller.account}:role/${DEFAULT_ADMINISTRATION_ROLE}`,
    executionRoleName: input.ExecutionRoleName ?? inheritedRole?.executionRoleName ?? DEFAULT_EXECUTION_ROLE,
    roleTemplate: input.UseAdminExecutionRole ? undefined : roleTemplate ?? inheritedRole?.roleTemplate,
  };
  checkSizes(definition);
  if (definition.serviceManaged) checkServiceManaged(context, definition, input, caller);
  else checkSelfManaged(definition, input);
  checkCapabilities(getRequiredCapabilities(template), definition.capabilities);
  if (context.unknowns.ssmCheckedInAdministrator) {
    rethrowAsValidationError(
      () => resolveSsmParameters(template, definition.parameters, (name) => context.environments.getEnvironment(caller).getParameter(name)?.value),
    );
  }
  return definition;
}

function checkSizes({ parameters, tags, description }: Definition): void {
  for (const [key, value] of Object.entries(parameters)) checkAtMost(Buffer.byteLength(value), 4096, `bytes in parameter ${key}`);
  checkAtMost(Object.keys(tags).length, 50, 'tags');
  for (const [key, value] of Object.entries(tags)) {
    checkPattern(key, /^(?!aws:).{1,128}$/s, 'tags.key');
    checkPattern(value, /^.{1,256}$/s, 'tags.value');
  }
  if (description !== undefined) checkPattern(description, /^.{1,1024}$/s, 'description');
}

function checkServiceManaged(context: StackSetsContext, definition: Definition, input: UpdateStackSetInput, caller: InstanceLocation): void {
  if (context.registry.getAdminLocation(input, caller).account !== context.organization.managementAccount) {
    throw createValidationError(
      'You must be the management account or delegated admin account of an organization before operating a SERVICE_MANAGED stack set',
    );
  }
  if (input.AdministrationRoleARN || (input.ExecutionRoleName && definition.roleTemplate === undefined)) {
    throw createValidationError('AdministrationRoleARN and ExecutionRoleName are not supported with the SERVICE_MANAGED permission model');
  }
  if (definition.roleTemplate !== undefined) {
    checkRoleTemplate(definition.roleTemplate, definition.executionRoleName);
    checkCapabilities(['CAPABILITY_NAMED_IAM'], definition.capabilities);
  } else if (hasTransformOrNestedStack(definition.template)) {
    throw createValidationError(
      'Templates with transforms or nested stacks need an execution role template with the SERVICE_MANAGED permission model',
    );
  }
}

function checkSelfManaged(definition: Definition, input: UpdateStackSetInput): void {
  if (input.CallAs === 'DELEGATED_ADMIN') throw createValidationError('A delegated administrator can only use the SERVICE_MANAGED permission model');
  if (input.AutoDeployment) throw createValidationError('AutoDeployment is not supported for the SELF_MANAGED permission model');
  if (definition.roleTemplate !== undefined) {
    throw createValidationError('An execution role template is not supported for the SELF_MANAGED permission model');
  }
  checkPattern(definition.executionRoleName, /^[a-zA-Z_0-9+=,.@-]{1,64}$/, 'executionRoleName');
}
