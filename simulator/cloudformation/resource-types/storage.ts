import { formatArn } from '../../partitions';
import type { DynamoDb } from '../../services/dynamodb';
import type { S3 } from '../../services/s3';
import type { Secrets } from '../../services/secrets';
import type { SimulationState } from '../../simulation-state';
import { getPhysicalName, type ResourceType, type ResourceTypes } from '../resource-type';

export function createStorageTypes(simulation: SimulationState, dynamoDb: DynamoDb, s3: S3, secrets: Secrets): ResourceTypes {
  const table: ResourceType = {
    put(change) {
      const name = getPhysicalName(change, 'TableName');
      dynamoDb.putTable(change.stack, name, change.properties.KeySchema.map(({ AttributeName }: any) => AttributeName));
      return { physicalId: name, attributes: { Arn: formatArn('dynamodb', change.stack, `table/${name}`) } };
    },
    delete: ({ physicalId }, stack) => dynamoDb.deleteTable(stack, physicalId),
  };
  return {
    'AWS::DynamoDB::Table': table,
    'AWS::DynamoDB::GlobalTable': table,
    'AWS::S3::Bucket': {
      put(change) {
        const name = getPhysicalName(change, 'BucketName').toLowerCase();
        s3.ensureBucket(name, change.stack);
        return { physicalId: name, attributes: { Arn: formatArn('s3', change.stack, name) } };
      },
      delete: ({ physicalId }) => s3.deleteBucket(physicalId),
    },
    'AWS::S3::BucketPolicy': {
      put({ stack, properties }) {
        s3.ensureBucket(properties.Bucket, stack).policy = JSON.stringify(properties.PolicyDocument);
        return { physicalId: properties.Bucket };
      },
    },
    'AWS::SSM::Parameter': {
      put(change) {
        const { Type, Value } = change.properties;
        const name = getPhysicalName(change, 'Name');
        simulation.putParameter(name, String(Value), change.stack);
        return { physicalId: name, attributes: { Type, Value } };
      },
      delete: ({ physicalId }, stack) => simulation.deleteParameter(physicalId, stack),
    },
    'AWS::SecretsManager::Secret': {
      put({ stack, logicalId, properties: { Name, SecretString }, previous }) {
        const Id = secrets.put(
          Name ?? previous?.physicalId ?? stack.generatePhysicalName(logicalId), SecretString ?? `generated-${logicalId}`, stack,
        );
        return { physicalId: Id, attributes: { Id } };
      },
      delete: ({ physicalId }) => secrets.delete(physicalId),
    },
    'AWS::Logs::LogGroup': {
      put(change) {
        const name = getPhysicalName(change, 'LogGroupName');
        return { physicalId: name, attributes: { Arn: formatArn('logs', change.stack, `log-group:${name}:*`) } };
      },
    },
  };
}
