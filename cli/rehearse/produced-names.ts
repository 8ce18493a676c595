import { readFileSync } from 'node:fs';
import { hasUnknown } from '../../lambda/api';
import { getSectionEntries } from '../../lib/config/yaml/template-structure';
import { summarizeTemplate } from '../../lib/config/yaml/template-summary';
import { Template } from '../../simulator';
import { listResourcesOfType } from '../assembly/assembly';
import { isSsmParameter, TemplateValues } from '../assembly/template-values';
import { CommandError } from '../error-codes';
import { RehearsedStack } from './rehearsed-stack';

export type NameKind = 'ssm' | 'export' | 'role';

/** A private-use character that replaces the part of a name that differs between instances, such as the region. */
const WILDCARD = '\uE001';

/**
 * The names of the SSM parameters, exports and roles that the stack sets of `stacks` create.
 * A rehearsal must not assume that these exist, or it would hide a wrong `runOrder` or a missing target.
 */
export class ProducedNames {
  private readonly patterns: Record<NameKind, RegExp[]> = { ssm: [], export: [], role: [] };

  constructor(stacks: RehearsedStack[]) {
    for (const stack of stacks) {
      for (const stackSet of stack.stackSets) {
        const assetPath = stackSet.templateUrl && stack.findAssetPath(stackSet.templateUrl);
        const templateBody = assetPath ? readFileSync(assetPath, 'utf8') : stackSet.templateBody;
        if (templateBody === undefined || hasUnknown(templateBody)) continue;
        const template = parseStackSetTemplate(stackSet.name, templateBody);
        for (const override of [{}, ...stackSet.overrides]) this.addPatterns(template, { ...stackSet.parameters, ...override });
      }
    }
  }

  public hasName(kind: NameKind, name: string): boolean {
    return this.patterns[kind].some((pattern) => pattern.test(name));
  }

  private addPatterns(template: Template, parameterValues: Record<string, string>): void {
    const parameters = Object.fromEntries(getSectionEntries(template.Parameters).map(([name, { Default, Type }]) => {
      const value = parameterValues[name] ?? Default;
      return [name, value === undefined || hasUnknown(value) || isSsmParameter({ Type }) ? WILDCARD : String(value)];
    }));
    const values = new TemplateValues(template, { account: WILDCARD, region: WILDCARD, stackName: WILDCARD }, parameters);
    const expressions: Record<NameKind, unknown[]> = {
      ssm: listResourcesOfType(template, 'AWS::SSM::Parameter').map(({ Properties }) => Properties?.Name),
      export: getSectionEntries(template.Outputs).map(([, output]) => output.Export?.Name),
      role: listResourcesOfType(template, 'AWS::IAM::Role').map(({ Properties }) => Properties?.RoleName),
    };
    for (const kind of Object.keys(expressions) as NameKind[]) {
      const names = values.resolveValue(expressions[kind].filter(Boolean))
        .filter((name: unknown) => typeof name === 'string' && name !== WILDCARD && !hasUnknown(name));
      this.patterns[kind].push(...names.map(createPattern));
    }
  }
}

function parseStackSetTemplate(stackSetName: string, templateBody: string): Template {
  try {
    return summarizeTemplate(templateBody).document as Template;
  } catch (error) {
    const message = `The template of stack set ${stackSetName} cannot be read: ${(error as Error).message}`;
    throw new CommandError('UnreadableTemplate', message, { cause: error });
  }
}

function createPattern(name: string): RegExp {
  return new RegExp(`^${name.split(WILDCARD).map(RegExp.escape).join('.*')}$`);
}
