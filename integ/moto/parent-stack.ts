import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { CreateTableCommand, DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { CreateBucketCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { CreateSecretCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { App, Stack } from 'aws-cdk-lib';
import { getCreationOrder, Evaluator, Template } from '../../simulator/template';
import { listen, LocalServer } from '../../simulator/wire/server';
import { buildEnvironment } from '../support/programs';
import { LambdaWorker } from './lambda-worker';
import { RESPONSE_PATH, MotoProxy } from './proxy';

/** moto's default account. */
export const PARENT_ENV = { account: '123456789012', region: 'us-east-1' };

const STACK_ID = `arn:aws:cloudformation:${PARENT_ENV.region}:${PARENT_ENV.account}:stack/Parent/00000000-0000-0000-0000-000000000000`;
const ASSET_BUCKET = `cdk-hnb659fds-assets-${PARENT_ENV.account}-${PARENT_ENV.region}`;

/** Emulates CloudFormation and Step Functions for one synthesized stack, one resource at a time. moto emulates the other services. */
export class ParentStack {
  private readonly assemblyDirectory: string;
  private readonly template: Template;
  private readonly evaluator: Evaluator;
  private readonly proxy: MotoProxy;
  private readonly createdResources: { logicalId: string; physicalId: string }[] = [];
  private server!: LocalServer;
  private lambda?: LambdaWorker;

  constructor(stack: Stack, private readonly motoUrl: string) {
    const assembly = (stack.node.root as App).synth();
    this.assemblyDirectory = assembly.directory;
    this.template = assembly.getStackArtifact(stack.artifactId).template;
    this.proxy = new MotoProxy(motoUrl, STACK_ID);
    this.evaluator = new Evaluator({
      ...PARENT_ENV,
      template: this.template,
      parameters: {},
      partition: 'aws',
      stackName: stack.stackName,
      stackId: STACK_ID,
      ref: (logicalId) => (this.getResourceType(logicalId) === 'AWS::CloudFormation::WaitConditionHandle' ? this.getResponseUrl(logicalId) : logicalId),
      getAtt: (logicalId, attribute) => this.proxy.responses.get(logicalId)?.Data?.[attribute] ?? `${logicalId}.${attribute}`,
      importValue: () => undefined,
      ssmParameter: () => undefined,
    });
  }

  /** Throws at the first resource that fails. */
  public async createStack(): Promise<void> {
    this.server = await listen((request) => this.proxy.handleRequest(request));
    await this.publishTemplates();
    for (const logicalId of getCreationOrder(this.template)) await this.createResource(logicalId);
    this.proxy.stackStatus = 'CREATE_COMPLETE';
  }

  public async deleteStack(): Promise<void> {
    this.proxy.stackStatus = 'DELETE_IN_PROGRESS';
    for (const { logicalId, physicalId } of this.createdResources.reverse()) await this.sendRequest('Delete', logicalId, physicalId);
  }

  public async close(): Promise<void> {
    await this.lambda?.close();
    await this.server.close();
  }

  private async publishTemplates(): Promise<void> {
    const s3 = new S3Client({ endpoint: this.motoUrl, region: PARENT_ENV.region });
    await s3.send(new CreateBucketCommand({ Bucket: ASSET_BUCKET }));
    for (const file of readdirSync(this.assemblyDirectory).filter((name) => name.endsWith('.template'))) {
      await s3.send(new PutObjectCommand({ Bucket: ASSET_BUCKET, Key: file.replace('asset.', ''), Body: readFileSync(join(this.assemblyDirectory, file)) }));
    }
  }

  private async createResource(logicalId: string): Promise<void> {
    const type = this.getResourceType(logicalId);
    const properties = this.resolveProperties(logicalId);
    if (type === 'AWS::DynamoDB::Table') {
      const dynamoDb = new DynamoDBClient({ endpoint: this.motoUrl, region: PARENT_ENV.region });
      await dynamoDb.send(new CreateTableCommand({ ...properties, TableName: logicalId }));
    } else if (type === 'AWS::SecretsManager::Secret') {
      const secretsManager = new SecretsManagerClient({ endpoint: this.motoUrl, region: PARENT_ENV.region });
      await secretsManager.send(new CreateSecretCommand({ Name: logicalId, SecretString: 'k'.repeat(64) }));
    } else if (type === 'AWS::Lambda::Function') {
      this.lambda = new LambdaWorker(buildEnvironment({ ...properties.Environment.Variables, AWS_ENDPOINT_URL: this.server.url }));
    } else if (type === 'AWS::CloudFormation::WaitCondition') {
      this.getSuccessResponse(properties.Handle.split(RESPONSE_PATH)[1]);
    } else if (type.startsWith('Custom::')) {
      this.createdResources.push({ logicalId, physicalId: await this.sendRequest('Create', logicalId) });
    }
  }

  /** Sends a custom resource request, runs the execution that it starts, and returns the physical id. */
  private async sendRequest(RequestType: string, logicalId: string, PhysicalResourceId?: string): Promise<string> {
    this.proxy.responses.delete(logicalId);
    await this.lambda!.invokeHandler({
      RequestType,
      RequestId: `${RequestType}-${logicalId}`,
      ResponseURL: this.getResponseUrl(logicalId),
      StackId: STACK_ID,
      ResourceType: this.getResourceType(logicalId),
      LogicalResourceId: logicalId,
      PhysicalResourceId,
      // CloudFormation turns every scalar into a string.
      ResourceProperties: JSON.parse(JSON.stringify(this.resolveProperties(logicalId)), (_key, value) => (typeof value === 'object' ? value : String(value))),
    });
    for (const input of this.proxy.pendingExecutionInputs.splice(0)) await this.runExecution(input);
    return this.getSuccessResponse(logicalId).PhysicalResourceId;
  }

  private async runExecution(input: object): Promise<void> {
    for (let state = await this.lambda!.invokeHandler(input); !state.finished; state = await this.lambda!.invokeHandler(input)) {
      await setTimeout(state.waitSeconds * 1000);
    }
  }

  private getSuccessResponse(logicalId: string): any {
    const response = this.proxy.responses.get(logicalId);
    if (response?.Status !== 'SUCCESS') throw new Error(`${logicalId}: ${response?.Reason ?? 'no response'}\n${this.lambda!.log}`);
    return response;
  }

  private getResponseUrl(logicalId: string): string {
    return this.server.url + RESPONSE_PATH + logicalId;
  }

  private getResourceType(logicalId: string): string {
    return this.template.Resources[logicalId].Type;
  }

  private resolveProperties(logicalId: string): any {
    return this.evaluator.evaluate(this.template.Resources[logicalId].Properties ?? {});
  }
}
