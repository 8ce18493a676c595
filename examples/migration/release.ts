// Removes the stack sets from LZA's customizations stack without deleting them. The script is safe to run again after a failure.

import { CloudFormation, waitUntilStackUpdateComplete } from '@aws-sdk/client-cloudformation';
import { S3 } from '@aws-sdk/client-s3';
import { RegionInfo } from 'aws-cdk-lib/region-info';

const MAX_WAIT_SECONDS = 12 * 3600;

interface Template {
  readonly Parameters?: object;
  readonly Resources: Record<string, { Type: string; Properties: { StackSetName?: string }; DeletionPolicy?: string; Metadata?: object }>;
}

const cloudFormation = new CloudFormation();

async function readTemplate(StackName: string): Promise<Template> {
  return JSON.parse((await cloudFormation.getTemplate({ StackName })).TemplateBody!);
}

function listStackSetLogicalIds({ Resources }: Template): string[] {
  return Object.keys(Resources).filter((id) => Resources[id].Type === 'AWS::CloudFormation::StackSet');
}

function areStackSetsRetained(template: Template): boolean {
  return listStackSetLogicalIds(template).every((id) => template.Resources[id].DeletionPolicy === 'Retain');
}

/** Uploads `template` to `Bucket` first, because `TemplateBody` is limited to 51,200 bytes. */
async function updateStack(StackName: string, Bucket: string, template: Template): Promise<void> {
  const region = await cloudFormation.config.region();
  const Key = `release/${StackName}.json`;
  await new S3().putObject({ Bucket, Key, Body: JSON.stringify(template) });
  await cloudFormation.updateStack({
    StackName,
    TemplateURL: `https://s3.${region}.${RegionInfo.get(region).domainSuffix}/${Bucket}/${Key}`,
    Parameters: Object.keys(template.Parameters ?? {}).map((ParameterKey) => ({ ParameterKey, UsePreviousValue: true })),
    Capabilities: ['CAPABILITY_NAMED_IAM'],
  });
  await waitUntilStackUpdateComplete({ client: cloudFormation, maxWaitTime: MAX_WAIT_SECONDS }, { StackName });
}

async function releaseStackSets(stackName?: string, bucket?: string): Promise<void> {
  if (!stackName || !bucket) throw new Error('Usage: release.ts <customizations stack> <bucket in its region>');
  const { StackStatus: status } = (await cloudFormation.describeStacks({ StackName: stackName })).Stacks![0];
  if (!/^(CREATE|UPDATE|UPDATE_ROLLBACK)_COMPLETE$/.test(status!)) throw new Error(`${stackName} has status ${status}. Wait for the operation to finish, or roll it back.`);

  const originalTemplate = await readTemplate(stackName);
  if (listStackSetLogicalIds(originalTemplate).length === 0) return console.log(`${stackName} contains no stack set.`);
  if (!areStackSetsRetained(originalTemplate)) {
    for (const resource of listStackSetLogicalIds(originalTemplate).map((id) => originalTemplate.Resources[id])) {
      // The metadata forces an update, because CloudFormation can treat a change to `DeletionPolicy` alone as no change.
      Object.assign(resource, { DeletionPolicy: 'Retain', Metadata: { ...resource.Metadata, Releasing: true } });
    }
    await updateStack(stackName, bucket, originalTemplate);
  }

  // Read the template again: a concurrent LZA run could have removed `DeletionPolicy`, and the next update would then delete the stack sets.
  const template = await readTemplate(stackName);
  if (!areStackSetsRetained(template)) throw new Error(`Another deployment updated ${stackName}, so no stack set was released. Pause LZA's pipeline, and run this script again.`);
  const names = listStackSetLogicalIds(template).map((id) => template.Resources[id].Properties.StackSetName);
  listStackSetLogicalIds(template).forEach((id) => delete template.Resources[id]);
  await updateStack(stackName, bucket, template);
  console.log(`Released ${names.join(', ')}.`);
}

releaseStackSets(...process.argv.slice(2)).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
