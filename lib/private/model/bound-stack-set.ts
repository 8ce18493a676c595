import { Stack } from 'aws-cdk-lib';
import { SynthError } from '../../contract/synth-error-codes';
import type { StackSetTemplate } from '../../template';
import { BoundTemplate } from '../template/bound-template';
import { StackSetDeclaration } from './declarations';

/** A stack set at synth, after its templates have been read and the tags of `Tags.of` have been applied. */
export interface BoundStackSet extends StackSetDeclaration {
  readonly tags: Record<string, string>;
  /** Absent if the template is missing or invalid. */
  readonly boundTemplate?: BoundTemplate;
  readonly boundRoleTemplate?: BoundTemplate;
  readonly templateErrors: SynthError[];
}

/** Reads the templates of `stackSet` and publishes them as assets of `stack`. Errors are collected, so that synth reports all of them. */
export function bindStackSet(stack: Stack, stackSet: StackSetDeclaration): BoundStackSet {
  const templateErrors: SynthError[] = [];
  const bindTemplate = (template: StackSetTemplate | undefined): BoundTemplate | undefined => {
    try {
      return template?._bind(stack);
    } catch (error) {
      templateErrors.push(error as SynthError);
      return undefined;
    }
  };
  if (!stackSet.template) {
    templateErrors.push(new SynthError('MissingTemplate',
      'The option template is missing. Specify one, for example with StackSetTemplate.fromFile().'));
  }
  const boundTemplate = bindTemplate(stackSet.template);
  const roleTemplate = stackSet.permissionModel._serviceManaged?.executionRole?.template;
  if (roleTemplate?._hasAssets) {
    templateErrors.push(new SynthError('UnsupportedTemplateStack',
      'The template of its execution role has file assets, but that template cannot receive the asset bucket as a parameter. Remove the assets.'));
  }
  return {
    ...stackSet,
    parameters: { ...stackSet.parameters, ...boundTemplate?.parameters },
    tags: { ...stackSet.construct.cdkTagManager.tagValues(), ...stackSet.tags },
    boundTemplate,
    boundRoleTemplate: bindTemplate(roleTemplate),
    templateErrors,
  };
}
