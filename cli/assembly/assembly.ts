import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import {
  AssetManifestArtifact, CloudArtifact, CloudAssembly, CloudFormationStackArtifact, SynthesisMessageLevel, UNKNOWN_ACCOUNT, UNKNOWN_REGION,
} from '@aws-cdk/cloud-assembly-api';
import { formatSuggestion } from '../../lib/contract/suggestion';
import { Template } from '../../simulator';
import { CommandError } from '../error-codes';

export const NESTED_STACK_TYPE = 'AWS::CloudFormation::Stack';

/** A stack of a cloud assembly. */
export interface SynthesizedStack {
  readonly name: string;
  /** The artifact id and the construct path, which `--stack` accepts besides `name`. */
  readonly aliases: string[];
  /** Undefined if the stack's `env` has no account. */
  readonly account?: string;
  /** Undefined if the stack's `env` has no region. */
  readonly region?: string;
  readonly template: Template;
  /** The `NestedStack`s directly in this stack, by logical id. They share its environment and its assets. */
  readonly nestedStacks: Map<string, SynthesizedStack>;
  readonly lookupRole?: CloudFormationStackArtifact['lookupRole'];
  readonly assetManifestPaths: string[];
  /** The local path of each file asset, by S3 object key. */
  readonly assetPaths: Map<string, string>;
  readonly dependencies: SynthesizedStack[];
  /** The error annotations, each prefixed with its construct path. */
  readonly errors: string[];
  /** The warning annotations, in the same format. */
  readonly warnings: string[];
}

export interface MissingContext {
  readonly key: string;
  /** Defined for a lookup of an SSM parameter. */
  readonly parameterName?: string;
}

class UnknownArtifact extends CloudArtifact {
  constructor(assembly: CloudAssembly, id: string) {
    super(assembly, id, assembly.manifest.artifacts![id]);
  }
}

/** `CloudAssembly` skips artifact types that a newer CDK added, and then rejects each stack that depends on such an artifact. */
class ForwardCompatibleAssembly extends CloudAssembly {
  public override tryGetArtifact(id: string): CloudArtifact {
    return super.tryGetArtifact(id) ?? new UnknownArtifact(this, id);
  }
}

/**
 * Returns the stacks in `directory` that match `stackName` (default: all), each after its dependencies.
 * Like `cdk deploy`, it throws if a context value is missing or a selected stack has an error annotation.
 */
export function readAssembly(directory: string, stackName?: string): SynthesizedStack[] {
  const assembly = loadAssembly(directory);
  const [missing] = assembly.manifest.missing ?? [];
  if (missing) {
    throw new CommandError('MissingContext', `${directory} lacks the context value ${missing.key}. Run cdk synth with credentials to look it up.`);
  }
  const stacks = readStacks(assembly);
  const selectedStacks = stacks.filter(({ name, aliases }) => stackName === undefined || [name, ...aliases].includes(stackName));
  if (stackName !== undefined && selectedStacks.length === 0) {
    const names = stacks.map(({ name }) => name);
    const hint = formatSuggestion(stackName, names) || ` Its stacks are: ${names.join(', ')}.`;
    throw new CommandError('UnknownStack', `${directory} has no stack ${stackName}.${hint}`);
  }
  const errors = selectedStacks.flatMap((stack) => stack.errors);
  if (errors.length > 0) {
    throw new CommandError('AssemblyHasErrors', `The app reported errors during synthesis. Fix them and synthesize again. ${errors.join('\n')}`);
  }
  return includeDependencies(selectedStacks).filter((stack) => selectedStacks.includes(stack));
}

/** Returns `stacks` and their transitive dependencies in topological order. */
export function includeDependencies(stacks: SynthesizedStack[], visited = new Set<SynthesizedStack>()): SynthesizedStack[] {
  for (const stack of stacks.filter((candidate) => !visited.has(candidate))) {
    includeDependencies(stack.dependencies, visited);
    visited.add(stack);
  }
  return [...visited];
}

export function listMissingContext(directory: string): MissingContext[] {
  const { missing = [] } = loadAssembly(directory).manifest;
  return missing.map(({ key, props }) => ({ key, parameterName: 'parameterName' in props ? props.parameterName : undefined }));
}

/** Returns the local path of the file asset of `stack` that is published at `url`. */
export function findAssetPath({ assetPaths }: SynthesizedStack, url: string): string | undefined {
  return assetPaths.entries().find(([objectKey]) => url.endsWith(`/${objectKey}`))?.[1];
}

export function isNestedTemplatePath(path: string): boolean {
  return path.endsWith('.nested.template.json');
}

/** Returns the templates of `stack` and of the stacks that are nested in it at any depth. */
export function listTemplates({ template, nestedStacks }: SynthesizedStack): Template[] {
  return [template, ...nestedStacks.values().flatMap(listTemplates)];
}

export function listResourcesOfType(template: Template, type: string): Template['Resources'][string][] {
  return Object.values(template.Resources ?? {}).filter((resource) => resource?.Type === type);
}

function loadAssembly(directory: string): CloudAssembly {
  // The app's CDK may be newer than this command, which reads only fields that every schema version has.
  const loadOptions = { skipVersionCheck: true, validateSchema: false, topoSort: false };
  return wrapReadErrors(join(directory, 'manifest.json'), () => new ForwardCompatibleAssembly(directory, loadOptions));
}

/** Includes the stacks of nested assemblies, which CDK stages produce. */
function readStacks(assembly: CloudAssembly): SynthesizedStack[] {
  const stacksById = new Map(assembly.stacks.map((artifact) => [artifact.id, readStack(artifact)]));
  for (const { id, dependencies } of assembly.stacks) {
    stacksById.get(id)!.dependencies.push(...dependencies.flatMap((dependency) => stacksById.get(dependency.id) ?? []));
  }
  return [...stacksById.values(), ...assembly.nestedAssemblies.flatMap(({ fullPath }) => readStacks(loadAssembly(fullPath)))];
}

function readStack(artifact: CloudFormationStackArtifact): SynthesizedStack {
  const { account, region } = artifact.environment;
  const assetManifests = artifact.dependencies.filter(AssetManifestArtifact.isAssetManifestArtifact);
  return withNestedStacks({
    name: artifact.stackName,
    aliases: [artifact.id, artifact.hierarchicalId],
    account: account === UNKNOWN_ACCOUNT ? undefined : account,
    region: region === UNKNOWN_REGION ? undefined : region,
    template: readTemplate(artifact.templateFullPath),
    lookupRole: artifact.lookupRole,
    assetManifestPaths: assetManifests.map(({ file }) => file),
    assetPaths: new Map(assetManifests.flatMap(listAssetPaths)),
    dependencies: [],
    errors: listMessages(artifact, SynthesisMessageLevel.ERROR),
    warnings: listMessages(artifact, SynthesisMessageLevel.WARNING),
  });
}

function listMessages(artifact: CloudArtifact, level: SynthesisMessageLevel): string[] {
  return artifact.messages.filter((message) => message.level === level).map(({ id, entry }) => `${id}: ${entry.data}`);
}

function listAssetPaths(manifest: AssetManifestArtifact): [objectKey: string, path: string][] {
  const { files = {} } = wrapReadErrors(manifest.file, () => manifest.contents);
  return Object.values(files).filter(({ source }) => source.path).flatMap(({ source, destinations }) => (
    Object.values(destinations).map(({ objectKey }): [string, string] => [objectKey, resolve(dirname(manifest.file), source.path!)])
  ));
}

function withNestedStacks(stack: Omit<SynthesizedStack, 'nestedStacks'>): SynthesizedStack {
  const nestedStacks = Object.entries(stack.template.Resources ?? {}).flatMap(([logicalId, resource]) => {
    const urlJson = resource?.Type === NESTED_STACK_TYPE ? JSON.stringify(resource.Properties?.TemplateURL ?? '') : '';
    const [, templatePath] = stack.assetPaths.entries().find(([key, path]) => isNestedTemplatePath(path) && urlJson.includes(key)) ?? [];
    if (!templatePath) return [];
    return [[logicalId, withNestedStacks({ ...stack, name: `${stack.name}/${logicalId}`, template: readTemplate(templatePath) })] as const];
  });
  return { ...stack, nestedStacks: new Map(nestedStacks) };
}

function readTemplate(path: string): Template {
  return wrapReadErrors(path, () => JSON.parse(readFileSync(path, 'utf8')));
}

function wrapReadErrors<T>(path: string, readFile: () => T): T {
  try {
    return readFile();
  } catch (error) {
    // For invalid JSON, `CloudAssembly` appends ", while parsing" and the whole manifest.
    const [reason] = (error as Error).message.split(/\n|, while parsing/);
    throw new CommandError('UnreadableAssembly', `Cannot read ${path} (${reason}). Run cdk synth again.`, { cause: error });
  }
}
