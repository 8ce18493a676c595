import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { mangleLikeCloudFormation } from '@aws-cdk/cloudformation-diff';
import {
  Clients, DeploymentPreview, hasUnknown, MASKED_VALUE, readTemplateBody, StackSetPreview, StackSetVersions, TerminalError, WavePreview,
} from '../../../lambda/api';
import { parseTemplate, StackFailure, Template } from '../../../simulator';
import { findAssetPath, SynthesizedStack } from '../../assembly/assembly';
import { diffResources } from './resource-changes';
import { resourceChangeSchema, StackSetChanges, sumStackCounts } from './types';
import { listParameterChanges, listSettingChanges, resolveParameters, Templates } from './value-changes';

export interface ComparedStackSet extends Omit<StackSetPreview, 'versions'> {
  /** Absent in a removal, if the targets are unknown, and if the wave does nothing to the stack set. */
  readonly changes?: StackSetChanges;
}

export interface ComparedWave extends Omit<WavePreview, 'stackSets'> {
  readonly stackSets: ComparedStackSet[];
}

export interface ComparedPreview extends Omit<DeploymentPreview, 'waves'> {
  readonly waves: ComparedWave[];
}

export interface ComparisonContext {
  readonly clients: Clients;
  readonly synthesized: SynthesizedStack;
  /** The known values of the NoEcho parameters of `synthesized`. */
  readonly noEchoValues: string[];
}

export function listStackSets({ waves }: ComparedPreview): ComparedStackSet[] {
  return waves.flatMap((wave) => wave.stackSets);
}

/** Replaces the `versions` of each stack set in `preview` with their differences, which can be printed. */
export async function compareStackSets(preview: DeploymentPreview, context: ComparisonContext): Promise<ComparedPreview> {
  const compareStackSet = async ({ versions, ...stackSet }: StackSetPreview): Promise<ComparedStackSet> => {
    if (!versions) return stackSet;
    const current = tryParseTemplate(versions.current?.templateBody);
    const next = versions.keepsTemplate ? current : tryParseTemplate(await readNextTemplate(versions, context));
    return { ...stackSet, changes: compareVersions(versions, { current, next }, stackSet.action === 'adopt', context.noEchoValues) };
  };
  const waves = preview.waves.map(async (wave) => ({ ...wave, stackSets: await Promise.all(wave.stackSets.map(compareStackSet)) }));
  return { ...preview, waves: await Promise.all(waves) };
}

/** Returns undefined if the URL is known only at deploy time, or if the caller cannot read the object. */
async function readNextTemplate({ next: { template } }: StackSetVersions, { clients, synthesized }: ComparisonContext): Promise<string | undefined> {
  const assetPath = findAssetPath(synthesized, template.url);
  if (assetPath) return readFileSync(assetPath, 'utf8');
  try {
    return hasUnknown(template) ? undefined : await readTemplateBody(clients.options, template);
  } catch (error) {
    if (error instanceof TerminalError) return undefined;
    throw error;
  }
}

/** Discards a syntax error, because its message can quote a NoEcho default. */
function tryParseTemplate(body: string | undefined): Template | undefined {
  try {
    return body === undefined ? undefined : parseTemplate(body);
  } catch (error) {
    if (error instanceof StackFailure) return undefined;
    throw error;
  }
}

/** AWS returns a template with `?` in place of each non-ASCII character, which must not read as a change. */
function mangleTemplate(template: Template | undefined): Template | undefined {
  return template && JSON.parse(mangleLikeCloudFormation(JSON.stringify(template)));
}

function compareVersions(versions: StackSetVersions, templates: Templates, isAdopted: boolean, noEchoValues: string[]): StackSetChanges {
  const { current, stacks, autoDeploymentChanged } = versions;
  const [currentTemplate, nextTemplate] = [templates.current, templates.next].map(mangleTemplate);
  const isReadable = nextTemplate !== undefined && (!current || currentTemplate !== undefined);
  const uncomparedParameters = Object.keys(current?.parameters ?? {}).filter((name) => isAdopted && current!.parameters[name] === MASKED_VALUE);
  const settingChanges = listSettingChanges(versions, noEchoValues);
  const changesTags = current !== undefined && (isAdopted || settingChanges.some(({ kind }) => kind === 'tag'));

  // A template can distinguish only the accounts and regions that it or a parameter names, so all others are evaluated once.
  const namingText = JSON.stringify([templates, current?.parameters, versions.next.parameters]);
  const isNamedByDefinition = new Map<string, boolean>();
  const variants = Array.from(Map.groupBy(stacks, ({ account, region, currentOverrides, nextOverrides }) => {
    const overridesJson = JSON.stringify([currentOverrides, nextOverrides]);
    const isNamed = (id: string): boolean => overridesJson.includes(id) || isNamedByDefinition.getOrInsertComputed(id, () => namingText.includes(id));
    return [overridesJson, ...[account, region].filter(isNamed)].join();
  }).values(), (group) => (
    { ...group[0], stackCount: group.length, parameters: resolveParameters(versions, templates, group[0], uncomparedParameters) }
  ));

  // The base values are compared even if no stack uses them, because a new account would.
  const baseParameters = resolveParameters(versions, templates, { currentOverrides: {}, nextOverrides: {} }, uncomparedParameters);
  const parameterChanges = [{ parameters: baseParameters, stackCount: 0 }, ...variants].flatMap(({ parameters, stackCount }) => (
    listParameterChanges(parameters, versions, templates, noEchoValues).map((change) => ({ ...change, stackCount }))
  ));
  const resourceChanges = !isReadable ? [] : variants.flatMap(({ account, region, parameters, stackCount }) => diffResources(
    currentTemplate && { template: currentTemplate, parameters: parameters.current, account, region },
    { template: nextTemplate, parameters: parameters.next, account, region },
    changesTags,
  ).map((change) => ({ ...change, stackCount })));

  const actions = resourceChangeSchema.shape.action.options;
  return {
    template: !isReadable ? 'unreadable' : !current ? 'new' : isDeepStrictEqual(currentTemplate, nextTemplate) ? 'unchanged' : 'changed',
    values: [...sumStackCounts(parameterChanges).sort((a, b) => a.name.localeCompare(b.name, 'en')), ...settingChanges],
    resources: sumStackCounts(resourceChanges).sort((a, b) => actions.indexOf(a.action) - actions.indexOf(b.action)),
    outdatedStackCount: stacks.filter(({ isOutdated }) => isOutdated).length,
    uncomparedParameters,
    autoDeploymentChanged,
  };
}
