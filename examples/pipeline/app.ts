import { join } from 'node:path';
import { App } from 'aws-cdk-lib';
import { createPipelineStack } from './pipeline';
import { createStackSetsStack } from './stack-sets';

const app = new App({ outdir: process.env.CDK_OUTDIR ?? join(__dirname, 'cdk.out') });
const env = { account: process.env.CDK_DEFAULT_ACCOUNT, region: process.env.CDK_DEFAULT_REGION };
const configDirectory = app.node.tryGetContext('configDirectory');

createPipelineStack(app, { env });
if (configDirectory) createStackSetsStack(app, configDirectory, { env });
app.synth();
