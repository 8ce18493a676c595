import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Stack, Stage } from 'aws-cdk-lib';
import type { InstanceLocation } from './instance-location';
import { getPartition } from './partitions';
import type { S3 } from './services/s3';
import { UsageError } from './usage-errors';

/** A stack that is already synthesized. */
export interface AssemblyStack {
  /** A directory such as `cdk.out`. */
  readonly assemblyDirectory: string;
  /** The name, artifact id or construct path of the stack. Optional if the assembly has exactly one stack. */
  readonly stackName?: string;
}

export interface StackArtifact extends InstanceLocation {
  readonly name: string;
  readonly templateText: string;
  readonly assetManifests: string[];
  readonly terminationProtection: boolean;
}

interface ManifestEntry {
  readonly id: string;
  readonly name: string;
  readonly directory: string;
  readonly artifact: any;
  readonly artifactsById: Record<string, any>;
}

/** Reads a stack from its cloud assembly. `defaults` supplies the account and region if the stack's `env` does not. */
export function loadStack(source: Stack | AssemblyStack, defaults: InstanceLocation): StackArtifact {
  const { name, directory, artifact, artifactsById } = findEntry('assemblyDirectory' in source ? source : synthesize(source));
  const [account, region] = artifact.environment.replace('aws://', '').split('/');
  const assets = (artifact.dependencies ?? []).map((id: string) => artifactsById[id]).filter((other: any) => other?.type === 'cdk:asset-manifest');
  return {
    name,
    account: account === 'unknown-account' ? defaults.account : account,
    region: region === 'unknown-region' ? defaults.region : region,
    templateText: readFileSync(join(directory, artifact.properties.templateFile), 'utf8'),
    terminationProtection: artifact.properties.terminationProtection ?? false,
    assetManifests: assets.map(({ properties }: any) => join(directory, properties.file)),
  };
}

/** Uploads the file assets of `stack` to their destination buckets. A missing bucket is created, as if by `cdk bootstrap`. */
export function publishAssets(stack: StackArtifact, s3: S3): void {
  for (const manifest of stack.assetManifests) {
    for (const [hash, { source, destinations }] of Object.entries<any>(readJson(manifest).files ?? {})) {
      const path = resolve(dirname(manifest), source.path);
      const object = source.packaging === 'zip' ? { body: Buffer.from(hash), directory: path } : { body: readFileSync(path) };
      for (const { bucketName, objectKey, region = stack.region } of Object.values<any>(destinations)) {
        const bucket = bucketName.replaceAll('${AWS::AccountId}', stack.account).replaceAll('${AWS::Region}', region)
          .replaceAll('${AWS::Partition}', getPartition(region).name);
        s3.ensureBucket(bucket, { account: stack.account, region }).objects.set(objectKey, object);
      }
    }
  }
}

function synthesize(stack: Stack): AssemblyStack {
  const assembly = (stack.node.root as Stage).synth({ force: true });
  // The cdk CLI refuses to deploy a stack that has error annotations.
  const errors = assembly.stacksRecursively.find(({ id }) => id === stack.artifactId)?.messages.filter(({ level }) => level === 'error') ?? [];
  if (errors.length > 0) throw new Error(errors.map(({ id, entry }) => `[Error at ${id}] ${entry.data}`).join('\n'));
  return { assemblyDirectory: assembly.directory, stackName: stack.artifactId };
}

function findEntry({ assemblyDirectory, stackName }: AssemblyStack): ManifestEntry {
  const entries = listStacks(assemblyDirectory);
  const matching = entries.filter(({ name, artifact }) => [undefined, name, artifact.displayName].includes(stackName));
  const entry = entries.find(({ id }) => id === stackName) ?? (matching.length === 1 ? matching[0] : undefined);
  if (entry) return entry;
  const fix = `Set stackName to one of: ${entries.map(({ id }) => id).join(', ')}.`;
  const nameClause = stackName ? ` named '${stackName}'` : '';
  if (matching.length > 1) throw new UsageError('AmbiguousStackName', `${assemblyDirectory} has several stacks${nameClause}. ${fix}`);
  throw new UsageError('StackNotFound', `${assemblyDirectory} has no stack${nameClause}. ${fix}`);
}

function listStacks(directory: string): ManifestEntry[] {
  const manifest = join(directory, 'manifest.json');
  if (!existsSync(manifest)) {
    throw new UsageError('CloudAssemblyNotFound', `${directory} is not a cloud assembly, because it has no manifest.json. Run cdk synth first.`);
  }
  const artifactsById = readJson(manifest).artifacts ?? {};
  return Object.entries<any>(artifactsById).flatMap(([id, artifact]) => {
    if (artifact.type === 'cdk:cloud-assembly') return listStacks(join(directory, artifact.properties.directoryName));
    return artifact.type === 'aws:cloudformation:stack'
      ? [{ id, name: artifact.properties.stackName ?? id, directory, artifact, artifactsById }]
      : [];
  });
}

function readJson(path: string): any {
  return JSON.parse(readFileSync(path, 'utf8'));
}
