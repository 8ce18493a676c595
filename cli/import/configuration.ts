// Derives the configuration that describes existing stack sets as they are.

import { computeLossyTemplateHash, getAccountIds, getCustomRoleName, MASKED_VALUE, Organization, OverrideValues } from '../../lambda/api';
import { Override, OWNER_TAG } from '../../lib/contract/resource-properties';
import { formatCount, truncateList } from '../output/format';
import { findInterpretedText } from './interpreted-text';
import { groupOverrides, inferPlacement, Placement } from './placement';
import { InferredOrder, inferRunOrders } from './run-order';
import { TargetInference } from './target-inference';
import { DescribedStackSet, ExistingStackSet, SkippedStackSet, Todo } from './types';

const MAX_LISTED_ITEMS = 5;

export interface ImportedStackSet extends ExistingStackSet, Placement, InferredOrder {
  /** Relative to the output directory, with forward slashes. */
  readonly templatePath: string;
  /** The path at which the user must save the template of a custom execution role. */
  readonly roleTemplatePath?: string;
  readonly parameters: Record<string, string>;
  readonly noEchoNames: string[];
  readonly parameterOverrides: Override[];
  readonly tags: Record<string, string>;
  readonly todos: Todo[];
}

/** Returns the path of each template, by stack set name. The paths differ on a case-insensitive file system too. */
export function assignTemplatePaths(stackSets: DescribedStackSet[]): Map<string, string> {
  return new Map(Map.groupBy(stackSets, ({ name }) => name.toLowerCase()).values().flatMap((group) => group.map(({ name, live }, index) => (
    [name, `templates/${name}${index > 0 ? `.${index + 1}` : ''}.${/^\s*\{/.test(live.templateBody) ? 'json' : 'yaml'}`] as const
  ))));
}

/** The imported stack sets are sorted by `runOrder`. A stack set is skipped if a construct cannot express one of its values. */
export function buildConfiguration(
  existingStackSets: ExistingStackSet[], organization: Organization, templatePathsByName: Map<string, string>,
): { imported: ImportedStackSet[]; skipped: SkippedStackSet[] } {
  const skipped = existingStackSets.flatMap((stackSet) => findInterpretedValue(stackSet) ?? []);
  const stackSets = existingStackSets.filter(({ name }) => !skipped.some((entry) => entry.name === name));
  const ordersByName = inferRunOrders(stackSets);
  const inference = new TargetInference(organization);
  const imported = stackSets.map((stackSet): ImportedStackSet => {
    const { name, live, overridesByKey } = stackSet;
    const readableOverrides = new Map(overridesByKey.entries().map(([key, values]) => [key, filterReadableValues(stackSet, values)]));
    const settings = {
      ...stackSet,
      ...inferPlacement(stackSet, organization, inference),
      ...ordersByName.get(name)!,
      templatePath: templatePathsByName.get(name)!,
      roleTemplatePath: getCustomRoleName(live) ? `templates/${name}.execution-role.yaml` : undefined,
      parameters: filterReadableValues(stackSet, live.parameters),
      noEchoNames: Object.keys(live.parameters).filter((key) => isNoEcho(stackSet, key)),
      parameterOverrides: groupOverrides(readableOverrides, inference),
      tags: Object.fromEntries(Object.entries(live.tags).filter(([key]) => key !== OWNER_TAG && !/^aws:/i.test(key))),
    };
    return { ...settings, todos: [...listTodos(settings, organization)] };
  });
  return { imported: imported.sort((a, b) => a.runOrder - b.runOrder), skipped };
}

function isNoEcho({ live, summary }: DescribedStackSet, name: string): boolean {
  return summary?.parameters[name]?.noEcho ?? live.parameters[name] === MASKED_VALUE;
}

/** Removes NoEcho values, and the values of parameters that the template no longer declares. */
function filterReadableValues(stackSet: DescribedStackSet, values: OverrideValues): OverrideValues {
  const declared = stackSet.summary?.parameters ?? values;
  return Object.fromEntries(Object.entries(values).filter(([name]) => Object.hasOwn(declared, name) && !isNoEcho(stackSet, name)));
}

function findInterpretedValue({ name, live, overridesByKey }: ExistingStackSet): SkippedStackSet | undefined {
  const values = [
    ['Its description', live.description ?? ''],
    ...Object.entries(live.tags).map(([key, value]) => [`Its tag ${key}`, `${key} ${value}`]),
    ...[live.parameters, ...overridesByKey.values()].flatMap(Object.entries).map(([key, value]) => [`A value of its parameter ${key}`, value]),
  ];
  const [subject, text] = values.find(([, value]) => findInterpretedText(value)) ?? [];
  return subject ? { name, reason: `${subject} contains "${findInterpretedText(text)}", which the CDK or CloudFormation would replace.` } : undefined;
}

function* listTodos(stackSet: Omit<ImportedStackSet, 'todos'>, organization: Organization): Iterable<Todo> {
  const { live, summary, templatePath, roleTemplatePath, overridesByKey, outdatedCount } = stackSet;
  if (computeLossyTemplateHash(live.templateBody)) {
    const lineNumbers = live.templateBody.split('\n').flatMap((line, index) => (line.includes('?') ? String(index + 1) : []));
    const message = `AWS returns "?" in place of each character outside ASCII. Compare ${templatePath} with your source, `
      + `on line ${truncateList(lineNumbers, MAX_LISTED_ITEMS)}, and then remove the addError call.`;
    yield { message, blocksDeployment: true };
  } else if (!summary) {
    yield { message: `The template ${templatePath} cannot be parsed, so runOrder ignores it. Synthesis reports the line.` };
  }
  if (roleTemplatePath) yield { message: `AWS does not return the template of the custom execution role. Save it as ${roleTemplatePath}.` };

  for (const name of stackSet.noEchoNames) {
    const overrideCount = overridesByKey.values().filter((values) => Object.hasOwn(values, name)).toArray().length;
    const overrideNote = overrideCount > 0 ? `, as is its override in ${formatCount(overrideCount, 'instance')}` : '';
    yield { message: `AWS does not return the NoEcho value of ${name}. It is kept${overrideNote}. To manage it, fill in its reference.` };
  }
  const nonMemberIds = [...getAccountIds(overridesByKey.keys()).difference(new Set(organization.accounts.map(({ id }) => id)))];
  if (organization.rootId && nonMemberIds.length > 0) {
    yield {
      message: `The deployment rejects targets outside the organization: ${truncateList(nonMemberIds, MAX_LISTED_ITEMS)}. `
        + 'Detach their instances with DeleteStackInstances and RetainStacks, and remove them from the targets.',
    };
  }
  if (outdatedCount > 0) {
    yield { message: `The status of ${formatCount(outdatedCount, 'instance')} is not CURRENT. The adoption deploys the current template there.` };
  }
  for (const { reason } of stackSet.cyclicDependencies) {
    yield { message: `It ${reason}, but that dependency forms a cycle. Break the cycle, or a new account may fail.` };
  }
}
