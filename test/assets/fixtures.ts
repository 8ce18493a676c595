import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { aws_lambda as lambda } from 'aws-cdk-lib';
import { Capability, OrderedStackSets, StackSetStack, StackSetTemplate } from '../../lib';
import { createEmptyStack } from '../support/fixtures';

export const REGIONS = ['us-east-1', 'eu-west-1'];

export function createDirectoryWithFile(name, text) {
  const directory = mkdtempSync(join(tmpdir(), 'asset-'));
  writeFileSync(join(directory, name), text);
  return directory;
}

export function addFunction(scope, version = 1) {
  const code = lambda.Code.fromAsset(createDirectoryWithFile('index.js', `exports.handler = async () => ${version};`));
  return new lambda.Function(scope, 'Function', { runtime: lambda.Runtime.NODEJS_24_X, handler: 'index.handler', code });
}

/** Each stack set without a `template` gets a StackSetStack with one Lambda function, whose code depends on the set's `version`. */
export function createStackWithAssets(sets: any[], props = {}, stack = createEmptyStack(), constructId = 'Sets') {
  const construct = new OrderedStackSets(stack, constructId, { targets: { organizationalUnits: ['Prod'] }, regions: REGIONS, ...props });
  for (const { version, ...set } of sets) {
    const source = new StackSetStack(stack, `Template-${set.name}`);
    construct.addStackSet({ template: StackSetTemplate.fromStack(source), capabilities: [Capability.IAM], ...set });
    addFunction(source, version);
  }
  return stack;
}

export function listAssetBuckets(org): [string, any][] {
  return [...org.cloud.s3.buckets].filter(([name]) => name.startsWith('stacksets-'));
}

/** Returns the number of objects in the asset bucket of each region. */
export function countObjectsByRegion(org) {
  return Object.fromEntries(listAssetBuckets(org).map(([, { region, objects }]) => [region, objects.size]));
}
