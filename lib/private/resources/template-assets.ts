import { mkdirSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Annotations, cloud_assembly_schema as schema, FileAssetPackaging, FileAssetSource, Stack, Stage } from 'aws-cdk-lib';
import { summarizeTemplate } from '../../config/yaml/template-summary';
import { computeSha256 } from '../../contract/hash';
import { ASSET_PARAMETER } from '../../contract/resource-properties';
import { SynthError } from '../../contract/synth-error-codes';
import { BoundTemplate } from '../template/bound-template';
import { renderCloudFormation } from '../template/stack-boundary';
import { TemplateSynthesizer } from '../template/template-synthesizer';
import { formatS3Arn } from './arns';
import { getAssetBucketPrefix } from './assets-resource';

export const MAX_TEMPLATE_BYTES = 1_000_000;

/** Publishes `body` as a file asset of `stack`. It is never inlined, because the parent stack would resolve its `{{resolve:...}}` references. */
export function publishTemplate(stack: Stack, body: string): BoundTemplate {
  const byteCount = Buffer.byteLength(body);
  if (byteCount > MAX_TEMPLATE_BYTES) {
    throw new SynthError('SynthLimitExceeded',
      `The template has ${byteCount} bytes, and CloudFormation's limit is ${MAX_TEMPLATE_BYTES}. Split it into several stack sets.`);
  }
  const summary = summarizeTemplate(body);

  const hash = computeSha256(body);
  const stage = Stage.of(stack)!;
  const path = join(stage.assetOutdir, `asset.${hash}.template`);
  mkdirSync(stage.assetOutdir, { recursive: true });
  writeFileSync(path, body);
  const asset = stack.synthesizer.addFileAsset({ sourceHash: hash, fileName: relative(stage.outdir, path), packaging: FileAssetPackaging.FILE });

  return { source: { url: asset.httpUrl, version: hash }, objectArn: formatS3Arn(stack, asset.bucketName, '*.template'), summary };
}

/** Publishes the template and the file assets of `templateStack`, a `StackSetStack`, as assets of `parentStack`. */
export function publishTemplateStack(parentStack: Stack, templateStack: Stack): BoundTemplate {
  if (Stage.of(templateStack) !== Stage.of(parentStack)) {
    throw new SynthError('UnsupportedTemplateStack',
      `The StackSetStack is in another app or stage than ${parentStack.node.path}. Define it within ${parentStack.node.path}.`);
  }
  const nestedStack = templateStack.node.findAll().filter(Stack.isStack).find((stack) => stack.nested);
  if (nestedStack) {
    throw new SynthError('UnsupportedTemplateStack',
      `The StackSetStack contains the nested stack ${nestedStack.node.path}. Make that a plain construct, or a separate stack set.`);
  }
  copyAnnotations(templateStack, parentStack);

  const files = [...getFileAssets(templateStack)].map(([key, asset]) => {
    const { bucketName, objectKey } = parentStack.synthesizer.addFileAsset(asset);
    return { key, source: { bucket: bucketName, key: objectKey } };
  });
  return {
    ...publishTemplate(parentStack, JSON.stringify(renderCloudFormation(templateStack), undefined, 1)),
    files,
    parameters: files.length > 0 ? { [ASSET_PARAMETER]: getAssetBucketPrefix(parentStack) } : {},
  };
}

/** Returns the live map of the file assets of `templateStack`, which also receives assets that are added later. */
export function getFileAssets(templateStack: Stack): Map<string, FileAssetSource> {
  if (templateStack.synthesizer instanceof TemplateSynthesizer) return templateStack.synthesizer.fileAssets;
  throw new SynthError('UnsupportedTemplateStack',
    `${templateStack.node.path} is an ordinary Stack, which requires bootstrapping and which the CDK CLI deploys. Make it a StackSetStack.`);
}

/** The CDK CLI prints only the annotations of stacks that it deploys, and it does not deploy `templateStack`. */
function copyAnnotations(templateStack: Stack, parentStack: Stack): void {
  const annotations = Annotations.of(parentStack);
  for (const { node } of templateStack.node.findAll()) {
    for (const { type, data } of node.metadata) {
      if (type === schema.ArtifactMetadataEntryType.ERROR) annotations.addError(`${node.path}: ${data}`);
      if (type === schema.ArtifactMetadataEntryType.WARN) annotations.addWarningV2('cdk-ordered-stacksets:stackSetStack', `${node.path}: ${data}`);
    }
  }
}
