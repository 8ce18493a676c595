import { join } from 'node:path';
import { App } from 'aws-cdk-lib';
import { createStagedStack } from './baseline';
import { createCdkPipelineStack } from './pipeline';

const app = new App({ outdir: process.env.CDK_OUTDIR ?? join(__dirname, 'cdk.out') });
const env = { account: process.env.CDK_DEFAULT_ACCOUNT, region: process.env.CDK_DEFAULT_REGION };
const connectionArn = app.node.tryGetContext('connectionArn');

// GitHub Actions deploys the stack itself. With CDK Pipelines, the stack is part of the pipeline.
if (connectionArn) createCdkPipelineStack(app, { env, connectionArn, repository: app.node.getContext('repository') });
else createStagedStack(app, { env });
app.synth();
